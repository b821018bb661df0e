package plan

import (
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/digits"
	"github.com/ridgepoint/ridgepoint/internal/sheet"
)

// A describedPoint names the defaults that its scenario leaves out.
type describedPoint struct {
	Point
	Conditions string `json:"conditions"`
}

// WriteJSON writes one line of JSON for each point.
func (c *Curves) WriteJSON(w io.Writer) error {
	encoder, names := json.NewEncoder(w), c.conditionFields()
	for _, line := range c.Lines {
		conditions := Describe(c.calculator, line.scenario, names...)
		for _, p := range line.Points {
			if err := encoder.Encode(describedPoint{p, conditions}); err != nil {
				return err
			}
		}
	}
	return nil
}

// WriteCSV writes one row for each point, safe to open in a spreadsheet.
func (c *Curves) WriteCSV(w io.Writer) error {
	out := sheet.NewWriter(w)
	columns := slices.DeleteFunc(resultColumns(), func(col column) bool { return col.name == c.Vary })
	header := []string{"line", c.Vary}
	for _, col := range columns {
		header = append(header, col.name)
	}
	names := slices.DeleteFunc(c.conditionFields(), func(name string) bool { return slices.Contains(header, name) })
	_ = out.Write(slices.Concat(header, names, []string{"error"})) // Error reports it.
	for _, line := range c.Lines {
		conditions := c.conditionCells(line.scenario, names)
		for _, p := range line.Points {
			cells := make([]string, len(columns))
			for i := 0; i < len(cells) && p.Result != nil; i++ {
				cells[i] = columns[i].of(p.Result)
			}
			_ = out.Write(slices.Concat([]string{p.Line, numberText(p.Value)}, cells, conditions, []string{p.Error}))
		}
	}
	out.Flush()
	return out.Error()
}

// conditionCells gives the named fields, with a name in place of a JSON object.
func (c *Curves) conditionCells(s calc.Scenario, names []string) []string {
	full := resolved(c.calculator, s)
	cells := make([]string, len(names))
	for i, name := range names {
		if cells[i] = full.Get(name); strings.HasPrefix(cells[i], "{") {
			cells[i] = describeField(c.calculator, full, name)
		}
	}
	return cells
}

func cell(x float64) string { return numberText(digits.Round(x, 7)) }

// A column is one figure of a result, as text.
type column struct {
	name string
	of   func(*calc.Result) string
}

func resultColumns() (columns []column) {
	for _, m := range calc.Metrics() {
		columns = append(columns, column{m.Name, func(r *calc.Result) string { return cell(m.Of(r)) }})
		if latency := strings.TrimSuffix(m.Name, "_ms"); m.Range != nil {
			columns = append(columns,
				column{latency + "_low_ms", func(r *calc.Result) string { low, _ := m.Range(r); return cell(low) }},
				column{latency + "_high_ms", func(r *calc.Result) string { _, high := m.Range(r); return cell(high) }})
		}
	}
	return append(columns,
		column{"bound", func(r *calc.Result) string { return string(r.Bound) }},
		column{"kv_full", func(r *calc.Result) string { return strconv.FormatBool(r.KVFull) }},
		column{"seqs_full", func(r *calc.Result) string { return strconv.FormatBool(r.SeqsFull) }},
		column{"overloaded", func(r *calc.Result) string { return strconv.FormatBool(r.Overloaded) }},
		column{"histories_evicted", func(r *calc.Result) string { return strconv.FormatBool(r.HistoriesEvicted) }},
		column{"bottleneck", func(r *calc.Result) string { return string(r.Bottleneck) }})
}
