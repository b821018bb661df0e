package serving

import (
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// A flight is a request on its way through the cluster. It has a job in each
// pool, under its own ID.
type flight struct {
	traffic.Request
	index    int   // in the order of sending; negative if it was under way at the start, or has ended
	at, from place // the ranks that decode and prefill it, which may be the same

	frontEndMs, transferMs float64
}

// newFlight returns an ID that is not in use. It may move the flights and the jobs.
func (s *simulation) newFlight() (id int) {
	if last := len(s.free) - 1; last >= 0 {
		id = s.free[last]
		s.free = s.free[:last]
		return id
	}
	id = len(s.flights)
	s.flights = extended(s.flights)
	s.decode.jobs = extended(s.decode.jobs)
	s.decode.jobs[id].ID = id
	if s.disaggregated() {
		s.prefill.jobs = extended(s.prefill.jobs)
	}
	return id
}

// extended has one entry more, which may hold an old value. It doubles the memory
// where append would add a quarter, and so copies a large table less often.
func extended[S ~[]E, E any](table S) S {
	if len(table) == cap(table) {
		table = slices.Grow(table, len(table)+16)
	}
	return table[:len(table)+1]
}

// decodeSteps is how many steps follow the first token of the i-th answer.
func decodeSteps(c *scheduler.Config, outputTokens, i int) int {
	if c.AcceptedTokens == 1 {
		return outputTokens - 1
	}
	return speculatedSteps(c, outputTokens, i)
}

// speculatedSteps varies by chance, which draws users of equal lengths apart. A
// step's yield is taken as 1 or the whole draft, at half of that variance, and a
// part of the last step's is wasted.
func speculatedSteps(c *scheduler.Config, outputTokens, i int) int {
	const stride = 0.6180339887498949 // The golden ratio spreads any stretch evenly.
	mean, most := c.AcceptedTokens, float64(c.DraftTokens+1)
	variance, tokens := (mean-1)*(most-mean)/2, float64(outputTokens-1)
	steps := tokens/mean + (variance+mean*mean-mean)/(2*mean*mean)
	reach := math.Sqrt(3*variance*tokens/(mean*mean*mean)) + 0.5
	x := stride * float64(i)
	steps = math.Floor(steps + 0.5 + reach*(2*(x-math.Floor(x))-1))
	return int(min(max(steps, math.Ceil(tokens/most)), tokens))
}
