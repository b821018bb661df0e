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

type presetTable struct {
	infos  []PresetInfo
	byName map[string]func() (*Model, error) // by each name in lower case
}

var presets = sync.OnceValue(func() presetTable {
	table := presetTable{byName: map[string]func() (*Model, error){}}
	for _, row := range embeddata.Rows[presetRow]("models.csv") {
		table.infos = append(table.infos, row.PresetInfo)
		build := sync.OnceValues(row.model)
		for _, name := range append(strings.Fields(strings.ToLower(row.Aliases+" "+row.HuggingFaceID)), row.ID) {
			table.byName[name] = build
			table.byName[withoutOwner(name)] = build
		}
	}
	return table
})

func withoutOwner(name string) string { return name[strings.LastIndex(name, "/")+1:] }

func (row presetRow) model() (*Model, error) {
	config := settings(row.Other)
	config["_name_or_path"], config["model_type"], config[repositoryKey] = row.Name, row.Type, row.HuggingFaceID
	for name, size := range map[string]int{
		"num_hidden_layers": row.Layers, "hidden_size": row.Hidden, "num_attention_heads": row.Heads,
		"num_key_value_heads": row.KVHeads, "head_dim": row.HeadDim, "intermediate_size": row.MLPWidth,
		"vocab_size": row.Vocab, "max_position_embeddings": row.Context,
	} {
		if size > 0 {
			config[name] = float64(size)
		}
	}
	return fromObject(config)
}

// Presets lists the built-in models, family by family.
func Presets() []PresetInfo { return slices.Clone(presets().infos) }

// Preset returns a built-in model by its id or its Hugging Face id, in any
// letter case. Every call returns the same Model.
func Preset(name string) (*Model, error) {
	table := presets()
	name = strings.TrimSpace(name)
	if build, ok := table.byName[strings.ToLower(name)]; ok {
		return build()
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
