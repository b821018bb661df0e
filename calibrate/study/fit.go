package study

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/robust"
)

const (
	// anchors is how many times the whole fit replays the runs, each time nearer its answer.
	anchors = 3
	// rounds is how many times a fit corrects its straight lines by the surrogate.
	rounds = 3
	// outlierScale is about how far two careful runs of one set-up differ.
	outlierScale = 0.03
	// freedom is wide: the priors are guesses, and the bounds keep the meaning.
	freedom = 1.25
	// The runs of a deployment share its errors, so each counts for its number to minus this power.
	sharedError = 0.5
	// The extended runs leave more settings unstated, and have about six times the variance.
	extendedWeight = 0.15
)

// A Study is the problem of matching the overheads to published runs, laid out
// around one point. Only its residuals hold measurements.
type Study struct {
	runs      []calibrate.Run
	surrogate *surrogate
	problem   robust.Problem
	free      []engine.Overhead // those with room to move

	start, startResiduals []float64
	jacobian              *mat.Dense
}

// New lays out a study around the overheads' priors, which no fit has moved.
func New(runs []calibrate.Run) *Study { return around(runs, newSurrogate(runs, priors()), priors()) }

func priors() (o engine.Overheads) {
	for i, p := range engine.Parameters() {
		o[i] = p.Prior
	}
	return o
}

func around(runs []calibrate.Run, surrogate *surrogate, start engine.Overheads) *Study {
	s := &Study{runs: runs, surrogate: surrogate}
	s.problem = robust.Problem{Scale: outlierScale, Residuals: s.residuals, Weights: s.weights()}
	for i, p := range engine.Parameters() {
		if p.Low < p.High {
			s.free, s.start = append(s.free, engine.Overhead(i)), append(s.start, start[i])
			s.problem.Parameters = append(s.problem.Parameters, robust.Parameter{Low: p.Low, Prior: p.Prior, High: p.High, Freedom: freedom})
		}
	}
	s.startResiduals, s.jacobian = s.residuals(s.start), s.problem.Jacobian(s.start)
	return s
}

// weights count deployments rather than rows. A figure that magnifies every
// error, as a wait near saturation does, counts for that much less.
func (s *Study) weights() (weights []float64) {
	type stack struct {
		Deployment
		engine  engine.ID
		weights gpu.Precision
	}
	stackOf := func(r calibrate.Run) stack { return stack{DeploymentOf(r), r.Scenario.Engine, r.Scenario.Weights} }
	sizes := map[stack]float64{}
	for _, run := range s.runs {
		sizes[stackOf(run)]++
	}
	for i, run := range s.runs {
		share := math.Pow(sizes[stackOf(run)], -sharedError)
		if isExtended(run) {
			share *= extendedWeight
		}
		if gpuOf(run).OutlierRuns {
			share = 0
		}
		own := run.Weights()
		if run.Scenario.Engine == engine.SGLang && streamInterval(run) > 1 {
			// These servers also look for new requests only every so many steps, which no scenario can state.
			own[calibrate.TTFT] /= 4
		}
		for figure, weight := range own {
			weights = append(weights, share*weight/max(s.surrogate.responses[i].gain(figure), 1))
		}
	}
	return weights
}

func (s *Study) overheads(values []float64) engine.Overheads {
	overheads := s.surrogate.anchor
	for i, overhead := range s.free {
		overheads[overhead] = values[i]
	}
	return overheads
}

func (s *Study) residuals(values []float64) []float64 {
	residuals := make([]float64, 0, len(s.runs)*calibrate.FigureCount)
	for i, predicted := range s.surrogate.predict(s.overheads(values)) {
		errors := s.runs[i].LogErrors(predicted)
		residuals = append(residuals, errors[:]...)
	}
	return residuals
}

// without fits the overheads to all but the given runs.
func (s *Study) without(leftOut []int) engine.Overheads {
	fold := s.problem
	fold.Weights = slices.Clone(fold.Weights)
	for _, i := range leftOut {
		clear(fold.Weights[i*calibrate.FigureCount:][:calibrate.FigureCount])
	}
	values := fold.Improve(s.start, s.startResiduals, s.jacobian)
	for range rounds - 1 {
		// Where the lines are too flat a full step overshoots, so part of it is held back.
		const share = 0.8
		next := fold.Improve(values, s.residuals(values), s.jacobian)
		floats.Scale(1-share, values)
		floats.AddScaled(values, share, next)
	}
	return s.overheads(values)
}

// Fit finds the overheads that best explain all the runs.
func (s *Study) Fit() engine.Overheads {
	overheads := s.without(nil)
	for range anchors - 1 {
		overheads = around(s.runs, newSurrogate(s.runs, overheads), overheads).without(nil)
	}
	return overheads
}

// A Fold says which runs are left out together.
type Fold string

// The folds.
const (
	ByDeployment Fold = "deployment"
	BySource     Fold = "source"
	ByFamily     Fold = "model family"
)

func (f Fold) of(r calibrate.Run) Deployment {
	switch f {
	case BySource:
		return Deployment{Source: r.Source}
	case ByFamily:
		return Deployment{Model: familyOf(r)}
	default:
		return DeploymentOf(r)
	}
}

// CrossValidate replays each run under overheads that were fitted without its
// fold. Every such fit starts from the priors.
func (s *Study) CrossValidate(by Fold) []Outcome {
	folds := partition(s.runs, by.of)
	fitted := make([]*engine.Overheads, len(s.runs))
	inParallel(len(folds), func(_ *calc.Calculator, fold int) {
		overheads := s.without(folds[fold])
		for _, i := range folds[fold] {
			fitted[i] = &overheads
		}
	})
	return predictEach(s.runs, func(run int) *engine.Overheads { return fitted[run] })
}
