package jsontext

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Unmarshal is [json.Unmarshal] for one document. A syntax error names its line.
func Unmarshal(data []byte, into any) error {
	text, err := standard(data)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return errors.New("the file is empty")
	}
	return located(json.Unmarshal(text, into), text)
}

// Text is a JSON value as a field reads it: a string unquoted, null or nothing
// empty, and anything else as it is written.
func Text(value json.RawMessage) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// Float is a number that may also be written as a string, such as "inf".
type Float float64

// UnmarshalJSON implements [json.Unmarshaler]. Null leaves f as it is.
func (f *Float) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	value, err := strconv.ParseFloat(strings.Trim(string(data), `" `), 64)
	if err != nil {
		return fmt.Errorf("%.40s is not a number", data)
	}
	*f = Float(value)
	return nil
}

// standard turns data into standard JSON in UTF-8, keeping its lines.
func standard(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(toUTF8(), data)
	if err != nil {
		return nil, fmt.Errorf("not text: %w", err)
	}
	return quoteNonFinite(text), nil
}

func toUTF8() transform.Transformer { return unicode.BOMOverride(unicode.UTF8.NewDecoder()) }

func quoteNonFinite(text []byte) []byte {
	var quoted []byte
	copied, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n': // ends a broken string, so that one bad line spoils no other
			inString = false
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case !inString && (c == 'I' || c == 'N' || c == '-'):
			if word := nonFinitePrefix(text[i:]); word != "" {
				quoted = strconv.AppendQuote(append(quoted, text[copied:i]...), word)
				copied = i + len(word)
				i = copied - 1
			}
		}
	}
	if copied == 0 {
		return text
	}
	return append(quoted, text[copied:]...)
}

func nonFinitePrefix(text []byte) string {
	for _, word := range [...]string{"Infinity", "-Infinity", "NaN"} {
		if bytes.HasPrefix(text, []byte(word)) {
			return word
		}
	}
	return ""
}

// located adds the line to a syntax error in text.
func located(err error, text []byte) error {
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return err
	}
	before := text[:min(max(int(syntax.Offset)-1, 0), len(text))]
	return fmt.Errorf("not valid JSON at line %d: %w", 1+countLines(before), err)
}

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }
