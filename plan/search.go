package plan

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/core/traffic"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

const (
	// maxCostRatio is how many times dearer than the cheapest an offer may be,
	// unless it is the best on its GPU.
	maxCostRatio = 4
	// A simple set-up is preferred unless it costs more than complexityMargin times a complex one.
	complexityMargin = 1.05
	// GPUs within contenderMargin of the lowest cost are tried under other step budgets.
	contenderMargin = 1.25
	// Layouts that cannot be the cheapest are sized until there are wantedOffers.
	wantedOffers = 8
)

// A Search is the work on one goal. It is a branch and bound: layouts are
// replayed in the order of their lowest possible cost, for as long as that
// could beat the best so far.
type Search struct {
	goal        Goal
	calculator  *calc.Calculator
	model       *model.Model
	resolved    calc.Scenario // on some GPU
	request     calc.MeanRequest
	targets     []target
	gpus        []*gpuChoice
	dailyLoad   DailyLoad
	notes       []string
	summaryRate float64        // given beside a trace, to stand for it in links
	wholeTrace  *traffic.Trace // of which the goal has the busiest part
	findings
}

// findings are what one pass of Steps has learned.
type findings struct {
	tried         []*layout
	achieved      map[kind]float64 // see [layout.learn]
	idle          idleLimits
	met           []*Offer // all that meet the targets
	closest       *Offer   // of those that miss
	nearlyAsClose *Offer   // and cheaper, if there is one
	largest       *layout  // of those that cannot run
	remedies      []Remedy
	predictions   int

	done    float64
	yield   func(float64) bool
	stopped bool
}

// Start checks the goal and returns its search, not yet begun. Its error is a [*calc.FieldError].
func (g Goal) Start(c *calc.Calculator) (*Search, error) {
	summaryRate := g.Scenario.Rate
	if given := &g.Scenario; given.Trace != nil {
		if len(given.Trace.Requests) == 0 {
			return nil, blamef("", "the trace has no requests")
		}
		given.Concurrency, given.Rate, given.Batch = 0, 0, 0 // The trace takes their place.
	}
	s := &Search{goal: g, calculator: c, summaryRate: summaryRate}
	err := g.request().Check()
	if err == nil {
		s.focusOnPeak()
		s.dailyLoad, err = s.readDailyLoad()
	}
	if err != nil {
		return nil, err
	}
	if s.model, err = c.Model(g.Scenario); err != nil {
		return nil, err
	}
	if s.gpus, err = s.goal.gpuChoices(c); err != nil {
		return nil, err
	}
	if s.resolved, err = s.resolve(); err != nil {
		return nil, err
	}
	if g.holdsTwoPools() && (g.Simple || g.Aggregated) {
		return nil, blamef(cmp.Or(unless(!g.Simple, "simple"), "aggregated"), "it rules out the prefill pool that other fields describe; leave one or the other empty")
	}
	if held := g.Scenario.GPUs(); held > cmp.Or(g.MaxGPUs, MaxGPUs) {
		return nil, blamef("max_gpus", "the set-up that is held already has %d GPUs", held)
	}
	s.request = s.resolved.MeanRequest()
	if s.targets, err = g.targets(s.request); err != nil {
		return nil, err
	}
	return s, nil
}

// resolve fills the scenario's defaults. An engine may refuse one GPU or split
// and take another, so an error counts only if nothing to be tried escapes it.
func (s *Search) resolve() (full calc.Scenario, err error) {
	if err := s.checkSpeculation(); err != nil {
		return full, err
	}
	first := lightlyLoaded(s.gpus[0].variants[0].DecodePool())
	first.TP = cmp.Or(first.TP, max(first.EP/max(first.DP, 1), 1))
	if full, err = s.calculator.Resolve(first); err == nil {
		return full, nil
	}
	for _, chip := range s.gpus {
		for _, variant := range chip.variants {
			for _, split := range s.splits(variant.Parallel(), chip) {
				if full, invalid := s.calculator.Resolve(withSplit(lightlyLoaded(variant.DecodePool()), split)); invalid == nil {
					return full, nil
				}
			}
		}
	}
	return full, err
}

