package serving

import (
	"cmp"
	"math"

	"github.com/ridgepoint/ridgepoint/core/traffic"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// trace replays every request of a log. Only a large fleet is sampled.
func (p *player) trace(c *Cluster, w *traffic.Workload) Report {
	const mostReplicas = 32
	m := sampleWith(c, w, mostReplicas)
	playback, s := traffic.Play(*w, m.share), &p.simulation
	s.reset(&m.cluster, playback)
	s.copies = m.copies()
	s.open(math.MaxInt32, p.detailed)
	spanMs := w.Trace.SpanMs() / cmp.Or(w.TraceSpeed, 1)
	if p.detailed {
		s.tally.timeline = newTimeline(spanMs, len(w.Trace.Requests))
	}
	s.runOut()
	report := s.report(max(s.nowMs, spanMs))
	report.Timeline = s.tally.timeline.periods(report.standFor(len(w.Trace.Requests)))
	return report
}

// A timeline adds up latencies by the time that their requests were sent.
type timeline struct {
	periodMs float64
	sums     []periodSum
}

type periodSum struct {
	Means
	requests, answers float64 // an answer has a second token
}

func newTimeline(spanMs float64, requests int) timeline {
	const mostPeriods, requestsEach = 120, 10
	count := min(max(requests/requestsEach, 1), mostPeriods)
	return timeline{max(spanMs, 1) / float64(count), make([]periodSum, count)}
}

func (t *timeline) add(sentMs float64, latency Means) {
	if t.sums == nil {
		return
	}
	sum := &t.sums[min(int(sentMs/t.periodMs), len(t.sums)-1)]
	sum.Means = Means{sum.TTFTMs + latency.TTFTMs, sum.TPOTMs + latency.TPOTMs, sum.E2EMs + latency.E2EMs}
	if sum.requests++; latency.TPOTMs > 0 {
		sum.answers++
	}
}

// periods gives the means, where each request stands for scale.
func (t *timeline) periods(scale float64) (periods []Period) {
	for i, sum := range t.sums {
		periods = append(periods, Period{
			StartMs: float64(i) * t.periodMs, EndMs: float64(i+1) * t.periodMs, RequestsPerS: 1000 * scale * sum.requests / t.periodMs,
			Means: Means{fast.Ratio(sum.TTFTMs, sum.requests), fast.Ratio(sum.TPOTMs, sum.answers), fast.Ratio(sum.E2EMs, sum.requests)},
		})
	}
	return periods
}
