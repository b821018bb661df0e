package plan

import (
	"cmp"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/launch"
)

// An Offer is a number of like replicas, each with its share of the load.
type Offer struct {
	// Scenario is one replica, and Result its prediction.
	Scenario calc.Scenario `json:"scenario"`
	Replicas int           `json:"replicas"`

	// These are totals. Costs are absent where the GPU has no price.
	GPUs                int     `json:"gpus"`
	OutputTPS           float64 `json:"output_tps"`
	RequestRate         float64 `json:"request_rate"`
	USDPerHour          float64 `json:"usd_per_hour,omitempty"`
	USDPerMillionTokens float64 `json:"usd_per_million_tokens,omitempty"`

	Checks []Check `json:"checks"`
	// Headroom is the share of the tightest limit that is left, negative if it is missed.
	Headroom float64 `json:"headroom"`
	// Safe is true if every target holds even at the slow end of the prediction's range.
	Safe bool `json:"safe"`

	launch.Commands
	Result calc.Result `json:"result"`

	climb  *climb  // that found it
	rung   int     // its place on the ladder
	cost   float64 // what the search minimises
	strain float64 // of the tightest check, as the goal counts it
	meets  bool
}

// ReplicaFields names the fields, beside the GPU, in which offers may differ.
func ReplicaFields() []string {
	return slices.Concat([]string{"tp", "pp", "ep", "weights", "kv_cache"}, calc.LoadFields(), []string{"max_batch_tokens"})
}

// tightest is the check with the least room.
func (o *Offer) tightest(cautious bool) Check {
	if len(o.Checks) == 0 {
		return Check{}
	}
	return slices.MaxFunc(o.Checks, func(a, b Check) int { return cmp.Compare(a.strain(cautious), b.strain(cautious)) })
}

// try predicts one replica under one load, and judges it.
func (s *Search) try(replica calc.Scenario, load rung) (*Offer, error) {
	replica = load.with(replica, s.goal.Scenario)
	r, err := s.calculator.Predict(replica)
	if err != nil {
		return nil, err
	}
	n := float64(load.replicas)
	o := &Offer{
		Scenario: replica, Replicas: load.replicas, Result: r, Headroom: 1, Safe: true,
		GPUs: load.replicas * r.GPUs, OutputTPS: n * r.OutputTPS, RequestRate: n * r.RequestRate,
		USDPerHour: rounded(n*r.USDPerHour, 12), USDPerMillionTokens: r.USDPerMillionTokens,
	}
	for _, t := range s.targets {
		o.Checks = append(o.Checks, t.check(&r))
	}
	if replica.Rate > 0 {
		o.Checks = append(o.Checks, rateCheck(replica.Rate, &r))
	}
	for _, check := range o.Checks {
		o.Headroom = min(o.Headroom, 1-check.strain(false))
		o.Safe = o.Safe && check.strain(true) <= 1
		o.strain = max(o.strain, check.strain(s.goal.Cautious))
	}
	o.meets = o.strain <= 1 && !r.Overloaded
	// GPUs stand in for dollars where the only GPU has no price.
	o.cost = cmp.Or(o.USDPerHour, float64(o.GPUs))
	if !s.goal.HasTotal() {
		o.cost /= o.OutputTPS
		// Once requests wait for room, more users add waiting and no throughput.
		o.meets = o.meets && (load.load == 1 || !queues(&r))
	}
	return o, nil
}

func queues(r *calc.Result) bool { return r.KVFull || r.SeqsFull }

// cheaper orders offers by cost, and those that cost the same by their room.
func cheaper(a, b *Offer) int {
	return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(a.strain, b.strain))
}

// PaceMs is the latency that the Pareto front trades against cost: the time
// per token, or the time to the only one.
func (o *Offer) PaceMs() float64 { return cmp.Or(o.Result.TPOTMs, o.Result.TTFTMs) }

// addToFront keeps the offers that no other beats in both cost and pace, cheapest first.
func addToFront(front []*Offer, o *Offer) []*Offer {
	beats := func(a, b *Offer) bool { return a.cost <= b.cost && a.PaceMs() <= b.PaceMs() }
	if slices.ContainsFunc(front, func(other *Offer) bool { return beats(other, o) }) {
		return front
	}
	front = slices.DeleteFunc(front, func(other *Offer) bool { return beats(o, other) })
	at, _ := slices.BinarySearchFunc(front, o, cheaper)
	return slices.Insert(front, at, o)
}
