package planner

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/summary"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

func (r results) costCard(o *plan.Offer) g.Node {
	costs := r.Costs(o)
	if len(costs) == 0 {
		return nil
	}
	var plots g.Group
	if o.ScaledUSDPerMonth > 0 {
		plots = append(plots, r.dayPlot(o))
	}
	if o.API != nil && o.FinishHours == 0 {
		plots = append(plots, breakEvenPlot(o))
	}
	return widget.Card("What it costs", nil,
		h.Dl(h.Class("costs"), g.Map(costs, func(cost summary.Item) g.Node { return g.Group{h.Dt(g.Text(cost.Label)), h.Dd(g.Text(cost.Text))} })),
		g.If(len(plots) > 0, widget.Box("cost-plots", plots)),
		widget.Note(r.Price(o)))
}

// dayPlot shows the GPUs that each hour needs, under the fixed fleet's.
func (r results) dayPlot(o *plan.Offer) chart.Chart {
	needed := chart.Series{Name: "Following the day", Color: chart.Blue}
	for hour, share := range r.Plan.DailyLoad() {
		gpus := float64(o.GPUsAt(share))
		tip := format.Int(hour) + ":00\n" + format.Percent(share) + " of the peak\n" + format.Plural(int(gpus), "GPU")
		needed.Points = append(needed.Points, chart.Point{X: float64(hour), Y: gpus, Tip: tip}, chart.Point{X: float64(hour + 1), Y: gpus, Tip: tip})
	}
	fixed := chart.Series{Name: "Fixed fleet", Style: chart.DashedGuide, Points: []chart.Point{{Y: float64(o.GPUs)}, {X: 24, Y: float64(o.GPUs)}}}
	return chart.Chart{
		Title: "GPUs over a day", X: chart.Axis{Label: "Hour of the day", Max: 24}, Y: chart.Axis{Label: "GPUs"}, Series: []chart.Series{fixed, needed},
		Summary: "A fleet that follows the day costs " + format.Percent(o.ScaledUSDPerMonth/o.USDPerMonth) + " of a fixed one.",
	}
}

// breakEvenPlot shows the fleet's cost up to the load that it is sized for, against the API's.
func breakEvenPlot(o *plan.Offer) chart.Chart {
	const farthest = 3 // times the peak volume
	api := o.API
	point := func(tokens, usd float64) chart.Point {
		return chart.Point{X: tokens, Y: usd, Tip: format.Short(tokens) + " tokens a month\n" + format.Dollars(usd)}
	}
	end := max(api.PeakTokens, min(1.1*api.BreakEvenTokens, farthest*api.PeakTokens))
	charges := chart.Series{Name: "The API", Color: chart.Orange}
	fleet := chart.Series{Name: "This fleet, up to your peak all day", Color: chart.Blue}
	volumes := []float64{0, api.Tokens, api.PeakTokens, end}
	for _, tokens := range slices.Compact(volumes) {
		charges.Points = append(charges.Points, point(tokens, api.USD*tokens/api.Tokens))
		if tokens <= api.PeakTokens {
			fleet.Points = append(fleet.Points, point(tokens, o.USDPerMonth))
		}
	}
	if api.BreakEvenTokens <= end {
		charges.Marks = []chart.Mark{{X: api.BreakEvenTokens, Label: "break-even", Tip: format.Short(api.BreakEvenTokens) + " tokens a month"}}
	}
	return chart.Chart{
		Title: "The fleet against the API", X: chart.Axis{Label: "Tokens a month"}, Y: chart.Axis{Label: "Cost, $ a month"},
		Series: []chart.Series{fleet, charges}, Markers: []chart.Marker{{At: api.Tokens, Label: "your volume"}},
		Summary: "They break even at " + format.Short(api.BreakEvenTokens) + " tokens a month.",
	}
}
