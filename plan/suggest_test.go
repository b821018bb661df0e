package plan_test

import (
	"slices"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
)

func TestSuggestionsTreatTheCauseAndGiveWhatTheyPromise(t *testing.T) {
	const agents = `"model": "qwen3-32b", "gpu": "h200-sxm", "input_tokens": 8000, "turns": 8, "turn_tokens": 1000, "think_s": 20`
	c := new(calc.Calculator)
	for _, want := range []struct{ scenario, metric, field string }{
		{`{}`, "tpot_ms", "weights"},
		{`{"model": "llama-3.3-70b", "weights": "int4", "kv_cache": "fp8"}`, "tpot_ms", "tp"},
		{`{"concurrency": 80, "input_tokens": 8000, "output_tokens": 2000}`, "ttft_ms", "kv_cache"},
		{`{"concurrency": 32, "max_seqs": 16}`, "ttft_ms", "max_seqs"},
		{`{"rate": 100}`, "max_rate", "weights"},
		{`{"pp": 4, "weights": "int4"}`, "tpot_ms", "tp"},
		{`{"concurrency": 32, ` + agents + `}`, "ttft_ms", "offload_gib"},
		{`{"concurrency": 32, "replicas": 4, "routing": "round_robin", ` + agents + `}`, "ttft_ms", "routing"},
		{`{"concurrency": 64, "input_tokens": 8000, "output_tokens": 32, "prefill_replicas": 1}`, "ttft_ms", "prefill_replicas"},
		{`{"model": "deepseek-r1", "gpu": "b200", "tp": 8, "weights": "nvfp4", "kv_cache": "fp8"}`, "tpot_ms", "speculation"},
	} {
		s := decode[calc.Scenario](t, want.scenario)
		suggestions := plan.Suggest(c, s)
		if len(suggestions) > 2 || !slices.ContainsFunc(suggestions, func(s plan.Suggestion) bool { return s.Changes[0].Field == want.field }) {
			t.Errorf("%s: want a change of %s, got %+v", want.scenario, want.field, suggestions)
		}
		for _, suggestion := range suggestions {
			changed, _ := s.With(suggestion.Changes...)
			result, err := calc.Predict(changed)
			metric, _ := calc.LookupMetric(want.metric)
			if err != nil || suggestion.Metric != want.metric || metric.Of(&result) != suggestion.To {
				t.Errorf("%s: %+v gives %s %g, %v", want.scenario, suggestion, want.metric, metric.Of(&result), err)
			}
		}
	}
	if got := plan.Suggest(c, calc.Scenario{Model: "llama-3.1-405b"}); got != nil {
		t.Errorf("a scenario that cannot run got %+v", got)
	}
}
