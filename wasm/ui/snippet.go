package ui

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/internal/names"
)

// Snippets are the two ways to put a calculator into another page, as HTML.
type Snippets struct {
	Element string // with its answer inside
	Frame   string
}

// Embed writes the snippets of an element with the given attributes, which are
// written as a link is. Folder is where the site is, as the embedding page would
// name it. With compact, it is the card of what the attributes' view has chosen.
// Embed fails where readers would be shown an error.
func Embed(attributes, folder string, compact bool, views ...View) (Snippets, error) {
	a := newApp(nil, Options{Attributes: attributes, Embedded: true}, views)
	defer a.Close()
	if a.HTML(); a.linkError != nil {
		return Snippets{}, a.linkError
	}
	return a.page().snippets(a.state, compact, folder)
}

// snippets writes a state of the view that is showing, or else its card. Beside
// an error, they show that error.
func (p *Page) snippets(s *state, compact bool, folder string) (Snippets, error) {
	card, err := p.card(s)
	inside := card
	if compact || p.info.Bare {
		s = card
	} else {
		// The answer inside a whole view only stands in for it, so it has no inputs.
		inside, _ = card.with(url.Values{controlsParam: {"none"}})
		if embedder, ok := p.view.(Embedder); ok {
			s, _ = s.with(pairValues(embedder.Embed(p)))
		}
	}
	attributes, written := s.attributes()
	answer, unanswered := p.app.still(inside, folder, h.Data("for", written.Encode()))
	// Markdown leaves alone a block that opens with a div, as far as its first blank line.
	element := strings.ReplaceAll(g.Group{h.Div(g.El("ridgepoint-calculator", attributes, g.Raw(answer)))}.String(), "\n", "&#10;")
	height := "760"
	if s.view().Bare {
		height = "360"
	}
	return Snippets{
		Element: g.Group{h.Script(h.Type("module"), h.Src(folder+"ridgepoint.js")), g.Raw("\n" + element)}.String(),
		Frame: g.Group{h.IFrame(h.Src(folder+"index.html#"+s.fullLink()), h.Title("Ridgepoint calculator"),
			h.Width("100%"), h.Height(height), g.Attr("frameborder", "0"), h.Loading("lazy"))}.String(),
	}, cmp.Or(err, unanswered)
}

// card returns the state of the card that sums up a state of the view that is showing.
func (p *Page) card(s *state) (card *state, err error) {
	changes := url.Values{viewParam: {s.bare().Name}}
	if chooser, ok := p.view.(Chooser); ok {
		scenario, unchosen := chooser.Chosen(p)
		if err = unchosen; err == nil && scenario != p.app.scenario {
			for _, name := range fieldNames {
				changes.Set(name, scenario.Get(name))
			}
		}
	}
	card, _ = s.with(changes) // They are all valid.
	return card, err
}

// still renders a card as a reader who has imported nothing will see it.
func (a *App) still(card *state, folder string, attributes g.Node) (html string, err error) {
	views := make([]View, len(a.pages))
	for i, p := range a.pages {
		views[i] = p.view
	}
	fresh := newApp(nil, Options{Link: card.fullLink(), Site: folder + "index.html", Embedded: true}, views)
	fresh.showing = map[string]region{}
	p := fresh.page()
	err = fresh.finishReplay()
	if view, ok := p.view.(Stiller); ok {
		html = fresh.html(func() g.Node { return view.Still(p, attributes) })
	}
	return html, err
}

func (s *state) bare() Info {
	return s.views[slices.IndexFunc(s.views, func(v Info) bool { return v.Bare })]
}

// fullLink names its view, so that it means the same to the full page and to an element.
func (s *state) fullLink() string {
	named := *s
	named.home = ""
	named.values = s.clone().values
	named.values[viewParam] = s.view().Name
	return named.link()
}

// attributes writes the state for an element, as nodes and by name.
func (s *state) attributes() (nodes g.Group, written url.Values) {
	written = url.Values{}
	add := func(name, text string) {
		name = names.Hyphenated(name)
		written.Set(name, text)
		nodes = append(nodes, g.Attr(name, text))
	}
	if view := s.view(); !view.Bare {
		add(viewParam, view.Name)
	}
	for name, text := range s.entries {
		if name != viewParam {
			add(name, text)
		}
	}
	return nodes, written
}
