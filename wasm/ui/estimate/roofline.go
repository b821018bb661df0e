package estimate

import (
	"cmp"
	"math"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/internal/stable"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// The roofline's axis spans the same intensities for every step, so that dots
// move and the frame does not.
const leastIntensity, mostIntensity = 0.5, 10_000

func rooflineCard(p *ui.Page, x *calc.Explanation) g.Node {
	name, step := shownStep(p, x)
	precision := x.GPU.Compute(x.Scenario.Weights)
	ridge := x.GPU.RidgePoint(precision)
	plot := chart.Chart{
		Title: "Roofline of a " + name + " step", Summary: "Each dot is a kernel. The table of kernels has the same figures.",
		X:       chart.Axis{Label: "Arithmetic for each byte moved, FLOP", Scale: chart.Log, Min: leastIntensity, Max: mostIntensity},
		Y:       chart.Axis{Label: "Speed, TFLOP/s", Scale: chart.Log},
		Series:  []chart.Series{roof(x.GPU, precision, chart.Guide)},
		Markers: []chart.Marker{{At: ridge, Label: "ridge point, " + format.Number(ridge)}},
	}
	if x.GPU.Peak(precision) != x.GPU.Peak(gpu.BF16) {
		plot.Series = append(plot.Series, roof(x.GPU, gpu.BF16, chart.DashedGuide))
	}
	for _, part := range step.Parts {
		dots := chart.Series{Name: part.Part.Label(), Color: partColors[part.Part], Style: chart.Dots}
		for _, k := range step.Kernels {
			if k.Part == part.Part && k.FLOPs > 0 && k.Bytes > 0 {
				dots.Points = append(dots.Points, kernelDot(k, k.TotalMs/step.TotalMs))
			}
		}
		plot.Series = append(plot.Series, dots)
	}
	labelLargest(plot.Series)
	plot.Y.Min, plot.Y.Max = lowestDecade(plot.Series), 3*x.GPU.Peak(precision)
	for i := range plot.Series[0].Points {
		under := &plot.Series[0].Points[i]
		under.Low, under.High = plot.Y.Min, under.Y
	}
	return widget.Card("Roofline", widget.Note("Left of the ridge, bandwidth is the limit"), plot)
}

func roof(chip gpu.GPU, precision gpu.Precision, style chart.Style) chart.Series {
	peak, ridge := chip.Peak(precision), chip.RidgePoint(precision)
	series := chart.Series{Name: strings.ToUpper(string(precision)) + " limit", Style: style}
	for _, intensity := range []float64{leastIntensity, min(max(ridge, leastIntensity), mostIntensity), mostIntensity} {
		series.Points = append(series.Points, chart.Point{X: intensity, Y: peak * min(1, intensity/ridge)})
	}
	return series
}

// kernelDot has an area that follows the kernel's share of the step.
func kernelDot(k roofline.Kernel, share float64) chart.Point {
	intensity, tflops := k.FLOPs/k.Bytes, k.FLOPs/k.TimeUs/1e6
	dot := chart.Point{
		X: min(max(intensity, leastIntensity), mostIntensity), Y: tflops, Radius: 3 + 8*math.Sqrt(share), Label: k.Name,
		Tip: k.Name + "\n" + format.Percent(share) + " of the step, bound by " + string(k.Bound) + "\n" +
			format.Number(tflops) + " TFLOP/s at " + format.Number(intensity) + " FLOP a byte",
	}
	return dot
}

// labelLargest keeps the label of each part's largest dot, if it is large at all.
// Matrix kernels crowd on one spot.
func labelLargest(parts []chart.Series) {
	const leastRadius = 5.4 // about a tenth of a step
	for _, part := range parts {
		stable.Sort(part.Points, func(a, b chart.Point) int { return cmp.Compare(b.Radius, a.Radius) })
		for i := range part.Points {
			if i > 0 || part.Points[i].Radius < leastRadius {
				part.Points[i].Label = ""
			}
		}
	}
}

func lowestDecade(all []chart.Series) float64 {
	lowest := math.Inf(1)
	for _, series := range all {
		for _, point := range series.Points {
			lowest = min(lowest, point.Y)
		}
	}
	return math.Pow10(int(math.Floor(math.Log10(lowest))))
}
