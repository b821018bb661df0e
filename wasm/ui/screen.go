package ui

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// The actions of the frame around a view.
const (
	actionShare       = "share"
	actionCloseDialog = "close-dialog"
	actionDismiss     = "dismiss"
)

const logo = `<svg viewBox="0 0 32 32" aria-hidden="true"><rect width="32" height="32" rx="7" fill="#14508f"/>` +
	`<path d="M6 25 16 11h10" fill="none" stroke="#fff" stroke-width="2.6" stroke-linecap="round" stroke-linejoin="round"/>` +
	`<circle cx="16" cy="11" r="3.8" fill="#ffb454"/></svg>`

type notice struct {
	tone    widget.Tone
	message string
}

// A toast confirms an action, and fades. A new serial shows it afresh.
type toast struct {
	text   string
	serial int
}

func (a *App) title() string {
	if info := a.state.view(); info.Name != a.state.home && !info.Bare {
		return info.Title + " · Ridgepoint"
	}
	return "Ridgepoint: LLM inference latency calculator"
}

// screen is the view in its frame.
func (a *App) screen() g.Node {
	p := a.page()
	view := g.Raw(a.html(func() g.Node { return p.view.Render(p) }))
	whole := !p.info.Bare && !p.Embedded()
	class, main := "app", h.Main
	switch {
	case p.info.Bare:
		class = "app bare"
	case p.Embedded():
		class = "app framed"
	}
	if p.Embedded() {
		main = h.Div // The host page has its own.
	}
	reset, edited := p.Reset()
	return widget.Box(class, h.Data("theme", p.Get(themeParam)),
		g.Iff(whole, func() g.Node { return a.header(p) }),
		main(h.Class("view stack"), a.notices(p), widget.Box("stack", h.Data("key", p.info.Name), view)),
		g.If(edited && !p.info.Bare, widget.Box("reset", widget.Button("Reset", reset))),
		g.If(whole, h.Footer(h.Class("foot"),
			g.Text("Everything is computed in this browser. These are predictions: measure before you commit."))),
		h.Div(h.Role("status"), g.If(a.toast.text != "", widget.Box("toast", h.Data("key", strconv.Itoa(a.toast.serial)), g.Text(a.toast.text)))),
		g.Iff(a.dialog != nil, func() g.Node { return a.dialog(p) }))
}

func (a *App) header(current *Page) g.Node {
	tabs := current.Later("tabs", func() g.Node {
		return g.Map(a.pages, func(p *Page) g.Node {
			return g.If(!p.info.Bare, h.A(h.Href("#"+current.Link(viewParam, p.info.Name)), widget.Set(viewParam, p.info.Name),
				g.If(p == current, h.Aria("current", "page")), g.Text(p.info.Title)))
		})
	})
	return h.Header(h.Class("top"),
		h.H1(h.Class("brand"), g.Raw(logo), g.Text("Ridgepoint")),
		h.Nav(h.Class("tabs"), h.Aria("label", "Views"), tabs),
		widget.Box("row", widget.Button("Share", widget.Do(actionShare, "")), widget.Button("Embed", widget.Do(actionEmbed, ""))))
}

func (a *App) notices(current *Page) g.Node {
	nodes := g.Group{a.traceStatus()}
	dismiss := widget.QuietButton("Dismiss", widget.Do(actionDismiss, ""))
	if a.linkError != nil {
		nodes = append(nodes, widget.Notice(widget.Failure, Sentence(a.linkError.Error())+" The rest is shown, so check the inputs.", dismiss))
	}
	if a.notice.message != "" {
		nodes = append(nodes, widget.Notice(a.notice.tone, a.notice.message, dismiss))
	}
	for _, p := range a.pages {
		if announcer, ok := p.view.(Announcer); ok && p != current && !current.info.Bare {
			nodes = append(nodes, announcer.Banner(p))
		}
	}
	return nodes
}

func copyDialog(text string) func(*Page) g.Node {
	return func(*Page) g.Node {
		return widget.Dialog("Copy", widget.Do(actionCloseDialog, ""),
			widget.Input{Name: "copied", Label: "The browser did not let the page copy this. Select it, and copy it yourself.", Value: text}.TextArea())
	}
}
