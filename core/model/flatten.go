package model

import (
	"cmp"
	"maps"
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
			"vision_config", "audio_config", "is_encoder_decoder", "auto_map", repositoryKey)
		flat["text_model_type"], flat["_name_or_path"] = flat["model_type"], outer["_name_or_path"]
		flat["model_type"] = cmp.Or(word(outer, "model_type"), word(flat, "model_type"))
		flat["is_encoder_decoder"] = !isOff(flat["is_encoder_decoder"]) || !isOff(outer["is_encoder_decoder"])
	}
	for _, section := range []string{"attn_config", "ffn_config", "moe"} {
		if inner := canonical(child(flat, section)); len(inner) > 0 {
			delete(flat, section)
			inherit(flat, inner, slices.Collect(maps.Keys(inner))...)
		}
	}
	flattenDeltaAttention(flat)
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
