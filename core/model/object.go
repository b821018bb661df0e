package model

import (
	"strconv"
	"strings"
)

// An object is a decoded JSON object.
type object = map[string]any

// settings reads the embedded tables' short form of an object: key=value pairs
// apart by spaces, with | between a list's items and dots for nesting.
func settings(text string) object {
	all := object{}
	for pair := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(pair, "=")
		into := all
		for outer, inner, nested := strings.Cut(key, "."); nested; outer, inner, nested = strings.Cut(key, ".") {
			if into[outer] == nil {
				into[outer] = object{}
			}
			into, key = child(into, outer), inner
		}
		into[key] = settingValue(value)
	}
	return all
}

func settingValue(text string) any {
	if strings.Contains(text, "|") {
		var list []any
		for item := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == '|' }) {
			list = append(list, settingValue(item))
		}
		return list
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return number
	}
	switch text {
	case "true", "false":
		return text == "true"
	case "null":
		return nil
	}
	return text
}

// first returns the value of the first of keys that is present and not null.
func first(o object, keys ...string) any {
	for _, key := range keys {
		if value := o[key]; value != nil {
			return value
		}
	}
	return nil
}

// child returns the object under the first of keys, or nil.
func child(o object, keys ...string) object {
	inner, _ := first(o, keys...).(object)
	return inner
}

// word returns the string under the first of keys in lower case, or "".
func word(o object, keys ...string) string {
	text, _ := first(o, keys...).(string)
	return strings.ToLower(strings.TrimSpace(text))
}

// items returns the list under the first of keys, or nil.
func items(o object, keys ...string) []any {
	list, _ := first(o, keys...).([]any)
	return list
}

// texts returns the strings in a list.
func texts(list []any) (all []string) {
	for _, item := range list {
		if text, ok := item.(string); ok {
			all = append(all, text)
		}
	}
	return all
}

// asNumber reads a number, which may be written as a string.
func asNumber(value any) (float64, bool) {
	if text, ok := value.(string); ok {
		number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		return number, err == nil
	}
	number, ok := value.(float64)
	return number, ok
}

// isOff reports whether a value is one of the ways to say "none".
func isOff(value any) bool {
	switch v := value.(type) {
	case []any:
		return len(v) == 0
	case object:
		return len(v) == 0
	}
	return value == nil || value == false || value == 0.0 || value == ""
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
