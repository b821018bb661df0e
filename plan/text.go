package plan

import (
	"fmt"
	"strconv"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/digits"
)

func unless(omit bool, text string) string {
	if omit {
		return ""
	}
	return text
}

func numberText(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func short(x float64) string { return numberText(digits.Round(x, 3)) }

func percent(share float64) string { return numberText(digits.Round(100*share, 2)) + "%" }

func plural(n int, noun string) string { return strconv.Itoa(n) + " " + noun + unless(n == 1, "s") }

func timeText(ms float64) string {
	switch {
	case ms >= msPerHour:
		return short(ms/msPerHour) + " h"
	case ms >= 10_000:
		return short(ms/1000) + " s"
	}
	return short(ms) + " ms"
}

func blamef(name, format string, args ...any) error {
	return calc.Blame(name, fmt.Errorf(format, args...))
}
