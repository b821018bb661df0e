package mfu

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// TableID names the table of one variant of a family on one measured GPU.
type TableID struct {
	GPU    string `csv:"gpu"`
	Family Family `csv:"-"`
	// Variant is the precision of the weights or of the cache, as benchmark
	// files name it.
	Variant string `csv:"variant"`
}

func (id *TableID) id() *TableID { return id }

// GridFile is the path of the table's correction grids inside embed_data.
func (id TableID) GridFile() string {
	return fmt.Sprintf("kernels/%s/%s-%s.csv", id.GPU, id.Family, id.Variant)
}

// FormulaFile is the path of the family's constants inside embed_data.
func (f Family) FormulaFile() string { return "kernels/" + string(f) + ".csv" }

// Table is the fit of one variant: a formula's constants and correction grids.
// A GPU with few measurements has grids alone, which correct another's table.
type Table struct {
	TableID
	formula formula
	content func() content // which is parsed when it is first needed
}

type content struct {
	corrections []correction
	sources     []string // of the samples
}

// embeddedTables parses a family's constants when they are first needed.
func embeddedTables(name Family) []*Table {
	spec := families[name]
	spec.parse.Do(func() {
		for _, f := range spec.formulas.parse(name) {
			f.id().Family = name
			spec.tables = append(spec.tables, embeddedTable(*f.id(), f))
		}
		for _, g := range measuredGPUs() {
			for _, variant := range spec.variants {
				id := TableID{g.ID, name, variant}
				if find(spec.tables, id) == nil && embeddata.Has(id.GridFile()) {
					spec.tables = append(spec.tables, embeddedTable(id, nil))
				}
			}
		}
	})
	return spec.tables
}

func embeddedTable(id TableID, f formula) *Table {
	return &Table{id, f, sync.OnceValue(func() content {
		corrections, lines := families[id.Family].newCorrections(f != nil), embeddata.Rows[GridLine](id.GridFile())
		if err := fill(corrections, lines); err != nil {
			panic(fmt.Sprintf("embedded table %s: %v", id.GridFile(), err))
		}
		return content{corrections, strings.Fields(lines[0].Words)}
	})}
}

func find(tables []*Table, id TableID) *Table {
	for _, t := range tables {
		if t.TableID == id {
			return t
		}
	}
	return nil
}

// GridLine is a row of a grid file. The first lists the table's sources. Each
// grid then has one with its axes' knots, and one for each run of values along
// its last axis, the earlier axes varying more slowly.
type GridLine struct {
	// Heading is "sources", "knots", or empty for values.
	Heading string `csv:"heading"`
	// Words are between spaces. A value is 100 times the logarithm of a knot's factor on the time.
	Words string `csv:"words"`
}

// percent rounds a logarithm as grid files store it. Adding zero turns -0 into 0.
func percent(log float64) float64 { return math.Round(100*log) + 0 }

// GridLines is the content of the table's [TableID.GridFile].
func (t *Table) GridLines() []GridLine {
	lines := []GridLine{{"sources", strings.Join(t.content().sources, " ")}}
	for _, c := range t.content().corrections {
		var knots []string
		run := 0
		for _, a := range c.layout.axes() {
			if len(a.knots) > 0 {
				knots, run = append(knots, a.name+": "+joinNumbers(a.knots, func(x float64) float64 { return x })), len(a.knots)
			}
		}
		lines = append(lines, GridLine{"knots", strings.Join(knots, "; ")})
		for values := range slices.Chunk(c.Values, run) {
			lines = append(lines, GridLine{Words: joinNumbers(values, percent)})
		}
	}
	return lines
}

func joinNumbers(values []float64, convert func(float64) float64) string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = strconv.FormatFloat(convert(v), 'f', -1, 64)
	}
	return strings.Join(words, " ")
}

// fill sets the grids' values from the lines of a grid file.
func fill(corrections []correction, lines []GridLine) error {
	var values []float64
	for _, line := range lines {
		if line.Heading != "" {
			continue
		}
		for word := range strings.FieldsSeq(line.Words) {
			n, err := strconv.Atoi(word)
			if err != nil {
				return err
			}
			values = append(values, float64(n)/100)
		}
	}
	spare := len(values)
	for _, c := range corrections {
		spare -= len(c.Values)
		values = values[copy(c.Values, values):]
	}
	if spare != 0 {
		return fmt.Errorf("%+d values against the family's layout; refit it", spare)
	}
	return nil
}
