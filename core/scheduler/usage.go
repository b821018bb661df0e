package scheduler

import (
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/internal/fast"
	"github.com/ridgepoint/ridgepoint/internal/histogram"
)

// Usage adds up the steps of some replicas. Times are summed over the replicas,
// and averaged over each one's ranks.
type Usage struct {
	// Weight is how many steps each one stands for.
	Weight float64
	Sums
	Gaps histogram.Histogram // between a job's steps, in ms, stalls included
}

// Sums is the part of [Usage] that is cheap to copy.
type Sums struct {
	BusyMs      float64
	PrefillMs   float64 // in steps with prefill work on any rank
	PromptMs    float64 // the same, for the ranks that have that work
	DecoderMs   float64 // times the jobs that have started
	StalledMs   float64 // times those of them that the step leaves out
	CacheByteMs float64 // times what those jobs hold

	PeakCacheBytes float64
	CacheFull      bool // a job waited, or was preempted, for want of cache
	SeqsFull       bool // a job waited because MaxSeqs were running

	decodes         float64 // of the mean rank, over the steps that have any
	decode, prefill stepSum
}

// Reset forgets the steps.
func (u *Usage) Reset() {
	u.Weight, u.Sums = 1, Sums{}
	u.Gaps.Reset()
}

func (u *Usage) addGaps(gapMs, count float64) { u.Gaps.Add(gapMs, u.Weight*count) }

func (u *Usage) addRun(p *Replica) {
	steps := u.Weight * p.steps
	runMs, share := steps*p.stepMs, 1/float64(len(p.ranks))
	u.BusyMs += runMs
	decodes := 0.0
	for i := range p.ranks {
		r := &p.ranks[i]
		decodes += share * r.step.Decodes
		u.DecoderMs += share * runMs * r.decoders.count
		u.StalledMs += share * runMs * (r.decoders.count - r.step.Decodes)
		u.CacheByteMs += share * runMs * (r.decoderBytes() + r.growthBytes()*p.steps/2)
		if r.step.Prefills > 0 {
			u.PromptMs += share * runMs
		}
	}
	s := &p.step
	if s.Decodes > 0 {
		u.decodes += steps * decodes
		u.decode.addDecodes(s, steps, float64(len(p.ranks))*decodes*float64(p.DraftTokens+1)-s.Decodes*float64(p.DraftTokens+1))
	}
	if s.Prefills > 0 {
		u.PrefillMs += runMs
		u.prefill.addDecodes(s, steps, s.PeerTokens)
		u.prefill.addPrefills(s, steps)
	}
}

// MeanBatch is the decodes of the mean rank, in a step that has any.
func (s *Sums) MeanBatch() float64 { return fast.Ratio(s.decodes, s.decode.steps) }

// DecodeStep is the mean decode work of a step that has any.
func (s *Sums) DecodeStep() roofline.Step { return s.decode.mean() }

// PrefillStep is the mean step that has prefill work.
func (s *Sums) PrefillStep() roofline.Step { return s.prefill.mean() }

// A stepSum holds sums where a step holds means.
type stepSum struct {
	roofline.Step
	steps float64
}

func (t *stepSum) addDecodes(s *roofline.Step, steps, peerTokens float64) {
	t.steps += steps
	t.SharedTokens = s.SharedTokens
	t.Decodes += steps * s.Decodes
	t.ContextTokens += steps * s.Decodes * s.ContextTokens
	t.WindowedTokens += steps * s.Decodes * s.WindowedTokens
	t.PeerTokens += steps * peerTokens
}

func (t *stepSum) addPrefills(s *roofline.Step, steps float64) {
	t.Prefills += steps * s.Prefills
	t.PrefillTokens += steps * s.PrefillTokens
	t.AttendedTokens += steps * s.PrefillTokens * s.AttendedTokens
	t.PeerPrefills += steps * s.PeerPrefills
}

func (t *stepSum) mean() roofline.Step {
	return roofline.Step{
		Decodes: fast.Ratio(t.Decodes, t.steps), SharedTokens: t.SharedTokens,
		ContextTokens: fast.Ratio(t.ContextTokens, t.Decodes), WindowedTokens: fast.Ratio(t.WindowedTokens, t.Decodes),
		Prefills: fast.Ratio(t.Prefills, t.steps), PrefillTokens: fast.Ratio(t.PrefillTokens, t.steps),
		AttendedTokens: fast.Ratio(t.AttendedTokens, t.PrefillTokens),
		PeerTokens:     fast.Ratio(t.PeerTokens, t.steps), PeerPrefills: fast.Ratio(t.PeerPrefills, t.steps),
	}
}
