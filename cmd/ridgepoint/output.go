package main

import (
	"cmp"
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

func (*format) Type() string { return "format" }

func (f *format) Set(text string) error { return f.choose(text, tableFormat, jsonFormat, csvFormat) }

func (f *format) choose(text string, choices ...format) error {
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
// JSON takes one pass over the entries, and the other formats one more, to choose their columns.
func (r report[T]) print(w io.Writer, f format, lines entrySeq) error {
	var seen survey
	if f != jsonFormat {
		if err := seen.add(lines); err != nil {
			return err
		}
	}
	if f == tableFormat && seen.count == 1 && seen.last.line == 0 {
		if r.detail != nil {
			return r.detail(w, seen.last)
		}
		if _, err := r.answer(seen.last); err != nil {
			return err
		}
	}
	write, finish := r.writer(w, f, seen)
	if err := r.answerAll(lines, write); err != nil {
		return cmp.Or(finish(), err)
	}
	return finish()
}

// A survey is what a first pass finds in an input.
type survey struct {
	count   int
	last    entry
	isGiven map[string]bool // by some entry
}

func (s *survey) add(lines entrySeq) error {
	s.isGiven = map[string]bool{}
	for e, err := range lines {
		if err != nil {
			return err
		}
		s.count, s.last = s.count+1, e
		for _, field := range e.fields {
			s.isGiven[field.Field] = s.isGiven[field.Field] || field.Value != ""
		}
	}
	return nil
}

func (r report[T]) answerAll(lines entrySeq, write func(entry, T) error) error {
	var first error
	count, failures := 0, 0
	for e, err := range lines {
		if err != nil {
			return err
		}
		var answer T
		if count++; e.err == nil {
			answer, e.err = r.answer(e)
		}
		if e.err != nil {
			if failures++; failures == 1 {
				first = located(e)
			}
		}
		if err := write(e, answer); err != nil {
			return err
		}
	}
	if failures > 1 {
		return fmt.Errorf("%d of %d failed, the first with: %w", failures, count, first)
	}
	return first
}

func located(e entry) error {
	if e.line == 0 {
		return e.err
	}
	return fmt.Errorf("line %d: %w", e.line, e.err)
}

func (r report[T]) writer(w io.Writer, f format, seen survey) (write func(entry, T) error, finish func() error) {
	if f == jsonFormat {
		return func(e entry, answer T) error {
			if e.err != nil {
				return printJSON(w, map[string]string{"error": located(e).Error()})
			}
			return printJSON(w, answer)
		}, func() error { return nil }
	}
	repeated := func(outputs []string) []string {
		return slices.DeleteFunc(slices.Concat(labelFields, r.inputs), func(name string) bool { return slices.Contains(outputs, name) || !seen.isGiven[name] })
	}
	if f == csvFormat {
		return csvWriter[T](w, repeated(columnNames[T]()))
	}
	return r.tableWriter(w, repeated(r.headline))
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

// maxTableRows is how many rows are aligned together. A longer input gives several tables.
const maxTableRows = 1000

func (r report[T]) tableWriter(w io.Writer, inputs []string) (write func(entry, T) error, finish func() error) {
	t, names := newTable(slices.Concat(inputs, r.headline)...), columnNames[T]()
	write = func(e entry, answer T) error {
		if len(t.rows) == maxTableRows {
			t.print(w)
			t = newTable(t.header...)
			if _, err := fmt.Fprintln(w); err != nil {
				return err
			}
		}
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
