package accuracy

import (
	"math"
	"path"
	"slices"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// A point is a published run and what the calculator says of it now.
type point struct {
	calibrate.Run
	predicted    calibrate.Figures
	model, setup string
}

func predictPublished(p *ui.Page) *ui.Job[[]point] {
	return ui.Work(p, "published", nil, func(points *[]point, yield func(float64) bool) {
		// The reader's kernel import is of their machine, not of those that ran these.
		c, runs := new(calc.Calculator), calibrate.Published()
		for i, run := range runs {
			if !yield(float64(i) / float64(len(runs))) {
				return
			}
			result, _ := c.Predict(run.Scenario) // A refusal predicts zero, and so shows as wholly wrong.
			*points = append(*points, point{run, run.Predicted(result), plan.Describe(c, run.Scenario, "model"), describe(c, run.Scenario)})
		}
	})
}

// describe words a run's hardware and load.
func describe(c *calc.Calculator, s calc.Scenario) string {
	fields := []string{"gpu", "tp", "weights", "engine"}
	for _, name := range append([]string{"speculation", "prefill_replicas"}, calc.LoadFields()...) {
		if s.Get(name) != "" {
			fields = append(fields, name)
		}
	}
	return plan.Describe(c, s, fields...)
}

// of gives one figure of the point; measured is zero if it was not published.
func (p point) of(figure int) (measured, predicted float64) {
	return p.Measured.List()[figure], p.predicted.List()[figure]
}

func publishedCard(figure int, job *ui.Job[[]point]) g.Node {
	m, scale := metric(figure), 1.0
	if figure == calibrate.E2E {
		m.Unit, scale = "s", 1e-3
	}
	var series []chart.Series
	low, high := math.Inf(1), 0.0
	for _, p := range job.Value {
		measured, predicted := p.of(figure)
		if measured == 0 {
			continue
		}
		name := generation(p.Scenario.GPU)
		i := slices.IndexFunc(series, func(s chart.Series) bool { return s.Name == name })
		if i < 0 {
			i, series = len(series), append(series, chart.Series{Name: name, Color: generationColor(job.Value, name), Style: chart.Dots})
		}
		series[i].Points = append(series[i].Points, chart.Point{
			X: scale * measured, Y: scale * predicted, Gap: predicted == 0, Radius: 4.5, Link: p.Scenario.Fragment(),
			Tip: p.model + "\n" + p.setup + "\nMeasured " + amount(figure, measured) + ", predicted " + amount(figure, predicted) +
				" (" + signed(predicted/measured-1) + ")\n" + p.Source,
		})
		low, high = min(low, scale*measured, scale*max(predicted, measured/10)), max(high, scale*measured, scale*predicted)
	}
	const margin = 1.3
	axis := func(label string) chart.Axis {
		return chart.Axis{Label: label + ", " + m.Unit, Scale: chart.Log, Min: low / margin, Max: high * margin}
	}
	x := axis("Measured")
	equal := chart.Series{Name: "No error", Style: chart.DashedGuide, Points: []chart.Point{{X: x.Min, Y: x.Min}, {X: x.Max, Y: x.Max}}}
	plot := chart.Chart{
		Title: m.Label, Summary: "Each dot is a published result. The table of their sources has the same figures.",
		X: x, Y: axis("Predicted"), Series: append([]chart.Series{equal}, series...), Tall: true,
	}
	return widget.Box("published", widget.Card("Predicted against measured", widget.Note(m.Label), plot,
		g.If(!job.Done, widget.Progress("Predicting", job.Progress)),
		widget.Note("Each dot is predicted here and now, and a click opens its scenario. It is one result for each GPU of each source: "+
			"the middle one in the source's order, whatever its error."),
		widget.Notice(widget.Info, "The fit saw these points, the H20's aside, so they flatter it. The errors by group are for deployments that it did not see.")))
}

// generation names the series of a GPU's dots.
func generation(gpuID string) string {
	chip, _ := gpu.Lookup(gpuID) // Published runs are on built-in GPUs.
	if chip.OutlierRuns {
		return chip.Name + ", not in the fit"
	}
	return chip.Architecture
}

// generationColor gives a series one colour, whichever figure is shown.
func generationColor(points []point, name string) chart.Color {
	var names []string
	for _, p := range points {
		if own := generation(p.Scenario.GPU); !slices.Contains(names, own) {
			names = append(names, own)
		}
	}
	return chart.Nth(slices.Index(names, name))
}

func sources(figure int, job *ui.Job[[]point]) g.Node {
	columns := []widget.Column{
		{Title: "Model"}, {Title: "Deployment"}, {Title: "Measured", Numeric: true}, {Title: "Predicted", Numeric: true}, {Title: "Error", Numeric: true}, {Title: "Source"},
	}
	var rows []widget.Row
	for _, p := range job.Value {
		if measured, predicted := p.of(figure); measured > 0 && job.Done {
			rows = append(rows, slices.Concat(
				widget.Row{widget.Link(p.Scenario.Fragment(), g.Text(p.model)), widget.Span("muted", p.setup)},
				widget.Cells(amount(figure, measured), amount(figure, predicted), signed(predicted/measured-1)),
				widget.Row{widget.ExternalLink("https://"+p.Source, g.Text(path.Base(p.Source)))}))
		}
	}
	return widget.Disclosure("Sources of the dots", format.Plural(len(rows), "result"), false,
		widget.Table("Published results", columns, rows))
}
