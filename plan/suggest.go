package plan

import (
	"cmp"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

// minGain is the least improvement that is worth a change.
const minGain = 1.05

// A Suggestion is a change to a scenario, and the figure that it gives.
type Suggestion struct {
	Label   string   `json:"label"` // the subject of a sentence: "FP8 weights"
	Changes calc.Fix `json:"changes"`
	Metric  string   `json:"metric"`
	From    float64  `json:"from"`
	To      float64  `json:"to"`
	// Catch is what the change costs, if anything: "on twice the GPUs".
	Catch string `json:"catch,omitempty"`
}

// Suggest returns at most two changes that help a scenario most: the best one
// on the same hardware, then the best other. Where conversations lose their
// histories, what keeps them comes first. A scenario that cannot run gets none,
// since its error holds the fixes.
func Suggest(c *calc.Calculator, s calc.Scenario) []Suggestion {
	return SuggestInSteps(c, s, func() bool { return true })
}

// SuggestInSteps is [Suggest] for a caller that must stay responsive. It calls
// proceed between predictions, and makes no more once that returns false.
func SuggestInSteps(c *calc.Calculator, s calc.Scenario, proceed func() bool) []Suggestion {
	now, err := c.Predict(s)
	if err != nil {
		return nil
	}
	pools, _ := c.Pools(s) // It has been predicted.
	a := adviser{calculator: c, given: &s, now: &now, entry: &pools[0], main: &pools[len(pools)-1], proceed: proceed}
	a.sore = a.soreSpot()
	const most = 2
	best := a.helpful(a.historyIdeas())
	if len(best) >= most {
		return best[:most]
	}
	tuning := a.helpful(a.tunings())
	if len(best) == 0 && len(tuning) > 0 {
		best, tuning = tuning[:1:1], tuning[1:]
	}
	others := append(a.helpful(a.upgrades()), tuning...)
	stable.Sort(others, byGain)
	best = append(best, others...)
	return best[:min(len(best), most)]
}

// An adviser tries changes to one scenario.
type adviser struct {
	calculator *calc.Calculator
	given      *calc.Scenario
	now        *calc.Result
	// The entry pool takes prompts, and the main one writes answers. They are one unless prefill is separate.
	entry, main *calc.Pool
	sore        calc.Metric
	proceed     func() bool
}

// soreSpot is the figure that most needs help.
func (a *adviser) soreSpot() calc.Metric {
	switch r := a.now; {
	case r.Overloaded:
		return calc.MustMetric("max_rate")
	case queues(r) || r.TTFTMs > r.E2EMs/2 || r.HistoriesEvicted || a.scatters():
		return calc.MustMetric("ttft_ms")
	default:
		return calc.MustMetric("tpot_ms")
	}
}

func (s Suggestion) gain() float64 {
	if s.Metric == "max_rate" {
		return s.To / s.From
	}
	return s.From / s.To
}

func byGain(a, b Suggestion) int { return cmp.Compare(b.gain(), a.gain()) }

// helpful keeps the ideas that improve the figure, best first. One that only
// moves the wait elsewhere, so that requests end no sooner, does not count.
func (a *adviser) helpful(ideas []Suggestion) (kept []Suggestion) {
	for _, idea := range ideas {
		if !a.proceed() {
			return nil
		}
		changed, err := a.given.With(idea.Changes...)
		if err != nil || !a.calculator.Advisable(changed) {
			continue
		}
		then, err := a.calculator.Predict(changed)
		idea.Metric, idea.From, idea.To = a.sore.Name, a.sore.Of(a.now), a.sore.Of(&then)
		if err == nil && idea.gain() >= minGain && then.E2EMs < a.now.E2EMs {
			kept = append(kept, idea)
		}
	}
	stable.Sort(kept, byGain)
	return kept
}
