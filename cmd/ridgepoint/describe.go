package main

import (
	"fmt"
	"io"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/describe"
	"github.com/ridgepoint/ridgepoint/internal/names"
	"github.com/ridgepoint/ridgepoint/internal/sheet"
	"github.com/ridgepoint/ridgepoint/trace"
)

const describeUsage = `
Usage: ridgepoint describe [flags] FILE...

Turns what you have into a scenario: launch commands, start-up logs, scrapes of /metrics, configs,
traces and benchmark results, in any mix. A FILE of - is standard input. Nothing is run. It says
what it took from where, what it ignored and what is missing. Scenario flags overrule the files.

  ridgepoint describe --gpu h200-sxm start.sh server.log
  ridgepoint describe --interval-s 300 deployment.yaml before.prom after.prom
  ridgepoint describe --format csv server.log result.json | ridgepoint predict --input -
`

func runDescribe(c console, args []string) error {
	f := newFlags("describe", describeUsage)
	format := f.format()
	interval := f.Float64("interval-s", 0, "The `SECONDS` between two scrapes that do not say when they were taken.")
	unit := f.String("trace-unit", "", "The `UNIT` of a trace's times, s or ms, where the trace does not settle it.")
	f.scenario()
	paths, err := f.parse(c, args)
	switch {
	case err != nil:
		return err
	case len(paths) == 0:
		return usageErrorf("name at least one file, or - for standard input; see --help")
	case !(*interval >= 0):
		return usageErrorf("--interval-s must be above 0")
	}
	var reader describe.Reader
	if reader.TraceUnit, err = trace.ParseUnit(*unit); err != nil {
		return usageError{err}
	}
	d, err := describeFiles(c, reader, paths, f.given, *interval)
	switch {
	case err != nil:
		return failure(c.out, *format, err)
	case *format == jsonFormat:
		return printJSON(c.out, d.Summary())
	case *format == csvFormat:
		for _, note := range d.Notes() {
			fmt.Fprintln(c.err, printable(note))
		}
		return writeScenario(c.out, d.Scenario)
	default:
		printDescription(c.out, d)
		return nil
	}
}

func describeFiles(c console, reader describe.Reader, paths []string, flags []calc.Change, intervalS float64) (*describe.Description, error) {
	given, err := c.newLoader("").scenario(flags)
	if err != nil {
		return nil, err
	}
	var sources []*describe.Source
	for _, path := range paths {
		data, err := c.read(path, describe.MaxBytes)
		if err != nil {
			return nil, err
		}
		if path == "-" {
			path = "standard input"
		}
		source := reader.Read(path, data)
		if ambiguity := source.Ambiguity(); ambiguity != nil {
			return nil, fmt.Errorf("%s: %w; give --trace-unit", path, ambiguity)
		}
		sources = append(sources, source)
	}
	return describe.Describe(new(calc.Calculator), sources, describe.Options{Given: given.Changes(), IntervalS: intervalS})
}

// writeScenario writes a CSV file that predict --input reads.
func writeScenario(w io.Writer, s calc.Scenario) error {
	var header, row []string
	for _, change := range s.Changes() {
		header, row = append(header, change.Field), append(row, change.Value)
	}
	out := sheet.NewWriter(w)
	_, _ = out.Write(header), out.Write(row) // Error reports any failure.
	out.Flush()
	return out.Error()
}

func printDescription(w io.Writer, d *describe.Description) {
	taken := newTable("field", "value", "from")
	for _, fact := range d.Taken {
		taken.add(fact.Field, printable(fact.Brief()), pathEnd(fact.Source))
	}
	taken.print(w)
	if len(d.Observed) > 0 {
		observed := newTable("figure", "measured", "predicted", "from")
		for _, o := range d.Observed {
			predicted := "-"
			if o.Predicted > 0 {
				predicted = withError(o.Predicted, o.Measured)
			}
			observed.add(o.Metric, figure(o.Measured), predicted, pathEnd(o.Source))
		}
		fmt.Fprintln(w)
		observed.print(w)
	}
	var gaps []describe.Remark
	for _, gap := range d.Missing {
		gaps = append(gaps, describe.Remark{Source: "--" + names.Hyphenated(gap.Field), Text: gap.Text})
	}
	for i, remarks := range [][]describe.Remark{d.Remarks, d.Ignored, gaps} {
		if len(remarks) > 0 {
			fmt.Fprintf(w, "\n%s:\n", [...]string{"Notes", "Ignored, though it affects speed", "Missing"}[i])
		}
		for _, remark := range remarks {
			printWrapped(w, "  ", printable(remark.Source+": "+remark.Text))
		}
	}
}
