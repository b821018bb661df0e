package calibrate

import (
	"fmt"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
)

// MaxFileBytes is the size of the largest result file that is read. One with
// every token's time and text runs to tens of megabytes.
const MaxFileBytes = 256 << 20

// A File is the runs of one or more result files.
type File struct {
	Runs    []Run     `json:"runs"`
	Skipped []Skipped `json:"skipped,omitempty"`
}

// Skipped names a run that is left out, and why.
type Skipped struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Read adds the runs of a result file of "vllm bench serve" or of SGLang's
// bench_serving, or of a CSV file of runs. A bad run does not fail the file.
func (f *File) Read(name string, data []byte) error {
	read := f.readCSV
	switch {
	case len(data) > MaxFileBytes:
		return fmt.Errorf("%s: the file is over the limit of %d MiB", name, MaxFileBytes>>20)
	case jsontext.IsJSON(name, data):
		read = f.readResults
	}
	if err := read(name, data); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (f *File) add(run Run, err error) {
	if err != nil {
		f.Skipped = append(f.Skipped, Skipped{run.Name, err.Error()})
		return
	}
	run.complete()
	f.Runs = append(f.Runs, run)
}

// Missing names the fields that some run lacks and that no default may stand in
// for, since a wrong guess would be fitted as though it were the cluster's speed.
func (f *File) Missing() (names []string) {
	for _, name := range []string{"model", "gpu", "tp", "input_tokens", "output_tokens"} {
		if slices.ContainsFunc(f.Runs, func(r Run) bool { return r.Scenario.Get(name) == "" }) {
			names = append(names, name)
		}
	}
	return names
}

// Filled returns the file with each field that a run lacks taken from given.
func (f *File) Filled(given calc.Scenario) File {
	filled := File{Runs: slices.Clone(f.Runs), Skipped: f.Skipped}
	for i := range filled.Runs {
		run := &filled.Runs[i]
		// The run's own fields come last, so that they win.
		if merged, err := given.With(run.Scenario.Changes()...); err == nil {
			run.Scenario = merged
		}
		run.complete()
	}
	return filled
}
