package ui

import (
	"io"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// regions remembers what the browser shows, so that a frame can leave it out.
type regions struct {
	shown   map[string]region // by view and name, as of the last frame
	showing map[string]region // as of the frame that is being rendered
	painted bool              // some frame has been shown
	urgent  bool              // the frame answers a keystroke, so Later regions wait
}

type region struct {
	html string
	key  any // that of a Memo
}

// Memo marks a region of the view that is rendered only when key, which must be
// comparable, has changed, and sent to the browser only when its HTML has.
// Names are unique within a view. A region adds no box to the layout, but it is
// a div to the parser, so it cannot stand inside a table, a paragraph or an SVG.
func (p *Page) Memo(name string, key any, render func() g.Node) g.Node {
	return p.region(name, key, func(shown region) bool { return shown.key == key }, render)
}

// Later is a region that keeps its content while a keystroke is painted, and is
// rendered in the frame after.
func (p *Page) Later(name string, render func() g.Node) g.Node {
	return p.region(name, nil, func(region) bool {
		p.app.stale = p.app.stale || p.app.urgent
		return p.app.urgent
	}, render)
}

// Region is one that is rendered in every frame. It spares the browser a part
// that seldom changes, such as a list of other regions.
func (p *Page) Region(name string, content ...g.Node) g.Node {
	return p.region(name, nil, func(region) bool { return false }, func() g.Node { return g.Group(content) })
}

func (p *Page) region(name string, key any, keep func(shown region) bool, render func() g.Node) g.Node {
	return g.NodeFunc(func(w io.Writer) error {
		a, id := p.app, p.info.Name+"-"+name
		shown, wasShown := a.shown[id]
		now := shown
		if !wasShown || !keep(shown) {
			now = region{a.html(render), key}
		}
		a.showing[id] = now
		content := g.Raw(now.html)
		if wasShown && now.html == shown.html {
			content = g.Attr("data-same")
		}
		return h.Div(h.Data("region", id), content).Render(w)
	})
}

// html renders a part of the screen, or the reason that it cannot be.
func (a *App) html(render func() g.Node) string {
	html := canvas{state: a.state}
	// A strings.Builder accepts every write.
	if bug := a.attempt(func() { _ = g.Group{render()}.Render(&html) }); bug != nil {
		html.Reset()
		a.shown = nil // What was rendered before the panic never reaches the browser.
		clear(a.showing)
		_ = widget.Notice(widget.Failure, Sentence(bug.Error())+" Change an input, or go Back.").Render(&html)
	}
	return html.String()
}

// render draws the screen. An urgent frame leaves its slow parts to the next.
func (a *App) render(urgent bool) string {
	a.urgent, a.stale, a.showing = urgent, false, map[string]region{}
	a.beginFrame()
	html := a.html(a.screen)
	a.stopJobs(func(j *job) bool { return j.derived && !j.wanted })
	a.paintedAt = time.Now()
	if a.waits() {
		a.stale = true
		return ""
	}
	a.shown, a.painted = a.showing, true
	return html
}

// HTML finishes the app's long work and returns the whole screen, as the build
// and tests want it.
func (a *App) HTML() string {
	for a.stale || a.working() {
		a.tick()
	}
	a.shown = nil
	return a.render(false)
}
