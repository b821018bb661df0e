package calibrate

import (
	"errors"
	"math"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
)

// readInferencePerf reads the lifecycle metrics of one stage. Its times are in seconds.
func (r *Run) readInferencePerf(v jsontext.Value) error {
	load, done := v.At("load_summary"), v.At("successes")
	if !load.At("requested_rate", "concurrency").Exists() {
		return errors.New("it sums up all stages; use the file of each")
	}
	figures := func(stat string) Figures {
		ms := func(name string) float64 { return 1000 * done.At("latency."+name+"."+stat).Number() }
		return Figures{TTFTMs: ms("time_to_first_token"), TPOTMs: ms("time_per_output_token"), E2EMs: ms("request_latency")}
	}
	lengths := func(paths ...string) Lengths {
		return Lengths{Mean: done.At(paths...).At("mean").Number(), P99: done.At(paths...).At("p99").Number()}
	}
	r.Measured, r.P50, r.P99 = figures("mean"), figures("median"), figures("p99")
	r.Measured.OutputTPS = done.At("throughput.output_tokens_per_sec").Number()
	c := client{
		completed: done.At("count").Number(), failed: v.At("failures.count").Number(),
		input: lengths("prompt_len", "prompt_tokens"), output: lengths("output_tokens", "output_len"),
		rate: load.At("requested_rate").Number(), maxConcurrency: load.At("concurrency").Number(),
	}
	if c.maxConcurrency > 0 {
		c.rate = math.Inf(1) // The rate of such a stage is a stand-in.
	}
	// Some versions divide by streamed chunks, and count each more than once.
	const agreement = 0.75
	if m := &r.Measured; m.TTFTMs > 0 && c.output.Mean > 1 {
		if implied := (m.E2EMs - m.TTFTMs) / (c.output.Mean - 1); m.TPOTMs < agreement*implied {
			r.assume("inference-perf's time per token does not add up to its latency, so it is taken from the latency and the lengths.")
			m.TPOTMs, r.P50.TPOTMs, r.P99.TPOTMs = implied, 0, 0
		}
	}
	var cached []calc.Change
	if tokens := done.At("prompt_tokens.cached").Number(); tokens > 0 {
		cached = []calc.Change{number("cached_tokens", math.Floor(tokens/c.completed))}
	}
	return r.describe(c, cached...)
}
