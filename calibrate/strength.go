package calibrate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/robust"
)

const (
	// maxFolds bounds the refits. With more set-ups, each leaves out several.
	maxFolds = 10
	// strengthCost is the gain, as a share of the measurement, that applying all of a
	// fit must bring to left-out runs. Among a few runs, a smaller one is mostly chance.
	strengthCost = 0.01
	// Left-out errors below repeatScatter, that between repeats of a run, hardly count.
	repeatScatter = 0.02
	// runScatter is how far one run typically lies from the others of its deployment.
	runScatter = 0.04
	// The published errors count for so many runs in the width of a range.
	priorRuns = 1.5
)

// A trial is a run's errors, as logarithms, with no calibration and with all of one that never saw it.
type trial struct {
	*Comparison
	none, all [FigureCount]float64
}

func (t trial) logError(figure int, strength float64) float64 {
	return t.none[figure] + strength*(t.all[figure]-t.none[figure])
}

// loss is the weighted mean of the run's errors.
func (t trial) loss(strength float64) float64 {
	var sum, total float64
	for figure, weight := range t.Weights() {
		sum += weight * (math.Hypot(repeatScatter, t.logError(figure, strength)) - repeatScatter)
		total += weight
	}
	return sum / total
}

// weigh sets the strength and the ranges by predicting each set-up from the others.
func (t *fitter) weigh(runs []Comparison, best solution) {
	setups := groupBySetup(runs)
	if len(setups) == 1 {
		t.weighUnchecked(runs)
		return
	}
	trials := t.crossValidate(runs, setups, best)
	t.Strength = bestStrength(trials)
	t.Calibration.Ranges, t.Calibration.Kinds = rangeScales(trials, t.Strength, len(setups)), t.deploymentKinds(runs)
	before, after := 100*medianError(trials, 0), 100*medianError(trials, t.Strength)
	switch {
	case t.Strength > 0:
		t.note("It applies %.0f%% of the best fit. With each run predicted from the others alone, that takes the median error from %.1f%% to %.1f%%.",
			100*t.Strength, before, after)
	case before <= 100*2*runScatter:
		t.note("These runs need no calibration: the median error is %.1f%%, and a fit to some of them predicts the others no better. Every factor stays at 1.", before)
	default:
		t.note("These runs support no calibration: the median error is %.1f%%, but a fit to some of them predicts the others no better. "+
			"Every factor stays at 1. Check that each is described rightly, or add more.", before)
	}
}

// weighUnchecked applies the share of a lone error that scatter does not explain.
func (t *fitter) weighUnchecked(runs []Comparison) {
	trials := make([]trial, len(runs))
	for i := range runs {
		trials[i] = trial{Comparison: &runs[i], none: runs[i].LogErrors(runs[i].Before)}
	}
	e := medianError(trials, 0)
	if e <= runScatter {
		t.note("This run needs no calibration: its error of %.1f%% is within the scatter between runs. Every factor stays at 1.", 100*e)
		return
	}
	t.Strength = math.Round(100*(1-runScatter*runScatter/(e*e))) / 100
	t.note("With one set-up, nothing checks the fit, and it cannot tell one kind of time from another. It applies %.0f%% of it: add runs at other loads and lengths.",
		100*t.Strength)
}

func (t *fitter) note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// groupBySetup keeps repeats together, since one would vouch for another.
func groupBySetup(runs []Comparison) (groups [][]int) {
	for i := range runs {
		g := slices.IndexFunc(groups, func(group []int) bool { return runs[group[0]].Scenario == runs[i].Scenario })
		if g < 0 {
			g, groups = len(groups), append(groups, nil)
		}
		groups[g] = append(groups[g], i)
	}
	return groups
}

func (t *fitter) crossValidate(runs []Comparison, setups [][]int, best solution) (trials []trial) {
	folds := make([][]int, min(len(setups), maxFolds))
	for i, setup := range setups {
		folds[i%len(folds)] = append(folds[i%len(folds)], setup...)
	}
	for _, fold := range folds {
		calibration := t.calibration(best.without(fold), 1).String()
		for _, i := range fold {
			run := &runs[i]
			trials = append(trials, trial{run, run.LogErrors(run.Before), run.LogErrors(t.predict(run.Run, calibration))})
		}
	}
	return trials
}

func bestStrength(trials []trial) (best float64) {
	const steps = 20
	least := math.Inf(1)
	for step := range steps + 1 {
		strength := float64(step) / steps
		cost := strengthCost * strength
		for _, t := range trials {
			cost += t.loss(strength) / float64(len(trials))
		}
		if cost < least {
			best, least = strength, cost
		}
	}
	return best
}

// medianError is of each run's leading figure, as a fraction.
func medianError(trials []trial, strength float64) float64 {
	errors := make([]float64, len(trials))
	for i, t := range trials {
		errors[i] = math.Abs(math.Expm1(t.logError(t.LeadingFigure(), strength)))
	}
	return robust.Median(errors)
}

// reachOf gives half the width of each latency's range, as the logarithm of a ratio.
func reachOf(r calc.Result) Figures {
	half := func(low, high float64) float64 {
		if low <= 0 {
			return 0
		}
		return math.Log(high/low) / 2
	}
	return Figures{TTFTMs: half(r.TTFTLowMs, r.TTFTHighMs), TPOTMs: half(r.TPOTLowMs, r.TPOTHighMs), E2EMs: half(r.E2ELowMs, r.E2EHighMs)}
}

// rangeScales sets the errors of left-out runs against their ranges, and pools
// them with the published errors. A few runs therefore move a range only a little.
func rangeScales(trials []trial, strength float64, setups int) calc.RangeScales {
	const (
		normalReach = 1.28 // of an 80% range, in standard deviations
		wildReaches = 3    // beyond it, one run widens a range no further
	)
	scale := func(figure int) float64 {
		weight := float64(setups) / float64(len(trials))
		squares, count := priorRuns, priorRuns
		for _, t := range trials {
			if reach := t.reach.List()[figure]; reach > 0 && t.Measured.List()[figure] > 0 {
				reaches := min(normalReach*math.Abs(t.logError(figure, strength))/reach, wildReaches)
				squares, count = squares+weight*reaches*reaches, count+weight
			}
		}
		if count == priorRuns {
			return 0
		}
		return math.Round(100*math.Sqrt(squares/count)) / 100
	}
	return calc.RangeScales{TTFT: scale(TTFT), TPOT: scale(TPOT), E2E: scale(E2E)}
}

func (t *fitter) deploymentKinds(runs []Comparison) string {
	kinds := make([]string, len(runs))
	for i, run := range runs {
		kinds[i], _ = t.calculator.DeploymentKind(run.Scenario) // It has been predicted.
	}
	slices.Sort(kinds)
	return strings.Join(slices.Compact(kinds), " ")
}
