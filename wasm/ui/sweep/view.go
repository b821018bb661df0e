package sweep

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// scaleParam is "linear" or "log" where the reader has chosen the scale of Y.
const scaleParam = "scale"

const actionExport = "export"

var params = form.Params(plan.SweepOptions())

// View is the Sweep view.
type View struct {
	form     form.Form
	editor   editor
	finished *plan.Curves // those on screen, once they are whole
	latest   *plan.Curves // the last that were whole
}

// Info implements [ui.View].
func (*View) Info() ui.Info {
	return ui.Info{Name: "sweep", Title: "Sweep", Params: params.Names(scaleParam), Embeddable: true}
}

// Handle implements [ui.Handler].
func (v *View) Handle(p *ui.Page, e ui.Event) {
	if e.Action == actionExport {
		v.export(p, e.Arg)
	} else if !v.editor.handle(p, e) {
		v.form.Handle(p, e)
	}
}

// Render implements [ui.View].
func (v *View) Render(p *ui.Page) g.Node {
	s, err := read(p)
	withLive := withLiveLine(p.Calculator(), s)
	var empty *plan.Curves
	if err == nil {
		empty, err = withLive.Start(p.Calculator())
	}
	inputs := g.Group{
		axisInputs(p, s, v.editor.span(s), err), compareInputs(p, s, err), priceInputs(p, s),
		v.form.Render(p, form.Options{Omit: swept(s), Varied: []string{s.Vary, s.By}, Problem: err}),
	}
	if v.finished = nil; err != nil {
		return widget.Workbench(inputs, form.Examples(p, examples), form.Failure(p, "No sweep", err))
	}
	job := ui.Work(p, "curves", keyOf(withLive), func(shown **plan.Curves, yield func(float64) bool) {
		run(p.Calculator(), withLive, v.latest, shown, yield)
	})
	curves := *cmp.Or(job.Value, empty)
	if curves.X, curves.Y = empty.X, empty.Y; job.Done {
		v.finished, v.latest = &curves, &curves
	}
	return widget.Workbench(inputs, form.Examples(p, examples),
		widget.Box("card sweep-plot", plotControls(p, s, &curves), p.Later("plot", func() g.Node { return plot(p, &curves, job.Progress, job.Done) })),
		p.Later("edges", func() g.Node { return edges(&curves) }),
		p.Later("table", func() g.Node { return table(&curves, job.Done) }))
}

// run does a sweep that has been checked, and points shown at the curves to draw.
// A long one starts with a few of its values, so that the whole shape is there early.
func run(c *calc.Calculator, s plan.Sweep, earlier *plan.Curves, shown **plan.Curves, yield func(float64) bool) {
	const outlined = 12
	whole, _ := s.Start(c)
	whole.Reuse(earlier)
	if *shown = whole; len(whole.Values) > 3*outlined {
		s.Values = listOf(thinned(whole.Values, outlined))
		outline, _ := s.Start(c) // It is a part of the whole.
		outline.Reuse(earlier)
		*shown = outline
		for range outline.Steps() {
			if !yield(0) {
				return
			}
		}
		whole.Reuse(outline)
	}
	whole.Steps()(yield)
	*shown = whole
}

// read returns the sweep that the state describes, as far as it can be read.
func read(p *ui.Page) (s plan.Sweep, err error) {
	s.Scenario, err = p.Scenario()
	err = cmp.Or(err, params.Read(p, s.Set))
	if field, unknown := calc.LookupField(s.By); unknown == nil {
		s.By = field.Name
	}
	return s.Resolved(), err
}

// keyOf covers what the points depend on, so that plotting another result computes nothing.
func keyOf(s plan.Sweep) any {
	s.X, s.Y = "", ""
	return [2]any{s.Scenario, calc.Fix(s.Changes()).String()}
}

// withLiveLine adds the set-up of the form to the pinned ones, so that a change
// shows at once beside what was pinned.
func withLiveLine(c *calc.Calculator, s plan.Sweep) plan.Sweep {
	if len(s.Pins) > 0 {
		return s.WithPin(c)
	}
	return s
}

// swept names the fields whose own inputs would have no effect.
func swept(s plan.Sweep) []string {
	names := []string{s.Vary, s.By}
	if s.By == "gpu" {
		names = append(names, "gpu_hour_usd")
	}
	if slices.ContainsFunc(calc.LoadFields(), func(load string) bool { return slices.Contains(names, load) }) {
		names = append(names, calc.LoadFields()...)
	}
	return names
}

func (v *View) export(p *ui.Page, kind string) {
	curves := v.finished
	if curves == nil {
		return
	}
	conditions := curves.Conditions()
	name := fileName(conditions)
	switch kind {
	case "csv":
		p.Export(name+".csv", "text/csv", curves.WriteCSV)
	case "json":
		p.Export(name+".jsonl", "application/jsonl", curves.WriteJSON)
	case "svg":
		picture := chartOf(p, curves, maxDrawnPoints)
		picture.Caption = strings.Join(conditions, " · ")
		p.Download(name+".svg", "image/svg+xml", picture.SVG())
	}
}

// fileName tells one download from the next, in characters that every system takes.
func fileName(conditions []string) string {
	const maxLength = 120
	text := strings.ToLower("sweep " + strings.ReplaceAll(strings.Join(conditions, " "), " tokens", ""))
	words := strings.FieldsFunc(text, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '.' })
	name := strings.Join(words, "-")
	return name[:min(len(name), maxLength)]
}
