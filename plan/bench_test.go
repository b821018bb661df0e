package plan_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
)

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// Each run has a new calculator, so it pays for compiling its deployments.

func BenchmarkSweep(b *testing.B) {
	for _, c := range []struct{ name, sweep string }{
		{"200_users", `{"values": "1:200"}`},
		{"200_prompts", `{"concurrency": 32, "vary": "input_tokens", "values": "64:12800:64"}`},
		{"200_rates", `{"vary": "rate", "values": "0.1:20:0.1"}`},
		{"200_experts", `{"model": "qwen3-235b-a22b", "tp": 8, "values": "4:200:4", "by": "gpu", "by_values": "h100-sxm,h200-sxm,b200,h20"}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			sweep := decode[plan.Sweep](b, c.sweep)
			for b.Loop() {
				if _, err := sweep.Run(new(calc.Calculator)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkPlan(b *testing.B) {
	const all = `"gpu_choices": "all"`
	const qwen = `"model": "qwen3-32b", "input_tokens": 4000, "output_tokens": 500, "max_ttft_ms": 1000, "max_tpot_ms": 30`
	for _, c := range []struct{ name, goal string }{
		{"8_h100", `{` + qwen + `, "gpu": "h100-sxm", "max_gpus": 8}`},
		{"8_h100_short", `{"model": "qwen3-32b", "gpu": "h100-sxm", "max_gpus": 8, "max_ttft_ms": 2000, "max_tpot_ms": 50}`},
		{"8_h100_rate", `{` + qwen + `, "gpu": "h100-sxm", "max_gpus": 8, "rate": 4}`},
		{"default_rate", `{"rate": 10}`},
		{"default_rate_70b", `{"model": "llama-3.3-70b", "rate": 20}`},
		{"default_chat_rate", `{"workload": "chat", "rate": 10}`},
		{"default_chat", `{"workload": "chat", "model": "qwen3-32b", "concurrency": 2000}`},
		{"agents", `{"workload": "agent", "model": "minimax-m2.5", "gpu": "h200-sxm", "concurrency": 200}`},
		{"batch", `{"batch": 1000000, "deadline_hours": 8}`},
		{"deepseek_users", `{"model": "deepseek-r1", "gpu": "h200-sxm", "concurrency": 1024, "input_tokens": 4000, "output_tokens": 1000}`},
		{"deepseek_rate", `{"model": "deepseek-r1", "gpu": "b200", "rate": 50, "input_tokens": 4000, "output_tokens": 1000}`},
		{"kimi", `{"model": "kimi-k2.5", "weights": "nvfp4", "kv_cache": "fp8", "gpu": "gb200", "concurrency": 4096, "input_tokens": 8192, "output_tokens": 1024, "max_tpot_ms": 27.5}`},
		{"all_gpus", `{` + qwen + `, ` + all + `}`},
		{"all_gpus_rate", `{` + qwen + `, ` + all + `, "rate": 20}`},
		{"all_gpus_200_users", `{` + all + `, "model": "llama-3.3-70b", "concurrency": 200, "max_tpot_ms": 40}`},
		{"all_gpus_tiny", `{` + all + `, "model": "qwen3-0.6b", "max_tpot_ms": 20}`},
		{"all_gpus_trillion", `{` + all + `, "model": "kimi-k2", "concurrency": 4096, "max_tpot_ms": 60}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			goal := decode[plan.Goal](b, c.goal)
			for b.Loop() {
				start := time.Now()
				search, err := goal.Start(new(calc.Calculator))
				if err != nil {
					b.Fatal(err)
				}
				first := time.Duration(0)
				for range search.Steps() {
					if first == 0 && len(search.Plan().Offers) > 0 {
						first = time.Since(start)
					}
				}
				p := search.Plan()
				if len(p.Offers) == 0 {
					b.Fatal(p.Obstacle)
				}
				b.ReportMetric(first.Seconds()*1000, "ms-to-an-offer")
				b.ReportMetric(float64(p.Predictions), "predictions")
			}
		})
	}
}

func BenchmarkSuggest(b *testing.B) {
	for name, s := range map[string]calc.Scenario{
		"32_users":   {Concurrency: 32},
		"4096_users": {Model: "qwen3-235b-a22b", GPU: "h200-sxm", TP: 8, Concurrency: 4096, LengthSpread: 0.5},
		"rate":       {Model: "qwen3-30b-a3b", TP: 2, Rate: 10},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if len(plan.Suggest(new(calc.Calculator), s)) == 0 {
					b.Fatal("no suggestion")
				}
			}
		})
	}
}
