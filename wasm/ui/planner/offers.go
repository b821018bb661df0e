package planner

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/summary"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const (
	shortlist = 6
	// maxListed keeps a frame short. Downloads have every offer.
	maxListed = 60
	// colouredGPUs is how many kinds the palette tells apart.
	colouredGPUs = 8
)

const (
	headroomHelp = "What is left of the tightest target. Safe means that every target holds even at the slow end of the likely range; close, that one does not."
	setupHelp    = "TP, DP, PP and EP are the tensor, attention, pipeline and expert parallel degrees. " +
		"The step budget is the most tokens in a step, where it is not the engine's own."
)

func colour(bestOfEach []*plan.Offer, o *plan.Offer) chart.Color {
	if i := slices.IndexFunc(bestOfEach, func(best *plan.Offer) bool { return best.Fleet.GPU == o.Fleet.GPU }); i >= 0 && i < colouredGPUs {
		return chart.Nth(i)
	}
	return chart.Grey
}

// choose is the link that brings an offer into view.
func (r results) choose(o *plan.Offer) string {
	return r.p.Link(offerParam, when(o != r.Plan.Offers[0], layoutOf(o)))
}

// A column is one figure of each offer.
type column struct {
	widget.Column
	text func(*plan.Offer) string
}

// columns are the figures that matter to the ranking.
func (r results) columns() []column {
	figure := func(title, help string, text func(*plan.Offer) string) column {
		return column{widget.Column{Title: title, Help: help, Numeric: true}, text}
	}
	cost := func(title, help string, usd func(*plan.Offer) float64) column {
		return figure(title, help, func(o *plan.Offer) string { return summary.Dollars(usd(o)) + when(o.Result.PriceAssumed, "*") })
	}
	ttft, tpot := r.Plan.Latencies()
	month := cost("$/month", "For 730 hours.", func(o *plan.Offer) float64 { return o.USDPerMonth })
	token := cost("$/M tok", "Dollars for a million output tokens.", func(o *plan.Offer) float64 { return o.USDPerMillionTokens })
	output := figure("Tok/s", "Output tokens a second, from all replicas.", func(o *plan.Offer) string { return format.Number(o.OutputTPS) })
	pace := figure(tpot.Label, tpot.Help, func(o *plan.Offer) string { return format.Millis(tpot.Of(&o.Result)).String() })
	wait := figure(ttft.Label, ttft.Help, func(o *plan.Offer) string { return format.Millis(ttft.Of(&o.Result)).String() })
	switch r.Plan.Ranking {
	case plan.ByJob:
		return []column{
			cost("In all", "The cost of the whole batch.", func(o *plan.Offer) float64 { return o.TotalUSD }), token,
			figure("Finishes in", "", func(o *plan.Offer) string { return format.Millis(o.PaceMs()).String() }), output,
		}
	case plan.ByToken:
		return []column{token, output, pace, wait}
	case plan.ByBudget:
		return []column{output, month, pace, wait}
	}
	return []column{month, token, pace, wait}
}

func (r results) tableCard(chosen *plan.Offer) g.Node {
	figures, offers, bestOfEach := r.columns(), r.Plan.Offers, r.Plan.BestOfEachGPU()
	columns := []widget.Column{{Title: "Set-up", Help: setupHelp}}
	for _, figure := range figures {
		columns = append(columns, figure.Column)
	}
	list, listed := r.p.Get(listParam), r.Plan.Shortlist(shortlist)
	switch list {
	case "gpus":
		listed = bestOfEach
	case "all":
		listed = offers[:min(len(offers), maxListed)]
	}
	var rows []widget.Row
	assumed := false
	for _, o := range offers {
		if o != chosen && !slices.Contains(listed, o) {
			continue
		}
		row := widget.Row{g.Group{
			widget.Link(r.choose(o), g.If(o == chosen, h.Aria("current", "true")), colour(bestOfEach, o).Swatch(), g.Text(o.Hardware(r.Calculator))),
			r.calibrationBadge(o), widget.Box("replicas", g.Text(r.replicas(o))),
		}}
		for _, figure := range figures {
			row = append(row, g.Text(figure.text(o)))
		}
		tone := map[bool]widget.Tone{true: widget.Good, false: widget.Warning}[o.Safe]
		rows = append(rows, append(row, g.Group{g.Text(format.Percent(o.Headroom) + " "), widget.Badge(tone, summary.Safety(o))}))
		assumed = assumed || o.Result.PriceAssumed
	}
	lists := []widget.Choice{{Label: "Shortlist"}, {Value: "gpus", Label: "Best of each GPU"}, {Value: "all", Label: "All " + format.Int(len(offers))}}
	if len(offers) > maxListed {
		lists[2].Label = "Top " + format.Int(maxListed)
	}
	return widget.Card("Offers, best first",
		widget.Segmented("Offers to list", list, lists, func(list string) widget.Action { return widget.Set(listParam, list) }),
		widget.Box("offers", widget.Table("Offers", append(columns, widget.Column{Title: "Headroom", Help: headroomHelp, Numeric: true}), rows)),
		widget.Box("card-head",
			widget.Note(when(assumed, "* At an assumed price: enter yours under Prices. ")+"From "+format.Plural(r.Plan.Predictions, "prediction")+"."),
			g.If(r.done, widget.Downloads(actionExport, "CSV", "JSON"))))
}

