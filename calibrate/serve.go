package calibrate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
)

// readServe reads "vllm bench serve" and SGLang's bench_serving, which grew from one script.
func (r *Run) readServe(v jsontext.Value) error {
	figures := func(stat string) Figures {
		return Figures{
			TTFTMs: v.At(stat + "_ttft_ms").Number(), TPOTMs: v.At(stat + "_tpot_ms").Number(),
			E2EMs: v.At(stat+"_e2el_ms", stat+"_e2e_latency_ms").Number(),
		}
	}
	r.Measured, r.P50, r.P99, r.ITLMs = figures("mean"), figures("median"), figures("p99"), v.At("mean_itl_ms").Number()
	r.Measured.OutputTPS = v.At("output_throughput").Number()

	completed, rate := v.At("completed").Number(), v.At("request_rate")
	switch {
	case v.At("ramp_up_strategy").Exists():
		return errors.New("its request rate ramps up, and only a fixed rate is modelled")
	case rate.Exists() && !(rate.Number() > 0):
		return fmt.Errorf("its request rate is %.20q, and only a fixed rate is modelled", rate.Text())
	}
	server, modelID, err := r.readServerInfo(v.At("server_info"))
	if err != nil {
		return err
	}
	r.Date, r.RepeatsPrompts = v.At("date").Text(), v.At("server_info.disable_radix_cache").Text() != "true"
	c := client{
		modelID:   cmp.Or(v.At("model_id").Text(), modelID),
		completed: completed, failed: max(v.At("failed").Number(), v.At("errors").Number(), v.At("num_prompts").Number()-completed),
		input: r.servedLengths(v, "input"), output: r.servedLengths(v, "output"),
		rate: rate.Number(), burstiness: v.At("burstiness").Number(), maxConcurrency: v.At("max_concurrency").Number(), durationS: v.At("duration").Number(),
	}
	return r.describe(c, slices.Concat(backendEngine(v.At("backend", "endpoint_type").Text()), server, r.acceptance(v), metadata(v))...)
}

// servedLengths reads the side of the requests that is named: "input" or "output".
func (r *Run) servedLengths(v jsontext.Value, side string) Lengths {
	l := Lengths{
		Mean:   v.At("total_"+side+"_tokens").Number() / v.At("completed").Number(),
		StdDev: v.At(side + "_lens.std").Number(), P99: v.At(side + "_lens.p99").Number(),
	}
	switch dataset, ratio := v.At("dataset_name").Text(), v.At("random_range_ratio"); {
	case l.P99 > 0:
	case strings.HasPrefix(dataset, "random") && ratio.Exists():
		// SGLang draws lengths between this share of the nominal length and all of it.
		l.StdDev = l.Mean * (1 - ratio.Number()) / (1 + ratio.Number()) / math.Sqrt(3)
	case dataset == "sharegpt" && (side == "input" || !v.At("sharegpt_output_len").Exists()):
		const typicalTail = 4
		r.Dataset, l.P99 = dataset, typicalTail*l.Mean
		r.assume("ShareGPT's %s lengths are taken to have a 99th percentile of %d times their mean; --output-details would record them.", side, typicalTail)
	}
	return l
}

// backendEngine reads the client's --backend. One such as "openai" fits any engine.
func backendEngine(backend string) []calc.Change {
	name, _, _ := strings.Cut(backend, "-")
	id := map[string]engine.ID{"vllm": engine.VLLM, "sglang": engine.SGLang, "trt": engine.TRTLLM, "tensorrt": engine.TRTLLM}[name]
	return []calc.Change{{Field: "engine", Value: string(id)}}
}

// acceptance reads how speculation fared. Only SGLang's file names the method.
func (r *Run) acceptance(v jsontext.Value) (changes []calc.Change) {
	accepted := v.At("spec_decode_acceptance_length", "accept_length").Number()
	if accepted == 0 && !v.At("spec_decode_acceptance_rate").Exists() {
		return nil
	}
	r.Needs = append(r.Needs, "speculation")
	if accepted >= 1 {
		changes = append(changes, number("accepted_tokens", accepted))
	}
	if drafts := v.At("spec_decode_num_drafts").Number(); drafts > 0 {
		changes = append(changes, number("draft_tokens", math.Round(v.At("spec_decode_draft_tokens").Number()/drafts)))
	}
	return changes
}

// metadata is the scenario fields that "--metadata name=value" put in the file.
func metadata(v jsontext.Value) (changes []calc.Change) {
	for _, field := range calc.Fields() {
		// The tools write these themselves, and SGLang's "concurrency" is a measured mean.
		own := field.Name == "burstiness" || slices.Contains(calc.LoadFields(), field.Name)
		if value := v.At(field.Name).Text(); value != "" && !own {
			changes = append(changes, calc.Change{Field: field.Name, Value: value})
		}
	}
	return changes
}
