package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
)

const sweepUsage = `
Usage: ridgepoint sweep [flags]

Predicts a deployment over the values of one field, with a line for each value of a second.

  ridgepoint sweep --model qwen3-32b --vary concurrency --values 1:256:x2
  ridgepoint sweep --vary input_tokens --values 1024:8192:1024 --by gpu --by-values h100-sxm,b200
  ridgepoint sweep --pins "tp=2; gpu=h200-sxm weights=fp8" --format csv
`

func runSweep(c console, args []string) error {
	f := newFlags("sweep", sweepUsage)
	format, measured, traced := f.format(), f.bench(), f.trace()
	f.options("Sweep", plan.SweepOptions())
	f.scenario()
	if err := f.parseFlagsOnly(c, args); err != nil {
		return err
	}
	calculator, err := measured.calculator(c)
	if err != nil {
		return failure(c.out, *format, err)
	}
	load, err := traced.loader(c, "")
	if err != nil {
		return failure(c.out, *format, err)
	}
	curves, err := sweep(calculator, load, f.given)
	if err != nil {
		return failure(c.out, *format, err)
	}
	switch *format {
	case jsonFormat:
		err = curves.WriteJSON(c.out)
	case csvFormat:
		err = curves.WriteCSV(c.out)
	case tableFormat:
		printCurves(c.out, curves)
	}
	if err == nil && !curves.AnyRan() {
		return errors.New("no point can run: " + curves.Lines[0].Points[0].Error)
	}
	return err
}

func sweep(calculator *calc.Calculator, load *loader, given []calc.Change) (*plan.Curves, error) {
	var s plan.Sweep
	scenario, err := load.request(given, s.Set)
	if err != nil {
		return nil, err
	}
	s.Scenario = scenario
	for i, pin := range s.Pins { // A pin may name a file too.
		if s.Pins[i], err = load.scenario(pin.Changes()); err != nil {
			return nil, err
		}
	}
	return s.Run(calculator)
}

func printCurves(w io.Writer, curves *plan.Curves) {
	var names []string
	var metrics []calc.Metric
	for _, m := range calc.Metrics() {
		if slices.Contains([]string{"ttft_ms", "tpot_ms", "e2e_ms", "output_tps", curves.X.Name, curves.Y.Name}, m.Name) {
			names, metrics = append(names, m.Name), append(metrics, m)
		}
	}
	t := newTable(slices.Concat([]string{"line", curves.Vary}, names, []string{"regime"})...)
	for _, line := range curves.Lines {
		for _, p := range line.Points {
			cells := []string{p.Line, exact(p.Value)}
			if p.Result == nil {
				t.addFailure(cells, errors.New(p.Error))
				continue
			}
			for _, m := range metrics {
				cells = append(cells, figure(m.Of(p.Result)))
			}
			t.addNoted(append(cells, p.State()), p.Warnings)
		}
	}
	t.print(w)
	gap := "\n"
	for _, line := range curves.Lines {
		for _, mark := range line.Marks() {
			fmt.Fprintln(w, strings.TrimRight(fmt.Sprintf("%s%s: %s %s", gap, printable(line.Label), mark, curves.Field.Unit), " "))
			gap = ""
		}
	}
	printNotes(w, curves.Notes())
}
