package study

import (
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/robust"
)

const (
	calibrationRuns = 3
	minOtherRuns    = 3
)

// A Gain is what calibrating on three runs of a deployment does for its others:
// their median error in per cent, end to end or else in throughput.
type Gain struct {
	Deployment
	Engine        engine.ID
	Runs          int // the others
	Before, After float64
	Refused       bool // as a bad fit, which leaves the error as it was

	// Of their latencies, the per cent inside the likely range, and its mean width
	// after calibrating as a share of that before.
	Covered, Width float64
}

// Gains calibrates each deployment that has enough runs on three of them, evenly
// spaced in its source's order. It starts from overheads that never saw the deployment.
func Gains(crossValidated []Outcome) ([]Gain, error) {
	var gains []Gain
	for _, indices := range partition(crossValidated, func(o Outcome) Gain { return Gain{Deployment: DeploymentOf(o.Run), Engine: o.Scenario.Engine} }) {
		if len(indices) < calibrationRuns+minOtherRuns {
			continue
		}
		var outcomes []Outcome
		for _, i := range indices {
			outcomes = append(outcomes, crossValidated[i])
		}
		gains = append(gains, calibrated(outcomes))
	}
	return gains, nil
}

func calibrated(outcomes []Outcome) Gain {
	first := outcomes[0]
	var file calibrate.File
	for k, count := calibrationRuns-1, len(outcomes); k >= 0; k-- {
		i := (2*k + 1) * count / (2 * calibrationRuns)
		file.Runs, outcomes = append(file.Runs, outcomes[i].Run), slices.Delete(outcomes, i, i+1)
	}
	calculator := &calc.Calculator{Overheads: first.Overheads}
	report, err := calibrate.Fit(calculator, file)
	gain := Gain{Deployment: DeploymentOf(first.Run), Engine: first.Scenario.Engine, Runs: len(outcomes), Before: overallError(outcomes), Refused: err != nil}
	_, widthBefore := coverage(outcomes)
	for i := range outcomes {
		if o := &outcomes[i]; !gain.Refused {
			o.Scenario.Calibration = report.Calibration.String()
			o.Result, o.Err = calculator.Predict(o.Scenario)
		}
	}
	covered, width := coverage(outcomes)
	gain.After, gain.Covered, gain.Width = overallError(outcomes), rounded(100*covered, 0), rounded(width/widthBefore, 2)
	return gain
}

// coverage gives the share of the measured latencies that are inside their range, and its mean width as a logarithm.
func coverage(outcomes []Outcome) (covered, width float64) {
	count := 0.0
	for _, o := range outcomes {
		for _, figure := range []int{calibrate.TTFT, calibrate.TPOT, calibrate.E2E} {
			metric := calc.MustMetric(calibrate.FigureNames()[figure])
			low, high := metric.Range(&o.Result)
			if e := o.Errors()[figure]; e > -1 && low > 0 {
				// A median or a batch's time has the range of the mean, in proportion.
				if measured := metric.Of(&o.Result) / (1 + e); low <= measured && measured <= high {
					covered++
				}
				count, width = count+1, width+math.Log(high/low)
			}
		}
	}
	if count == 0 {
		return 1, 1
	}
	return covered / count, width / count
}

// overallError takes from each run the most inclusive figure that it has.
func overallError(outcomes []Outcome) float64 {
	var errors []float64
	for _, o := range outcomes {
		errors = append(errors, 100*math.Abs(o.Errors()[o.LeadingFigure()]))
	}
	return rounded(robust.Median(errors), 1)
}

// Harmless reports whether the error fell, or rose by half a point at most.
func (g Gain) Harmless() bool { return g.After <= g.Before+0.5 }

// Enough reports whether the error at least halved, or ended under 2.5%.
func (g Gain) Enough() bool { return g.After <= g.Before/2 || g.After < 2.5 }
