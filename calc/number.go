package calc

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/digits"
)

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// ParseNumber reads a value of a numeric field as people write it: "4,000",
// "2,5", or "$4" for money. Text with two readings is an error that offers both.
func (f *Field) ParseNumber(text string) (float64, error) {
	bare := text
	if strings.HasPrefix(f.Unit, "$") {
		bare = strings.TrimSpace(strings.Trim(text, "$"))
	}
	readings := f.readings(bare)
	switch {
	case len(readings) == 0:
		return 0, f.notANumber(text)
	case len(readings) > 1:
		return 0, f.ambiguous(text, readings...)
	case f.Kind == Integer && !f.mean && readings[0] != math.Round(readings[0]):
		return 0, fieldErrorf(f.Name, "%.40s is not a whole number", text)
	}
	return readings[0], f.checkRange(readings[0])
}

// readings lists the numbers that text may mean. A comma may part thousands or start decimals.
func (f *Field) readings(text string) (numbers []float64) {
	add := func(text string) {
		if x, err := strconv.ParseFloat(text, 64); err == nil {
			numbers = append(numbers, x)
		}
	}
	if !strings.Contains(text, ",") {
		add(text)
		return numbers
	}
	if plain, ok := digits.Ungrouped(text); ok {
		add(plain)
	}
	// Nobody gives a count, milliseconds or a sum of money to three decimals.
	inThousands := len(numbers) > 0 && slices.Contains([]string{"ms", "µs", "$"}, f.Unit)
	if f.Kind == Number && !inThousands {
		add(strings.Replace(text, ",", ".", 1))
	}
	return numbers
}

func (f *Field) notANumber(text string) error {
	digits, hasK := strings.CutSuffix(strings.ToLower(text), "k")
	if n, err := strconv.Atoi(digits); hasK && err == nil && n > 0 && float64(n)*1024 <= f.Max {
		return f.ambiguous(text, float64(n)*1000, float64(n)*1024)
	}
	return fieldErrorf(f.Name, "%.40q is not a number; write digits, with a point for decimals", text)
}

func (f *Field) ambiguous(text string, readings ...float64) error {
	err := fieldErrorf(f.Name, "%.40s could be %s or %s; write the one that you mean", text, formatNumber(readings[0]), formatNumber(readings[1]))
	for _, x := range readings {
		if f.checkRange(x) == nil {
			err.Fixes = append(err.Fixes, Fix{{f.Name, formatNumber(x)}})
		}
	}
	return err
}

func (f *Field) checkRange(x float64) error {
	switch {
	case x != 0 && len(f.Choices) > 0:
		return f.checkChoice(formatNumber(x))
	case x >= f.Min && x <= f.Max:
		return nil
	}
	return fieldErrorf(f.Name, "%.10g is out of range; use %s to %s", x, formatNumber(f.Min), formatNumber(f.Max))
}
