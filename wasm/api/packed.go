package api

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"sync"

	"github.com/ridgepoint/ridgepoint/calc"
)

// Reading and writing JSON takes as long as a small estimate. So the usual call
// of predict has a packed form too, which web/js/packed.js speaks.

// A slot is a field of a result.
type slot struct {
	Name string `json:"name"`
	Kind string `json:"kind"` // "number", "boolean" or "json"

	index    int
	optional bool
}

var slots = sync.OnceValue(func() (list []slot) {
	result := reflect.TypeFor[calc.Result]()
	for i := range result.NumField() {
		field := result.Field(i)
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		s := slot{name, "json", i, strings.HasPrefix(options, "omit")}
		switch field.Type.Kind() {
		case reflect.Float64, reflect.Int:
			s.Kind = "number"
		case reflect.Bool:
			s.Kind = "boolean"
		}
		if field.IsExported() && name != "-" {
			list = append(list, s)
		}
	}
	return list
})

// PredictPacked answers a scenario whose names and values are each a line. It
// appends a little-endian float64 for each slot, NaN where JSON would omit the
// field, and then a JSON array of the values that are not numbers or booleans.
// It returns nil for any failure, which [API.Call] will then describe.
func (a *API) PredictPacked(reply []byte, lines string) (packed []byte) {
	defer func() {
		if recover() != nil {
			a.calculator, packed = calc.Calculator{}, nil
		}
	}()
	var scenario calc.Scenario
	for lines != "" {
		var name, text string
		name, lines, _ = strings.Cut(lines, "\n")
		text, lines, _ = strings.Cut(lines, "\n")
		if scenario.Set(name, text) != nil {
			return nil
		}
	}
	result, err := a.calculator.Predict(scenario)
	if err != nil {
		return nil
	}
	return pack(reply, reflect.ValueOf(&result).Elem())
}

func pack(reply []byte, result reflect.Value) []byte {
	others := make([]any, 0, 8)
	for _, s := range slots() {
		field, number := result.Field(s.index), 1.0
		switch kind := field.Kind(); {
		case s.optional && (field.IsZero() || kind == reflect.Slice && field.Len() == 0):
			number = math.NaN()
		case kind == reflect.Float64:
			if number = field.Float(); math.IsNaN(number) || math.IsInf(number, 0) {
				return nil // JSON refuses what is not finite, and says so.
			}
		case kind == reflect.Int:
			number = float64(field.Int())
		case kind != reflect.Bool:
			others = append(others, field.Interface())
		case !field.Bool():
			number = 0
		}
		reply = binary.LittleEndian.AppendUint64(reply, math.Float64bits(number))
	}
	text, err := json.Marshal(others)
	if err != nil {
		return nil
	}
	return append(reply, text...)
}
