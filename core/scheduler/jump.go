package scheduler

import (
	"math"

	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// A run is costed at its middle, which is exact while a step's time is linear
// in the context. Decode stays close to that by growing the context by at most
// this share, plus a few tokens.
const (
	maxJumpGrowth = 0.5
	minJumpTokens = 512
)

// startRun starts up to so many like steps, and no more than come before an arrival.
func (p *Replica) startRun(steps, arrivalMs float64) {
	if p.idle || p.replan {
		steps = 1
	}
	if steps >= 2 && p.decodeMs > 0 { // A good guess saves costing the run twice.
		steps = fast.Min(steps, p.stepsUntil(arrivalMs, p.decodeMs))
	}
	p.cost(fast.Max(math.Floor(steps), 1))
	if p.steps > 1 && arrivalMs < p.nextMs {
		p.interrupt(arrivalMs)
	}
}

// stepsUntil counts the steps that run before one that is planned after atMs.
func (p *Replica) stepsUntil(atMs, stepMs float64) float64 {
	steps := math.Ceil((atMs - p.nowMs) / stepMs)
	if p.Async {
		steps++
	}
	return fast.Max(steps, 1)
}

// cost times a run of so many steps. Ranks wait for each other, so the step that
// it times has the most of each kind of work that any rank has.
func (p *Replica) cost(steps float64) {
	middle := (steps - 1) / 2
	grown, rowsEach := middle*p.AcceptedTokens, float64(p.DraftTokens+1)
	s := &p.step // Field by field, since WebAssembly is slow to clear or copy a whole struct.
	s.Decodes, s.ContextTokens, s.WindowedTokens, s.Prefills, s.PrefillTokens, s.AttendedTokens = 0, 0, 0, 0, 0, 0
	s.Cold, s.SharedTokens = p.idle, float64(p.Cache.SharedTokens)
	var rows, prefills, reloadMs float64
	for i := range p.ranks {
		r := &p.ranks[i]
		if d := &r.decoders; r.decodes > 0 {
			s.Decodes = fast.Max(s.Decodes, d.count)
			s.ContextTokens = fast.Max(s.ContextTokens, d.contextTokens+grown*d.count)
			s.WindowedTokens = fast.Max(s.WindowedTokens, d.windowedTokens+grown*d.belowWindow)
			rows += d.count * rowsEach
		}
		if tokens := r.prefillTokens; tokens > 0 {
			s.Prefills = fast.Max(s.Prefills, r.prefills)
			s.PrefillTokens = fast.Max(s.PrefillTokens, tokens)
			s.AttendedTokens = fast.Max(s.AttendedTokens, r.attendedPairs+middle*tokens*tokens)
			rows, prefills, reloadMs = rows+tokens, prefills+r.prefills, fast.Max(reloadMs, r.reloadMs)
		}
	}
	if s.Decodes > 0 {
		s.ContextTokens /= s.Decodes
		s.WindowedTokens /= s.Decodes
	}
	if s.Prefills > 0 {
		s.AttendedTokens /= s.PrefillTokens
	}
	if len(p.ranks) > 1 {
		s.PeerTokens, s.PeerPrefills = fast.Max(rows-s.Decodes*rowsEach-s.PrefillTokens, 0), prefills-s.Prefills
	}
	p.steps, p.stepMs = steps, p.StepMs(*s)+reloadMs
	p.nextMs = p.nowMs + steps*p.stepMs
	if s.Prefills == 0 {
		p.decodeMs = p.stepMs
	}
}
