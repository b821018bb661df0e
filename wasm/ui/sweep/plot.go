package sweep

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const (
	// A frame must not hold the page, so a large sweep is drawn in part. Exports have it all.
	maxDrawnLines, maxDrawnPoints = 16, 240
	// sketchedPoints are drawn while the sweep runs, when drawing takes time from it.
	sketchedPoints = 48

	// logRatio is the span of values beyond which an axis is logarithmic.
	logRatio = 30
)

func plotControls(p *ui.Page, s plan.Sweep, curves *plan.Curves) g.Node {
	return p.Memo("plot-controls", [4]string{s.Vary, s.X, s.Y, p.Get(scaleParam)}, func() g.Node {
		var metrics []widget.Choice
		for _, m := range calc.Metrics() {
			metrics = append(metrics, widget.Choice{Value: m.Name, Label: m.Label})
		}
		y, x := params.Input(p, "y", nil), params.Input(p, "x", nil)
		y.Value, y.Help, x.Value, x.Help, x.Label = curves.Y.Name, curves.Y.Help, curves.X.Name, curves.X.Help, "against"
		scales := []widget.Choice{{Label: "Auto"}, {Value: "linear", Label: "Linear"}, {Value: "log", Label: "Log"}}
		return widget.Box("card-head", widget.Box("plots", plotChooser(s)),
			widget.Box("axes", y.Select(metrics), x.Select(append([]widget.Choice{{Label: curves.Field.Label}}, metrics...))),
			widget.Segmented("Vertical scale", p.Get(scaleParam), scales, func(scale string) widget.Action { return widget.Set(scaleParam, scale) }))
	})
}

// usualPlots are one click away. Their values are the y and the x that they set.
var usualPlots = []widget.Choice{
	{Value: "tpot_ms ", Label: "Per token"}, {Value: "ttft_ms ", Label: "First token"}, {Value: "output_tps ", Label: "Throughput"},
	{Value: "usd_per_million_tokens ", Label: "Cost"}, {Value: "gpu_tps user_tps", Label: "GPU against user speed"},
}

func plotChooser(s plan.Sweep) g.Node {
	return widget.Segmented("Usual plots", s.Y+" "+s.X, usualPlots, func(axes string) widget.Action {
		y, x, _ := strings.Cut(axes, " ")
		return widget.Set("y", y, "x", x)
	})
}

func plot(p *ui.Page, curves *plan.Curves, progress float64, done bool) g.Node {
	if !done {
		return g.Group{chartOf(p, curves, sketchedPoints), widget.Box("card-head", widget.Progress("Sweeping", progress))}
	}
	hint := "Click a point to open it in Estimate."
	if slices.ContainsFunc(drawnLines(curves), func(l plan.Line) bool { return slices.ContainsFunc(l.Points, isGap) }) {
		hint += " A cross is a point that cannot run."
	}
	if curves.Y.Range != nil {
		hint = "Bands show the likely range. " + hint
	}
	if isMoney(curves) && slices.ContainsFunc(drawnLines(curves), hasAssumedPrice) {
		hint += " Prices that you have not entered are assumed."
	}
	if len(curves.Lines) > maxDrawnLines {
		hint = fmt.Sprintf("The first %d of %d lines are drawn. %s", maxDrawnLines, len(curves.Lines), hint)
	}
	var blank g.Node
	if !curves.AnyRan() {
		first := curves.Lines[0].Points[0]
		_, err := p.Calculator().Predict(first.Scenario)
		blank = form.Problem(p, cmp.Or(err, error(&calc.FieldError{Message: first.Error})))
	}
	return g.Group{blank, chartOf(p, curves, maxDrawnPoints), widget.Box("card-head", widget.Note(hint), widget.Downloads(actionExport, "CSV", "JSON", "SVG"))}
}

func isMoney(curves *plan.Curves) bool { return curves.X.Unit == "$" || curves.Y.Unit == "$" }

func hasAssumedPrice(line plan.Line) bool {
	return slices.ContainsFunc(line.Points, func(p plan.Point) bool { return p.Result != nil && p.PriceAssumed })
}

