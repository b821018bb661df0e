package model

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// Config returns a small config.json that [Parse] reads as the same model. It
// holds only the keys that matter, under one family's names.
func (m *Model) Config() []byte {
	config, _ := json.Marshal(m.config) // it came from JSON
	return config
}

// A Dimension is a size of the model that a user may change.
type Dimension struct {
	Key   string // in config.json
	Label string // for people
	Value int
	Max   int
}

// Dimensions lists the sizes that shape this model, the common ones first.
func (m *Model) Dimensions() []Dimension { return slices.Clone(m.dimensions) }

func (r *reader) dimensions() (list []Dimension) {
	for _, k := range keys {
		if value, ok := r.sizes[k.name]; ok && k.label != "" {
			list = append(list, Dimension{k.name, k.label, value, k.limit})
		}
	}
	return list
}

// With returns a copy of the model with some of its [Model.Dimensions] changed,
// by key. The others keep their values, even those that the config only implied.
func (m *Model) With(changes map[string]int) (*Model, error) {
	const mark = " (edited)"
	config := maps.Clone(m.config)
	config["_name_or_path"] = strings.TrimSuffix(m.Name, mark) + mark
	delete(config, repositoryKey) // no checkpoint has the edited sizes
	var editable []string
	for _, d := range m.dimensions {
		config[d.Key] = float64(d.Value)
		editable = append(editable, d.Key)
	}
	for name, value := range changes {
		if !slices.Contains(editable, name) {
			return nil, suggest.Unknown("dimension", name, editable)
		}
		config[name] = float64(value)
	}
	return fromObject(config)
}
