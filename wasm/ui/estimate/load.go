package estimate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/digits"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// A loadPoint is the scenario's result at another load of the same kind.
type loadPoint struct {
	load   float64
	result calc.Result
}

// loadCurve is the latency against throughput of one deployment and workload.
type loadCurve struct {
	field string // the kind of load
	job   *ui.Job[[]loadPoint]
}

var (
	// userCounts are those of one attention rank.
	userCounts = []float64{1, 2, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 4096}
	rateShares = []float64{0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95} // of the highest rate
)

// leastGain is the rise in throughput below which more load only makes requests wait.
const leastGain = 1.01

// traceLoad raises the load until requests queue. The curve does not depend on
// the scenario's own load, so moving that slider computes nothing more.
func traceLoad(p *ui.Page, x *calc.Explanation) loadCurve {
	base, _ := p.Scenario()
	kind := slices.IndexFunc(calc.LoadFields(), func(name string) bool { return x.Scenario.Get(name) != "" })
	if kind < 0 || base.Trace != nil {
		return loadCurve{} // A trace is its own load.
	}
	field := calc.LoadFields()[kind]
	base.Concurrency, base.Rate, base.Batch = 0, 0, 0
	var loads []float64
	for _, users := range userCounts {
		// A few users who pause are hardly a load, and their points would lie on one another.
		if x.Scenario.ThinkS == 0 || users >= 32 || users == 1 || users == 8 || users == 16 {
			loads = append(loads, users*float64(x.Scenario.Replicas*x.Scenario.DP))
		}
	}
	if field == "rate" {
		loads = nil
		for _, share := range rateShares {
			loads = append(loads, digits.Round(share*x.MaxRate, 3)) // a round rate to link to
		}
	}
	return loadCurve{field, ui.Work(p, "load", [2]any{base, field}, func(points *[]loadPoint, yield func(float64) bool) {
		for i, load := range loads {
			scenario, err := base.With(calc.Change{Field: field, Value: format.Exact(load)})
			if err != nil {
				continue
			}
			result, err := p.Calculator().Predict(scenario)
			if err != nil {
				continue
			}
			n := len(*points)
			if result.KVFull || result.SeqsFull || result.Overloaded || (n > 0 && result.OutputTPS < leastGain*(*points)[n-1].result.OutputTPS) {
				return
			}
			*points = append(*points, loadPoint{load, result})
			if !yield(float64(i+1) / float64(len(loads))) {
				return
			}
		}
	})}
}

func loadCard(p *ui.Page, x *calc.Explanation, curve loadCurve) g.Node {
	if curve.job == nil {
		return nil
	}
	choices := []widget.Choice{{Value: "tpot_ms", Label: "Per token"}, {Value: "ttft_ms", Label: "First token"}, {Value: "gpu_tps", Label: "Per GPU"}}
	across, up := calc.MustMetric("output_tps"), calc.MustMetric("tpot_ms")
	if chosen := p.Get(latencyParam); chosen == "ttft_ms" || x.TPOTMs == 0 {
		up = calc.MustMetric("ttft_ms")
	} else if chosen == "gpu_tps" {
		across, up = calc.MustMetric("user_tps"), calc.MustMetric(chosen)
	}
	own, _ := strconv.ParseFloat(x.Scenario.Get(curve.field), 64) // The calculator wrote it.
	points := slices.DeleteFunc(slices.Clone(curve.job.Value), func(point loadPoint) bool { return point.load == own })
	at, _ := slices.BinarySearchFunc(points, own, func(point loadPoint, load float64) int { return cmp.Compare(point.load, load) })
	points = slices.Insert(points, at, loadPoint{own, x.Result})

	line := chart.Series{Name: "Other loads", Color: chart.Blue, Style: chart.LineDots}
	here := chart.Series{Name: "This scenario", Color: chart.Orange, Style: chart.Dots}
	for i, point := range points {
		dot := loadDot(p, curve.field, across, up, &points[i])
		if point.load != own && i < len(points)-1 {
			dot.Label = ""
		}
		if point.load == own {
			here.Points = []chart.Point{dot}
			here.Points[0].Current, here.Points[0].Radius, dot.Label = true, 0, ""
		}
		line.Points = append(line.Points, dot)
	}
	first, last := line.Points[0], line.Points[len(line.Points)-1]
	plot := chart.Chart{
		Title: "As the load rises",
		Summary: across.Label + " goes from " + format.In(across.Unit, first.X).String() + " to " + format.In(across.Unit, last.X).String() + ", and " +
			strings.ToLower(up.Label) + " from " + format.In(up.Unit, first.Y).String() + " to " + format.In(up.Unit, last.Y).String() + ".",
		X: chart.Axis{Label: across.Label + ", " + across.Unit}, Y: chart.Axis{Label: up.Label + ", " + up.Unit},
		Series: []chart.Series{line, here},
	}
	if slices.ContainsFunc(line.Points, func(dot chart.Point) bool { return dot.Faded }) {
		plot.Faded = "Requests queue"
	}
	if last.Y > 30*first.Y && up.Unit == "ms" {
		plot.Y.Scale = chart.Log
	}
	chooser := widget.Segmented("What to plot", up.Name, choices, func(name string) widget.Action { return widget.Set(latencyParam, name) })
	return widget.Card(plot.Title, g.If(x.TPOTMs > 0, chooser), plot)
}

func loadDot(p *ui.Page, field string, across, up calc.Metric, point *loadPoint) chart.Point {
	r, load := &point.result, format.Exact(point.load)
	label := map[string]string{
		"concurrency": format.Plural(int(point.load), "user"), "rate": load + " requests/s", "batch": "batch of " + load,
	}[field]
	dot := chart.Point{X: across.Of(r), Y: up.Of(r), Label: label, Link: p.Link(field, load), Radius: 2.5, Faded: r.KVFull || r.SeqsFull || r.Overloaded}
	if up.Range != nil {
		dot.Low, dot.High = up.Range(r)
	}
	dot.Tip = label + "\n" + across.Label + ": " + format.In(across.Unit, dot.X).String() + "\n" + up.Label + ": " + format.In(up.Unit, dot.Y).String()
	if up.Name != "ttft_ms" {
		dot.Tip += "\nFirst token: " + format.Millis(r.TTFTMs).String()
	}
	return dot
}
