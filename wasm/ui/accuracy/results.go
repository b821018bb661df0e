package accuracy

import (
	"math"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// maxListed bounds the runs that are listed, and those that are named as left out.
const maxListed = 50

// An outcome is a fit to the reader's runs, or what keeps them from one.
type outcome struct {
	file       calibrate.File
	missing    []string
	unreadable error
	calibrate.Progress
	influences []influence
}

func (r *runs) fit(p *ui.Page) *ui.Job[outcome] {
	return ui.Work(p, "fit", r.edition, func(o *outcome, yield func(float64) bool) {
		going := true
		o.file, o.missing, o.unreadable = r.described(func() bool { going = yield(0); return going })
		if !going || len(o.missing) > 0 || o.unreadable != nil {
			return
		}
		for o.Progress = range calibrate.Fitting(p.Calculator(), o.file) {
			if !yield(o.Share) {
				return
			}
		}
		if o.Err == nil {
			o.influences = influences(p.Calculator(), o.Report, func() bool { return yield(1) })
		}
	})
}

// render gives the inputs for the reader's runs, and their results.
func (r *runs) render(p *ui.Page) (inputs, results g.Node) {
	failure := g.If(r.failure != "", widget.Notice(widget.Failure, r.failure))
	if done, reading := p.Progress(readJob); reading {
		return r.inputs(p, nil), widget.Card("Your runs", nil, widget.Progress("Reading", done))
	}
	if len(r.files) == 0 {
		return r.inputs(p, nil), failure
	}
	job := r.fit(p)
	o := &job.Value
	if !job.Done && job.Previous != nil && o.file.Runs == nil {
		o = job.Previous // Its questions stay in place while the reader types.
	}
	var body g.Node
	switch {
	case o.unreadable != nil:
		body = form.Problem(p, o.unreadable)
	case len(o.missing) > 0:
		body = r.request(p, o.missing)
	case !job.Done:
		body = widget.Progress("Fitting", job.Progress)
	default:
		return r.inputs(p, nil), g.Group{failure, p.Memo("fit", [2]any{job, p.Get(field)}, func() g.Node { return o.card(p) })}
	}
	return r.inputs(p, o.missing), g.Group{failure, widget.Card("Your runs", widget.Note(format.Plural(len(o.file.Runs), "run")), body, leftOut(o.file.Skipped))}
}

func leftOut(skipped []calibrate.Skipped) g.Node {
	items := g.Map(skipped[:min(len(skipped), maxListed)], func(s calibrate.Skipped) g.Node {
		return h.Li(widget.Badge(widget.Warning, "left out"), h.Code(g.Text(s.Name)), h.P(g.Text(ui.Sentence(s.Reason))))
	})
	return g.If(len(skipped) > 0, g.Group{h.Ul(h.Class("findings"), h.TabIndex("0"), h.Aria("label", "Runs that are left out"), items), unlisted(len(skipped))})
}

func unlisted(all int) g.Node {
	return g.If(all > maxListed, widget.Note(format.Int(all-maxListed)+" more are not listed."))
}

func (o *outcome) card(p *ui.Page) g.Node {
	report := o.Report
	table := g.Group{comparison(p, report), unlisted(len(report.Runs)), leftOut(report.Skipped)}
	if o.Err != nil {
		return widget.Card("Your runs", nil, widget.Notice(widget.Failure, ui.Sentence(o.Err.Error())), table)
	}
	c := report.Calibration
	action := widget.PrimaryButton("Apply calibration", widget.Do(actionApply, c.String()))
	switch {
	case p.Get(field) == c.String():
		action = widget.Button("Applied", widget.Action{}, h.Aria("disabled", "true")) // still a button, to keep the focus
	case report.Strength == 0 && c.Ranges == calc.RangeScales{}:
		action = nil
	case report.Strength == 0:
		action = widget.Button("Apply to the ranges", widget.Do(actionApply, c.String()))
	}
	var reasons g.Group
	for _, in := range o.influences {
		if in.size() >= noticeable/2 {
			reasons = append(reasons, h.Li(
				h.B(g.Text(in.label), widget.Span("muted", pace(in.factor > 1)+", "+times(in.factor))), h.Span(g.Text(in.explain()))))
		}
	}
	notes := slices.Clone(report.Notes)
	if len(reasons) > 0 {
		notes = append(notes, "Kinds of time that act alike can stand in for each other, so take these as leads.")
	}
	figure := leadingFigure(report)
	if _, firstToken, _ := gaps(report, calibrate.TTFT); firstToken > 2*unexplained && figure != calibrate.TTFT {
		notes = append(notes, "First tokens stay "+format.Percent(firstToken)+" off: they vary most between repeats, so they count least in the fit.")
	}
	_, after, _ := gaps(report, figure)
	return widget.Card("Your runs", g.If(action != nil, widget.Box("row", exportButton(c), action)),
		h.P(h.Class("finding"), g.Text(verdict(report))),
		g.If(len(reasons) > 0, h.Ul(h.Class("spots"), h.Aria("label", "Kinds of time that differ"), reasons)),
		g.If(after > unexplained, widget.Notice(widget.Warning, "Overheads do not explain all of this. Check that the model, GPU, tensor parallelism and precision "+
			"are those that ran, and open a run to see whether its requests queue for the KV cache.")),
		widget.Note(strings.Join(append(notes, rangeNote(c)), " ")), table)
}

// comparison sets each measured figure beside its predictions.
func comparison(p *ui.Page, report calibrate.Report) g.Node {
	columns := []widget.Column{
		{Title: "Figure"}, {Title: "Measured", Numeric: true}, {Title: "Predicted", Numeric: true},
		{Title: "Calibrated", Numeric: true, Help: "The prediction with this calibration."},
	}
	runs := report.Runs[:min(len(report.Runs), maxListed)]
	return widget.Box("comparisons", g.Map(runs, func(run calibrate.Comparison) g.Node {
		var rows []widget.Row
		for figure, measured := range run.Measured.List() {
			beside := func(figures calibrate.Figures) g.Node {
				predicted := figures.List()[figure]
				off := map[bool]string{false: "off", true: "off far"}[math.Abs(predicted/measured-1) > unexplained]
				return g.Group{g.Text(amount(figure, predicted) + " "), widget.Span(off, signed(predicted/measured-1))}
			}
			if measured > 0 {
				rows = append(rows, widget.Row{g.Text(metric(figure).Label), g.Text(amount(figure, measured)), beside(run.Before), beside(run.After)})
			}
		}
		s := run.Scenario
		return h.Div(
			h.P(widget.Link(s.Fragment(), g.Text(run.Name)), widget.Span("note", " "+format.Int(s.InputTokens)+" tokens in, "+format.Int(s.OutputTokens)+" out")),
			widget.Note(plan.Describe(p.Calculator(), s, "model")+", "+describe(p.Calculator(), s)),
			widget.Table(run.Name, columns, rows))
	}))
}
