package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ridgepoint/ridgepoint/internal/digits"
)

// maxCellRunes keeps an inline config from widening its column off the screen.
const maxCellRunes = 48

// A table prints aligned columns for people, with numbers to the right.
type table struct {
	header    []string
	rows      []tableRow
	footnotes []string
	cellRunes int // beyond which a cell is cut
}

type tableRow struct {
	cells []string
	tail  string // follows the cells, and widens no column
}

func newTable(header ...string) *table { return &table{header: header, cellRunes: maxCellRunes} }

func (t *table) add(cells ...string) { t.addTailed(cells, "") }

// addFailure adds a row's first cells, and the error in place of the rest.
func (t *table) addFailure(cells []string, err error) { t.addTailed(cells, "error: "+err.Error()) }

// addNoted adds a row with footnotes. Rows share those that are the same.
func (t *table) addNoted(cells, notes []string) {
	var marks strings.Builder
	for _, note := range notes {
		i := slices.Index(t.footnotes, note)
		if i < 0 {
			i, t.footnotes = len(t.footnotes), append(t.footnotes, note)
		}
		fmt.Fprintf(&marks, "[%d]", i+1)
	}
	t.addTailed(cells, marks.String())
}

func (t *table) addTailed(cells []string, tail string) {
	row := tableRow{tail: printable(tail)}
	for _, cell := range cells {
		if cell = printable(cell); utf8.RuneCountInString(cell) > t.cellRunes {
			cell = fmt.Sprintf("%.*s…", t.cellRunes-1, cell)
		}
		row.cells = append(row.cells, cell)
	}
	t.rows = append(t.rows, row)
}

func (t *table) print(w io.Writer) {
	rows := t.rows
	if len(t.header) > 0 {
		rows = append([]tableRow{{cells: t.header}}, rows...)
	}
	widths, isText := map[int]int{}, map[int]bool{}
	for i, row := range rows {
		for column, cell := range row.cells {
			widths[column] = max(widths[column], utf8.RuneCountInString(cell))
			isBody := i > 0 || len(t.header) == 0
			isText[column] = isText[column] || isBody && strings.Trim(cell, "0123456789.,-") != ""
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for column, cell := range row.cells {
			if isText[column] {
				fmt.Fprintf(&line, "%-*s  ", widths[column], cell)
			} else {
				fmt.Fprintf(&line, "%*s  ", widths[column], cell)
			}
		}
		fmt.Fprintln(w, strings.TrimRight(line.String()+row.tail, " "))
	}
	for i, note := range t.footnotes {
		if i == 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintf(w, "[%d] %s\n", i+1, printable(note))
	}
}

// printable keeps a file's text from moving the cursor or colouring the terminal.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, text)
}

// printNotes prints what a reader must know, after a blank line.
func printNotes(w io.Writer, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(w)
		printWrapped(w, "", "Note: "+printable(note))
	}
}

// readable words a value for people.
func readable(value any) string {
	switch v := value.(type) {
	case float64:
		return figure(v)
	case int:
		return grouped(v)
	}
	return exact(value)
}

// figure gives three significant digits, and every digit before the point.
func figure(x float64) string {
	rounded := digits.Round(x, 3)
	if x == 0 || math.Abs(rounded) >= 100 {
		return grouped(int(math.Round(x)))
	}
	return strconv.FormatFloat(x, 'f', 2-int(math.Floor(math.Log10(math.Abs(rounded)))), 64)
}

// withError writes a prediction, and how far it is from the measurement.
func withError(predicted, measured float64) string {
	return fmt.Sprintf("%s (%s)", figure(predicted), digits.SignedPercent(100*(predicted/measured-1)))
}

func grouped(n int) string { return digits.Grouped(strconv.Itoa(n)) }
