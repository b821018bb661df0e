// Package summary words a plan for whoever must sign it. The page, the command
// line and the JavaScript library share it.
package summary

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/launch"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
)

// A Summary fits on one printed page.
type Summary struct {
	Title    string
	Sections []Section
	Links    []Item // each text is an address
}

// A Section has any of these parts, in this order.
type Section struct {
	Title     string
	Paragraph string
	Table     [][]string // its first row is the header
	List      []string
	Commands  []launch.Step
}

// An Item is a text with its label.
type Item struct{ Label, Text string }

// Words describes the offers of one plan.
type Words struct {
	Calculator *calc.Calculator
	Goal       plan.Goal
	Plan       plan.Plan
}

// Summary presents one of the plan's offers. Site is the address of the
// calculator, and link the fragment that asks the plan's question there.
func (w Words) Summary(o *plan.Offer, site, link string) Summary {
	return Summary{
		Title: "Capacity plan for " + plan.Describe(w.Calculator, o.Fleet, "model"),
		Sections: slices.DeleteFunc([]Section{
			{Title: "Question", Paragraph: w.question(o)},
			{Title: "Choice", Paragraph: w.choice(o)},
			{Title: "Cost", List: w.costLines(o)},
			{Title: "Headroom and ranges", Table: w.ranges(o), Paragraph: verdict(o)},
			{Title: "Alternatives", Table: w.alternatives(o)},
			{Title: "Assumptions", List: w.assumptions(o)},
			{Title: "Commands", Commands: o.Steps, List: o.Notes},
		}, func(s Section) bool { return s.Paragraph == "" && len(s.Table)+len(s.List)+len(s.Commands) == 0 }),
		Links: []Item{{"This plan", site + "#" + link}, {"The chosen fleet", site + "#" + o.Fleet.Fragment()}},
	}
}

// Link is the fragment that asks the goal's question on the page.
func (w Words) Link() string {
	goal := w.Goal
	if len(goal.GPUChoices) == 0 && goal.Scenario.GPU != "" && !strings.HasPrefix(goal.Scenario.GPU, "{") {
		goal.GPUChoices = goal.GPUs() // The page would try the usual ones.
	}
	pairs := []string{"view=plan"}
	for _, change := range slices.Concat(goal.Scenario.Changes(), goal.Changes()) {
		pairs = append(pairs, change.Field+"="+url.QueryEscape(change.Value))
	}
	return strings.Join(pairs, "&")
}

func (w Words) question(o *plan.Offer) string {
	given := &w.Goal.Scenario
	full, _ := w.Calculator.Resolve(o.Fleet) // It has been predicted.
	var ask string
	switch {
	case given.Trace != nil:
		ask = "What is the cheapest way to serve a trace of " + format.Plural(len(given.Trace.Requests), "request")
	case given.Batch > 0:
		ask = "What is the cheapest way to run a batch of " + format.Plural(given.Batch, "request")
	case given.Rate > 0:
		ask = "What is the cheapest way to serve " + format.Exact(given.Rate) + " requests a second"
	case given.Concurrency > 0:
		ask = "What is the cheapest way to serve " + format.Plural(given.Concurrency, "user")
	case w.Goal.MaxUSDPerMonth > 0:
		ask = "What is the most load that can be served"
	default:
		ask = "What gives the cheapest tokens"
	}
	if w.Goal.MaxUSDPerMonth > 0 {
		ask += " for " + Dollars(w.Goal.MaxUSDPerMonth) + " a month"
	}
	if w.Goal.MaxGPUs > 0 {
		ask += " on at most " + format.Plural(w.Goal.MaxGPUs, "GPU")
	}
	request := full.MeanRequest()
	sentences := []string{ask + "?", fmt.Sprintf("A request has %s tokens in and %s out on average.", format.Int(int(request.InputTokens+0.5)), format.Int(int(request.OutputTokens+0.5)))}
	if full.Turns > 1 {
		sentences = append(sentences, "A conversation has "+format.Plural(full.Turns, "turn")+".")
	}
	if full.ThinkS > 0 {
		sentences = append(sentences, "Users pause for "+format.Exact(full.ThinkS)+" s after each answer.")
	}
	var limits []string
	for _, t := range w.Plan.Targets {
		limits = append(limits, t.Label()+" at most "+format.Millis(t.Limit).String())
	}
	if len(limits) > 0 {
		sentences = append(sentences, "Targets: "+strings.Join(limits, "; ")+".")
	}
	return strings.Join(sentences, " ")
}

func (w Words) choice(o *plan.Offer) string {
	sentences := []string{
		o.Setup(w.Calculator) + ", with " + plan.Describe(w.Calculator, o.Fleet, "engine", "weights", "kv_cache") + ".",
		w.Share(o) + ".",
		"It serves " + format.Number(o.RequestRate) + " requests and " + format.Number(o.OutputTPS) + " output tokens a second.",
	}
	if o == w.Plan.Offers[0] {
		sentences = append(sentences, w.Plan.Notes...)
	}
	return strings.Join(sentences, " ")
}

