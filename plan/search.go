package plan

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/launch"
)

const (
	// maxCostRatio is how many times dearer than the cheapest an offer may be.
	maxCostRatio = 4
	// combedLayouts is how many of the leaders get a second, closer look.
	combedLayouts = 2
)

// A Plan is the answer to a [Goal].
type Plan struct {
	Targets []Target `json:"targets"`
	// Offers has the best offer of each layout that meets the targets, cheapest
	// first: by the hour where the goal has a load, and else by the token. It
	// ends at four times the lowest cost.
	Offers []*Offer `json:"offers"`
	// Front is the Pareto front of everything tried that meets the targets:
	// each is dearer than the one before, and faster.
	Front []*Offer `json:"front"`

	// Where there are no offers, Obstacle says why, and Closest is what comes
	// closest if anything can run.
	Obstacle string `json:"obstacle,omitempty"`
	Closest  *Offer `json:"closest,omitempty"`

	Predictions int `json:"predictions"`

	percentile int
}

// Latencies are the time to first token and per token, as the goal counts
// them: their means, or a percentile.
func (p Plan) Latencies() (ttft, tpot calc.Metric) {
	return metric(latencyName("ttft", p.percentile)), metric(latencyName("tpot", p.percentile))
}

// A Search is the work on one goal.
type Search struct {
	goal       Goal
	calculator *calc.Calculator
	model      *model.Model
	targets    []target
	stocks     []calc.Scenario
	findings
}

// findings are what one pass of Steps has learned.
type findings struct {
	layouts     []*layout
	front       []*Offer
	closest     *Offer        // of those that miss
	largest     calc.Scenario // of those that cannot run
	predictions int
	done        float64
	yield       func(float64) bool // nil once the caller has stopped
}

