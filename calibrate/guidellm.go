package calibrate

import (
	"fmt"
	"math"

	"github.com/ridgepoint/ridgepoint/internal/jsontext"
)

// readGuideLLM reads one element of a report's "benchmarks". Of two paths, the second is that of versions before 0.4.
func (r *Run) readGuideLLM(v jsontext.Value) error {
	metric := func(name string) jsontext.Value { return v.At("metrics." + name + ".successful") }
	figures := func(stat string) Figures {
		return Figures{
			TTFTMs: metric("time_to_first_token_ms").At(stat).Number(),
			TPOTMs: metric("inter_token_latency_ms").At(stat).Number(), // Its own time per output token includes the first.
			E2EMs:  1000 * metric("request_latency").At(stat).Number(),
		}
	}
	lengths := func(name string) Lengths {
		return Lengths{metric(name).At("mean").Number(), metric(name).At("std_dev").Number(), metric(name).At("percentiles.p99").Number()}
	}
	r.Measured, r.P50, r.P99 = figures("mean"), figures("median"), figures("percentiles.p99")
	totals, strategy := v.At("metrics.request_totals", "request_totals"), v.At("config.strategy", "args.strategy")
	c := client{
		modelID:   v.At("config.backend.model", "worker.backend_model").Text(),
		completed: totals.At("successful").Number(), failed: totals.At("errored").Number(), unfinished: totals.At("incomplete").Number(),
		input: lengths("prompt_token_count"), output: lengths("output_token_count"),
		rate: math.Inf(1), maxConcurrency: strategy.At("streams", "max_concurrency").Number(), durationS: v.At("duration").Number(),
		warm: v.At("warmup_duration", "args.warmup_duration").Number() > 0,
	}
	if c.unfinished == 0 { // Otherwise it lacks their tokens.
		r.Measured.OutputTPS = metric("output_tokens_per_second").At("mean").Number()
	}
	switch kind := strategy.At("type_").Text(); kind {
	case "synchronous":
		c.maxConcurrency = 1
	case "concurrent", "throughput":
	case "constant":
		c.rate, c.burstiness = strategy.At("rate").Number(), math.Inf(1)
	case "poisson":
		c.rate = strategy.At("rate").Number()
	default:
		return fmt.Errorf("its strategy is %.20q, and only a fixed rate or concurrency is modelled", kind)
	}
	return r.describe(c)
}
