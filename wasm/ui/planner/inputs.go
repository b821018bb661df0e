package planner

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// The actions of the view's own inputs.
const (
	actionLoad = "load" // Arg is the kind, or empty for as much as fits
	actionDay  = "day"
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
	isLength := func(f calc.Field) bool {
		return slices.Contains([]string{"workload", "input_tokens", "output_tokens"}, f.Name)
	}
	return g.Group{
		part(func(f calc.Field) bool { return f.Name == "model" }),
		g.If(p.Offers(calc.LoadFields()...), v.loadInputs(p, problem)),
		targetInputs(p, search, problem),
		part(isLength),
		g.If(p.Offers("weights", "kv_cache"), precisionInputs(p, goal, problem)),
		g.If(p.Offers("gpu"), gpuInputs(p, goal, problem)),
		g.If(p.Offers("replicas"), fleetInputs(p, goal, problem)),
		g.If(p.Offers("gpu_hour_usd"), g.Group{form.Prices(p, gpuIDs(goal)), moneyInputs(p, goal, problem)}),
		part(func(f calc.Field) bool {
			return !isLength(f) && !slices.Contains(own, f.Name) && f.Section != calc.DisaggregationSection
		}),
	}
}

func (v *View) chooseLoad(p *ui.Page, kind string) {
	if v.load = kind; kind == "" {
		p.Set("concurrency", "", "rate", "", "batch", "")
	} else {
		p.Set(kind, cmp.Or(p.Last(kind), map[string]string{"concurrency": "100", "rate": "10", "batch": "100000"}[kind]))
	}
}

func (v *View) loadInputs(p *ui.Page, problem error) g.Node {
	for _, name := range calc.LoadFields() {
		if p.Get(name) != "" {
			v.load = name
		}
	}
	kinds := []widget.Choice{{Value: "concurrency", Label: "Users"}, {Value: "rate", Label: "Rate"}, {Value: "batch", Label: "Batch"}, {Label: "Maximum"}}
	var total g.Node
	if field, err := calc.LookupField(v.load); err == nil {
		total = widget.Input{
			Name: field.Name, Label: "In all", Wide: true, Unit: field.Unit, Value: p.Get(field.Name), Placeholder: "any",
			Help: field.Help + " The replicas share this total.", Problem: form.ProblemOf(p, field.Name, problem),
		}.Number()
	}
	return widget.Group("Load to serve",
		widget.Segmented("Kind of load", v.load, kinds, func(kind string) widget.Action { return widget.Do(actionLoad, kind) }),
		total, g.If(v.load == "batch", limit(p, "deadline_hours", problem).Number()),
		limit(p, "max_gpus", problem).Number(), g.If(v.load == "" || p.Get("max_usd_per_month") != "", limit(p, "max_usd_per_month", problem).Number()))
}

// limit is the input of an option that limits nothing while it is empty.
func limit(p *ui.Page, name string, problem error) widget.Input {
	in := params.Input(p, name, problem)
	in.Placeholder = "any"
	return in
}

func targetInputs(p *ui.Page, search *plan.Search, problem error) g.Node {
	var targets []plan.Target
	if search != nil {
		targets = search.Plan().Targets
	}
	limits := g.Map([]string{"max_tpot_ms", "max_ttft_ms", "max_itl_ms", "max_e2e_ms"}, func(name string) g.Node {
		in := limit(p, name, problem)
		if i := slices.IndexFunc(targets, func(t plan.Target) bool { return t.Assumed && t.Option == name }); i >= 0 {
			in.Placeholder = format.Exact(targets[i].Limit)
		}
		return in.Number()
	})
	percentile := params.Input(p, "percentile", problem)
	percentile.Help = "Whether the mean must meet the targets, or that share of all requests."
	shares := []widget.Choice{{Label: "The mean"}}
	for _, share := range []string{"50", "90", "95", "99"} {
		shares = append(shares, widget.Choice{Value: share, Label: share + "% (p" + share + ")"})
	}
	return widget.Group("Latency at most", limits, percentile.Select(shares), params.Input(p, "cautious", problem).Checkbox())
}

// section is a closed group of options. Its heading says what is set, and it opens on a problem.
func section(title, hint string, set []string, inputs []widget.Input, body ...g.Node) g.Node {
	set = slices.DeleteFunc(set, func(text string) bool { return text == "" })
	wrong := slices.ContainsFunc(inputs, func(in widget.Input) bool { return in.Problem != nil })
	return widget.Disclosure(title, cmp.Or(strings.Join(set, ", "), hint), wrong, widget.Box("fields", body...))
}

func when(on bool, text string) string {
	if on {
		return text
	}
	return ""
}

func fleetInputs(p *ui.Page, goal plan.Goal, problem error) g.Node {
	spares, methods := params.Input(p, "spare_replicas", problem), params.Input(p, "speculation_choices", problem)
	spares.Placeholder = "0"
	choices := []widget.Choice{{Label: "None"}, {Value: "eagle", Label: "EAGLE"}, {Value: "ngram", Label: "N-grams"}}
	if m, err := p.Calculator().Model(goal.Scenario); err == nil && m.MTPLayers > 0 {
		choices = append(choices, widget.Choice{Value: "mtp", Label: "MTP"}, widget.Choice{Value: "mtp,eagle", Label: "MTP or EAGLE"})
	}
	return section("Fleet", "Spares, nodes, speculation", []string{
		when(goal.SpareReplicas > 0, format.Plural(goal.SpareReplicas, "spare")), when(goal.WholeNodes, "whole nodes"),
		when(goal.Simple, "simple"), when(goal.Aggregated, "one pool"), strings.ToUpper(strings.Join(goal.SpeculationChoices, ", ")),
	}, []widget.Input{spares, methods},
		spares.Number(), methods.Select(choices),
		g.Map([]string{"whole_nodes", "aggregated", "simple"}, func(name string) g.Node { return params.Input(p, name, problem).Checkbox() }))
}

func moneyInputs(p *ui.Page, goal plan.Goal, problem error) g.Node {
	day, input, output := params.Input(p, "daily_load", problem), params.Input(p, "api_input_usd", problem), params.Input(p, "api_output_usd", problem)
	day.Wide, day.Help = true, "How the load varies over a day. The load above is its peak. The named shapes are assumptions."
	input.Unit, output.Unit = "$/M", "$/M"
	shapes, label := []widget.Choice{{Label: cmp.Or(when(goal.Scenario.Trace != nil, "The trace's"), "Always at the peak")}}, ""
	for _, shape := range plan.DayShapes() {
		if shape.Name != "flat" || goal.Scenario.Trace != nil || day.Value == "flat" {
			shapes = append(shapes, widget.Choice{Value: shape.Name, Label: shape.Label})
		}
		if shape.Name == goal.DailyLoad {
			label = shape.Label
		}
	}
	own := widget.Choice{Value: plan.DayShapes()[1].Shares, Label: "Your own"}
	var hours g.Node
	if label == "" && goal.DailyLoad != "" {
		own.Value, label = day.Value, "Your own day"
		hours = widget.Input{
			Name: "daily-shares", Label: "Each hour from midnight", Wide: true, Value: day.Value, Action: widget.Do(actionDay, ""),
			Help: "24 shares of the peak, or per cents, with commas between.",
		}.TextArea()
	}
	return section("Day and API", "Daily load, API prices", []string{label, when(goal.APIInputUSD+goal.APIOutputUSD > 0, "API prices")}, []widget.Input{day, input, output},
		g.If(goal.Scenario.Batch == 0, g.Group{day.Select(append(shapes, own)), hours}), input.Number(), output.Number())
}
