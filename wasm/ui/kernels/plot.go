package kernels

import (
	"math"
	"slices"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/bench"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const (
	nearestName = "Nearest-point lookup"
	nearestHelp = "What a simulator would say that takes the MFU of your nearest row. No prediction uses it."
)

// Points to each doubling. The lookup needs more, to show its edges.
const curveDensity, nearestDensity = 4, 16

// evidence is what has been measured along a curve.
type evidence struct {
	measured []measurement
	xs       []float64 // where the nearest point was looked up, if the import has the family
	nearest  []mfu.Point
}

func gather(chip gpu.GPU, s selection, in *bench.Import, pace *pacer) evidence {
	e := evidence{measured: measurementsOf(chip, s, in, pace)}
	if pace.aim(in, s.call.Op) {
		e.xs = e.steps(s, nearestDensity)
		for _, x := range e.xs {
			e.nearest = append(e.nearest, pace.At(s.at(x)))
		}
	}
	return e
}

// steps lists whole numbers along the axis, far enough to reach every measurement and the others.
func (e evidence) steps(s selection, density float64, others ...float64) (xs []float64) {
	from, to := 1.0, s.reach
	switch {
	case s.overLength:
		from, to = 1<<5, 1<<17
	case s.axis().name == "bytes":
		from = 1 << 10
	}
	for _, m := range e.measured {
		x, _ := s.split(m.Call)
		others = append(others, x)
	}
	others = append(others, from, to)
	for i := density * math.Floor(math.Log2(slices.Min(others))); i <= density*math.Ceil(math.Log2(slices.Max(others))); i++ {
		xs = append(xs, math.Round(math.Exp2(i/density)))
	}
	return slices.Compact(xs)
}

// A plot is a curve with all that is drawn beside it.
type plot struct {
	selection
	evidence
	p     *ui.Page
	chip  gpu.GPU
	curve *mfu.Curve
}

// A quantity is what a chart shows of a call.
type quantity struct {
	title string
	axis  chart.Axis
	of    func(mfu.Point) float64
}

var (
	timeTaken   = quantity{"Time of one call", chart.Axis{Label: "Time, µs", Scale: chart.Log}, func(p mfu.Point) float64 { return p.TimeUs }}
	shareOfPeak = quantity{"Share of the peak (MFU)", chart.Axis{Label: "MFU, %"}, func(p mfu.Point) float64 { return 100 * p.MFU }}
	bandwidth   = quantity{"Bandwidth reached", chart.Axis{Label: "Bandwidth, GB/s"}, func(p mfu.Point) float64 { return p.BandwidthGBps }}
)

func (c plot) card() g.Node {
	second := shareOfPeak
	if c.id.IsCollective() {
		second = bandwidth
	}
	var tools g.Group
	if c.id.HasLength() {
		over := map[bool]string{true: "length"}[c.overLength]
		axes := []widget.Choice{{Label: "Over " + strings.ToLower(c.settings()[0].label)}, {Value: "length", Label: "Over length"}}
		tools = append(tools, widget.Segmented("Axis", over, axes, func(axis string) widget.Action { return widget.Set(overParam, axis) }))
	}
	if c.nearest != nil {
		tools = append(tools, widget.Input{Name: nearestParam, Label: nearestName, Help: nearestHelp, Value: c.p.Get(nearestParam)}.Checkbox())
	}
	return widget.Card(c.label+": "+outline(c.chip, c.call.Op), widget.Box("row tools", tools),
		widget.Box("columns curves", c.chart(timeTaken), c.chart(second)), widget.Note("Click a point of the curve to move the call there. "+c.sources()))
}

// scaled is the point of a call that takes another time.
func scaled(point mfu.Point, timeUs float64) mfu.Point {
	speed := point.TimeUs / timeUs
	point.TimeUs, point.MFU, point.BandwidthGBps = timeUs, point.MFU*speed, point.BandwidthGBps*speed
	return point
}

func (c plot) dot(q quantity, heading string, x float64, point mfu.Point) chart.Point {
	tip := heading + "\n" + c.axis().label + ": " + format.Int(int64(x)) + "\n" + format.Micros(point.TimeUs).String()
	if point.FLOPs > 0 {
		tip += ", MFU " + format.Percent(point.MFU)
	}
	return chart.Point{X: x, Y: q.of(point), Tip: tip}
}

func (c plot) chart(q quantity) chart.Chart {
	var (
		floor   = chart.Series{Name: "Roofline", Style: chart.DashedGuide}
		before  = chart.Series{Name: "Without your rows", Color: chart.Sky, Style: chart.Guide}
		nearest = chart.Series{Name: nearestName, Color: chart.Pink, Style: chart.Guide}
		line    = chart.Series{Name: "Predicted", Color: chart.Blue}
	)
	trace := func(s *chart.Series, x float64, point mfu.Point) {
		s.Points = append(s.Points, chart.Point{X: x, Y: q.of(point)})
	}
	axis := c.axis()
	here, _ := c.split(c.call)
	builtIn, _ := mfu.For(c.chip).Curve(c.call.Op) // The op has a curve.
	for _, x := range slices.Compact(slices.Sorted(slices.Values(append(c.steps(c.selection, curveDensity, here), here)))) {
		point := c.curve.At(c.at(x))
		dot := c.dot(q, line.Name, x, point)
		dot.Link, dot.Current = c.p.Link(axis.name, format.Exact(x)), x == here
		line.Points = append(line.Points, dot)
		trace(&floor, x, scaled(point, point.FloorUs))
		if point.Origin == mfu.Measured {
			trace(&before, x, builtIn.At(c.at(x)))
		}
	}
	if c.p.Get(nearestParam) == "true" {
		for i, point := range c.nearest {
			trace(&nearest, c.xs[i], point)
		}
	}
	first, last := line.Points[0], line.Points[len(line.Points)-1]
	return chart.Chart{
		Title: q.title, Summary: "It goes from " + format.Number(first.Y) + " to " + format.Number(last.Y) + ".",
		X: chart.Axis{Label: axis.label, Scale: chart.Log2}, Y: q.axis, Tall: true,
		Series: append([]chart.Series{floor, before, nearest, line}, c.dots(q)...),
	}
}

func (c plot) dots(q quantity) []chart.Series {
	series := []chart.Series{
		{Name: "Timed otherwise, or not used", Style: chart.Dots},
		{Name: published, Color: chart.Green, Style: chart.Dots},
		{Name: ours, Color: chart.Purple, Style: chart.Dots},
		{Name: yours, Color: chart.Orange, Style: chart.Dots},
	}
	for _, m := range c.measured {
		x, _ := c.split(m.Call)
		point := c.curve.At(c.at(x))
		dot, kind := c.dot(q, m.source, x, scaled(point, m.TimeUs)), &series[slices.IndexFunc(series, func(s chart.Series) bool { return s.Name == m.origin })]
		if doubt := m.doubt(c.p.Calculator().TablesOf(c.chip), point.TimeUs); doubt != "" {
			dot.Tip, kind = dot.Tip+"\n"+doubt, &series[0]
		}
		kind.Points = append(kind.Points, dot)
	}
	return series
}
