package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

// This file judges layouts by calc's approximation, which costs next to nothing.
// It orders them, says where to start, and bounds what they could achieve. Every
// figure of an offer comes from a replay.

// optimism is how far a replay may beat the approximation, in pace and in load.
const optimism = 1.08

// tpotLimitMs is the slowest mean pace at which the targets could all be met.
func (s *Search) tpotLimitMs() float64 {
	limit := min(s.limitMs("max_tpot_ms"), s.limitMs("max_itl_ms"), s.limitMs("max_e2e_ms")/s.request.OutputTokens)
	if s.request.OutputTokens <= 1 {
		return math.Inf(1)
	}
	return limit
}

func (s *Search) waitLimitMs() float64 { return min(s.limitMs("max_ttft_ms"), s.limitMs("max_e2e_ms")) }

// approximate sets the operating points at which the layout's decoding replica just meets the targets.
func (l *layout) approximate() {
	limit := l.search.tpotLimitMs()
	l.idleTPOTMs = l.decode.At(1).TPOTMs
	l.point, l.hopefulPoint = l.decode.Within(limit), l.decode.Within(optimism*limit)
}

// loadAt is the load of a replica at an operating point, if requests wait so long for their first token.
func (l *layout) loadAt(p calc.OperatingPoint, waitMs float64) float64 {
	s := l.search
	switch given := &s.goal.Scenario; {
	case given.Rate > 0 || given.Trace != nil:
		return p.RequestsPerS
	case given.Batch > 0:
		return p.RequestsPerS * min(s.limitMs("deadline_hours"), s.limitMs("max_e2e_ms")) / 1000
	}
	// By Little's law, from the users who decode and those who wait or pause.
	return p.Running + p.RequestsPerS*(waitMs/1000+max(l.decode.Scenario.ThinkS, 0))
}

// likelyLoad is where a search for the layout's heaviest load starts.
func (l *layout) likelyLoad() float64 {
	return l.approximateLoad() * cmp.Or(l.search.achieved[l.kind()], 1)
}

func (l *layout) approximateLoad() float64 {
	waitMs := l.promptMs
	if limit := l.search.waitLimitMs(); l.prefill != nil && !math.IsInf(l.search.limitMs("max_ttft_ms"), 1) {
		waitMs = max(waitMs, limit/farMiss) // Users who queue for prefill need no room in decode.
	}
	return l.loadAt(l.point, waitMs)
}

// idleUtilisation is the share of the tightest latency limit that a mean request alone uses.
func (l *layout) idleUtilisation() float64 {
	return max(l.idleTPOTMs/l.search.tpotLimitMs(), l.promptMs/l.search.waitLimitMs())
}

// idleLimits are the approximate times of a lone request beyond which a layout cannot meet the targets.
type idleLimits struct{ promptMs, tpotMs float64 }

func (s *Search) firstIdleLimits() idleLimits {
	limits := idleLimits{optimism * s.waitLimitMs(), optimism * s.tpotLimitMs()}
	mixed := s.resolved.Turns > 1 || s.resolved.Trace != nil
	if percentile := s.goal.Percentile; (percentile == 50 && s.resolved.InputP99 > 0) || (percentile > 0 && mixed) {
		limits.promptMs = math.Inf(1) // That percentile of the prompts may lie far below their mean.
	}
	return limits
}

// learnIdle tightens the limits by a replica that misses with no load to speak of. Tails,
// overheads and caution add to the approximate times, and no less to those of a faster layout.
func (s *Search) learnIdle(o *Offer) {
	const idleShare, doubt = 0.02, 1.2
	l, alone := o.layout, (o.Scenario.Concurrency > 0 && o.size.load <= 1) || (o.Scenario.Rate > 0 && o.Result.Busy < idleShare)
	if !alone || l.complex() || o.tuning != l.scenario {
		return
	}
	for _, check := range o.Checks {
		switch used := check.utilisation(s.goal.Cautious); {
		case used <= doubt:
		case check.Option == "max_ttft_ms":
			s.idle.promptMs = min(s.idle.promptMs, l.promptMs*doubt/used)
		case check.Option == "max_tpot_ms":
			s.idle.tpotMs = min(s.idle.tpotMs, l.idleTPOTMs*doubt/used)
		}
	}
}

