package serving

import (
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// A Replayer replays workloads and keeps its buffers between them. The zero
// value is ready. It is not safe for concurrent use.
type Replayer struct {
	// Detailed asks for a report's distributions and timeline.
	Detailed bool
	// Progress, unless nil, hears now and then what share of a trace is done. It
	// returns false to stop the replay, whose report then means nothing.
	Progress func(share float64) bool

	simulation simulation
	generator  traffic.Generator
	endsMs     []float64
	cycle      cycleFinder

	// The last search for a highest rate, which a sweep or a drag over rates asks again.
	searched struct {
		cluster  Cluster
		workload traffic.Workload
		ratePerS float64
		lostPerS float64 // of conversations that have lost their histories
	}
}

// Replay runs the workload against the cluster. Every count in both must be
// positive unless its comment allows 0; callers validate them.
func (p *Replayer) Replay(c Cluster, w traffic.Workload) Report {
	c.fill()
	var report Report
	switch {
	case w.Trace != nil:
		report = p.trace(&c, &w)
	case w.RatePerS > 0:
		report = p.openLoop(&c, &w)
	case w.Batch > 0 || w.Requests > 0:
		report = p.benchmark(&c, &w)
	default:
		report = p.closedLoop(&c, &w)
	}
	if c.SetupMs > 0 {
		first := traffic.Workload{Batch: 1, Input: traffic.Lengths{Mean: w.Input.Mean}, Output: traffic.Lengths{Mean: 1}, SharedTokens: w.SharedTokens}
		report.FirstTTFTMs = p.benchmark(&c, &first).TTFT.MeanMs
	}
	return report
}

// start sets up a sample's simulation. Only a benchmark waits for the set-up.
func (p *Replayer) start(m *sample) *simulation {
	s := &p.simulation
	p.generator.Reset(m.workload)
	s.reset(&m.cluster, &p.generator)
	if s.copies = m.copies(); m.workload.Batch == 0 && m.workload.Requests == 0 {
		s.SetupMs = 0
	}
	return s
}
