package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

// This file searches deployments with separate prefill and decode. Each pool's
// layouts are approximated alone, and only the most promising pairs are replayed.

// disaggregatedPredictions bounds the replays of two pools, which are the slowest.
const disaggregatedPredictions = 24

// closeEnough is the ratio of costs within which a large fleet of two pools is not searched further.
const closeEnough = 1.02

// fewChoices reports whether every fleet of two pools within the bounds can be replayed.
func (s *Search) fewChoices() bool {
	return s.goal.HasTotal() && s.goal.MaxGPUs > 0 && s.goal.MaxGPUs <= usualReplicaGPUs && len(s.gpus)*len(s.gpus[0].variants) <= 2
}

// holdsTwoPools reports whether the goal sets a field of the prefill pool, and so asks for one.
func (g *Goal) holdsTwoPools() bool { return g.Scenario != g.Scenario.DecodePool() }

// disaggregatedLayouts pairs each layout for decode with each for prefill.
func (s *Search) disaggregatedLayouts(chip *gpuChoice) (pairs []*layout) {
	for _, variant := range chip.variants {
		prefill := variant.DecodePool()
		prefill = withSplit(prefill, model.Parallel{TP: variant.PrefillTP, PP: variant.PrefillPP, EP: variant.PrefillEP})
		prefill.DP, prefill.MaxBatchTokens, prefill.MaxSeqs = variant.PrefillDP, variant.PrefillMaxBatchTokens, variant.PrefillMaxSeqs
		if variant.DP == 1 {
			prefill.DP = cmp.Or(prefill.DP, 1) // Whoever rules it out for decode does so for both.
		}
		decoders := s.poolLayouts(chip, variant, engine.Decode)
		for _, p := range s.poolLayouts(chip, prefill, engine.Prefill) {
			promptsPerS := p.decode.PromptsPerS()
			for _, d := range decoders {
				pairs = append(pairs, d.paired(p, promptsPerS))
			}
		}
	}
	return pairs
}

// poolLayouts has pipelines only if nothing else fits. No measured deployment
// hands a cache to or from one, and the engines' connectors are least tried there.
func (s *Search) poolLayouts(chip *gpuChoice, variant calc.Scenario, role engine.Role) []*layout {
	layouts := s.layouts(chip, variant, role)
	pipelined := func(l *layout) bool { return l.scenario.PP > 1 }
	if slices.ContainsFunc(layouts, func(l *layout) bool { return !pipelined(l) }) {
		return slices.DeleteFunc(layouts, pipelined)
	}
	return layouts
}

func (l *layout) paired(prefill *layout, promptsPerS float64) *layout {
	pair := *l
	pair.prefill, pair.prefillGPUs, pair.promptMs = prefill.decode, prefill.replicaGPUs, prefill.promptMs
	pair.promptsPerS = promptsPerS
	pair.scenario = withPrefill(l.scenario, prefill.scenario)
	return &pair
}

func withPrefill(s, prefill calc.Scenario) calc.Scenario {
	s.PrefillTP, s.PrefillDP, s.PrefillPP, s.PrefillEP = prefill.TP, prefill.DP, prefill.PP, prefill.EP
	if s.DP > 1 {
		s.PrefillDP = max(prefill.DP, 1) // It would be decode's.
	}
	s.PrefillMaxBatchTokens = prefill.MaxBatchTokens
	return s
}

// searchTwoPools looks for a deployment that is cheaper, by the margin, than the best with one pool.
func (s *Search) searchTwoPools() {
	var pairs []*layout
	for i, chip := range s.gpus {
		s.advance(twoPoolsPhase, float64(i)/float64(2*len(s.gpus)))
		// A second pool does not make up for a GPU that is several times too dear.
		best, lowest := s.lowestCostOn(chip), s.lowestCost()
		twoTooDear := s.goal.Ranking() == ByHour && 2*cmp.Or(chip.usdPerHour, 1) >= lowest
		if !twoTooDear && (math.IsInf(best, 1) || best <= maxCostRatio*lowest) {
			pairs = append(pairs, s.disaggregatedLayouts(chip)...)
		}
	}
	limit := s.predictions + disaggregatedPredictions
	for _, l := range byPromise(pairs) {
		if s.stopped || (s.predictions >= limit && !s.fewChoices()) {
			return
		}
		s.advance(twoPoolsPhase, 1-float64(max(limit-s.predictions, 0))/(2*disaggregatedPredictions))
		bar := min(s.lowestCost(), s.lowestSimpleCost()/complexityMargin)
		if (l.lowestCost() < bar && l.likelyBeats(bar)) || (s.goal.holdsTwoPools() && len(s.tried) == 0) {
			s.tried = append(s.tried, l)
			l.searchBothPools(bar)
		}
	}
}

