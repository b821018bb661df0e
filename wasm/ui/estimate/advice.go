package estimate

import (
	"cmp"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

func suggest(p *ui.Page) *ui.Job[[]plan.Suggestion] {
	scenario, _ := p.Scenario()
	return ui.Work(p, "suggestions", scenario, func(found *[]plan.Suggestion, yield func(float64) bool) {
		const mostRequests = 100_000 // Each idea is a replay of its own.
		if scenario.Trace != nil && len(scenario.Trace.Requests) > mostRequests {
			return
		}
		*found = plan.SuggestInSteps(p.Calculator(), scenario, func() bool { return yield(0) })
	})
}

// advice offers the changes that help most, each with a button that makes it.
func advice(job *ui.Job[[]plan.Suggestion]) g.Node {
	suggestions := job.Value
	if !job.Done && job.Previous != nil {
		suggestions = *job.Previous // They hold the place, so that the page does not jump.
	}
	return h.Ul(h.Class("advice"), g.If(!job.Done, h.Aria("busy", "true")), g.Map(suggestions, func(s plan.Suggestion) g.Node {
		effect, to := " would bring "+cmp.Or(effects[s.Metric], strings.ToLower(calc.MustMetric(s.Metric).Label))+" to ", format.Millis(s.To)
		if s.Metric == "max_rate" {
			effect, to = " would sustain ", format.Quantity{Number: format.Number(s.To), Unit: "requests/s"}
		}
		action := ui.Apply(s.Changes)
		if !job.Done {
			action = widget.Set() // It was for another scenario. Disabling the button would cost it the focus.
		}
		return h.Li(
			h.Span(g.Text(s.Label+effect), h.B(g.Text(to.String())), g.If(s.Catch != "", widget.Span("muted", ", "+s.Catch)), g.Text(".")),
			widget.Button("Try it", action, h.Aria("label", "Try it: "+s.Label)))
	}))
}

var effects = map[string]string{"ttft_ms": "the first token", "tpot_ms": "each token"}

// unspeculated predicts the scenario with its speculation off. The result is nil if it has none.
func unspeculated(p *ui.Page) *ui.Job[*calc.Result] {
	s, _ := p.Scenario()
	on := s.Speculation != ""
	s.Speculation, s.DraftTokens, s.DraftModel, s.AcceptedTokens = "", 0, "", 0
	return ui.Work(p, "unspeculated", [2]any{s, on}, func(result **calc.Result, _ func(float64) bool) {
		if !on {
			return
		}
		if r, err := p.Calculator().Predict(s); err == nil {
			*result = &r
		}
	})
}

// speculationGain says whether speculation pays at this load.
func speculationGain(x *calc.Explanation, job *ui.Job[*calc.Result]) g.Node {
	without := job.Value
	if !job.Done && x.AcceptedTokens > 0 {
		return widget.Note("Comparing with no speculation…") // It holds the place.
	}
	if without == nil || x.TPOTMs == 0 {
		return nil
	}
	const notable = 1.05
	against := "without it a token takes " + format.Millis(without.TPOTMs).String() + ", and a request " + format.Millis(without.E2EMs).String() + "."
	switch gain := without.E2EMs / x.E2EMs; {
	case gain > notable:
		return widget.Note("Speculation ends requests " + format.Number(gain) + " times as fast: " + against)
	case gain < 1/notable:
		return widget.Notice(widget.Warning, "Speculation loses at this load: "+against)
	}
	return widget.Note("Speculation makes little difference at this load: " + against)
}