// hopefulLoad is the most that a replica could take.
func (l *layout) hopefulLoad() float64 {
	return optimism * max(l.loadAt(l.hopefulPoint, l.search.waitLimitMs()), l.likelyLoad())
}

// sizeFor is the least that serves the goal, if each replica takes such a load at an operating point.
func (l *layout) sizeFor(p calc.OperatingPoint, load float64) size {
	needed := min(l.search.total()/load, MaxGPUs+1)
	z := size{replicas: cmp.Or(l.scenario.Replicas, max(int(math.Ceil(needed)), 1))}
	if l.prefill != nil {
		z.prefillReplicas = cmp.Or(l.scenario.PrefillReplicas, max(int(math.Ceil(needed*l.prefillRatio(p))), 1))
	}
	return z
}

func (l *layout) hopefulSize() size { return l.sizeFor(l.hopefulPoint, l.hopefulLoad()) }

// prefillRatio is how many prefill replicas keep one that decodes at an operating point.
func (l *layout) prefillRatio(p calc.OperatingPoint) float64 {
	if l.prefill == nil {
		return 0
	}
	return p.RequestsPerS / l.promptsPerS
}

// gpuSeconds is the GPU time that a request takes at an operating point.
func (l *layout) gpuSeconds(p calc.OperatingPoint) float64 {
	return (float64(l.replicaGPUs) + l.prefillRatio(p)*float64(l.prefillGPUs)) / p.RequestsPerS
}

// costAt is the cost that ranks offers, if each replica takes such a load at an operating point.
func (l *layout) costAt(p calc.OperatingPoint, load float64) float64 {
	s := l.search
	perRequest := l.gpuSeconds(p) * cmp.Or(l.gpu.usdPerHour, 1)
	switch s.goal.Ranking() {
	case ByHour:
		return l.hourlyCost(l.sizeFor(p, load))
	case ByJob:
		return perRequest * s.total() / 3600
	}
	return perRequest / s.request.OutputTokens
}

// lowestCost is a cost that the layout's offers cannot beat. It is infinite if there can be none.
func (l *layout) lowestCost() float64 {
	if idle := &l.search.idle; l.promptMs > idle.promptMs || l.idleTPOTMs > idle.tpotMs || l.rentedGPUs(l.hopefulSize()) > l.search.mostGPUs(l.gpu) {
		return math.Inf(1)
	}
	cost := l.costAt(l.hopefulPoint, l.hopefulLoad())
	if l.search.goal.Ranking() != ByHour {
		cost /= optimism // The load has no say in these.
	}
	return cost
}

// sortedBy orders layouts by a cost, and of equals the most efficient first.
func sortedBy(layouts []*layout, cost func(*layout) float64) []*layout {
	for _, l := range layouts {
		l.rank = [2]float64{cost(l), l.gpuSeconds(l.point)}
	}
	sorted := slices.Clone(layouts)
	stable.Sort(sorted, func(a, b *layout) int {
		return cmp.Or(cmp.Compare(a.rank[0], b.rank[0]), cmp.Compare(a.rank[1], b.rank[1]))
	})
	return sorted
}

func byLowestCost(layouts []*layout) []*layout { return sortedBy(layouts, (*layout).lowestCost) }

// A kind groups layouts for which the approximation errs alike.
type kind struct{ dataParallel, disaggregated bool }

func (l *layout) kind() kind { return kind{l.scenario.DP > 1, l.prefill != nil} }

// learn notes what share of its approximate load a layout has achieved.
func (l *layout) learn(o *Offer) {
	const least = 0.3
	approximate := l.approximateLoad()
	if !math.IsInf(approximate, 1) && o.utilisation > 0 {
		share := max(o.size.load/approximate, min(o.size.load/o.utilisation/approximate, 1), least)
		if l.prefill != nil { // It bounds other pairs, so it never falls.
			share = max(share, l.search.achieved[l.kind()])
		}
		l.search.achieved[l.kind()] = share
	}
}
