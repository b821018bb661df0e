package calibrate

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

const reuseRemedy = "run it again with another --seed or with prefix caching off, or give its cached_tokens"

// checkPrefillTime refuses a run whose first tokens came sooner than one prompt
// can be computed, on an idle server with every kernel at its roofline.
func (t *fitter) checkPrefillTime(run Run, result calc.Result) error {
	const suspect = 0.8 // of the prediction; no kernel is so far below its roofline
	measured := run.Measured.TTFTMs
	if measured == 0 || measured > suspect*result.TTFTMs {
		return nil
	}
	fastest := t.Calibration
	for _, factor := range fastest.Factors() {
		*factor.Value = 1.0 / calc.MaxFactor
	}
	alone := run.Scenario
	if alone.PrefillReplicas > 0 {
		alone = alone.PrefillPool()
	}
	alone.Concurrency, alone.Rate, alone.Batch, alone.Requests = 1, 0, 0, 0
	idle, err := t.result(alone, fastest.String())
	if leastMs := min(idle.PrefillMs, run.Predicted(idle).TTFTMs); err == nil && measured < suspect*leastMs {
		return fmt.Errorf("its first token came in %.4g ms, and these GPUs need %.4g ms for its prompt at their peak. "+
			"If the hardware is right, it hit the prefix cache: %s", measured, leastMs, reuseRemedy)
	}
	return nil
}

// leaveOutCacheHits finds runs that began their prompts as an earlier run did. With
// its default seed a client starts request i alike each time, so the server
// may still hold that start, and the saved time would be fitted as a fast GPU.
//
// Each run that could have hit is predicted again as if it had. If most of them
// lie nearer to that, those that do are left out.
func (t *fitter) leaveOutCacheHits() {
	hits, candidates := map[int]int{}, 0
	for i, tokens := range t.repeatedTokens() {
		if tokens == 0 {
			continue
		}
		run := t.Runs[i]
		run.Scenario.CachedTokens = tokens
		if telling, hit := run.looksCached(t.predict(run.Run, "")); telling {
			candidates++
			if hit {
				hits[i] = tokens
			}
		}
	}
	if 2*len(hits) <= candidates {
		return
	}
	var kept []Comparison
	for i, run := range t.Runs {
		if hits[i] == 0 {
			kept = append(kept, run)
			continue
		}
		t.Skipped = append(t.Skipped, Skipped{run.Name, fmt.Sprintf(
			"its times match a hit in the prefix cache on about %d of its %d input tokens, which an earlier run sent: %s", hits[i], run.Scenario.InputTokens, reuseRemedy)})
	}
	t.Runs = kept
}

// looksCached compares a run with its prediction for cached prompts. Telling
// is false where the cache would make too little difference to be seen.
func (c Comparison) looksCached(cached Figures) (telling, hit bool) {
	const visible, clearlyFaster = 0.25, 0.2 // logarithms of ratios of first tokens
	fresh, reused := c.LogErrors(c.Before), c.LogErrors(cached)
	nearer := func(figure int) bool { return math.Abs(reused[figure]) <= math.Abs(fresh[figure]) }
	return fresh[TTFT]-reused[TTFT] > visible, fresh[TTFT] > clearlyFaster && nearer(TTFT) && nearer(c.LeadingFigure())
}

// repeatedTokens gives for each run the mean start of its prompts that one earlier run had sent.
func (t *fitter) repeatedTokens() []int {
	const remembered = 16 // runs; a cache has lost what came before them
	var order []int
	for i, run := range t.Runs {
		if run.RepeatsPrompts && run.Scenario.CachedTokens == 0 {
			order = append(order, i)
		}
	}
	stable.Sort(order, func(a, b int) int { return cmp.Compare(t.Runs[a].Date, t.Runs[b].Date) })
	requests := func(s *calc.Scenario) int { return max(s.Requests, s.Batch, 1) }
	tokens := make([]int, len(t.Runs))
	for place, i := range order {
		now := &t.Runs[i].Scenario
		for _, j := range order[max(place-remembered, 0):place] {
			if earlier := &t.Runs[j].Scenario; earlier.Model == now.Model && earlier.Parallel() == now.Parallel() {
				tokens[i] = max(tokens[i], min(earlier.InputTokens, now.InputTokens)*min(requests(earlier), requests(now))/requests(now))
			}
		}
	}
	return tokens
}
