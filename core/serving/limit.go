package serving

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// A limit is the most that an open loop can ask of a cluster.
type limit struct {
	ratePerS float64
	lostPerS float64 // of conversations that have lost their histories
}

// maxRates remembers the latest limits, which a sweep or a drag over rates asks for again.
type maxRates struct {
	searches []search
	oldest   int
}

type search struct {
	workload traffic.Workload
	cluster  Cluster
	limit
}

func (m *maxRates) add(s search) {
	const most = 16 // The page tries a dozen changes between two edits.
	if len(m.searches) < most {
		m.searches = append(m.searches, s)
		return
	}
	m.searches[m.oldest], m.oldest = s, following(m.oldest, most)
}

func (p *player) limit(c *Cluster, w *traffic.Workload) (l limit) {
	load := traffic.Workload{Input: w.Input, Output: w.Output, SharedTokens: w.SharedTokens, LimitTokens: w.LimitTokens}
	if w.Converses() {
		load.Turns, load.TurnTokens, load.ThinkMs = w.Turns, w.TurnTokens, w.ThinkMs
	}
	for i := range p.maxRates.searches {
		if known := &p.maxRates.searches[i]; known.workload == load && known.cluster == *c {
			return known.limit
		}
	}
	if w.Converses() {
		l.ratePerS, l.lostPerS = p.conversingRate(c, &load)
	} else {
		l.ratePerS = p.sustainedRate(c, load)
	}
	p.maxRates.add(search{load, *c, l})
	return l
}

// sustainedRate is the rate of a flood, unless an open loop falls far short of it.
// A flood of equal requests runs in waves whose prompts fill whole steps. Those
// that trickle in need a step each, which costs more where launching it is slow.
func (p *player) sustainedRate(c *Cluster, w traffic.Workload) float64 {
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
