package calibrate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
)

// readServerInfo reads what an SGLang server said of itself. A router in front of
// separate prefill lists the servers of both pools.
func (r *Run) readServerInfo(info jsontext.Value) (changes []calc.Change, modelID string, err error) {
	decoders, prefillers := info.At("decode").Elements(), info.At("prefill").Elements()
	if len(decoders) == 0 || len(prefillers) == 0 {
		decoders, prefillers = []jsontext.Value{info}, nil
		if mode := info.At("disaggregation_mode").Text(); mode == "prefill" || mode == "decode" {
			return nil, "", errors.New("its server_info is of one side of separate prefill and decode; describe the run in a CSV file")
		}
	}
	server := decoders[0]
	if !server.At("tp_size").Exists() {
		return nil, "", nil
	}
	if changes, err = poolChanges(decoders); err != nil {
		return nil, "", err
	}
	if len(prefillers) > 0 {
		own, err := poolChanges(prefillers)
		if err != nil {
			return nil, "", err
		}
		for _, change := range own {
			if _, err := calc.LookupField("prefill_" + change.Field); err == nil {
				changes = append(changes, calc.Change{Field: "prefill_" + change.Field, Value: change.Value})
			}
		}
	}
	if server.At("speculative_algorithm").Text() == "" { // A drafter's weights are counted apart.
		r.WeightsGiB = server.At("internal_states.0.memory_usage.weight").Number()
	}
	return changes, server.At("model_path").Text(), nil
}

// poolChanges describes servers that share a load, which must be alike.
func poolChanges(servers []jsontext.Value) ([]calc.Change, error) {
	changes, replicas := serverChanges(servers[0])
	for _, other := range servers[1:] {
		own, more := serverChanges(other)
		if replicas += more; !slices.Equal(own, changes) {
			return nil, errors.New("the servers of one pool differ in their settings, which is not modelled")
		}
	}
	if replicas > 1 || servers[0].At("disaggregation_mode").Text() == "prefill" {
		changes = append(changes, number("replicas", replicas))
	}
	return changes, nil
}

var quantizations = map[string]string{
	"awq": "int4", "awq_marlin": "int4", "gptq": "int4", "gptq_marlin": "int4", "moe_wna16": "int4",
	"modelopt_fp4": "nvfp4", "modelopt_fp8": "fp8", "modelopt": "fp8", "w8a8_int8": "int8", "w8a8_fp8": "fp8",
	"fp8_e4m3": "fp8", "fp8_e5m2": "fp8", "fp4_e2m1": "nvfp4",
}

func serverChanges(info jsontext.Value) (changes []calc.Change, replicas float64) {
	add := func(field, value string) {
		if value != "" && new(calc.Scenario).Set(field, value) == nil {
			changes = append(changes, calc.Change{Field: field, Value: value})
		}
	}
	addNumber := func(field string, value float64) { add(field, number(field, value).Value) }
	replicas, ranks := max(info.At("dp_size").Number(), 1), 1.0
	if info.At("enable_dp_attention").Text() == "true" {
		replicas, ranks = 1, replicas
	}
	add("engine", string(engine.SGLang))
	add("engine_version", info.At("version").Text())
	addNumber("tp", info.At("tp_size").Number()/ranks)
	addNumber("dp", ranks)
	addNumber("pp", info.At("pp_size").Number())
	addNumber("ep", info.At("ep_size").Number())
	addNumber("max_batch_tokens", info.At("chunked_prefill_size").Number()) // The server has divided it among its ranks.
	addNumber("max_seqs", cmp.Or(info.At("internal_states.0.effective_max_running_requests_per_dp").Number(), info.At("max_running_requests").Number()/ranks))
	addNumber("memory_utilization", info.At("mem_fraction_static").Number())
	for field, key := range map[string]string{"weights": "quantization"} {
		add(field, cmp.Or(quantizations[info.At(key).Text()], info.At(key).Text()))
	}
	add("kv_cache", cmp.Or(quantizations[info.At("kv_cache_dtype").Text()], info.At("kv_cache_dtype").Text()))
	method := map[string]string{"NEXTN": "mtp", "EAGLE": "eagle", "EAGLE3": "eagle", "STANDALONE": "draft", "NGRAM": "ngram"}[strings.ToUpper(info.At("speculative_algorithm").Text())]
	if draft := info.At("speculative_draft_model_path").Text(); method == "eagle" && (draft == "" || draft == info.At("model_path").Text()) {
		method = "mtp"
	} else if method == "draft" {
		add("draft_model", draft)
	}
	if add("speculation", method); method != "" {
		addNumber("draft_tokens", info.At("speculative_num_draft_tokens").Number()-1)
	}
	return changes, replicas
}
