package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A notation is a set of ways to write a number.
type notation int

const (
	decimalPoint notation = 1 << iota // 1,234.5
	decimalComma                      // 1.234,5
)

// readings returns a cell as Go writes it under each notation, or "" for a
// notation in which it is no number.
func readings(cell string) (point, comma string) {
	if isDigits(cell) {
		return cell, cell
	}
	// Most other cells are text, a time or a plain fraction, which need no allocation.
	whole, fraction, _ := strings.Cut(cell, ".")
	if cell == "" || cell[0] != '-' && !isDigits(cell[:1]) || strings.Contains(cell, ":") {
		return "", ""
	} else if len(fraction) != 3 && isDigits(whole) && isDigits(fraction) {
		return cell, ""
	}
	return plainNumber(cell, ".", ","), plainNumber(cell, ",", ".")
}

func plainNumber(cell, decimal, grouping string) string {
	unsigned := strings.TrimPrefix(cell, "-")
	sign := cell[:len(cell)-len(unsigned)]
	mantissa, exponent := unsigned, ""
	if i := strings.IndexAny(unsigned, "eE"); i >= 0 {
		if mantissa, exponent = unsigned[:i], unsigned[i:]; !isDigits(strings.TrimLeft(exponent[1:], "+-")) {
			return ""
		}
	}
	whole, fraction, hasFraction := strings.Cut(mantissa, decimal)
	if whole = ungrouped(whole, grouping); whole == "" || hasFraction && !isDigits(fraction) {
		return ""
	}
	if hasFraction {
		whole += "." + fraction
	}
	return sign + whole + exponent
}

// ungrouped returns the digits of a whole number, or "" if it is none.
func ungrouped(whole, grouping string) string {
	if isDigits(whole) {
		return whole
	}
	for _, mark := range [...]string{grouping, " ", "\u00a0", "\u202f", "'", "’"} {
		if !strings.Contains(whole, mark) {
			continue
		}
		groups := strings.Split(whole, mark)
		for i, group := range groups {
			if !isDigits(group) || len(group) > 3 || i > 0 && len(group) < 3 || i == 0 && group[0] == '0' {
				return ""
			}
		}
		return strings.Join(groups, "")
	}
	return ""
}

func isDigits(text string) bool {
	for _, c := range []byte(text) {
		if c < '0' || c > '9' {
			return false
		}
	}
	return text != ""
}

// evidenceRows is how many rows are read at a time, so that they can settle each other's numbers.
const evidenceRows = 1000

// numbers rewrites the numbers of a file's known columns plainly.
//
// A cell such as 1,024 or 1.500 has two readings. Its mark is taken as the decimal
// one where the other numbers of its column, or else of the file, use that mark alone.
// It is taken to group thousands only where they use the other mark, and its own
// column holds whole numbers or groups thousands elsewhere. Otherwise it is an error.
type numbers struct {
	columns []numberColumn
	seen    notation // in any column
	usual   notation // for a file that shows none
}

type numberColumn struct {
	name    string
	index   int
	seen    notation // those that some cell can only be in
	grouped bool     // a mark may group thousands
}

func newNumbers(header, known, whole []string, delimiter rune) numbers {
	var n numbers
	// Semicolons are the mark of a locale in which 1.024 may be a thousand and more.
	if delimiter != ';' {
		n.usual = decimalPoint
	}
	for i, name := range header {
		if slices.Contains(known, name) {
			n.columns = append(n.columns, numberColumn{name: name, index: i, grouped: slices.Contains(whole, name)})
		}
	}
	return n
}

// observe notes how a row's numbers are written. A bad row has no cells.
func (n *numbers) observe(cells []string) {
	if cells == nil {
		return
	}
	for i := range n.columns {
		column := &n.columns[i]
		cell := cells[column.index]
		switch point, comma := readings(cell); {
		case point != "" && comma == "":
			column.seen |= decimalPoint
			column.grouped = column.grouped || strings.Contains(cell, ",")
		case point == "" && comma != "":
			column.seen |= decimalComma
			column.grouped = column.grouped || strings.Contains(cell, ".")
		}
		n.seen |= column.seen
	}
}

func (n *numbers) rewrite(cells []string) error {
	if cells == nil {
		return nil
	}
	for _, column := range n.columns {
		cell := &cells[column.index]
		point, comma := readings(*cell)
		used, hasPoint := cmp.Or(column.seen, n.seen, n.usual), strings.Contains(*cell, ".")
		switch {
		case point == "" || comma == "" || point == comma:
			*cell = cmp.Or(point, comma, *cell)
		case used == decimalPoint && (hasPoint || column.grouped):
			*cell = point
		case used == decimalComma && (!hasPoint || column.grouped):
			*cell = comma
		default:
			return fmt.Errorf("%s: %s could be %s or %s; write it without a thousands separator, or with more or fewer decimals", column.name, *cell, point, comma)
		}
	}
	return nil
}