// Start checks the goal and returns its search, not yet begun. Its error is a [*calc.FieldError].
func (g Goal) Start(c *calc.Calculator) (*Search, error) {
	if err := g.request().Check(); err != nil {
		return nil, err
	}
	valid := g.Scenario
	valid.TP = cmp.Or(valid.TP, valid.EP)
	full, err := c.Resolve(valid)
	if err != nil {
		return nil, err
	}
	if held := full.TP * full.PP; held > cmp.Or(g.MaxGPUs, MaxGPUs) {
		return nil, blamef("max_gpus", "one replica of that tp and pp already has %d GPUs", held)
	}
	s := &Search{goal: g, calculator: c}
	s.model, _ = c.Model(full) // Resolve has read it.
	s.targets = g.targets(full)
	if s.stocks, err = g.stocks(c); err != nil {
		return nil, err
	}
	return s, nil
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

// Plan returns what the search has found so far.
func (s *Search) Plan() Plan {
	p := Plan{Offers: []*Offer{}, Front: []*Offer{}, Predictions: s.predictions, percentile: s.goal.Percentile}
	for _, t := range s.targets {
		p.Targets = append(p.Targets, t.Target)
	}
	for _, l := range s.leaders() {
		if l.best.cost > s.dearest() {
			break
		}
		if l.best.Launch == "" {
			l.best.Commands, _ = launch.Write(s.calculator, l.best.Scenario) // It has been predicted.
		}
		p.Offers = append(p.Offers, l.best)
	}
	for _, o := range s.front {
		if !s.goal.HasTotal() || o.cost <= s.dearest() {
			p.Front = append(p.Front, o)
		}
	}
	if len(p.Offers) == 0 && s.done == 1 {
		p.Closest, p.Obstacle = s.closest, s.obstacle()
	}
	return p
}

// leaders lists the layouts that meet the targets, cheapest first.
func (s *Search) leaders() []*layout {
	leaders := slices.DeleteFunc(slices.Clone(s.layouts), func(l *layout) bool { return l.best == nil })
	slices.SortStableFunc(leaders, func(a, b *layout) int { return cheaper(a.best, b.best) })
	return leaders
}

// dearest is the cost above which an offer is of no interest.
func (s *Search) dearest() float64 {
	if len(s.front) == 0 {
		return math.Inf(1)
	}
	return maxCostRatio * s.front[0].cost
}

// Steps searches from the start: every layout quickly, the leaders with care, then the front.
func (s *Search) Steps() iter.Seq[float64] {
	return func(yield func(float64) bool) {
		s.findings = findings{yield: yield}
		for i, stock := range s.stocks {
			s.searchStock(stock, func(share float64) { s.done = (float64(i) + share) / float64(len(s.stocks)+1) })
			if s.yield == nil {
				return
			}
		}
		leaders := s.leaders()
		for _, l := range leaders[:min(len(leaders), combedLayouts)] {
			if l.best.cost <= farMiss*s.front[0].cost {
				l.comb()
			}
		}
		if s.traceFront(); s.yield != nil {
			s.done = 1
			yield(1)
		}
	}
}

func (s *Search) mostGPUs() int { return cmp.Or(s.goal.MaxGPUs, MaxGPUs) }

// traceFront fills in the Pareto front, which the search has only leapt along.
func (s *Search) traceFront() {
	const mostTraced, pointsEach = 5, 8
	var traced []*climb
	for _, o := range slices.Clone(s.front) {
		if len(traced) < mostTraced && !slices.Contains(traced, o.climb) {
			traced = append(traced, o.climb)
			lightest, heaviest := o.climb.rungs[0].load, o.climb.load(o)
			for i := range pointsEach {
				share := float64(i) / pointsEach
				o.climb.at(o.climb.below(lightest + share*share*(heaviest-lightest))) // The curve bends most at light loads.
			}
		}
	}
}

// searchStock tries a stock's layouts, smallest first, until larger ones only add cost.
func (s *Search) searchStock(stock calc.Scenario, progress func(share float64)) {
	chip, _ := s.calculator.GPU(stock) // Start has read it.
	all := splits(stock, s.model, chip, s.mostGPUs())
	mostGPUs, lowest := MaxGPUs, map[int]float64{} // by the GPUs in a replica
	rival := math.Inf(1)
	for i, split := range all {
		gpus := split.TP * split.PP
		if gpus > mostGPUs || s.yield == nil || (lowest[gpus/4] > 0 && lowest[gpus/2] > max(lowest[gpus/4], s.dearest())) {
			return
		}
		progress(float64(i) / float64(len(all)))
		replicas := budgets(s.calculator, split)
		if len(replicas) == 0 {
			s.keepLargest(split)
			continue
		}
		mostGPUs = min(mostGPUs, max(usualReplicaGPUs, 2*gpus))
		if len(s.front) > 0 && s.goal.Scenario.Rate > 0 && s.tooSlowAlone(replicas[0]) {
			continue
		}
		l := s.newLayout(replicas)
		s.layouts = append(s.layouts, l)
		if l.search(rival); l.best != nil {
			rival = min(rival, l.best.cost)
			lowest[gpus] = min(cmp.Or(lowest[gpus], l.best.cost), l.best.cost)
		}
	}
}

func (s *Search) keepLargest(split calc.Scenario) {
	memoryGiB := func(split calc.Scenario) float64 {
		chip, _ := s.calculator.GPU(split)
		return chip.MemoryGiB * float64(split.TP*split.PP)
	}
	if memoryGiB(split) > memoryGiB(s.largest) {
		s.largest = split
	}
}

// step makes one prediction and lets the caller have a turn. It returns nil
// once the caller has stopped.
func (s *Search) step(l *layout, replica calc.Scenario, rung int) *Offer {
	if s.yield == nil {
		return nil
	}
	o, err := s.try(replica, l.rungs[rung])
	if err != nil { // It fits, but there are no kernels for it.
		s.largest = replica
		return nil
	}
	o.rung = rung
	s.predictions++
	if o.meets {
		l.keep(o)
		s.front = addToFront(s.front, o)
	} else if s.closest == nil || o.strain < s.closest.strain {
		s.closest = o
	}
	if !s.yield(s.done) {
		s.yield = nil
	}
	return o
}
