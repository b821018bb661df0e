package accuracy

import (
	"cmp"
	"slices"
	"sync"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
)

// allFiles stands for a file's name in answers.
const allFiles = ""

// answers holds what the reader has typed, by file and field. That for all files
// fills what a run leaves empty; that for one file replaces what it says.
type answers map[string]map[string]string

var (
	// alwaysAsked are shown whenever a run leaves them empty, and the rest of askable once they matter.
	alwaysAsked = []string{"model", "gpu", "tp", "pp", "ep", "input_tokens", "output_tokens", "weights", "kv_cache", "engine", "engine_version"}
	// perFile may differ between the files of one calibration.
	perFile = []string{"model", "tp", "weights", "kv_cache"}
)

// deploymentFields are those that describe a server, and not its load or price.
var deploymentFields = sync.OnceValue(func() (names []string) {
	sections := []calc.Section{
		calc.ModelSection, calc.HardwareSection, calc.DisaggregationSection, calc.PrecisionSection, calc.EngineSection, calc.SpeculationSection,
	}
	for _, field := range calc.Fields() {
		if slices.Contains(sections, field.Section) && !slices.Contains([]string{"gpu_hour_usd", "prices", "offline", "max_model_len"}, field.Name) {
			names = append(names, field.Name)
		}
	}
	return names
})

// askable lists the fields that the reader may give for runs that lack them.
func askable() []string {
	return slices.Concat(deploymentFields(), []string{"input_tokens", "output_tokens", "cached_tokens", "concurrency", "batch"})
}

func (r *runs) give(file, field, text string) {
	if r.answers == nil {
		r.answers = answers{}
	}
	if r.answers[file] == nil {
		r.answers[file] = map[string]string{}
	}
	r.answers[file][field] = text
}

// scenario reads the answers for one file, or for all. Its error is a [*calc.FieldError].
func (a answers) scenario(file string) (s calc.Scenario, err error) {
	for _, name := range askable() {
		if text := a[file][name]; text != "" {
			err = cmp.Or(err, s.Set(name, text))
		}
	}
	return s, err
}

// borrowed is what Estimate's scenario gives for the missing fields, with all else
// that it says of the deployment and that neither the files nor the reader do.
func (r *runs) borrowed(p *ui.Page, missing []string) (changes []calc.Change) {
	typed, _ := p.Scenario()
	resolved := currentScenario(p)
	for _, name := range askable() {
		value := ""
		switch {
		case slices.Contains(missing, name):
			value = resolved.Get(name)
		case slices.Contains(deploymentFields(), name) && r.unstated(name) && r.answers[allFiles][name] == "":
			value = typed.Get(name)
		}
		if value != "" {
			changes = append(changes, calc.Change{Field: name, Value: value})
		}
	}
	return changes
}

func currentScenario(p *ui.Page) calc.Scenario {
	s, _ := p.Scenario()
	s, _ = p.Calculator().Resolve(s) // What it cannot fill in stays missing.
	return s
}

// described is the runs of every file with the reader's answers, and what they still lack.
func (r *runs) described(pause func() bool) (all calibrate.File, missing []string, err error) {
	const runsAPiece = 50
	given, err := r.answers.scenario(allFiles)
	for _, file := range r.files {
		own, unreadable := r.answers.scenario(file.Name)
		err, all.Skipped = cmp.Or(err, unreadable), append(all.Skipped, file.Skipped...)
		for runs := range slices.Chunk(file.Runs, runsAPiece) {
			if !pause() {
				return all, missing, err
			}
			piece := calibrate.File{Runs: slices.Clone(runs)}
			for i := range piece.Runs {
				piece.Runs[i].Scenario, _ = piece.Runs[i].Scenario.With(own.Changes()...) // They have been read.
			}
			piece = piece.Filled(given)
			all.Runs = append(all.Runs, piece.Runs...)
			for _, name := range piece.Missing() {
				if !slices.Contains(missing, name) {
					missing = append(missing, name)
				}
			}
		}
	}
	return all, missing, err
}
