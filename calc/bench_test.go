package calc

import "testing"

var benchmarks = []struct{ name, fragment string }{
	{"32users", "concurrency=32&requests=320"},
	{"256users", "concurrency=256&requests=2560&output_tokens=1024"},
	{"steady", "concurrency=32"},
	{"rate", "rate=20"},
	{"tiny", "model=qwen3-0.6b&input_tokens=128&output_tokens=128"},
	{"trillion", "model=kimi-k2&gpu=b200&tp=8&concurrency=4096&length_spread=0.5"},
	{"millionTokens", "model=llama-4-scout&gpu=h200-sxm&tp=8&input_tokens=1000000&concurrency=8"},
	{"chat", "workload=chat&concurrency=64"},
	{"chatRate", "workload=chat&rate=10"},
	{"agents", "model=minimax-m2.5&gpu=h200-sxm&tp=4&replicas=4&workload=agent&turns=30&concurrency=200"},
	{"rack", "model=deepseek-r1&gpu=gb200&weights=nvfp4&kv_cache=fp8&dp=32&ep=32&prefill_replicas=10&prefill_dp=4&concurrency=4096&input_tokens=8192&output_tokens=1024"},
	{"8replicas", "replicas=8&concurrency=256&length_spread=0.5"},
	{"1000replicas", "replicas=1000&concurrency=32000&length_spread=0.5"},
	{"mostUsers", "concurrency=8192&length_spread=1"},
	{"mostRequests", "rate=25&requests=100000&length_spread=1"},
	{"thrashing", "batch=100000&input_tokens=16&output_tokens=20000&length_spread=1"},
	{"mostChunks", "concurrency=64&requests=100000&input_tokens=100000&max_batch_tokens=16&length_spread=1"},
}

// BenchmarkPredict compiles the deployment and replays it anew each time; only
// the kernel tables stay loaded.
func BenchmarkPredict(b *testing.B) {
	for _, test := range benchmarks {
		b.Run(test.name, func(b *testing.B) {
			var c Calculator
			s := link(b, test.fragment)
			for b.Loop() {
				clear(c.deployments)
				if _, err := c.Predict(s); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkRefusal(b *testing.B) {
	for name, s := range map[string]Scenario{
		"too_large": {Model: "llama-3.3-70b"},
		"hopeless":  {Model: "kimi-k3", GPU: "t4", Engine: "trtllm", KVCache: "int4", PrefillReplicas: 1},
	} {
		b.Run(name, func(b *testing.B) {
			c := new(Calculator)
			for b.Loop() {
				if _, err := c.Predict(s); err == nil {
					b.Fatal("it starts")
				}
			}
		})
	}
}

func BenchmarkFits(b *testing.B) {
	c := new(Calculator)
	for b.Loop() {
		c.Fits(Scenario{Model: "deepseek-r1", GPU: "b200", TP: 8})
	}
}
