package estimate

import (
	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/serving"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// timelineCard plots a trace's load and latencies over its time.
func timelineCard(x *calc.Explanation) g.Node {
	if len(x.Timeline) < 2 {
		return nil
	}
	unit, unitMs := "s", 1000.0
	if endMs := x.Timeline[len(x.Timeline)-1].EndMs; endMs > 3*3_600_000 {
		unit, unitMs = "h", 3_600_000
	} else if endMs > 3*60_000 {
		unit, unitMs = "min", 60_000
	}
	plot := func(title, yUnit string, color chart.Color, figure func(*serving.Period) float64) g.Node {
		line, highest := chart.Series{Color: color}, 0.0
		for i := range x.Timeline {
			period := &x.Timeline[i]
			if y := figure(period); period.RequestsPerS > 0 || color == chart.Grey { // An idle stretch has a load, but no latency.
				line.Points, highest = append(line.Points, chart.Point{X: (period.StartMs + period.EndMs) / 2 / unitMs, Y: y}), max(highest, y)
			}
		}
		return chart.Chart{
			Title: title + " over the trace", Summary: title + " peaks at " + format.Number(highest) + " " + yUnit + ".",
			X: chart.Axis{Label: "Time, " + unit}, Y: chart.Axis{Label: title + ", " + yUnit}, Series: []chart.Series{line},
		}
	}
	return widget.Card("Over the trace", widget.Note("Means of the requests sent in each stretch"), widget.Box("timeline",
		plot("Load", "requests/s", chart.Grey, func(p *serving.Period) float64 { return p.RequestsPerS }),
		plot("First token", "ms", chart.Blue, func(p *serving.Period) float64 { return p.TTFTMs }),
		g.If(x.TPOTMs > 0, plot("Per token", "ms", chart.Blue, func(p *serving.Period) float64 { return p.TPOTMs }))))
}
