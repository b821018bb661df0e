package estimate

import (
	"errors"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// Card is the compact view. Its markup reads well without a style sheet, since an
// element holds it as its answer. Pages keep that answer across releases, so
// web/css/mini.css goes on styling the classes that any release has written.
type Card struct {
	form form.Form
	load string // the kind of load that the default controls offer
}

// Info implements [ui.View].
func (*Card) Info() ui.Info { return ui.Info{Name: "card", Title: "Compact card", Bare: true} }

// Handle implements [ui.Handler].
func (c *Card) Handle(p *ui.Page, e ui.Event) { c.form.Handle(p, e) }

// Render implements [ui.View].
func (c *Card) Render(p *ui.Page) g.Node {
	controls := c.controls(p)
	action, edited := p.Reset()
	reset := g.If(edited, widget.QuietButton("Reset", action))
	return card(p, controls, reset, widget.Box("mini-controls", c.form.Inputs(p, controls)), nil)
}

// Still implements [ui.Stiller]. The inputs wait in a template for the element's
// script, and a line says what they hold.
func (*Card) Still(p *ui.Page, attributes g.Node) g.Node {
	c := new(Card)
	controls := c.controls(p)
	held := form.Conditions(p, func(field string) bool { return field != "model" && slices.Contains(controls, field) })
	return card(p, controls, nil, g.Group{
		g.If(len(controls) > 0, h.Template(widget.Box("mini-controls", c.form.Inputs(p, controls)))),
		g.If(held != "", h.P(h.Class("mini-held"), g.Text(held))),
	}, attributes)
}

func card(p *ui.Page, controls []string, reset, inputs, attributes g.Node) g.Node {
	scenario, _ := p.Scenario()
	x, err := p.Explain()
	var comment g.Node
	switch {
	case errors.Is(err, ui.ErrReplaying):
		comment = h.P(h.Class("muted"), g.Text(estimating))
	case err != nil:
		comment = form.Problem(p, err)
	default:
		comment = g.Group{verdict(x), g.Map(x.Warnings, func(warning string) g.Node { return h.P(h.Class("caution"), g.Text(warning)) })}
	}
	conditions := form.Conditions(p, func(field string) bool { return field != "model" && !slices.Contains(controls, field) })
	space := g.Text(" ")
	return widget.Box("mini", attributes,
		widget.Box("mini-head",
			h.Strong(g.If(!p.Embedded(), g.Group{h.Role("heading"), h.Aria("level", "1")}), g.Text(plan.Describe(p.Calculator(), scenario, "model"))),
			space, widget.Span("muted", conditions), space,
			g.If(p.Site() != "", widget.ExternalLink(p.Site()+"#"+scenario.Fragment(), g.Text("Open in Ridgepoint")))),
		inputs,
		widget.Box("mini-answer", cardFigures(x), widget.Box("mini-verdict", comment), reset))
}

func cardFigures(x *calc.Explanation) g.Node {
	all, space := headline(x), g.Text(" ")
	return h.Ul(h.Class("figures"), g.Map([]widget.Figure{all[0], all[1], all[3], all[4]}, func(f widget.Figure) g.Node {
		return h.Li(h.Class("figure"),
			h.Span(h.Class("figure-label"), widget.Term(f.Label, f.Help), g.If(f.Acronym != "", g.Group{space, widget.Span("acronym", f.Acronym)}), space, f.Badge), space,
			h.B(h.Class("figure-value"), g.If(f.Metric != "", widget.Metric(f.Metric, f.Value)), g.Text(f.Text.Number+" "), widget.Span("unit", f.Text.Unit)), space,
			h.Small(h.Class("figure-detail"), f.Details[0]))
	}))
}

func (c *Card) controls(p *ui.Page) []string {
	if names, limited := p.Controls(); limited {
		return names
	}
	for _, name := range calc.LoadFields() {
		if c.load == "" || p.Get(name) != "" {
			c.load = name
		}
	}
	return []string{"gpu", c.load, "input_tokens", "output_tokens"}
}
