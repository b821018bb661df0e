package estimate_test

import (
	"cmp"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/estimate"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
	"github.com/ridgepoint/ridgepoint/wasm/ui/views"
)

// open takes an empty link for one with fixed lengths, which is quicker than the page's own.
func open(t *testing.T, link string) *uitest.Screen {
	return uitest.Open(t, cmp.Or(link, "concurrency=16"), new(estimate.View))
}

func TestFiguresAreTheCalculators(t *testing.T) {
	scenario := calc.Scenario{Model: "qwen3-32b", TP: 2, Rate: 3}
	want, err := calc.Predict(scenario)
	if err != nil {
		t.Fatal(err)
	}
	s := open(t, scenario.Fragment())
	for _, name := range []string{"ttft_ms", "tpot_ms", "e2e_ms", "output_tps", "duration_ms", "weights_gib", "kv_cache_gib", "kv_capacity_tokens", "max_rate"} {
		if m, _ := calc.LookupMetric(name); s.Metric(name) != m.Of(&want) {
			t.Errorf("%s is %g, want %g", name, s.Metric(name), m.Of(&want))
		}
	}
}

func TestTheSentenceNamesTheBottleneck(t *testing.T) {
	for link, want := range map[string]string{
		"concurrency=1": "Decode is bound by memory bandwidth",
		"input_tokens=32000&concurrency=8&output_tokens=9000": "reads the KV cache",
		"input_tokens=8000&output_tokens=1":                   "Prefill is bound by compute",
		"rate=500":                                            "The server is overloaded",
		"concurrency=2000&input_tokens=4000":                  "The KV cache is full",
		"concurrency=64&max_seqs=8":                           "only 8 may run at once",
		"gpu=rtx-4090":                                        "borrows the efficiencies",
		"input_tokens=200000":                                 "context limit",
	} {
		open(t, link).Wants(want)
	}
}

func TestASuggestionDoesWhatItSays(t *testing.T) {
	s := open(t, "")
	before := s.Metric("tpot_ms")
	s.Wants("FP8 weights would bring each token to")
	s.Click("Try it")
	if s.Value("weights") != "fp8" || s.Metric("tpot_ms") >= before {
		t.Errorf("%s takes %g ms, after %g", s.Link(), s.Metric("tpot_ms"), before)
	}
}

func TestAnErrorKeepsTheInputAndOffersAFix(t *testing.T) {
	s := open(t, "model=llama-3.1-70b")
	s.Wants("does not fit", "check Tensor parallel")
	s.Click("Use TP")
	s.Lacks("does not fit")

	s.Type("input_tokens", "-5")
	if s.Wants("-5 is out of range"); s.Value("input_tokens") != "-5" {
		t.Errorf("the input became %q", s.Value("input_tokens"))
	}
}

func TestEstimateLeadsOnToOtherViews(t *testing.T) {
	for _, way := range []struct{ link, label, want string }{
		{"model=gemma-3-27b&concurrency=8", "How long can inputs be?", "KV cache full above"},
		{"model=llama-3.3-70b", "Find the cheapest set-up", "vllm serve"},
		{"concurrency=8", "Accuracy view", "Weak spots"},
	} {
		s := uitest.Open(t, way.link, views.All()...)
		s.Click(way.label)
		s.Wants(way.want)
	}
}

func TestAPointOfTheCurveOpensItsLoad(t *testing.T) {
	s := open(t, "concurrency=3")
	if s.Click("64 users"); s.Value("concurrency") != "64" {
		t.Errorf("the click led to %s", s.Link())
	}
}

func TestLowRankShowsWhereTheDeploymentDoesNotFit(t *testing.T) {
	s := open(t, "gpu=rtx-4070-laptop&attention_rank=1024")
	s.Wants("does not fit", "28,672 KiB", "Best case", "Output quality is not modelled")
	if got := s.Metric("largest_rank"); got != 1024 {
		t.Errorf("the largest rank is %g", got)
	}
}

func TestAKernelStackPresetSetsItsFields(t *testing.T) {
	s := open(t, "")
	s.Type("kernel-stack", ui.Apply(calc.KernelStacks()[2].Changes).Arg)
	s.Wants("What if set-up took 300 ms?")
	if s.Metric("first_request_ms") <= 300 {
		t.Errorf("the first request takes %g ms", s.Metric("first_request_ms"))
	}
}

func TestEveryModelAndGPURenders(t *testing.T) {
	loads, gpus := []string{"concurrency=4", "rate=0.5", "batch=7&output_tokens=1"}, gpu.IDs()
	for i, preset := range model.Presets() {
		for _, hardware := range []string{"gpu=" + gpus[i%len(gpus)], "gpu=b200&tp=4&pp=4&step=prefill"} {
			open(t, "model="+preset.ID+"&"+hardware+"&"+loads[i%len(loads)]).Lacks("internal error", "NaN", "Inf ")
		}
	}
}

func TestTheCardShowsWhatItHasNoControlFor(t *testing.T) {
	options := ui.Options{Link: "model=qwen3-32b&tp=2&rate=3&controls=rate", Embedded: true}
	s := uitest.Start(t, new(uitest.Host), options, new(estimate.Card))
	s.Wants("Qwen3 32B", "H100 SXM · TP 2 · 1,024 in", "Request rate", "is bound by")
	s.Lacks("Input tokens", "1 user")
}
