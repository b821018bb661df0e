package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/trace"
)

// traceFlags are --trace and --trace-unit.
type traceFlags struct{ path, unit *string }

func (f *flags) trace() traceFlags {
	return traceFlags{
		f.String("trace", "", "Replay the request log in `FILE`, or - for standard input, in place of a load and lengths. See also --trace-speed."),
		f.String("trace-unit", "", "The unit of the trace's times, `s|ms|us|ns`, where the file does not settle it."),
	}
}

// loader is [console.newLoader] with the trace, if there is one, for all its scenarios.
func (t traceFlags) loader(c console, inputPath string) (*loader, error) {
	l := c.newLoader(inputPath)
	unit, err := trace.ParseUnit(*t.unit)
	switch {
	case err != nil:
		return nil, usageErrorf("--trace-unit: %v", err)
	case *t.path == "" && unit != "":
		return nil, usageErrorf("--trace-unit needs a --trace")
	case *t.path == "":
		return l, nil
	case *t.path == "-" && inputPath == "-":
		return nil, usageErrorf("only one of --trace and --input can be standard input")
	}
	file, err := c.open(*t.path, trace.MaxBytes)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	options := trace.Options{Unit: unit}
	if info, err := os.Stat(*t.path); err == nil {
		options.SizeBytes = info.Size()
	}
	l.log, err = trace.Read(*t.path, file, options)
	if _, ambiguous := errors.AsType[*trace.UnitError](err); ambiguous {
		err = fmt.Errorf("%w; say which with --trace-unit s or --trace-unit ms", err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", *t.path, err)
	}
	return l, nil
}

// traced gives a scenario the trace, and its summary for links and commands.
func (l *loader) traced(s calc.Scenario) (calc.Scenario, error) {
	if l.log == nil {
		return s, nil
	}
	summary := l.log.Summary.Changes(1)
	if i := slices.IndexFunc(summary, func(c calc.Change) bool { return s.Get(c.Field) != "" }); i >= 0 {
		return s, fmt.Errorf("%s: the trace gives the load and the lengths, so leave this out; trace_speed changes the load", summary[i].Field)
	}
	s.Trace = l.log.Trace
	return s.With(summary...)
}