// reason is a gap's error without the name of the field that it blames.
func reason(p *plan.Point) string {
	_, message, _ := strings.Cut(p.Error, ": ")
	return cmp.Or(message, p.Error)
}

func isGap(p plan.Point) bool { return p.Result == nil }

func drawnLines(curves *plan.Curves) []plan.Line {
	return curves.Lines[:min(len(curves.Lines), maxDrawnLines)]
}

// thinned is at most so many items, evenly spread, with the first and the last.
func thinned[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	kept := make([]T, most)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(most-1)]
	}
	return kept
}

func axisLabel(label, unit string) string {
	if unit == "" || strings.EqualFold(label, unit) {
		return label
	}
	return label + ", " + unit
}

func chartOf(p *ui.Page, curves *plan.Curves, mostPoints int) chart.Chart {
	c := chart.Chart{
		Title: curves.Y.Label + " against " + strings.ToLower(cmp.Or(curves.X.Label, curves.Field.Label)), Tall: true,
		X: chart.Axis{Label: axisLabel(curves.X.Label, curves.X.Unit)}, Y: chart.Axis{Label: axisLabel(curves.Y.Label, curves.Y.Unit)},
	}
	if curves.X.Of == nil {
		c.X = valueAxis(curves)
	}
	lines := drawnLines(curves)
	for i, line := range lines {
		series := seriesOf(curves, line, mostPoints/len(lines))
		series.Color = chart.Nth(i)
		if i >= maxDrawnLines/2 { // The colours have run out.
			series.Style = chart.Dashed
		}
		c.Summary += summary(series)
		if curves.X.Of == nil {
			series.Marks = marksOf(curves, line)
		}
		if slices.ContainsFunc(series.Points, func(p chart.Point) bool { return p.Faded }) {
			c.Faded = "Requests queue"
		}
		c.Series = append(c.Series, series)
	}
	low, high := extent(c.Series)
	if scale := p.Get(scaleParam); scale == "log" || (scale != "linear" && low > 0 && high > logRatio*low) {
		c.Y.Scale = chart.Log
	}
	if slices.Contains(shares, curves.Y.Name) {
		c.Y.Format = format.Percent
	}
	if curves.Y.Unit == "ms" && high >= 10_000 {
		c.Y.Label, c.Y.Format = axisLabel(curves.Y.Label, "s"), func(ms float64) string { return format.Short(ms / 1000) }
	}
	return c
}

// marksOf leaves out an edge that all but coincides with overload, which it causes.
func marksOf(curves *plan.Curves, line plan.Line) (shown []chart.Mark) {
	marks := line.Marks()
	for _, mark := range marks {
		hidden := mark.Regime != plan.Overloaded && slices.ContainsFunc(marks, func(other plan.Mark) bool {
			return other.Regime == plan.Overloaded && math.Abs(other.Outside/mark.Outside-1) < 0.1
		})
		if side, at := mark.Edge(); !hidden {
			tip := line.Label + "\n" + ui.Sentence(mark.Regime.Label()+" "+side+" "+valueText(curves, at))
			shown = append(shown, chart.Mark{X: at, Label: mark.Regime.Label(), Tip: tip})
		}
	}
	return shown
}

// valueAxis is logarithmic for values that crowd at the low end.
func valueAxis(curves *plan.Curves) chart.Axis {
	axis := chart.Axis{Label: axisLabel(curves.Field.Label, curves.Field.Unit)}
	values := curves.Values
	first, middle, last := values[0], values[len(values)/2], values[len(values)-1]
	if first > 0 && len(values) > 2 && middle*middle <= 2.01*first*last && last >= 8*first {
		axis.Scale = chart.Log2
	}
	return axis
}

// extent is the smallest Y and the largest.
func extent(all []chart.Series) (low, high float64) {
	low = math.Inf(1)
	for _, series := range all {
		for _, point := range series.Points {
			if !point.Gap {
				low, high = min(low, point.Y), max(high, point.Y)
			}
		}
	}
	return low, high
}