// replicas words the counts of replicas and their layout: "2 replicas: TP 4, 100 users".
func (r results) replicas(o *plan.Offer) string {
	count := format.Plural(o.Replicas, "replica")
	if o.PrefillReplicas > 0 {
		count = format.Int(o.PrefillReplicas) + " + " + format.Int(o.Replicas) + " replicas"
	}
	return strings.TrimSuffix(count+": "+o.Replica(r.Calculator), ": ")
}

// cost is what ranks an offer, in dollars if its GPU has a price, and the label of its axis.
func (r results) cost(o *plan.Offer) (float64, string) {
	gpus, priced := float64(o.GPUs), o.USDPerHour > 0
	switch r.Plan.Ranking {
	case plan.ByHour:
		return cmp.Or(o.USDPerHour, gpus), cmp.Or(when(priced, "Cost, $ an hour"), "GPUs")
	case plan.ByJob:
		return cmp.Or(o.TotalUSD, gpus*o.FinishHours), cmp.Or(when(priced, "Cost, $ in all"), "GPU-hours")
	case plan.ByBudget:
		return o.OutputTPS, "Output, tok/s"
	}
	return cmp.Or(o.USDPerMillionTokens, gpus*1000/o.OutputTPS), cmp.Or(when(priced, "Cost, $ a million tokens"), "GPUs for 1,000 tok/s")
}

// frontCard plots what speed costs.
func (r results) frontCard(chosen *plan.Offer) g.Node {
	const logRatio = 5
	cheapest, fastest := r.Plan.Front[0], r.Plan.Front[len(r.Plan.Front)-1]
	plot := chart.Chart{
		Title: "What speed costs", X: chart.Axis{Label: "Mean time per token, ms"},
		Summary: "The cheapest takes " + format.Millis(cheapest.PaceMs()).String() + ". The fastest takes " +
			format.Millis(fastest.PaceMs()).String() + " and costs " + format.Number(fastest.CostRatio(cheapest)) + " times as much.",
	}
	_, plot.Y.Label = r.cost(cheapest)
	switch {
	case cheapest.FinishHours > 0:
		plot.X.Label = "Time to finish, hours"
	case cheapest.Result.TPOTMs == 0:
		plot.X.Label = "Mean time to the token, ms"
	}
	for _, target := range r.Plan.Targets {
		if target.Metric == "tpot_ms" && cheapest.FinishHours == 0 {
			plot.Markers = []chart.Marker{{At: target.Limit, Label: "target"}}
		}
	}
	if max(fastest.CostRatio(cheapest), r.Plan.Offers[len(r.Plan.Offers)-1].CostRatio(cheapest)) > logRatio {
		plot.Y.Scale = chart.Log
	}
	front := chart.Series{Name: "Pareto front", Style: chart.Guide}
	for _, o := range r.Plan.Front {
		front.Points = append(front.Points, r.point(o))
	}
	plot.Series = append([]chart.Series{front}, r.offerSeries(chosen)...)
	return widget.Card(plot.Title, widget.Note("On the line, nothing that was tried is both cheaper and faster."), plot)
}

// offerSeries has a series for each kind of GPU, of its offers and, smaller, of its lighter loads on the front.
func (r results) offerSeries(chosen *plan.Offer) []chart.Series {
	bestOfEach := r.Plan.BestOfEachGPU()
	series := make([]chart.Series, min(len(bestOfEach), colouredGPUs)+1)
	for i := range series {
		series[i] = chart.Series{Name: "Other GPUs", Style: chart.Dots}
		if i < len(series)-1 {
			series[i].Name, series[i].Color = plan.Describe(r.Calculator, bestOfEach[i].Fleet, "gpu"), chart.Nth(i)
		}
	}
	add := func(o *plan.Offer, dot chart.Point) {
		i := slices.IndexFunc(series, func(s chart.Series) bool { return s.Color == colour(bestOfEach, o) })
		series[i].Points = append(series[i].Points, dot)
	}
	for _, o := range r.Plan.Front {
		if !slices.Contains(r.Plan.Offers, o) {
			dot := r.dot(o, o.Fleet.Fragment(), "Click to open it in Estimate.")
			dot.Radius = 2.5
			add(o, dot)
		}
	}
	for rank, o := range r.Plan.Offers {
		if rank < maxListed || o == chosen {
			dot := r.dot(o, r.choose(o), "Click to choose it.")
			dot.Current = o == chosen
			add(o, dot)
		}
	}
	return series
}

func (r results) point(o *plan.Offer) chart.Point {
	cost, _ := r.cost(o)
	return chart.Point{X: cmp.Or(o.FinishHours, o.PaceMs()), Y: cost}
}

func (r results) dot(o *plan.Offer, link, hint string) chart.Point {
	dot := r.point(o)
	pace := when(o.FinishHours == 0, format.Millis(o.PaceMs()).String()+" a token, ")
	dot.Link, dot.Tip = link, strings.Join([]string{o.Setup(r.Calculator), r.Share(o), pace + r.Cost(o), hint}, "\n")
	return dot
}
