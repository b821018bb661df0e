package plan

import (
	"math"
	"sort"

	"github.com/ridgepoint/ridgepoint/calc"
)

// Latency rises with load, but a replay's figures also move a little either
// way from one load to the next. So a near miss does not end a search.
const (
	nearMiss    = 1.02 // of a limit
	farMiss     = 1.35
	replayNoise = 1.05 // of a mean about its trend
	missesToTry = 2
	maxLeap     = 8 // times the load
	// Latency grows more slowly than users do, since they share each reading of the weights.
	usersExponent = 1.7
)

// A loadSearch finds the heaviest of a layout's sizes that meets the targets, under one tuning.
type loadSearch struct {
	layout   *layout
	scenario calc.Scenario
	sizes    []size // the lightest load first
}

// at predicts a size. It returns nil if it cannot run, or once the search has stopped.
func (ls loadSearch) at(i int) *Offer { return ls.layout.offer(ls.scenario, ls.sizes[i]) }

// run tries sizes from floor up, beginning with first, until it has found the
// heaviest that meets the targets or that none does. It returns that offer, or nil.
func (ls loadSearch) run(floor, first int) *Offer {
	var met, missed, last trial
	low, high := floor-1, len(ls.sizes) // The edge lies between these.
	for at, guesses := first, 0; high-low > 1; guesses++ {
		t := ls.try(min(max(at, low+1), high-1))
		switch {
		case ls.layout.search.stopped:
			return met.Offer
		case t.Offer == nil: // Its load is past the limits of a scenario.
			high, at = t.index, (low+t.index)/2
			continue
		case t.meets:
			low, met = t.index, t
		default:
			high, missed = t.index, t
		}
		if ls.layout.prefill != nil && met.Offer != nil && missed.Offer != nil && missed.load < closeEnough*met.load {
			break
		}
		if high-low == 1 && ls.layout.prefill == nil {
			if beyond := ls.pastNearMisses(missed); beyond.Offer != nil {
				low, high, met, missed = beyond.index, len(ls.sizes), beyond, trial{}
			}
		}
		at, last = ls.guess(met, missed, last, guesses), t
	}
	return met.Offer
}

// A trial is an offer, or none, with its place among the sizes.
type trial struct {
	*Offer
	index int
	load  float64
}

func (ls loadSearch) try(i int) trial { return trial{ls.at(i), i, ls.sizes[i].load} }

// pastNearMisses returns a size just above a near miss that meets the targets, if there is one.
func (ls loadSearch) pastNearMisses(t trial) trial {
	for range missesToTry {
		if t.Offer == nil || t.utilisation > nearMiss || t.utilisation <= 1 || t.Result.Overloaded ||
			t.index+1 == len(ls.sizes) || ls.sizes[t.index+1].load > farMiss*t.load {
			break
		}
		if t = ls.try(t.index + 1); t.Offer != nil && t.meets {
			return t
		}
	}
	return trial{}
}

// guess picks the next size to try. It follows straight lines through the last
// figures, and halves the gap on every third guess in case they mislead.
func (ls loadSearch) guess(met, missed, last trial, guesses int) int {
	const patience = 2
	switch {
	case met.Offer == nil && guesses >= patience:
		return 0 // If the lightest misses too, load is not the trouble.
	case met.Offer == nil && missed.Result.Overloaded:
		return ls.below(missed.reach() / replayNoise)
	case met.Offer == nil && last.Offer == nil:
		return ls.below(max(ls.edge(missed, missed), missed.load/farMiss))
	case met.Offer == nil:
		return ls.below(missed.load / max(last.load/missed.load, missed.utilisation, 1.01) / replayNoise)
	case missed.Offer == nil:
		return ls.below(min(ls.edge(last, met), met.reach()))
	case guesses%3 == 2 && missed.load < maxLeap*met.load:
		return (met.index + missed.index) / 2
	case guesses%3 == 2:
		return ls.below(missed.load / 2)
	default:
		return ls.below(min(ls.edge(met, missed), met.reach(), missed.load))
	}
}

// edge is the load at which the first check, drawn straight through two trials, reaches its limit.
func (ls loadSearch) edge(a, b trial) float64 {
	if a.Offer == nil || a.index == b.index {
		if b.Scenario.Concurrency > 0 {
			return b.load / math.Pow(b.utilisation, usersExponent)
		}
		return b.load / b.utilisation
	}
	load, cautious := math.Inf(1), ls.layout.search.goal.Cautious
	for i := range b.Checks {
		from, to := a.Checks[i].utilisation(cautious), b.Checks[i].utilisation(cautious)
		if slope := (to - from) / (b.load - a.load); slope > 0 {
			load = min(load, b.load+(1-to)/slope)
		}
	}
	return load
}

// reach is how far a search may leap from a trial: no further than its server has room.
func (t trial) reach() float64 {
	switch r := &t.Result; {
	case t.Scenario.Rate > 0:
		return t.load * r.MaxRate / t.Scenario.Rate
	case t.Scenario.Batch > 0:
		return math.Inf(1) // It fills the cache at any size.
	case r.KVUsed > 0 && !r.KVFull && t.Scenario.Trace == nil:
		return t.load * min(maxLeap, 1/r.KVUsed)
	}
	return t.load * maxLeap
}

// below is the heaviest size whose load is at most the given one, or -1.
func (ls loadSearch) below(load float64) int {
	return sort.Search(len(ls.sizes), func(i int) bool { return ls.sizes[i].load > load }) - 1
}
