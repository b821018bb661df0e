package model

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// toy is a small Llama with some keys changed or added.
func toy(changes string) string {
	config := settings("model_type=llama num_hidden_layers=4 hidden_size=256 num_attention_heads=8 " +
		"intermediate_size=512 vocab_size=1000 max_position_embeddings=4096")
	if err := json.Unmarshal([]byte("{"+changes+"}"), &config); err != nil {
		panic(err)
	}
	text, _ := json.Marshal(config)
	return string(text)
}

// sketch gives a word a layer. Its mixer: F full, W window, C chunked, L latent,
// D DeltaNet, M Mamba. Then m for an MLP and e for experts.
func sketch(m *Model) string {
	var words []string
	for _, i := range m.layout {
		g, a, text := m.Groups[i], m.Groups[i].Attention, ""
		for j, has := range []bool{
			a != nil && a.Window == 0, a != nil && a.Window > 0 && !a.Chunked, a != nil && a.Chunked,
			g.Latent != nil, g.DeltaNet != nil, g.Mamba != nil, g.MLP != nil, g.Experts != nil,
		} {
			if has {
				text += "FWCLDMme"[j : j+1]
			}
		}
		words = append(words, text)
	}
	return strings.Join(words, " ")
}

const (
	withExperts  = `"num_experts": 8, "num_experts_per_tok": 2, `
	withMamba    = `"mamba_n_heads": 8, "mamba_d_state": 16, `
	withDeltaNet = `"linear_num_key_heads": 2, "linear_num_value_heads": 4, "linear_key_head_dim": 16, "linear_value_head_dim": 16, `
	withLatent   = `"kv_lora_rank": 64, "q_lora_rank": null, "qk_nope_head_dim": 32, "qk_rope_head_dim": 16, `
)

var layouts = map[string]string{
	`"sliding_window": null`:                                                                                   "Fm Fm Fm Fm",
	`"model_type": "mistral"`:                                                                                  "Wm Wm Wm Wm",
	`"model_type": "qwen2", "sliding_window": 64`:                                                              "Fm Fm Fm Fm",
	`"use_sliding_window": true, "sliding_window": 64, "max_window_layers": 3`:                                 "Fm Fm Fm Wm",
	`"model_type": "gemma2"`:                                                                                   "Wm Fm Wm Fm",
	`"model_type": "exaone4", "sliding_window_pattern": "LLLG"`:                                                "Wm Wm Wm Fm",
	`"sliding_window": 64, "layer_types": ["full_attention", "sliding_attention"]`:                             "Fm Wm Fm Wm",
	`"model_type": "smollm3", "no_rope_layers": [1, 1, 1, 0]`:                                                  "Fm Fm Fm Fm",
	withExperts + `"model_type": "llama4_text", "no_rope_layers": [], "interleave_moe_layer_step": 2`:          "Cm Cme Cm Fme",
	withExperts + `"mlp_only_layers": [2]`:                                                                     "Fe Fe Fm Fe",
	withExperts + `"moe_layer_freq": [0, 1, 1, 1]`:                                                             "Fm Fe Fe Fe",
	withExperts + `"moe_layer_start_index": 1, "moe_layer_end_index": 2`:                                       "Fm Fe Fe Fm",
	withExperts + withLatent + `"first_k_dense_replace": 1, "n_shared_experts": 2`:                             "Lm Lme Lme Lme",
	withDeltaNet + `"model_type": "qwen3_next"`:                                                                "Dm Dm Dm Fm",
	withMamba + withExperts + `"model_type": "nemotron_h", "hybrid_override_pattern": "M*-E"`:                  "M F m e",
	withExperts + `"model_type": "jamba", "mamba_d_state": 16, "attn_layer_period": 4, "attn_layer_offset": 2`: "Mm Me Fm Me",
	withMamba + `"model_type": "bamba", "attn_layer_indices": [1]`:                                             "Mm Fm Mm Mm",
	withMamba + `"layer_types": ["linear_attention", "attention"], "num_local_experts": 0`:                     "Mm Fm Mm Fm",
	withMamba + `"model_type": "falcon_h1", "num_hidden_layers": 2`:                                            "M Fm M Fm",
	`"model_type": "lfm2", "full_attn_idxs": [2], "conv_L_cache": 3`:                                           "Mm Mm Fm Mm",
	`"model_type": "gemma3n_text", "num_kv_shared_layers": 2, "sliding_window_pattern": 2`:                     "Wm Fm Wm Fm",
	withLatent + `"linear_attn_config": {"full_attn_layers": [2, 4], "num_heads": 2, "head_dim": 16}`:          "Dm Lm Dm Lm",
	`"ffn_config": {"moe_num_experts": 4, "moe_top_k": 2, "hidden_size": 1}`:                                   "Fe Fe Fe Fe",
	`"block_configs": [{"attention": {"n_heads_in_group": 4}, "ffn": {"ffn_mult": 2.625}},
		{"attention": {"no_op": true}, "ffn": {"ffn_mult": 1.3}}]`: "Fm m",
}

