package jsontext

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"strings"

	"golang.org/x/text/transform"
)

// A Record is one value of a file, or the error of one bad line.
type Record struct {
	Line int             // where it starts, from 1
	JSON json.RawMessage // standard JSON
	Err  error
}

// Records splits a file into its values: the lines of JSON Lines, the elements
// of an array, or indented objects one after another. A bad line of JSON Lines
// gives a Record with an error; a fault in an indented file fails the whole.
func Records(data []byte) (records []Record, err error) {
	for record, err := range Stream(bytes.NewReader(data)) {
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// Stream is [Records] for a large file, or one that is still being written. JSON
// Lines come as they are read; other forms are read whole first. An error fails
// the file, and comes last.
func Stream(file io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		text, started := bufio.NewReader(transform.NewReader(file, toUTF8())), false
		for number := 1; ; number++ {
			line, err := text.ReadBytes('\n')
			if err != nil && !errors.Is(err, io.EOF) {
				yield(Record{}, err)
				return
			}
			if trimmed := bytes.TrimSpace(line); len(trimmed) > 0 {
				record := lineRecord(number, quoteNonFinite(trimmed))
				if isLine := record.Err == nil && trimmed[0] == '{'; !isLine && (!started || string(trimmed) == "{") {
					// Blank lines stand for those that are done, so that the rest keep their numbers.
					rest := io.MultiReader(strings.NewReader(strings.Repeat("\n", number-1)), bytes.NewReader(line), text)
					yieldWhole(rest, yield)
					return
				}
				if started = true; !yield(record, nil) {
					return
				}
			}
			if err != nil {
				return
			}
		}
	}
}

func lineRecord(number int, line []byte) Record {
	if json.Valid(line) {
		return Record{Line: number, JSON: line}
	}
	return Record{Line: number, Err: fmt.Errorf("not valid JSON: %w", json.Unmarshal(line, new(json.RawMessage)))}
}

// yieldWhole reads text whose form its first line does not settle.
func yieldWhole(file io.Reader, yield func(Record, error) bool) {
	text, err := io.ReadAll(file)
	if err != nil {
		yield(Record{}, err)
		return
	}
	text = quoteNonFinite(text)
	trimmed := bytes.TrimSpace(text)
	switch valid := json.Valid(text); {
	case valid || values(text, false, func(Record, error) bool { return true }):
		values(text, valid && trimmed[0] == '[', yield)
	case isOneDocument(trimmed):
		yield(Record{}, located(json.Unmarshal(text, new(json.RawMessage)), text))
	default:
		number := 0
		for line := range bytes.Lines(text) {
			number++
			if line = bytes.TrimSpace(line); len(line) > 0 && !yield(lineRecord(number, line), nil) {
				return
			}
		}
	}
}

// isOneDocument tells a faulty array or indented object from JSON Lines.
func isOneDocument(text []byte) bool {
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	if string(bytes.TrimSpace(first)) == "{" {
		return !bytes.HasPrefix(rest, []byte("{"))
	}
	return bytes.HasPrefix(first, []byte("[")) && !json.Valid(first)
}

// values yields the values that follow one another in text, or in the array that
// it is. It reports whether nothing else is there.
func values(text []byte, inArray bool, yield func(Record, error) bool) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if inArray {
		_, _ = decoder.Token() // the bracket, which is known to be there
	}
	line, counted := 1, 0
	for decoder.More() {
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return false
		}
		start := int(decoder.InputOffset()) - len(value)
		line += countLines(text[counted:start])
		counted = start
		if !yield(Record{Line: line, JSON: value}, nil) {
			return false
		}
	}
	return len(bytes.TrimSpace(text[decoder.InputOffset():])) == 0
}

// IsJSON tells a file of JSON from one of CSV by the extension of its name, or
// where that says neither, by [LooksLikeJSON].
func IsJSON(name string, head []byte) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".json", ".jsonl", ".ndjson":
		return true
	case ".csv", ".tsv":
		return false
	}
	return LooksLikeJSON(head)
}

// LooksLikeJSON tells JSON from CSV in text that has no name: it opens with an
// array, or one of its first lines opens with an object.
func LooksLikeJSON(head []byte) bool {
	const enough = 4096
	text, _ := standard(head[:min(len(head), enough)])
	text = bytes.TrimSpace(text)
	if inArray, ok := bytes.CutPrefix(text, []byte("[")); ok {
		if text = bytes.TrimSpace(inArray); bytes.HasPrefix(text, []byte("]")) {
			return true
		}
	}
	for line := range bytes.Lines(text) {
		members, isObject := bytes.CutPrefix(line, []byte("{"))
		if members = bytes.TrimSpace(members); isObject && (len(members) == 0 || members[0] == '"' || members[0] == '}') {
			return true
		}
	}
	return false
}
