package planner

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// The actions of the view's own inputs.
const (
	actionLoad  = "load"  // Arg is the kind, or empty for as much as fits
	actionPrice = "price" // Arg is the GPU
)

// inputs asks in the order of the question: what model, how much load, how
// fast, on what. Search is nil where the goal has a problem.
func (v *View) inputs(p *ui.Page, goal plan.Goal, search *plan.Search, problem error) g.Node {
	own := slices.Concat(plan.SearchedFields(), calc.LoadFields(), []string{"model", "gpu_hour_usd", "weights", "kv_cache"})
	part := func(keep func(calc.Field) bool) g.Node {
		var omit []string
		for _, field := range calc.Fields() {
			if !keep(field) {
				omit = append(omit, field.Name)
			}
		}
		return v.form.Render(p, form.Options{Omit: omit, Problem: problem})
	}
	isLength := func(f calc.Field) bool { return f.Name == "input_tokens" || f.Name == "output_tokens" }
	return g.Group{
		part(func(f calc.Field) bool { return f.Name == "model" }),
		g.If(p.Offers(calc.LoadFields()...), v.loadInputs(p, problem)),
		targetInputs(p, search, problem),
		part(isLength),
		g.If(p.Offers("weights", "kv_cache"), precisionInputs(p, goal, problem)),
		g.If(p.Offers("gpu"), gpuInputs(p, goal, problem)),
		g.If(p.Offers("gpu_hour_usd"), priceInputs(p, goal)),
		part(func(f calc.Field) bool { return !isLength(f) && !slices.Contains(own, f.Name) }),
	}
}

func (v *View) chooseLoad(p *ui.Page, kind string) {
	if v.load = kind; kind == "" {
		p.Set("concurrency", "", "rate", "", "batch", "")
	} else {
		p.Set(kind, cmp.Or(p.Last(kind), map[string]string{"concurrency": "100", "rate": "10", "batch": "100"}[kind]))
	}
}

func (v *View) loadInputs(p *ui.Page, problem error) g.Node {
	for _, name := range calc.LoadFields() {
		if p.Get(name) != "" {
			v.load = name
		}
	}
	kinds := []widget.Choice{{Value: "concurrency", Label: "Users"}, {Value: "rate", Label: "Request rate"}, {Label: "Maximum"}}
	if v.load == "batch" {
		kinds = append(kinds, widget.Choice{Value: "batch", Label: "Batch"})
	}
	var total g.Node
	if field, err := calc.LookupField(v.load); err == nil {
		total = widget.Input{
			Name: field.Name, Label: "In all", Unit: field.Unit, Value: p.Get(field.Name), Placeholder: "any",
			Help: field.Help + " The replicas share this total.", Problem: form.ProblemOf(p, field.Name, problem),
		}.Number()
	}
	budget := params.Input(p, "max_gpus", problem)
	budget.Placeholder = "any"
	return widget.Group("Load to serve",
		widget.Segmented("Kind of load", v.load, kinds, func(kind string) widget.Action { return widget.Do(actionLoad, kind) }),
		total, budget.Number())
}

func targetInputs(p *ui.Page, search *plan.Search, problem error) g.Node {
	limit := func(name string) widget.Input {
		in := params.Input(p, name, problem)
		in.Placeholder = "any"
		return in
	}
	wait := limit("max_ttft_ms")
	if search != nil {
		for _, target := range search.Plan().Targets {
			if target.Assumed {
				wait.Placeholder = format.Exact(target.Limit)
			}
		}
	}
	percentile := params.Input(p, "percentile", problem)
	percentile.Help = "Whether the mean must meet the targets, or that share of all requests."
	return widget.Group("Latency at most",
		limit("max_tpot_ms").Number(), wait.Number(), limit("max_e2e_ms").Number(),
		percentile.Select([]widget.Choice{{Label: "The mean"}, {Value: "50", Label: "50% (p50)"}, {Value: "90", Label: "90% (p90)"}, {Value: "99", Label: "99% (p99)"}}),
		params.Input(p, "cautious", problem).Checkbox())
}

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
		for _, chip := range gpu.All() {
			if chip.Measured() || slices.Contains(ids, chip.ID) {
				chips = append(chips, widget.Choice{Value: chip.ID, Label: chip.Name})
				only = append(only, setting("Only this one", chip.Name, chip.ID))
			} else {
				more = append(more, setting("Add one, judged by its datasheet", chip.Name, in.Value, chip.ID))
			}
		}
		if strings.HasPrefix(goal.Scenario.GPU, "{") {
			chips = append(chips, widget.Choice{Value: gpu.CustomID, Label: "Custom GPU"})
		}
		sets := []widget.Choice{setting("", "All GPUs", plan.AllGPUs), setting("", "All measured GPUs", plan.Goal{}.GPUs()...)}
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

func priceInputs(p *ui.Page, goal plan.Goal) g.Node {
	var inputs g.Group
	assumed, mistyped := 0, false
	for _, id := range gpuIDs(goal) {
		in := widget.Input{Name: "price-" + id, Label: gpuName(id), Unit: "$/h", Value: p.Price(id), Action: widget.Do(actionPrice, id)}
		if price := calc.PriceOf(id); price.GPUHourUSD > 0 {
			in.Placeholder, in.Help = format.Exact(price.GPUHourUSD), "The assumed price dates from "+price.Assumed+"."
		}
		in.Problem = priceProblem(p, id)
		mistyped = mistyped || in.Problem != nil
		if in.Value == "" {
			assumed++
		}
		inputs = append(inputs, in.Number())
	}
	hint := format.Int(assumed) + " assumed"
	if assumed == 0 {
		hint = "your own"
	}
	return widget.Disclosure("Prices", hint, mistyped,
		widget.Box("fields", widget.Note("What one GPU costs an hour, in every view. The grey figures are assumptions, not quotes."), inputs))
}

func gpuName(id string) string {
	if id == gpu.CustomID {
		return "Custom GPU"
	}
	return form.ValueText("gpu", id)
}

// priceProblem names a mistyped price, and offers to clear that one alone.
func priceProblem(p *ui.Page, id string) g.Node {
	wrong, ok := errors.AsType[*calc.FieldError](ui.CheckPrice(p.Price(id)))
	if !ok {
		return nil
	}
	return widget.Notice(widget.Failure, ui.Sentence(gpuName(id)+": "+wrong.Message), widget.Button("Clear this price", widget.Set(p.Priced(id, "")...)))
}
