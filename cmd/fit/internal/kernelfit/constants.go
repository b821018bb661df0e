package kernelfit

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/gocarina/gocsv"

	"github.com/ridgepoint/ridgepoint/core/mfu"
	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
	"github.com/ridgepoint/ridgepoint/internal/digits"
	"github.com/ridgepoint/ridgepoint/internal/robust"
)

// A bound is a row of constants.csv: the range that a constant's meaning allows.
type bound struct {
	Family mfu.Family `csv:"family"` // empty for every family without a row of its own
	Name   string     `csv:"name"`
	Low    float64    `csv:"low"`
	Start  float64    `csv:"start"`
	High   float64    `csv:"high"`
}

// A constant is a field of a formula, with its range.
type constant struct {
	bound
	value *float64
}

func constantsOf(family mfu.Family, formula any) ([]constant, error) {
	var bounds []bound
	if err := gocsv.UnmarshalString(embeddata.KernelConstants, &bounds); err != nil {
		return nil, fmt.Errorf("constants.csv: %w", err)
	}
	var constants []constant
	for field, value := range reflect.ValueOf(formula).Elem().Fields() {
		if field.Type.Kind() != reflect.Float64 {
			continue
		}
		name := field.Tag.Get("csv")
		i := slices.IndexFunc(bounds, func(b bound) bool { return b.Name == name && b.Family == family })
		if i < 0 {
			i = slices.IndexFunc(bounds, func(b bound) bool { return b.Name == name && b.Family == "" })
		}
		if i < 0 {
			return nil, fmt.Errorf("constants.csv has no row for %s of %s", name, family)
		}
		constants = append(constants, constant{bounds[i], value.Addr().Interface().(*float64)})
	}
	return constants, nil
}

// logarithm is what the fit moves, since a range may span several powers of ten.
func (b bound) logarithm() robust.Parameter {
	const freedom = 1.67 // loose: the start counts only where the data says nothing
	return robust.Parameter{Low: math.Log(b.Low), Prior: math.Log(b.Start), High: math.Log(b.High), Freedom: freedom}
}

// threeDigits rounds a constant to more than the data can tell.
func threeDigits(value float64) float64 { return digits.Round(value, 3) }
