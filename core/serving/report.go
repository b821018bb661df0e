package serving

import (
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/core/traffic"
	"github.com/ridgepoint/ridgepoint/internal/histogram"
)

// Report is what a benchmark of the workload would print, and why.
type Report struct {
	TTFT, TPOT, E2E Latency // over requests
	ITL             Latency // the gaps between a request's steps, stalls included
	E2EMaxMs        float64
	Wait            Wait    // the parts of the mean TTFT
	FirstTTFTMs     float64 // of a lone first request to a new cluster, if that has a set-up time

	// Lowest and Highest bound the means over the rhythms that users can keep.
	// They are zero where the load has one steady state.
	Lowest, Highest Means

	Requests            int // how many the figures cover
	DurationMs          float64
	RequestsPerS        float64
	InputTPS, OutputTPS float64

	// MaxRatePerS is the most that an open loop can ask of the cluster. Past it
	// the queue grows for as long as requests come.
	MaxRatePerS float64
	Overloaded  bool

	CacheHitRate float64 // the share of prompt tokens that were not computed
	// LostHistory is the share of returning conversations' histories that had to be computed again.
	LostHistory float64
	CutShare    float64 // of the requests, at the context limit

	Decode       roofline.Step // the mean decode work of a step that has any
	Prefill      roofline.Step // the mean step that has prefill work, in the pool that does it
	MeanBatch    float64       // decodes of the mean rank
	PrefillShare float64       // of the GPUs' busy time, spent in steps with prefill work
	StalledShare float64       // of the answers' time, spent waiting while prompts ran alone
	Busy         Busy

	PeakCacheBytes float64
	Preemptions    int
	CacheFull      bool // a request waited, or was preempted, for want of cache
	SeqsFull       bool // a request waited because MaxSeqs were running

	Distributions Distributions // if the [Replayer] is Detailed
	Timeline      []Period      // of a trace, likewise
}

// Latency summarises one latency over the requests, or over the tokens.
type Latency struct {
	MeanMs, P50Ms, P90Ms, P95Ms, P99Ms float64
}

func latencyOf(h *histogram.Histogram) Latency {
	ms := []float64{0.5, 0.9, 0.95, 0.99}
	meanMs := h.Summary(ms)
	return Latency{meanMs, ms[0], ms[1], ms[2], ms[3]}
}

// Means holds the mean of each latency.
type Means struct{ TTFTMs, TPOTMs, E2EMs float64 }

// Wait divides the time to the first token.
type Wait struct{ FrontEndMs, QueueMs, ReloadMs, PrefillMs, TransferMs float64 }

// Busy is how much of each part's capacity is in use, from 0 to 1. A decoder
// steps all the time, so its capacity is its cache or its running limit; see [Cluster.DecodeBusy].
type Busy struct{ FrontEnd, Prefill, Link, Decode float64 }

// A Bin is the share of the requests that lie from Low up to High.
type Bin = histogram.Bin

// Distributions shows how the requests' lengths and latencies are spread.
type Distributions struct {
	InputTokens, OutputTokens, TTFTMs, TPOTMs, E2EMs []Bin
}

// A Period is the requests of a trace that were sent in one stretch of time,
// and their mean latencies.
type Period struct {
	StartMs, EndMs, RequestsPerS float64
	Means
}

// setRate replaces the rates of a finite stretch, whose ends cut through
// requests, by the long-run ones.
func (r *Report) setRate(requestsPerS float64, w *traffic.Workload) {
	r.scale(requestsPerS / r.RequestsPerS)
	if r.CutShare == 0 { // A short stretch misses the stated mean by a little.
		r.OutputTPS = requestsPerS * float64(w.Output.Mean)
	}
	r.RequestsPerS = requestsPerS
	r.DurationMs = 1000 * float64(r.Requests) / requestsPerS
}

func (r *Report) scale(by float64) {
	r.RequestsPerS, r.InputTPS, r.OutputTPS = by*r.RequestsPerS, by*r.InputTPS, by*r.OutputTPS
}

// standFor scales the report on a sample up to so many requests, and returns by how much.
func (r *Report) standFor(requests int) (by float64) {
	by = float64(requests) / float64(r.Requests)
	r.scale(by)
	r.Requests, r.Preemptions = requests, int(by*float64(r.Preemptions))
	return by
}

// delay adds the same wait in the queue to every request.
func (r *Report) delay(ms float64) {
	for _, l := range []*Latency{&r.TTFT, &r.E2E} {
		*l = Latency{l.MeanMs + ms, l.P50Ms + ms, l.P90Ms + ms, l.P95Ms + ms, l.P99Ms + ms}
	}
	for _, bins := range [][]Bin{r.Distributions.TTFTMs, r.Distributions.E2EMs} {
		for i := range bins {
			bins[i].Low += ms
			bins[i].High += ms
		}
	}
	r.E2EMaxMs += ms
	r.Wait.QueueMs += ms
}
