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

// addRun counts the run that a replica began at startMs, before its tokens are handed out.
func (u *Usage) addRun(p *Replica, startMs float64) {
	var decodes, decoders, resumed, cacheBytes, prompting float64 // summed over the ranks
	for i := range p.ranks {
		r := &p.ranks[i]
		decodes += r.decodes
		decoders += r.decoders.count
		cacheBytes += r.decoderBytes + r.growthBytes*p.steps/2
		prompting += fast.Min(r.prefills, 1)
		heldBytes := r.heldBytes()
		if r.decodes > 0 {
			heldBytes += p.steps * r.growthBytes
			for _, c := range r.stalls.cohorts {
				u.addGaps(startMs+p.stepMs-c.lastTokenMs, c.count)
			}
			resumed += r.stalls.count
		}
		u.PeakCacheBytes = fast.Max(u.PeakCacheBytes, heldBytes)
	}
	steps, share := u.Weight*p.steps, 1/float64(len(p.ranks))
	runMs, s := steps*p.stepMs, &p.step
	u.BusyMs += runMs
	u.DecoderMs += share * runMs * decoders
	u.StalledMs += share * runMs * (decoders - decodes)
	u.CacheByteMs += share * runMs * cacheBytes
	if gaps := p.steps*decodes - resumed; gaps > 0 {
		u.addGaps(p.stepMs, gaps)
	}
	if decodes > 0 {
		u.decodes += steps * share * decodes
		u.decode.addDecodes(s, steps, (decodes-s.Decodes)*float64(p.DraftTokens+1))
	}
	if prompting > 0 {
		u.PrefillMs += runMs
		u.PromptMs += share * runMs * prompting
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
