package ui

import (
	"net/url"
	"slices"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// The actions of the Embed dialog.
const (
	actionEmbed         = "embed"
	actionEmbedForm     = "embed-form" // Arg is one of the forms below
	actionEmbedControls = "embed-controls"

	cardForm  = "card"
	wholeForm = "whole"
)

// embedding is what the reader has chosen in the Embed dialog.
type embedding struct {
	form     string
	controls string
}

// handleEmbed opens the dialog, or changes a choice in it. It opens on the view
// on screen, unless the card is its summary or it cannot be embedded.
func (a *App) handleEmbed(e Event) {
	switch e.Action {
	case actionEmbed:
		a.embedding = embedding{cardForm, a.state.values[controlsParam]}
		if view := a.state.view(); view.Embeddable && view.Name != a.state.home {
			a.embedding.form = wholeForm
		}
	case actionEmbedForm:
		a.embedding.form = e.Arg
	case actionEmbedControls:
		a.embedding.controls = e.Value
	}
	a.dialog = embedDialog
}

// embedDialog gives the snippets that put the present state into another page.
func embedDialog(p *Page) g.Node {
	chosen := p.app.embedding
	controls := widget.Input{
		Name: "embed-controls", Label: "Inputs for your readers", Value: chosen.controls, Action: widget.Do(actionEmbedControls, ""),
		Placeholder: "The usual ones", Note: "Fields such as gpu concurrency, or none. The others are then locked.",
	}
	state, err := p.app.state.with(url.Values{controlsParam: {strings.TrimSpace(chosen.controls)}})
	if err != nil {
		controls.Problem = widget.Notice(widget.Failure, Sentence(err.Error()))
	}
	forms := []widget.Choice{{Value: cardForm, Label: state.bare().Title}, {Value: wholeForm, Label: "Whole " + p.info.Title + " view"}}
	snippets, err := p.snippets(state, chosen.form == cardForm, folder(p.Site()))
	var problem g.Node
	if err != nil && !p.app.working() {
		problem = widget.Notice(widget.Failure, "Readers would get no answer. "+Sentence(err.Error()))
	}
	return widget.Dialog("Embed in your page", widget.Do(actionCloseDialog, ""),
		g.If(p.info.Embeddable, widget.Segmented("What to embed", chosen.form, forms,
			func(form string) widget.Action { return widget.Do(actionEmbedForm, form) })),
		controls.Text(), problem,
		g.If(p.Calculator().Tables != nil, widget.Notice(widget.Warning,
			"Your imported kernel benchmarks stay in this browser. The element and the frame use the built-in tables, for you and for your readers, "+
				"so their figures may differ from those on screen.")),
		g.If(p.app.scenario.Trace != nil, widget.Notice(widget.Warning,
			"Your request log stays in this browser. Readers get its summary, which has its mean rate and none of its peaks.")),
		widget.Box("snippet", widget.Code("Element, with its answer inside", snippets.Element)),
		widget.Note("The answer reads without scripts. Its inputs need a page that is served over HTTP: one opened from disk cannot load modules. "+
			`Add theme="light", "dark" or "auto" if you like.`),
		widget.Box("snippet", widget.Code("Frame, for hosts that allow no scripts", snippets.Frame)),
		widget.Note(hostingNote(p.Site())))
}

// hostingNote says what the snippets need before other people can see them.
func hostingNote(site string) string {
	_, address, _ := strings.Cut(site, "://") // url.Parse would add 8 kB to the page.
	isLocal := func(host string) bool {
		return strings.HasPrefix(address, host+":") || strings.HasPrefix(address, host+"/")
	}
	switch {
	case !hosted(site):
		return "Both expect a copy of the site in a folder named ridgepoint beside your page."
	case slices.ContainsFunc([]string{"localhost", "127.0.0.1", "[::1]"}, isLocal):
		return "Only this computer can open " + folder(site) + ". To publish, copy the site's folder (dist/site) beside your page " +
			"as ridgepoint, and write ridgepoint/ in place of that address."
	}
	return ""
}

func hosted(site string) bool { return strings.HasPrefix(site, "http") }

// folder is where the site's files are, as another page would name it.
func folder(site string) string {
	if !hosted(site) {
		return "ridgepoint/"
	}
	site, _, _ = strings.Cut(site, "?")
	return site[:strings.LastIndex(site, "/")+1]
}
