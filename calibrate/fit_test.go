package calibrate

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/refdata"
)

// runOn is the run that a cluster with the given calibration would measure.
func runOn(t *testing.T, cluster calc.Calibration, users, inputTokens int) Run {
	t.Helper()
	run := Run{Name: fmt.Sprint(users, " users"), Scenario: calc.Scenario{
		Model: "qwen3-14b", GPU: "h100-sxm", TP: 2, Concurrency: users, Requests: 10 * users,
		InputTokens: inputTokens, OutputTokens: 200, LengthSpread: 0.2,
	}}
	measured := run.Scenario
	measured.Calibration = cluster.String()
	result, err := calc.Predict(measured)
	if err != nil {
		t.Fatal(err)
	}
	run.Measured = run.Predicted(result)
	return run
}

func TestFitRecoversASlowerCluster(t *testing.T) {
	cluster := calc.NewCalibration("h100-sxm", "vllm")
	cluster.Weights, cluster.Compute, cluster.Sequence = 1.25, 1.15, 3
	report, err := Fit(new(calc.Calculator), File{Runs: []Run{runOn(t, cluster, 2, 500), runOn(t, cluster, 16, 4000), runOn(t, cluster, 128, 500)}})
	if err != nil {
		t.Fatal(err)
	}
	unseen := runOn(t, cluster, 48, 1500)
	before := unseen.Errors(runOn(t, calc.NewCalibration("h100-sxm", "vllm"), 48, 1500).Measured)[E2E]
	after := unseen.Errors(runOn(t, report.Calibration, 48, 1500).Measured)[E2E]
	if before > -0.1 || math.Abs(after) > 0.025 {
		t.Errorf("the error on an unseen run went from %.3f to %.3f", before, after)
	}
}

func TestFitHandlesRanksSpeculationSeparatePrefillAndTails(t *testing.T) {
	slow := calc.NewCalibration("h200-sxm", "sglang")
	slow.Weights, slow.Compute, slow.Attention = 1.3, 1.3, 1.3
	s := calc.Scenario{
		Model: "qwen3-30b-a3b", GPU: slow.GPU, Engine: slow.Engine, TP: 1, DP: 2, EP: 2, PrefillReplicas: 1, Speculation: "eagle", AcceptedTokens: 2.2,
		InputTokens: 800, InputP99: 3000, OutputTokens: 100, OutputP99: 400,
	}
	var f File
	for _, s.Concurrency = range []int{2, 8, 32} {
		s.Requests, s.Calibration = 4*s.Concurrency, slow.String()
		result, err := calc.Predict(s)
		if s.Calibration = ""; err != nil {
			t.Fatal(err)
		}
		f.Runs = append(f.Runs, Run{Scenario: s, Measured: new(Run).Predicted(result)})
	}
	report, err := Fit(new(calc.Calculator), f)
	if err != nil || len(report.Runs) != 3 {
		t.Fatal(err, report.Skipped)
	}
	for _, run := range report.Runs {
		if before, after := run.Errors(run.Before)[E2E], run.Errors(run.After)[E2E]; math.Abs(after) > math.Abs(before)/3 {
			t.Errorf("%d users: from %.3f to %.3f", run.Scenario.Concurrency, before, after)
		}
	}
}

func neutral() calc.Calibration { return calc.NewCalibration("h100-sxm", "vllm") }

// slowed is a run whose times are all so many times the prediction.
func slowed(run Run, by float64) Run {
	m := run.Measured
	run.Measured = Figures{by * m.TTFTMs, by * m.TPOTMs, by * m.E2EMs, m.OutputTPS / by}
	return run
}

// scattered is three runs at rising loads, each slowed by its own ratio.
func scattered(t *testing.T, by [3]float64) (f File) {
	t.Helper()
	for i, users := range []int{2, 16, 64} {
		f.Runs = append(f.Runs, slowed(runOn(t, neutral(), users, 1000), by[i]))
	}
	return f
}

func TestOnlyWhatLeftOutRunsSupportIsApplied(t *testing.T) {
	for name, test := range map[string]struct {
		by          [3]float64
		least, most float64 // of the change to an unseen run
		note        string
	}{
		"exact":          {[3]float64{1, 1, 1}, 0, 0, "need no calibration"},
		"scatter":        {[3]float64{1.03, 0.97, 1.02}, 0, 0, "need no calibration"},
		"one odd run":    {[3]float64{1, 1.25, 1}, 0, 0, "need no calibration"},
		"one wild run":   {[3]float64{1, 50, 1}, 0, 0, "hardly count: 16 users"},
		"runs at odds":   {[3]float64{1.2, 0.8, 1.15}, 0, 0.05, "calibration"},
		"a bias":         {[3]float64{1.2, 1.23, 1.19}, 0.17, 0.24, "of the best fit"},
		"half the speed": {[3]float64{2, 2.05, 1.95}, 0.9, 1.1, "applies 100%"},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := Fit(new(calc.Calculator), scattered(t, test.by))
			if err != nil {
				t.Fatal(err)
			}
			unseen := runOn(t, neutral(), 32, 1000)
			moved := unseen.Errors(runOn(t, report.Calibration, 32, 1000).Measured)[E2E]
			if moved < test.least || moved > test.most || !strings.Contains(strings.Join(report.Notes, " "), test.note) {
				t.Errorf("an unseen run moved by %.3f: %q", moved, report.Notes)
			}
		})
	}
}

