package jsontext

import (
	"bytes"
	"io"

	"golang.org/x/text/transform"
)

// A Summary gives the JSON that stands for an array or object. A nil one gives null, unread.
type Summary func(value []byte) string

// Abridge copies JSON or JSON Lines, with a summary in place of each array or
// object whose key has one. It is many times faster than decoding them, and
// keeps none of what it drops. Faults in the rest are left for the decoder.
func Abridge(file io.Reader, summaries map[string]Summary) ([]byte, error) {
	a := abridger{summaries: summaries}
	_, err := io.Copy(&a, transform.NewReader(file, toUTF8()))
	return a.kept, err
}

// maxKeptLines of a dropped value stay as blank lines, so that what follows keeps its line number.
const maxKeptLines = 1000

type abridger struct {
	summaries map[string]Summary
	kept      []byte

	inString, escaped, atLineStart bool
	keyStart                       int // of the last string in kept

	// Within a value that is summed up:
	depth, lines int
	summary      Summary
	value        []byte
}

func (a *abridger) Write(text []byte) (int, error) {
	for _, c := range text {
		structural := !a.inString
		switch {
		case c == '\n': // ends a broken string, so that one bad line spoils no other
			a.inString, a.escaped = false, false
		case a.escaped:
			a.escaped = false
		case c == '\\':
			a.escaped = a.inString
		case c == '"':
			a.inString = structural
		}
		if a.depth > 0 {
			a.drop(c, structural)
		} else {
			a.keep(c, structural)
		}
		a.atLineStart = c == '\n'
	}
	return len(text), nil
}

func (a *abridger) keep(c byte, structural bool) {
	switch {
	case structural && c == '"':
		a.keyStart = len(a.kept)
	case structural && (c == '[' || c == '{'):
		const longestKey = 100
		if since := a.kept[a.keyStart:]; len(since) < longestKey && bytes.HasSuffix(bytes.TrimSpace(since), []byte(":")) {
			var found bool
			if a.summary, found = a.summaries[string(bytes.Trim(since, "\": \t\r\n"))]; found {
				a.depth, a.lines, a.value = 1, 0, append(a.value[:0], c)
				return
			}
		}
	}
	a.kept = append(a.kept, c)
}

func (a *abridger) drop(c byte, structural bool) {
	if a.summary != nil {
		a.value = append(a.value, c)
	}
	switch {
	case c == '\n':
		a.lines++
	case !structural:
	case c == '{' && a.atLineStart && a.lines == 1: // The line before was cut short, and this is the next record.
		a.depth, a.kept = 0, append(a.kept, '\n', c)
	case c == '[' || c == '{':
		a.depth++
	case c == ']' || c == '}':
		if a.depth--; a.depth > 0 {
			return
		}
		text := "null"
		if a.summary != nil {
			text = a.summary(a.value)
		}
		a.kept = append(append(a.kept, text...), bytes.Repeat([]byte{'\n'}, min(a.lines, maxKeptLines))...)
	}
}
