package plan

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
)

// A layout is one way to split the model over one kind of GPU, in one precision.
type layout struct {
	search      *Search
	gpu         *gpuChoice
	scenario    calc.Scenario // with the goal's whole load
	replicaGPUs int

	decode               *calc.Approximation // of a replica that decodes, and prefills too if there is one pool
	point, hopefulPoint  calc.OperatingPoint
	promptMs, idleTPOTMs float64

	// The rest of this group is zero for one pool.
	prefill     *calc.Approximation
	prefillGPUs int
	promptsPerS float64 // of one prefill replica

	rank   [2]float64          // see [sortedBy]
	offers map[offerKey]*Offer // all that was predicted
	best   *Offer
}

type offerKey struct {
	stepTokens, maxSeqs       int
	replicas, prefillReplicas int
	users                     int // where the goal has no load
}

// layouts lists the variant's splits that would start in a role, the smallest first.
func (s *Search) layouts(chip *gpuChoice, variant calc.Scenario, role engine.Role) (list []*layout) {
	mostGPUs := MaxGPUs
	for _, split := range s.splits(variant.Parallel(), chip) {
		if split.DP == 1 && split.GPUs() > mostGPUs {
			continue
		}
		l := &layout{search: s, gpu: chip, scenario: withSplit(variant, split), replicaGPUs: split.GPUs()}
		if !l.start(role) {
			s.keepLargest(l)
			continue
		}
		if split.DP == 1 {
			mostGPUs = min(mostGPUs, max(usualReplicaGPUs, 2*split.GPUs()))
		}
		if list = append(list, l); !s.pause() {
			break
		}
	}
	return list
}

// start approximates the layout. Where it does not fit, a smaller step budget may leave the room.
func (l *layout) start(role engine.Role) (ok bool) {
	const smallBudget = 2048
	s := l.search
	try := func(scenario calc.Scenario) bool {
		a, starts := s.calculator.Approximate(lightlyLoaded(scenario), role, s.request)
		if ok = starts && (a.Advisable || s.holdsTP()); ok {
			l.scenario, l.decode = scenario, a
		}
		return ok
	}
	if small := l.scenario; !try(small) && small.MaxBatchTokens == 0 && small.MaxSeqs <= smallBudget && role != engine.Decode {
		small.MaxBatchTokens = smallBudget
		try(small)
	}
	if ok && role != engine.Prefill {
		l.approximate()
	}
	if ok && role != engine.Decode {
		l.promptMs = l.decode.PromptMs()
	}
	return ok
}

// lightlyLoaded keeps the kind of a load that only a fleet could take, for checks of one replica.
func lightlyLoaded(s calc.Scenario) calc.Scenario {
	s.Concurrency, s.Rate = min(s.Concurrency, 1), min(s.Rate, 0.1)
	return s
}

// holdsTP reports whether the user has chosen the split, so that one that only just fits is offered too.
func (s *Search) holdsTP() bool { return s.goal.Scenario.TP > 0 }

// complex reports whether the layout takes more to run than like replicas behind a router.
func (l *layout) complex() bool { return l.kind() != kind{} }

// offer predicts a size once. It returns nil if it cannot run, or once the search has stopped.
func (l *layout) offer(scenario calc.Scenario, z size) *Offer {
	s := l.search
	key := offerKey{scenario.MaxBatchTokens, scenario.MaxSeqs, z.replicas, z.prefillReplicas, 0}
	if !s.goal.HasTotal() {
		key.users = int(z.load)
	}
	if o, tried := l.offers[key]; tried || s.stopped {
		return o
	}
	if l.offers == nil {
		l.offers = map[offerKey]*Offer{}
	}
	o, err := l.predict(scenario, z)
	if l.offers[key] = o; err != nil {
		s.keepLargest(l)
		return nil
	}
	if o.meets && (l.best == nil || o.betters(l.best)) {
		l.best = o
	}
	s.record(o)
	return o
}

// betters reports whether an offer should replace its layout's best. Of equals the
// safe one wins, or else the first, so that another tuning must earn its flag.
func (o *Offer) betters(best *Offer) bool {
	alike := 1.0
	if o.FinishHours > 0 {
		alike = 1.01 // A batch costs nearly the same on any number of replicas.
	}
	if o.cost <= alike*best.cost && best.cost <= alike*o.cost {
		return o.Safe && !best.Safe
	}
	return o.cost < best.cost
}

// loadSearch has the sizes whose cost an hour, if that ranks them, is within bar.
func (l *layout) loadSearch(scenario calc.Scenario, bar float64) loadSearch {
	mostGPUs := l.search.mostGPUs(l.gpu)
	if l.search.goal.Ranking() == ByHour {
		mostGPUs = int(min(float64(mostGPUs), bar/cmp.Or(l.gpu.usdPerHour, 1)+1e-9))
	}
	ls := loadSearch{l, scenario, l.sizes(mostGPUs)}
	if l.search.goal.HasTotal() { // An overloaded replay is the slowest. One stays, to show how close it comes.
		ls.sizes = ls.sizes[:min(max(ls.below(l.hopefulLoad())+1, 1), len(ls.sizes))]
	}
	return ls
}

// searchWithin finds the layout's best offer under the engine's own limits, if it costs no more than bar.
func (l *layout) searchWithin(bar float64) {
	ls := l.loadSearch(l.scenario, bar)
	if o := ls.run(0, ls.below(l.likelyLoad())); o != nil {
		l.learn(o)
	}
}

// tune tries other limits than the engine's own, for an offer that costs less
// than bar, or as much if it would be the first safe one to lead.
func (l *layout) tune(bar float64) {
	s := l.search
	for _, tuning := range s.tunings(l) {
		if l.best != nil {
			bar = min(bar, l.best.cost)
		}
		ls := l.loadSearch(tuning, bar)
		floor, first := 0, ls.below(l.likelyLoad())
		switch {
		case s.goal.Ranking() == ByHour && !math.IsInf(bar, 1):
			if first = 0; len(ls.sizes) > 0 && l.hourlyCost(ls.sizes[0]) == bar && !s.wantsSafeAt(bar) {
				floor = 1
			}
		case l.best != nil:
			first = ls.below(l.best.size.load)
		}
		if floor >= len(ls.sizes) || l.outOfReach(tuning, ls.sizes[floor]) || !s.starts(tuning) {
			continue
		}
		// Where load hardly moves the cost, one prediction shows whether the tuning pays.
		if s.goal.Ranking() != ByHour && l.best != nil {
			if o := ls.at(max(first, 0)); o == nil || (o.cost > replayNoise*bar && o.utilisation > 1/replayNoise) || (o.FinishHours > 0 && o.cost > bar) {
				continue
			}
		}
		ls.run(floor, first)
	}
}

func (s *Search) starts(tuning calc.Scenario) bool {
	if s.holdsTP() {
		return s.calculator.Fits(lightlyLoaded(tuning))
	}
	return s.calculator.Advisable(lightlyLoaded(tuning))
}

// outOfReach reports whether what was tried shows that another step budget cannot serve a size.
func (l *layout) outOfReach(tuning calc.Scenario, z size) bool {
	highestLoad := 0.0
	for key, o := range l.offers {
		if o == nil || key.maxSeqs != tuning.MaxSeqs {
			continue
		}
		if o.Scenario.Rate > 0 {
			highestLoad = max(highestLoad, trial{Offer: o, load: o.size.load}.reach())
		}
		// A larger budget stalls answers for longer, so it cannot mend a slow pace.
		smaller := cmp.Or(key.stepTokens, l.decode.Scenario.MaxBatchTokens) < tuning.MaxBatchTokens
		if smaller && o.size.load <= z.load && slices.ContainsFunc(o.Checks, paceFarOff) {
			return true
		}
	}
	return highestLoad > 0 && z.load > farMiss*highestLoad
}

func paceFarOff(c Check) bool {
	return (strings.HasPrefix(c.Metric, "tpot") || strings.HasPrefix(c.Metric, "itl")) && c.utilisation(false) > replayNoise*replayNoise
}

// refine tries the loads around the best one, for what interpolation stepped over.
func (l *layout) refine() {
	const neighbours = 4
	best := l.best
	if l.prefill != nil && l.search.goal.HasTotal() {
		return // Each pool has been shrunk.
	}
	ls := l.loadSearch(best.tuning, best.cost)
	start := ls.below(best.size.load)
	if best.FinishHours > 0 { // More replicas finish sooner for the same money.
		if i := ls.below(best.size.load / best.Tightest(true).utilisation(true)); !best.Safe && i >= 0 {
			ls.at(i)
		}
		return
	}
	for i := start + 1; i < min(start+neighbours, len(ls.sizes)); i++ {
		if o := ls.at(i); o == nil || o.utilisation > replayNoise*replayNoise || o.Result.Overloaded {
			break
		}
	}
	for i := start - 1; i >= 0 && !l.search.goal.HasTotal(); i-- {
		if o := ls.at(i); o == nil || o.cost > replayNoise*l.best.cost {
			break
		}
	}
}
