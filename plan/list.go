package plan

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
)

// listItems splits a list of numbers and ranges. A comma parts two items, as in
// "64,128", but may also stand inside one, as in "1,000, 8,000". The text decides:
// no item starts like "000", and where only one reading rises, that is the one.
func listItems(field calc.Field, text string) ([]string, error) {
	text = strings.Trim(strings.ReplaceAll(text, ";", ", "), ", ")
	apart := calc.SplitList(text)
	joined := joinedItems(field, text)
	padded := slices.ContainsFunc(apart, func(item string) bool { return len(item) > 2 && item[0] == '0' && item[1] >= '0' && item[1] <= '9' })
	switch {
	case padded && joined != nil:
		return joined, nil
	case padded:
	case len(joined) <= 1, len(joined) == len(apart), rises(apart) && !rises(joined):
		return apart, nil
	case rises(joined) && !rises(apart):
		return joined, nil
	}
	return nil, fmt.Errorf("the commas of %.40q have several readings; write each number without one, as in 1000, 8000", text)
}

// joinedItems takes every comma that no space follows to be part of a number. It
// returns nil if some number cannot be written so.
func joinedItems(field calc.Field, text string) (items []string) {
	field.Min, field.Max = math.Inf(-1), math.Inf(1) // A value out of range is a gap, and no misreading.
	for item := range strings.SplitSeq(text, ", ") {
		parts := strings.Split(strings.TrimSpace(item), ":")
		for i, part := range parts {
			if strings.Contains(part, ",") {
				x, err := field.ParseNumber(part)
				if err != nil {
					return nil
				}
				parts[i] = numberText(x)
			}
		}
		if item = strings.Join(parts, ":"); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// rises reports whether each item starts above the one before.
func rises(items []string) bool {
	last := math.Inf(-1)
	for _, item := range items {
		first, _, _ := strings.Cut(item, ":")
		x, err := strconv.ParseFloat(first, 64)
		if err != nil || x <= last {
			return false
		}
		last = x
	}
	return true
}
