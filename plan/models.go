package plan

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

const (
	usualContextTokens = 8192
	contextStepTokens  = 1024
	// A server for a few users spares the memory that the engine keeps for many,
	// and may then take more of the GPU.
	fewSeqs, highUtilization = 8, 0.95
)

// A Rig is the reverse question: which models fit these GPUs?
type Rig struct {
	// Scenario gives the GPU, and may give the engine, its limits, the precisions and
	// the lengths. Its model, layout and load are replaced.
	Scenario calc.Scenario
	// GPUs is how many there are; by default those of the scenario's replica.
	GPUs int
	// MinContext is the shortest context worth having, in tokens; by default 8,192.
	MinContext int
}

func (r *Rig) request() calc.Request {
	return calc.Request{Scenario: &r.Scenario, Options: []calc.Option{
		{Variable: &r.GPUs, Field: calc.Field{
			Name: "gpus", Placeholder: "N", Label: "GPUs", Kind: calc.Integer, Min: 1, Max: maxTP * maxPP,
			Help: "How many of them serve the model together.",
		}},
		{Variable: &r.MinContext, Field: calc.Field{
			Name: "min_context", Placeholder: "N", Label: "Context at least", Unit: "tokens", Kind: calc.Integer, Min: contextStepTokens, Max: 10_000_000,
			Help: "A model is quantised further, or left out, unless it holds a sequence this long or its own limit; by default 8192.",
		}},
	}}
}

// RigOptions lists the names that a [Rig] adds to a scenario's.
func RigOptions() []calc.Field { return new(Rig).request().Fields() }

// Set reads text into an option or a field of the scenario, as [calc.Scenario.Set] does.
func (r *Rig) Set(name, text string) error { return r.request().Set(name, text) }

// Resolved returns the rig with the defaults of its options filled in.
func (r Rig) Resolved() Rig {
	r.GPUs, r.MinContext = cmp.Or(r.GPUs, r.Scenario.Parallel().GPUs()), cmp.Or(r.MinContext, usualContextTokens)
	return r
}

// A Fit is a model in the widest precision at which it runs on a [Rig].
type Fit struct {
	Model  *model.Model
	Params int // its TotalParams
	// Scenario is for one user. It has the layout, the precision, and as
	// MaxModelLen the longest context that fits.
	Scenario calc.Scenario
	Result   calc.Result
}

// Quantised reports whether the fit needs a narrower checkpoint than the model's own.
func (f *Fit) Quantised() bool {
	return f.Scenario.Weights.ValueBytes() < f.Model.ServedWeights().ValueBytes()
}

// Fits returns those of the models that run on the rig, the largest first. A
// model is as in a scenario; with none, it tries every preset.
func (r Rig) Fits(c *calc.Calculator, models ...string) (fits []Fit, err error) {
	tries, err := r.Start(c, models...)
	if err != nil {
		return nil, err
	}
	for _, sofar := range tries {
		fits = sofar
	}
	return fits, nil
}

// Start is [Rig.Fits] in steps. After each model it yields its progress from 0
// to 1, and the fits so far. Its error is a [*calc.FieldError].
func (r Rig) Start(c *calc.Calculator, models ...string) (iter.Seq2[float64, []Fit], error) {
	given := &r.Scenario
	r = r.Resolved()
	base := calc.Scenario{
		GPU: given.GPU, Engine: given.Engine, EngineVersion: given.EngineVersion, Weights: given.Weights, KVCache: given.KVCache,
		InputTokens: given.InputTokens, OutputTokens: given.OutputTokens, Concurrency: 1,
		MaxBatchTokens: given.MaxBatchTokens, MaxSeqs: cmp.Or(given.MaxSeqs, fewSeqs), MemoryUtilization: given.MemoryUtilization,
	}
	full, err := c.Resolve(base)
	if err = cmp.Or(r.request().Check(), err); err != nil {
		return nil, err
	}
	r.MinContext = max(r.MinContext, full.InputTokens+full.OutputTokens)
	for _, name := range models {
		if _, err := c.Model(calc.Scenario{Model: name}); err != nil {
			return nil, err
		}
	}
	if len(models) == 0 {
		for _, preset := range model.Presets() {
			models = append(models, preset.ID)
		}
	}
	return func(yield func(float64, []Fit) bool) {
		var fits []Fit
		for i, name := range models {
			base.Model = name
			if fit := r.fit(c, base); fit != nil {
				at := sort.Search(len(fits), func(i int) bool { return fits[i].Params < fit.Params })
				fits = slices.Insert(fits, at, *fit)
			}
			if !yield(float64(i+1)/float64(len(models)), fits) {
				return
			}
		}
	}, nil
}

// fit returns the first set-up that holds the least context, with the most that it holds.
func (r *Rig) fit(c *calc.Calculator, s calc.Scenario) *Fit {
	m, _ := c.Model(s) // Start has checked both.
	chip, _ := c.GPU(s)
	limit := cmp.Or(m.ContextTokens, r.MinContext)
	utilizations := []float64{s.MemoryUtilization, cmp.Or(s.MemoryUtilization, highUtilization)}
	for _, s.Weights = range precisionsFor(m, chip, s.Weights) {
		for _, p := range layoutsOf(m, r.GPUs) {
			for _, s.MemoryUtilization = range utilizations {
				s.TP, s.PP, s.EP, s.MaxModelLen = p.TP, p.PP, p.EP, min(r.MinContext, limit)
				if !c.Advisable(s) {
					continue
				}
				s.MaxModelLen = longestContext(c, s, limit)
				if result, err := c.Predict(s); err == nil {
					return &Fit{m, m.TotalParams(), s, result}
				}
			}
		}
	}
	return nil
}

// precisionsFor lists the checkpoint's own precision and then the usual narrower ones, unless one is given.
func precisionsFor(m *model.Model, chip gpu.GPU, given gpu.Precision) []gpu.Precision {
	if given != "" {
		return []gpu.Precision{given}
	}
	eight, four := gpu.FP8, gpu.INT4
	if chip.Compute(gpu.FP8) != gpu.FP8 {
		eight = gpu.INT8
	}
	if chip.FP4Format != "" {
		four = chip.FP4Format
	}
	own := m.ServedWeights()
	return append([]gpu.Precision{own}, slices.DeleteFunc([]gpu.Precision{eight, four}, func(p gpu.Precision) bool { return p.ValueBytes() >= own.ValueBytes() })...)
}

// layoutsOf lists the ways to use all of so many GPUs, those quickest for one user first.
func layoutsOf(m *model.Model, gpus int) (layouts []model.Parallel) {
	for tp := min(gpus, maxTP); tp > 0; tp-- {
		if gpus%tp != 0 {
			continue
		}
		p := model.Parallel{TP: tp, PP: gpus / tp}
		if layouts = append(layouts, p); tp > 1 && m.Experts() != nil {
			p.EP = tp // Whole experts fit where their parts would be padded or refused.
			layouts = append(layouts, p)
		}
	}
	return layouts
}

// longestContext finds by bisection the longest context up to limit that fits, in
// whole steps. The scenario's own does.
func longestContext(c *calc.Calculator, s calc.Scenario, limit int) int {
	fits, fails := s.MaxModelLen, limit
	for s.MaxModelLen = limit; s.MaxModelLen > fits; s.MaxModelLen = (fits + fails) / 2 / contextStepTokens * contextStepTokens {
		if c.Advisable(s) {
			fits = s.MaxModelLen
		} else {
			fails = s.MaxModelLen
		}
	}
	return fits
}
