package jsontext

import (
	"iter"
	"strings"
)

// Members yields the keys and values of an object, or the elements of an array
// with empty keys, as they are written. It decodes and copies nothing, for files
// of millions of records. The text must be valid, as that of a [Record] is.
func Members(text string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		isObject := strings.HasPrefix(text, "{")
		if !isObject && !strings.HasPrefix(text, "[") {
			return
		}
		for rest := text[1:]; ; {
			var key, value string
			if isObject {
				key, rest = nextValue(rest)
			}
			if value, rest = nextValue(rest); value == "" || !yield(strings.Trim(key, `"`), value) {
				return
			}
		}
	}
}

// nextValue cuts off the value after any separators. It is empty at a closing bracket.
func nextValue(text string) (value, rest string) {
	start := 0
	for start < len(text) && isSeparator(text[start]) {
		start++
	}
	depth := 0
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case c == '{' || c == '[':
			depth++
		case (c == '}' || c == ']') && depth > 0:
			depth--
		case depth == 0 && (isSeparator(c) || c == '}' || c == ']'):
			return text[start:i], text[i:]
		}
	}
	return text[start:], ""
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }
