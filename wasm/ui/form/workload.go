package form

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// workloadFields are those that a workload fills, unless they are set.
var workloadFields = []string{"input_tokens", "output_tokens", "input_p99", "output_p99", "turns", "turn_tokens", "think_s"}

// workloadInput has a button for each workload. A click leaves typed figures
// alone, so it says when they hide the workload's, and offers to drop them.
func (b *builder) workloadInput(field calc.Field, in widget.Input) g.Node {
	choices := append(Choices(field), widget.Choice{Label: "None"})
	var own g.Node
	if overrides := b.overrides(); overrides != "" {
		var cleared []string
		for _, name := range workloadFields {
			cleared = append(cleared, name, "")
		}
		own = widget.Box("overrides", widget.Note("You have set "+overrides+"."), widget.QuietButton("Use the workload’s", widget.Set(cleared...)))
	}
	in.Wide, in.HiddenLabel = true, true
	return in.Around(widget.Box("workloads", h.ID("input-"+in.Name),
		widget.Segmented(in.Label, strings.ToLower(in.Value), choices, func(name string) widget.Action { return widget.Set(in.Name, name) })), own)
}

// overrides names the typed fields that replace a workload's, if there is one.
func (b *builder) overrides() string {
	var labels []string
	for _, name := range workloadFields {
		if b.p.Get("workload") != "" && b.p.Get(name) != "" && b.offers(name) {
			field, _ := calc.LookupField(name) // The list has only fields.
			labels = append(labels, strings.ToLower(strings.ReplaceAll(field.Label, ",", "")))
		}
	}
	return strings.Join(labels, ", ")
}
