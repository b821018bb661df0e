package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

// A Plan is the answer to a [Goal].
type Plan struct {
	Targets []Target `json:"targets"`
	Ranking Ranking  `json:"ranking"`
	// Offers meet the targets, the cheapest first. They are the best on each GPU,
	// the best simple set-up, and other layouts of up to four times the lowest cost.
	Offers []*Offer `json:"offers"`
	// Front is the Pareto front of everything tried that meets the targets:
	// each is dearer than the one before, and faster.
	Front []*Offer `json:"front"`
	// Notes say what a reader should know of the search as a whole.
	Notes []string `json:"notes,omitempty"`

	// Where there are no offers, Obstacle says why, Closest is what comes closest
	// if anything can run, and Remedies are changes to the goal that give one.
	Obstacle string   `json:"obstacle,omitempty"`
	Closest  *Offer   `json:"closest,omitempty"`
	Remedies []Remedy `json:"remedies,omitempty"`

	Predictions int `json:"predictions"`

	search *Search
}

// Latencies are the time to first token and per token, as the goal counts
// them: their means, or a percentile.
func (p Plan) Latencies() (ttft, tpot calc.Metric) {
	percentile := p.search.goal.Percentile
	return calc.MustMetric(latencyName("ttft", percentile)), calc.MustMetric(latencyName("tpot", percentile))
}

// Plan returns what the search has found so far.
func (s *Search) Plan() Plan {
	p := Plan{Ranking: s.goal.Ranking(), Offers: s.offers(), Notes: slices.Clone(s.notes), Predictions: s.predictions, search: s}
	p.Front = s.front(p.Offers)
	for _, t := range s.targets {
		p.Targets = append(p.Targets, t.Target)
	}
	simple := p.Simple()
	for _, o := range p.Offers {
		if o.complete(); o.layout.complex() && simple != nil && o.cost < simple.cost {
			o.SavingOverSimple = 1 - o.cost/simple.cost
		}
	}
	p.addNotes(simple)
	if len(p.Offers) == 0 && s.done == 1 {
		p.Closest, p.Obstacle, p.Remedies = cmp.Or(s.nearlyAsClose, s.closest), s.obstacle(), s.remedies
	}
	return p
}

// Simple is the cheapest offer with neither data-parallel attention nor separate prefill, or nil.
func (p Plan) Simple() *Offer {
	if i := slices.IndexFunc(p.Offers, func(o *Offer) bool { return !o.layout.complex() }); i >= 0 {
		return p.Offers[i]
	}
	return nil
}

// BestOfEachGPU lists the first offer on each kind of GPU.
func (p Plan) BestOfEachGPU() (best []*Offer) {
	for _, o := range p.Offers {
		if !slices.ContainsFunc(best, func(other *Offer) bool { return other.layout.gpu == o.layout.gpu }) {
			best = append(best, o)
		}
	}
	return best
}

// Shortlist has the best offer on each GPU and the best simple one, and then the
// cheapest others until it has count. They stay in their order.
func (p Plan) Shortlist(count int) []*Offer {
	listed := p.BestOfEachGPU()
	for i, o := range append([]*Offer{p.Simple()}, p.Offers...) {
		if o != nil && !slices.Contains(listed, o) && (i == 0 || len(listed) < count) {
			listed = append(listed, o)
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Offers), func(o *Offer) bool { return !slices.Contains(listed, o) })
}

// notWorthIt reports whether an offer is complex, and would lead by too little to be preferred.
func (s *Search) notWorthIt(o *Offer, lowestSimpleCost float64) bool {
	return o.layout.complex() && o.cost <= lowestSimpleCost && complexityMargin*o.cost >= lowestSimpleCost
}

func (s *Search) offers() []*Offer {
	offers := []*Offer{}
	dearest, simple := maxCostRatio*s.lowestCost(), s.lowestSimpleCost()
	for _, l := range s.leaders() {
		firstOnGPU := !slices.ContainsFunc(offers, func(o *Offer) bool { return o.layout.gpu == l.gpu })
		firstSimple := !l.complex() && !slices.ContainsFunc(offers, func(o *Offer) bool { return !o.layout.complex() })
		if o := l.best; !s.notWorthIt(o, simple) && (o.cost <= dearest || firstSimple || firstOnGPU) {
			offers = append(offers, o)
		}
	}
	return offers
}

// front keeps the offers that no other beats in both cost and pace, cheapest
// first. Far above the lowest cost it keeps only those that are listed.
func (s *Search) front(listed []*Offer) []*Offer {
	front := []*Offer{}
	dearest, simple := maxCostRatio*s.lowestCost(), s.lowestSimpleCost()
	sorted := slices.Clone(s.met)
	stable.Sort(sorted, func(a, b *Offer) int { return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(a.PaceMs(), b.PaceMs())) })
	for _, o := range sorted {
		faster := len(front) == 0 || o.PaceMs() < front[len(front)-1].PaceMs()
		if faster && !s.notWorthIt(o, simple) && (o.cost <= dearest || !s.goal.HasTotal() || slices.Contains(listed, o)) {
			front = append(front, o)
		}
	}
	return front
}

func (p *Plan) addNotes(simple *Offer) {
	if len(p.Offers) == 0 {
		return
	}
	s, first := p.search, p.Offers[0]
	note := func(format string, args ...any) { p.Notes = append(p.Notes, fmt.Sprintf(format, args...)) }
	switch cheapest := s.leaders()[0].best; {
	case first.SavingOverSimple > 0:
		note("With %s it costs %s less than the best simple set-up, %s.", first.complexity(), percent(first.SavingOverSimple), simple.Setup(s.calculator))
	case first.layout.complex() && simple == nil && s.goal.Scenario.DP <= 1 && !s.goal.holdsTwoPools():
		note("It takes %s: no simple set-up meets the targets.", first.complexity())
	case cheapest.cost < first.cost:
		note("With %s it would cost only %s less, so the simple set-up is preferred.", cheapest.complexity(), percent(1-cheapest.cost/first.cost))
	}
	calibrated := func(o *Offer) bool { return o.Result.Calibrated }
	if i := slices.IndexFunc(p.Offers, calibrated); i >= 0 && slices.ContainsFunc(p.Offers, func(o *Offer) bool { return !calibrated(o) }) {
		note("Only offers on the %s are calibrated to your runs. The others may be off by as much as it was, so compare them with care.", p.Offers[i].layout.gpu.Name)
	}
}
