package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/internal/names"
)

const calibrateUsage = `
Usage: ridgepoint calibrate [flags] FILE...

Fits a few overheads to your own runs: result files of vllm bench (serve, latency, throughput),
SGLang's bench_serving, GuideLLM, AIPerf or inference-perf, or a CSV file of runs. A folder stands
for the JSON and CSV files in it. Scenario flags give what a file does not say.

  ridgepoint calibrate --gpu h100-sxm --tp 2 --engine vllm --out cluster.json results/*.json
  ridgepoint predict --calibration cluster.json --model qwen3-32b --tp 2 --concurrency 64
`

func runCalibrate(c console, args []string) error {
	f := newFlags("calibrate", calibrateUsage)
	format, measured := f.format(), f.bench()
	out := f.String("out", "", "Save the calibration as a new `FILE`, for --calibration or the page.")
	f.scenario("calibration")
	paths, err := f.parse(c, args)
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return usageErrorf("name at least one result file; see --help")
	}
	fit, err := calibrateTo(c, paths, f.given, measured)
	for _, skipped := range fit.Skipped {
		fmt.Fprintf(c.err, "Left out %s: %s\n", printable(skipped.Name), printable(skipped.Reason))
	}
	if err == nil && *out != "" {
		err = createFile(*out, fit.Calibration.String()+"\n")
	}
	if err != nil {
		return refusal(c.out, *format, fit, err)
	}
	switch *format {
	case jsonFormat:
		err = printJSON(c.out, fit)
	case csvFormat:
		err = writeStructs(c.out, fit.Rows())
	case tableFormat:
		printCalibration(c.out, fit)
	}
	if err = cmp.Or(err, flush(c.out)); err != nil && *out != "" {
		return errors.Join(err, os.Remove(*out)) // It would be in the way of the next try.
	}
	return err
}

// refusal reports an error, with the runs that show it if there are any.
func refusal(w io.Writer, f format, fit calibrate.Report, err error) error {
	switch {
	case len(fit.Runs)+len(fit.Skipped) > 0 && f == jsonFormat:
		return errors.Join(err, printJSON(w, struct {
			Error   string                 `json:"error"`
			Runs    []calibrate.Comparison `json:"runs,omitempty"`
			Skipped []calibrate.Skipped    `json:"skipped,omitempty"`
		}{err.Error(), fit.Runs, fit.Skipped}))
	case errors.Is(err, calibrate.ErrBadFit) && f == tableFormat:
		printRuns(w, fit)
	}
	return failure(w, f, err)
}

func calibrateTo(c console, paths []string, flags []calc.Change, measured *benchFlags) (calibrate.Report, error) {
	given, err := c.newLoader("").scenario(flags)
	if err != nil {
		return calibrate.Report{}, err
	}
	var all calibrate.File
	for _, path := range resultFiles(paths) {
		file, err := readRuns(c, path)
		if err != nil {
			return calibrate.Report{}, err
		}
		all.Runs, all.Skipped = append(all.Runs, file.Runs...), append(all.Skipped, file.Skipped...)
	}
	all = all.Filled(given)
	if missing := all.Missing(); len(missing) > 0 {
		return calibrate.Report{Skipped: all.Skipped}, fmt.Errorf("the files do not say what ran; give --%s%s", names.Hyphenated(strings.Join(missing, " and --")), unknownModel(all))
	}
	calculator, err := measured.calculator(c)
	if err != nil {
		return calibrate.Report{}, err
	}
	return calibrate.Fit(calculator, all)
}

// resultFiles replaces each folder with the JSON and CSV files in it. Any other
// path stays, so that reading it says what is wrong.
func resultFiles(paths []string) (files []string) {
	for _, path := range paths {
		before := len(files)
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if slices.Contains([]string{".json", ".jsonl", ".csv"}, strings.ToLower(filepath.Ext(entry.Name()))) {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
		if len(files) == before {
			files = append(files, path)
		}
	}
	return files
}

// unknownModel quotes the first model that a file names and that is no preset.
func unknownModel(f calibrate.File) string {
	for _, run := range f.Runs {
		if run.Lacks("model") && run.ModelID != "" {
			return fmt.Sprintf(" (%.80q is no preset: give the preset with its shape, or its config.json)", run.ModelID)
		}
	}
	return ""
}

// readRuns reads one file, whose runs may name a config.json by its path.
func readRuns(c console, path string) (file calibrate.File, err error) {
	data, err := c.read(path, calibrate.MaxFileBytes)
	if err == nil {
		err = file.Read(path, data)
	}
	load := c.newLoader(path)
	for i, run := range file.Runs {
		// A run that cannot be loaded stays as it is, for the fit to name and leave out.
		if loaded, err := load.scenario(run.Scenario.Changes()); err == nil {
			file.Runs[i].Scenario = loaded
		}
	}
	return file, err
}

// pathEnd fits a path into a cell by its end, which tells it from its neighbours.
func pathEnd(path string) string {
	const longest = 47
	name := []rune(printable(path))
	if len(name) <= longest {
		return string(name)
	}
	return "…" + string(name[len(name)-longest:])
}

func printRuns(w io.Writer, fit calibrate.Report) {
	runs := newTable("run", "figure", "measured", "predicted", "calibrated")
	for _, row := range fit.Rows() {
		runs.add(pathEnd(row.Run), row.Figure, figure(row.Measured), withError(row.Before, row.Measured), withError(row.After, row.Measured))
	}
	runs.print(w)
}

func printCalibration(w io.Writer, fit calibrate.Report) {
	printRuns(w, fit)
	fmt.Fprintf(w, "\nFor %s on %s, times are multiplied by:\n", fit.Calibration.Engine, fit.Calibration.GPU)
	factors := newTable()
	for _, factor := range fit.Calibration.Factors() {
		factors.add(factor.Label, fmt.Sprintf("%.2f", *factor.Value))
	}
	factors.print(w)
	if r := fit.Calibration.Ranges; r != (calc.RangeScales{}) {
		fmt.Fprintf(w, "\nFor the models that ran, likely ranges are multiplied by %.2f (first token), %.2f (per token) and %.2f (end to end).\n",
			cmp.Or(r.TTFT, 1), cmp.Or(r.TPOT, 1), cmp.Or(r.E2E, 1))
	}
	for _, note := range fit.Notes {
		fmt.Fprintln(w)
		printWrapped(w, "", note)
	}
}
