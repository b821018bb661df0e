package traffic

import (
	"cmp"
	"math"
	"sync"
)

// A Trace is a log of requests, in the order that they were sent. It has at
// least one, and does not change once it is in use.
type Trace struct {
	Requests []Request
	Notes    []string // what was assumed or left out as it was read

	once   sync.Once
	totals totals
}

type totals struct {
	inputTokens, outputTokens, longestTokens int
	converses                                bool
}

func (t *Trace) summary() *totals {
	t.once.Do(func() {
		for _, r := range t.Requests {
			t.totals.inputTokens += r.InputTokens
			t.totals.outputTokens += r.OutputTokens
			t.totals.longestTokens = max(t.totals.longestTokens, r.InputTokens+r.OutputTokens)
			t.totals.converses = t.totals.converses || r.Conversation != 0
		}
	})
	return &t.totals
}

// MeanTokens is the mean prompt and the mean answer, rounded.
func (t *Trace) MeanTokens() (input, output int) {
	sum, count := t.summary(), len(t.Requests)
	return max((sum.inputTokens+count/2)/count, 1), max((sum.outputTokens+count/2)/count, 1)
}

// Converses reports whether any request belongs to a conversation.
func (t *Trace) Converses() bool { return t.summary().converses }

// SpanMs is the time from the first request to the last.
func (t *Trace) SpanMs() float64 { return t.Requests[len(t.Requests)-1].SentMs - t.Requests[0].SentMs }

// A Playback is the [Source] of a trace. It sends each request at its logged
// time, whether or not the answer before it has ended.
type Playback struct {
	requests    []Request
	next        int
	speed       float64
	share       float64
	limitTokens int
	numbers     map[int]int // of the conversations so far
}

// Play starts a workload's trace, of which it sends about the given share. A
// conversation is sent whole or not at all, and the first request always is.
func Play(w Workload, share float64) *Playback {
	return &Playback{
		requests: w.Trace.Requests, speed: cmp.Or(w.TraceSpeed, 1), share: share, limitTokens: w.LimitTokens,
		numbers: map[int]int{},
	}
}

// Progress is the share of the trace that has passed.
func (p *Playback) Progress() float64 { return float64(p.next) / float64(len(p.requests)) }

// NextMs implements [Source].
func (p *Playback) NextMs() float64 {
	if p.next == len(p.requests) {
		return math.Inf(1)
	}
	return (p.requests[p.next].SentMs - p.requests[0].SentMs) / p.speed
}

// Next implements [Source].
func (p *Playback) Next(r *Request) {
	*r = p.requests[p.next]
	r.SentMs = p.NextMs()
	r.InputTokens, r.OutputTokens = max(r.InputTokens, 1), max(r.OutputTokens, 1)
	r.CachedTokens = min(r.CachedTokens, r.InputTokens)
	if logged := r.Conversation; logged != 0 {
		if r.Conversation, r.Returns = p.numbers[logged]; !r.Returns {
			r.Conversation = len(p.numbers) + 1
			p.numbers[logged] = r.Conversation
		}
	}
	r.cut(p.limitTokens)
	for p.next++; p.next < len(p.requests) && !p.sends(p.next); {
		p.next++
	}
}

// sends picks at random, since every n-th request would come too evenly.
func (p *Playback) sends(i int) bool {
	if p.share >= 1 {
		return true
	}
	x := uint64(cmp.Or(p.requests[i].Conversation, -i)) * 0x9e3779b97f4a7c15 // the mixer of SplitMix64
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return float64(x>>11) < p.share*(1<<53)
}

// Done implements [Source].
func (*Playback) Done(*Request, float64) {}
