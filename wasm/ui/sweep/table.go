package sweep

import (
	"fmt"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const maxRows = 64

var meanings = map[plan.Regime]string{
	plan.ComputeBound:     "Arithmetic limits most of a decode step, where reading memory did. From here each user added slows all the others more.",
	plan.KVFull:           "The KV cache cannot hold all requests at once, so some wait or are computed again.",
	plan.HistoriesEvicted: "The cache cannot keep every conversation until its user returns, so many turns compute their whole history again.",
	plan.SeqsFull:         "As many requests run as the engine allows (max_seqs), and the rest wait.",
	plan.PastContext:      "A prompt and its answer are longer than the model's context. The engine refuses them unless that limit is raised.",
	plan.Overloaded:       "Requests come faster than they end, so the queue grows without end.",
}

// edges says in words where each line changes its regime, and why points are missing.
func edges(curves *plan.Curves) g.Node {
	var items g.Group
	var warnings []string
	for i, line := range drawnLines(curves) {
		var facts g.Group
		for _, mark := range line.Marks() {
			side, value := mark.Edge()
			facts = append(facts, h.Span(regime(mark.Regime), g.Text(" "+side+" "), h.B(g.Text(valueText(curves, value)))))
		}
		facts = append(facts, throughout(line)...)
		if gap := slices.IndexFunc(line.Points, isGap); gap >= 0 {
			p := line.Points[gap]
			where := "At " + valueText(curves, p.Value) + ", "
			if !slices.ContainsFunc(line.Points, func(p plan.Point) bool { return !isGap(p) }) {
				where = "Cannot run: "
			}
			facts = append(facts, widget.Note(where+reason(&p)+"."))
		}
		if last := len(line.Points) - 1; last >= 0 && line.Points[last].Queues() {
			p := &line.Points[last]
			facts = append(facts, widget.Note("At "+valueText(curves, p.Value)+", the first token takes "+format.Millis(p.TTFTMs).String()+"."))
		}
		if len(facts) > 0 {
			items = append(items, h.Li(h.Span(chart.Nth(i).Swatch(), g.Text(line.Label)), widget.Box("facts", facts)))
		}
		warnings = appendWarnings(warnings, line)
	}
	return g.Group{
		g.If(len(items) > 0, widget.Card("Where the curve bends", nil, h.Ul(h.Class("edges"), items))),
		g.Map(warnings[:min(len(warnings), 3)], func(warning string) g.Node { return widget.Notice(widget.Warning, warning) }),
		widget.Notes(curves.Notes()),
	}
}

func regime(r plan.Regime) g.Node {
	return widget.Term(strings.TrimSuffix(ui.Sentence(r.Label()), "."), meanings[r])
}

// throughout names the regimes that a line never leaves, and so has no mark for.
func throughout(line plan.Line) (facts g.Group) {
	first := slices.IndexFunc(line.Points, func(p plan.Point) bool { return !isGap(p) })
	if first < 0 {
		return nil
	}
	for _, r := range line.Points[first].Regimes() {
		if !slices.ContainsFunc(line.Marks(), func(m plan.Mark) bool { return m.Regime == r }) {
			facts = append(facts, h.Span(regime(r), g.Text(" throughout")))
		}
	}
	return facts
}

// appendWarnings adds those of a line's last point that has no warning which a mark already gives.
func appendWarnings(warnings []string, line plan.Line) []string {
	for _, p := range slices.Backward(line.Points) {
		if r := p.Result; r != nil && !r.Overloaded && !p.PastContext {
			for _, warning := range r.Warnings {
				if !slices.Contains(warnings, warning) {
					warnings = append(warnings, warning)
				}
			}
			break
		}
	}
	return warnings
}

func table(curves *plan.Curves, done bool) g.Node {
	if !done {
		return widget.Disclosure("Figures", "When the sweep ends", false)
	}
	columns := []widget.Column{{Title: axisLabel(curves.Field.Label, curves.Field.Unit)}, {Title: "Line"}}
	metrics := slices.DeleteFunc(calc.Metrics(), func(m calc.Metric) bool {
		return !slices.Contains([]string{"ttft_ms", "tpot_ms", "output_tps", curves.X.Name, curves.Y.Name}, m.Name)
	})
	for _, m := range metrics {
		columns = append(columns, widget.Column{Title: m.Label, Help: m.Help, Numeric: true})
	}
	var rows []widget.Row
	lines := drawnLines(curves)
	for _, line := range lines {
		for _, p := range thinned(line.Points, maxRows/len(lines)) {
			row := widget.Row{widget.Link(p.Scenario.Fragment(), g.Text(number(p.Value))), g.Text(line.Label)}
			for _, m := range metrics {
				text := format.Missing
				if p.Result != nil {
					text = quantity(m, m.Of(p.Result)).String()
				}
				row = append(row, g.Text(text))
			}
			rows = append(rows, append(row, widget.Term(p.State(), p.Error)))
		}
	}
	hint := format.Plural(len(rows), "point")
	if all := len(curves.Lines) * len(curves.Values); len(rows) < all {
		hint = fmt.Sprintf("%d of %s; downloads have all", len(rows), format.Plural(all, "point"))
	}
	return widget.Disclosure("Figures", hint, false, widget.Table("Points of the sweep", append(columns, widget.Column{Title: "Regime"}), rows))
}
