package plan

import (
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/sheet"
)

// WriteJSON writes one line of JSON for each point.
func (c *Curves) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	for _, line := range c.Lines {
		for _, p := range line.Points {
			if err := encoder.Encode(p); err != nil {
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
	_ = out.Write(append(header, "error")) // Error reports it.
	for _, line := range c.Lines {
		for _, p := range line.Points {
			cells := make([]string, len(columns))
			for i := 0; i < len(cells) && p.Result != nil; i++ {
				cells[i] = columns[i].of(p.Result)
			}
			_ = out.Write(slices.Concat([]string{p.Line, numberText(p.Value)}, cells, []string{p.Error}))
		}
	}
	out.Flush()
	return out.Error()
}

func cell(x float64) string { return numberText(rounded(x, 7)) }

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
		column{"overloaded", func(r *calc.Result) string { return strconv.FormatBool(r.Overloaded) }})
}
