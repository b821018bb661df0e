package engine

import (
	"math"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

func TestVersionsChangeTheRules(t *testing.T) {
	for version, want := range map[string]struct {
		prefillFirst, async bool
		utilization         float64
	}{
		"0.6.3":       {true, false, 0.9},
		"0.8":         {false, false, 0.9},
		"0.13.9":      {false, false, 0.9},
		"v0.14.0rc1":  {false, true, 0.9},
		"0.22.0.post": {false, true, 0.92},
		"1":           {false, true, 0.92},
		"":            {false, true, 0.92},
	} {
		e, err := Lookup(VLLM, version)
		if err != nil || e.PrefillFirst != want.prefillFirst || e.Async != want.async || e.utilization != want.utilization {
			t.Errorf("%q: %+v, %v", version, e, err)
		}
	}
	for _, version := range []string{"latest", "-1.2", "."} {
		if _, err := Lookup(VLLM, version); err == nil {
			t.Errorf("%q is accepted", version)
		}
	}
}

func TestDefaults(t *testing.T) {
	for _, test := range []struct {
		engine      ID
		gpu         string
		offline     bool
		given, want Limits
	}{
		{VLLM, "h100-sxm", false, Limits{}, Limits{8192, 1024, 0.92}},
		{VLLM, "h100-sxm", true, Limits{}, Limits{16384, 1024, 0.92}},
		{VLLM, "b200", false, Limits{}, Limits{16384, 1024, 0.92}},
		{VLLM, "a100-sxm-80gb", false, Limits{}, Limits{2048, 256, 0.92}},
		{VLLM, "l40s", true, Limits{}, Limits{8192, 256, 0.92}},
		{VLLM, "h100-sxm", false, Limits{MaxBatchTokens: 512}, Limits{512, 512, 0.92}},
		{VLLM, "l40s", false, Limits{MaxSeqs: 4096, MemoryUtilization: 0.5}, Limits{4096, 4096, 0.5}},
		{SGLang, "h100-sxm", false, Limits{}, Limits{8192, 2048, 0.834}},
		{SGLang, "a100-sxm-40gb", false, Limits{}, Limits{4096, 2048, 0.831}},
		{TRTLLM, "l4", false, Limits{}, Limits{8192, 2048, 0.9}},
	} {
		e, _ := Lookup(test.engine, "")
		g, err := gpu.Lookup(test.gpu)
		if got := e.Defaults(test.given, &Worker{GPU: g, Parallel: model.Parallel{TP: 1, DP: 1, PP: 1, EP: 1}, Offline: test.offline}); err != nil || got != test.want {
			t.Errorf("%+v: got %+v, %v", test, got, err)
		}
	}
}

func TestEachEngineReadsItsMemoryFlagItsOwnWay(t *testing.T) {
	f := Footprint{TotalGiB: 100, WeightsGiB: 20, ActivationsGiB: 5, RuntimeGiB: 4, GraphsGiB: 1}
	for id, want := range map[ID]float64{VLLM: 20, SGLang: 28, TRTLLM: 35} {
		e, _ := Lookup(id, "")
		if got := e.PoolGiB(f, 0.5); math.Abs(got-want) > 1e-9 {
			t.Errorf("%s: %v GiB, want %v", id, got, want)
		}
	}
}

func TestOverheadsAreFewAndBounded(t *testing.T) {
	table := Parameters()
	if len(table) != int(overheadCount) || len(table) > 70 {
		t.Fatalf("%d rows for %d overheads", len(table), overheadCount)
	}
	for _, p := range table {
		if min(p.Value, p.Prior) < p.Low || max(p.Value, p.Prior) > p.High || p.Unit == "" || p.Meaning == "" {
			t.Errorf("%+v", p)
		}
	}
	for overhead, name := range map[Overhead]string{SmallGEMMScale: "small_gemm_scale", WakeMs: "wake_ms"} {
		if table[overhead].Name != name {
			t.Errorf("the row of %s holds %s", name, table[overhead].Name)
		}
	}
}
