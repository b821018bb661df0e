package plan

import (
	"cmp"
	"fmt"

	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// A plan replays its load a hundred times, and a fleet is sized for its peak.
// So of a long trace it takes the busiest stretch: peakMs, within these counts.
const (
	peakMs                              = 5 * 60_000
	leastPeakRequests, mostPeakRequests = 2000, 10_000
)

// work weighs a request for finding the peak. An output token takes several times a prompt token's time.
func work(r traffic.Request) float64 {
	const outputWeight = 4
	return float64(r.InputTokens - r.CachedTokens + outputWeight*r.OutputTokens)
}

func durationMs(requests []traffic.Request) float64 {
	return max(requests[len(requests)-1].SentMs-requests[0].SentMs, 1)
}

// focusOnPeak replaces the goal's trace, if it is long, by its busiest stretch.
func (s *Search) focusOnPeak() {
	given := &s.goal.Scenario
	if s.wholeTrace = given.Trace; given.Trace == nil {
		return
	}
	requests, speed := given.Trace.Requests, cmp.Or(given.TraceSpeed, 1)
	peak := busiest(requests, leastPeakRequests)
	count := min(leastPeakRequests*peakMs*speed/durationMs(peak), mostPeakRequests)
	if peak = busiest(requests, max(int(count), leastPeakRequests)); len(peak) < len(requests) {
		s.notes = append(s.notes, fmt.Sprintf("The fleet is sized for the trace's busiest %d requests, which start %s in and span %s. The figures are theirs.",
			len(peak), timeText(peak[0].SentMs-requests[0].SentMs), timeText(durationMs(peak))))
		requests = append([]traffic.Request(nil), peak...)
		for i := range requests {
			requests[i].SentMs -= peak[0].SentMs
		}
		given.Trace = &traffic.Trace{Requests: requests, Notes: given.Trace.Notes}
	}
}

// traceRate is the requests a second of the goal's trace, if the last may end so long after it is sent.
func (s *Search) traceRate(lateMs float64) float64 {
	given := &s.goal.Scenario
	return 1000 * float64(len(given.Trace.Requests)) / (durationMs(given.Trace.Requests)/cmp.Or(given.TraceSpeed, 1) + lateMs)
}

// busiest returns up to so many requests in a row with the most work for their time.
func busiest(requests []traffic.Request, count int) (peak []traffic.Request) {
	count = min(count, len(requests))
	var sum, highest float64
	for i, r := range requests {
		if sum += work(r); i+1 < count {
			continue
		}
		window := requests[i+1-count : i+1]
		if pace := sum / durationMs(window); peak == nil || pace > highest {
			peak, highest = window, pace
		}
		sum -= work(window[0])
	}
	return peak
}
