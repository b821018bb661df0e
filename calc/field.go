package calc

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// Kind is the type of a field's value.
type Kind string

// The kinds of field.
const (
	Integer Kind = "integer"
	Number  Kind = "number"
	Switch  Kind = "switch" // true or false
	Choice  Kind = "choice" // one of Choices
	Text    Kind = "text"
	Object  Kind = "object" // a name, or a JSON object
)

// Section groups fields in a form or a help text.
type Section string

// The sections, in the order that a form shows them.
const (
	ModelSection          Section = "Model"
	HardwareSection       Section = "Hardware"
	DisaggregationSection Section = "Separate prefill"
	PrecisionSection      Section = "Precision"
	WorkloadSection       Section = "Workload"
	LoadSection           Section = "Load"
	EngineSection         Section = "Engine"
	SpeculationSection    Section = "Speculation"
	WhatIfSection         Section = "What if"
	CalibrationSection    Section = "Calibration"
)

// A Field describes one field of a [Scenario].
type Field struct {
	Name, Label, Unit, Help string
	Section                 Section
	Kind                    Kind
	Choices                 []string
	Min, Max                float64 // of a number that is set
	// Default is the value of a field that is not set, empty where that depends
	// on other fields or means "none". [Calculator.Resolve] gives them all.
	Default string

	in   func(*Scenario) any // a *int, *float64, *bool or *string
	mean bool                // an integer that may be given with a fraction
}

// Numeric reports whether the field holds a number.
func (f *Field) Numeric() bool { return f.Kind == Integer || f.Kind == Number }

// Fields lists the fields of a scenario, by section.
func Fields() []Field { return slices.Clone(fields) }

// LookupField finds a field by name, with hyphens or spaces for underscores and
// in any letter case. Its error suggests the nearest name.
func LookupField(name string) (Field, error) {
	want := canonical(name)
	for i := range fields {
		if fields[i].Name == want {
			return fields[i], nil
		}
	}
	names := make([]string, len(fields))
	for i := range fields {
		names[i] = fields[i].Name
	}
	return Field{}, &FieldError{Message: suggest.Unknown("field", name, names).Error()}
}

var separators = strings.NewReplacer("-", "_", " ", "_")

func canonical(name string) string {
	return separators.Replace(strings.ToLower(strings.TrimSpace(name)))
}

func (f *Field) get(s *Scenario) string {
	switch value := f.in(s).(type) {
	case *string:
		return *value
	case *bool:
		if *value {
			return "true"
		}
	default:
		if x := f.number(s); x != 0 {
			return formatNumber(x)
		}
	}
	return ""
}

func (f *Field) number(s *Scenario) float64 {
	switch value := f.in(s).(type) {
	case *int:
		return float64(*value)
	case *float64:
		return *value
	}
	return 0
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func (f *Field) set(s *Scenario, text string) error {
	text = strings.TrimSpace(text)
	switch value := f.in(s).(type) {
	case *string:
		return assign(value, text, f.parseText)
	case *bool:
		return assign(value, text, f.parseSwitch)
	case *float64:
		return assign(value, text, f.parseNumber)
	case *int:
		return assign(value, text, func(text string) (int, error) {
			x, err := f.parseNumber(text)
			return int(math.Round(x)), err
		})
	}
	return nil
}

func assign[T any](to *T, text string, parse func(string) (T, error)) (err error) {
	var value T
	if text != "" {
		value, err = parse(text)
	}
	if err == nil {
		*to = value
	}
	return err
}

func (f *Field) parseText(text string) (string, error) {
	if f.Kind == Choice {
		text = strings.ToLower(text)
		return text, f.checkChoice(text)
	}
	var compact bytes.Buffer
	if f.Kind == Object && isObject(text) && json.Compact(&compact, []byte(text)) == nil {
		return compact.String(), nil
	}
	return text, nil
}

func isObject(text string) bool { return strings.HasPrefix(text, "{") }

func (f *Field) parseSwitch(text string) (bool, error) {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return false, fieldErrorf(f.Name, "%.40q is neither true nor false", text)
	}
	return on, nil
}

func (f *Field) parseNumber(text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return 0, f.notANumber(text)
	case f.Kind == Integer && !f.mean && x != math.Round(x):
		return 0, fieldErrorf(f.Name, "%.40s is not a whole number", text)
	}
	return x, f.checkRange(x)
}

// notANumber offers both readings of a count such as "16k".
func (f *Field) notANumber(text string) error {
	digits, hasK := strings.CutSuffix(strings.ToLower(text), "k")
	if n, err := strconv.Atoi(digits); hasK && err == nil && n > 0 && float64(n)*1024 <= f.Max {
		return fieldErrorf(f.Name, "%s could be %d or %d; write the one that you mean", text, n*1000, n*1024).
			offer(f.Name, n*1000).offer(f.Name, n*1024)
	}
	return fieldErrorf(f.Name, "%.40q is not a number; write digits only, with a point for decimals", text)
}

func (f *Field) checkRange(x float64) error {
	if x >= f.Min && x <= f.Max {
		return nil
	}
	return fieldErrorf(f.Name, "%.10g is out of range; use %s to %s", x, formatNumber(f.Min), formatNumber(f.Max))
}

func (f *Field) checkChoice(text string) error {
	if slices.Contains(f.Choices, text) {
		return nil
	}
	return blame(f.Name, suggest.Unknown("value", text, f.Choices))
}

// check validates a field that a Go program may have set directly.
func (f *Field) check(s *Scenario) error {
	if x := f.number(s); x != 0 {
		return f.checkRange(x)
	}
	if f.Kind == Choice && f.get(s) != "" {
		return f.checkChoice(f.get(s))
	}
	return nil
}
