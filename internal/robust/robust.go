// Package robust fits a few bounded parameters to residuals that have outliers.
package robust

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Median is the middle of at least one value, or the mean of the middle two.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// A Parameter stays strictly between Low and High and is drawn towards Prior.
type Parameter struct {
	Low, Prior, High float64
	// Freedom is the prior's standard deviation in the logit of the value's
	// place between the bounds. Near the middle, 1 is a quarter of their span.
	Freedom float64
}

func (p Parameter) logit(value float64) float64 { return math.Log((value - p.Low) / (p.High - value)) }

func (p Parameter) value(logit float64) float64 { return p.Low + (p.High-p.Low)/(1+math.Exp(-logit)) }

// slope is the derivative of the value by its logit.
func (p Parameter) slope(value float64) float64 {
	return (value - p.Low) * (p.High - value) / (p.High - p.Low)
}

// A Problem is to minimise the priors' penalties plus the sum of
// weight × (√(1 + (residual/Scale)²) − 1), the soft L1 loss.
type Problem struct {
	Parameters []Parameter
	Residuals  func(values []float64) []float64
	Weights    []float64 // one for each residual
	Scale      float64   // residuals beyond it count as outliers

	// Steps is how many Gauss-Newton steps follow each linearisation. The default
	// gets all that it can from one, which pays where residuals take long to find.
	Steps int
}

// Priors returns the values that a fit starts from.
func (p Problem) Priors() []float64 {
	values := make([]float64, len(p.Parameters))
	for i, parameter := range p.Parameters {
		values[i] = parameter.Prior
	}
	return values
}

// Solve linearises the residuals so many times. Later rounds take a shrinking
// share of their step, which averages out the noise of a simulation where a
// line search would stop at it.
func (p Problem) Solve(rounds int) []float64 {
	values := p.Priors()
	for round := range rounds {
		next := p.Improve(values, p.Residuals(values), p.Jacobian(values))
		share := min(3/float64(round+2), 1)
		floats.Scale(1-share, values)
		floats.AddScaled(values, share, next)
	}
	return values
}

// Jacobian has a row for each residual and a column for each parameter. Its
// differences are wide, so that they step over the small jumps of a simulation.
func (p Problem) Jacobian(values []float64) *mat.Dense {
	const reach = 0.15 // of a parameter's freedom
	jacobian := mat.NewDense(len(p.Weights), len(values), nil)
	for j, parameter := range p.Parameters {
		below, above := slices.Clone(values), slices.Clone(values)
		below[j] = parameter.value(parameter.logit(values[j]) - reach*parameter.Freedom)
		above[j] = parameter.value(parameter.logit(values[j]) + reach*parameter.Freedom)
		low, high := p.Residuals(below), p.Residuals(above)
		for i := range low {
			jacobian.Set(i, j, (high[i]-low[i])/(above[j]-below[j]))
		}
	}
	return jacobian
}

// Improve solves the problem as it would be if the residuals were linear about
// values, by Gauss-Newton steps on reweighted least squares.
func (p Problem) Improve(values, residuals []float64, jacobian *mat.Dense) []float64 {
	const defaultSteps, maxLogitStep, settled = 60, 0.5, 2e-3
	next := slices.Clone(values)
	rows := p.linearise(values, residuals, jacobian)
	for range cmp.Or(p.Steps, defaultSteps) {
		step, ok := p.newtonStep(rows, next)
		if !ok {
			break // The priors make this impossible for finite residuals.
		}
		for j, parameter := range p.Parameters {
			next[j] = parameter.value(parameter.logit(next[j]) - min(max(step[j], -maxLogitStep), maxLogitStep))
		}
		if floats.Norm(step, math.Inf(1)) < settled {
			break
		}
	}
	return next
}

// A row is a residual as a linear function of the parameters that move it.
type row struct {
	weight, intercept float64
	columns           []int
	derivatives       []float64
}

func (p Problem) linearise(values, residuals []float64, jacobian *mat.Dense) (rows []row) {
	columns, derivatives := make([]int, 0, len(values)), make([]float64, 0, len(values))
	for i, weight := range p.Weights {
		if weight == 0 {
			continue
		}
		columns, derivatives = columns[:0], derivatives[:0]
		intercept := residuals[i]
		for j, derivative := range jacobian.RawRowView(i) {
			if derivative != 0 {
				columns, derivatives = append(columns, j), append(derivatives, derivative)
				intercept -= derivative * values[j]
			}
		}
		rows = append(rows, row{weight, intercept, slices.Clone(columns), slices.Clone(derivatives)})
	}
	return rows
}

// newtonStep is what to take from the logit of each value.
func (p Problem) newtonStep(rows []row, values []float64) (step []float64, ok bool) {
	n := len(values)
	curvature, gradient := make([]float64, n*n), make([]float64, n)
	for _, r := range rows {
		residual := r.intercept
		for k, j := range r.columns {
			residual += r.derivatives[k] * values[j]
		}
		weight := r.weight / (p.Scale * math.Sqrt(p.Scale*p.Scale+residual*residual))
		for k, j := range r.columns {
			weighted, upper := weight*r.derivatives[k], curvature[j*n:][:n]
			gradient[j] += weighted * residual
			for l, column := range r.columns[k:] {
				upper[column] += weighted * r.derivatives[k+l]
			}
		}
	}
	for j, parameter := range p.Parameters { // From values to logits, with the priors.
		slope, stiffness := parameter.slope(values[j]), 1/(parameter.Freedom*parameter.Freedom)
		for l := j; l < n; l++ {
			curvature[j*n+l] *= slope * p.Parameters[l].slope(values[l])
		}
		curvature[j*n+j] += stiffness
		gradient[j] = gradient[j]*slope + stiffness*(parameter.logit(values[j])-parameter.logit(parameter.Prior))
	}
	return gradient, solveSymmetric(curvature, gradient)
}
