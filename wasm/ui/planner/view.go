package planner

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/summary"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// The view's parameters, beside the goal's options.
const (
	offerParam = "offer" // the layout of the offer in view; by default the cheapest
	listParam  = "list"  // which offers the table lists
	showParam  = "show"  // "summary" for the page to print
)

const actionExport = "export"

var params = form.Params(plan.GoalOptions())

// View is the Plan view.
type View struct {
	form  form.Form
	load  string  // the kind of load that was last chosen, for while its input is empty
	shown results // for an export

	checkedKey [3]any
	checked    *plan.Search
}

// Info implements [ui.View].
func (*View) Info() ui.Info {
	return ui.Info{Name: "plan", Title: "Plan", Params: params.Names(offerParam, listParam, showParam), Embeddable: true}
}

// Handle implements [ui.Handler].
func (v *View) Handle(p *ui.Page, e ui.Event) {
	switch {
	case e.Action == actionExport && e.Arg == "csv":
		p.Export("plan.csv", "text/csv", v.shown.Plan.WriteCSV)
	case e.Action == actionExport && e.Arg == "markdown":
		p.Download("plan.md", "text/markdown", []byte(v.shown.summary().Markdown()))
	case e.Action == actionExport:
		p.Export("plan.jsonl", "application/jsonl", v.shown.Plan.WriteJSON)
	case e.Action == actionLoad:
		v.chooseLoad(p, e.Arg)
	case e.Action == actionDay:
		p.Set("daily_load", cmp.Or(e.Value, ",")) // Emptied, the box stays.
	default:
		v.form.Handle(p, e)
	}
}

// Render implements [ui.View].
func (v *View) Render(p *ui.Page) g.Node {
	goal, err := read(p)
	var unbegun *plan.Search
	if err == nil {
		unbegun, err = v.check(p, goal)
	}
	inputs := v.inputs(p, goal, unbegun, err)
	for _, id := range gpuIDs(goal) {
		if problem := form.PriceProblem(p, id); problem != nil {
			return widget.Workbench(inputs, form.Examples(p, examples), widget.Card("No plan", nil, problem))
		}
	}
	if err != nil {
		return widget.Workbench(inputs, form.Examples(p, examples), form.Failure(p, "No plan", err))
	}
	key := [2]any{goal.Scenario, calc.Fix(goal.WithoutPricing().Changes()).String()}
	job := ui.Work(p, "search", key, func(search **plan.Search, yield func(float64) bool) {
		if *search, _ = goal.Start(p.Calculator()); *search != nil {
			(*search).Steps()(yield)
		}
	})
	current := func() results {
		search := cmp.Or(job.Value, unbegun)
		search.Reprice(unbegun)
		v.shown = results{summary.Words{Calculator: p.Calculator(), Goal: goal, Plan: search.Plan()}, p, job.Progress, job.Done}
		return v.shown
	}
	if p.Get(showParam) == "summary" {
		return p.Later("summary", func() g.Node { return current().summaryPage() })
	}
	return widget.Workbench(inputs, form.Examples(p, examples), p.Later("results", func() g.Node { return current().render() }))
}

// check starts a search that is never run. It keeps the last, since finding a long trace's peak would slow every frame.
func (v *View) check(p *ui.Page, goal plan.Goal) (*plan.Search, error) {
	key := [3]any{p.Calculator(), goal.Scenario, calc.Fix(goal.Changes()).String()}
	if key != v.checkedKey {
		search, err := goal.Start(p.Calculator())
		if err != nil {
			return nil, err
		}
		v.checkedKey, v.checked = key, search
	}
	return v.checked, nil
}

// read returns the goal that the state describes, as far as it can be read.
func read(p *ui.Page) (goal plan.Goal, err error) {
	scenario, err := p.Scenario()
	err = cmp.Or(err, params.Read(p, goal.Set))
	// These inputs are out of sight under the other kinds of load.
	if scenario.Batch > 0 {
		goal.DailyLoad = ""
	} else {
		goal.DeadlineHours = 0
	}
	// The other views share the scenario, so a layout in it is no wish to hold that layout. An element's is.
	goal.GPUChoices = gpuChoices(goal, scenario)
	if !p.Embedded() {
		scenario = scenario.DecodePool()
		scenario.TP, scenario.DP, scenario.PP, scenario.EP, scenario.Replicas, scenario.MaxBatchTokens = 0, 0, 0, 0, 0, 0
	}
	goal.Scenario = scenario
	return goal, err
}

// gpuChoices are the ids in the goal or, by default, the scenario's custom GPU or the usual ones.
func gpuChoices(goal plan.Goal, s calc.Scenario) []string {
	custom := strings.HasPrefix(s.GPU, "{")
	if custom && len(goal.GPUChoices) == 0 {
		return []string{s.GPU}
	}
	choices := goal.GPUs()
	if i := slices.Index(choices, gpu.CustomID); custom && i >= 0 {
		choices[i] = s.GPU
	}
	return choices
}

var examples = []widget.Example{
	{Label: "Llama 70B for 200 chat users", Link: "view=plan&model=llama-3.3-70b&concurrency=200&max_tpot_ms=40"},
	{Label: "H100 or H200 for long prompts", Link: "view=plan&model=qwen3-235b-a22b&input_tokens=16384&output_tokens=512" +
		"&max_tpot_ms=50&max_ttft_ms=3000&gpu_choices=h100-sxm,h200-sxm&list=gpus"},
	{Label: "The most from 8 H100s", Link: "view=plan&model=qwen3-32b&input_tokens=4000&output_tokens=500" +
		"&max_tpot_ms=30&max_ttft_ms=1000&max_gpus=8&gpu_choices=h100-sxm"},
	{Label: "20 requests a second at p99", Link: "view=plan&model=qwen3-8b&rate=20&max_ttft_ms=300&percentile=99&weights_choices=bf16,fp8"},
	{Label: "DeepSeek-R1 for 4,096 users", Link: "view=plan&model=deepseek-r1&weights=nvfp4&kv_cache=fp8&concurrency=4096" +
		"&input_tokens=8192&output_tokens=1024&max_tpot_ms=30&gpu_choices=gb200"},
	{Label: "A million documents overnight", Link: "view=plan&model=qwen3-8b&batch=1000000&input_tokens=3000&output_tokens=200&deadline_hours=8"},
	{Label: "Rent or use an API?", Link: "view=plan&model=qwen3-32b&weights=fp8&rate=30&daily_load=office&api_input_usd=0.2&api_output_usd=0.6"},
}
