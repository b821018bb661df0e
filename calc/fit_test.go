package calc

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

func startOf(t *testing.T, link string) (Scenario, []Pool, *FieldError) {
	t.Helper()
	s, err := ParseFragment(link)
	if err != nil {
		t.Fatal(err)
	}
	pools, err := new(Calculator).Pools(s)
	fault, _ := errors.AsType[*FieldError](err)
	return s, pools, fault
}

func TestWhatDoesNotStartGetsTheCheapestFixesFirst(t *testing.T) {
	const twoCards = "model=llama-3.3-70b&weights=int4&gpu=rtx-3090&tp=2"
	for link, want := range map[string]string{
		"gpu=rtx-4090&max_model_len=131072":                        "max_model_len [max_model_len 42000 tp 2]",
		"gpu=rtx-4090&turns=30&turn_tokens=5000":                   "max_model_len [max_model_len 42000 tp 2]",
		twoCards:                                                   "tp [memory_utilization 0.95 tp 4]",
		twoCards + "&input_tokens=5000":                            "tp [memory_utilization 0.97 and max_seqs 32 tp 4]",
		twoCards + "&input_tokens=8000":                            "tp [kv_cache fp8 and memory_utilization 0.95 and max_seqs 32 tp 4]",
		"model=deepseek-r1&dp=8&ep=8":                              "tp [weights int4 dp 16 and ep 16]",
		"model=qwen3.5-27b&max_seqs=1024":                          "max_seqs [max_seqs 303 weights int4 tp 2]",
		"model=llama-3.3-70b&tp=2&prefill_replicas=1&prefill_tp=1": "prefill_tp [weights fp8 prefill_tp 2]",
		"model=llama-3.3-70b&prefill_replicas=1&prefill_tp=1":      "tp [weights fp8 tp 2 and prefill_tp 2]",

		"engine=trtllm&gpu=mi300x":                                 "engine [engine vllm gpu h100-sxm]",
		"engine=trtllm&model=gemma-2-9b":                           "engine [engine vllm]",
		"engine=trtllm&model=glm-4.7-flash":                        "engine [engine vllm]",
		"engine=trtllm&model=granite-3.3-8b":                       "engine [engine vllm]",
		"engine=trtllm&gpu=a100-sxm-80gb&weights=fp8":              "weights [weights bf16 engine vllm gpu h100-sxm]",
		"engine=trtllm&weights=nvfp4":                              "weights [weights int4 engine vllm gpu b200]",
		"engine=trtllm&model=gpt-oss-20b&gpu=l40s":                 "weights [weights int4 engine vllm gpu h100-sxm]",
		"gpu=b200&weights=int8":                                    "weights [weights fp8 engine sglang gpu h100-sxm]",
		"model=gemma-3-4b&gpu=t4":                                  "gpu [gpu h100-sxm weights fp32 and tp 2]",
		"model=deepseek-v3.2&gpu=a100-sxm-80gb&tp=8&pp=2":          "gpu [gpu h100-sxm]",
		"model=deepseek-v4-flash&gpu=a100-sxm-80gb&tp=8":           "gpu [gpu h100-sxm]",
		"model=Qwen/Qwen3-235B-A22B-FP8&tp=8&engine=sglang":        "tp [tp 4 ep 8 weights fp8]",
		"model=Qwen/Qwen3-235B-A22B-FP8&tp=8&engine_version=0.8.5": "tp [tp 4 ep 8 weights fp8]",
		"kv_cache=int4":                                            "kv_cache [kv_cache fp8]",
		"kv_cache=nvfp4":                                           "kv_cache [kv_cache fp8]",
		"kv_cache=fp32":                                            "kv_cache [kv_cache bf16]",
		"kv_cache=nvfp4&gpu=b200&engine_version=0.15":              "kv_cache [kv_cache fp8]",
		"model=qwen3-30b-a3b&tp=4&ep=2":                            "ep [ep 4 engine sglang]",
		"model=qwen3-30b-a3b&tp=2&dp=2&engine=trtllm":              "dp [tp 1 and dp 4 engine vllm]",
	} {
		if _, _, err := startOf(t, link); err == nil || fmt.Sprint(err.Field, " ", err.Fixes) != want {
			t.Errorf("%s: %v, want %s", link, err, want)
		}
	}
}

func TestANarrowMissSaysSo(t *testing.T) {
	for link, narrow := range map[string]bool{"model=llama-3.3-70b&weights=int4&gpu=rtx-3090&tp=2": true, "model=llama-3.3-70b": false} {
		if _, _, err := startOf(t, link); strings.Contains(err.Message, "within our error") != narrow {
			t.Errorf("%s: %v", link, err)
		}
	}
}

func TestWhatIsInDoubtRunsWithAWarningAndIsNotAdvised(t *testing.T) {
	c := new(Calculator)
	for link, want := range map[string]struct {
		warning   string
		advisable bool
	}{
		"model=Qwen/Qwen3-235B-A22B-FP8&tp=8":                                        {"no multiple of 128", false},
		"model=llama-3.3-70b&weights=int4&gpu=rtx-3090&tp=2&memory_utilization=0.95": {"only just fits", false},
		"engine=trtllm&gpu=l40s&weights=fp8_block":                                   {"does not list these weights", true},
		"engine=trtllm&model=qwen3.5-27b&turns=3":                                    {"keeps no prefixes", true},
		"engine=sglang&memory_utilization=0.95&max_batch_tokens=65536":               {"may run out of memory", false},
		"gpu=dgx-spark&offload_gib=10":                                               {"shares its memory", true},
	} {
		s, _, _ := startOf(t, link)
		r, err := c.Predict(s)
		if err != nil || !strings.Contains(strings.Join(r.Warnings, " "), want.warning) || c.Advisable(s) != want.advisable {
			t.Errorf("%s: %q, %v", link, r.Warnings, err)
		}
	}
}

