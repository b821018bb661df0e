package calibrate

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/robust"
)

const (
	fitRounds = 3
	// A factor stays within these ratios of 1, whatever the runs say.
	maxGPUFactor, maxHostFactor = 4, 8
	// How far clusters differ, as standard deviations of a factor's logarithm. A GPU
	// that is slow at one kind of kernel is mostly slow at all, so a part is common.
	commonSpread, gpuSpread, networkSpread, hostSpread = 0.3, 0.2, 0.4, 0.8
	// Errors beyond outlierScale pull no harder, and each pulls with runWeight,
	// so that it takes several runs that agree to move a factor far.
	outlierScale, runWeight = 0.06, 0.75
	// gaussNewtonSteps reach the solution of a linear problem to a part in a thousand.
	gaussNewtonSteps = 25

	// predictionsPerRun only scales the progress.
	predictionsPerRun = fitRounds*19 + 1
)

// A solution is the best fit, and the linear problem about it. The parameters
// are logarithms: one for each factor, then the part common to the GPU's kernels.
type solution struct {
	problem           robust.Problem
	values            []float64
	around, residuals []float64
	jacobian          *mat.Dense
}

func (t *fitter) solve(runs []Comparison) solution {
	s := solution{problem: t.problem(runs)}
	s.values = s.problem.Priors()
	for range fitRounds {
		s.around = s.values
		s.residuals, s.jacobian = s.problem.Residuals(s.around), s.problem.Jacobian(s.around)
		s.values = s.problem.Improve(s.around, s.residuals, s.jacobian)
	}
	return s
}

// without solves the linear problem again, blind to some of its runs.
func (s solution) without(runs []int) []float64 {
	p := s.problem
	p.Weights = append([]float64(nil), p.Weights...)
	for _, run := range runs {
		clear(p.Weights[run*FigureCount:][:FigureCount])
	}
	return p.Improve(s.around, s.residuals, s.jacobian)
}

func (t *fitter) problem(runs []Comparison) robust.Problem {
	p := robust.Problem{Scale: outlierScale, Steps: gaussNewtonSteps}
	add := func(limit, spread float64) {
		reach := math.Log(limit)
		p.Parameters = append(p.Parameters, robust.Parameter{Low: -reach, High: reach, Freedom: 2 * spread / reach})
	}
	for _, factor := range t.Calibration.Factors() {
		switch {
		case factor.Host:
			add(maxHostFactor, hostSpread)
		case factor.Value == &t.Calibration.Network:
			add(maxGPUFactor, networkSpread)
		default:
			add(maxGPUFactor, gpuSpread)
		}
	}
	add(maxGPUFactor, commonSpread)
	for _, run := range runs {
		for _, weight := range run.Weights() {
			p.Weights = append(p.Weights, runWeight*weight)
		}
	}
	p.Residuals = func(values []float64) (residuals []float64) {
		calibration := t.calibration(values, 1).String()
		for _, run := range runs {
			logErrors := run.LogErrors(t.predict(run.Run, calibration))
			residuals = append(residuals, logErrors[:]...)
		}
		return residuals
	}
	return p
}

// calibration goes a share of the way to the given parameters.
func (t *fitter) calibration(values []float64, strength float64) calc.Calibration {
	c := t.Calibration
	for i, factor := range c.Factors() {
		logFactor := values[i]
		if !factor.Host && factor.Value != &c.Network {
			reach := math.Log(maxGPUFactor)
			logFactor = min(max(logFactor+values[len(values)-1], -reach), reach)
		}
		*factor.Value = math.Exp(strength * logFactor)
	}
	return c
}
