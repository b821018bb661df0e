package sweep

import (
	"cmp"
	"slices"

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
	finished *plan.Curves // those on screen, once they are whole
}

// Info implements [ui.View].
func (*View) Info() ui.Info {
	return ui.Info{Name: "sweep", Title: "Sweep", Params: params.Names(scaleParam), Embeddable: true}
}

// Handle implements [ui.Handler].
func (v *View) Handle(p *ui.Page, e ui.Event) {
	switch e.Action {
	case actionExport:
		v.export(p, e.Arg)
	case actionVary, actionRange, actionCompare, actionList:
		edit(p, e)
	default:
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
	inputs := g.Group{axisInputs(p, s, err), compareInputs(p, s, err), v.form.Render(p, form.Options{Omit: swept(s), Varied: []string{s.Vary, s.By}, Problem: err})}
	if v.finished = nil; err != nil {
		return widget.Workbench(inputs, form.Examples(p, examples), form.Failure(p, "No sweep", err))
	}
	job := ui.Work(p, "curves", keyOf(withLive), func(curves **plan.Curves, yield func(float64) bool) {
		if *curves, _ = withLive.Start(p.Calculator()); *curves != nil {
			(*curves).Steps()(yield)
		}
	})
	curves := *cmp.Or(job.Value, empty)
	if curves.X, curves.Y = empty.X, empty.Y; job.Done {
		v.finished = &curves
	}
	return widget.Workbench(inputs, form.Examples(p, examples),
		widget.Box("card sweep-plot", plotControls(p, s, &curves), p.Later("plot", func() g.Node { return plot(p, &curves, job.Progress, job.Done) })),
		p.Later("edges", func() g.Node { return edges(&curves) }),
		p.Later("table", func() g.Node { return table(&curves) }))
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
	if len(s.Pins) > 0 && !isPinned(c, s) {
		s.Pins = append(slices.Clip(s.Pins), calc.Scenario{})
	}
	return s
}

func isPinned(c *calc.Calculator, s plan.Sweep) bool {
	now, _ := c.Resolve(s.Scenario) // One that cannot run still compares.
	return slices.ContainsFunc(s.Pins, func(pin calc.Scenario) bool {
		pinned, _ := s.Scenario.With(pin.Changes()...)
		pinned, _ = c.Resolve(pinned)
		return pinned == now
	})
}

// swept names the fields whose own inputs would have no effect.
func swept(s plan.Sweep) []string {
	names := []string{s.Vary, s.By}
	if s.By == "gpu" && s.Scenario.GPUHourUSD == 0 {
		names = append(names, "gpu_hour_usd")
	}
	if slices.ContainsFunc(calc.LoadFields(), func(load string) bool { return slices.Contains(names, load) }) {
		names = append(names, calc.LoadFields()...)
	}
	return names
}

func (v *View) export(p *ui.Page, kind string) {
	switch curves := v.finished; {
	case curves == nil:
	case kind == "csv":
		p.Export("sweep.csv", "text/csv", curves.WriteCSV)
	case kind == "json":
		p.Export("sweep.jsonl", "application/jsonl", curves.WriteJSON)
	case kind == "svg":
		p.Download("sweep.svg", "image/svg+xml", chartOf(p, curves).SVG())
	}
}

var examples = []widget.Example{
	{Label: "Regime by batch size", Link: "view=sweep&input_tokens=32&output_tokens=128&vary=batch&values=1:1024:x2"},
	{Label: "Six models at small batches", Link: "view=sweep&tp=2&input_tokens=128&output_tokens=256&vary=batch&values=1:32:x2" +
		"&by=model&by_values=llama-2-7b,llama-2-70b,llama-3.1-8b,codellama-34b,qwen3-14b,qwen2.5-7b"},
	{Label: "H100 or H200", Link: "view=sweep&model=qwen3-235b-a22b&tp=8&input_tokens=16384&output_tokens=512&vary=concurrency&values=1:128:x2" +
		"&by=gpu&by_values=h100-sxm,h200-sxm&y=usd_per_million_tokens&x=user_tps"},
	{Label: "Longest context for 8 users", Link: "view=sweep&model=gemma-3-27b&concurrency=8&vary=input_tokens&values=2000:128000:x2" +
		"&by=gpu&by_values=h100-sxm,h200-sxm&y=ttft_ms"},
	{Label: "Highest request rate", Link: "view=sweep&vary=rate&values=2:40:2&by=weights&by_values=bf16,fp8&y=ttft_ms"},
}
