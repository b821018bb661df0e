package form

import (
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// workloadFields are those that a workload fills, unless they are set.
var workloadFields = []string{"input_tokens", "output_tokens", "input_p99", "output_p99", "turns", "turn_tokens", "think_s"}

// workloadInput has a button for each workload.
func workloadInput(field calc.Field, in widget.Input) g.Node {
	choices := append(Choices(field), widget.Choice{Label: "None"})
	in.Wide, in.HiddenLabel = true, true
	return in.Around(widget.Box("workloads", h.ID("input-"+in.Name),
		widget.Segmented(in.Label, strings.ToLower(in.Value), choices, func(name string) widget.Action { return widget.Set(in.Name, name) })))
}

// overrides says which typed figures hide the workload's, since choosing a workload
// leaves them alone, and offers to drop them. It stands below them, so that nothing
// moves under a slider that is being dragged.
func (b *builder) overrides(s section) g.Node {
	if s.name != calc.WorkloadSection || b.p.Get("workload") == "" {
		return nil
	}
	var labels, cleared []string
	for _, name := range workloadFields {
		if b.p.Get(name) != "" && b.p.Offers(name) && !slices.Contains(b.varied, name) {
			field, _ := calc.LookupField(name) // The list has only fields.
			labels, cleared = append(labels, strings.ToLower(strings.ReplaceAll(field.Label, ",", ""))), append(cleared, name, "")
		}
	}
	return g.If(len(labels) > 0, widget.Box("overrides wide",
		widget.Note("Your own "+strings.Join(labels, ", ")+"."), widget.QuietButton("Use the workload’s", widget.Set(cleared...))))
}
