package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/digits"
)

// The limits of a sweep.
const (
	MaxPoints = 10_000 // in all its lines together
	MaxLines  = 250
)

var errTooManyPoints = fmt.Errorf("a sweep has at most %d points; take a larger step, a shorter range or fewer lines", MaxPoints)

// A Range is a run of numbers, written "from:to:step", or "from:to:x2" where
// each is a multiple of the one before. The step is 1 unless given.
type Range struct {
	From, To, Step float64
	Geometric      bool // Step is a factor
}

// ParseRange reads what [Range.String] writes.
func ParseRange(text string) (Range, error) {
	parts := strings.Split(strings.ToLower(text), ":")
	if len(parts) == 2 {
		parts = append(parts, "1")
	}
	malformed := fmt.Errorf("%.40q is not a range such as 512:4096:512, or 1:256:x2 to double", text)
	if len(parts) != 3 {
		return Range{}, malformed
	}
	var r Range
	parts[2], r.Geometric = strings.CutPrefix(strings.TrimSpace(parts[2]), "x")
	for i, into := range []*float64{&r.From, &r.To, &r.Step} {
		x, err := strconv.ParseFloat(strings.TrimSpace(parts[i]), 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return Range{}, malformed
		}
		*into = x
	}
	return r, nil
}

func (r Range) String() string {
	return numberText(r.From) + ":" + numberText(r.To) + ":" + unless(!r.Geometric, "x") + numberText(r.Step)
}

func (r Range) numbers() ([]float64, error) {
	steps := (r.To - r.From) / r.Step
	switch {
	case r.To < r.From:
		return nil, errors.New("a range runs from the smaller number to the larger")
	case r.Geometric && (r.From <= 0 || r.Step <= 1):
		return nil, errors.New("a range that multiplies starts above 0 and has a factor above 1")
	case r.Geometric:
		steps = math.Log(r.To/r.From) / math.Log(r.Step)
	case r.Step <= 0:
		return nil, errors.New("the step of a range is above 0")
	}
	if steps += 1e-9; steps >= MaxPoints { // The end counts even if rounding falls just short of it.
		return nil, errTooManyPoints
	}
	numbers := make([]float64, int(steps)+1)
	for i := range numbers {
		x := r.From + float64(i)*r.Step
		if r.Geometric {
			x = r.From * math.Pow(r.Step, float64(i))
		}
		if numbers[i] = x; x != math.Trunc(x) {
			numbers[i] = digits.Round(x, 12) // 0.3, not 0.30000000000000004
		}
	}
	return numbers, nil
}

// numbersOf reads a list of numbers and ranges for a numeric field, and
// returns each value once, in rising order.
func numbersOf(field calc.Field, text string) (numbers []float64, err error) {
	items, err := listItems(field, text)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		more, err := itemNumbers(field, item)
		if err != nil {
			return nil, err
		}
		if numbers = append(numbers, more...); len(numbers) > MaxPoints {
			return nil, errTooManyPoints
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers), nil
}

func itemNumbers(field calc.Field, item string) ([]float64, error) {
	if !strings.Contains(item, ":") {
		x, err := strconv.ParseFloat(item, 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return nil, fmt.Errorf("%.40q is neither a number nor a range such as 1:256:x2", item)
		}
		return []float64{x}, nil
	}
	r, err := ParseRange(item)
	if err != nil {
		return nil, err
	}
	numbers, err := r.numbers()
	if field.Kind == calc.Integer {
		for i, x := range numbers {
			numbers[i] = math.Round(x)
		}
	}
	return numbers, err
}
