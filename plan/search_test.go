package plan

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
)

// smallGoal draws a goal whose whole space can be tried.
func smallGoal(t *rapid.T) Goal {
	pick := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	g := Goal{
		Scenario: calc.Scenario{
			Model:        pick("model", "llama-3.1-8b", "qwen3-32b", "qwen3-30b-a3b", "gemma-3-27b"),
			InputTokens:  rapid.IntRange(64, 8000).Draw(t, "input"),
			OutputTokens: rapid.IntRange(16, 600).Draw(t, "output"),
			LengthSpread: rapid.SampledFrom([]float64{0, 0.5}).Draw(t, "spread"),
			MaxSeqs:      48,
		},
		GPUChoices: []string{pick("gpu", "h100-sxm", "l40s", "b200"), "a100-sxm-80gb"},
		MaxGPUs:    rapid.IntRange(1, 6).Draw(t, "gpus"),
		MaxTPOTMs:  float64(rapid.IntRange(8, 90).Draw(t, "tpot")),
		MaxTTFTMs:  50 * float64(rapid.IntRange(0, 60).Draw(t, "ttft")),
		Percentile: rapid.SampledFrom([]int{0, 0, 90, 99}).Draw(t, "percentile"),
		Cautious:   rapid.Bool().Draw(t, "cautious"),
	}
	_ = g.Set("engine", pick("engine", "vllm", "vllm", "sglang", "trtllm"))
	switch pick("load", "users", "rate", "none") {
	case "users":
		g.Scenario.Concurrency = rapid.IntRange(1, 120).Draw(t, "users")
	case "rate":
		g.Scenario.Rate = float64(rapid.IntRange(1, 100).Draw(t, "rate")) / 10
	default:
		g.Simple = true // Every count of users on every pair of pools is too many to try.
	}
	return g
}

// stalledGoal draws a small goal whose prompts stall its answers, as is where two pools pay.
func stalledGoal(t *rapid.T) Goal {
	g := smallGoal(t)
	g.Scenario.Model = rapid.SampledFrom([]string{"llama-3.1-8b", "qwen3-30b-a3b"}).Draw(t, "model")
	g.Scenario.InputTokens, g.Scenario.OutputTokens, g.Scenario.LengthSpread = rapid.IntRange(5000, 9000).Draw(t, "input"), 200, 0.5
	g.Scenario.Concurrency, g.Scenario.Rate = rapid.IntRange(20, 60).Draw(t, "users"), 0
	g.GPUChoices, g.MaxGPUs, g.MaxTPOTMs, g.Simple = []string{"h200-sxm"}, 6, float64(rapid.IntRange(10, 20).Draw(t, "tpot")), false
	return g
}

// exhaust predicts every size of every layout under every tuning, with no
// bound to rule one out. It returns the cost of the offer that should lead.
func exhaust(g Goal, c *calc.Calculator) float64 {
	s := must(g.Start(c))
	s.findings = findings{yield: func(float64) bool { return true }}
	for _, chip := range s.gpus {
		for _, l := range s.layouts(chip, chip.variants[0], engine.Aggregated) {
			for _, tuning := range append(slices.DeleteFunc(s.tunings(l), func(t calc.Scenario) bool { return !s.starts(t) }), l.scenario) {
				for _, z := range l.sizes(g.MaxGPUs) {
					if g.HasTotal() || z.load <= 2*float64(g.Scenario.MaxSeqs) {
						l.offer(tuning, z)
					}
				}
			}
		}
		if !g.Simple {
			for _, l := range s.disaggregatedLayouts(chip) {
				exhaustRatios(l)
			}
		}
	}
	if simple := s.lowestSimpleCost(); simple <= complexityMargin*s.lowestCost() {
		return simple
	}
	return s.lowestCost()
}

