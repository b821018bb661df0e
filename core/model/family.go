package model

import (
	"strings"
	"sync"

	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// A family is a row of model_families.csv: what a model_type implies and its
// configs leave unsaid, or why it cannot be modelled.
type family struct {
	Types      string `csv:"model_types"`
	Defaults   string `csv:"defaults"`
	Refusal    string `csv:"refusal"`
	RemoteCode bool   `csv:"remote_code"`
}

var families = sync.OnceValue(func() map[string]family {
	byType := map[string]family{}
	for _, row := range embeddata.Rows[family]("model_families.csv") {
		for modelType := range strings.FieldsSeq(row.Types) {
			byType[modelType] = row
		}
	}
	return byType
})

func familyOf(modelType string) (kin family, known bool) {
	kin, known = families()[strings.TrimSuffix(modelType, "_text")]
	return kin, known
}
