// Package digits rounds and groups numbers as people write them.
package digits

import (
	"fmt"
	"math"
	"slices"
	"strconv"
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

// Grouped puts commas between the thousands of a decimal number.
func Grouped(number string) string {
	end := strings.IndexByte(number+".", '.')
	for i := end - 3; i > 0 && number[i-1] != '-'; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return number
}

// Round returns x to n significant digits, so that it prints as no more.
func Round(x float64, n int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', n-1, 64), 64)
	return x
}

// SignedPercent writes a difference in whole per cent, with a sign unless that is 0.
func SignedPercent(percent float64) string {
	if math.Abs(percent) <= 0.5 {
		return "0%"
	}
	return fmt.Sprintf("%+.0f%%", percent)
}
