package plan_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/plan"
)

func planOf(t *testing.T, goal string) plan.Plan {
	t.Helper()
	p, err := decode[plan.Goal](t, goal).Run(new(calc.Calculator))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantFieldError(t *testing.T, input string, err error, field, phrase string) {
	t.Helper()
	if got, ok := errors.AsType[*calc.FieldError](err); !ok || got.Field != field || !strings.Contains(got.Message, phrase) {
		t.Errorf("%s: got %v, want an error of %q with %q", input, err, field, phrase)
	}
}

func TestATargetPerTokenAloneDoesNotLetUsersQueue(t *testing.T) {
	p := planOf(t, `{"model": "llama-3.3-70b", "gpu": "h100-sxm", "concurrency": 200, "input_tokens": 4000, "max_tpot_ms": 60}`)
	want := []plan.Target{{Metric: "tpot_ms", Limit: 60, Option: "max_tpot_ms"}, {Metric: "ttft_ms", Limit: 4000, Assumed: true, Option: "max_ttft_ms"}}
	if diff := cmp.Diff(want, p.Targets); diff != "" {
		t.Error(diff)
	}
	if wait := p.Offers[0].Result.TTFTMs; wait > 4000 {
		t.Errorf("the cheapest offer makes users wait %g ms", wait)
	}
}

func TestPrecisionIsOnlyLoweredWhenAllowed(t *testing.T) {
	const goal = `{"model": "qwen3-32b", "gpu": "h100-sxm", "max_tpot_ms": 30`
	for _, o := range planOf(t, goal+`}`).Offers {
		if o.Scenario.Weights != "" || o.Scenario.KVCache != "" {
			t.Errorf("offered %s", o.Scenario.Fragment())
		}
	}
	if best := planOf(t, goal+`, "weights_choices": ["bf16", "fp8"]}`).Offers[0]; best.Scenario.Weights != gpu.FP8 {
		t.Errorf("FP8 was allowed, but the cheapest is %s", best.Scenario.Fragment())
	}
}

func TestFieldsThatAreSetAreHeld(t *testing.T) {
	p := planOf(t, `{"model": "qwen3-30b-a3b", "gpu": "h200-sxm", "engine": "sglang", "ep": 2, "dp": 1, "pp": 1, "max_batch_tokens": 3000, "concurrency": 64}`)
	var degrees []int
	for _, o := range p.Offers {
		if s := o.Scenario; s.GPU != "h200-sxm" || s.EP != 2 || s.PP != 1 || s.MaxBatchTokens != 3000 {
			t.Errorf("offered %s", s.Fragment())
		}
		degrees = append(degrees, o.Scenario.TP)
	}
	if !slices.Equal(degrees, []int{2, 4, 8}) {
		t.Errorf("offered TP %v", degrees)
	}
}

func TestPricesDecideTheOrder(t *testing.T) {
	const goal = `{"gpu_choices": "h100-sxm, H200-SXM", "rate": 5, "max_tpot_ms": 20, `
	for prices, want := range map[string]string{
		`"prices": {"h200-sxm": 1.25}`:              "h200-sxm",
		`"prices": "h100-sxm=1.25"`:                 "h100-sxm",
		`"gpu": "h200-sxm", "gpu_hour_usd": "1.25"`: "h200-sxm",
	} {
		if best := planOf(t, goal+prices+`}`).Offers[0]; best.Scenario.GPU != want || best.USDPerHour != 1.25 {
			t.Errorf("%s: the cheapest is %s at $%g", prices, best.Scenario.GPU, best.USDPerHour)
		}
	}
}

func TestUnmeasuredGPUsAreTriedOnlyOnRequest(t *testing.T) {
	usual, all := plan.Goal{}.GPUs(), plan.Goal{GPUChoices: []string{plan.AllGPUs}}.GPUs()
	if !slices.Contains(usual, "h100-sxm") || slices.Contains(usual, "rtx-4090") || !slices.Contains(all, "rtx-4090") {
		t.Errorf("by default %v, and all are %v", usual, all)
	}
}

func TestAGPUWithoutAPriceIsRankedByCount(t *testing.T) {
	p := planOf(t, `{"model": "qwen3-0.6b", "gpu": "rtx-4070-laptop", "concurrency": 64, "max_tpot_ms": 20}`)
	if best := p.Offers[0]; best.USDPerHour != 0 || best.GPUs < 2 || best.GPUs != best.Replicas {
		t.Errorf("%d GPUs in %d replicas at $%g", best.GPUs, best.Replicas, best.USDPerHour)
	}
}

func TestObstacles(t *testing.T) {
	for _, c := range []struct {
		goal, miss, cause string
		closest           bool
	}{
		{`{"model": "llama-3.3-70b", "gpu": "a100-sxm-80gb", "simple": true, "max_tpot_ms": 2}`, "as TP 8, where the mean time per token is", "memory bandwidth", true},
		{`{"gpu": "h100-sxm", "input_tokens": 100000, "max_ttft_ms": 100, "percentile": 99}`, "the p99 time to first token is", "Reading the prompt", true},
		{`{"gpu": "h100-sxm", "rate": 500, "max_gpus": 2}`, "requests a second, against 500", "Closest is 2 × H100", true},
		{`{"model": "qwen3-32b", "gpu": "h100-sxm", "concurrency": 300, "max_gpus": 1}`, "an assumed target of 2500 ms", "KV cache is full", true},
		{`{"model": "llama-3.1-405b", "gpu": "l40s", "max_gpus": 4}`, "4 × L40S as TP 4", "does not fit", false},
		{`{"model": "glm-4.6", "weights": "int4", "gpu": "t4", "speculation": "ngram", "max_model_len": 32768}`, "× T4 as TP", "may not start", false},
	} {
		p := planOf(t, c.goal)
		if len(p.Offers) > 0 || (p.Closest != nil) != c.closest || !strings.Contains(p.Obstacle, c.miss) || !strings.Contains(p.Obstacle, c.cause) {
			t.Errorf("%s: %d offers, and %q", c.goal, len(p.Offers), p.Obstacle)
		}
	}
}

func TestBadGoals(t *testing.T) {
	for _, c := range []struct{ goal, field, phrase string }{
		{`{"max_tpot": 40}`, "", `did you mean "max_tpot_ms"`},
		{`{"max_tpot_ms": "fast"}`, "max_tpot_ms", "not a number"},
		{`{"max_ttft_ms": -1}`, "max_ttft_ms", "out of range"},
		{`{"max_ttft_ms": "NaN"}`, "max_ttft_ms", "out of range"},
		{`{"percentile": 75}`, "percentile", "50, 90, 95, 99"},
		{`{"max_gpus": 65537}`, "max_gpus", "to 65536"},
		{`{"max_gpus": 2, "tp": 4}`, "max_gpus", "already has 4"},
		{`{"tp": 3}`, "tp", "does not divide"},
		{`{"gpu_choices": ["h100-sxn"]}`, "gpu", `did you mean "h100-sxm"`},
		{`{"gpu_choices": "h100-sxm,rtx-4070-laptop"}`, "prices", "no price"},
		{`{"weights_choices": "fp7"}`, "weights_choices", "fp7"},
		{`{"prices": {"h100-sxm": -1}}`, "prices", "out of range"},
		{`{"prices": "h100-sxm"}`, "prices", "h100-sxm=2.5"},
		{`{"deadline_hours": 8, "rate": 2}`, "deadline_hours", "only a batch"},
		{`{"daily_load": "ofice"}`, "daily_load", `did you mean "office"`},
		{`{"daily_load": [1, 0.5]}`, "daily_load", "24 hours, not 2"},
		{`{"aggregated": true, "prefill_tp": 2}`, "aggregated", "rules out"},
		{`{"daily_load": "trace"}`, "daily_load", "no trace"},
		{`{"daily_load": "office", "batch": 10}`, "daily_load", "a batch"},
		{`{"speculation_choices": "mtp"}`, "speculation_choices", "no multi-token"},
		{`{"speculation_choices": "draft"}`, "draft_model", "name the model"},
		{`{"speculation_choices": "medusa"}`, "speculation_choices", "eagle"},
		{`{"gpu": "rtx-4070-laptop", "max_usd_per_month": 100}`, "prices", "no price"},
		{`{"gpu_hour_usd": 2}`, "gpu_hour_usd", "name the GPU"},
	} {
		var goal plan.Goal
		err := json.Unmarshal([]byte(c.goal), &goal)
		if err == nil {
			_, err = goal.Start(new(calc.Calculator))
		}
		wantFieldError(t, c.goal, err, c.field, c.phrase)
	}
}

func TestASearchStopsWhenToldAndKeepsWhatItFound(t *testing.T) {
	search, err := plan.Goal{MaxTPOTMs: 20}.Start(new(calc.Calculator))
	if err != nil {
		t.Fatal(err)
	}
	steps, last := 0, 0.0
	for done := range search.Steps() {
		if done < last || done >= 1 {
			t.Fatalf("progress went from %g to %g", last, done)
		}
		if steps, last = steps+1, done; steps == 50 {
			break
		}
	}
	if p := search.Plan(); p.Predictions > 50 || len(p.Offers) == 0 {
		t.Errorf("after 50 steps: %d predictions and %d offers", p.Predictions, len(p.Offers))
	}
}

func TestAPlanCanBeReadInTheMiddleOfAPrediction(t *testing.T) {
	const goal = `{"model": "qwen3-235b-a22b-2507", "gpu": "h200-sxm", "workload": "chat", "concurrency": 2000}`
	c, pauses := new(calc.Calculator), 0
	search, err := decode[plan.Goal](t, goal).Start(c)
	if err != nil {
		t.Fatal(err)
	}
	c.Pause = func() bool {
		pauses++
		search.Plan()
		return true
	}
	for range search.Steps() {
		continue
	}
	got, _ := json.Marshal(search.Plan().Offers)
	if want, _ := json.Marshal(planOf(t, goal).Offers); pauses == 0 || !bytes.Equal(got, want) {
		t.Errorf("after %d pauses the plan is\n%.500s\nwant\n%.500s", pauses, got, want)
	}
}

func TestTheFrontReachesEveryListedOfferThatNoneBeats(t *testing.T) {
	for _, goal := range []string{`{"rate": 2}`, `{"workload": "chat", "concurrency": 128}`, `{"model": "qwen3-32b", "concurrency": 8}`} {
		p := planOf(t, goal)
		for _, o := range p.Offers {
			if !slices.ContainsFunc(p.Front, func(f *plan.Offer) bool { return f.USDPerMonth <= o.USDPerMonth && f.PaceMs() <= o.PaceMs() }) {
				t.Errorf("%s: %s lies beyond the front", goal, o.Scenario.Fragment())
			}
		}
	}
}

// Links hold these names and values, so they must never change.
func TestAGoalKeepsItsForm(t *testing.T) {
	const text = `{"cautious":true,"gpu_choices":["b200","l4"],"kv_cache_choices":["fp8"],"max_e2e_ms":9000,"max_gpus":16,"max_tpot_ms":40,` +
		`"max_ttft_ms":500,"model":"qwen3-8b","percentile":99,"prices":{"b200":4.9,"l4":0.4},"rate":2.5,"weights_choices":["bf16","fp8"]}`
	goal := decode[plan.Goal](t, text)
	if got, err := json.Marshal(goal); err != nil || string(got) != text {
		t.Errorf("JSON: %s, %v", got, err)
	}
	const want = "max_tpot_ms 40 and max_ttft_ms 500 and max_e2e_ms 9000 and percentile 99 and cautious true and max_gpus 16 and " +
		"gpu_choices b200,l4 and weights_choices bf16,fp8 and kv_cache_choices fp8"
	if got := calc.Fix(goal.Changes()).String(); got != want {
		t.Errorf("text: %s", got)
	}
}
