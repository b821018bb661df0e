package study

import (
	"math"
	"slices"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/robust"
)

// madeUpRuns are three deployments of three runs each, as some overheads predict them.
func madeUpRuns(overheads engine.Overheads) (runs []calibrate.Run) {
	for _, preset := range []string{"llama-3.1-8b", "qwen3-14b", "phi-4"} {
		for _, users := range []int{1, 8, 32} {
			run := calibrate.Run{Source: preset, Scenario: calc.Scenario{Model: preset, Concurrency: users, LengthSpread: 0.2, Requests: 4 * users}}
			run.Measured = run.Predicted(Predict([]calibrate.Run{run}, overheads)[0].Result)
			runs = append(runs, run)
		}
	}
	return runs
}

// Each study is made anew from its measurements, so a fold that started from a
// fit to all of them, or took its weights or slopes there, would move.
func TestAFoldIsBlindToItsOwnRuns(t *testing.T) {
	runs := madeUpRuns(priors())
	slower := slices.Clone(runs)
	for i := range 3 {
		slower[i].Measured.TPOTMs *= 1.3
		slower[i].Measured.E2EMs *= 1.3
	}
	before, after := New(runs), New(slower)
	if before.Fit() == after.Fit() {
		t.Fatal("the slower deployment did not move the whole fit")
	}
	for _, by := range []Fold{ByDeployment, BySource, ByFamily} {
		was, is := before.CrossValidate(by), after.CrossValidate(by)
		if *was[0].Overheads != *is[0].Overheads || was[0].Result.TPOTMs != is[0].Result.TPOTMs {
			t.Errorf("by %s, the slower deployment moved its own prediction", by)
		}
		if is[3].Result.TPOTMs <= was[3].Result.TPOTMs {
			t.Errorf("by %s, the slower deployment did not move the others' predictions", by)
		}
	}
}

// The embedded values were fitted to every run, so no fold may depend on them.
func TestAFoldWithNothingToLearnFromKeepsThePriors(t *testing.T) {
	only := madeUpRuns(engine.Fitted())[:3]
	for i, value := range New(only).CrossValidate(ByDeployment)[0].Overheads {
		if p := engine.Parameters()[i]; math.Abs(value-p.Prior) > 1e-9*(p.High-p.Low) {
			t.Errorf("%s is %v, where its prior is %v", p.Name, value, p.Prior)
		}
	}
}

func TestAFitFindsTheOverheadsBehindItsRuns(t *testing.T) {
	truth := priors()
	truth[engine.SmallGEMMScale], truth[engine.SustainedScale], truth[engine.WakeMs] = 1.12, 1.2, 6
	runs := madeUpRuns(truth)
	before, after := score(Predict(runs, priors()), calibrate.E2E), score(Predict(runs, New(runs).Fit()), calibrate.E2E)
	if before.Median < 6 || after.Median > 1 {
		t.Errorf("the error goes from %v%% to %v%%", before.Median, after.Median)
	}
}

func TestTheSurrogateAgreesWithTheReplay(t *testing.T) {
	var runs []calibrate.Run
	for i, run := range publishedRuns(t) {
		if i%10 == 0 {
			runs = append(runs, run)
		}
	}
	estimates := newSurrogate(runs, priors()).predict(engine.Fitted())
	gaps := map[int][]float64{}
	for i, o := range Predict(runs, engine.Fitted()) {
		replayed := calibrate.Run{Measured: o.Predicted(o.Result)}
		for figure, e := range replayed.LogErrors(estimates[i]) {
			gaps[figure] = append(gaps[figure], math.Abs(e))
		}
	}
	for figure, limit := range map[int]float64{calibrate.TTFT: 0.05, calibrate.TPOT: 0.015, calibrate.E2E: 0.015, calibrate.Throughput: 0.015} {
		if gap := robust.Median(gaps[figure]); gap > limit {
			t.Errorf("%s differs by a median of %.1f%%", calibrate.FigureNames()[figure], 100*gap)
		}
	}
}

func TestARefusalCountsAsWhollyWrong(t *testing.T) {
	refused := calibrate.Run{Scenario: calc.Scenario{Model: "llama-3.1-405b"}, Measured: calibrate.Figures{TPOTMs: 20}}
	if s := score(Predict([]calibrate.Run{refused}, engine.Fitted()), calibrate.TPOT); s.Cases != 1 || s.Median != 100 {
		t.Errorf("%+v", s)
	}
}

func TestFamiliesSpanGenerationsAndSpellings(t *testing.T) {
	for name, want := range map[string]string{
		"meta-llama/Meta-Llama-3-8B": "llama", "codellama/CodeLlama-34b-Instruct-hf": "llama", "meta-llama/Llama-4-Scout-17B-16E": "llama",
		"Qwen/Qwen3.5-27B": "qwen", "Qwen/Qwen2.5-7B": "qwen", "mistralai/Mixtral-8x7B-v0.1": "mistral", "nvidia/NVIDIA-Nemotron-3-Nano": "nemotron",
	} {
		if got := familyOf(calibrate.Run{Scenario: calc.Scenario{Model: name}}); got != want {
			t.Errorf("%s is of %q, want %q", name, got, want)
		}
	}
}
