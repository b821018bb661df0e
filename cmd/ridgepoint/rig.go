package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/plan"
)

// rigFields are those of a scenario that the reverse question takes.
var rigFields = []string{
	"gpu", "tp", "weights", "kv_cache", "input_tokens", "output_tokens", "engine", "engine_version", "max_batch_tokens", "max_seqs", "memory_utilization",
}

func (f *flags) rig() {
	f.options("Which models fit", plan.RigOptions())
	var others []string
	for _, field := range calc.Fields() {
		if !slices.Contains(rigFields, field.Name) {
			others = append(others, field.Name)
		}
	}
	f.scenario(others...)
}

// modelFit is a [plan.Fit] as a line of output. Its settings go by the scenario's names.
type modelFit struct {
	Name              string        `json:"name"`
	TotalParams       int           `json:"total_params"`
	Weights           gpu.Precision `json:"weights"`
	Quantised         bool          `json:"quantised"`
	TP                int           `json:"tp"`
	PP                int           `json:"pp"`
	EP                int           `json:"ep"`
	MaxModelLen       int           `json:"max_model_len"`
	MaxSeqs           int           `json:"max_seqs"`
	MemoryUtilization float64       `json:"memory_utilization"`
	WeightsGiB        float64       `json:"weights_gib"`
	TTFTMs            float64       `json:"ttft_ms"`
	UserTPS           float64       `json:"user_tps"`
	Model             string        `json:"model"`
}

// printFits answers which of the named models, or of all presets, fit the GPUs that the flags describe.
func printFits(w io.Writer, chosen format, load *loader, given []calc.Change, names []string) error {
	var rig plan.Rig
	var err error
	if rig.Scenario, err = load.request(given, rig.Set); err != nil {
		return failure(w, chosen, err)
	}
	if rig.Scenario.GPU == "" {
		return usageErrorf("name the GPU with --gpu, to see which models fit it")
	}
	models := slices.Clone(names)
	for i := range models {
		if models[i], err = load.object("model", models[i]); err != nil {
			return failure(w, chosen, err)
		}
	}
	c := new(calc.Calculator)
	fits, err := rig.Fits(c, models...)
	if err == nil && len(fits) == 0 {
		err = errors.New("no model fits; give more --gpus or a lower --min-context")
	}
	if err != nil {
		return failure(w, chosen, err)
	}
	var entries []entry
	rows := map[string]modelFit{}
	for _, fit := range fits {
		s, _ := c.Resolve(fit.Scenario) // It has been predicted.
		if i := slices.Index(models, s.Model); i >= 0 {
			s.Model = names[i]
		}
		rows[s.Model] = modelFit{
			fit.Model.Name, fit.Params, s.Weights, fit.Quantised(), s.TP, s.PP, s.EP,
			s.MaxModelLen, s.MaxSeqs, s.MemoryUtilization, fit.Result.WeightsGiB, fit.Result.TTFTMs, fit.Result.UserTPS, s.Model,
		}
		entries = append(entries, entry{fields: []calc.Change{{Field: "model", Value: s.Model}}})
	}
	if chosen == tableFormat {
		s, _ := c.Resolve(fits[0].Scenario)
		chip, _ := c.GPU(s)
		fmt.Fprintf(w, "On %d × %s with %s, max_seqs %d; speeds are for one user with %s tokens in.\n\n",
			s.GPUs(), printable(chip.Name), s.Engine, s.MaxSeqs, grouped(s.InputTokens))
	}
	return report[modelFit]{
		headline: []string{"model", "weights", "tp", "pp", "memory_utilization", "max_model_len", "ttft_ms", "user_tps"},
		answer:   func(e entry) (modelFit, error) { return rows[e.text("model")], nil },
		remarks: func(fit modelFit) (remarks []string) {
			if fit.Quantised {
				remarks = append(remarks, "It needs a quantised checkpoint. Output quality is not modelled.")
			}
			if fit.EP > 1 {
				remarks = append(remarks, fmt.Sprintf("With ep %d.", fit.EP))
			}
			return remarks
		},
	}.print(w, chosen, listed(entries...))
}
