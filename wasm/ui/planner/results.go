package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/summary"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// results is a plan, whole or in part, on its way to the screen.
type results struct {
	summary.Words
	p        *ui.Page
	progress float64
	done     bool
}

func (r results) render() g.Node {
	switch {
	case len(r.Plan.Offers) > 0:
		o := r.chosen()
		return g.Group{r.offerCard(o), r.figures(o), r.tableCard(o), r.costCard(o), r.commandCard(o), r.frontCard(o), r.ticker(o)}
	case r.done:
		return r.obstacleCard()
	default:
		return widget.Card("Nothing meets the targets so far", widget.Progress("Searching", r.progress))
	}
}

// chosen is the offer in view.
func (r results) chosen() *plan.Offer {
	offers := r.Plan.Offers
	return offers[max(slices.IndexFunc(offers, func(o *plan.Offer) bool { return layoutOf(o) == r.p.Get(offerParam) }), 0)]
}

// layoutOf names an offer in a way that outlasts a change of rank.
func layoutOf(o *plan.Offer) string {
	s := o.Scenario
	if strings.HasPrefix(s.GPU, "{") {
		s.GPU = "custom"
	}
	parts := []string{s.GPU}
	for name := range strings.FieldsSeq("tp pp ep weights kv_cache dp speculation draft_tokens prefill_tp prefill_dp prefill_pp prefill_ep") {
		parts = append(parts, s.Get(name))
	}
	return strings.TrimRight(strings.Join(parts, ","), ",")
}

func (r results) offerCard(o *plan.Offer) g.Node {
	standing := map[plan.Ranking]string{
		plan.ByHour: "Cheapest", plan.ByJob: "Cheapest for the batch", plan.ByToken: "Cheapest for each token", plan.ByBudget: "The most for the budget",
	}[r.Plan.Ranking]
	aside := widget.Box("row",
		widget.Link(o.Fleet.Fragment(), h.Class("button"), g.Text("Open in Estimate")),
		g.If(!r.p.Embedded(), widget.Link(r.p.Link(showParam, "summary"), h.Class("button"), g.Text("One-page summary"))))
	if !r.done {
		standing, aside = standing+" so far", widget.Progress("Searching", r.progress)
	}
	notes := r.Plan.Notes
	if rank := slices.Index(r.Plan.Offers, o); rank > 0 {
		standing, notes = fmt.Sprintf("Offer %d, %s dearer than the cheapest", rank+1, format.Percent(o.CostRatio(r.Plan.Offers[0])-1)), nil
	}
	return widget.Box("card offer",
		widget.Box("card-head",
			h.Div(widget.Box("muted", g.Text(standing+" "), r.calibrationBadge(o)), h.H2(g.Text(o.Setup(r.Calculator))), widget.Box("muted", g.Text(r.Share(o)))),
			aside),
		g.Map(notes, func(note string) g.Node { return h.P(g.Text(note)) }),
		g.Iff(!o.Safe, func() g.Node {
			return widget.Notice(widget.Info, summary.CloseCall(o), widget.Button("Leave room for error", widget.Set("cautious", "true", offerParam, "")))
		}),
		g.Map(o.Result.Warnings, func(warning string) g.Node { return widget.Notice(widget.Warning, warning) }),
		g.If(o.Result.KVFull && o.FinishHours == 0, widget.Notice(widget.Warning, "Its KV cache fills, so some requests wait. The latencies count that wait.")),
		widget.Note(strings.Join(o.Result.Notes, " ")))
}

func (r results) calibrationBadge(o *plan.Offer) g.Node {
	tone := widget.Neutral
	if o.Result.Calibrated {
		tone = widget.Good
	}
	return g.If(r.Calibration(o) != "", widget.Badge(tone, r.Calibration(o)))
}

func (r results) ticker(o *plan.Offer) g.Node {
	if o.FinishHours > 0 {
		return widget.Ticker("GPUs", o.Hardware(r.Calculator), "in all", summary.Dollars(o.TotalUSD), "done in", format.Millis(o.PaceMs()).String())
	}
	return widget.Ticker("GPUs", o.Hardware(r.Calculator), "an hour", summary.Dollars(o.USDPerHour), "a month", summary.Dollars(o.USDPerMonth))
}