func TestLayouts(t *testing.T) {
	for changes, want := range layouts {
		m := parse(t, toy(changes))
		if got := sketch(m); got != want {
			t.Errorf("%s: got %s, want %s", changes, got, want)
		}
		if notes := strings.Join(m.Notes, " "); strings.Contains(notes, "Not understood") {
			t.Errorf("%s: %s", changes, notes)
		}
		checkRoundTrip(t, m)
	}
}

func TestSpellingsReadAlike(t *testing.T) {
	want := parse(t, toy(""))
	for name, config := range map[string]string{
		"BOM":      "\ufeff" + toy(""),
		"Infinity": strings.Replace(toy(""), "{", `{"time_step_limit": [0, Infinity],`, 1),
		"strings":  toy(`"hidden_size": "256", "vocab_size": 1e3, "model_type": "Llama"`),
		"old keys": `{"model_type": "llama", "n_layer": 4, "n_embd": 256, "n_head": 8, "ffn_dim": 512, "vocab_size": 1000, "n_positions": 4096}`,
		"wrapper":  `{"model_type": "llama", "hidden_size": 1, "text_config": ` + toy("") + `}`,
	} {
		if got := parse(t, config); !cmp.Equal(got.Dimensions(), want.Dimensions()) || got.TotalParams() != want.TotalParams() || got.Notes != nil {
			t.Errorf("%s: got %s with notes %q", name, got.Config(), got.Notes)
		}
	}
}

func TestNotes(t *testing.T) {
	for config, want := range map[string]string{
		toy(`"model_type": "next_month"`):                                                                     `"next_month" is not known. Assumed like Llama`,
		toy(`"kv_share_ratio": 2, "full_attn_layer_ids": [1]`):                                                "left out of the estimate: full_attn_layer_ids, kv_share_ratio.",
		`{"model_type": "llava", "text_config": ` + toy(`"model_type": "inner"`) + "}":                        `"inner" is not known`,
		toy(`"linear_attn_config": {"full_attn_layers": [4], "num_heads": 2, "head_dim": 16, "expand_v": 2}`): "left out of the estimate: linear_expand_v.",
		toy(`"mamba_d_state": 16`):                                                                            "left out of the estimate: mamba_d_state.",
		toy(`"vision_config": {"name": "tower"}`):                                                             "left out of the estimate: vision_config.",
		toy(`"layer_types": ["attention", "attention", "mlp"]`):                                               "layer_types does not match the 4 layers",
		toy(`"architectures": ["LlamaForSequenceClassification"]`):                                            "generates none",
		`{"model_type": "gemma3_text", "hidden_size": 512}`:                                                   "num_key_value_heads 4, head_dim 256",
	} {
		m := parse(t, config)
		if notes := strings.Join(m.Notes, " "); !strings.Contains(notes, want) {
			t.Errorf("%s: got %q, want %q", config, notes, want)
		}
		checkRoundTrip(t, m)
	}
}

func TestRefusals(t *testing.T) {
	for config, want := range map[string]string{
		`[1]`:                                    "a config is a JSON object",
		"{\n\"a\": }":                            "line 2",
		`{}`:                                     "the config gives no hidden_size",
		strings.Repeat(" ", MaxConfigBytes+1):    "over the limit of 5 MB",
		toy(`"model_type": "bert"`):              "bert is an encoder",
		toy(`"model_type": "t5"`):                "t5 has an encoder and a decoder",
		toy(`"model_type": "whisper"`):           "whisper has an encoder and a decoder",
		toy(`"architectures": ["XForMaskedLM"]`): "is an encoder",
		toy(`"use_cla": true`):                   "KV cache shared between layers (use_cla)",
		toy(`"attn_type_list": [0, 1]`):          "lightning attention",
		toy(`"layer_types": ["hyena"]`):          `layers of type "hyena"`,
		toy(`"block_configs": []`):               "block_configs lists no layers",
		toy(`"num_kv_shared_layers": 4`):         "leaves no layer with a cache",
		toy(`"linear_attn_config": {"n": 1}`):    "(linear_attn_config)",
		toy(`"word_embed_proj_dim": 128`):        "word_embed_proj_dim",
		toy(`"hidden_size": 1e300`):              "hidden_size is 1e+300, over the limit",
		toy(`"num_hidden_layers": -1`):           "num_hidden_layers is -1, and cannot be negative",
		toy(`"num_attention_heads": 0`):          "num_attention_heads must be at least 1",
		toy(`"vocab_size": 1.5`):                 "vocab_size is 1.5, not a whole number",
		toy(`"tie_word_embeddings": "maybe"`):    "not true or false",
		toy(`"intermediate_size": [1, 2]`):       "intermediate_size differs from layer to layer",
		toy(`"num_key_value_heads": 3`):          "num_key_value_heads (3) does not divide",
		toy(`"num_attention_heads": 7`):          "gives no head_dim",
		toy(`"num_experts_per_tok": 2`):          "no num_experts",
		toy(`"torch_dtype": "float64"`):          `torch_dtype is "float64"`,
		toy(`"num_experts": 2, "moe_topk": 3`):   "is more than num_experts",
		toy(`"quantization_config": {"quant_method": "gptq", "bits": 3}`):                                            "gptq with 3 bits cannot be modelled",
		toy(withExperts + `"num_experts": 8192, "hidden_size": 131072, "head_dim": 64, "intermediate_size": 524288`): "parameters, over the limit",
	} {
		if _, err := Parse([]byte(config)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s: got %v, want %q", config, err, want)
		}
	}
}

