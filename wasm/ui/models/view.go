// Package models is the view that asks which presets fit some GPUs.
package models

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

var params = form.Params(plan.RigOptions())

// View is the Models view.
type View struct{ form form.Form }

// Info implements [ui.View].
func (*View) Info() ui.Info { return ui.Info{Name: "models", Title: "Models", Params: params.Names()} }

// Handle implements [ui.Handler].
func (v *View) Handle(p *ui.Page, e ui.Event) { v.form.Handle(p, e) }

// Render implements [ui.View].
func (v *View) Render(p *ui.Page) g.Node {
	given, _ := p.Scenario() // A field of this view that cannot be read is shown beside its input.
	rig := plan.Rig{Scenario: calc.Scenario{GPU: given.GPU, Engine: given.Engine, TP: given.Parallel().GPUs()}}
	err := params.Read(p, rig.Set)
	tries, invalid := rig.Start(p.Calculator())
	if rig = rig.Resolved(); err == nil {
		err = invalid
	}
	count, context := params.Input(p, "gpus", err), params.Input(p, "min_context", err)
	count.Placeholder, context.Placeholder = strconv.Itoa(rig.GPUs), strconv.Itoa(rig.MinContext)
	inputs := widget.Group("Your GPUs", v.form.Field(p, "gpu", err), count.Number(), v.form.Field(p, "engine", err), context.Number())
	if err != nil {
		return widget.Workbench(inputs, form.Failure(p, "No models to show", err))
	}
	job := ui.Work(p, "fits", rig, func(found *[]plan.Fit, yield func(float64) bool) {
		for progress, fits := range tries {
			if *found = fits; !yield(progress) {
				return
			}
		}
	})
	return widget.Workbench(inputs, p.Later("fits", func() g.Node { return results(p, rig, job) }))
}

var columns = []widget.Column{
	{Title: "Model"},
	{Title: "Weights", Help: "The widest precision that fits. A marked one needs a quantised checkpoint; output quality is not modelled."},
	{Title: "Context", Numeric: true, Help: "The longest sequence that fits, up to the model's own limit."},
	{Title: "Speed", Numeric: true, Help: "Output tokens a second for one user."},
	{Title: "First token", Numeric: true, Help: "For a prompt of 1,024 tokens."},
	{Title: "Parameters", Numeric: true},
	{Title: "Layout"},
}

func results(p *ui.Page, rig plan.Rig, job *ui.Job[[]plan.Fit]) g.Node {
	fits, aside := job.Value, widget.Note(format.Plural(len(job.Value), "preset")+", largest first")
	if !job.Done {
		if aside = widget.Progress("Trying each preset", job.Progress); job.Previous != nil {
			fits = *job.Previous // They hold the place, so that the page does not jump.
		}
	}
	rows := make([]widget.Row, len(fits))
	for i := range fits {
		fit := &fits[i]
		precision := g.Text(plan.ValueText("weights", strings.TrimSuffix(string(fit.Scenario.Weights), "_block")))
		if fit.Quantised() {
			precision = h.Span(h.Class("badge warning"), widget.Tip("Needs a quantised checkpoint."), precision)
		}
		rows[i] = append(widget.Row{widget.Link(fit.Scenario.Fragment(), g.Text(fit.Model.Name)), precision}, widget.Cells(
			format.Int(fit.Scenario.MaxModelLen), format.Number(fit.Result.UserTPS)+" tok/s",
			format.Millis(fit.Result.TTFTMs).String(), format.Short(float64(fit.Params)), layout(&fit.Scenario))...)
	}
	body := g.Group{
		widget.Note("Speeds are for one user, with a running limit of 8 and, where needed, 95% of the memory. A marked precision needs a quantised checkpoint."),
		widget.Table("Models that fit", columns, rows),
	}
	if job.Done && len(fits) == 0 {
		body = g.Group{widget.Notice(widget.Warning, "No preset runs here. Try more GPUs, a shorter context or another engine.")}
	}
	chip, _ := p.Calculator().GPU(rig.Scenario) // Start has checked it.
	return widget.Card("What fits "+strconv.Itoa(rig.GPUs)+" × "+chip.Name, aside, body)
}

func layout(s *calc.Scenario) string {
	text := "TP " + strconv.Itoa(s.TP)
	if s.EP > 1 {
		text += ", EP " + strconv.Itoa(s.EP)
	}
	if s.PP > 1 {
		text += ", PP " + strconv.Itoa(s.PP)
	}
	return text
}
