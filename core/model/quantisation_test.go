package model

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// quantised is a toy with a dense layer and then three with shared and routed experts.
func quantised(config string) string {
	return toy(withExperts + `"n_shared_experts": 1, "first_k_dense_replace": 1, "torch_dtype": "bfloat16", "quantization_config": {` + config + "}")
}

var checkpoints = []struct {
	config      string
	weights     gpu.Precision
	activations Activations
	bytes       float64
}{
	{`"quant_method": "fp8", "activation_scheme": "static"`, gpu.FP8, StaticScales, 1},
	{`"quant_method": "fbgemm_fp8"`, gpu.FP8, DynamicScales, 1},
	{`"quant_method": "fp8", "weight_block_size": [128, 128]`, gpu.FP8Block, DynamicScales, 1 + 4.0/16384},
	{`"quant_method": "modelopt", "quant_algo": "FP8"`, gpu.FP8, StaticScales, 1},
	{`"quantization": {"quant_algo": "NVFP4", "kv_cache_quant_algo": "FP8"}`, gpu.NVFP4, StaticScales, 0.5625},
	{`"quant_method": "compressed-tensors", "config_groups": null, "kv_cache_scheme": {"num_bits": 8}`, gpu.BF16, "", 2},
	{`"quant_method": "mxfp4"`, gpu.MXFP4, WeightOnly, 0.53125},
	{`"quant_method": "awq", "bits": 4, "group_size": 128`, gpu.INT4, WeightOnly, 0.5 + 2.5/128},
	{`"quant_method": "gptq", "bits": 8, "group_size": -1, "sym": true`, gpu.INT8, WeightOnly, 1},
	{`"quant_method": "bitsandbytes", "load_in_8bit": true`, gpu.INT8, DynamicScales, 1},
	{`"config_groups": {"a": {"weights": {"num_bits": 4, "type": "int", "group_size": 32}}}`, gpu.INT4, WeightOnly, 0.5625},
	{`"config_groups": {"a": {"weights": {"num_bits": 8, "type": "int"}, "input_activations": {"dynamic": true}}}`, gpu.INT8, DynamicScales, 1},
	{`"config_groups": {"a": {"weights": {"num_bits": 4, "type": "float", "group_size": 32}}}`, gpu.MXFP4, WeightOnly, 0.53125},
	{`"global_quant_config": {"weight": {"dtype": "fp8_e4m3"}, "input_tensors": {"is_dynamic": false}}`, gpu.FP8, StaticScales, 1},
}

func TestCheckpointPrecisions(t *testing.T) {
	for _, want := range checkpoints {
		m := parse(t, quantised(want.config))
		x := m.Matrices(m.Groups[0], m.Weights)[0]
		if bytes := x.Bytes / float64(x.Params()); m.Weights != want.weights || m.Activations != want.activations || bytes != want.bytes {
			t.Errorf("%s: got %s, %s, %g bytes a weight", want.config, m.Weights, m.Activations, bytes)
		}
		checkRoundTrip(t, m)
	}
}

func TestFP32IsServedIn16Bits(t *testing.T) {
	if m := parse(t, toy(`"dtype": "float32"`)); m.Weights != gpu.FP32 || m.ServedWeights() != gpu.BF16 {
		t.Errorf("declared %s, served %s", m.Weights, m.ServedWeights())
	}
}

// unquantisedSketch gives a word a layer, with a letter for each module that is
// in 16 bits: attention, MLP, shared experts, routed experts. It is a capital if only part is.
func unquantisedSketch(m *Model) string {
	var words []string
	for _, i := range m.layout {
		var plain, quantised Module
		for _, x := range m.Matrices(m.Groups[i], m.Weights) {
			if x.Precision == gpu.BF16 {
				plain |= x.Module
			} else {
				quantised |= x.Module
			}
		}
		var text []byte
		for bit := range 4 {
			if plain&(1<<bit) != 0 {
				text = append(text, "amseAMSE"[bit+4*int(quantised>>bit&1)])
			}
		}
		words = append(words, cmp.Or(string(text), "-"))
	}
	return strings.Join(words, " ")
}