func seriesOf(curves *plan.Curves, line plan.Line, most int) chart.Series {
	const dotted = 24 // more dots than this hide the line
	series := chart.Series{Name: line.Label, Style: chart.LineDots}
	if len(curves.Values) > dotted {
		series.Style = chart.Line
	}
	points := thinned(line.Points, most)
	for i := range points {
		dot := dotOf(curves, &points[i])
		if curves.X.Of != nil && dot.Label == "" && (i == 0 || i == len(points)-1) {
			dot.Label = valueText(curves, points[i].Value)
		}
		if lastRun := i+1 == len(points) || isGap(points[i+1]); lastRun && dot.Faded && !showsWait(curves) {
			dot.Label = "waits " + format.Millis(points[i].TTFTMs).String()
		}
		series.Points = append(series.Points, dot)
	}
	return series
}

// showsWait reports whether a plotted result includes the wait for the first token.
func showsWait(curves *plan.Curves) bool {
	return slices.ContainsFunc([]string{curves.X.Name, curves.Y.Name}, func(name string) bool {
		return strings.HasPrefix(name, "ttft") || strings.HasPrefix(name, "e2e") || name == "queue_ms"
	})
}

func dotOf(curves *plan.Curves, p *plan.Point) chart.Point {
	dot := chart.Point{X: p.Value, Gap: p.Result == nil, Faded: p.Queues(), Link: p.Scenario.Fragment(), Radius: 3}
	dot.Tip = p.Line + "\n" + valueText(curves, p.Value)
	if dot.Gap {
		if dot.Tip += "\nCannot run: " + reason(p); curves.X.Of != nil {
			dot.X = math.NaN() // It has no place along a result; the list of edges names it.
		}
		return dot
	}
	dot.Y = curves.Y.Of(p.Result)
	dot.Tip += "\n" + curves.Y.Label + ": " + quantity(curves.Y, dot.Y).String()
	if curves.Y.Range != nil {
		dot.Low, dot.High = curves.Y.Range(p.Result)
		dot.Tip += " (likely " + format.Range(quantity(curves.Y, dot.Low), quantity(curves.Y, dot.High)) + ")"
	}
	if isMoney(curves) && p.PriceAssumed {
		dot.Tip += ", at an assumed price"
	}
	if curves.X.Of != nil {
		dot.X = curves.X.Of(p.Result)
		dot.Tip += "\n" + curves.X.Label + ": " + quantity(curves.X, dot.X).String()
		if len(p.Marks) > 0 && p.Marks[0].Inside > p.Marks[0].Outside {
			dot.Label = p.Marks[0].Regime.Label()
		}
	}
	if !showsWait(curves) {
		dot.Tip += "\nFirst token: " + format.Millis(p.TTFTMs).String()
	}
	if state := p.State(); state != "" {
		dot.Tip += "\n" + ui.Sentence(state)
	}
	return dot
}

func summary(series chart.Series) string {
	drawn := slices.DeleteFunc(slices.Clone(series.Points), func(p chart.Point) bool { return p.Gap })
	if len(drawn) == 0 {
		return ""
	}
	return series.Name + " goes from " + format.Number(drawn[0].Y) + " to " + format.Number(drawn[len(drawn)-1].Y) + ". "
}

// valueText words a value of the varied field: "64 users".
func valueText(curves *plan.Curves, value float64) string {
	unit := curves.Field.Unit
	if value == 1 && curves.Field.Kind == calc.Integer {
		unit = strings.TrimSuffix(unit, "s")
	}
	if unit == "" {
		return strings.ToLower(curves.Field.Label) + " " + number(value)
	}
	return format.Quantity{Number: number(value), Unit: unit}.String()
}

func number(value float64) string {
	if value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return format.Int(int64(value))
	}
	return format.Exact(value)
}

// shares are the results that run from 0 to 1.
var shares = []string{"kv_used", "cache_hit_rate", "cut_share", "busy", "front_end_busy", "prefill_busy", "link_busy"}

func quantity(m calc.Metric, value float64) format.Quantity {
	switch m.Unit {
	case "":
		if slices.Contains(shares, m.Name) {
			return format.Quantity{Number: format.Percent(value)}
		}
	case "$":
		return format.Quantity{Number: format.Dollars(value)}
	}
	return format.In(m.Unit, value)
}
