package model

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// suffixWords are what publishers add to a model's name when they quantise it.
const suffixWords = `fp8 fp4 nvfp4 mxfp4 mxfp8 bf16 fp16 awq gptq bnb int4 int8 4bit 8bit w4a16 w8a16 w8a8 nvfp4a16
	quantized autoround dynamic static pertensor block kv v2 preview`

// A suffixRule is a row of model_suffixes.csv: how checkpoints whose id, in lower
// case, matches one of the globs are quantised. The first that matches holds.
type suffixRule struct {
	Globs        string `csv:"ids"`
	Quantisation string `csv:"quantization_config"`
}

var suffixRules = sync.OnceValue(func() []suffixRule { return embeddata.Rows[suffixRule]("model_suffixes.csv") })

// quantisedPreset finds the preset that name is with a precision suffix, as
// Qwen/Qwen3-32B-FP8 is, and returns it at that precision. It returns nil if there is none.
func quantisedPreset(name string) (*Model, error) {
	given := strings.ToLower(withoutOwner(name))
	for base := given; len(given) <= maxPathBytes; {
		cut := strings.LastIndexAny(base, "-._")
		if cut < 0 || !slices.Contains(strings.Fields(suffixWords), base[cut+1:]) {
			break
		}
		base = base[:cut]
		if entry, ok := presets().byName[base]; ok {
			return entry.row.quantised(name, given[cut+1:])
		}
	}
	return nil, nil
}

func (row *presetRow) quantised(name, suffix string) (*Model, error) {
	id := name
	if !strings.Contains(name, "/") { // it follows the publisher's habit
		id = path.Dir(row.HuggingFaceID) + "/" + name
	}
	i := slices.IndexFunc(suffixRules(), func(rule suffixRule) bool {
		return slices.ContainsFunc(strings.Fields(rule.Globs), func(glob string) bool {
			matched, _ := path.Match(glob, strings.ToLower(id))
			return matched
		})
	})
	if i < 0 {
		return nil, nil
	}
	config := row.config(name)
	maps.Copy(config, object{
		"_name_or_path":       row.Name + " " + strings.ToUpper(suffix),
		"quantization_config": settings(suffixRules()[i].Quantisation),
	})
	m, err := fromObject(config)
	if err == nil {
		m.Notes = append(m.Notes, fmt.Sprintf("%s is taken as the preset %s with %s weights. Its own config.json would say which modules are quantised.",
			clip(name), row.ID, m.Weights))
	}
	return m, err
}
