package calibrate

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// MaxRuns is the most runs that one calibration takes.
const MaxRuns = 10_000

var errTooManyRuns = fmt.Errorf("there are more than the limit of %d runs", MaxRuns)

// maxFittedRuns of them, spread evenly, are plenty for so few factors.
const maxFittedRuns = 100

// ErrBadFit is the cause of the error for runs that no calibration explains.
// The report beside it shows how near the fit came.
var ErrBadFit = errors.New("these runs do not fit the deployment as described")

// Progress is the state of a fit. The last one has Done set, with Report or Err.
type Progress struct {
	Share  float64 // of the work, from 0 to 1
	Done   bool
	Report Report
	Err    error
}

// Fit calibrates to the file's runs, which must lack nothing: see [File.Missing].
func Fit(c *calc.Calculator, f File) (Report, error) {
	var last Progress
	for progress := range Fitting(c, f) {
		last = progress
	}
	return last.Report, last.Err
}

// Fitting is [Fit], pausing after each prediction so that a page stays responsive.
func Fitting(c *calc.Calculator, f File) iter.Seq[Progress] {
	return func(yield func(Progress) bool) {
		t := fitter{calculator: c, yield: yield, Report: Report{Skipped: slices.Clone(f.Skipped)}}
		err := t.fit(f)
		if !t.stopped {
			yield(Progress{Share: 1, Done: true, Report: t.Report, Err: err})
		}
	}
}

type fitter struct {
	Report
	calculator *calc.Calculator

	yield         func(Progress) bool
	stopped       bool
	done, planned int // predictions
}

func (t *fitter) fit(f File) error {
	if missing := f.Missing(); len(missing) > 0 {
		return &calc.FieldError{Field: missing[0], Message: "the runs do not say; give it"}
	}
	if len(f.Runs) > MaxRuns {
		return errTooManyRuns
	}
	t.planned = 4*len(f.Runs) + min(len(f.Runs), maxFittedRuns)*predictionsPerRun
	for _, run := range f.Runs {
		if err := t.admit(run); err != nil {
			t.Skipped = append(t.Skipped, Skipped{run.Name, err.Error()})
		}
	}
	if t.leaveOutCacheHits(); len(t.Runs) == 0 {
		return errors.New("there is no usable run to calibrate to")
	}
	sample := mfu.Thin(t.Runs, maxFittedRuns)
	best := t.solve(sample)
	t.weigh(sample, best)
	t.Calibration = t.calibration(best.values, t.Strength)
	t.Calibration.Runs = len(t.Runs)
	for _, factor := range t.Calibration.Factors() {
		*factor.Value = math.Round(*factor.Value*1000) / 1000
	}
	calibration := t.Calibration.String()
	for i := range t.Runs {
		t.Runs[i].After = t.predict(t.Runs[i].Run, calibration)
	}
	return t.checkFit()
}

// admit takes a run that can be predicted, on the GPU and engine of the first.
func (t *fitter) admit(run Run) error {
	result, err := t.verify(&run)
	if err != nil || t.stopped {
		return err
	}
	own, _ := t.calculator.BlankCalibration(run.Scenario) // It has been predicted.
	if len(t.Runs) == 0 {
		t.Calibration = own
	}
	switch c, err := t.Calibration, t.calculator.Mismatch(t.Calibration, run.Scenario); {
	case errors.Is(err, calc.ErrOtherCluster):
		return fmt.Errorf("it ran %s on %s, and this calibration is for %s on %s", own.Engine, own.GPU, c.Engine, c.GPU)
	case err != nil:
		return errors.New("its custom GPU has other figures than that of the first run")
	}
	if err := t.checkPrefillTime(run, result); err != nil {
		return err
	}
	for _, assumed := range run.Assumed {
		if !slices.Contains(t.Notes, assumed) {
			t.Notes = append(t.Notes, assumed)
		}
	}
	t.Runs = append(t.Runs, Comparison{Run: run, Before: run.Predicted(result), reach: reachOf(result)})
	return nil
}

// pause reports whether to go on.
func (t *fitter) pause() bool {
	t.stopped = t.stopped || !t.yield(Progress{Share: min(float64(t.done)/float64(t.planned), 1)})
	return !t.stopped
}

func (t *fitter) result(s calc.Scenario, calibration string) (calc.Result, error) {
	if !t.pause() {
		return calc.Result{}, nil
	}
	t.done++
	s.Calibration = calibration
	return t.calculator.Predict(s)
}

// predict is for a run that has been admitted, and so gets an answer.
func (t *fitter) predict(run Run, calibration string) Figures {
	result, _ := t.result(run.Scenario, calibration)
	return run.Predicted(result)
}
