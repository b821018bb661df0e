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
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// The actions of the view's own inputs.
const (
	actionVary    = "vary"
	actionRange   = "range" // Arg names the part
	actionCompare = "compare"
	actionList    = "list"
)

// The ways to space the values.
const (
	doubling = "Doubling"
	even     = "Even steps"
	list     = "List"
)

// A span is a range as it was typed, whether or not its parts are numbers.
type span struct{ spacing, from, to, step string }

func spanOf(values string) span {
	parts := strings.Split(values, ":")
	if len(parts) != 3 || strings.Contains(values, ",") {
		return span{spacing: list}
	}
	if factor, ok := strings.CutPrefix(parts[2], "x"); ok {
		return span{doubling, parts[0], parts[1], factor}
	}
	return span{even, parts[0], parts[1], parts[2]}
}

func (s span) String() string {
	if s.spacing == doubling {
		s.step = "x" + s.step
	}
	return s.from + ":" + s.to + ":" + s.step
}

func edit(p *ui.Page, e ui.Event) {
	s, _ := read(p) // An edit may be what mends it.
	switch e.Action {
	case actionVary:
		if p.Set("vary", e.Value, "values", ""); e.Value == s.By {
			p.Set("by", "", "by_values", "")
		}
	case actionRange:
		r := spanOf(s.Values)
		if part := map[string]*string{"from": &r.from, "to": &r.to, "step": &r.step}[e.Arg]; part != nil {
			*part = strings.NewReplacer(":", "", ",", "").Replace(e.Value)
			p.Set("values", r.String())
		}
	case actionCompare:
		if e.Value != s.By {
			p.Set("by", e.Value, "by_values", firstValues(p.Calculator(), s.Scenario, e.Value))
		}
	case actionList:
		// A leading comma keeps it a list while it is empty or reads as one range.
		if e.Value == "" || spanOf(e.Value).spacing != list {
			e.Value = "," + e.Value
		}
		p.Set("values", e.Value)
	}
}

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
			if field.Section == calc.WorkloadSection && field.Unit != "" {
				label += " " + field.Unit
			}
			choices = append(choices, widget.Choice{Value: field.Name, Label: label, Group: string(field.Section)})
		}
	}
	return choices
}

func axisInputs(p *ui.Page, s plan.Sweep, problem error) g.Node {
	vary, values := params.Input(p, "vary", problem), params.Input(p, "values", problem)
	vary.Value, vary.Action, vary.Wide, vary.HiddenLabel = s.Vary, widget.Do(actionVary, ""), true, true
	r := spanOf(s.Values)
	spacing := widget.Segmented("Spacing of the values", r.spacing, []widget.Choice{{Value: doubling}, {Value: even}, {Value: list}},
		func(spacing string) widget.Action { return widget.Set("values", respaced(s, spacing)) })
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
	return widget.Group("Vary", vary.Select(fieldChoices(func(f calc.Field) bool { return f.Numeric() })), spacing, parts)
}

// respaced covers the sweep's present span with another spacing.
func respaced(s plan.Sweep, spacing string) string {
	const listed, evenSteps = 12, 16
	if spanOf(s.Values).spacing == spacing {
		return s.Values
	}
	field, values, err := s.Axis()
	if err != nil {
		values = []float64{1, 64}
	}
	from, to := values[0], values[len(values)-1]
	switch spacing {
	case doubling:
		if from <= 0 {
			from = max(to, 1) / 64
		}
		return plan.Range{From: from, To: max(to, from), Step: 2, Geometric: true}.String()
	case even:
		step := max(to, 1e-3) / evenSteps
		if field.Kind == calc.Integer {
			step = max(float64(int(step)), 1)
		}
		if from > 0 {
			from = max(from, step)
		}
		return plan.Range{From: from, To: max(to, from), Step: step}.String()
	}
	var texts []string
	for _, x := range thinned(values, listed) {
		texts = append(texts, format.Exact(x))
	}
	return strings.Join(texts, ",")
}

func compareInputs(p *ui.Page, s plan.Sweep, problem error) g.Node {
	by := params.Input(p, "by", problem)
	by.Value, by.Action, by.Wide, by.HiddenLabel = s.By, widget.Do(actionCompare, ""), true, true
	choices := fieldChoices(func(f calc.Field) bool {
		return !slices.Contains(swept(plan.Sweep{Vary: s.Vary}), f.Name) && f.Name != "calibration"
	})
	return widget.Group("Compare",
		by.Select(append([]widget.Choice{{Label: "Nothing"}}, choices...)),
		lineInputs(p, s, problem), pinInputs(p, s), form.ProblemOf(p, "pins", problem))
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
		return in.Chips(form.Choices(field))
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
			if field, _ := calc.LookupField(change.Field); change.Value != field.Default || field.Kind == calc.Object {
				names = append(names, change.Field)
			}
		}
		label := cmp.Or(plan.Describe(c, pin, names...), "The default set-up")
		rest := slices.Delete(slices.Clone(s.Pins), i, i+1)
		items = append(items, h.Li(h.Span(g.Text(label)), widget.QuietButton("Remove", widget.Set("pins", rest.String()), h.Aria("label", "Remove "+label))))
	}
	more, hint := append(slices.Clip(s.Pins), plan.Pin(c, s.Scenario)), "Keeps its line as you edit."
	action := widget.Set("pins", more.String())
	if isPinned(c, s) {
		action, hint = widget.Set(), "Pinned. Edit it for a new line."
	}
	return widget.Box("pins wide", g.If(len(items) > 0, h.Ul(items)), widget.Box("row", widget.Button("Pin set-up", action), widget.Note(hint)))
}
