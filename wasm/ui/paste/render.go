package paste

import (
	"errors"
	"math"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/describe"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// Render gives the box, folded until it holds something. An element's page has asked its own question, and gets none.
func (b *Box) Render(p *ui.Page) g.Node {
	if p.Embedded() {
		return nil
	}
	hint := "a launch command, log, metrics, config, trace or result"
	var report g.Node
	switch done, reading := p.Progress(job); {
	case b.description != nil:
		hint = ""
		report = g.Group{g.If(reading && b.hasUnreadFile(), widget.Progress("Reading", done)), b.report(p)}
	case reading && b.hasUnreadFile():
		report = widget.Progress("Reading", done)
	}
	var failure g.Node
	if b.failure != nil {
		tone := map[bool]widget.Tone{true: widget.Warning, false: widget.Failure}[errors.Is(b.failure, describe.ErrNothing)]
		failure = widget.Notice(tone, ui.Sentence(b.failure.Error()))
	}
	return widget.Disclosure("Paste or drop what you have", hint, len(b.items) > 0 || b.failure != nil,
		p.Memo("paste-inputs", b.edition, func() g.Node { return b.inputs(p) }), failure, report)
}

func (b *Box) hasUnreadFile() bool {
	return slices.ContainsFunc(b.items, func(i *item) bool { return i.source == nil && i.name != textName })
}

func (b *Box) inputs(p *ui.Page) g.Node {
	text := widget.Input{
		Name: "pasted", Label: "What you have", HiddenLabel: true, Value: b.text, Action: widget.Do(actionText, ""),
		Placeholder: "vllm serve Qwen/Qwen3-32B --tensor-parallel-size 2",
		Note:        "Nothing is run or sent. Only the fields that are taken reach the link, never a token or key.",
	}
	var files g.Group
	for _, it := range b.items {
		if it.name != textName {
			files = append(files, h.Li(widget.Span("name", it.name), widget.QuietButton("Remove", widget.Do(actionRemove, it.name), h.Aria("label", "Remove "+it.name))))
		}
	}
	_, problem := b.intervalS()
	interval := widget.Input{
		Name: "scrape-interval", Label: "Time between the scrapes", Unit: "s", Value: b.interval, Placeholder: "for the rate",
		Action: widget.Do(actionInterval, ""), Problem: form.ProblemOf(p, "interval_s", problem),
	}
	return widget.Box("paste", text.TextArea(), widget.DropZone(actionFiles, "Drop files, in any mix", "", false),
		g.If(len(files) > 0, h.Ul(h.Class("given"), files)),
		g.If(b.interval != "" || (b.description != nil && b.description.NeedsInterval), widget.Box("interval", interval.Number())))
}

func (b *Box) report(p *ui.Page) g.Node {
	d := b.description
	s, _ := p.Scenario()
	var gaps g.Group
	for _, gap := range d.Missing {
		field, _ := calc.LookupField(gap.Field) // A gap names a field.
		text := g.Group{g.Text(gap.Text + " ")}
		switch _, err := p.Calculator().Model(s); {
		case gap.Field == "model" && d.Scenario.Model != "" && err == nil:
			text = g.Group{g.Text("You have chosen " + plan.Describe(p.Calculator(), s, "model") + " for it.")}
		case s.Trace != nil && (gap.Field == "rate" || gap.Field == "input_tokens"):
			continue
		case gap.Fix != nil && p.Get(gap.Field) == gap.Fix[0].Value:
			continue
		case gap.Fix != nil:
			text = append(text, widget.Button("Use "+gap.Fix[0].Value, ui.Apply(append(precisions(p), gap.Fix...))))
		case gap.Field == "gpu" || (gap.Field == "model" && d.Scenario.Model == "") || gap.Field == "engine" || gap.Field == "tp":
			text = append(text, g.Text("The estimate uses "+plan.Describe(p.Calculator(), s, gap.Field)+"."))
		case gap.Field == "rate" || gap.Field == "input_tokens":
			text = append(text, g.Text("The estimate uses the form's."))
			field.Label = map[string]string{"rate": "Load", "input_tokens": "Lengths"}[gap.Field]
		}
		gaps = append(gaps, h.Li(h.B(g.Text(field.Label)), h.Span(text)))
	}
	return widget.Box("described",
		section("Taken", p.Memo("paste-taken", b.edition, func() g.Node { return taken(p, d) }),
			widget.QuietButton("Undo and clear", widget.Do(actionUndo, ""))),
		g.If(len(d.Observed) > 0, section("Measured, beside our estimate", observed(p, d))),
		g.If(len(gaps) > 0, section("Still missing", h.Ul(h.Class("spots"), gaps))),
		g.If(len(d.Ignored) > 0, section("Ignored, though it affects speed", remarks(d.Ignored))),
		g.If(len(d.Remarks) > 0, section("Notes", remarks(d.Remarks))))
}

// precisions restates those in the form, which another model would not inherit.
func precisions(p *ui.Page) []calc.Change {
	return []calc.Change{{Field: "weights", Value: p.Get("weights")}, {Field: "kv_cache", Value: p.Get("kv_cache")}}
}

func section(title string, body g.Node, aside ...g.Node) g.Node {
	return h.Section(h.Data("key", title), widget.Box("card-head", h.H3(g.Text(title)), g.Group(aside)), body)
}

// taken lists the fields by their source.
func taken(p *ui.Page, d *describe.Description) g.Node {
	var sources []string
	words := map[string][]string{}
	for _, fact := range d.Taken {
		if words[fact.Source] == nil {
			sources = append(sources, fact.Source)
		}
		words[fact.Source] = append(words[fact.Source], plan.Describe(p.Calculator(), d.Scenario, fact.Field))
	}
	return h.Ul(h.Class("spots"), g.Map(sources, func(source string) g.Node {
		return h.Li(h.B(g.Text(source)), widget.Box("facts", g.Map(words[source], func(word string) g.Node { return widget.Span("fact", word) })))
	}))
}

func remarks(list []describe.Remark) g.Node {
	var items g.Group
	for start := 0; start < len(list); {
		source, texts := list[start].Source, g.Group{}
		for ; start < len(list) && list[start].Source == source; start++ {
			texts = append(texts, h.P(g.Text(list[start].Text)))
		}
		items = append(items, h.Li(h.B(g.Text(source)), h.Div(texts)))
	}
	return h.Ul(h.Class("spots"), items)
}

// observed follows the form, so that the reader can look for the inputs that match.
func observed(p *ui.Page, d *describe.Description) g.Node {
	const far = 0.1
	x, err := p.Explain()
	s, _ := p.Scenario()
	var rows []widget.Row
	for _, o := range d.Observed {
		m := calc.MustMetric(o.Metric)
		amount := func(value float64) string { return format.In(m.Unit, value).String() }
		ours := widget.Span("muted", "none yet")
		if err == nil {
			off := o.In(&x.Result, s)/o.Measured - 1
			sign, class := map[bool]string{true: "+", false: "−"}[off >= 0], map[bool]string{true: "off far", false: "off"}[math.Abs(off) > far]
			ours = g.Group{g.Text(amount(o.In(&x.Result, s)) + " "), widget.Span(class, sign+format.Percent(math.Abs(off)))}
		}
		rows = append(rows, widget.Row{widget.Term(m.Label, m.Help), g.Text(amount(o.Measured)), ours, widget.Span("muted", o.Source)})
	}
	columns := []widget.Column{{Title: "Figure"}, {Title: "Measured", Numeric: true}, {Title: "Estimate", Numeric: true}, {Title: "From"}}
	return widget.Table("Measured figures", columns, rows)
}
