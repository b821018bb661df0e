package sheet

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// formulaStarts are the characters with which a spreadsheet starts a formula.
const formulaStarts = "=+-@\t\r"

// A Writer writes CSV in which text stays text: a cell that a spreadsheet
// would run gets a leading apostrophe, which [Read] takes off again.
type Writer struct{ csv *csv.Writer }

// NewWriter returns a Writer to w. Call [Writer.Flush] and [Writer.Error] at the end.
func NewWriter(w io.Writer) *Writer { return &Writer{csv.NewWriter(w)} }

// Write writes one row.
func (w *Writer) Write(cells []string) error {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = guarded(cell)
	}
	return w.csv.Write(safe)
}

// Flush writes out what is buffered.
func (w *Writer) Flush() { w.csv.Flush() }

// Error reports the first failure of Write or Flush.
func (w *Writer) Error() error { return w.csv.Error() }

func guarded(cell string) string {
	if _, err := strconv.ParseFloat(cell, 64); err != nil && startsFormula(strings.TrimLeft(cell, " ")) {
		return "'" + cell
	}
	return cell
}

func unguarded(cell string) string {
	if text, ok := strings.CutPrefix(cell, "'"); ok && startsFormula(text) {
		return text
	}
	return cell
}

func startsFormula(cell string) bool {
	return cell != "" && strings.Contains(formulaStarts, cell[:1])
}