func TestUnquantisedModules(t *testing.T) {
	const (
		fp8  = `"quant_method": "fp8", `
		int4 = `{"weights": {"num_bits": 4, "type": "int"}, "targets": ["re:.*mlp.experts.*"]}`
	)
	for _, test := range []struct{ config, want, note string }{
		{fp8 + `"ignore": ["lm_head", "gate", "re:.*mlp.gate$", "model.layers.1.input_layernorm", "visual.blocks.0.attn.qkv"]`, "- - - -", ""},
		{fp8 + `"ignore": ["mlp1.1", "re:mlp1.*", "merger.mlp.0", "image_encoder.layers.1.mlp.fc1", "sam_model.layers.*.self_attn", "re:.*vision.*mlp.*", "mtp*"]`, "- - - -", ""},
		{fp8 + `"modules_to_not_convert": ["model.layers.*.self_attn"]`, "a a a a", ""},
		{fp8 + `"modules_to_not_convert": ["model.language_model.layers.0.", "shared_expert"]`, "am s s s", ""},
		{fp8 + `"ignore": ["re:.*shared_experts.*", "re:.*mlp\\.(gate|up|down)_proj.*"]`, "m s s s", ""},
		{fp8 + `"exclude_modules": ["model.layers.0*", "model.layers.3.mlp", "model.layers.9.self_attn*"]`, "am - - se", ""},
		{fp8 + `"ignore": ["re:model\\.layers\\.[1-2]\\.self_attn.*"]`, "- a a -", ""},
		{fp8 + `"ignore": ["re:.*layers\\.(0|3)\\.(self_attn|mlp\\.experts\\.\\d+)\\..*"]`, "a - - ae", ""},
		{fp8 + `"ignore": ["model.layers.2.self_attn.q_proj", "model.layers.2.self_attn.o_proj"]`, "- - a -", ""},
		{fp8 + `"ignore": ["re:.*self_attn.o_proj", "model.layers.1.mlp.experts.0.down_proj"]`, "A AE A A", ""},
		{fp8 + `"ignore": ["transformer.h.0.wizard"]`, "- - - -", `"transformer.h.0.wizard" in quantization_config is not understood`},
		{fp8 + `"ignore": ["re:^(?!.*experts).*"]`, "- - - -", "is not understood"},
		{`"bits": 4, "dynamic": {"lm_head": {}, "-:.*attn.*": {}, "-:.*shared_expert.*": {}, "-:.*visual.*": {}}`, "a as as as", ""},
		{`"bits": 4, "extra_config": {"model.layers.1.self_attn.o_proj": {"bits": 16, "data_type": "fp"}}`, "- A - -", ""},
		{`"config_groups": {"a": ` + int4 + `}`, "am as as as", ""},
		{`"quantized_layers": {"model.layers.1.mlp.experts": {"quant_algo": "NVFP4"}}`, "am as ase ase", ""},
	} {
		m := parse(t, quantised(test.config))
		notes := strings.Join(m.Notes, " ")
		if got := unquantisedSketch(m); got != test.want || !strings.Contains(notes, test.note) || test.note == "" && notes != "" {
			t.Errorf("%s: got %q with notes %q, want %q", test.config, got, notes, test.want)
		}
		checkRoundTrip(t, m)
	}
}

func TestAnMLPBesideTheExpertsIsIgnoredAlone(t *testing.T) {
	m := parse(t, toy(withExperts+`"model_type": "gemma4", "quantization_config": {"quant_algo": "NVFP4", "ignore": ["model.language_model.layers.*.mlp*"]}`))
	if got := unquantisedSketch(m); got != "s s s s" {
		t.Errorf("got %q", got)
	}
}

func TestMixedPrecisions(t *testing.T) {
	const (
		blockFP8 = `"quant_method": "fp8", "weight_block_size": [128, 128], `
		modelOpt = `"quantized_layers": {"lm_head": {"quant_algo": "W4A16_NVFP4"}, "*.experts": {"quant_algo": "NVFP4"}, "*.self_attn": {"quant_algo": "FP8"}}`
	)
	for _, test := range []struct {
		config string
		served gpu.Precision
		want   string // attention, shared experts, routed experts, the output projection
	}{
		{modelOpt, "", "fp8 bf16 nvfp4 nvfp4"},
		{modelOpt, gpu.INT4, "fp8 bf16 int4 int4"},
		{modelOpt, gpu.BF16, "bf16 bf16 bf16 bf16"},
		{blockFP8 + `"expert_dtype": "fp4"`, "", "fp8_block fp8_block mxfp4 bf16"},
		{blockFP8 + `"expert_dtype": "fp4"`, gpu.FP8Block, "fp8_block fp8_block fp8_block bf16"},
		{blockFP8 + `"moe_quant_algo": "NVFP4", "ignore": ["*.attn.*"]`, "", "fp8_block fp8_block nvfp4 bf16"},
		{`"config_groups": {"a": {"weights": {"num_bits": 4, "type": "int"}, "targets": ["re:.*mlp.experts.*"]}, "b": {"weights": {"num_bits": 8, "type": "float"}}}`, "", "fp8 fp8 int4 bf16"},
		{`"global_quant_config": {"weight": {"dtype": "fp4", "group_size": 32}}, "layer_quant_config": {"*self_attn*": {"weight": {"dtype": "fp8_e4m3"}}}`, "", "fp8 mxfp4 mxfp4 bf16"},
		{`"bits": 4, "lm_head": true, "dynamic": {"+:.*self_attn.*": {"bits": 8}}`, "", "int8 int4 int4 int4"},
	} {
		m := parse(t, quantised(test.config))
		served := cmp.Or(test.served, m.Weights)
		held := map[Module]gpu.Precision{}
		for _, x := range m.Matrices(m.Groups[1], served) {
			held[x.Module] = x.Precision
		}
		if got := fmt.Sprint(held[MixerModule], " ", held[SharedModule], " ", held[ExpertsModule], " ", m.Head(Parallel{}, served).Precision); got != test.want || m.Notes != nil {
			t.Errorf("%s as %s: got %s with notes %q, want %s", test.config, served, got, m.Notes, test.want)
		}
		checkRoundTrip(t, m)
	}
}

