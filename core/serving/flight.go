package serving

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// A flight is a request on its way through the cluster.
type flight struct {
	traffic.Request
	index int // in the order of sending; negative if it was under way at the start, or has ended

	job      scheduler.Job  // on the replica that decodes it
	prefill  *scheduler.Job // on the one that prefills it, which may be the same
	at, from place          // those two replicas
	apart    *scheduler.Job // memory for a second job

	frontEndMs, transferMs float64
}

// flights hands out flights, and finds them by the ID of their jobs.
type flights struct {
	all  []*flight
	used int
	free []*flight
}

func (p *flights) reset() { p.used, p.free = 0, p.free[:0] }

func (p *flights) get() *flight {
	if last := len(p.free) - 1; last >= 0 {
		f := p.free[last]
		p.free = p.free[:last]
		return f
	}
	if p.used == len(p.all) {
		more := make([]flight, 16+len(p.all)/2)
		for i := range more {
			more[i].job.ID = len(p.all)
			p.all = append(p.all, &more[i])
		}
	}
	p.used++
	return p.all[p.used-1]
}

func (p *flights) put(f *flight) {
	f.index = -1
	p.free = append(p.free, f)
}

// decodeSteps is how many steps follow the first token of the i-th answer.
//
// With speculation that varies by chance, which draws users of equal lengths
// apart. A step's yield is taken as 1 or the whole draft, at half of that
// variance, and a part of the last step's is wasted.
func decodeSteps(c *scheduler.Config, outputTokens, i int) int {
	if c.AcceptedTokens == 1 {
		return outputTokens - 1
	}
	const stride = 0.6180339887498949 // The golden ratio spreads any stretch evenly.
	mean, most := c.AcceptedTokens, float64(c.DraftTokens+1)
	variance, tokens := (mean-1)*(most-mean)/2, float64(outputTokens-1)
	steps := tokens/mean + (variance+mean*mean-mean)/(2*mean*mean)
	reach := math.Sqrt(3*variance*tokens/(mean*mean*mean)) + 0.5
	x := stride * float64(i)
	steps = math.Floor(steps + 0.5 + reach*(2*(x-math.Floor(x))-1))
	return int(min(max(steps, math.Ceil(tokens/most)), tokens))
}
