// Package digits reads numbers as people type them.
package digits

import (
	"slices"
	"strings"
)

// Ungrouped takes the commas out of text, if they stand as in "1,234,567.8".
func Ungrouped(text string) (plain string, ok bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	groups := strings.Split(whole, ",")
	first := groups[0]
	ok = len(first) >= 1 && len(first) <= 3 && first[0] != '0' && !strings.Contains(fraction, ",") &&
		!slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) != 3 })
	return strings.ReplaceAll(text, ",", ""), ok
}