// checkSpeculation refuses a choice that the model has no means for.
func (s *Search) checkSpeculation() error {
	switch choices := s.goal.SpeculationChoices; {
	case slices.Contains(choices, string(engine.MTP)) && s.model.MTPLayers == 0:
		return blamef("speculation_choices", "%s has no multi-token prediction layers; leave out mtp", s.model.Name)
	case slices.Contains(choices, string(engine.DraftModel)) && s.goal.Scenario.DraftModel == "":
		return blamef("draft_model", "name the model that drafts, or leave draft out of speculation_choices")
	}
	return nil
}

// Run does the whole search.
func (g Goal) Run(c *calc.Calculator) (Plan, error) {
	s, err := g.Start(c)
	if err != nil {
		return Plan{}, err
	}
	finish(s.Steps())
	return s.Plan(), nil
}

// The phases of a search, as the shares of its work at which each starts and ends.
var (
	layoutsPhase    = [2]float64{0, 0.45}
	twoPoolsPhase   = [2]float64{0.45, 0.6}
	contendersPhase = [2]float64{0.6, 0.8}
	detailPhase     = [2]float64{0.8, 0.99}
)

func (s *Search) advance(phase [2]float64, share float64) {
	s.done = max(s.done, phase[0]+share*(phase[1]-phase[0]))
}

// Steps searches from the start: for the cheapest offer, and then for
// alternatives to it, or for remedies if there is none.
func (s *Search) Steps() iter.Seq[float64] {
	return func(yield func(float64) bool) {
		if s.findCheapest(yield); len(s.met) == 0 {
			s.findClosest()
		}
		if len(s.met) > 0 {
			s.findAlternatives()
		} else {
			s.findRemedies()
		}
		if !s.stopped {
			s.done = 1
			yield(1)
		}
	}
}

func (s *Search) findCheapest(yield func(float64) bool) {
	s.findings = findings{yield: yield, achieved: map[kind]float64{}, idle: s.firstIdleLimits()}
	if s.goal.holdsTwoPools() {
		s.searchTwoPools()
		return
	}
	for i, chip := range s.gpus {
		s.advance(layoutsPhase, float64(i)/float64(len(s.gpus)))
		s.searchGPU(chip)
	}
	onePool := slices.Clone(s.tried)
	if !s.goal.Simple && !s.goal.Aggregated && !s.goal.Scenario.Offline && s.request.OutputTokens > 1 {
		s.searchTwoPools()
	}
	s.searchContenders(byLowestCost(onePool))
}

// searchGPU finds the best simple layout on one GPU, under the engine's own limits.
func (s *Search) searchGPU(chip *gpuChoice) {
	var layouts []*layout
	for _, variant := range chip.variants {
		if !s.stopped {
			layouts = append(layouts, s.layouts(chip, variant, engine.Aggregated)...)
		}
	}
	s.tried = append(s.tried, layouts...)
	for _, l := range byLowestCost(layouts) {
		if bar := s.lowestCostOn(chip); !l.complex() && s.couldLead(l, bar) {
			l.searchWithin(bar)
		}
	}
}

// couldLead reports whether a layout might cost less than bar, or as much and be the safe one.
func (s *Search) couldLead(l *layout, bar float64) bool {
	cost := l.lowestCost()
	return !s.stopped && (cost < bar || (cost == bar && s.wantsSafeAt(bar)))
}

// wantsSafeAt reports whether the cheapest offers have that cost, and none of them is safe.
func (s *Search) wantsSafeAt(cost float64) bool {
	return len(s.met) > 0 && cost == s.lowestSimpleCost() && s.lowestCostWhere(func(o *Offer) bool { return o.Safe }) > cost
}

