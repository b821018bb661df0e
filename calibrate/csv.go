package calibrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/pausing"
	"github.com/ridgepoint/ridgepoint/internal/sheet"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// csvColumns are the names that a CSV of runs may use: the scenario's fields,
// the figures, labels, and a load given as its kind and its value.
func csvColumns() []string {
	var names []string
	for _, column := range new(Run).measuredColumns() {
		names = append(names, column.name)
	}
	for _, field := range calc.Fields() {
		names = append(names, field.Name)
	}
	return append(names, "load", "load_value", "stat", "source", "id", "name", "label", "group", "dataset", "date",
		"description", "note", "notes", "remark", "remarks", "comment", "comments")
}

type measuredColumn struct {
	name  string
	value *float64
}

// measuredColumns points at each figure of r that a CSV file may give.
func (r *Run) measuredColumns() []measuredColumn {
	return []measuredColumn{
		{"ttft_ms", &r.Measured.TTFTMs}, {"tpot_ms", &r.Measured.TPOTMs}, {"e2e_ms", &r.Measured.E2EMs}, {"output_tps", &r.Measured.OutputTPS},
		{"ttft_p50_ms", &r.P50.TTFTMs}, {"tpot_p50_ms", &r.P50.TPOTMs}, {"e2e_p50_ms", &r.P50.E2EMs},
		{"ttft_p99_ms", &r.P99.TTFTMs}, {"tpot_p99_ms", &r.P99.TPOTMs}, {"e2e_p99_ms", &r.P99.E2EMs},
		{"itl_ms", &r.ITLMs},
	}
}

func (f *File) readCSV(name string, file *pausing.Reader) error {
	known, whole := csvColumns(), []string(nil)
	for _, field := range calc.Fields() {
		if field.Kind == calc.Integer {
			whole = append(whole, field.Name)
		}
	}
	table, err := sheet.Columns{Known: known, Whole: whole}.Open(file)
	if err != nil {
		return err
	}
	for _, column := range table.Header {
		// The other columns of predict's own output are harmless; a misspelt field is not.
		if _, notResult := calc.LookupMetric(column); notResult != nil && !slices.Contains(known, column) {
			return suggest.Unknown("column", column, known)
		}
	}
	for row := range table.Rows() {
		if len(f.Runs)+len(f.Skipped) > MaxRuns {
			return errTooManyRuns
		}
		if !file.Pause() {
			break
		}
		run, err := Run{Name: fmt.Sprintf("%s:%d", name, row.Line)}, row.Err
		if err == nil {
			err = run.readRow(table.Header, row.Cells)
		}
		f.add(run, err)
	}
	return table.Err()
}

func (r *Run) readRow(header, cells []string) error {
	cell := map[string]string{}
	for i, column := range header {
		cell[column] = cells[i]
	}
	r.Name, r.Source = cmp.Or(cell["name"], cell["id"], cell["label"], r.Name), cell["source"]
	if slices.Contains([]string{"total", "sum", "average", "mean"}, strings.ToLower(r.Name)) {
		return errors.New("it sums up other rows, and is no run")
	}
	r.Group, r.Dataset, r.Note = cell["group"], cell["dataset"], cell["note"]
	return cmp.Or(r.readScenario(header, cell), r.readFigures(cell))
}

func (r *Run) readScenario(header []string, cell map[string]string) error {
	if load := strings.ToLower(cell["load"]); load != "" || cell["load_value"] != "" {
		if !slices.Contains(calc.LoadFields(), load) {
			return suggest.Unknown("load", load, calc.LoadFields())
		}
		cell[load] = cell["load_value"]
	}
	// Only a file without any load can mean the default of one user.
	hasLoad := func(column string) bool { return column == "load" || slices.Contains(calc.LoadFields(), column) }
	if slices.ContainsFunc(header, hasLoad) && !slices.ContainsFunc(calc.LoadFields(), func(name string) bool { return cell[name] != "" }) {
		return errors.New("its load is empty: give its concurrency, rate or batch")
	}
	if strings.EqualFold(cell["arrivals"], "gamma") {
		if cell["burstiness"] == "" {
			return errors.New("arrivals: gamma needs its shape, in a burstiness column")
		}
		cell["arrivals"] = ""
	}
	if strings.HasPrefix(cell["engine_version"], "dynamo-") {
		cell["engine_version"] = "" // That is the launcher's version, not the engine's.
	}
	for _, field := range calc.Fields() {
		if err := r.Scenario.Set(field.Name, cell[field.Name]); err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) readFigures(cell map[string]string) error {
	for _, column := range r.measuredColumns() {
		value, err := strconv.ParseFloat(cmp.Or(cell[column.name], "0"), 64)
		if err != nil {
			return fmt.Errorf("%s: %.40q is not a number", column.name, cell[column.name])
		}
		*column.value = value
	}
	switch stat := strings.ToLower(cell["stat"]); stat {
	case "", "mean":
	case "median", "p50":
		r.Medians = true
	default:
		return fmt.Errorf("stat: the figures must be means or medians, not %.20q", stat)
	}
	return r.check()
}
