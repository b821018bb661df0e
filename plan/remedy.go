package plan

import (
	"math"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/digits"
)

// A Remedy is a change that gives a plan to a goal that has none.
type Remedy struct {
	Label   string   `json:"label"`
	Changes calc.Fix `json:"changes"` // as [Goal.Set] reads them
	// Offer is the cheapest of the changed goal.
	Offer *Offer `json:"offer"`
}

func remedy(label string, pairs ...string) Remedy {
	r := Remedy{Label: label}
	for pair := range slices.Chunk(pairs, 2) {
		r.Changes = append(r.Changes, calc.Change{Field: pair[0], Value: pair[1]})
	}
	return r
}

// findRemedies searches each changed goal, and keeps those that have an offer.
func (s *Search) findRemedies() {
	ways := s.waysOut()
	for i, mildestFirst := range ways {
		s.advance(detailPhase, float64(i)/float64(len(ways)+1))
		for _, r := range mildestFirst {
			if r.Offer = s.cheapestAfter(r.Changes); r.Offer != nil {
				s.remedies = append(s.remedies, r)
				break
			}
		}
	}
	if s.closest == nil {
		return
	}
	if r := s.looserTargets(); len(r.Changes) > 0 {
		if r.Offer = s.cheapestAfter(r.Changes); r.Offer != nil {
			s.remedies = append(s.remedies, r)
			// The lightest load comes closest of all, but on a fleet that nobody would rent.
			if near := *r.Offer; near.cost < s.closest.cost {
				near.judge(s.targets, s.goal.Cautious)
				s.nearlyAsClose = &near
			}
		}
	}
}

// findClosest predicts the layouts that the bounds had ruled out by the least, each at its lightest load.
func (s *Search) findClosest() {
	const tried = 6
	shortfall := func(l *layout) float64 {
		return max(l.idleUtilisation(), float64(l.rentedGPUs(l.hopefulSize()))/float64(s.mostGPUs(l.gpu)))
	}
	layouts := sortedBy(s.tried, shortfall)
	for _, l := range layouts[:min(len(layouts), tried)] {
		if ls := l.loadSearch(l.scenario, math.Inf(1)); len(ls.sizes) > 0 {
			if o := ls.at(0); o != nil && o.meets {
				l.searchWithin(math.Inf(1))
			}
		}
	}
}

// remedyPredictions bounds the search for one remedy, at several times what a plan takes.
const remedyPredictions = 500

// cheapestAfter is the first offer of the goal after changes, or nil.
func (s *Search) cheapestAfter(changes calc.Fix) *Offer {
	goal := s.goal
	for _, change := range changes {
		_ = goal.Set(change.Field, change.Value) // This package wrote it.
	}
	changed, err := goal.Start(s.calculator)
	if err != nil || s.stopped {
		return nil
	}
	changed.wholeTrace, changed.dailyLoad = s.wholeTrace, s.dailyLoad
	changed.findCheapest(func(float64) bool { return s.pause() && changed.predictions < remedyPredictions })
	s.predictions += changed.predictions
	if offers := changed.offers(); len(offers) > 0 {
		return offers[0]
	}
	return nil
}

// waysOut lists kinds of change to the goal, each from the mildest on.
func (s *Search) waysOut() (ways [][]Remedy) {
	g := &s.goal
	add := func(applies bool, remedies ...Remedy) {
		if applies {
			ways = append(ways, remedies)
		}
	}
	budgeted := g.MaxGPUs > 0 || g.MaxUSDPerMonth > 0
	add(budgeted && s.largest != nil && g.Scenario.MemoryUtilization == 0 && g.Scenario.MaxSeqs == 0,
		remedy("Give the engine more of the memory", "memory_utilization", "0.95"),
		remedy("Give the engine more of the memory, and run fewer requests at once", "memory_utilization", "0.95", "max_seqs", "8"))
	add(budgeted, remedy("Lift the budget", "max_gpus", "", "max_usd_per_month", ""))
	add(true, s.lowerPrecisions()...)
	if usual := (Goal{}).GPUs(); !slices.Contains(g.GPUChoices, AllGPUs) {
		var wider []Remedy
		if tried := g.GPUs(); slices.ContainsFunc(usual, func(id string) bool { return !slices.Contains(tried, id) }) {
			wider = append(wider, remedy("Try the usual GPUs", "gpu_choices", strings.Join(usual, ",")))
		}
		add(true, append(wider, remedy("Try all GPUs", "gpu_choices", AllGPUs))...)
	}
	for _, id := range engine.IDs() {
		e, _ := engine.Lookup(id, "") // It has a current version.
		add(len(s.tried) == 0 && id != s.resolved.Engine, remedy("Use "+e.Name, "engine", string(id), "engine_version", ""))
	}
	method := engine.EAGLE
	if s.model.MTPLayers > 0 {
		method = engine.MTP
	}
	paced := s.closest != nil && !strings.HasPrefix(s.closest.Tightest(g.Cautious).Metric, "ttft")
	add(paced && g.Scenario.Speculation == "" && len(g.SpeculationChoices) == 0,
		remedy("Allow speculation with "+ValueText("speculation", string(method)), "speculation_choices", string(method)))
	var held []string
	for _, name := range SearchedFields() {
		if name != "gpu" && g.Scenario.Get(name) != "" {
			held = append(held, name, "")
		}
	}
	add(len(held) > 0, remedy("Let the planner choose the layout", held...))
	add(g.Simple || g.Aggregated, remedy("Allow any set-up", "simple", "", "aggregated", ""))
	add(g.Cautious, remedy("Leave no room for error", "cautious", ""))
	return ways
}

// lowerPrecisions allows a narrower cache, then narrower weights too.
func (s *Search) lowerPrecisions() (remedies []Remedy) {
	g := &s.goal
	weights := distinctOr(g.WeightsChoices, string(s.resolved.Weights))
	caches := distinctOr(g.KVCacheChoices, string(s.resolved.KVCache))
	allow := func(allowed *[]string, p gpu.Precision, label string) {
		if !slices.ContainsFunc(*allowed, func(other string) bool { return gpu.Precision(other).ValueBytes() <= p.ValueBytes() }) {
			*allowed = append(*allowed, string(p))
			remedies = append(remedies, remedy(label, "weights_choices", strings.Join(weights, ","), "kv_cache_choices", strings.Join(caches, ",")))
		}
	}
	allow(&caches, gpu.FP8, "Allow an FP8 cache")
	allow(&weights, gpu.FP8, "Allow FP8")
	allow(&weights, gpu.INT4, "Allow 4-bit weights")
	return remedies
}

// looserTargets moves each target that the closest offer misses to a little beyond what it reaches.
func (s *Search) looserTargets() Remedy {
	const slack = 1.15 // lets a replica take more than one request at a time
	var pairs, words []string
	for _, check := range s.closest.Checks {
		used := check.utilisation(s.goal.Cautious)
		if used <= 1 {
			continue
		}
		if check.Metric == RateMetric {
			return Remedy{} // No latency target is at fault.
		}
		limitMs := digits.Round(slack*used*check.Limit, 2)
		value := limitMs
		if check.Option == "deadline_hours" {
			value = digits.Round(limitMs/msPerHour, 2)
			limitMs = value * msPerHour
		}
		pairs = append(pairs, check.Option, numberText(value))
		words = append(words, timeText(limitMs)+" as "+check.Label())
	}
	return remedy("Accept "+strings.Join(words, " and "), pairs...)
}
