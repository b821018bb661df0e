package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/digits"
)

// A size is how many replicas a layout has, spares aside, and their load.
type size struct {
	replicas, prefillReplicas int
	// load is that of one replica, in the goal's own unit: users, requests a
	// second, or requests of a batch. A search interpolates along it.
	load float64
}

// Sizes lie at every count up to these, and beyond at steps of 1.6% and 6% at most.
const (
	denseReplicas = 128
	denseUsers    = 32
)

// next is the count after n: every one up to dense, then half as many in each doubling.
func next(n, dense int) int {
	step := 1
	for n >= dense*step {
		step *= 2
	}
	return n + step - n%step
}

// total is the goal's load. That of a trace is the lowest rate that could serve it in time.
func (s *Search) total() float64 {
	given := &s.goal.Scenario
	if given.Trace != nil { // A queue that ends at twice the limit has the limit as its mean.
		return s.traceRate(2*s.waitLimitMs() + min(s.request.OutputTokens*s.tpotLimitMs(), peakMs))
	}
	return given.Rate + float64(given.Concurrency+given.Batch)
}

// rentedGPUs counts the GPUs to pay for: those of the spares too, and any that whole nodes leave idle.
func (l *layout) rentedGPUs(z size) int {
	goal, host := &l.search.goal, l.gpu.GPUsPerHost
	gpus := 0.0
	for _, pool := range [][2]int{{z.replicas, l.replicaGPUs}, {z.prefillReplicas, l.prefillGPUs}} {
		each := float64(pool[1])
		if goal.WholeNodes && pool[1] > host {
			each = float64(host) * math.Ceil(each/float64(host))
		} else if goal.WholeNodes && pool[1] > 0 {
			each = float64(host) / float64(host/pool[1]) // A replica does not straddle hosts.
		}
		gpus += each * float64(pool[0]+goal.SpareReplicas)
	}
	if goal.WholeNodes {
		return host * int(math.Ceil(gpus/float64(host)-1e-9))
	}
	return int(gpus)
}

// hourlyCost counts GPUs in place of dollars where the only GPU has no price.
func (l *layout) hourlyCost(z size) float64 {
	return exactDollars(float64(l.rentedGPUs(z)) * cmp.Or(l.gpu.usdPerHour, 1))
}

// filled adds the replicas that cost nothing more, as whole nodes have room for.
func (l *layout) filled(z size) size {
	for l.search.goal.WholeNodes && l.scenario.Replicas == 0 {
		more := z
		if more.replicas++; l.rentedGPUs(more) > l.rentedGPUs(z) {
			break
		}
		z = more
	}
	return z
}

// capacity is how many replicas the slower pool keeps busy.
func (l *layout) capacity(z size) float64 {
	if l.prefill == nil {
		return float64(z.replicas)
	}
	return min(float64(z.replicas), float64(z.prefillReplicas)/l.prefillRatio(l.point))
}

// fleets lists counts of replicas of up to so many GPUs, the smallest first.
// Each grows the pool that limited the one before, unless its count is held.
func (l *layout) fleets(mostGPUs int) (list []size) {
	held := &l.scenario
	z := size{replicas: max(held.Replicas, 1)}
	if l.prefill != nil {
		z.prefillReplicas = max(held.PrefillReplicas, 1)
	}
	for z = l.filled(z); l.rentedGPUs(z) <= mostGPUs; z = l.filled(z) {
		list = append(list, z)
		prefillFree := l.prefill != nil && held.PrefillReplicas == 0
		switch {
		case prefillFree && (held.Replicas > 0 || l.capacity(z) < float64(z.replicas)):
			z.prefillReplicas = next(z.prefillReplicas, denseReplicas)
		case held.Replicas == 0:
			z.replicas = next(z.replicas, denseReplicas)
		default:
			return list
		}
	}
	return list
}

// sizes lists what a search may try on up to so many GPUs, the lightest load first.
func (l *layout) sizes(mostGPUs int) []size {
	if !l.search.goal.HasTotal() {
		return l.userCounts(mostGPUs)
	}
	return l.shared(l.fleets(mostGPUs))
}

