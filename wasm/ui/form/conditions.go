package form

import (
	"cmp"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// Conditions words those of the scenario's fields that are set and wanted. Figures
// mean nothing without the load and lengths, so their defaults count as set.
func Conditions(p *ui.Page, wanted func(field string) bool) string {
	scenario, _ := p.Scenario()
	if full, err := p.Calculator().Resolve(scenario); err == nil {
		scenario.Concurrency, scenario.InputTokens, scenario.OutputTokens = full.Concurrency, full.InputTokens, full.OutputTokens
	}
	var words []string
	for _, change := range scenario.Changes() {
		switch name := change.Field; {
		case !wanted(name), name == "prices", isPlainDegree(&scenario, change):
		case name == "input_tokens":
			words = append(words, format.Int(scenario.InputTokens)+" in")
		case name == "output_tokens":
			words = append(words, format.Int(scenario.OutputTokens)+" out")
		default:
			words = append(words, plan.Describe(p.Calculator(), scenario, name))
		}
	}
	return strings.Join(words, " · ")
}

// isPlainDegree reports whether a part of the layout is 1, as it would be if it were not given.
func isPlainDegree(s *calc.Scenario, change calc.Change) bool {
	degree := strings.TrimPrefix(change.Field, "prefill_") // whose default is decode's
	isDegree := change.Field == "replicas" || slices.Contains([]string{"tp", "dp", "pp", "ep"}, degree)
	return isDegree && change.Value == "1" && cmp.Or(s.Get(degree), "1") == "1"
}

// locked says what an embedding page has fixed, since that has no input to show it.
func (b *builder) locked() g.Node {
	if _, limited := b.p.Controls(); !limited {
		return nil
	}
	text := Conditions(b.p, func(field string) bool {
		// A view that leaves out the input of the GPU, or of a field that is not set, chooses it.
		chosen := slices.Contains(b.omit, field) && (field == "gpu" || b.p.Get(field) == "")
		varied := slices.Contains(b.varied, field) || isLoad(field) && slices.ContainsFunc(b.varied, isLoad)
		return !b.p.Offers(field) && !chosen && !varied
	})
	return g.If(text != "", widget.Group("Set by this page", h.P(h.Class("wide"), g.Text(text))))
}

func isLoad(field string) bool { return slices.Contains(calc.LoadFields(), field) }
