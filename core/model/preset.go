package model

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// A PresetInfo names a built-in model.
type PresetInfo struct {
	ID            string `csv:"id"`
	Name          string `csv:"name"`
	Family        string `csv:"family"`
	HuggingFaceID string `csv:"hugging_face_id"`
}

// A presetRow is a row of models.csv. A size of 0 is one that the model lacks.
type presetRow struct {
	PresetInfo
	Aliases  string `csv:"same_shape_as"`
	Type     string `csv:"model_type"`
	Layers   int    `csv:"layers"`
	Hidden   int    `csv:"hidden"`
	Heads    int    `csv:"heads"`
	KVHeads  int    `csv:"kv_heads"`
	HeadDim  int    `csv:"head_dim"`
	MLPWidth int    `csv:"mlp_width"`
	Vocab    int    `csv:"vocab"`
	Context  int    `csv:"context"`
	Other    string `csv:"other"`
}

// A presetEntry is a preset under one of its Hugging Face ids.
type presetEntry struct {
	row   *presetRow
	model func() (*Model, error)
}

type presetTable struct {
	infos  []PresetInfo
	byName map[string]presetEntry // by each name in lower case
}

var presets = sync.OnceValue(func() presetTable {
	table := presetTable{byName: map[string]presetEntry{}}
	for _, row := range embeddata.Rows[presetRow]("models.csv") {
		table.infos = append(table.infos, row.PresetInfo)
		for repository := range strings.FieldsSeq(row.Aliases + " " + row.HuggingFaceID) {
			entry := presetEntry{&row, sync.OnceValues(func() (*Model, error) { return fromObject(row.config(repository)) })}
			name := strings.ToLower(repository)
			for _, name := range []string{name, withoutOwner(name), strings.TrimSuffix(withoutOwner(name), "-bf16"), row.ID} {
				table.byName[name] = entry
			}
		}
	}
	return table
})

func withoutOwner(name string) string { return name[strings.LastIndex(name, "/")+1:] }

func (row *presetRow) config(repository string) object {
	config := settings(row.Other)
	config["_name_or_path"], config["model_type"], config[repositoryKey] = row.Name, row.Type, repository
	for name, size := range map[string]int{
		"num_hidden_layers": row.Layers, "hidden_size": row.Hidden, "num_attention_heads": row.Heads,
		"num_key_value_heads": row.KVHeads, "head_dim": row.HeadDim, "intermediate_size": row.MLPWidth,
		"vocab_size": row.Vocab, "max_position_embeddings": row.Context,
	} {
		if size > 0 {
			config[name] = float64(size)
		}
	}
	return config
}

// Presets lists the built-in models, family by family, the newest of each first.
func Presets() []PresetInfo { return slices.Clone(presets().infos) }

// Preset returns a built-in model by its id or its Hugging Face id, in any
// letter case. An id with a precision suffix, such as Qwen/Qwen3-32B-FP8, gives
// the preset at that precision, with a note.
func Preset(name string) (*Model, error) {
	table := presets()
	name = strings.TrimSpace(name)
	if entry, ok := table.byName[strings.ToLower(name)]; ok {
		return entry.model()
	}
	if m, err := quantisedPreset(name); m != nil || err != nil {
		return m, err
	}
	choices := make([]string, len(table.infos))
	for i, info := range table.infos {
		choices[i] = info.ID
		if strings.Contains(name, "/") {
			choices[i] = info.HuggingFaceID
		}
	}
	return nil, fmt.Errorf("%w (any other model needs its config.json)", suggest.Unknown("model", name, choices))
}
