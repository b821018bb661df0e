package launch

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
)

// The length of a benchmark that stands for the steady state.
const (
	requestsPerUser  = 10
	benchmarkSeconds = 180
	fewestRequests   = 32
	warmUps          = 8 // for each attention rank of each replica
)

// freshSeed gives each run prompts of its own. With a fixed seed, a later run
// would find an earlier one's in the prefix cache.
const freshSeed code = `"$(date +%s)"`

// measure adds the benchmarks. vLLM's client serves for every engine: its range
// ratio is a spread about the mean, as length_spread is.
func (w *writer) measure(given *calc.Scenario) {
	c := newCommand(bench, "vllm", "bench", "serve")
	c.set("backend", "openai")
	c.setIf(w.port() != 8000, "port", w.port())
	c.set("model", w.checkpoint)
	c.set("dataset", "random")
	w.randomLengths(c)
	c.turnOn(true, "ignore_eos")
	c.setIf(w.Concurrency > 0, "concurrency", w.Concurrency)
	if w.Rate > 0 {
		c.set("rate", w.Rate)
		if w.Arrivals == calc.EvenArrivals {
			c.set("burstiness", "inf")
		} else {
			c.setIf(w.Burstiness != 1, "burstiness", w.Burstiness)
		}
	}
	c.set("requests", w.requests())
	c.set("warm_ups", w.warmUps())
	c.set("seed", freshSeed)
	c.set("temperature", 0)
	c.set("metrics", "ttft,tpot,itl,e2el")
	c.turnOn(true, "save")
	c.add(bench.flag("metadata").name())
	for _, change := range w.metadata(given).Changes() {
		c.add(change.Field + "=" + change.Value)
	}
	w.Benchmark = c.String()
	w.Steps = append(w.Steps, Step{Title: "Measure it", Text: w.Benchmark, Measures: true})

	if unsent := w.unsent(); unsent != "" {
		w.notef("vLLM's benchmark client cannot send %s. It sends single requests of the mean lengths without a pause, so it will not measure what is predicted here; use it to calibrate.", unsent)
		if w.Trace == nil && (w.Turns > 1 || w.InputP99+w.OutputP99 > 0) {
			w.Steps = append(w.Steps, Step{Title: "Or send traffic more like yours, with AIPerf", Text: w.aiperf(), Measures: true})
		}
	}
	if w.Speculation != "" {
		w.notef("Drafts are accepted at another rate on random prompts than on real ones: compare the server's logged acceptance with the %g tokens a step that are assumed.", w.AcceptedTokens)
	}
}

func (w *writer) requests() int {
	steady := max(requestsPerUser*w.Concurrency, int(math.Ceil(benchmarkSeconds*w.Rate)), fewestRequests)
	return cmp.Or(w.Batch, w.Requests, steady)
}

func (w *writer) warmUps() int {
	const most = 512
	return min(warmUps*w.Replicas*w.DP, most)
}

// offlineRequests is one replica's share.
func (w *writer) offlineRequests() int {
	if unsent := w.unsent(); unsent != "" {
		w.notef("The engine's offline benchmark cannot send %s. It runs single requests of the mean lengths.", unsent)
	}
	if w.Batch == 0 {
		w.notef("The engine's offline benchmark submits all its requests at once, whatever the load.")
	}
	return ceilDiv(w.requests(), w.Replicas)
}

func (w *writer) noteNoPrefix() {
	if w.CachedTokens > 0 {
		w.notef("The engine's offline benchmark cannot share a prefix between requests, so it computes every prompt whole.")
	}
}

// unsent names the traffic that a client of random prompts lacks.
func (w *writer) unsent() string {
	if w.Trace != nil {
		return "your trace"
	}
	var list []string
	for i, present := range [...]bool{w.InputP99+w.OutputP99 > 0, w.Turns > 1, w.ThinkS > 0} {
		if present {
			list = append(list, [...]string{"long tails", "conversations", "pauses"}[i])
		}
	}
	if last := len(list) - 1; last > 0 {
		return strings.Join(list[:last], ", ") + " or " + list[last]
	}
	return strings.Join(list, "")
}

// randomLengths suits vLLM's random dataset, which adds the prefix to the input
// and spreads only what follows it.
func (w *writer) randomLengths(c *command) {
	// The client counts the token that starts a text, and needs one more.
	own := max(w.InputTokens-w.CachedTokens, 2)
	c.set("input_tokens", own)
	c.setIf(w.CachedTokens > 0, "prefix_tokens", max(w.InputTokens-own, 0))
	c.set("output_tokens", w.OutputTokens)
	if w.LengthSpread == 0 {
		return
	}
	input, output := rangeRatio(w.LengthSpread*float64(w.InputTokens)/float64(own), own), rangeRatio(w.LengthSpread, w.OutputTokens+1)
	if w.CachedTokens == 0 {
		c.set("range_ratio", min(input, output))
	} else {
		c.set("range_ratio", fmt.Sprintf(`{"input":%g,"output":%g}`, input, output))
	}
}

