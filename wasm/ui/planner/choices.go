package planner

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// gpuIDs names the goal's GPUs as links do.
func gpuIDs(goal plan.Goal) (ids []string) {
	for _, chip := range gpu.All() {
		if slices.Contains(goal.GPUChoices, chip.ID) {
			ids = append(ids, chip.ID)
		}
	}
	for _, choice := range goal.GPUChoices {
		if strings.HasPrefix(choice, "{") {
			choice = gpu.CustomID
		}
		if !slices.Contains(ids, choice) {
			ids = append(ids, choice)
		}
	}
	return ids
}

func gpuInputs(p *ui.Page, goal plan.Goal, problem error) g.Node {
	in, ids := params.Input(p, "gpu_choices", problem), gpuIDs(goal)
	in.Value, in.HiddenLabel = strings.Join(ids, ","), true
	setting := func(group, label string, ids ...string) widget.Choice {
		return widget.Choice{Value: strings.Join(ids, ","), Label: label, Group: group}
	}
	return widget.Group("GPUs to try", p.Memo("gpus", in.Value+goal.Scenario.GPU, func() g.Node {
		var chips, only, more []widget.Choice
		usual := plan.Goal{}.GPUs()
		for _, chip := range gpu.All() {
			if slices.Contains(usual, chip.ID) || slices.Contains(ids, chip.ID) {
				chips = append(chips, widget.Choice{Value: chip.ID, Label: chip.Name})
				only = append(only, setting("Only this one", chip.Name, chip.ID))
			} else {
				more = append(more, setting("Add one that is rare or less well measured", chip.Name, in.Value, chip.ID))
			}
		}
		if strings.HasPrefix(goal.Scenario.GPU, "{") {
			chips = append(chips, widget.Choice{Value: gpu.CustomID, Label: "Custom GPU"})
		}
		sets := []widget.Choice{setting("", "All GPUs", plan.AllGPUs), setting("", "The usual GPUs", usual...)}
		menu := widget.Input{Name: in.Name, Label: "More choices…", Value: in.Value}
		return g.Group{in.Chips(chips), menu.Menu(slices.Concat(sets, only, more))}
	}))
}

func precisionInputs(p *ui.Page, goal plan.Goal, problem error) g.Node {
	full, _ := p.Calculator().Resolve(goal.Scenario) // Without a model, no precision is on.
	weights, cache := params.Input(p, "weights_choices", problem), params.Input(p, "kv_cache_choices", problem)
	weights.Label, weights.Value = "Weights", cmp.Or(weights.Value, string(full.Weights))
	cache.Label, cache.Value = "KV cache", cmp.Or(cache.Value, string(full.KVCache))
	weights.Help, cache.Help = "The precisions of the weights that you accept.", "The precisions of the KV cache that you accept."
	cache.Note = "Lower precision is cheaper, but its effect on quality is not modelled."
	return widget.Group("Precisions to try",
		weights.Chips(precisions(weights.Value, gpu.BF16, gpu.FP8, gpu.INT4, gpu.NVFP4)), cache.Chips(precisions(cache.Value, gpu.BF16, gpu.FP8)))
}

// precisions lists the usual ones and those that are on.
func precisions(on string, usual ...gpu.Precision) (choices []widget.Choice) {
	for _, precision := range gpu.Precisions() {
		if value := string(precision); slices.Contains(usual, precision) || slices.Contains(strings.Split(on, ","), value) {
			choices = append(choices, widget.Choice{Value: value, Label: form.ValueText("weights", value)})
		}
	}
	return choices
}