func TestThePredictionLayerHasItsOwnPrecision(t *testing.T) {
	for ignored, want := range map[string]string{"lm_head": "-", "model.layers.4*": "ase", "mtp*": "ase", "mtp.layers.0.self_attn*": "a"} {
		m := parse(t, strings.Replace(quantised(`"quant_algo": "NVFP4", "ignore": ["`+ignored+`"]`), "{", `{"num_nextn_predict_layers": 1,`, 1))
		if got := unquantisedSketch(m.MTP()); got != want || unquantisedSketch(m) != "- - - -" {
			t.Errorf("%s: got %q, want %q", ignored, got, want)
		}
		checkRoundTrip(t, m)
	}
}

func TestDeclaredCache(t *testing.T) {
	for config, want := range map[string]gpu.Precision{
		`"quant_algo": "FP8", "kv_cache_quant_algo": "FP8"`:                                         gpu.FP8,
		`"quant_algo": "FP8", "kv_cache_quant_algo": null`:                                          gpu.BF16,
		`"quant_algo": "NVFP4", "kv_cache_scheme": {"num_bits": 8, "type": "float"}`:                gpu.FP8,
		`"quant_algo": "NVFP4", "kv_cache_quant_algo": "NVFP4"`:                                     gpu.NVFP4,
		`"quant_method": "compressed-tensors", "kv_cache_scheme": {"num_bits": 8, "type": "float"}`: gpu.BF16,
		`"quant_method": "nvfp4", "kv_cache_scheme": true`:                                          gpu.BF16, // as links of 0.1.0 hold it
	} {
		m := parse(t, quantised(config))
		if m.KVCache != want {
			t.Errorf("%s: got %s, want %s", config, m.KVCache, want)
		}
		checkRoundTrip(t, m)
	}
}

func TestGlobsMatchAsTheirExpressionDoes(t *testing.T) {
	atoms := []string{".*", `\.`, "mlp", "layers", `\d+`, "[0-2]", "1?", "(up|down)", "(?:gate_)?", "_proj", "(mlp|1[0-9])"}
	words := []string{".", "mlp", "layers", "1", "12", "up", "down", "gate_", "_proj"}
	rapid.Check(t, func(r *rapid.T) {
		expression := strings.Join(rapid.SliceOfN(rapid.SampledFrom(atoms), 1, 4).Draw(r, "atoms"), "") + rapid.SampledFrom([]string{"", "$"}).Draw(r, "end")
		globs, ok := globsOf(expression)
		if !ok {
			r.Fatalf("%s is not understood", expression)
		}
		oracle, longNumber := regexp.MustCompile("^"+expression), regexp.MustCompile(`\d{4}`)
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(words), 1, 4), 30, 30).Draw(r, "paths") {
			name := strings.Join(parts, "")
			got := slices.ContainsFunc(globs, func(glob string) bool { matched, _ := path.Match(glob, name); return matched })
			if got != oracle.MatchString(name) && !longNumber.MatchString(name) {
				r.Errorf("%s as %q matches %s: %t", expression, globs, name, got)
			}
		}
	})
}

func TestUnquantisedModulesStaySoInAnyPrecision(t *testing.T) {
	m := preset(t, "gpt-oss-20b")
	for _, x := range append(m.Matrices(m.Groups[0], gpu.FP8), m.Head(Parallel{}, gpu.FP8)) {
		if (x.Precision == gpu.FP8) != (x.Module == ExpertsModule) {
			t.Errorf("%s is %s", x.Name, x.Precision)
		}
	}
}
