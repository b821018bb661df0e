package form

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const actionSlide = "slide"

// field renders one field's input, and does so again only when it would differ.
func (b *builder) field(field calc.Field) g.Node {
	in := widget.Input{
		Name: field.Name, Label: field.Label, Unit: field.Unit, Help: field.Help,
		Value: b.p.Get(field.Name), Placeholder: b.resolved.Get(field.Name),
	}
	if in.Value != "" && field.Kind != calc.Choice {
		in.Placeholder = ""
	}
	if b.bare && strings.EqualFold(in.Unit, in.Label) {
		in.Unit = ""
	}
	type key struct {
		in      widget.Input
		problem string
		extra   any
	}
	k := key{in: in, extra: b.dependencies(field)}
	if b.blames(field.Name) && !b.bare {
		k.problem, in.Problem = b.problem.Message, Problem(b.p, b.problem)
	}
	return b.p.Memo("field-"+field.Name, k, func() g.Node { return b.control(field, in) })
}

// dependencies is what a field's input depends on beside its own text.
func (b *builder) dependencies(field calc.Field) any {
	switch field.Name {
	case "model":
		return b.picker
	case "gpu_hour_usd":
		return b.resolved.GPU
	case "ep":
		return b.hasExperts()
	}
	return b.hidesLoad(field.Name)
}

func (b *builder) control(field calc.Field, in widget.Input) g.Node {
	switch {
	case field.Name == "model":
		return b.modelInput(in)
	case field.Name == "gpu":
		return b.gpuInput(in)
	case field.Name == "calibration":
		return brokenCalibration(in)
	case field.Kind == calc.Choice:
		return choiceInput(field, in)
	case field.Kind == calc.Switch:
		return in.Checkbox()
	case !field.Numeric():
		return in.Text()
	case b.bare:
		return in.Number()
	case field.Name == "gpu_hour_usd":
		return b.priceInput(in)
	case field.Name == "ep" && in.Value == "" && !b.hasExperts():
		return h.Div(g.Attr("hidden"), in.Number())
	case stops[field.Name] == nil:
		return in.Number()
	case b.hidesLoad(field.Name) && in.Value == "":
		return h.Div(g.Attr("hidden"), in.Number())
	}
	// The switch between the kinds of load has named this one already.
	in.HiddenLabel = slices.Contains(calc.LoadFields(), in.Name) && b.offers("concurrency") && b.offers("rate")
	return slider(in)
}

func choiceInput(field calc.Field, in widget.Input) g.Node {
	var choices []widget.Choice
	if in.Value = strings.ToLower(in.Value); field.Default == "" {
		label := "Auto"
		if in.Value == "" && in.Placeholder != "" {
			label = "Auto: " + ValueText(field.Name, strings.TrimSuffix(in.Placeholder, "_block"))
		}
		choices = append(choices, widget.Choice{Label: label})
	}
	for _, choice := range field.Choices {
		choices = append(choices, widget.Choice{Value: choice, Label: ValueText(field.Name, choice)})
	}
	in.Value = cmp.Or(in.Value, field.Default)
	return in.Select(choices)
}

func (b *builder) priceInput(in widget.Input) g.Node {
	in.Unit = "$/GPU-h"
	if price := calc.PriceOf(b.resolved.GPU); price.Assumed != "" {
		in.Help += " It dates from " + price.Assumed + "."
	}
	return in.Number()
}

// brokenCalibration offers to remove one that cannot be read. A sound one has
// the Accuracy view's banner.
func brokenCalibration(in widget.Input) g.Node {
	_, err := calc.ParseCalibration(in.Value)
	if in.Value == "" || err == nil {
		return nil
	}
	return widget.Group(in.Label, widget.Notice(widget.Failure, ui.Sentence(err.Error()), widget.Button("Remove", widget.Set(in.Name, ""))))
}

// loadSwitch chooses which kind of load has its input shown.
func (b *builder) loadSwitch(s section) g.Node {
	var choices []widget.Choice
	for _, field := range s.fields {
		if slices.Contains(calc.LoadFields(), field.Name) {
			choices = append(choices, widget.Choice{Value: field.Name, Label: field.Label})
		}
	}
	if len(choices) < 2 {
		return nil
	}
	starts := map[string]string{"concurrency": "16", "rate": "4", "batch": "64"}
	return widget.Segmented("Kind of load", b.loadKind(), choices, func(name string) widget.Action {
		return widget.Set(name, cmp.Or(b.p.Last(name), starts[name]))
	})
}

func (b *builder) loadKind() string {
	for _, name := range append([]string{b.load}, calc.LoadFields()...) {
		if name != "" && b.offers(name) {
			return name
		}
	}
	return ""
}

func (b *builder) hidesLoad(name string) bool {
	return slices.Contains(calc.LoadFields(), name) && name != b.loadKind()
}

// stops lists the values that a field's slider stops at.
var stops = map[string][]float64{
	"input_tokens":  doublings(16, 1<<18),
	"output_tokens": doublings(1, 1<<15),
	"concurrency":   doublings(1, 1<<11),
	"batch":         doublings(1, 1<<12),
	"rate":          {0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500},
}

// doublings lists whole numbers from low to high, four to each doubling.
func doublings(low, high int) []float64 {
	var list []float64
	for power := low; power < high; power *= 2 {
		for quarters := 4; quarters < 8; quarters++ {
			list = append(list, float64(power*quarters/4))
		}
	}
	return slices.Compact(append(list, float64(high)))
}

// slider is a number's input with a slider beside it.
func slider(in widget.Input) g.Node {
	values := stops[in.Name]
	text := cmp.Or(in.Value, in.Placeholder)
	value, _ := strconv.ParseFloat(text, 64) // What is no number leaves the slider at its start.
	stop, _ := slices.BinarySearch(values, value)
	in.Wide = true
	return in.Around(widget.Box("slid",
		in.TextBox(g.Attr("inputmode", "decimal")),
		h.Input(h.Type("range"), h.Name(in.Name+"-slider"), widget.Do(actionSlide, in.Name), h.Aria("label", in.Label+", slider"), h.Aria("valuetext", text),
			h.Max(strconv.Itoa(len(values)-1)), h.Value(strconv.Itoa(min(stop, len(values)-1))))))
}

func slide(p *ui.Page, e ui.Event) {
	if stop, err := strconv.Atoi(e.Value); err == nil && stop >= 0 && stop < len(stops[e.Arg]) {
		p.Set(e.Arg, format.Exact(stops[e.Arg][stop]))
	}
}
