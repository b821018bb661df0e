package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
	"github.com/ridgepoint/ridgepoint/internal/names"
	"github.com/ridgepoint/ridgepoint/internal/sheet"
)

// maxInputBytes holds over a million scenarios.
const maxInputBytes = 256 << 20

// labelFields are the user's own. They are repeated beside an answer and never
// read. Any other unknown name is an error, since it may be a misspelt field.
var labelFields = []string{"id", "name", "label", "description", "note", "notes", "remark", "remarks", "comment", "comments"}

// An entry is one line of input, or the command line, as fields and their text.
type entry struct {
	line   int // 0 for the command line
	fields []calc.Change
	err    error
}

// text returns the text of the named field, or "".
func (e entry) text(name string) string {
	if i := slices.IndexFunc(e.fields, func(c calc.Change) bool { return c.Field == name }); i >= 0 {
		return e.fields[i].Value
	}
	return ""
}

// settings returns the fields that are not labels.
func (e entry) settings() []calc.Change {
	return slices.DeleteFunc(slices.Clone(e.fields), func(c calc.Change) bool { return slices.Contains(labelFields, c.Field) })
}

// fill adds the fields of defaults that e leaves out. The fields in exclusive
// are alternatives: where e has one of them, it takes none of the others.
func (e entry) fill(defaults []calc.Change, exclusive ...string) entry {
	hasOne := slices.ContainsFunc(exclusive, func(name string) bool { return e.text(name) != "" })
	for _, d := range defaults {
		if e.text(d.Field) == "" && (!hasOne || !slices.Contains(exclusive, d.Field)) {
			e.fields = append(slices.DeleteFunc(e.fields, func(c calc.Change) bool { return c.Field == d.Field }), d)
		}
	}
	return e
}

// An entrySeq is the lines of an input, parsed anew on each pass so that none is
// kept. An error is the whole file's, and comes last.
type entrySeq iter.Seq2[entry, error]

// listed returns entries that are at hand.
func listed(list ...entry) entrySeq {
	return func(yield func(entry, error) bool) {
		for _, e := range list {
			if !yield(e, nil) {
				return
			}
		}
	}
}

// An input is the file that --input names, and the flags that fill its lines.
type input struct {
	path      string // with none, the flags are the one entry
	columns   sheet.Columns
	flags     []calc.Change
	exclusive []string // as [entry.fill] takes them
	onePass   bool     // so standard input need not be kept, and is answered as it arrives
}

// entries returns the lines of a file of JSON or CSV.
func (c console) entries(in input) (entrySeq, error) {
	if in.path == "" {
		return listed(entry{}.fill(in.flags, in.exclusive...)), nil
	}
	open := func() (io.ReadCloser, error) { return c.open(in.path, maxInputBytes) }
	if info, err := os.Stat(in.path); !in.onePass && (in.path == "-" || err != nil || !info.Mode().IsRegular()) {
		data, err := c.read(in.path, maxInputBytes) // A pipe cannot be read twice.
		if err != nil {
			return nil, err
		}
		open = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	}
	return func(yield func(entry, error) bool) {
		file, err := open()
		if err != nil {
			yield(entry{}, err)
			return
		}
		defer file.Close()
		fault := errors.New("there are no lines to answer")
		for e, err := range in.parse(flushBeforeRead{file, c.out}) {
			if fault = err; err != nil {
				break
			}
			if !yield(e.fill(in.flags, in.exclusive...), nil) {
				return
			}
		}
		if fault != nil {
			yield(entry{}, fmt.Errorf("%s: %w", in.path, fault))
		}
	}, nil
}

// flushBeforeRead sends the answers so far before it waits for more input.
type flushBeforeRead struct {
	in  io.Reader
	out io.Writer
}

func (f flushBeforeRead) Read(p []byte) (int, error) {
	_ = flush(f.out) // The next write reports a failure.
	return f.in.Read(p)
}

func (in input) parse(file io.Reader) entrySeq {
	text := bufio.NewReader(file)
	// What has arrived will do if it is JSON, whose writer may be waiting for the answer.
	_, _ = text.Peek(1) // The next read reports a failure.
	head, _ := text.Peek(text.Buffered())
	if !jsontext.IsJSON(in.path, head) {
		head, _ = text.Peek(text.Size())
	}
	if jsontext.IsJSON(in.path, head) {
		return jsonEntries(text)
	}
	return csvEntries(text, in.columns)
}

func jsonEntries(file io.Reader) entrySeq {
	return func(yield func(entry, error) bool) {
		for record, err := range jsontext.Stream(file) {
			e := entry{line: record.Line, err: record.Err}
			if err == nil && e.err == nil {
				e.fields, e.err = members(record.JSON)
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

func csvEntries(file io.Reader, columns sheet.Columns) entrySeq {
	return func(yield func(entry, error) bool) {
		table, err := columns.Open(file)
		if err != nil {
			yield(entry{}, err)
			return
		}
		for row := range table.Rows() {
			e := entry{line: row.Line, err: row.Err}
			for column, cell := range row.Cells {
				e.fields = append(e.fields, calc.Change{Field: table.Header[column], Value: cell})
			}
			if !yield(e, nil) {
				return
			}
		}
		if table.Err() != nil {
			yield(entry{}, table.Err())
		}
	}
}

// members lists a JSON object's members in order: a string as its text, null as
// "", and anything else as JSON.
func members(object json.RawMessage) (fields []calc.Change, err error) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil, errors.New("the line is not a JSON object")
	}
	seen := map[string]bool{}
	for decoder.More() {
		key, _ := decoder.Token() // Records has checked the syntax.
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		field := calc.Change{Field: names.Canonical(fmt.Sprint(key)), Value: jsontext.Text(value)}
		if seen[field.Field] {
			return nil, fmt.Errorf("%.60q is given twice", field.Field)
		}
		seen[field.Field], fields = true, append(fields, field)
	}
	return fields, nil
}
