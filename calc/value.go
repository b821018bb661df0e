package calc

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// A Value has a text form of its own, beside its natural JSON. Set leaves it
// unchanged on an error, and empty text restores its default.
type Value interface {
	String() string
	Set(text string) error
}

// textOf writes the field's variable as text, which is empty for the default.
func (f *Field) textOf(variable any) string {
	switch value := variable.(type) {
	case *string:
		return *value
	case *[]string:
		return strings.Join(*value, ",")
	case *bool:
		if *value {
			return "true"
		}
	case *int, *float64:
		if x := numberOf(variable); x != 0 {
			return formatNumber(f.given(x))
		}
	case Value:
		return value.String()
	}
	return ""
}

func numberOf(variable any) float64 {
	switch value := variable.(type) {
	case *int:
		return float64(*value)
	case *float64:
		return *value
	}
	return 0
}

// parse reads text into the field's variable, which an error leaves unchanged.
func (f *Field) parse(variable any, text string) error {
	text = strings.TrimSpace(text)
	switch value := variable.(type) {
	case *string:
		return assign(value, text, f.parseText)
	case *[]string:
		*value = SplitList(strings.ToLower(text))
	case *bool:
		return assign(value, text, f.parseSwitch)
	case *float64:
		return assign(value, text, f.parseHeld)
	case *int:
		return assign(value, text, func(text string) (int, error) {
			x, err := f.parseHeld(text)
			return int(math.Round(x)), err
		})
	case Value:
		return Blame(f.Name, value.Set(text))
	}
	return nil
}

// parseHeld reads a number as the variable holds it.
func (f *Field) parseHeld(text string) (float64, error) {
	x, err := f.ParseNumber(text)
	if f.keepsZero && x == 0 {
		return GivenZero, err
	}
	return x, err
}

// given is the number that a variable's value stands for.
func (f *Field) given(held float64) float64 {
	if f.keepsZero && held == GivenZero {
		return 0
	}
	return held
}

func assign[T any](to *T, text string, parse func(string) (T, error)) (err error) {
	var value T
	if text != "" {
		value, err = parse(text)
	}
	if err == nil {
		*to = value
	}
	return err
}

// SplitList reads items between commas, and drops the empty ones.
func SplitList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (f *Field) parseText(text string) (string, error) {
	if f.Kind == Choice {
		text = strings.ToLower(text)
		return text, f.checkChoice(text)
	}
	var compact bytes.Buffer
	if f.Kind == Object && isObject(text) && json.Compact(&compact, []byte(text)) == nil {
		return compact.String(), nil
	}
	return text, nil
}

func isObject(text string) bool { return strings.HasPrefix(text, "{") }

func (f *Field) parseSwitch(text string) (bool, error) {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return false, fieldErrorf(f.Name, "%.40q is neither true nor false", text)
	}
	return on, nil
}

func (f *Field) checkChoice(text string) error {
	if slices.Contains(f.Choices, text) {
		return nil
	}
	return Blame(f.Name, suggest.Unknown("value", text, f.Choices))
}

// validate checks a variable that a Go program may have set directly.
func (f *Field) validate(variable any) error {
	if x := numberOf(variable); x != 0 {
		return f.checkRange(f.given(x))
	}
	if f.Kind == Choice && f.textOf(variable) != "" {
		return f.checkChoice(f.textOf(variable))
	}
	return nil
}

// checkOrFill validates a variable that is set, and gives one that is not the value of another.
func (f *Field) checkOrFill(variable, other any) error {
	var isSet bool
	switch value := variable.(type) {
	case *int:
		isSet = fill(value, other)
	case *float64:
		isSet = fill(value, other)
	case *string:
		isSet = fill(value, other)
	}
	if isSet {
		return f.validate(variable)
	}
	return nil
}

func fill[T comparable](variable *T, other any) (isSet bool) {
	var zero T
	if isSet = *variable != zero; !isSet {
		*variable = *other.(*T)
	}
	return isSet
}
