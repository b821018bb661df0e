package calc

import (
	"slices"

	"github.com/ridgepoint/ridgepoint/internal/names"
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
	List    Kind = "list"   // items with commas between, or a JSON array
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

// A Field describes one name: a field of a [Scenario], or an [Option] of a command.
type Field struct {
	Name, Label, Unit, Help string
	Section                 Section
	Kind                    Kind
	Choices                 []string
	Min, Max                float64 // of a number that is set
	// Default is the value of a field that is not set, empty where that depends
	// on other fields or means "none". [Calculator.Resolve] gives them all.
	Default string
	// Placeholder stands for the value in a help text, where the kind says too little.
	Placeholder string

	in        func(*Scenario) any // the variable, as in an [Option]
	mean      bool                // an integer that may be given with a fraction
	keepsZero bool                // a zero that is given is held as GivenZero
}

// GivenZero stands for a zero that the user gave, in a field such as ThinkS
// that a workload would otherwise fill. As text and in JSON it is 0.
const GivenZero = -1

// Numeric reports whether the field holds a number.
func (f *Field) Numeric() bool { return f.Kind == Integer || f.Kind == Number }

// Fields lists the fields of a scenario, by section.
func Fields() []Field { return slices.Clone(fields) }

// LookupField finds a field by name, with hyphens or spaces for underscores and
// in any letter case. Its error suggests the nearest name.
func LookupField(name string) (Field, error) {
	if f := findField(names.Canonical(name)); f != nil {
		return *f, nil
	}
	return Field{}, unknownField(name, fields)
}

func findField(name string) *Field {
	for i := range fields {
		if fields[i].Name == name {
			return &fields[i]
		}
	}
	return nil
}

func unknownField(name string, known []Field) error {
	choices := make([]string, len(known))
	for i := range known {
		choices[i] = known[i].Name
	}
	return &FieldError{Message: suggest.Unknown("field", name, choices).Error()}
}

func (f *Field) get(s *Scenario) string             { return f.textOf(f.in(s)) }
func (f *Field) set(s *Scenario, text string) error { return f.parse(f.in(s), text) }
