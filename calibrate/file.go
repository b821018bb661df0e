package calibrate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
	"github.com/ridgepoint/ridgepoint/internal/pausing"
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

// Read adds the runs of a benchmark tool's result file, or of a CSV file of runs.
// A bad run does not fail the file.
func (f *File) Read(name string, data []byte) error {
	return f.ReadPausing(name, data, func(float64) bool { return true })
}

// ReadPausing is [File.Read] for a page. It calls pause with the share done every
// few milliseconds, and gives up if that returns false.
func (f *File) ReadPausing(name string, data []byte, pause func(done float64) bool) error {
	file := pausing.NewReader(data, pause)
	read := f.readCSV
	switch {
	case len(data) > MaxFileBytes:
		return fmt.Errorf("%s: the file is over the limit of %d MiB", name, MaxFileBytes>>20)
	case jsontext.IsJSON(name, data):
		read = f.readResults
	}
	if err := cmp.Or(read(name, file), file.Err()); err != nil {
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
	for _, name := range []string{"model", "gpu", "tp", "input_tokens", "output_tokens", "engine", "speculation", "concurrency", "batch"} {
		if slices.ContainsFunc(f.Runs, func(r Run) bool { return r.Lacks(name) }) {
			names = append(names, name)
		}
	}
	return names
}

// Lacks reports whether the run needs a field and does not have it.
func (r *Run) Lacks(field string) bool {
	s := &r.Scenario
	switch field {
	case "model", "gpu", "tp", "input_tokens", "output_tokens":
		return s.Get(field) == ""
	case "concurrency": // Any load will do.
		return slices.Contains(r.Needs, field) && s.Concurrency+s.Batch == 0 && s.Rate == 0
	default:
		return slices.Contains(r.Needs, field) && s.Get(field) == ""
	}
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
