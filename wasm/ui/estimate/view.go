package estimate

import (
	"errors"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/launch"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/paste"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// The view's parameters.
const (
	stepParam    = "step"    // which step the breakdown, roofline and kernels show
	latencyParam = "latency" // which latency is plotted against throughput
)

// estimating stands in the verdict's place during a long replay.
const estimating = "Estimating…"

// View is the Estimate view.
type View struct {
	form  form.Form
	paste paste.Box
}

// Info implements [ui.View].
func (*View) Info() ui.Info {
	return ui.Info{Name: "estimate", Title: "Estimate", Params: []string{stepParam, latencyParam}, Embeddable: true}
}

// Handle implements [ui.Handler].
func (v *View) Handle(p *ui.Page, e ui.Event) {
	if !v.paste.Handle(p, e) {
		v.form.Handle(p, e)
	}
}

// Render implements [ui.View].
func (v *View) Render(p *ui.Page) g.Node {
	x, err := p.Explain()
	inputs := v.form.Render(p, form.Options{Problem: err})
	figures := headline(x)
	whatIfs := p.Later("what-ifs", func() g.Node { return g.Group{lowRank(p), setUp(x)} })
	if errors.Is(err, ui.ErrReplaying) {
		return widget.Workbench(inputs, v.paste.Render(p), widget.Figures(figures...),
			widget.Box("card verdict", h.P(h.Class("sentence muted"), g.Text(estimating))), widget.TickerNotice(widget.Neutral, estimating))
	}
	if err != nil {
		return widget.Workbench(inputs, v.paste.Render(p), widget.Figures(figures...), widget.Box("no-answer", failure(p, err)), whatIfs,
			widget.TickerNotice(widget.Failure, "No estimate: an input needs a change"))
	}
	suggestions, plain, curve := suggest(p), unspeculated(p), traceLoad(p, x)
	card := func(name string, render func(*calc.Explanation) g.Node) g.Node {
		return p.Later(name, func() g.Node { return render(x) })
	}
	return widget.Workbench(inputs,
		v.paste.Render(p),
		widget.Figures(figures...),
		widget.Box("card verdict", verdict(x),
			p.Later("suggestions", func() g.Node {
				return g.Group{advice(suggestions), speculationGain(x, plain), widget.Notes(x.Notes)}
			})),
		g.Map(x.Warnings, func(warning string) g.Node { return widget.Notice(widget.Warning, warning) }),
		whatIfs,
		card("timeline", timelineCard),
		card("deployment", deploymentCard),
		widget.Box("columns",
			p.Later("step", func() g.Node { return stepCard(p, x) }),
			p.Later("memory", func() g.Node { return memoryCard(p, x) })),
		widget.Box("columns",
			p.Later("roofline", func() g.Node { return rooflineCard(p, x) }),
			p.Later("load", func() g.Node { return loadCard(p, x, curve) })),
		widget.Box("columns", card("wait", waitCard), card("percentiles", percentileCard)),
		card("distributions", distributionCard),
		p.Later("kernels", func() g.Node { return kernelCard(p, x) }),
		p.Later("measured", func() g.Node { return measuredCard(p, x) }),
		p.Later("commands", func() g.Node { return commandCard(p) }),
		ticker(x, figures))
}

func ticker(x *calc.Explanation, figures []widget.Figure) g.Node {
	if x.Overloaded {
		return widget.TickerNotice(widget.Warning, "Overloaded: it sustains "+format.Number(x.MaxRate)+" requests/s")
	}
	return widget.Ticker("first token", figures[0].Text.String(), "per token", figures[1].Text.String(), "throughput", figures[3].Text.String())
}

// commandCard says how to check the estimate on real GPUs.
func commandCard(p *ui.Page) g.Node {
	scenario, _ := p.Scenario()
	commands, err := launch.Write(p.Calculator(), scenario)
	if err != nil {
		return nil // The estimate fails with the same error.
	}
	return form.Check(p,
		g.Map(commands.Steps, func(step launch.Step) g.Node { return widget.Code(step.Title, step.Text) }),
		widget.Notes(commands.Notes))
}

// failure repeats an error where the answer would be, since its field may be
// out of sight.
func failure(p *ui.Page, err error) g.Node {
	title, aside := "No estimate", g.Node(nil)
	if blamed, ok := errors.AsType[*calc.FieldError](err); ok {
		if field, unknown := calc.LookupField(blamed.Field); unknown == nil {
			title += ": check " + field.Label
		}
		if blamed.Field == "tp" {
			aside = widget.Link(p.Link("view", "plan"), h.Class("button quiet"), g.Text("Find the cheapest set-up that fits"))
		}
	}
	return widget.Card(title, aside, form.Problem(p, err))
}
