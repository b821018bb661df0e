package serving

import (
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// A Replayer replays workloads and keeps its buffers between them. The zero
// value is ready. It is not safe for concurrent use.
type Replayer struct {
	// Detailed asks for a report's distributions and timeline.
	Detailed bool
	// Progress, unless nil, is called about every millisecond, with the share of a
	// trace that is done or else 0. It may start other replays. It returns false to
	// stop this one, whose report is then empty.
	Progress func(share float64) bool

	idle     []*player
	maxRates maxRates
}

// A player does one replay at a time.
type player struct {
	detailed   bool
	maxRates   *maxRates
	simulation simulation
	generator  traffic.Generator
	endsMs     []float64
	cycle      cycleFinder
}

// stopped is the panic by which a replay leaves its loops when it is told to.
type stopped struct{}

// Replay runs the workload against the cluster. Every count in both must be
// positive unless its comment allows 0; callers validate them.
func (r *Replayer) Replay(c Cluster, w traffic.Workload) Report {
	if len(r.idle) == 0 {
		r.idle = append(r.idle, &player{maxRates: &r.maxRates})
	}
	last := len(r.idle) - 1
	p := r.idle[last]
	r.idle = r.idle[:last]
	defer func() {
		if cause := recover(); cause != nil && cause != (stopped{}) {
			panic(cause)
		}
		r.idle = append(r.idle, p)
	}()
	p.detailed, p.simulation.progress = r.Detailed, r.Progress
	c.fill()
	return p.replay(&c, &w)
}

func (p *player) replay(c *Cluster, w *traffic.Workload) Report {
	var report Report
	switch {
	case w.Trace != nil:
		report = p.trace(c, w)
	case w.RatePerS > 0:
		report = p.openLoop(c, w)
	case w.Batch > 0 || w.Requests > 0:
		report = p.benchmark(c, w)
	default:
		report = p.closedLoop(c, w)
	}
	if c.SetupMs > 0 {
		first := traffic.Workload{Batch: 1, Input: traffic.Lengths{Mean: w.Input.Mean}, Output: traffic.Lengths{Mean: 1}, SharedTokens: w.SharedTokens}
		report.FirstTTFTMs = p.benchmark(c, &first).TTFT.MeanMs
	}
	return report
}

// start sets up a sample's simulation. Only a benchmark waits for the set-up.
func (p *player) start(m *sample) *simulation {
	s := &p.simulation
	p.generator.Reset(m.workload)
	s.reset(&m.cluster, &p.generator)
	if s.copies = m.copies(); m.workload.Batch == 0 && m.workload.Requests == 0 {
		s.SetupMs = 0
	}
	return s
}
