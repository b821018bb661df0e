package calibrate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/internal/jsontext"
)

// readAIPerf reads profile_export_aiperf.json, and the export of GenAI-Perf, which it follows.
func (r *Run) readAIPerf(v jsontext.Value) error {
	ms := func(name, stat string) float64 {
		perUnit := map[string]float64{"ns": 1e-6, "us": 1e-3, "s": 1e3, "sec": 1e3}[v.At(name+".unit").Text()]
		return cmp.Or(perUnit, 1) * v.At(name+"."+stat).Number()
	}
	figures := func(stat string) Figures {
		return Figures{TTFTMs: ms("time_to_first_token", stat), TPOTMs: ms("inter_token_latency", stat), E2EMs: ms("request_latency", stat)}
	}
	lengths := func(name string) Lengths {
		return Lengths{v.At(name + ".avg").Number(), v.At(name + ".std").Number(), v.At(name + ".p99").Number()}
	}
	r.Measured, r.P50, r.P99 = figures("avg"), figures("p50"), figures("p99")
	r.Measured.OutputTPS = v.At("output_token_throughput.avg").Number()
	if v.At("was_cancelled").Text() == "true" {
		return errors.New("it was cancelled")
	}
	config := v.At("input_config")
	load, err := aiperfLoad(config)
	if err != nil {
		return err
	}
	c := client{
		modelID:   config.At("models.items.0.name", "endpoint.model_names.0", "model_names.0").Text(),
		completed: cmp.Or(v.At("request_count.avg", "request_latency.count").Number(), 1), failed: v.At("error_request_count.avg").Number(),
		input: lengths("input_sequence_length"), output: lengths("output_sequence_length"),
		rate: load.At("rate", "request_rate").Number(), maxConcurrency: load.At("concurrency").Number(),
		burstiness: load.At("smoothness", "arrival_smoothness").Number(), durationS: ms("benchmark_duration", "avg") / 1000,
	}
	if c.warm = !v.At("request_count.avg", "request_latency.count").Exists(); c.warm {
		c.completed = max(c.maxConcurrency, 1) // Without a count, it is taken as a steady state.
	}
	if load.At("type", "arrival_pattern", "request_rate_mode").Text() == "constant" {
		c.burstiness = math.Inf(1)
	}
	return r.describe(c)
}

// aiperfLoad finds the settings of the measured load, which have moved between versions.
func aiperfLoad(config jsontext.Value) (jsontext.Value, error) {
	load := config.At("loadgen", "perf_analyzer.stimulus")
	measured := slices.DeleteFunc(config.At("phases").Elements(), func(phase jsontext.Value) bool {
		return phase.At("kind", "name").Text() == "warmup" || phase.At("exclude_from_results").Text() == "true"
	})
	if len(measured) > 1 {
		return load, errors.New("it sums up several phases; use the export of each")
	} else if len(measured) == 1 {
		load = measured[0]
	}
	kind := load.At("type").Text()
	if config.At("input.fixed_schedule").Text() == "true" {
		kind = "fixed_schedule"
	}
	if !slices.Contains([]string{"", "concurrency", "poisson", "gamma", "constant"}, kind) {
		return load, fmt.Errorf("its load is %.20q, and only a fixed rate or concurrency is modelled", kind)
	}
	return load, nil
}
