package plan

import (
	"cmp"
	"math"

	"github.com/ridgepoint/ridgepoint/calc"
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
	return l.loadAt(l.point, l.promptMs) * cmp.Or(l.search.achieved[l.kind()], 1)
}

// idleUtilisation is the share of the tightest latency limit that one request alone uses.
func (l *layout) idleUtilisation() float64 {
	s := l.search
	waitShare := l.promptMs / s.waitLimitMs()
	if full := &l.decode.Scenario; s.goal.Percentile > 0 && (full.InputP99 > 0 || full.Turns > 1 || full.Trace != nil) {
		waitShare = 0 // A percentile of such prompts may lie far below their mean.
	}
	return max(min(l.point.TPOTMs, l.decode.At(1).TPOTMs)/s.tpotLimitMs(), waitShare)
}

// hopefulLoad is the most that a replica could take.
func (l *layout) hopefulLoad() float64 {
	return optimism * max(l.loadAt(l.hopefulPoint, l.search.waitLimitMs()), l.likelyLoad())
}

// sizeFor is the least that serves the goal, if each replica takes such a load.
func (l *layout) sizeFor(load float64) size {
	s := l.search
	needed := min(s.total()/load, MaxGPUs+1)
	z := size{replicas: cmp.Or(l.scenario.Replicas, max(int(math.Ceil(needed)), 1))}
	if l.prefill != nil {
		z.prefillReplicas = cmp.Or(l.scenario.PrefillReplicas, max(int(math.Ceil(needed*l.prefillRatio)), 1))
	}
	return z
}

// lowestCost is a cost that the layout's offers cannot beat. It is infinite if there can be none.
func (l *layout) lowestCost() float64 {
	s, z := l.search, l.sizeFor(l.hopefulLoad())
	if l.idleUtilisation() > optimism || l.rentedGPUs(z) > s.mostGPUs(l.gpu) {
		return math.Inf(1)
	}
	if s.goal.Ranking() == ByHour {
		return l.hourlyCost(z)
	}
	gpus := float64(l.replicaGPUs) + l.prefillRatio*float64(l.prefillGPUs)
	perRequest := gpus * cmp.Or(l.gpu.usdPerHour, 1) / (optimism * l.hopefulPoint.RequestsPerS)
	if s.goal.Ranking() == ByJob {
		return perRequest * s.total() / 3600
	}
	return perRequest / s.request.OutputTokens
}

// A kind groups layouts for which the approximation errs alike.
type kind struct{ dataParallel, disaggregated bool }

func (l *layout) kind() kind { return kind{l.scenario.DP > 1, l.prefill != nil} }

// learn notes what share of its approximate load a layout has achieved.
func (l *layout) learn(o *Offer) {
	const least = 0.3
	approximate := l.loadAt(l.point, l.promptMs)
	if !math.IsInf(approximate, 1) && o.utilisation > 0 {
		share := max(o.size.load/approximate, min(o.size.load/o.utilisation/approximate, 1), least)
		if l.prefill != nil { // It bounds other pairs, so it never falls.
			share = max(share, l.search.achieved[l.kind()])
		}
		l.search.achieved[l.kind()] = share
	}
}
