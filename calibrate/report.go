package calibrate

import (
	"github.com/ridgepoint/ridgepoint/calc"
)

// A Comparison sets a run beside its predictions.
type Comparison struct {
	Run
	Before Figures `json:"before"`
	After  Figures `json:"after"` // with the calibration

	reach Figures // of each figure's range before, as the logarithm of a ratio
}

// A Report is a calibration and what it does to the runs that it was fitted to.
type Report struct {
	Calibration calc.Calibration `json:"calibration"`
	// Strength is the share of the best fit that the calibration applies, from
	// 0 to 1: as much as helps runs that the fit has not seen.
	Strength float64      `json:"strength"`
	Notes    []string     `json:"notes,omitempty"` // what was assumed, and what that share rests on
	Runs     []Comparison `json:"runs"`
	Skipped  []Skipped    `json:"skipped,omitempty"`
}

// A Row is one measured figure of one run, beside its predictions.
type Row struct {
	Run      string  `csv:"run"`
	Figure   string  `csv:"figure"`
	Measured float64 `csv:"measured"`
	Before   float64 `csv:"predicted"`
	After    float64 `csv:"calibrated"`
}

// Rows lists every measured figure.
func (r Report) Rows() (rows []Row) {
	for _, run := range r.Runs {
		for i, measured := range run.Measured.List() {
			if measured > 0 {
				rows = append(rows, Row{run.Name, FigureNames()[i], measured, run.Before.List()[i], run.After.List()[i]})
			}
		}
	}
	return rows
}

// LeadingFigure is the most inclusive figure that the run has.
func (r *Run) LeadingFigure() int {
	for _, figure := range [...]int{E2E, Throughput, TPOT} {
		if r.Measured.List()[figure] > 0 {
			return figure
		}
	}
	return TTFT
}
