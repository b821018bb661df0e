package plan

import (
	"cmp"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/launch"
)

// An Offer is a deployment, with what it costs and how it meets the targets.
type Offer struct {
	// Scenario is what was predicted, and Result its prediction: one replica with
	// its share of the load or, where replicas depend on one another, all but the spares.
	Scenario calc.Scenario `json:"scenario"`
	// Fleet is the whole deployment under the whole load, with its spares.
	Fleet calc.Scenario `json:"fleet"`

	// These are totals, spares included. GPUs counts all that are paid for.
	Replicas        int     `json:"replicas"`
	PrefillReplicas int     `json:"prefill_replicas,omitempty"`
	SpareReplicas   int     `json:"spare_replicas,omitempty"` // in each pool
	GPUs            int     `json:"gpus"`
	OutputTPS       float64 `json:"output_tps"`
	RequestRate     float64 `json:"request_rate"`
	FinishHours     float64 `json:"finish_hours,omitempty"` // of a batch

	Costs
	// SavingOverSimple is the share of the best simple set-up's cost that a complex one saves.
	SavingOverSimple float64 `json:"saving_over_simple,omitempty"`

	Checks []Check `json:"checks"`
	// Headroom is the share of the tightest limit that is left, negative if it is missed.
	Headroom float64 `json:"headroom"`
	// Safe is true if every target holds even at the slow end of the prediction's range.
	Safe bool `json:"safe"`

	launch.Commands
	Result calc.Result `json:"result"`

	layout      *layout
	tuning      calc.Scenario // the layout's scenario, under the limits that were tried
	size        size
	cost        float64 // what the search minimises
	utilisation float64 // of the tightest check, as the goal counts it
	meets       bool
}

// predict replays a size of the layout, and judges it.
func (l *layout) predict(tuning calc.Scenario, z size) (*Offer, error) {
	s := l.search
	o := &Offer{Scenario: l.predicted(tuning, z), Fleet: l.fleet(tuning, z), SpareReplicas: s.goal.SpareReplicas, GPUs: l.rentedGPUs(z), layout: l, tuning: tuning, size: z}
	var err error
	if o.Result, err = s.calculator.Predict(o.Scenario); err != nil {
		return nil, err
	}
	if o.Fleet.Trace = s.wholeTrace; s.wholeTrace != nil {
		o.Fleet.Rate = s.summaryRate
	}
	if o.Fleet.Replicas += o.SpareReplicas; l.prefill != nil {
		o.Fleet.PrefillReplicas += o.SpareReplicas
	}
	o.Replicas, o.PrefillReplicas = o.Fleet.Replicas, o.Fleet.PrefillReplicas
	o.OutputTPS, o.RequestRate = o.copies()*o.Result.OutputTPS, o.copies()*o.Result.RequestRate
	if o.Scenario.Batch > 0 {
		o.FinishHours = o.Result.DurationMs / msPerHour
	}
	o.price()
	o.judge(s.targets, s.goal.Cautious)
	switch o.cost = l.hourlyCost(z); s.goal.Ranking() {
	case ByJob:
		o.cost *= o.FinishHours
	case ByToken:
		o.cost /= o.OutputTPS
	case ByBudget: // What is left of the budget buys nothing.
		o.cost = s.goal.MaxUSDPerMonth / HoursPerMonth / o.OutputTPS
	}
	if !s.goal.HasTotal() {
		// Once requests wait for room, more users add waiting and no throughput.
		o.meets = o.meets && (z.load == 1 || !queues(&o.Result))
	}
	return o, nil
}

// usableRate is the share of the highest rate that an offer may take, since that is known to 3%.
const usableRate = 0.97

// copies is how many of what was predicted share the load.
func (o *Offer) copies() float64 { return float64(o.size.replicas / max(o.Scenario.Replicas, 1)) }

func (o *Offer) judge(targets []target, cautious bool) {
	o.Checks, o.Headroom, o.Safe, o.utilisation = []Check{}, 1, true, 0
	for _, t := range targets {
		o.Checks = append(o.Checks, t.check(&o.Result))
	}
	if o.Scenario.Rate > 0 {
		o.Checks = append(o.Checks, rateCheck(o.Scenario.Rate, &o.Result))
		o.utilisation = o.Scenario.Rate / (usableRate * o.Result.MaxRate)
	}
	for _, check := range o.Checks {
		o.Headroom = min(o.Headroom, 1-check.utilisation(false))
		o.Safe = o.Safe && check.utilisation(true) <= 1
		o.utilisation = max(o.utilisation, check.utilisation(cautious))
	}
	o.meets = o.utilisation <= 1 && !o.Result.Overloaded
}

// complete adds what only an offer that is shown needs.
func (o *Offer) complete() {
	if o.Launch == "" {
		o.Commands, _ = launch.Write(o.layout.search.calculator, o.Fleet) // It has been predicted.
	}
	o.priceOverAMonth()
}

// Tightest is the check with the least room, as predicted or at the slow end of the range.
func (o *Offer) Tightest(cautious bool) Check {
	if len(o.Checks) == 0 {
		return Check{}
	}
	return slices.MaxFunc(o.Checks, func(a, b Check) int { return cmp.Compare(a.utilisation(cautious), b.utilisation(cautious)) })
}

func queues(r *calc.Result) bool { return r.KVFull || r.SeqsFull }

// cheaper orders offers by cost. Of equals the safe one comes first, and then the one with more room.
func cheaper(a, b *Offer) int {
	risk := func(o *Offer) int {
		if o.Safe {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(risk(a), risk(b)), cmp.Compare(a.utilisation, b.utilisation))
}

// CostRatio is how many times dearer the offer is than another, by the goal's ranking.
func (o *Offer) CostRatio(other *Offer) float64 { return o.cost / other.cost }

// PaceMs is the time that the Pareto front trades against cost: that of a whole
// batch, or else of a token, or of the only one.
func (o *Offer) PaceMs() float64 {
	return cmp.Or(o.FinishHours*msPerHour, o.Result.TPOTMs, o.Result.TTFTMs)
}
