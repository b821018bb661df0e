package form

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// shortLabels replace those that are too long for half a row.
var shortLabels = map[string]string{"dp": "DP attention", "prefill_max_seqs": "Running limit", "prefill_max_batch_tokens": "Step budget"}

// absent says what an empty input means, for fields that then have no value.
var absent = map[string]string{
	"input_p99": "no tail", "output_p99": "no tail", "think_s": "0", "requests": "endless",
	"engine_version": "current", "offload_gib": "0", "prefill_replicas": "none", "attention_rank": "full",
}

// field renders one field's input, and does so again only when it would differ.
func (b *builder) field(field calc.Field) g.Node {
	in := widget.Input{
		Name: field.Name, Label: field.Label, Unit: field.Unit, Help: field.Help,
		Value: b.p.Get(field.Name), Placeholder: cmp.Or(b.resolved.Get(field.Name), field.Default, absent[field.Name]),
	}
	if in.Value != "" && field.Kind != calc.Choice {
		in.Placeholder = ""
	}
	if b.bare && strings.EqualFold(in.Unit, in.Label) {
		in.Unit = ""
	}
	if field.Name == "replicas" && b.resolved.PrefillReplicas > 0 {
		in.Label = "Decode replicas"
	}
	in.Label = cmp.Or(shortLabels[field.Name], in.Label)
	hidden := !b.bare && !b.shows(field)
	type key struct {
		in      widget.Input
		hidden  bool
		problem string
		extra   any
	}
	k := key{in: in, hidden: hidden, extra: b.dependencies(field)}
	if b.blames(field.Name) && !b.bare {
		k.problem, in.Problem = b.problem.Message, Problem(b.p, b.problem)
	}
	return b.p.Memo("field-"+field.Name, k, func() g.Node {
		if hidden { // A script can still set it.
			return h.Div(g.Attr("hidden"), in.Text())
		}
		return b.control(field, in)
	})
}

// dependencies is what a field's input depends on beside its own text.
func (b *builder) dependencies(field calc.Field) any {
	switch field.Name {
	case "model":
		return b.picker
	case "gpu_hour_usd":
		return b.resolved.GPU
	}
	return nil
}

func (b *builder) control(field calc.Field, in widget.Input) g.Node {
	switch {
	case field.Name == "model":
		return b.modelInput(in)
	case field.Name == "gpu":
		return b.gpuInput(in)
	case field.Name == "calibration":
		return brokenCalibration(in)
	case field.Name == "draft_model":
		return draftModelInput(in)
	case field.Name == "workload" && !b.bare:
		return workloadInput(field, in)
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
	case stops[field.Name] == nil:
		return in.Number()
	}
	// The switch between the kinds of load has named this one already.
	in.HiddenLabel = slices.Contains(calc.LoadFields(), in.Name) && b.offers("concurrency") && b.offers("rate")
	return slider(in)
}

func choiceInput(field calc.Field, in widget.Input) g.Node {
	var choices []widget.Choice
	if in.Value = strings.ToLower(in.Value); field.Default == "" {
		label := "Auto"
		if field.Name == "speculation" || field.Name == "workload" {
			label = "None"
		} else if in.Value == "" && in.Placeholder != "" {
			label = "Auto: " + ValueText(field.Name, strings.TrimSuffix(in.Placeholder, "_block"))
		}
		choices = append(choices, widget.Choice{Label: label})
	}
	in.Value = cmp.Or(in.Value, field.Default)
	return in.Select(append(choices, Choices(field)...))
}

func draftModelInput(in widget.Input) g.Node {
	in.Wide, in.Placeholder = true, "Choose a model"
	choices := ModelChoices()
	if strings.HasPrefix(in.Value, "{") {
		choices = append(choices, widget.Choice{Value: in.Value, Label: "Custom model"})
	}
	return in.Select(choices)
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
