package serving

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// openLoop reports on requests that come at a rate.
func (p *Replayer) openLoop(c *Cluster, w *traffic.Workload) (report Report) {
	maxRatePerS := RoundedDown(p.maxRatePerS(c, w))
	settled := false
	if w.Requests == 0 && w.RatePerS <= maxRatePerS {
		report, settled = p.steadyRate(c, w, maxRatePerS)
	}
	switch {
	case settled:
		report.setRate(w.RatePerS, w)
	case w.Requests > 0:
		report = p.benchmark(c, w)
		// A short run may end before the cache thrashes as a long flood makes it.
		maxRatePerS = max(maxRatePerS, report.RequestsPerS)
	default:
		// There is no steady state, so the latencies are those of the first requests.
		first := *w
		first.Requests = max(traffic.BlockRequests*min(c.Decode.Replicas, mostSampled), min(4*c.capacity(w, 0.5), maxReplayed*c.Decode.Replicas))
		report = p.benchmark(c, &first)
		if w.RatePerS <= maxRatePerS { // A flood runs in larger batches than requests that trickle in.
			maxRatePerS = RoundedDown(report.RequestsPerS)
		}
		report.setRate(maxRatePerS, w)
	}
	report.MaxRatePerS, report.Overloaded = maxRatePerS, w.RatePerS > maxRatePerS
	if !c.disaggregated() && report.Busy.FrontEnd < report.RequestsPerS/maxRatePerS {
		report.Busy.Decode = max(report.Busy.Decode, report.RequestsPerS/maxRatePerS)
	}
	return report
}

// RoundedDown keeps three digits, so that a limit is never shown higher than it is.
func RoundedDown(x float64) float64 {
	shift := 2 - int(math.Floor(math.Log10(x)))
	if shift < 0 {
		return math.Floor(x/math.Pow10(-shift)) * math.Pow10(-shift)
	}
	return math.Floor(x*math.Pow10(shift)+1e-9) / math.Pow10(shift)
}

// steadyRate replays an open loop from idle until it has settled, if it does.
// It is not seeded, since a cluster may have a second, congested state that
// requests at this rate would never reach.
func (p *Replayer) steadyRate(c *Cluster, w *traffic.Workload, maxRatePerS float64) (report Report, settled bool) {
	m := sampleOf(c, w, float64(c.capacity(w, 0.5))*w.RatePerS/maxRatePerS)
	s := p.start(m)
	rounds, pausing := settlingRounds(w), 0
	if w.Converses() {
		p.generator.StartMidway()
		rounds, pausing = max(rounds, m.historyRounds()), int(m.workload.RatePerS*w.ThinkMs/1000)
	}
	runaway := 2*m.cluster.capacity(w, 0) + 2*m.cluster.intake(w) + traffic.BlockRequests/2
	for s.finished <= rounds*(s.underWay+pausing) && s.work < maxWork {
		if s.next(); s.underWay > runaway {
			return report, false
		}
	}
	blocks := min(max(2*s.underWay+pausing, 1)+traffic.BlockRequests-1, 2*traffic.BlockRequests) / traffic.BlockRequests
	report = p.measure(s, blocks*traffic.BlockRequests)
	if w.Converses() { // A backlog holds later turns back, so it shows before it has grown far.
		runaway = s.decoding() + 2*m.cluster.intake(w) + traffic.BlockRequests/32
	}
	return report, s.underWay <= runaway
}

// maxRatePerS is the most that an open loop can ask of the cluster.
func (p *Replayer) maxRatePerS(c *Cluster, w *traffic.Workload) float64 {
	load := traffic.Workload{Input: w.Input, Output: w.Output, SharedTokens: w.SharedTokens, LimitTokens: w.LimitTokens}
	if w.Converses() {
		load.Turns, load.TurnTokens, load.ThinkMs = w.Turns, w.TurnTokens, w.ThinkMs
	}
	if last := &p.searched; last.workload != load || last.cluster != *c {
		last.cluster, last.workload = *c, load
		if w.Converses() {
			last.ratePerS = p.highestSettledRate(c, load)
		} else {
			last.ratePerS = p.floodedRate(c, load)
		}
	}
	return p.searched.ratePerS
}

// highestSettledRate searches for the rate past which conversations pile up. A
// flood would not find it: that evicts the histories which a lower rate keeps.
func (p *Replayer) highestSettledRate(c *Cluster, w traffic.Workload) float64 {
	const precision = 1.1
	// The bounds are floods of lone requests: the mean prompt, and only its new part.
	alone := traffic.Workload{Input: traffic.Lengths{Mean: w.MeanInputTokens(), Spread: 0.5}, Output: w.Output, SharedTokens: w.SharedTokens, LimitTokens: w.LimitTokens}
	low := p.floodedRate(c, alone)
	alone.ReusedTokens = alone.Input.Mean - w.MeanNewTokens()
	high := p.floodedRate(c, alone)
	for high > precision*low {
		w.RatePerS = math.Sqrt(low * high)
		if _, settled := p.steadyRate(c, &w, high); settled {
			low = w.RatePerS
		} else {
			high = w.RatePerS
		}
	}
	return low
}
