package calc

import (
	"cmp"
	"fmt"
	"strings"
)

// A FieldError says why a scenario cannot run, and how it could.
type FieldError struct {
	Field   string `json:"field"` // empty for a name that is no field
	Message string `json:"message"`
	Fixes   []Fix  `json:"fixes,omitempty"`
}

// A Fix is a set of changes that removes an error.
type Fix []Change

// String names the changes, as in "tp 8 and pp 2".
func (f Fix) String() string {
	parts := make([]string, len(f))
	for i, change := range f {
		parts[i] = change.Field + " " + cmp.Or(change.Value, "unset")
	}
	return strings.Join(parts, " and ")
}

func (e *FieldError) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + ": " + e.Message
}

func fieldErrorf(field, format string, args ...any) *FieldError {
	return &FieldError{Field: field, Message: fmt.Sprintf(format, args...)}
}

// Blame puts an error beside the field or option that caused it. Nil stays nil.
func Blame(field string, err error) error {
	if err == nil {
		return nil
	}
	return &FieldError{Field: field, Message: err.Error()}
}

// offer adds a fix that sets one field to a number.
func (e *FieldError) offer(field string, value int) *FieldError {
	e.Fixes = append(e.Fixes, Fix{{field, fmt.Sprint(value)}})
	return e
}
