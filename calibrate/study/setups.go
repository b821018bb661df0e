package study

import (
	"cmp"
	"math"
	"path"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/uncertainty"
)

// Setups sums up cross-validated outcomes by deployment and kind.
func Setups(outcomes []Outcome) (setups []uncertainty.Setup) {
	type key struct {
		Deployment
		uncertainty.Traits
	}
	answered := slices.DeleteFunc(slices.Clone(outcomes), func(o Outcome) bool { return o.Err != nil })
	for _, indices := range partition(answered, func(o Outcome) key { return key{DeploymentOf(o.Run), o.Case.Traits} }) {
		setups = append(setups, setupOf(pick(answered, indices)))
	}
	return setups
}

func setupOf(outcomes []Outcome) uncertainty.Setup {
	first := &outcomes[0]
	s := uncertainty.Setup{
		Source: cmp.Or(publishers[first.Source], first.Source), Model: path.Base(first.Scenario.Model), GPU: first.Case.GPU.ID,
		Traits: first.Case.Traits, Runs: len(outcomes),
	}
	s.ActiveB = rounded(s.ActiveB, 1)
	sorted := func(value func(o *Outcome) float64) (values []float64) {
		for i := range outcomes {
			if v := value(&outcomes[i]); !math.IsNaN(v) {
				values = append(values, v)
			}
		}
		slices.Sort(values)
		return values
	}
	span := func(value func(o *Outcome) float64) (low, high float64) {
		values := sorted(value)
		return max(math.Floor(values[0]), 1), max(math.Ceil(values[len(values)-1]), 1)
	}
	s.FewestGPUs, s.MostGPUs = span(func(o *Outcome) float64 { return o.Case.GPUs })
	s.SmallestBatch, s.LargestBatch = span(func(o *Outcome) float64 { return o.Case.Batch })
	s.ShortestInput, s.LongestInput = span(func(o *Outcome) float64 { return o.Case.InputTokens })
	s.SpeedLow, s.SpeedBias, s.SpeedHigh = deciles(sorted((*Outcome).speedError))
	if errors := sorted(func(o *Outcome) float64 { return o.Errors()[calibrate.TTFT] }); len(errors) > 0 {
		s.HasTTFT = true
		s.TTFTLow, s.TTFTBias, s.TTFTHigh = deciles(errors)
	}
	return s
}

// deciles are the first, the fifth and the ninth of sorted errors, in whole per cent.
func deciles(errors []float64) (low, middle, high float64) {
	at := func(p float64) float64 { return rounded(100*stat.Quantile(p, stat.Empirical, errors, nil), 0) }
	return at(0.1), at(0.5), at(0.9)
}

// speedError is that of the figure which best shows the time of a step.
func (o *Outcome) speedError() float64 {
	errors := o.Errors()
	errors[calibrate.Throughput] = 1/(1+errors[calibrate.Throughput]) - 1
	for _, figure := range []int{calibrate.TPOT, calibrate.E2E, calibrate.Throughput} {
		if !math.IsNaN(errors[figure]) {
			return errors[figure]
		}
	}
	return errors[calibrate.TTFT]
}

func pick[T any](items []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = items[index]
	}
	return picked
}
