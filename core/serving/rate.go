package serving

import (
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// openLoop reports on requests that come at a rate.
func (p *player) openLoop(c *Cluster, w *traffic.Workload) (report Report) {
	limit := p.limit(c, w)
	maxRatePerS := RoundedDown(limit.ratePerS)
	switch {
	case w.Requests > 0:
		report = p.benchmark(c, w)
		// A short run, or one that is flooded, can do better than the long run does.
		maxRatePerS = max(maxRatePerS, report.RequestsPerS)
	case w.Converses():
		// The first conversations are short, so a backlog shows only later. And where
		// the replay has lost its histories for good, the estimate was too high.
		report = p.steadyRate(c, w, maxRatePerS)
		if report.LostHistory > 0.5 && report.Wait.QueueMs > report.E2E.MeanMs/3 {
			maxRatePerS = RoundedDown(limit.lostPerS)
		}
		report.setRate(min(w.RatePerS, maxRatePerS), w)
	case w.RatePerS <= maxRatePerS:
		report = p.steadyRate(c, w, maxRatePerS)
		report.setRate(w.RatePerS, w)
	default:
		// There is no steady state, so the latencies are those of the first requests.
		first := *w
		first.Requests = max(traffic.BlockRequests*min(c.Decode.Replicas, mostSampled), min(4*c.capacity(w, 0.5), maxReplayed*(1+c.Decode.Replicas/mostSampled)))
		report = p.benchmark(c, &first)
		report.setRate(maxRatePerS, w)
	}
	report.MaxRatePerS, report.Overloaded = maxRatePerS, w.RatePerS > maxRatePerS
	return report
}

// steadyRate replays an open loop until it has settled. It starts idle, since a
// cluster may have a second, congested state that this rate would never reach.
func (p *player) steadyRate(c *Cluster, w *traffic.Workload, maxRatePerS float64) Report {
	const nearLimit = 0.8 // from where queues come and go slowly
	const mostBlocks = 8
	load := w.RatePerS / maxRatePerS
	m := sampleOf(c, w, load*float64(c.capacity(w, 0.5)))
	s, rounds, pausing := p.start(m), settlingRounds(w), 0
	if w.Converses() {
		p.generator.StartMidway()
		rounds, pausing = max(rounds, m.historyRounds()), int(m.workload.RatePerS*w.ThinkMs/1000)
	}
	backlog := 2*m.cluster.capacity(w, 0) + 2*m.cluster.intake(w) + traffic.BlockRequests/2
	for s.finished <= rounds*(s.underWay+pausing) && s.underWay < backlog && s.work < maxWork {
		s.next()
	}
	blocks := 1
	if s.underWay+pausing > traffic.BlockRequests/2 || load > nearLimit || (w.HasTail() && !w.Converses()) {
		blocks = 2
	}
	if c.Decode.PrefillFirst && !c.disaggregated() { // Its batch may fill and drain in long waves.
		blocks = max(blocks, min(3*s.underWay/traffic.BlockRequests, mostBlocks))
	}
	return p.measure(s, blocks*traffic.BlockRequests)
}