func exhaustRatios(l *layout) {
	most := l.search.goal.MaxGPUs
	for decode := 1; decode < most; decode++ {
		for z := (size{decode, 1, 0}); l.rentedGPUs(z) <= most; z.prefillReplicas++ {
			l.offer(l.scenario, z)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFindsWhatExhaustiveSearchFinds(t *testing.T) {
	const goals = 36
	c := new(calc.Calculator)
	feasible, twoPools := 0, 0
	for seed := range goals {
		g := rapid.Custom([]func(*rapid.T) Goal{smallGoal, smallGoal, stalledGoal}[seed%3]).Example(seed)
		want, got := exhaust(g, c), math.Inf(1)
		if p := must(g.Run(c)); len(p.Offers) > 0 {
			got = p.Offers[0].cost
			feasible++
			twoPools += min(p.Offers[0].PrefillReplicas, 1)
		}
		if got != want {
			t.Errorf("%s: the lowest cost is %g, but the search found %g", must(g.MarshalJSON()), want, got)
		}
	}
	if feasible < goals/4 || feasible == goals || twoPools == 0 {
		t.Errorf("%d of %d goals can be met, %d best by two pools: the test needs all kinds", feasible, goals, twoPools)
	}
}

// Beyond a few GPUs the pools grow in their approximate ratio, and only some pairs of layouts are tried.
func TestComesNearExhaustiveSearchOfTwoLargerPools(t *testing.T) {
	c := new(calc.Calculator)
	for _, users := range []int{80, 110, 140} {
		g := Goal{
			Scenario: calc.Scenario{GPU: "h100-sxm", PP: 1, MaxBatchTokens: 8192, InputTokens: 8000, OutputTokens: 200, LengthSpread: 0.5, Concurrency: users},
			MaxGPUs:  18, MaxTPOTMs: 12, MaxTTFTMs: 1500,
		}
		if want, got := exhaust(g, c), must(g.Run(c)).Offers[0]; got.PrefillReplicas == 0 || got.cost > 1.1*want {
			t.Errorf("the lowest cost is %g, but the search found %g for %s", want, got.cost, got.Fleet.Fragment())
		}
	}
}

func TestEveryOfferMeetsItsGoalWhenPredictedAgain(t *testing.T) {
	c := new(calc.Calculator)
	rapid.Check(t, func(t *rapid.T) {
		g := smallGoal(t)
		p := must(g.Run(c))
		if (len(p.Offers) == 0) != (p.Obstacle != "") {
			t.Fatalf("%d offers, and the obstacle is %q", len(p.Offers), p.Obstacle)
		}
		for _, o := range slices.Concat(p.Offers, p.Front) {
			checkOffer(t, c, &g, p.Targets, o)
		}
		for i := 1; i < len(p.Front); i++ {
			if a, b := p.Front[i-1], p.Front[i]; a.cost >= b.cost || a.PaceMs() <= b.PaceMs() {
				t.Errorf("point %d of the front is not both dearer and faster than the one before", i)
			}
		}
		if !slices.IsSortedFunc(p.Offers, cheaper) || (len(p.Offers) > 0 && p.Offers[0].cost != p.Front[0].cost) {
			t.Error("the offers do not start with the cheapest")
		}
	})
}

func checkOffer(t *rapid.T, c *calc.Calculator, g *Goal, targets []Target, o *Offer) {
	var again calc.Scenario
	if err := again.UnmarshalJSON(must(o.Scenario.MarshalJSON())); err != nil {
		t.Fatal(err)
	}
	r := must(c.Predict(again))
	for _, target := range targets {
		if got := calc.MustMetric(target.Metric).Of(&r); got > target.Limit {
			t.Errorf("%s: %s is %g, over %g", again.Fragment(), target.Metric, got, target.Limit)
		}
	}
	served := float64(o.Replicas/max(again.Replicas, 1)) * (again.Rate + float64(again.Concurrency))
	if asked := g.Scenario.Rate + float64(g.Scenario.Concurrency); served < asked*(1-1e-12) || r.Overloaded {
		t.Errorf("%s: %d replicas do not serve a load of %g", again.Fragment(), o.Replicas, asked)
	}
	if o.GPUs > g.MaxGPUs || o.GPUs != o.Fleet.GPUs() || (g.Cautious && !o.Safe) {
		t.Errorf("%s: %d GPUs of %d, safe is %t", o.Fleet.Fragment(), o.GPUs, g.MaxGPUs, o.Safe)
	}
}

func TestSharesOfARateRoundUp(t *testing.T) {
	for share, want := range map[float64]float64{2.5: 2.5, 10.0 / 3: 3.334, 20.0 / 3: 6.667, 9.9991: 10, 1.0 / 7000: 0.0001429} {
		if got := roundedUp(share); got != want {
			t.Errorf("roundedUp(%g) = %g, want %g", share, got, want)
		}
	}
}
