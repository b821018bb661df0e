package sweep

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// firstValues starts a comparison from the scenario's own value and a likely rival.
func firstValues(c *calc.Calculator, s calc.Scenario, name string) string {
	field, err := calc.LookupField(name)
	if err != nil {
		return ""
	}
	full, _ := c.Resolve(s) // What it could fill in is enough.
	own := cmp.Or(full.Get(name), field.Default)
	rivals := map[string][]string{
		"model": {"llama-3.1-8b", "qwen3-8b"}, "gpu": {"h100-sxm", "h200-sxm"}, "weights": {"bf16", "fp8"}, "kv_cache": {"bf16", "fp8"},
		"offline": {"false", "true"}, "tp": {"1", "2", "4", "8"}, "input_tokens": {"1024", "4096", "16384"},
		"concurrency": {"1", "8", "64"}, "batch": {"1", "8", "64"}, "rate": {"1", "4", "16"},
		"dp": {"1", "4", "8"}, "replicas": {"1", "2", "4"}, "prefill_replicas": {"0", "1", "2"}, "speculation": {plan.Unset, "eagle"},
		"draft_tokens": {"1", "3", "5"}, "draft_model": {"llama-3.2-1b"}, "turns": {"1", "4", "16"}, "offload_gib": {"0", "128"},
	}[name]
	if rivals == nil {
		rivals = field.Choices
	}
	if own != "" && !slices.Contains(rivals, own) && !strings.HasPrefix(own, "{") {
		rivals = append([]string{own}, rivals[:min(len(rivals), 1)]...)
	}
	return strings.Join(rivals, ",")
}

// fieldChoices lists the fields that keep holds for, by section.
func fieldChoices(keep func(calc.Field) bool) (choices []widget.Choice) {
	for _, field := range calc.Fields() {
		if keep(field) {
			label := field.Label
			if field.Name == "input_tokens" || field.Name == "output_tokens" {
				label += " " + field.Unit
			}
			choices = append(choices, widget.Choice{Value: field.Name, Label: label, Group: string(field.Section)})
		}
	}
	return choices
}

func axisInputs(p *ui.Page, s plan.Sweep, r span, problem error) g.Node {
	vary, values := params.Input(p, "vary", problem), params.Input(p, "values", problem)
	vary.Value, vary.Action, vary.Wide, vary.HiddenLabel = s.Vary, widget.Do(actionVary, ""), true, true
	spacing := widget.Segmented("Spacing of the values", r.spacing, []widget.Choice{{Value: doubling}, {Value: even}, {Value: list}},
		func(spacing string) widget.Action { return widget.Do(actionSpacing, spacing) })
	var parts g.Node
	if r.spacing == list {
		values.Value, values.Wide, values.HiddenLabel = strings.TrimPrefix(values.Value, ","), true, true
		values.Action = widget.Do(actionList, "")
		parts = values.Text()
	} else {
		part := func(name, label, text string) g.Node {
			return widget.Input{Name: name, Label: label, Value: text, Action: widget.Do(actionRange, name)}.Number()
		}
		step := map[string]string{doubling: "Factor", even: "Step"}[r.spacing]
		parts = g.Group{widget.Box("range wide", part("from", "From", r.from), part("to", "To", r.to), part("step", step, r.step)), values.Problem}
	}
	varied := p.Memo("vary", [3]any{s.Vary, s.Scenario.Trace, vary.Problem != nil}, func() g.Node {
		return vary.Select(fieldChoices(func(f calc.Field) bool { return f.Numeric() && (f.Name != "trace_speed" || s.Scenario.Trace != nil) }))
	})
	return widget.Group("Vary", varied, spacing, parts)
}

func compareInputs(p *ui.Page, s plan.Sweep, problem error) g.Node {
	by := params.Input(p, "by", problem)
	by.Value, by.Action, by.Wide, by.HiddenLabel = s.By, widget.Do(actionCompare, ""), true, true
	unfit := append(swept(plan.Sweep{Vary: s.Vary}), "calibration", "prices", "trace_speed")
	compared := p.Memo("by", [3]any{s.Vary, s.By, by.Problem != nil}, func() g.Node {
		return by.Select(append([]widget.Choice{{Label: "Nothing"}}, fieldChoices(func(f calc.Field) bool { return !slices.Contains(unfit, f.Name) })...))
	})
	return widget.Group("Compare", compared, lineInputs(p, s, problem), pinInputs(p, s), form.ProblemOf(p, "pins", problem))
}

// priceInputs has those of the compared GPUs.
func priceInputs(p *ui.Page, s plan.Sweep) g.Node {
	if s.By != "gpu" || s.Vary == "gpu_hour_usd" || !p.Offers("gpu_hour_usd") {
		return nil
	}
	var ids []string
	for _, name := range calc.SplitList(s.ByValues) {
		if chip, err := p.Calculator().GPU(calc.Scenario{GPU: name}); err == nil && !slices.Contains(ids, chip.ID) {
			ids = append(ids, chip.ID)
		}
	}
	return form.Prices(p, ids)
}

// lineInputs chooses the values of the compared field.
func lineInputs(p *ui.Page, s plan.Sweep, problem error) g.Node {
	in := params.Input(p, "by_values", problem)
	in.Wide, in.HiddenLabel = true, true
	field, err := calc.LookupField(s.By)
	switch {
	case err != nil:
		return in.Problem
	case field.Kind == calc.Choice:
		choices := form.Choices(field)
		if field.Name == "speculation" || field.Name == "workload" {
			choices = append([]widget.Choice{{Value: plan.Unset, Label: "None"}}, choices...)
		}
		return in.Chips(choices)
	case field.Kind != calc.Object:
		in.Note = "Values with commas between them."
		return in.Text()
	}
	var on, off []widget.Choice
	for _, choice := range objectChoices(field) {
		if slices.Contains(strings.Split(in.Value, ","), choice.Value) {
			on = append(on, choice)
		} else {
			choice.Value = strings.TrimPrefix(in.Value+","+choice.Value, ",")
			off = append(off, choice)
		}
	}
	add := widget.Input{Name: in.Name, Label: "Add another…", Value: in.Value}
	return g.Group{in.Chips(on), p.Memo("add-line", s.By+in.Value, func() g.Node { return add.Menu(off) })}
}

func objectChoices(field calc.Field) []widget.Choice {
	if field.Name == "gpu" {
		return form.GPUChoices()
	}
	return form.ModelChoices()
}

func pinInputs(p *ui.Page, s plan.Sweep) g.Node {
	c := p.Calculator()
	var items g.Group
	for i, pin := range s.Pins {
		var names []string
		for _, change := range pin.Changes() {
			if field, _ := calc.LookupField(change.Field); (change.Value != field.Default || field.Kind == calc.Object) && field.Name != "prices" {
				names = append(names, change.Field)
			}
		}
		label := cmp.Or(plan.Describe(c, pin, names...), "The default set-up")
		rest := slices.Delete(slices.Clone(s.Pins), i, i+1)
		items = append(items, h.Li(h.Span(g.Text(label)), widget.QuietButton("Remove", widget.Set("pins", rest.String()), h.Aria("label", "Remove "+label))))
	}
	more, hint := s.WithPin(c).Pins, "Keeps its line as you edit."
	action := widget.Set("pins", more.String(), "whole_pins", "true")
	if len(more) == len(s.Pins) {
		action, hint = widget.Set(), "Pinned. Edit it for a new line."
	}
	return widget.Box("pins wide", g.If(len(items) > 0, h.Ul(items)), widget.Box("row", widget.Button("Pin set-up", action), widget.Note(hint)))
}