// Share says how the replicas are set up and loaded.
func (w Words) Share(o *plan.Offer) string {
	text := cmp.Or(o.Replica(w.Calculator), "one GPU")
	if o.Replicas+o.PrefillReplicas == 1 {
		text = "One replica: " + text
	} else {
		text = "Each replica: " + text
	}
	if o.SpareReplicas > 0 {
		text += ", with " + format.Plural(o.SpareReplicas, "spare") + " down"
	}
	if !w.Goal.HasTotal() && (o.Replicas > 1 || o.PrefillReplicas > 0) {
		text += "; " + format.Plural(o.Fleet.Concurrency, "user") + " in all"
	}
	return text
}

func verdict(o *plan.Offer) string {
	switch {
	case len(o.Checks) == 0:
		return ""
	case o.Safe:
		return "Every target holds even at the slow end of its likely range."
	}
	return CloseCall(o)
}

// CloseCall says which target an error of the prediction could break.
func CloseCall(o *plan.Offer) string {
	check := o.Tightest(true)
	if check.Metric == plan.RateMetric {
		return fmt.Sprintf("A close call: it runs at %s of its highest rate, and would be overloaded at the slow end of the likely range.",
			format.Percent(check.Value/check.Limit))
	}
	return fmt.Sprintf("A close call: %s could be %s at the slow end of its likely range, over the %s target.",
		check.Label(), format.Millis(check.High), format.Millis(check.Limit))
}

func (w Words) ranges(o *plan.Offer) [][]string {
	rows := [][]string{{"Figure", "Predicted", "Likely range", "Limit", "Headroom"}}
	for _, check := range o.Checks {
		value, span, limit := format.Millis(check.Value).String(), format.Range(format.Millis(check.Low), format.Millis(check.High)), format.Millis(check.Limit).String()
		label := strings.TrimPrefix(check.Label(), "the ")
		if check.Metric == plan.RateMetric {
			label, value, span, limit = "share of the highest rate", format.Percent(check.Value/check.Limit),
				format.Percent(check.Low/check.Limit)+"–"+format.Percent(check.High/check.Limit), "100%"
		}
		rows = append(rows, []string{strings.ToUpper(label[:1]) + label[1:], value, span, limit, format.Percent(1 - check.Value/check.Limit)})
	}
	if len(rows) == 1 {
		return nil
	}
	return rows
}

// alternatives are the best simple set-up and the best on other GPUs, or else the next in rank.
func (w Words) alternatives(chosen *plan.Offer) [][]string {
	const count = 2
	ttft, tpot := w.Plan.Latencies()
	rows := [][]string{{"Set-up", "Cost", "Against the choice", tpot.Label, ttft.Label, "Headroom"}}
	listed := []*plan.Offer{nil, chosen}
	for _, o := range slices.Concat([]*plan.Offer{w.Plan.Offers[0], w.Plan.Simple()}, w.Plan.BestOfEachGPU(), w.Plan.Offers) {
		if slices.Contains(listed, o) || len(rows) > count {
			continue
		}
		listed = append(listed, o)
		change := format.Percent(o.CostRatio(chosen) - 1)
		if o.CostRatio(chosen) > 1 {
			change = "+" + change
		}
		rows = append(rows, []string{
			o.Setup(w.Calculator) + w.marks(o), w.Cost(o), change,
			format.Millis(tpot.Of(&o.Result)).String(), format.Millis(ttft.Of(&o.Result)).String(), format.Percent(o.Headroom) + ", " + Safety(o),
		})
	}
	if len(rows) == 1 {
		return nil
	}
	return rows
}

// Safety is one word for whether the targets hold at the slow end of the range.
func Safety(o *plan.Offer) string {
	if o.Safe {
		return "safe"
	}
	return "close"
}

// Calibration is a word for whether the user's calibration applies to an offer. It is empty if they have none.
func (w Words) Calibration(o *plan.Offer) string {
	switch {
	case w.Goal.Scenario.Calibration == "":
		return ""
	case o.Result.Calibrated:
		return "calibrated"
	}
	return "uncalibrated"
}

func (w Words) marks(o *plan.Offer) string {
	var marks []string
	if mark := w.Calibration(o); mark != "" {
		marks = append(marks, mark)
	}
	if o.Result.PriceAssumed {
		marks = append(marks, "assumed price")
	}
	if len(marks) == 0 {
		return ""
	}
	return " (" + strings.Join(marks, ", ") + ")"
}

func (w Words) assumptions(o *plan.Offer) []string {
	lines := []string{"These are predictions. A likely range should hold four measurements in five.", w.Price(o)}
	if o.Result.Calibrated {
		lines[0] = "These are predictions, calibrated to your runs. A likely range should hold four measurements in five."
	}
	for _, t := range w.Plan.Targets {
		if t.Assumed {
			lines = append(lines, "No limit was given for "+t.Label()+", so "+format.Millis(t.Limit).String()+" is assumed.")
		}
	}
	if len(w.Goal.WeightsChoices)+len(w.Goal.KVCacheChoices) > 0 {
		lines = append(lines, "The effect of precision on the quality of answers is not modelled.")
	}
	if w.Goal.Scenario.Trace != nil {
		lines = append(lines, "The links do not carry the trace.")
	}
	return slices.Concat(lines, o.Result.Warnings, o.Result.Notes)
}
