// Package names gives the one spelling of a name that users write in many ways.
package names

import (
	"strings"
	"unicode"
)

// Canonical writes a name in lower case, with an underscore between its words.
// So a flag, a column's heading, an attribute and a JSON key name one field.
func Canonical(name string) string {
	if isCanonical(name) {
		return name
	}
	words := strings.FieldsFunc(name, func(c rune) bool { return unicode.IsSpace(c) || c == '-' || c == '_' })
	return strings.ToLower(strings.Join(words, "_"))
}

// Hyphenated writes a canonical name as flags and attributes have it.
func Hyphenated(name string) string { return strings.ReplaceAll(name, "_", "-") }

// isCanonical spares an allocation for the names that programs write.
func isCanonical(name string) bool {
	inWord := false
	for _, c := range []byte(name) {
		switch {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9':
			inWord = true
		case c == '_' && inWord:
			inWord = false
		default:
			return false
		}
	}
	return inWord
}
