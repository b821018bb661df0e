package serving

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/internal/fast"
	"github.com/ridgepoint/ridgepoint/internal/histogram"
)

// A tally gathers a report on the requests that are sent while it is open, and
// on the steps from then on. It goes by the order of sending, since the order of
// finishing would favour short answers.
type tally struct {
	counts
	decode, prefill scheduler.Usage
	ttft, tpot, e2e histogram.Histogram
	input, output   histogram.Histogram // only if it is detailed
}

type counts struct {
	from, to int // the indices of the requests that it covers
	pending  int // of those, sent and not finished
	detailed bool
	openedMs float64
	stretch  stretch
	timeline timeline

	requests, inputTokens, outputTokens, hitTokens float64
	historyTokens, lostTokens, cut, preemptions    float64
	wait                                           Wait
	stretchMs                                      float64 // the end-to-end times of the stretch
	slowestMs                                      float64
	frontEndMs, sendMs, receiveMs                  float64 // of work
}

// A stretch of requests stands for others too, which are skipped.
type stretch struct {
	from, to int
	each     float64 // skipped for each one in the stretch
	lateMs   float64 // the queue that all the skipped ones would add
}

// of says how many requests the i-th stands for, and how much later it would be served.
func (s *stretch) of(i int) (weight, lateMs float64) {
	switch {
	case i < s.from:
		return 1, 0
	case i < s.to:
		return 1 + s.each, s.lateMs * (float64(i-s.from) + 0.5) / float64(s.to-s.from)
	default:
		return 1, s.lateMs
	}
}

func (t *tally) reset() {
	t.counts = counts{}
	t.decode.Reset()
	t.prefill.Reset()
	t.ttft.Reset()
	t.tpot.Reset()
	t.e2e.Reset()
	t.input.Reset()
	t.output.Reset()
}

// open starts the report, on the next so many requests.
func (s *simulation) open(requests int, detailed bool) {
	t := &s.tally
	t.from, t.to, t.openedMs, t.detailed = s.sent, s.sent+requests, s.nowMs, detailed
	for i := range s.replicas {
		if s.replicas[i].Usage = &t.decode; i >= s.Decode.Replicas {
			s.replicas[i].Usage = &t.prefill
		}
	}
}

func (t *tally) covers(f *flight) bool { return t.from <= f.index && f.index < t.to }

func (t *tally) send(f *flight, frontEndMs float64) {
	weight, _ := t.stretch.of(f.index)
	t.frontEndMs += weight * frontEndMs
	if t.covers(f) {
		t.pending++
	}
}

func (t *tally) transfer(sendMs, receiveMs float64) {
	if t.to > 0 {
		t.sendMs += t.decode.Weight * sendMs
		t.receiveMs += t.decode.Weight * receiveMs
	}
}

// finish counts a request that it covers, with its jobs in the two pools.
func (t *tally) finish(f *flight, p, decode *scheduler.Job, endMs float64) {
	t.pending--
	weight, lateMs := t.stretch.of(f.index)
	firstMs := decode.FirstTokenMs
	latency := Means{TTFTMs: firstMs - f.SentMs + lateMs, E2EMs: endMs - f.SentMs + lateMs}
	t.ttft.Add(latency.TTFTMs, weight)
	t.e2e.Add(latency.E2EMs, weight)
	if f.OutputTokens > 1 {
		latency.TPOTMs = (endMs - firstMs) / float64(f.OutputTokens-1)
		t.tpot.Add(latency.TPOTMs, weight)
	}
	if weight > 1 {
		t.stretchMs += latency.E2EMs
	}
	t.slowestMs = fast.Max(t.slowestMs, latency.E2EMs)
	t.wait.FrontEndMs += weight * f.frontEndMs
	t.wait.ReloadMs += weight * p.ReloadMs
	t.wait.PrefillMs += weight * (p.FirstTokenMs - p.AdmittedMs - p.ReloadMs)
	t.wait.TransferMs += weight * f.transferMs

	t.requests += weight
	t.inputTokens += weight * float64(f.InputTokens)
	t.outputTokens += weight * float64(f.OutputTokens)
	t.hitTokens += weight * float64(p.HitTokens)
	t.preemptions += weight * float64(decode.Preemptions)
	if f.Returns {
		history := min(f.CachedTokens, f.InputTokens-1)
		if p != decode { // A prefill pool never saw the last answer, which is on average as long as this one.
			history -= f.OutputTokens
		}
		t.historyTokens += weight * float64(history)
		t.lostTokens += weight * float64(history-p.HitTokens)
	}
	if f.Cut {
		t.cut += weight
	}
	if t.detailed {
		t.input.Add(float64(f.InputTokens), weight)
		t.output.Add(float64(f.OutputTokens), weight)
		t.timeline.add(f.SentMs, latency)
	}
}

// report sums up a tally that has been open for so long.
func (s *simulation) report(durationMs float64) Report {
	t := &s.tally
	decode, prefill := &t.decode.Sums, &t.decode.Sums
	busyMs := decode.BusyMs * float64(s.Decode.Ranks)
	if s.disaggregated() {
		prefill = &t.prefill.Sums
		busyMs += prefill.BusyMs * float64(s.Prefill.Ranks)
	}
	r := Report{
		TTFT: latencyOf(&t.ttft), TPOT: latencyOf(&t.tpot), E2E: latencyOf(&t.e2e), ITL: latencyOf(&t.decode.Gaps),
		E2EMaxMs: t.slowestMs,
		Requests: int(math.Round(t.requests)), Preemptions: int(math.Round(t.preemptions)), DurationMs: durationMs,
		RequestsPerS: 1000 * t.requests / durationMs, InputTPS: 1000 * t.inputTokens / durationMs, OutputTPS: 1000 * t.outputTokens / durationMs,
		CacheHitRate: t.hitTokens / t.inputTokens, LostHistory: max(t.lostTokens, 0) / max(t.historyTokens, t.lostTokens, 1), CutShare: t.cut / t.requests,

		Decode: decode.DecodeStep(), Prefill: prefill.PrefillStep(), MeanBatch: decode.MeanBatch(),
		PrefillShare: fast.Ratio(prefill.PrefillMs*float64(s.Entry().Ranks), busyMs), StalledShare: fast.Ratio(decode.StalledMs, decode.DecoderMs),
		Busy:           s.busy(durationMs),
		PeakCacheBytes: decode.PeakCacheBytes, CacheFull: decode.CacheFull, SeqsFull: decode.SeqsFull,
	}
	w := Wait{FrontEndMs: t.wait.FrontEndMs / t.requests, ReloadMs: t.wait.ReloadMs / t.requests}
	w.PrefillMs, w.TransferMs = t.wait.PrefillMs/t.requests, t.wait.TransferMs/t.requests
	w.QueueMs = max(r.TTFT.MeanMs-w.FrontEndMs-w.ReloadMs-w.PrefillMs-w.TransferMs, 0)
	r.Wait = w
	if t.detailed {
		const bins = 32
		r.Distributions = Distributions{t.input.Bins(bins), t.output.Bins(bins), t.ttft.Bins(bins), t.tpot.Bins(bins), t.e2e.Bins(bins)}
	}
	return r
}

func (s *simulation) busy(durationMs float64) Busy {
	t, d := &s.tally, &s.Decode
	share := func(ms float64, count int) float64 { return min(fast.Ratio(ms, durationMs*float64(count)), 1) }
	return Busy{
		FrontEnd: share(t.frontEndMs, s.Entry().ranks()),
		Prefill:  share(t.prefill.PromptMs, s.Prefill.Replicas),
		Link:     max(share(t.sendMs, s.Prefill.ranks()), share(t.receiveMs, d.ranks())),
		Decode:   share(max(t.decode.CacheByteMs/max(d.Cache.Bytes, 1), t.decode.DecoderMs/float64(d.MaxSeqs), t.decode.PrefillMs), d.Replicas),
	}
}