// shared shares the goal's load over fleets that grow, and returns them in reverse.
func (l *layout) shared(fleets []size) (list []size) {
	const nudge = 0.999 // keeps the loads in order where only the faster pool grows
	total, given := l.search.total(), &l.search.goal.Scenario
	leastRate, _ := calc.LookupField("rate")
	for _, z := range fleets {
		z.load = total / l.capacity(z)
		last := len(list) - 1
		switch {
		case last >= 0 && given.Rate == 0 && given.Trace == nil && list[last].load <= 1:
			continue // Each user or request has a replica already.
		case last >= 0 && l.predictedWhole():
			z.load = min(z.load, nudge*list[last].load)
		case given.Rate > 0 && z.load < leastRate.Min:
			continue
		case given.Rate == 0 && !l.predictedWhole():
			if z.load = math.Ceil(z.load); last >= 0 && z.load == list[last].load {
				continue
			}
		}
		list = append(list, z)
	}
	slices.Reverse(list)
	return list
}

// userCounts lists the users that each replica may take where the goal has no
// load. The fleet fills the budget, or else is the smallest that is balanced.
func (l *layout) userCounts(mostGPUs int) (list []size) {
	const mostBalancedGPUs = 2 * maxWideGPUs
	goal := &l.search.goal
	budgeted := goal.MaxGPUs > 0 || goal.MaxUSDPerMonth > 0
	if !budgeted {
		mostGPUs = max(mostBalancedGPUs, l.rentedGPUs(size{max(l.scenario.Replicas, 1), max(l.scenario.PrefillReplicas, 1), 0}))
	}
	fleets := l.fleets(mostGPUs)
	if len(fleets) == 0 {
		return nil
	}
	z := fleets[0]
	switch {
	case budgeted && (l.prefill == nil || goal.Ranking() == ByBudget):
		z = fleets[len(fleets)-1]
	case l.prefill != nil:
		perGPU := func(z size) float64 { return l.capacity(z) / float64(l.rentedGPUs(z)) }
		for _, larger := range fleets {
			if perGPU(larger) > complexityMargin*perGPU(z) {
				z = larger
			}
		}
	}
	limits, _ := calc.LookupField("concurrency")
	for users := 1; users == 1 || users*z.replicas <= int(limits.Max); users = next(users, denseUsers) {
		z.load = float64(users)
		list = append(list, z)
	}
	return list
}

// predictedWhole reports whether the replicas depend on one another, so that
// one with its share of the load cannot stand for all.
func (l *layout) predictedWhole() bool {
	full := &l.decode.Scenario
	// A router that evens out random arrivals barely moves a mean, but halves a tail.
	pooled := (full.Rate > 0 || full.ThinkS > 0) && l.search.goal.Percentile > 50
	return pooled || l.prefill != nil || full.Trace != nil || (full.Turns > 1 && full.Routing != calc.StickyRouting)
}

// fleet is the whole deployment at a size, without its spares.
func (l *layout) fleet(s calc.Scenario, z size) calc.Scenario {
	s.Replicas, s.PrefillReplicas = z.replicas, z.prefillReplicas
	if !l.search.goal.HasTotal() {
		s.Concurrency = int(z.load) * z.replicas
	}
	return s
}

// predicted is the scenario to predict for a size: the fleet, or one replica with its share.
func (l *layout) predicted(s calc.Scenario, z size) calc.Scenario {
	if l.predictedWhole() {
		return l.fleet(s, z)
	}
	s.Replicas = 0
	switch {
	case s.Rate > 0:
		s.Rate = roundedUp(z.load)
	case s.Batch > 0:
		s.Batch, s.Requests = int(z.load), 0
	default:
		s.Concurrency = int(z.load)
	}
	return s
}

// roundedUp shortens a share of a rate, and never to less than the share.
func roundedUp(x float64) float64 {
	const kept = 4 // significant digits
	if short := digits.Round(x, kept); short >= x {
		return short
	}
	return digits.Round(x+0.5*math.Pow(10, math.Floor(math.Log10(x))+1-kept), kept)
}
