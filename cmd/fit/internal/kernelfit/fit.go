package kernelfit

import (
	"fmt"
	"math"
	"reflect"

	"github.com/gocarina/gocsv"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/internal/robust"
)

const (
	formulaSamples = 3000 // plenty for some fifteen constants
	outlierScale   = 0.05 // of a log error
	rounds, steps  = 24, 5
)

// FitDense makes the tables of a GPU that have formulas of their own.
func FitDense(g gpu.GPU, groups ...mfu.Group) ([]*mfu.Table, error) {
	return fitEach(groups, func(group mfu.Group) (*mfu.Fit, error) { return fitFormula(g, group) })
}

// FitFew makes the tables of a GPU that correct those of the library.
func FitFew(g gpu.GPU, library []*mfu.Table, groups ...mfu.Group) ([]*mfu.Table, error) {
	return fitEach(groups, mfu.NewTables(g, library).NewCorrection)
}

func fitEach(groups []mfu.Group, start func(mfu.Group) (*mfu.Fit, error)) ([]*mfu.Table, error) {
	var tables []*mfu.Table
	for _, group := range groups {
		fit, err := start(group)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", group.GridFile(), err)
		}
		tables = append(tables, fit.Table())
	}
	return tables, nil
}

// fitFormula optimises the constants on part of the group, and hands them to a
// fit of all of it.
func fitFormula(g gpu.GPU, group mfu.Group) (*mfu.Fit, error) {
	samples := mfu.Thin(group.Samples, formulaSamples)
	part := mfu.NewFit(g, mfu.Group{TableID: group.TableID, Samples: samples})
	constants, err := constantsOf(group.Family, part.Constants())
	if err != nil {
		return nil, err
	}
	problem := robust.Problem{Scale: outlierScale, Steps: steps, Residuals: func(logs []float64) []float64 {
		for i, c := range constants {
			*c.value = math.Exp(logs[i])
		}
		misses := make([]float64, len(samples))
		part.LogErrors(misses)
		return misses
	}}
	for _, c := range constants {
		problem.Parameters = append(problem.Parameters, c.logarithm())
	}
	for _, s := range samples {
		problem.Weights = append(problem.Weights, s.Weight)
	}
	for i, log := range problem.Solve(rounds) {
		*constants[i].value = threeDigits(math.Exp(log))
	}
	whole := mfu.NewFit(g, group)
	reflect.ValueOf(whole.Constants()).Elem().Set(reflect.ValueOf(part.Constants()).Elem())
	return whole, nil
}

// Files renders tables as embed_data holds them, by their paths there.
func Files(tables []*mfu.Table) (map[string][]byte, error) {
	contents := map[string]any{}
	formulas := map[string]reflect.Value{}
	for _, t := range tables {
		contents[t.GridFile()] = t.GridLines()
		if t.Constants() == nil {
			continue
		}
		path, row := t.Family.FormulaFile(), reflect.ValueOf(t.Constants())
		if !formulas[path].IsValid() {
			formulas[path] = reflect.Zero(reflect.SliceOf(row.Type()))
		}
		formulas[path] = reflect.Append(formulas[path], row)
		contents[path] = formulas[path].Interface()
	}
	files := map[string][]byte{}
	for path, rows := range contents {
		text, err := gocsv.MarshalBytes(rows)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		files[path] = text
	}
	return files, nil
}
