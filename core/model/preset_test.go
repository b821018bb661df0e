package model

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// isAssumed reports whether a model has a note on how it was read, as against how it is timed.
func isAssumed(m *Model) bool {
	return slices.ContainsFunc(m.Notes, func(note string) bool { return !strings.Contains(note, "is timed as") })
}

func TestPresets(t *testing.T) {
	for _, info := range Presets() {
		m := preset(t, info.ID)
		if m.Name != info.Name || m.Repository != info.HuggingFaceID || isAssumed(m) {
			t.Errorf("%s is named %q, with notes %q", info.ID, m.Name, m.Notes)
		}
		if preset(t, " "+strings.ToUpper(info.HuggingFaceID)) != m {
			t.Errorf("%s is not %s", info.HuggingFaceID, info.ID)
		}
		checkRoundTrip(t, m)
		if same, err := m.With(nil); err != nil || same.TotalParams() != m.TotalParams() || isAssumed(same) {
			t.Errorf("%s changes when nothing is edited: %v", info.ID, err)
		}
	}
}

func TestUnknownPreset(t *testing.T) {
	for name, want := range map[string]string{
		"lama-3.1-8b":    `did you mean "llama-3.1-8b"`,
		"Qwen/Qwen3-33B": `did you mean "Qwen/Qwen3-32B"`,
	} {
		if _, err := Preset(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestWith(t *testing.T) {
	m := parse(t, toy(""))
	edited, err := m.With(map[string]int{"num_attention_heads": 16})
	if err != nil {
		t.Fatal(err)
	}
	if got := *edited.Groups[0].Attention; got != (Attention{Heads: 16, KVHeads: 8, HeadDim: 32, ValueDim: 32}) || m.Groups[0].Attention.Heads != 8 {
		t.Errorf("got %+v", got)
	}
	checkRoundTrip(t, edited)
	if _, err := m.With(map[string]int{"hidden": 1}); err == nil || !strings.Contains(err.Error(), `did you mean "hidden_size"`) {
		t.Errorf("got %v", err)
	}
}

// Links hold these configs, so every later release must read them as this one does.
func TestStoredConfigsKeepTheirMeaning(t *testing.T) {
	const config = `{"_name_or_path":"Toy","model_type":"kimi_k25","text_model_type":"kimi_k2",
		"num_hidden_layers":3,"hidden_size":256,"num_attention_heads":4,"intermediate_size":1024,"vocab_size":1000,
		"kv_lora_rank":64,"qk_nope_head_dim":32,"qk_rope_head_dim":16,"v_head_dim":32,
		"num_experts":8,"num_experts_per_tok":2,"moe_intermediate_size":128,"n_shared_experts":1,"first_k_dense_replace":1,
		"vision_parameters":5000,"quantization_config":{"quant_method":"int4","activation_scheme":"weight-only",
		"bits":4,"group_size":32,"sym":true,"ignore":["self_attn","dense_mlp","layers.(1).shared_experts"]}}`
	m := parse(t, config)
	got := fmt.Sprintln(m.Name, m.Weights, m.Activations, m.VisionParams, sketch(m), unquantisedSketch(m), m.schemes[0].storedBytes(), m.Notes)
	if want := "Toy int4 weight-only 5000 Lm Lme Lme am as a 0.5625 []\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

// A stored config has true in place of what the release that wrote it did not understand.
func TestStoredConfigsWithUnreadKeysOpen(t *testing.T) {
	m := parse(t, toy(withLatent+`"index_topk": 8, "index_n_heads": 2, "index_head_dim": 16, "index_topk_freq": 2, "indexer_types": true,
		"multiple_of": 1024, "quantization_config": {"quant_method": "nvfp4", "mixed_precision": true}`))
	if len(m.Groups) != 2 || m.Groups[0].MLP.Width != 512 || !strings.Contains(m.Notes[0], "mixes precisions") {
		t.Errorf("got %d groups, with notes %q", len(m.Groups), m.Notes)
	}
	checkRoundTrip(t, m)
}
