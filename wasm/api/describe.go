package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/describe"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
	"github.com/ridgepoint/ridgepoint/trace"
)

func (a *API) describe(argument []byte) (answer describe.Summary, err error) {
	var request jsontext.Value
	var given calc.Scenario
	var reader describe.Reader
	err = json.Unmarshal(argument, &request)
	if err = cmp.Or(err, given.UnmarshalJSON([]byte(cmp.Or(request.At("scenario").Text(), "{}")))); err != nil {
		return answer, err
	}
	if reader.TraceUnit, err = trace.ParseUnit(request.At("trace_unit").Text()); err != nil {
		return answer, err
	}
	intervalS := request.At("interval_s")
	if intervalS.Exists() && !(intervalS.Number() > 0) {
		return answer, errors.New("interval_s: it must be a number above 0")
	}
	var sources []*describe.Source
	for i, part := range request.At("sources").Elements() {
		name, text := fmt.Sprint("text ", i+1), part
		if part.At("text").Exists() {
			name, text = cmp.Or(part.At("name").Text(), name), part.At("text")
		}
		source := reader.Read(name, []byte(text.Text()))
		if ambiguity := source.Ambiguity(); ambiguity != nil {
			return answer, fmt.Errorf("%s: %w; give trace_unit", name, ambiguity)
		}
		sources = append(sources, source)
	}
	d, err := describe.Describe(&a.calculator, sources, describe.Options{Given: given.Changes(), IntervalS: intervalS.Number()})
	if err != nil {
		return answer, err
	}
	return d.Summary(), nil
}
