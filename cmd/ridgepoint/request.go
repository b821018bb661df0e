package main

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
)

// options adds a flag for each option of a sweep or a goal.
func (f *flags) options(section string, options []calc.Field) {
	for _, option := range options {
		f.field(section, option.Name, option.Placeholder, option.Help)
	}
}

// request returns the scenario that the flags describe, and passes their other values to set.
func (l *loader) request(given []calc.Change, set func(name, text string) error) (calc.Scenario, error) {
	var err error
	fields := slices.DeleteFunc(slices.Clone(given), func(c calc.Change) bool {
		_, unknown := calc.LookupField(c.Field)
		if unknown != nil {
			err = cmp.Or(err, set(c.Field, c.Value))
		}
		return unknown != nil
	})
	s, fieldErr := l.scenario(fields)
	return s, cmp.Or(fieldErr, err)
}

// failure is err, which a program that asked for JSON also gets as a line.
func failure(w io.Writer, f format, err error) error {
	if f == jsonFormat {
		return errors.Join(err, printJSON(w, map[string]string{"error": err.Error()}))
	}
	return err
}
