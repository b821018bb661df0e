package main

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gocarina/gocsv"

	"github.com/ridgepoint/ridgepoint/internal/sheet"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// A format is a value of --format.
type format string

const (
	tableFormat format = "table"
	jsonFormat  format = "json"
	csvFormat   format = "csv"
)

func (f *format) String() string { return string(*f) }

func (f *format) Set(text string) error {
	choices := []format{tableFormat, jsonFormat, csvFormat}
	if *f = format(strings.ToLower(text)); !slices.Contains(choices, *f) {
		return suggest.Unknown("format", text, choices)
	}
	return nil
}

// A report answers each entry with a T, a flat struct whose json tags name its columns.
type report[T any] struct {
	inputs   []string // the fields to repeat beside an answer, where some entry has them
	headline []string // the columns that a table has room for
	answer   func(entry) (T, error)
	detail   func(io.Writer, entry) error // prints a lone answer for people
	remarks  func(T) []string             // what a table must not hide; may be nil
}

// print writes one line for each entry, in order. It fails if any entry did.
func (r report[T]) print(w io.Writer, f format, entries []entry) error {
	lone := len(entries) == 1 && entries[0].line == 0
	if lone && f == tableFormat && r.detail != nil {
		return r.detail(w, entries[0])
	}
	write, finish := r.writer(w, f, entries)
	var first error
	failures := 0
	for _, e := range entries {
		var answer T
		if e.err == nil {
			answer, e.err = r.answer(e)
		}
		if e.err != nil {
			if lone && f == tableFormat {
				return e.err
			}
			if failures++; failures == 1 {
				first = located(e)
			}
		}
		if err := write(e, answer); err != nil {
			return err
		}
	}
	if err := finish(); err != nil {
		return err
	}
	if failures > 1 {
		return fmt.Errorf("%d of %d failed, the first with: %w", failures, len(entries), first)
	}
	return first
}

func located(e entry) error {
	if e.line == 0 {
		return e.err
	}
	return fmt.Errorf("line %d: %w", e.line, e.err)
}

func (r report[T]) writer(w io.Writer, f format, entries []entry) (write func(entry, T) error, finish func() error) {
	if f == jsonFormat {
		return func(e entry, answer T) error {
			if e.err != nil {
				return printJSON(w, map[string]string{"error": located(e).Error()})
			}
			return printJSON(w, answer)
		}, func() error { return nil }
	}
	outputs := r.headline
	if f == csvFormat {
		outputs = columnNames[T]()
	}
	inputs := slices.DeleteFunc(slices.Concat(labelFields, r.inputs), func(name string) bool {
		return slices.Contains(outputs, name) || !slices.ContainsFunc(entries, func(e entry) bool { return e.text(name) != "" })
	})
	if f == csvFormat {
		return csvWriter[T](w, inputs)
	}
	return r.tableWriter(w, inputs)
}

func csvWriter[T any](w io.Writer, inputs []string) (write func(entry, T) error, finish func() error) {
	out, outputs := sheet.NewWriter(w), columnNames[T]()
	_ = out.Write(slices.Concat(inputs, outputs, []string{"error"})) // finish reports a failure
	write = func(e entry, answer T) error {
		cells := e.texts(inputs)
		if e.err != nil {
			return out.Write(append(append(cells, make([]string, len(outputs))...), located(e).Error()))
		}
		for _, value := range columnValues(answer) {
			cells = append(cells, exact(value))
		}
		return out.Write(append(cells, ""))
	}
	return write, func() error { out.Flush(); return out.Error() }
}

func (r report[T]) tableWriter(w io.Writer, inputs []string) (write func(entry, T) error, finish func() error) {
	t, names := newTable(slices.Concat(inputs, r.headline)...), columnNames[T]()
	write = func(e entry, answer T) error {
		cells := e.texts(inputs)
		var figures []string
		values := columnValues(answer)
		for _, name := range r.headline {
			figures = append(figures, readable(values[slices.Index(names, name)]))
		}
		switch {
		case e.err != nil:
			t.addFailure(cells, located(e))
		case r.remarks != nil:
			t.addNoted(append(cells, figures...), r.remarks(answer))
		default:
			t.add(append(cells, figures...)...)
		}
		return nil
	}
	return write, func() error { t.print(w); return nil }
}

func (e entry) texts(names []string) []string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = e.text(name)
	}
	return texts
}

// printJSON writes value on one line.
func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// columnNames lists the json names of a flat struct's fields.
func columnNames[T any]() (names []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}

// columnValues lists a flat struct's values, with nil for those that JSON omits.
func columnValues(row any) (values []any) {
	for field, value := range reflect.ValueOf(row).Fields() {
		if value.IsZero() && strings.HasSuffix(field.Tag.Get("json"), ",omitempty") {
			values = append(values, nil)
		} else {
			values = append(values, value.Interface())
		}
	}
	return values
}

// exact words a value for a program.
func exact(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case []string:
		return strings.Join(v, " ")
	}
	return fmt.Sprint(value)
}

// writeStructs writes a slice of structs as CSV by their csv tags, under a header.
func writeStructs(w io.Writer, rows any) error { return gocsv.MarshalCSV(rows, sheet.NewWriter(w)) }
