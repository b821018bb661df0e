package form

import (
	"errors"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// ValueText writes a field's value for people: vLLM, FP8, H100 SXM.
func ValueText(field, value string) string { return plan.ValueText(field, value) }

// ModelChoices lists the presets by family.
func ModelChoices() (choices []widget.Choice) {
	for _, preset := range model.Presets() {
		choices = append(choices, widget.Choice{Value: preset.ID, Label: preset.Name, Group: preset.Family})
	}
	return choices
}

// Problem shows an error, with a button for each of its fixes.
func Problem(p *ui.Page, err error) g.Node {
	blamed, ok := errors.AsType[*calc.FieldError](err)
	if !ok {
		return widget.Notice(widget.Failure, ui.Sentence(err.Error()))
	}
	var buttons g.Group
	if fix := autoPrecision(p); fix != nil {
		buttons = append(buttons, widget.Button("Use Auto precision", ui.Apply(fix)))
	}
	for _, fix := range blamed.Fixes {
		buttons = append(buttons, widget.Button(fixLabel(p.Calculator(), fix), ui.Apply(fix)))
	}
	return widget.Notice(widget.Failure, ui.Sentence(blamed.Message), buttons...)
}

// autoPrecision is the fix of a scenario that would run in its checkpoint's own precisions.
func autoPrecision(p *ui.Page) calc.Fix {
	s, unreadable := p.Scenario()
	auto := s
	auto.Weights, auto.KVCache = "", ""
	if c := p.Calculator(); unreadable != nil || auto == s || !p.Offers("weights") || !c.Fits(auto) || c.Fits(s) {
		return nil
	}
	return calc.Fix{{Field: "weights"}, {Field: "kv_cache"}}
}

// fixLabel names what a fix sets or, if it sets nothing, what it clears.
func fixLabel(c *calc.Calculator, fix calc.Fix) string {
	var set, cleared []string
	for _, change := range fix {
		if change.Value != "" {
			set = append(set, change.Field)
		} else if field, err := calc.LookupField(change.Field); err == nil {
			cleared = append(cleared, field.Label)
		}
	}
	if len(set) == 0 {
		return "Reset " + strings.Join(cleared, ", ")
	}
	fixed, _ := calc.Scenario{}.With(fix...) // A fix is valid.
	return "Use " + plan.Describe(c, fixed, set...)
}

// Check folds away the commands that measure a prediction, and says what to do
// with their result.
func Check(p *ui.Page, commands ...g.Node) g.Node {
	return widget.Disclosure("Check it on real GPUs", "Commands", false, g.Group(commands),
		h.P(h.Class("note"), g.Text("Drop the benchmark's JSON file on the "), widget.Link(p.Link("view", "accuracy"), g.Text("Accuracy view")),
			g.Text(" to see why it differs from the prediction, and to calibrate.")))
}
