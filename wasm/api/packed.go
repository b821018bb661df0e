package api

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"reflect"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
)

// Reading and writing JSON takes as long as a small estimate. So the usual call
// of predict has a packed form too, which web/js/packed.js speaks.

// A slot is a field of a result.
type slot struct {
	Name string `json:"name"`
	Kind string `json:"kind"` // "number", "boolean" or "json"

	value    any // points at the field in a packer's result
	optional bool
}

// A packer writes results. It reflects on its own one once, and not on each.
type packer struct {
	result calc.Result
	slots  []slot
}

func newPacker() *packer {
	p := new(packer)
	for field, value := range reflect.ValueOf(&p.result).Elem().Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		s := slot{name, "json", value.Addr().Interface(), strings.HasPrefix(options, "omit")}
		switch s.value.(type) {
		case *float64, *int:
			s.Kind = "number"
		case *bool:
			s.Kind = "boolean"
		}
		p.slots = append(p.slots, s)
	}
	return p
}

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
	if a.packer == nil {
		a.packer = newPacker()
	}
	var err error
	if a.packer.result, err = a.calculator.Predict(scenario); err != nil {
		return nil
	}
	return a.packer.pack(reply)
}

func (p *packer) pack(reply []byte) []byte {
	others := make([]any, 0, 8)
	start := len(reply)
	reply = append(reply, make([]byte, 8*len(p.slots))...)
	for i := range p.slots {
		s, number := &p.slots[i], 0.0
		switch value := s.value.(type) {
		case *float64:
			if number = *value; !(math.Abs(number) <= math.MaxFloat64) {
				return nil // JSON refuses what is not finite, and says so.
			}
		case *int:
			number = float64(*value)
		case *bool:
			if *value {
				number = 1
			}
		default:
			if !s.optional || reflect.ValueOf(value).Elem().Len() > 0 {
				others, number = append(others, value), 1
			}
		}
		if s.optional && number == 0 {
			number = math.NaN()
		}
		binary.LittleEndian.PutUint64(reply[start+8*i:], math.Float64bits(number))
	}
	text, err := json.Marshal(others)
	if err != nil {
		return nil
	}
	return append(reply, text...)
}