func TestRepeatsDoNotVouchForEachOther(t *testing.T) {
	run := slowed(runOn(t, neutral(), 8, 1000), 1.2)
	report, err := Fit(new(calc.Calculator), File{Runs: []Run{run, run, run}})
	if err != nil || report.Strength == 0 || report.Calibration.Ranges != (calc.RangeScales{}) || !strings.Contains(report.Notes[0], "one set-up") {
		t.Errorf("%v: %+v, %q", err, report.Calibration, report.Notes)
	}
}

func TestRangesFollowTheRuns(t *testing.T) {
	width := func(s calc.Scenario, f File) float64 {
		before, _ := calc.Predict(s)
		report, err := Fit(new(calc.Calculator), f)
		s.Calibration = report.Calibration.String()
		after, _ := calc.Predict(s)
		if err != nil || !after.Calibrated {
			t.Fatal(err, after.Warnings)
		}
		return math.Log(after.E2EHighMs/after.E2ELowMs) / math.Log(before.E2EHighMs/before.E2ELowMs)
	}
	s, three := runOn(t, neutral(), 32, 1000).Scenario, scattered(t, [3]float64{1, 1, 1})
	many := File{Runs: slices.Clone(three.Runs)}
	for users := 3; users < 12; users++ {
		many.Runs = append(many.Runs, runOn(t, neutral(), users, 300))
	}
	other := s
	other.Model = "llama-3.1-8b"
	few, more, atOdds, elsewhere := width(s, three), width(s, many), width(s, scattered(t, [3]float64{1.25, 0.8, 1.2})), width(other, many)
	if !(more < few && few < 0.8 && few > 0.4 && atOdds > 1 && math.Abs(elsewhere-1) < 1e-9) {
		t.Errorf("widths: %.2f after 3 runs, %.2f after 12, %.2f after runs at odds, %.2f for another model", few, more, atOdds, elsewhere)
	}
}

func TestABadFitIsRefused(t *testing.T) {
	if _, err := Fit(new(calc.Calculator), scattered(t, [3]float64{50, 50, 50})); !errors.Is(err, ErrBadFit) {
		t.Errorf("50 times too slow: %v", err)
	}
	disaggregated := referenceRuns(t, "bad-fit")
	for _, tp := range []int{1, 2, 4, 8} {
		_, err := Fit(new(calc.Calculator), disaggregated.Filled(calc.Scenario{GPU: "h200-sxm", TP: tp, Engine: "sglang"}))
		if !errors.Is(err, ErrBadFit) {
			t.Errorf("separate prefill, taken as TP %d: %v", tp, err)
		}
	}
}

func TestRunsThatHitThePrefixCacheAreLeftOut(t *testing.T) {
	f := referenceRuns(t, "prefix-reuse")
	report, err := Fit(new(calc.Calculator), f.Filled(calc.Scenario{Model: "qwen3-32b", GPU: "b200", TP: 8}))
	if err != nil || len(report.Runs) != 1 || report.Runs[0].Scenario.InputTokens != 1024 || report.Calibration.Compute < 0.85 {
		t.Fatalf("%v: %d runs give %+v", err, len(report.Runs), report.Calibration)
	}
	if reason := report.Skipped[0].Reason; !strings.Contains(reason, "prefix cache on about 8192 of its 15000") {
		t.Error(reason)
	}

	fast, sweep := neutral(), File{}
	fast.Compute = 0.85
	for _, tokens := range []int{1000, 2000, 4000} {
		run := runOn(t, fast, 8, tokens)
		run.RepeatsPrompts = true
		sweep.Runs = append(sweep.Runs, run)
	}
	instant := runOn(t, neutral(), 1, 30_000)
	instant.Measured = Figures{TTFTMs: 40}
	// A quick hand-over between pools is no cache hit.
	pools := runOn(t, fast, 1, 100)
	pools.Scenario.PrefillReplicas = 1
	sweep.Runs = append(sweep.Runs, instant, pools)
	if report, err = Fit(new(calc.Calculator), sweep); err != nil || len(report.Skipped) != 1 || !strings.Contains(report.Skipped[0].Reason, "at their peak") {
		t.Errorf("a fast cluster and one cached prompt: %v, %+v", err, report.Skipped)
	}
}

func referenceRuns(t *testing.T, folder string) (f File) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(refdata.Path(t, "reports", "results", folder), "*"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err = errors.Join(err, f.Read(filepath.Base(path), data)); err != nil {
			t.Fatal(err)
		}
	}
	return f
}

func TestFitLeavesOutWhatItCannotUse(t *testing.T) {
	good := runOn(t, calc.NewCalibration("h100-sxm", "vllm"), 4, 100)
	elsewhere, tooLarge := good, good
	elsewhere.Scenario.GPU, tooLarge.Scenario.Model = "b200", "llama-3.1-405b"
	report, err := Fit(new(calc.Calculator), File{Runs: []Run{good, elsewhere, tooLarge}})
	if err != nil || report.Calibration.Runs != 1 || len(report.Skipped) != 2 ||
		!strings.Contains(report.Skipped[0].Reason, "b200") || !strings.Contains(report.Skipped[1].Reason, "does not fit") {
		t.Errorf("%v: %+v", err, report)
	}
	good.Scenario.GPU = ""
	if _, err := Fit(new(calc.Calculator), File{Runs: []Run{good}}); err == nil || !strings.HasPrefix(err.Error(), "gpu:") {
		t.Errorf("without a GPU: %v", err)
	}
}

func TestFittingStopsWhenAsked(t *testing.T) {
	file := File{Runs: []Run{runOn(t, calc.NewCalibration("h100-sxm", "vllm"), 4, 100)}}
	for progress := range Fitting(new(calc.Calculator), file) {
		if progress.Done {
			t.Fatal("it finished without pausing")
		}
		if progress.Share > 0.1 {
			break // The runtime panics if Fitting yields again.
		}
	}
}