func (r results) figures(o *plan.Offer) g.Node {
	ttft, tpot := r.Plan.Latencies()
	cost := widget.Figure{
		Label: "Cost", Help: "The price of all the GPUs. " + r.Price(o), Metric: "usd_per_hour", Value: o.USDPerHour,
		Badge:   g.If(o.Result.PriceAssumed, widget.Badge(widget.Neutral, "assumed")),
		Text:    format.Quantity{Number: summary.Dollars(o.USDPerHour), Unit: "/h"},
		Details: []g.Node{g.Text(summary.Dollars(o.USDPerMonth) + " a month")},
	}
	wait := latency(o, ttft)
	if o.FinishHours > 0 {
		cost.Metric, cost.Value, cost.Text = "total_usd", o.TotalUSD, format.Quantity{Number: summary.Dollars(o.TotalUSD), Unit: "in all"}
		cost.Details = []g.Node{g.Text(summary.Dollars(o.USDPerHour) + " an hour")}
		finish := calc.MustMetric(plan.FinishMetric)
		finish.Label, finish.Help = "Finishes in", "The time until the last request ends."
		wait = latency(o, finish)
	}
	return widget.Figures(cost,
		widget.Figure{
			Label: "Cost of output", Help: "The whole cost at full load, set against output tokens alone.", Metric: "usd_per_million_tokens", Value: o.USDPerMillionTokens,
			Text:    format.Quantity{Number: summary.Dollars(o.USDPerMillionTokens), Unit: "/M tok"},
			Details: []g.Node{g.Text(format.Number(o.OutputTPS/float64(o.GPUs)) + " tok/s a GPU")},
		},
		latency(o, tpot), wait,
		widget.Figure{
			Label: "Throughput", Help: "Output tokens a second, from all replicas.", Metric: "output_tps", Value: o.OutputTPS,
			Text:    format.Quantity{Number: format.Number(o.OutputTPS), Unit: "tok/s"},
			Details: []g.Node{g.Text(format.Number(o.RequestRate) + " requests/s")},
		})
}

func latency(o *plan.Offer, m calc.Metric) widget.Figure {
	value, detail := m.Of(&o.Result), ""
	for _, check := range o.Checks {
		if check.Metric == m.Name {
			limit := format.Millis(check.Limit).String()
			detail = cmp.Or(when(check.Assumed, "≤ "+limit+", assumed"), "target "+limit)
		}
	}
	return widget.Figure{Label: m.Label, Help: m.Help, Metric: m.Name, Value: value, Text: format.Millis(value), Details: []g.Node{g.Text(cmp.Or(detail, "no target"))}}
}

// shownHosts is how many of a replica's hosts have their commands in sight. The rest are like the second.
const shownHosts = 2

func (r results) commandCard(o *plan.Offer) g.Node {
	var start, further, measure g.Group
	for _, step := range o.Steps {
		switch code := widget.Code(step.Title, step.Text); {
		case step.Measures:
			measure = append(measure, code)
		case step.Host > shownHosts:
			further = append(further, code)
		default:
			start = append(start, code)
		}
	}
	return widget.Box("card commands", start,
		g.If(len(further) > 0, widget.Disclosure("Further hosts", format.Plural(len(further), "command"), false, further)),
		widget.Note(strings.Join(o.Notes, " ")), g.If(len(measure) > 0, form.Check(r.p, measure)))
}

func (r results) obstacleCard() g.Node {
	remedies := g.Map(r.Plan.Remedies, func(remedy plan.Remedy) g.Node {
		return h.Li(widget.Button(remedy.Label, ui.Apply(remedy.Changes)), h.Span(g.Text(r.Remedy(remedy))))
	})
	var figures, open g.Node
	if o := r.Plan.Closest; o != nil {
		figures, open = r.figures(o), widget.Link(o.Fleet.Fragment(), h.Class("button"), g.Text("Open the closest in Estimate"))
	}
	return g.Group{
		widget.Box("card offer", widget.Box("card-head", h.H2(g.Text("No plan")), open), widget.Notice(widget.Warning, r.Plan.Obstacle),
			g.If(len(remedies) > 0, g.Group{widget.Note("Each of these gives one:"), h.Ul(h.Class("remedies"), remedies)})),
		figures, widget.TickerNotice(widget.Warning, "Nothing meets the targets"),
	}
}
