package study

import (
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/uncertainty"
)

const (
	// tail is the share of the runs seen that a range leaves out on each side. It is
	// under a tenth, since deployments that were not seen stray further.
	tail = 0.09
	// rangeParts is into how many parts the folds are dealt to test the ranges.
	rangeParts = 10
)

// figureOf gives each latency's index among a run's figures.
var figureOf = [uncertainty.Latencies]int{uncertainty.TTFT: calibrate.TTFT, uncertainty.TPOT: calibrate.TPOT, uncertainty.E2E: calibrate.E2E}

// A judged outcome knows its surroundings among the runs outside its fold.
type judged struct {
	*Outcome
	around uncertainty.Surroundings
	fold   int
}

// judge takes the errors of other folds from byDeployment, which lists the same runs.
func judge(outcomes, byDeployment []Outcome, by Fold) (list []judged) {
	folds := partition(outcomes, func(o Outcome) Deployment { return by.of(o.Run) })
	setups := make([][]uncertainty.Setup, len(folds))
	for fold, indices := range folds {
		setups[fold] = Setups(pick(byDeployment, indices))
	}
	list = make([]judged, len(outcomes))
	for fold, indices := range folds {
		others := uncertainty.NewEvidence(slices.Concat(slices.Concat(setups[:fold]...), slices.Concat(setups[fold+1:]...)))
		for _, i := range indices {
			c := &outcomes[i].Case
			list[i] = judged{&outcomes[i], others.Vicinity(&c.GPU, &c.Traits).Around(c.Sizes), fold}
		}
	}
	return list
}

// excess is how far a measured latency lies below and above the range that some
// reaches give, as logarithms of ratios. Both are NaN if it was not measured.
func (o *Outcome) excess(latency uncertainty.Latency, reaches [uncertainty.Latencies]uncertainty.Reach) uncertainty.Reach {
	r := o.Result
	r.SetRanges(reaches, o.Rhythms)
	ms := [...][3]float64{{r.TTFTLowMs, r.TTFTMs, r.TTFTHighMs}, {r.TPOTLowMs, r.TPOTMs, r.TPOTHighMs}, {r.E2ELowMs, r.E2EMs, r.E2EHighMs}}[latency]
	measured := ms[1] / (1 + o.Errors()[figureOf[latency]]) // A median or a batch's time has the mean's range, in proportion.
	return uncertainty.Reach{Below: math.Log(ms[0] / measured), Above: math.Log(measured / ms[2])}
}

// needed is the reach at which the range would just hold the measurement, and
// is negative on a side that needs none.
func (o *Outcome) needed(latency uncertainty.Latency) uncertainty.Reach {
	const corrections = 4 // Rhythms take on half of a reach, so each halves what is missing.
	needed := o.excess(latency, [uncertainty.Latencies]uncertainty.Reach{})
	for range corrections {
		reach := uncertainty.Reach{Below: max(needed.Below, 0), Above: max(needed.Above, 0)}
		missing := o.excess(latency, [...]uncertainty.Reach{reach, reach, reach})
		needed = uncertainty.Reach{Below: reach.Below + missing.Below, Above: reach.Above + missing.Above}
	}
	return needed
}

// Ranges fits the causes of error to outcomes whose deployments were left out.
func Ranges(byDeployment []Outcome) uncertainty.Causes {
	return fitCauses(judge(byDeployment, byDeployment, ByDeployment))
}

func fitCauses(list []judged) uncertainty.Causes {
	causes := slices.Clone(uncertainty.Fitted())
	for latency := range uncertainty.Latencies {
		var below, above quantileFit
		for _, j := range list {
			if needed := j.needed(latency); j.Err == nil && !math.IsNaN(needed.Above) {
				low, high := j.Case.Doubts(&j.around, latency)
				below.add(&low, needed.Below)
				above.add(&high, needed.Above)
			}
		}
		for i := range causes {
			low, high := causes[i].Reaches(latency)
			below.reaches, above.reaches = append(below.reaches, low), append(above.reaches, high)
		}
		below.solve(causes)
		above.solve(causes)
	}
	return causes
}

// A quantileFit finds the reaches of one side of a range by quantile regression.
type quantileFit struct {
	reaches []*float64
	samples []sample
}

type sample struct {
	doubts           uncertainty.Doubts
	needed, variance float64
}

func (f *quantileFit) add(doubts *uncertainty.Doubts, needed float64) {
	f.samples = append(f.samples, sample{doubts: *doubts, needed: needed})
}

// solve descends one cause at a time from a fixed start, in ever smaller steps.
func (f *quantileFit) solve(causes uncertainty.Causes) {
	const start, firstStep, lastStep = 0.05, 0.08, 0.002
	for i, reach := range f.reaches {
		value := start
		if causes[i].Assumed {
			value = *reach
		}
		*reach = 0
		f.set(i, value)
	}
	for step := firstStep; step > lastStep; step /= 2 {
		for moved := true; moved; {
			moved = false
			for i := range causes {
				moved = (!causes[i].Assumed && f.improve(i, step)) || moved
			}
		}
	}
	for _, reach := range f.reaches {
		*reach = rounded(*reach, 3)
	}
}

func (f *quantileFit) improve(cause int, step float64) bool {
	const negligible, least = 1e-6, 0.03 // No cause is let vanish for want of runs that show it.
	now := *f.reaches[cause]
	loss := f.loss(cause, now)
	for _, next := range []float64{now + step, max(now-step, least)} {
		if f.loss(cause, next) < loss-negligible {
			f.set(cause, next)
			return true
		}
	}
	return false
}

func (f *quantileFit) set(cause int, reach float64) {
	change := reach*reach - *f.reaches[cause]**f.reaches[cause]
	for i := range f.samples {
		s := &f.samples[i]
		s.variance += change * s.doubts[cause] * s.doubts[cause]
	}
	*f.reaches[cause] = reach
}

// loss is the pinball loss if one cause had another reach.
func (f *quantileFit) loss(cause int, reach float64) (sum float64) {
	change := reach*reach - *f.reaches[cause]**f.reaches[cause]
	for i := range f.samples {
		s := &f.samples[i]
		excess := s.needed - math.Sqrt(max(s.variance+change*s.doubts[cause]*s.doubts[cause], 0))
		sum += max((1-tail)*excess, -tail*excess)
	}
	return sum
}

// cover gives each outcome ranges that were made without its fold, and notes whether they hold it.
func cover(outcomes, byDeployment []Outcome, by Fold) {
	training, tested := judge(byDeployment, byDeployment, ByDeployment), judge(outcomes, byDeployment, by)
	inParallel(rangeParts, func(_ *calc.Calculator, part int) {
		var others []judged
		for i, j := range tested {
			if j.fold%rangeParts != part {
				others = append(others, training[i])
			}
		}
		causes := fitCauses(others)
		for _, j := range tested {
			if j.fold%rangeParts == part {
				j.cover(causes)
			}
		}
	})
}

func (j *judged) cover(causes uncertainty.Causes) {
	var reaches [uncertainty.Latencies]uncertainty.Reach
	for latency := range uncertainty.Latencies {
		reaches[latency] = causes.Reach(&j.Case, &j.around, latency)
	}
	for latency := range uncertainty.Latencies {
		excess := j.excess(latency, reaches)
		j.Covered[figureOf[latency]] = excess.Below <= 0 && excess.Above <= 0
	}
	j.Result.SetRanges(reaches, j.Rhythms)
}

func rounded(x float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(x*scale)/scale + 0 // Adding 0 turns -0 into 0.
}
