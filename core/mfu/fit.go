package mfu

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu/internal/grid"
)

var (
	// Public tables are dense and noisy, and must hold between their shapes.
	tablePenalty = grid.Penalty{Roughness: 0.2, Size: 0.02}
	// A GPU with few public rows differs from its donor over a wide range.
	sparsePenalty = grid.Penalty{Roughness: 0.05, Size: 1e-4, Reach: 12}
	// A user's rows must be followed closely, and fade within some octaves.
	localPenalty = grid.Penalty{Roughness: 0.02, Size: 1e-5, Reach: 4}
)

// Fit is a table in the making.
type Fit struct {
	id      TableID
	model   model
	ownForm bool // whether the formula is this fit's to change
	calls   []boundSample
	sources []string
}

type boundSample struct {
	kernel                       *kernel
	size, length, timeUs, weight float64
	atMost                       bool
}

// NewFit starts a new formula for a group that [GroupSamples] made. The caller
// optimises [Fit.Constants] by [Fit.LogErrors], then takes [Fit.Table].
func NewFit(g gpu.GPU, group Group) *Fit {
	f := families[group.Family].formulas.create()
	*f.id() = group.TableID
	fit := newFit(g, group, model{formula: f, donor: g})
	fit.ownForm = true
	return fit
}

// NewCorrection starts a table without a formula, which corrects what t says
// near the group's samples and fades to nothing away from them.
func (t *Tables) NewCorrection(group Group) (*Fit, error) {
	op, err := group.Samples[0].Op.normalize(t.gpu)
	if err != nil {
		return nil, err
	}
	m, err := t.model(op)
	if err != nil {
		return nil, err
	}
	return newFit(t.gpu, group, m), nil
}

func newFit(g gpu.GPU, group Group, m model) *Fit {
	fit := &Fit{id: group.TableID, model: m}
	kernels := map[Op]*kernel{}
	for _, s := range group.Samples {
		if s.Source != "" && !slices.Contains(fit.sources, s.Source) {
			fit.sources = append(fit.sources, s.Source)
		}
		k := kernels[s.Op]
		if k == nil {
			op, _ := s.Op.normalize(g) // GroupSamples has checked it
			k = new(m.bind(g, op))
			kernels[s.Op] = k
		}
		fit.calls = append(fit.calls, boundSample{k, max(s.Size, 1), k.effectiveLength(s.Length), s.TimeUs, cmp.Or(s.Weight, 1), s.AtMost})
	}
	return fit
}

// Constants points to a struct whose tagged float64 fields are the formula's constants.
func (f *Fit) Constants() any { return f.model.formula }

// LogErrors sets dst[i] to the logarithm of sample i's time over the formula's.
func (f *Fit) LogErrors(dst []float64) {
	for i, c := range f.calls {
		dst[i] = f.logError(c)
	}
}

func (f *Fit) logError(c boundSample) float64 {
	miss := math.Log(c.timeUs / (f.model.formula.timeUs(c.kernel, c.size, c.length) + c.kernel.betweenNodesUs(c.size)))
	for _, correction := range f.model.corrections {
		miss -= correction.At(correction.layout.place(c.kernel, c.size, c.length))
	}
	if c.atMost {
		return min(miss, 0)
	}
	return miss
}

// Table fits the correction grids, rounded as a grid file stores them.
func (f *Fit) Table() *Table {
	corrections := families[f.id.Family].newCorrections(f.ownForm)
	table := &Table{TableID: f.id, content: func() content { return content{corrections, f.sources} }}
	penalty := sparsePenalty
	if f.ownForm {
		table.formula, penalty = f.model.formula, tablePenalty
	}
	for range f.solve(corrections, penalty) {
		continue
	}
	for _, c := range corrections {
		for i, v := range c.Values {
			c.Values[i] = percent(v) / 100
		}
	}
	return table
}

// Constants points to the struct of the table's constants, or is nil if it has only grids.
func (t *Table) Constants() any { return t.formula }

// solve fits corrections to what the model misses. It yields the share done.
func (f *Fit) solve(corrections []correction, penalty grid.Penalty) iter.Seq[float64] {
	const samplesPerYield = 1000
	return func(yield func(float64) bool) {
		grids, at := make([]*grid.Grid, len(corrections)), make([][]float64, len(corrections))
		for i, c := range corrections {
			grids[i] = c.Grid
		}
		problem := grid.NewProblem(grids, penalty)
		for n, c := range f.calls {
			for i, correction := range corrections {
				at[i] = correction.layout.place(c.kernel, c.size, c.length)
			}
			problem.Add(at, f.logError(c), c.weight)
			if n%samplesPerYield == 0 && !yield(0) {
				return
			}
		}
		problem.Solve()(yield)
	}
}

// maxCorrectionSamples bounds the work of one table's correction. Its grids
// have at most about this many knots, so more samples would add little.
const maxCorrectionSamples = 8000

// importLayout is the family's local layout. A GEMM's gains a knot at each step
// in m that the samples time, since every library has its own staircase.
func importLayout(group Group) layout {
	spec := families[group.Family]
	local := spec.local
	if group.Family == GEMM {
		var timed []float64
		for _, s := range group.Samples {
			if slices.Contains(spec.sizes, s.Size) {
				timed = append(timed, s.Size)
			}
		}
		local.size.knots = merge(local.size.knots, timed)
	}
	return local
}

// Correct gives tables that follow the samples near them and equal t far from
// them. They replace any earlier samples of t. Progress, unless nil, is called
// with the share done every few milliseconds; an error from it stops the work.
func (t *Tables) Correct(samples []Sample, progress func(done float64) error) (*Tables, error) {
	return t.CorrectBy(listOf(samples), progress)
}

// CorrectBy is [Tables.Correct] for a list.
func (t *Tables) CorrectBy(samples SampleList, progress func(done float64) error) (*Tables, error) {
	var all digest
	groups, err := groupSamples(t.gpu, samples, maxCorrectionSamples, &all, progress)
	if err != nil {
		return nil, err
	}
	corrected := newTables(t.gpu, t.library)
	corrected.digest = all.String()
	for i, group := range groups {
		fit, err := corrected.NewCorrection(group)
		if err != nil {
			return nil, err
		}
		local := importLayout(group)
		corrections := []correction{{local, local.newGrid(true)}}
		for done := range fit.solve(corrections, localPenalty) {
			if progress == nil {
				continue
			}
			if err := progress((float64(i) + done) / float64(len(groups))); err != nil {
				return nil, err
			}
		}
		corrected.imported = append(corrected.imported, &Table{TableID: group.TableID, content: func() content { return content{corrections: corrections} }})
	}
	return corrected, nil
}
