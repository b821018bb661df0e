package launch

import (
	"cmp"
	"math"

	"github.com/ridgepoint/ridgepoint/calc"
)

// The length of a benchmark that stands for the steady state.
const (
	requestsPerUser  = 10
	benchmarkSeconds = 180
	fewestRequests   = 32
)

// maxRangeRatio is the widest spread that vLLM's client takes: it must be below 1.
const maxRangeRatio = 0.99

// benchmark uses vLLM's client for every engine. Its range ratio is a spread
// about the mean, as length_spread is; SGLang's client reads the same flag as
// the shortest length over the longest.
func (l *writer) benchmark(given calc.Scenario) (c command) {
	c.add("vllm", "bench", "serve")
	c.add("--backend", "openai")
	c.add("--model", l.checkpoint)
	c.add("--dataset-name", "random")
	// The client adds the prefix to the input length.
	c.add("--random-input-len", max(l.InputTokens-l.CachedTokens, 1))
	c.addIf(l.CachedTokens > 0, "--random-prefix-len", l.CachedTokens)
	c.add("--random-output-len", l.OutputTokens)
	c.addIf(l.LengthSpread > 0, "--random-range-ratio", min(l.LengthSpread, maxRangeRatio))
	c.add("--ignore-eos")
	c.addIf(l.Concurrency > 0, "--max-concurrency", l.Concurrency)
	c.addIf(l.Rate > 0, "--request-rate", l.Rate)
	c.addIf(l.Rate > 0 && l.Arrivals == calc.EvenArrivals, "--burstiness", "inf")
	steady := max(requestsPerUser*l.Concurrency, int(math.Ceil(benchmarkSeconds*l.Rate)), fewestRequests)
	c.add("--num-prompts", cmp.Or(l.Batch, l.Requests, steady))
	c.add("--percentile-metrics", "ttft,tpot,itl,e2el")
	c.add("--save-result")
	c.add("--metadata")
	for _, change := range l.metadata(given).Changes() {
		c.add(change.Field + "=" + change.Value)
	}
	return c
}

// metadata is what the result file would not otherwise say about the run.
func (l *writer) metadata(given calc.Scenario) calc.Scenario {
	return calc.Scenario{
		Model: l.Model, GPU: l.GPU, Engine: l.Engine, EngineVersion: l.EngineVersion,
		Weights: l.Weights, KVCache: l.KVCache, TP: l.TP, PP: l.PP, EP: l.EP,
		CachedTokens: l.CachedTokens, LengthSpread: min(l.LengthSpread, maxRangeRatio), Arrivals: given.Arrivals,
		MaxBatchTokens: l.MaxBatchTokens, MaxSeqs: l.MaxSeqs, MemoryUtilization: l.MemoryUtilization,
	}
}
