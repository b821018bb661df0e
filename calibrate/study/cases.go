package study

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/uncertainty"
)

// ReadCases reads the published runs of cases.csv and extended.csv in a folder.
// All must be usable. Those on a GPU without a datasheet here are dropped.
func ReadCases(dir string) ([]calibrate.Run, error) {
	var file calibrate.File
	for _, name := range []string{"cases.csv", "extended.csv"} {
		path := filepath.Join(dir, name)
		data, err := os.ReadFile(path) //nolint:gosec // The maintainer names the folder.
		if err != nil {
			return nil, err
		}
		if err := file.Read(path, data); err != nil {
			return nil, err
		}
	}
	if len(file.Skipped) > 0 {
		return nil, fmt.Errorf("%s: %s", file.Skipped[0].Name, file.Skipped[0].Reason)
	}
	runs := slices.DeleteFunc(file.Runs, func(r calibrate.Run) bool { return !slices.Contains(gpu.IDs(), r.Scenario.GPU) })
	for i := range runs {
		assumeTails(&runs[i])
		if runs[i].Scenario.Engine == engine.TRTLLM {
			runs[i].Scenario.StreamInterval = streamInterval(runs[i])
		}
	}
	return runs, nil
}

// assumeTails gives ShareGPT's lengths, of which only means are published, a tail.
func assumeTails(r *calibrate.Run) {
	const p99OverMean = 4
	if s := &r.Scenario; r.Dataset == "sharegpt" && s.InputP99 == 0 && s.OutputP99 == 0 {
		s.InputP99, s.OutputP99 = p99OverMean*s.InputTokens, p99OverMean*s.OutputTokens
	}
}

// A Deployment is the smallest unit that cross-validation leaves out.
type Deployment struct{ Source, Model, GPU string }

// DeploymentOf returns the deployment that a run belongs to.
func DeploymentOf(r calibrate.Run) Deployment {
	return Deployment{r.Source, r.Scenario.Model, r.Scenario.GPU}
}

// familyOf names a model's maker and line, whatever its generation and size: "llama", "qwen".
func familyOf(r calibrate.Run) string {
	name := strings.ToLower(filepath.Base(r.Scenario.Model))
	for _, prefix := range []string{"meta-", "nvidia-", "code"} {
		name = strings.TrimPrefix(name, prefix)
	}
	line := strings.FieldsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' })[0]
	return strings.Replace(line, "mixtral", "mistral", 1)
}

// isExtended reports whether a run is from extended.csv, whose rows all have a group.
func isExtended(r calibrate.Run) bool { return r.Group != "" }

func gpuOf(r calibrate.Run) gpu.GPU {
	g, _ := new(calc.Calculator).GPU(r.Scenario) // A run with no GPU is refused, and scored so.
	return g
}

// An Outcome is a run beside its prediction. A refused run has Err and a zero Result.
type Outcome struct {
	calibrate.Run
	Result  calc.Result
	Err     error
	Case    uncertainty.Case
	Rhythms calc.Rhythms

	Overheads *engine.Overheads           // that it was predicted with
	Covered   [calibrate.FigureCount]bool // by its range; set in cross-validation
}

// Errors is predicted/measured − 1 for each figure; see [calibrate.Run.Errors].
func (o Outcome) Errors() [calibrate.FigureCount]float64 { return o.Run.Errors(o.Predicted(o.Result)) }

// Predict answers every run under the given overheads.
func Predict(runs []calibrate.Run, overheads engine.Overheads) []Outcome {
	return predictEach(runs, func(int) *engine.Overheads { return &overheads })
}

func predictEach(runs []calibrate.Run, overheadsOf func(run int) *engine.Overheads) []Outcome {
	outcomes := make([]Outcome, len(runs))
	inParallel(len(runs), func(c *calc.Calculator, i int) {
		c.Overheads = overheadsOf(i)
		outcomes[i].Run, outcomes[i].Overheads = runs[i], c.Overheads
		x, err := c.Explain(runs[i].Scenario)
		outcomes[i].Result, outcomes[i].Case, outcomes[i].Rhythms, outcomes[i].Err = x.Result, x.Case, x.Rhythms, err
	})
	return outcomes
}

// inParallel does count jobs on all processors, each of which has a calculator.
func inParallel(count int, do func(c *calc.Calculator, job int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() {
			var c calc.Calculator
			for job := int(next.Add(1)) - 1; job < count; job = int(next.Add(1)) - 1 {
				do(&c, job)
			}
		})
	}
	group.Wait()
}

// partition lists the indices of the items with each key, in order of first appearance.
func partition[T any, K comparable](items []T, keyOf func(T) K) (indices [][]int) {
	place := map[K]int{}
	for i, item := range items {
		key := keyOf(item)
		if _, ok := place[key]; !ok {
			place[key], indices = len(indices), append(indices, nil)
		}
		indices[place[key]] = append(indices[place[key]], i)
	}
	return indices
}

// streamInterval is how many tokens a run's server streams at a time, or 0 if its note does not say.
func streamInterval(r calibrate.Run) (tokens int) {
	_, after, _ := strings.Cut(r.Note, " every ")
	_, _ = fmt.Sscanf(after, "%d tokens", &tokens)
	return tokens
}
