package jsontext

import (
	"encoding/json"
	"strconv"
	"strings"
)

// A Value is any JSON value, for files whose form varies between the versions of
// their tool. Whatever is absent or of another type reads as zero.
type Value struct{ value any }

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Value) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &v.value) }

// At follows the first path that leads to a value. A path is keys and indices between dots.
func (v Value) At(paths ...string) Value {
	for _, path := range paths {
		at := v.value
		for key := range strings.SplitSeq(path, ".") {
			members, _ := at.(map[string]any)
			elements, _ := at.([]any)
			if at = members[key]; len(elements) > 0 {
				if i, err := strconv.Atoi(key); err == nil && i < len(elements) {
					at = elements[i]
				}
			}
		}
		if at != nil {
			return Value{at}
		}
	}
	return Value{}
}

// Exists is false for null and for what is absent.
func (v Value) Exists() bool { return v.value != nil }

// Number also reads a number that is written as a string, such as "inf".
func (v Value) Number() float64 {
	if text, ok := v.value.(string); ok {
		x, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
		return x
	}
	x, _ := v.value.(float64)
	return x
}

// Text is as the function [Text].
func (v Value) Text() string {
	if text, ok := v.value.(string); ok || v.value == nil {
		return text
	}
	text, _ := json.Marshal(v.value) // It was read from JSON.
	return string(text)
}

// Elements lists those of an array.
func (v Value) Elements() (list []Value) {
	elements, _ := v.value.([]any)
	for _, element := range elements {
		list = append(list, Value{element})
	}
	return list
}

// Texts gives the text of each member of an object that is not null.
func (v Value) Texts() map[string]string {
	members, _ := v.value.(map[string]any)
	texts := map[string]string{}
	for key, member := range members {
		if member != nil {
			texts[key] = Value{member}.Text()
		}
	}
	return texts
}
