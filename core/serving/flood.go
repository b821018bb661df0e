package serving

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// A flood is a load without end that may outrun the cluster. Requests far back
// in the queue change nothing, so it holds them until they are needed.
type flood struct {
	*traffic.Generator
	simulation *simulation
	enough     int // requests under way
}

func (f *flood) NextMs() float64 {
	if f.simulation.underWay >= f.enough {
		return math.Inf(1)
	}
	return f.Generator.NextMs()
}

// The length of a flood's replay. A round is one request for each that decodes at once.
const (
	floodRounds    = 5
	fewestFlooded  = 1024
	floodTolerance = 0.01   // between the rates of a replay and of its first two thirds
	floodWork      = 30_000 // past which it is not lengthened
)

// servedRate is the requests a second that a cluster serves in the long run, when
// it starts idle and is offered a rate or, if that is 0, a batch without end.
func (p *player) servedRate(c *Cluster, w traffic.Workload, offeredPerS float64) float64 {
	w.Users, w.RatePerS, w.Requests, w.Batch = 0, offeredPerS, 0, 0
	m := sampleWith(c, &w, 1)
	if offeredPerS == 0 {
		m.workload.Batch = math.MaxInt32
	}
	s := p.start(m)
	intake, capacity, peak := m.cluster.intake(&w), m.cluster.capacity(&w, 0.5), 1
	source := &flood{&p.generator, s, 2 * intake}
	s.source, s.SetupMs, s.endsMs = source, 0, append(p.endsMs, 0)[:0]
	run := func(requests int) {
		for s.finished < requests && (s.work < maxWork/4 || s.finished < 2*min(peak, capacity)) {
			peak = max(peak, s.decoding())
			source.enough = 2 * (peak + intake)
			s.next()
		}
	}
	rounds, requests := floodRounds, fewestFlooded
	if w.HasTail() {
		rounds, requests = rounds+settlingRounds(&w), 2*traffic.BlockRequests
	}
	if offeredPerS > 0 { // It fills more slowly, and its gaps vary.
		rounds, requests = 2*rounds, 3*traffic.BlockRequests
	}
	run(1)
	run(requests / 2)
	run(max(requests, rounds*min(peak, capacity)))
	ratePerS := endRate(s.endsMs)
	for s.work < floodWork && math.Abs(endRate(s.endsMs[:2*s.finished/3])/ratePerS-1) > floodTolerance {
		run(3 * s.finished / 2)
		ratePerS = endRate(s.endsMs)
	}
	p.endsMs = s.endsMs[:0]
	return ratePerS / m.share
}

// endRate is the requests that end each second, after the opening. Like requests
// end in waves, so a plain count would depend on where the stretch cuts one. A
// bell-shaped weight on the gaps between ends does not.
func endRate(endsMs []float64) float64 {
	if last := len(endsMs) - 1; endsMs[len(endsMs)/5] == endsMs[last] { // All are of one wave.
		return 1000 * float64(len(endsMs)) / endsMs[last]
	}
	endsMs = endsMs[len(endsMs)/5:]
	var requests, ms float64
	for i := 1; i < len(endsMs); i++ {
		x := float64(i) / float64(len(endsMs))
		weight := x * x * (1 - x) * (1 - x)
		requests += weight
		ms += weight * (endsMs[i] - endsMs[i-1])
	}
	return 1000 * requests / ms
}