func TestNameKeepsNoFolder(t *testing.T) {
	m := parse(t, toy(`"_name_or_path": "/home/ada/secret-project/tuned-7b/"`))
	if m.Name != "tuned-7b" || strings.Contains(string(m.Config()), "ada") {
		t.Errorf("got %q in %s", m.Name, m.Config())
	}
}

func TestYaRNExtendsTheContext(t *testing.T) {
	m := parse(t, toy(`"rope_scaling": {"type": "yarn", "factor": 4, "original_max_position_embeddings": 4096}`))
	if m.ContextTokens != 16384 {
		t.Errorf("got %d tokens", m.ContextTokens)
	}
	checkRoundTrip(t, m)
}

// Every key of the family table must be one that the reader asks for.
func TestFamilyDefaultsAreUnderstood(t *testing.T) {
	seen := map[string]bool{}
	for _, row := range embeddata.Rows[family]("model_families.csv") {
		for modelType := range strings.FieldsSeq(row.Types) {
			if seen[modelType] {
				t.Errorf("%s is listed twice", modelType)
			}
			seen[modelType] = true
		}
		if row.Refusal != "" {
			continue
		}
		sizes := `"mamba_d_state": 16, "mamba_head_dim": 32, `
		if containsAny(row.Defaults, "linear_attention", "mamba_ssm_dtype") {
			sizes = withDeltaNet
		}
		if containsAny(row.Defaults, "expert", "dense") {
			sizes += withExperts
		}
		if row.Types == "nemotron_h" {
			sizes += `"hybrid_override_pattern": "M*-", `
		}
		if containsAny(row.Defaults, "swa_") {
			sizes += `"sliding_window": 8, "num_key_value_heads": 8, "num_nextn_predict_layers": 1, `
		}
		if row.Types == "lfm2" {
			sizes += `"attn_layer_indices": [1], `
		}
		var config object
		if err := json.Unmarshal([]byte(toy(sizes+`"num_hidden_layers": 24`)), &config); err != nil {
			t.Fatal(err)
		}
		defaults := settings(row.Defaults)
		delete(defaults, "vision_config")
		maps.Copy(config, defaults)
		r := newReader(config, nil)
		if r.readModel(new(Model)); r.err != nil {
			t.Errorf("%s: %v", row.Types, r.err)
		}
		for name := range defaults {
			if !r.understood[name] && name != "max_window_layers" {
				t.Errorf("%s: %s is never read", row.Types, name)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for changes := range layouts {
		f.Add([]byte(toy(changes)))
	}
	for _, test := range checkpoints {
		f.Add([]byte(quantised(test.config)))
	}
	f.Fuzz(func(t *testing.T, config []byte) {
		m, err := Parse(config)
		if err != nil {
			return
		}
		bytes := m.WeightBytes(m.Stages(Parallel{})[0], m.Weights)
		if !(bytes > 0) || m.ActiveParams() <= 0 || m.ActiveParams() > m.TotalParams() || m.KVBytesPerToken(gpu.BF16) < 0 {
			t.Errorf("%g bytes, %d of %d parameters", bytes, m.ActiveParams(), m.TotalParams())
		}
		again := parse(t, string(m.Config()))
		if got, want := fmt.Sprint(again.TotalParams(), sketch(again)), fmt.Sprint(m.TotalParams(), sketch(m)); got != want {
			t.Errorf("%s reads as %s, want %s", m.Config(), got, want)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	ignored := make([]string, 50_000)
	for i := range ignored {
		ignored[i] = fmt.Sprintf(`"model.layers.%d.mlp.experts.%d.down_proj"`, i%4, i)
	}
	for name, config := range map[string][]byte{
		"small": preset(b, "deepseek-v3").Config(),
		"2MB":   []byte(quantised(`"quant_method": "fp8", "ignore": [` + strings.Join(ignored, ",") + "]")),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				parse(b, string(config))
			}
		})
	}
}