// searchContenders tries data-parallel attention, and other limits than the
// engine's own, wherever they could change the first offer or come near it.
func (s *Search) searchContenders(layouts []*layout) {
	for i, l := range layouts {
		s.advance(contendersPhase, float64(i)/float64(len(layouts)))
		lowest, simple, own := s.lowestCost(), s.lowestSimpleCost(), s.lowestCostOn(l.gpu)
		bar := min(simple, complexityMargin*lowest)
		switch {
		case l.complex():
			if bar = min(lowest, simple/complexityMargin); math.IsInf(own, 1) { // Only so may this GPU serve at all.
				bar = maxCostRatio * lowest
			}
			if s.couldLead(l, bar) {
				l.searchWithin(bar)
			}
		case l.best != nil && l.best.cost == simple:
			bar = simple
		case math.IsInf(own, 1) || (l.best != nil && l.best.cost == own):
			bar = min(own, contenderMargin*lowest)
		}
		if s.couldLead(l, bar) {
			l.tune(bar)
		}
	}
	const refined = 2
	leaders := s.leaders()
	for _, l := range leaders[:min(len(leaders), refined)] {
		l.refine()
	}
}

// findAlternatives sizes some layouts that could not be the cheapest, and lighter loads that trace the Pareto front.
func (s *Search) findAlternatives() {
	left := wantedOffers - len(s.leaders())
	if s.lowestSimpleCost() > farMiss*s.lowestCost() {
		left = 0 // They would be alternatives to a distant second.
	}
	for _, l := range byLowestCost(s.tried) {
		bar := maxCostRatio * s.lowestCost()
		if left > 0 && l.best == nil && l.prefill == nil && l.lowestCost() <= bar && !s.stopped {
			s.advance(detailPhase, 1-float64(left)/wantedOffers)
			l.searchWithin(bar)
			left--
		}
	}
	o := s.leaders()[0].best
	ls := o.layout.loadSearch(o.tuning, maxCostRatio*o.cost)
	shares := []float64{0.7, 0.5, 0.3}
	if o.PrefillReplicas > 0 {
		shares = shares[:2] // Its replays are the slowest.
	}
	for _, share := range shares {
		if i := ls.below(share * o.size.load); i >= 0 {
			ls.at(i)
		}
	}
}

// leaders lists the layouts that meet the targets, cheapest first.
func (s *Search) leaders() []*layout {
	leaders := slices.DeleteFunc(slices.Clone(s.tried), func(l *layout) bool { return l.best == nil })
	stable.Sort(leaders, func(a, b *layout) int { return cheaper(a.best, b.best) })
	return leaders
}

// lowestCostWhere is infinite if no such offer meets the targets.
func (s *Search) lowestCostWhere(match func(*Offer) bool) float64 {
	cost := math.Inf(1)
	for _, o := range s.met {
		if o.cost < cost && match(o) {
			cost = o.cost
		}
	}
	return cost
}

func (s *Search) lowestCost() float64 { return s.lowestCostWhere(func(*Offer) bool { return true }) }

func (s *Search) lowestSimpleCost() float64 {
	return s.lowestCostWhere(func(o *Offer) bool { return !o.layout.complex() })
}

func (s *Search) lowestCostOn(chip *gpuChoice) float64 {
	return s.lowestCostWhere(func(o *Offer) bool { return o.layout.gpu == chip })
}

// mostGPUs is how many of a kind the budgets allow.
func (s *Search) mostGPUs(chip *gpuChoice) int {
	most := cmp.Or(s.goal.MaxGPUs, MaxGPUs)
	if usd := s.goal.MaxUSDPerMonth; usd > 0 {
		most = int(min(float64(most), usd/HoursPerMonth/chip.usdPerHour+1e-9))
	}
	return most
}

func (s *Search) keepLargest(l *layout) {
	memoryGiB := func(l *layout) float64 { return l.gpu.MemoryGiB * float64(l.replicaGPUs) }
	if s.largest == nil || (!l.complex() && memoryGiB(l) > memoryGiB(s.largest)) {
		s.largest = l
	}
}

// record notes a prediction, and lets the caller have a turn.
func (s *Search) record(o *Offer) {
	s.predictions++
	s.learnIdle(o)
	if o.meets {
		s.met = append(s.met, o)
	} else if s.closest == nil || o.utilisation < s.closest.utilisation {
		s.closest = o
	}
	s.pause()
}

// pause lets the caller have a turn, and reports whether to go on.
func (s *Search) pause() bool {
	s.stopped = s.stopped || !s.yield(s.done)
	return !s.stopped
}
