package plan_test

import (
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/plan"
)

func TestEachFitIsTheWidestAndTheLongest(t *testing.T) {
	c := new(calc.Calculator)
	fits, err := plan.Rig{Scenario: calc.Scenario{GPU: "rtx-4090"}}.Fits(c)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]gpu.Precision{}
	for i, fit := range fits {
		s := fit.Scenario
		got[s.Model] = s.Weights
		longer := s
		longer.MaxModelLen += 1024
		if !c.Advisable(s) || s.MaxModelLen < fit.Model.ContextTokens && c.Advisable(longer) || i > 0 && fit.Params > fits[i-1].Params {
			t.Errorf("%s is out of order, or does not hold just that context", s.Fragment())
		}
	}
	for id, want := range map[string]gpu.Precision{"llama-3.1-8b": gpu.BF16, "qwen3-14b": gpu.FP8, "qwen3-32b": gpu.INT4, "gpt-oss-20b": gpu.MXFP4, "llama-3.3-70b": ""} {
		if got[id] != want {
			t.Errorf("%s fits as %q, want %q", id, got[id], want)
		}
	}
}

func TestARigUsesEveryGPU(t *testing.T) {
	for _, gpus := range []int{3, 6, 16} {
		fits, err := plan.Rig{GPUs: gpus}.Fits(new(calc.Calculator), "llama-3.3-70b")
		if err != nil || len(fits) != 1 || fits[0].Result.GPUs != gpus {
			t.Errorf("%d GPUs: got %d fits, %v", gpus, len(fits), err)
		}
	}
}

func BenchmarkRig(b *testing.B) {
	for b.Loop() {
		if _, err := (plan.Rig{GPUs: 8}).Fits(new(calc.Calculator)); err != nil {
			b.Fatal(err)
		}
	}
}
