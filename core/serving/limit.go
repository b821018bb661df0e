package serving

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// maxRatePerS is the most that an open loop can ask of the cluster.
func (p *Replayer) maxRatePerS(c *Cluster, w *traffic.Workload) float64 {
	load := traffic.Workload{Input: w.Input, Output: w.Output, SharedTokens: w.SharedTokens, LimitTokens: w.LimitTokens}
	if w.Converses() {
		load.Turns, load.TurnTokens, load.ThinkMs = w.Turns, w.TurnTokens, w.ThinkMs
	}
	if last := &p.searched; last.workload != load || last.cluster != *c {
		last.cluster, last.workload = *c, load
		if w.Converses() {
			last.ratePerS, last.lostPerS = p.conversingRate(c, &load)
		} else {
			last.ratePerS = p.sustainedRate(c, load)
		}
	}
	return p.searched.ratePerS
}

// sustainedRate is the rate of a flood, unless an open loop falls far short of it.
// A flood of equal requests runs in waves whose prompts fill whole steps. Those
// that trickle in need a step each, which costs more where launching it is slow.
func (p *Replayer) sustainedRate(c *Cluster, w traffic.Workload) float64 {
	const doubted, kept, tries = 0.8, 0.98, 4
	floodedPerS := p.servedRate(c, w, 0)
	ratePerS := doubted * floodedPerS
	if mixing(c, &w) == 1 || c.disaggregated() || c.trickledRate(&w) > ratePerS {
		return floodedPerS
	}
	for try := range tries {
		served := p.servedRate(c, w, ratePerS)
		if served > kept*ratePerS {
			if try == 0 {
				return floodedPerS
			}
			break
		}
		ratePerS = served
	}
	return ratePerS
}

// RoundedDown keeps three digits, so that a limit is never shown higher than it is.
func RoundedDown(x float64) float64 {
	shift := 2 - int(math.Floor(math.Log10(x)))
	if shift < 0 {
		return math.Floor(x/math.Pow10(-shift)) * math.Pow10(-shift)
	}
	return math.Floor(x*math.Pow10(shift)+1e-9) / math.Pow10(shift)
}
