package model

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// flatten brings the language model's settings to one level, under the names in keys.
func flatten(top object) object {
	outer := canonical(top)
	if thinker := child(outer, "thinker_config"); thinker != nil {
		outer = inherit(canonical(thinker), outer, "model_type", "torch_dtype", "quantization_config", repositoryKey)
	}
	flat := outer
	if text := child(outer, "text_config", "llm_config", "language_config"); text != nil {
		// The wrapper's other keys describe the vision tower.
		flat = inherit(canonical(text), outer, "tie_word_embeddings", "torch_dtype", "quantization_config",
			"vision_config", "audio_config", "is_encoder_decoder", "auto_map", "expert_dtype", repositoryKey)
		flat["text_model_type"], flat["_name_or_path"] = flat["model_type"], outer["_name_or_path"]
		flat["model_type"] = cmp.Or(word(outer, "model_type"), word(flat, "model_type"))
		flat["is_encoder_decoder"] = !isOff(flat["is_encoder_decoder"]) || !isOff(outer["is_encoder_decoder"])
	}
	for _, section := range []string{"attn_config", "ffn_config", "moe", "sparse_attention_config"} {
		if inner := canonical(child(flat, section)); len(inner) > 0 {
			delete(flat, section)
			inherit(flat, inner, slices.Collect(maps.Keys(inner))...)
		}
	}
	flattenDeltaAttention(flat)
	flattenStep(flat)
	if top["dim"] != nil {
		flattenMetaParams(flat)
	}
	return canonical(flat)
}

// flattenDeltaAttention restates Kimi's linear_attn_config in Gated DeltaNet's
// keys. One that does not list its full layers stays, and is refused.
func flattenDeltaAttention(flat object) {
	kimi := child(flat, "linear_attn_config")
	var full []any
	for _, layer := range items(kimi, "full_attn_layers") {
		fromOne, _ := asNumber(layer)
		full = append(full, fromOne-1)
	}
	if full == nil {
		return
	}
	delete(flat, "linear_attn_config")
	flat["attn_layer_indices"], flat["linear_decay_per_channel"] = full, true
	flat["linear_num_key_heads"], flat["linear_key_head_dim"] = kimi["num_heads"], kimi["head_dim"]
	for name, value := range kimi {
		if name != "full_attn_layers" && name != "kda_layers" {
			flat["linear_"+name] = value
		}
	}
}

// flattenStep restates Step's sliding layers in MiMo's keys, and its layers with
// experts as a list.
func flattenStep(flat object) {
	sliding := canonical(child(flat, "attention_other_setting"))
	for _, name := range []string{"num_attention_heads", "num_key_value_heads", "head_dim"} {
		if sliding[name] != nil {
			flat["swa_"+name] = sliding[name]
		}
	}
	delete(flat, "attention_other_setting")
	listed := items(flat, "moe_layers_enum")
	for number := range strings.FieldsFuncSeq(word(flat, "moe_layers_enum"), func(c rune) bool { return c == ',' }) {
		listed = append(listed, settingValue(strings.TrimSpace(number)))
	}
	if delete(flat, "moe_layers_enum"); listed != nil {
		flat["moe_layers"] = listed
	}
}

// flattenMetaParams completes the params.json of Meta's own checkpoints, which
// gives a rule for the MLP's width, no context limit, and -1 for Llama 2's vocabulary.
func flattenMetaParams(flat object) {
	multiple := float64(smallCount(flat["multiple_of"]))
	if multiple == 0 {
		return
	}
	if hidden, _ := asNumber(flat["hidden_size"]); flat["intermediate_size"] == nil {
		factor, _ := asNumber(flat["ffn_dim_multiplier"])
		width := math.Trunc(cmp.Or(factor, 1) * math.Trunc(8*hidden/3))
		flat["intermediate_size"] = multiple * math.Ceil(width/multiple)
	}
	if flat["vocab_size"] == -1.0 {
		delete(flat, "vocab_size")
	}
	if flat["max_position_embeddings"] == nil {
		flat["max_position_embeddings"] = nil // A null that is given overrides Llama's default.
	}
	flat["model_type"] = cmp.Or(word(flat, "model_type"), "llama")
	delete(flat, "multiple_of")
	delete(flat, "ffn_dim_multiplier")
}

// inherit fills in those of names that o lacks from other.
func inherit(o, other object, names ...string) object {
	for _, name := range names {
		if o[name] == nil && other[name] != nil {
			o[name] = other[name]
		}
	}
	return o
}

// canonical returns a copy of o with each alias under its key's name.
func canonical(o object) object {
	renamed := make(object, len(o))
	for _, name := range slices.Sorted(maps.Keys(o)) {
		renamed[strings.ToLower(strings.TrimSpace(name))] = o[name]
	}
	for _, k := range keys {
		for alias := range strings.FieldsSeq(k.aliases) {
			if renamed[k.name] == nil && renamed[alias] != nil {
				renamed[k.name] = renamed[alias]
			}
			delete(renamed, alias)
		}
	}
	return renamed
}