// byPromise orders pairs by their approximate cost. Other layouts for decode
// come before a second choice for prefill, which seldom does better.
func byPromise(pairs []*layout) []*layout {
	const secondChoice = 1.1
	sorted := sortedBy(pairs, func(l *layout) float64 {
		if math.IsInf(l.lowestCost(), 1) {
			return math.Inf(1)
		}
		return l.costAt(l.point, l.approximateLoad())
	})
	penalties := map[*calc.Approximation]float64{}
	return sortedBy(sorted, func(l *layout) float64 {
		penalty := cmp.Or(penalties[l.decode], 1)
		penalties[l.decode] = penalty * secondChoice
		return penalty * l.rank[0]
	})
}

// likelyBeats narrows the bound, the more so once other pairs have shown how much of it they achieve.
func (l *layout) likelyBeats(bar float64) bool {
	s := l.search
	switch {
	case s.fewChoices() || l.point.Running <= float64(l.decode.Scenario.DP):
		return true
	case s.achieved[l.kind()] == 0:
		return l.costAt(l.point, optimism*l.loadAt(l.point, s.waitLimitMs())) < bar
	}
	return l.costAt(l.point, optimism*l.likelyLoad()) < bar
}

// searchBothPools grows the pools in their approximate ratio, and then shrinks each alone.
func (l *layout) searchBothPools(bar float64) {
	// A short prefill pool holds users back and so speeds up decode. A fleet may
	// then meet the targets where larger ones do not, so a few are all tried.
	if sizes := l.fewSizesUnder(bar); sizes != nil {
		for _, z := range sizes {
			if o := l.offer(l.scenario, z); o == nil || o.meets {
				break
			}
		}
		return
	}
	// In that ratio one pool may be too large, so the first fleet may cost more than bar.
	l.searchWithin(farMiss * bar)
	if l.best == nil || !l.search.goal.HasTotal() {
		return
	}
	for before := math.Inf(1); l.best.cost*closeEnough < before && l.best.cost < farMiss*bar; {
		before = l.best.cost
		if l.scenario.PrefillReplicas == 0 {
			l.shrink(calc.PrefillPart, func(z *size) *int { return &z.prefillReplicas })
		}
		if l.scenario.Replicas == 0 {
			l.shrink(calc.DecodePart, func(z *size) *int { return &z.replicas })
		}
		// Users who get their tokens more slowly send fewer prompts, so both may shrink where neither could alone.
		if z := l.best.size; l.scenario.Concurrency > 0 && l.scenario.Replicas+l.scenario.PrefillReplicas == 0 && min(z.replicas, z.prefillReplicas) > 1 {
			l.offer(l.scenario, size{fewer(z.replicas), fewer(z.prefillReplicas), closeEnough * z.load})
		}
	}
	l.best.size.load = l.search.total() / l.capacity(l.best.size)
	l.learn(l.best)
}

// fewSizesUnder lists every size within the bounds that costs less than bar,
// the cheapest first. It returns nil if they are many.
func (l *layout) fewSizesUnder(bar float64) (sizes []size) {
	const few = 10
	s, least := l.search, l.hopefulSize()
	if s.goal.Ranking() != ByHour || l.scenario.Replicas+l.scenario.PrefillReplicas > 0 {
		return nil
	}
	affordable := func(z size) bool { return l.hourlyCost(z) < bar && l.rentedGPUs(z) <= s.mostGPUs(l.gpu) }
	for row := least; affordable(row); row.replicas++ {
		for z := row; affordable(z); z.prefillReplicas++ {
			if z.load = s.total() / l.capacity(z); len(sizes) >= few && !s.fewChoices() {
				return nil
			}
			sizes = append(sizes, z)
		}
	}
	stable.Sort(sizes, func(a, b size) int { return cmp.Or(l.rentedGPUs(a)-l.rentedGPUs(b), cmp.Compare(a.load, b.load)) })
	return sizes
}

func fewer(replicas int) int { return int(float64(replicas) / closeEnough) }

// shrink finds the fewest replicas that one pool needs beside the other's.
func (l *layout) shrink(pool calc.Part, count func(*size) *int) {
	best, z := l.best, l.best.size
	most, least := *count(&z), 1.0
	if rate := best.Scenario.Rate; rate > 0 && best.Result.Bottleneck == pool {
		least = math.Ceil(float64(most)*rate/(usableRate*best.Result.MaxRate) - replayNoise + 1) // Fewer would be overloaded.
	}
	var sizes []size
	for n := most; n >= max(int(least), 1); n = fewer(n) {
		*count(&z), z.load = n, best.size.load*float64(most)/float64(n) // The load is that of this pool.
		sizes = append(sizes, z)
	}
	ls := loadSearch{l, l.scenario, sizes}
	if pool == calc.PrefillPart { // The pace of tokens says nothing of this pool's room.
		ls.run(1, ls.below(best.size.load*usableRate/best.Result.PrefillBusy))
	} else {
		ls.run(1, 1)
	}
}
