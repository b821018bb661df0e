package calc

import (
	"slices"
	"strings"
	"testing"
)

func tpotSpan(t *testing.T, fragment string) float64 {
	t.Helper()
	r := predict(t, fragment)
	return r.TPOTHighMs / r.TPOTLowMs
}

func TestACustomGPUHasTheRangeOfTheOneWhoseFiguresItHas(t *testing.T) {
	const load = "model=qwen3-8b&engine=sglang&batch=1&offline=true&gpu="
	h100, custom := predict(t, load+"h100-sxm"), predict(t, load+`{"bf16_tflops":148,"fp8_tflops":296,"bandwidth_gbps":4000,"memory_gib":95}`)
	if like, other := custom.E2EHighMs/custom.E2EMs, h100.E2EHighMs/h100.E2EMs; like < 1.5 || other > 1.3 {
		t.Errorf("the H20's figures reach %.2f times the prediction, and the H100 %.2f", like, other)
	}
}

func TestAnAssumedYieldWidensTheRange(t *testing.T) {
	const eagle = "speculation=eagle&concurrency=8"
	if assumed, given := tpotSpan(t, eagle), tpotSpan(t, eagle+"&accepted_tokens=2.55"); assumed < 1.2*given {
		t.Errorf("the range spans %.2f times, and %.2f with the yield given", assumed, given)
	}
}

func TestARangeSaysWhatItRestsOn(t *testing.T) {
	for fragment, want := range map[string]string{
		"concurrency=8":                   "runs near this set-up",
		"gpu=l4":                          "runs on other GPUs or engines",
		"gpu=a100-sxm-80gb&engine=sglang": "runs on other GPUs or engines",
		"model=deepseek-v3.2&weights=int4&tp=8&pp=2&speculation=mtp": "runs far from this set-up",
		"concurrency=8&turns=4": "runs near this set-up; no measured run has conversations",
	} {
		r := predict(t, fragment)
		noted := slices.ContainsFunc(r.Notes, func(note string) bool { return strings.HasPrefix(note, "No measured run has conversations") })
		if r.LikeCases != want || noted != strings.Contains(fragment, "turns") {
			t.Errorf("%s rests on %q, with notes %q", fragment, r.LikeCases, r.Notes)
		}
	}
}

func TestTheStreamIntervalSlowsOnlyTensorRTLLMsServer(t *testing.T) {
	for fragment, slows := range map[string]bool{"engine=trtllm": true, "engine=trtllm&offline=true": false, "engine=vllm": false} {
		fragment += "&concurrency=256&length_spread=0.2"
		if usual, each := predict(t, fragment), predict(t, fragment+"&stream_interval=1"); (each.TPOTMs > 1.1*usual.TPOTMs) != slows {
			t.Errorf("%s: %v ms a token, and %v where each is streamed", fragment, usual.TPOTMs, each.TPOTMs)
		}
	}
}