func TestAPrefixSavesNothingWhereTheEngineKeepsNone(t *testing.T) {
	firstToken := func(link string) float64 {
		s, _, _ := startOf(t, "model=qwen3.5-27b&input_tokens=8000&concurrency=1&"+link)
		r, err := new(Calculator).Predict(s)
		if err != nil {
			t.Fatal(err)
		}
		return r.TTFTMs
	}
	if with, without := firstToken("engine=trtllm&cached_tokens=7000"), firstToken("engine=trtllm"); with != without {
		t.Errorf("TensorRT-LLM: %g ms with a prefix, %g without", with, without)
	}
	if with, without := firstToken("cached_tokens=7000"), firstToken(""); with > without/2 {
		t.Errorf("vLLM: %g ms with a prefix, %g without", with, without)
	}
}

func TestTheCacheIsByDefaultTheCheckpoints(t *testing.T) {
	const config = `{"model_type": "llama", "num_hidden_layers": 2, "hidden_size": 256, "num_attention_heads": 4, "intermediate_size": 512, "vocab_size": 1000,
		"quantization_config": {"quant_method": "modelopt", "quant_algo": "FP8", "kv_cache_quant_algo": "FP8"}}`
	for _, id := range engine.IDs() {
		for s, want := range map[Scenario]gpu.Precision{
			{}: gpu.BF16, {Weights: gpu.FP8}: gpu.BF16, {Weights: gpu.FP32}: gpu.FP32,
			{Model: config}: gpu.FP8, {Model: config, KVCache: gpu.BF16}: gpu.BF16, {Model: config, Weights: gpu.BF16}: gpu.BF16,
		} {
			s.Engine = id
			if got, err := new(Calculator).Resolve(s); err != nil || got.KVCache != want {
				t.Errorf("%s: %s, %v", s.Fragment(), got.KVCache, err)
			}
		}
	}
}

func TestADrafterAndAttentionRanksTakeMemory(t *testing.T) {
	memory := func(link string) *Pool {
		_, pools, err := startOf(t, "model=deepseek-r1&gpu=b300&"+link)
		if err != nil {
			t.Fatal(err)
		}
		return &pools[0]
	}
	plain, drafting := memory("tp=8").Memory, memory("tp=8&speculation=mtp").Memory
	// The MTP layer has 11.6 billion weights, and is the 62nd with a cache.
	if gib := drafting.WeightsGiB - plain.WeightsGiB; gib < 1.3 || gib > 1.6 || drafting.SequenceBytes(61) != plain.SequenceBytes(62) {
		t.Errorf("%.2f GiB, and %g bytes against %g", gib, drafting.SequenceBytes(1), plain.SequenceBytes(1))
	}
	// DeepEP's low-latency buffer is 4 × 256 experts × 128 tokens × 7,168 × 2 bytes.
	const limits = "&ep=8&max_batch_tokens=128"
	if gib := memory("dp=8"+limits).Memory.ActivationsGiB - memory("tp=8"+limits).Memory.ActivationsGiB; gib != 1.75 {
		t.Errorf("the all-to-all takes %g GiB", gib)
	}
}

func TestEveryFixStartsAndResolvedLimitsStay(t *testing.T) {
	rng, c, presets, chips := rand.New(rand.NewPCG(7, 7)), new(Calculator), model.Presets(), gpu.IDs()
	pick := func(choices ...int) int { return choices[rng.IntN(len(choices))] }
	started, mended := 0, 0
	for range 1500 {
		s := Scenario{
			Model: presets[rng.IntN(len(presets))].ID, GPU: chips[rng.IntN(len(chips))], Engine: engine.IDs()[rng.IntN(3)],
			Weights: slices.Concat(gpu.Precisions(), make([]gpu.Precision, 8))[rng.IntN(16)], KVCache: []gpu.Precision{"", "", gpu.FP8, gpu.INT4}[rng.IntN(4)],
			TP: pick(1, 1, 2, 8), DP: pick(1, 1, 1, 4), PP: pick(1, 1, 2), EP: pick(1, 1, 2), PrefillReplicas: pick(0, 0, 1),
			MaxSeqs: pick(0, 0, 1024), MaxModelLen: pick(0, 100_000), Speculation: []engine.Speculation{"", "", engine.EAGLE}[rng.IntN(3)],
		}
		full, err := c.Resolve(s)
		if err != nil {
			continue
		}
		_, err = c.Pools(s)
		if c.Fits(s) != (err == nil) {
			t.Errorf("%s: Fits disagrees with %v", s.Fragment(), err)
		}
		fault, failed := errors.AsType[*FieldError](err)
		if !failed {
			// The pools have one field for their shares of memory, though their defaults differ.
			if again, _ := c.Resolve(full); s.PrefillReplicas == 0 && (again != full || !c.Fits(full)) {
				t.Errorf("%s becomes %s", full.Fragment(), again.Fragment())
			}
			started++
			continue
		}
		for _, fix := range fault.Fixes {
			if changed, err := s.With(fix...); err != nil || !c.Fits(changed) || !strings.Contains(fault.Message, fix.String()) {
				t.Errorf("%s: %s does not mend %v", s.Fragment(), fix, fault)
			}
		}
		if len(fault.Fixes) > 0 {
			mended++
		} else if chip, _ := c.GPU(s); chip.MemoryGiB > 70 {
			t.Errorf("%s: no way out of %v", s.Fragment(), fault)
		}
	}
	if started < 100 || mended < 100 {
		t.Errorf("%d started and %d were mended", started, mended)
	}
}
