package accuracy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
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

func (r *runs) inputs(p *ui.Page, missing []string) g.Node {
	zone := widget.DropZone(actionFiles, "Drop result files, or an exported calibration", ".json,.jsonl,.csv,.tsv,.txt", false)
	if len(r.files) == 0 {
		return g.Group{
			widget.Group("Calibrate to my cluster",
				widget.Note("Compare your own benchmark runs with the predictions, see which kind of time differs, and correct every estimate by it."), zone,
				widget.Note("The files stay in this browser, which keeps their runs for your next visit.")),
			widget.Disclosure("What to measure", "vLLM, SGLang and others", false,
				widget.Note("Three runs at different loads are a good start: one user, a few, and many. Give each its own seed, or later runs hit the prefix cache."),
				widget.Box("commands stack",
					widget.Code("vLLM", "vllm bench serve --model MODEL \\\n  --max-concurrency 8 --seed 8 \\\n  --save-result"),
					widget.Code("SGLang", "python -m sglang.bench_serving \\\n  --max-concurrency 8 --seed 8 \\\n  --output-file runs.jsonl")),
				widget.Note("GuideLLM, AIPerf and inference-perf work too, and so does a CSV file of means: one run a row, with columns such as model, gpu, tp, concurrency, input_tokens, output_tokens, ttft_ms and tpot_ms.")),
		}
	}
	list := g.Map(r.files[:min(len(r.files), maxListed)], func(f resultFile) g.Node { return r.fileItem(p, f) })
	return g.Group{
		widget.Group("Calibrate to my cluster", zone, h.Ul(h.Class("files wide"), list), unlisted(len(r.files)), widget.Note(r.stored.failure),
			g.If(len(r.files) > 1, widget.Box("wide", widget.QuietButton("Remove all", widget.Do(actionDiscard, ""))))),
		r.questions(p, missing),
	}
}

// fileItem shows a file with the model that it names, and what the reader has set for it alone.
func (r *runs) fileItem(p *ui.Page, f resultFile) g.Node {
	own, problem := r.answers.scenario(f.Name)
	facts := []string{format.Plural(len(f.Runs), "run")}
	if len(f.Runs) > 0 && f.Runs[0].ModelID != "" {
		facts = append(facts, f.Runs[0].ModelID)
	}
	if changes := own.Changes(); len(changes) > 0 {
		facts = append(facts, "set to "+describeChanges(p, changes))
	}
	isOpen, toggle := r.open == f.Name, widget.Do(actionOpen, f.Name)
	var inputs g.Group
	if isOpen {
		toggle.Arg = ""
		for _, name := range perFile {
			in := widget.Input{Name: "file-" + name, Value: r.answers[f.Name][name], Placeholder: "As it is", Action: widget.Do(actionSet, name)}
			inputs = append(inputs, ask(p, name, in, problem))
		}
	}
	return h.Li(h.Data("key", f.Name), widget.Span("name", f.Name),
		g.If(len(f.Runs) > 0, widget.QuietButton("Edit", toggle, h.Aria("label", "Edit "+f.Name), h.Aria("expanded", strconv.FormatBool(isOpen)))),
		widget.QuietButton("Remove", widget.Do(actionDiscard, f.Name), h.Aria("label", "Remove "+f.Name)),
		widget.Span("facts muted", strings.Join(facts, " · ")), g.If(isOpen, widget.Box("own", inputs)))
}

// questions asks for each field that some run lacks. The rarer ones are folded away until they matter.
func (r *runs) questions(p *ui.Page, missing []string) g.Node {
	_, problem := r.answers.scenario(allFiles)
	var first, rest g.Group
	restMatters := false
	for _, name := range askable() {
		in := widget.Input{Name: "run-" + name, Value: r.answers[allFiles][name], Action: widget.Do(actionGive, name)}
		needed := slices.Contains(missing, name)
		if needed {
			in.Placeholder = "Needed"
		}
		switch matters := needed || in.Value != ""; {
		case !r.unstated(name) || (slices.Contains(calc.LoadFields(), name) && !matters):
		case slices.Contains(alwaysAsked, name):
			first = append(first, ask(p, name, in, problem))
		default:
			rest, restMatters = append(rest, ask(p, name, in, problem)), restMatters || matters
		}
	}
	return g.Group{
		g.If(len(first) > 0, widget.Group("What the files do not say", first)),
		g.If(len(rest) > 0, widget.Disclosure("More about the runs", "replicas, limits, speculation", restMatters, widget.Box("own", rest))),
	}
}

// ask completes the input for a field. Its placeholder, if any, says what an empty one means.
func ask(p *ui.Page, name string, in widget.Input, problem error) g.Node {
	f, _ := calc.LookupField(name)
	in.Label, in.Unit, in.Help, in.Wide, in.Problem = f.Label, f.Unit, f.Help, f.Kind == calc.Object, form.ProblemOf(p, name, problem)
	switch {
	case f.Kind == calc.Object:
		return in.Select(slices.Insert(objectChoices(p, name, in.Value), 0, widget.Choice{Label: cmp.Or(in.Placeholder, "Choose…")}))
	case f.Kind == calc.Choice:
		standard := "Default"
		if f.Default != "" {
			standard = form.ValueText(name, f.Default) + " (default)"
		}
		return in.Select(append([]widget.Choice{{Label: cmp.Or(in.Placeholder, standard)}}, form.Choices(f)...))
	case f.Numeric():
		in.Placeholder = cmp.Or(in.Placeholder, f.Default)
		return in.Number()
	default:
		in.Placeholder = "current"
		return in.Text()
	}
}

// objectChoices lists the models or the GPUs, after the scenario's own if that is not among them.
func objectChoices(p *ui.Page, name, chosen string) []widget.Choice {
	choices := form.ModelChoices()
	if name == "gpu" {
		choices = form.GPUChoices()
	}
	for _, value := range []string{chosen, p.Get(name)} {
		if value != "" && !slices.ContainsFunc(choices, func(c widget.Choice) bool { return c.Value == value }) {
			label := describeChanges(p, []calc.Change{{Field: name, Value: value}})
			choices = slices.Insert(choices, 0, widget.Choice{Value: value, Label: label, Group: "From Estimate"})
		}
	}
	return choices
}

func describeChanges(p *ui.Page, changes []calc.Change) string {
	s, _ := calc.Scenario{}.With(changes...) // What cannot be read is shown beside its input.
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.Field
	}
	return plan.Describe(p.Calculator(), s, names...)
}

// request asks for the missing fields, and offers the scenario's.
func (r *runs) request(p *ui.Page, missing []string) g.Node {
	var labels []string
	for _, name := range missing {
		f, _ := calc.LookupField(name)
		labels = append(labels, f.Label)
	}
	text := fmt.Sprintf("Still needed: %s. Nothing is guessed, since a wrong guess would be fitted as your cluster's speed.", strings.Join(labels, ", "))
	if slices.Contains(missing, "model") {
		text += " For a model that is not listed, give its config.json in Estimate first."
	}
	var buttons g.Group
	if changes := r.borrowed(p, missing); len(changes) > 0 {
		buttons = g.Group{widget.PrimaryButton("Use "+describeChanges(p, changes), widget.Do(actionBorrow, strings.Join(missing, " ")))}
	}
	return widget.Notice(widget.Warning, text, buttons...)
}
