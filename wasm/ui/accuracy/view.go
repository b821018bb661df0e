package accuracy

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const (
	viewName    = "accuracy"
	figureParam = "figure" // which one the plot and the table of groups show
)

// View is the Accuracy view.
type View struct {
	runs     runs
	restored bool   // from storage, when the view first showed
	kept     string // the calibration that was last applied in this browser
}

// Info implements [ui.View].
func (*View) Info() ui.Info {
	return ui.Info{Name: viewName, Title: "Accuracy", Params: []string{figureParam}}
}

// Handle implements [ui.Handler].
func (v *View) Handle(p *ui.Page, e ui.Event) {
	v.runs.restore(p)
	switch e.Action {
	case actionFiles:
		v.runs.read(p, e.Files, func(c calc.Calibration) { v.apply(p, c.String()) })
	case actionApply:
		v.apply(p, e.Arg)
	case actionForget:
		v.keep(p, "")
	case actionExport:
		p.Download("calibration.json", "application/json", []byte(e.Arg+"\n"))
	default:
		v.runs.handle(p, e)
	}
}

// Render implements [ui.View].
func (v *View) Render(p *ui.Page) g.Node {
	names := calibrate.FigureNames()
	figure := slices.Index(names[:], p.Get(figureParam))
	if figure < 0 {
		figure = calibrate.E2E
	}
	points := predictPublished(p)
	if !v.restored {
		v.restored = true
		v.runs.restore(p)
	}
	inputs, results := v.runs.render(p)
	return widget.Workbench(inputs,
		v.applied(p), results,
		p.Memo("overall", nil, overall),
		p.Memo("weak-spots", nil, weakSpots),
		figureChooser(figure),
		widget.Box("columns",
			p.Memo("published", [3]any{figure, points, points.Progress}, func() g.Node { return publishedCard(figure, points) }),
			p.Memo("groups", figure, func() g.Node { return groupCard(figure) })),
		p.Memo("sources", [3]any{figure, points, points.Done}, func() g.Node { return sources(figure, points) }))
}

func metric(figure int) calc.Metric { return calc.MustMetric(calibrate.FigureNames()[figure]) }

func figureChooser(figure int) g.Node {
	var choices []widget.Choice
	for i := range calibrate.FigureCount {
		choices = append(choices, widget.Choice{Value: metric(i).Name, Label: metric(i).Label})
	}
	return widget.Box("lead card-head", h.H2(g.Text("One figure in detail")),
		widget.Segmented("Figure", metric(figure).Name, choices, func(name string) widget.Action { return widget.Set(figureParam, name) }))
}

// amount writes a figure with its unit.
func amount(figure int, value float64) string {
	if figure == calibrate.Throughput {
		return format.Quantity{Number: format.Number(value), Unit: "tok/s"}.String()
	}
	return format.Millis(value).String()
}

// signed writes a relative error: +4.5%, −12%.
func signed(fraction float64) string {
	const visible = 0.0005
	switch {
	case fraction >= visible:
		return "+" + format.Percent(fraction)
	case fraction <= -visible:
		return "−" + format.Percent(-fraction)
	}
	return format.Percent(0)
}