// rangeRatio is the spread, narrowed to leave a token beside the one that starts a text.
func rangeRatio(spread float64, tokens int) float64 {
	const widest = 0.99
	return max(min(thousandths(spread), widest, math.Floor(1000*(1-1/float64(max(tokens-1, 1))))/1000), 0)
}

func thousandths(x float64) float64 { return math.Round(1000*x) / 1000 }

// metadata is what the result file would not otherwise say about the run that the client sends.
func (w *writer) metadata(given *calc.Scenario) calc.Scenario {
	s := calc.Scenario{
		Model: w.Model, GPU: w.GPU, Engine: w.Engine, EngineVersion: w.EngineVersion,
		Weights: w.Weights, KVCache: w.KVCache, TP: w.TP, PP: w.PP, EP: w.EP,
		Speculation: w.Speculation, DraftTokens: w.DraftTokens, DraftModel: w.DraftModel,
		PrefillReplicas: w.PrefillReplicas, PrefillTP: w.PrefillTP, PrefillDP: w.PrefillDP, PrefillPP: w.PrefillPP, PrefillEP: w.PrefillEP,
		PrefillMaxBatchTokens: w.PrefillMaxBatchTokens, PrefillMaxSeqs: w.PrefillMaxSeqs,
		CachedTokens: w.CachedTokens, LengthSpread: w.LengthSpread, Arrivals: given.Arrivals,
		MaxBatchTokens: w.MaxBatchTokens, MaxSeqs: w.MaxSeqs, MemoryUtilization: w.MemoryUtilization, OffloadGiB: w.OffloadGiB,
	}
	if w.DP > 1 {
		s.DP = w.DP
	}
	if w.routed() {
		s.Replicas, s.Routing = w.Replicas, given.Routing
	}
	return s
}

// aiperf sends conversations, and tails as two lengths.
func (w *writer) aiperf() string {
	c := newCommand(aiperf, "aiperf", "profile")
	c.set("model", w.checkpoint)
	c.set("url", fmt.Sprint("localhost:", w.port()))
	c.set("endpoint", "chat")
	c.turnOn(true, "streaming")
	c.setIf(w.Rate == 0, "concurrency", cmp.Or(w.Concurrency, ceilDiv(w.Batch, w.Turns)))
	c.setIf(w.Rate > 0, "rate", w.Rate)
	conversations := max(ceilDiv(w.requests(), w.Turns), 2*w.Concurrency)
	c.set("conversations", conversations)
	c.set("prompts", conversations+w.warmUps())
	c.setIf(w.CachedTokens > 0, "prefix_tokens", w.CachedTokens)
	input, inputP99 := max(w.InputTokens-w.CachedTokens, 1), max(w.InputP99-w.CachedTokens, 0)
	if w.Turns > 1 {
		c.set("turns", w.Turns)
		c.setIf(w.ThinkS > 0, "pause_ms", math.Round(1000*w.ThinkS))
		c.setIf(input > w.TurnTokens, "opening_tokens", input-w.TurnTokens)
		input, inputP99 = w.TurnTokens, 0
	}
	if inputP99+w.OutputP99 > 0 {
		c.set("lengths", twoPointLengths(input, inputP99, w.OutputTokens, w.OutputP99))
	} else {
		c.set("input_tokens", input)
		c.set("output_tokens", w.OutputTokens)
	}
	c.set("body", "ignore_eos:true")
	c.set("warm_ups", w.warmUps())
	c.set("seed", freshSeed)
	w.notef("AIPerf comes nearer, but a tail is only two lengths with the right mean and p99, prompts in a conversation have none, pauses are even and fall only between turns, and a rate has no bursts.")
	return c.String()
}

// twoPointLengths gives 2% of prompts and of answers their p99, and the rest the
// length that keeps the mean, as "input,output:percent;...".
func twoPointLengths(input, inputP99, output, outputP99 int) string {
	type point struct{ tokens, percent int }
	points := func(mean, p99 int) []point {
		if p99 == 0 {
			return []point{{mean, 100}}
		}
		return []point{{max((100*mean-2*p99+49)/98, 1), 98}, {p99, 2}}
	}
	var pairs []string
	for _, in := range points(input, inputP99) {
		for _, out := range points(output, outputP99) {
			pairs = append(pairs, fmt.Sprintf("%d,%d:%g", in.tokens, out.tokens, float64(in.percent*out.percent)/100))
		}
	}
	return strings.Join(pairs, ";")
}
