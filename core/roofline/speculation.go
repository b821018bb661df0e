package roofline

import (
	"fmt"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// Speculation says what proposes tokens for a step to verify. The zero value is none.
type Speculation struct {
	Method      engine.Speculation
	DraftTokens int
	Drafter     *model.Model // nil for n-grams, which have no weights
}

// rows is how many a decode has in a step: its latest token and the drafts.
func (s *Speculation) rows() float64 { return float64(s.DraftTokens + 1) }

// Drafter is the deployment of the model that drafts, on the GPUs of the last
// pipeline stage. It reports false where there is none.
func (s *Spec) Drafter() (Spec, bool) {
	drafter := s.Speculation.Drafter
	if drafter == nil {
		return Spec{}, false
	}
	d := *s
	d.Model, d.Speculation, d.WhatIf.AttentionRank, d.Parallel.PP = drafter, Speculation{}, 0, 1
	if s.Speculation.Method != engine.MTP { // MTP layers are part of the model's own checkpoint.
		d.Weights = drafter.ServedWeights()
	}
	if drafter.Check(d.Parallel) != nil {
		d.Parallel.EP = 1
	}
	return d, true
}

// sharesKeys reports whether a family verifies a request's drafts in one pass
// over its cache, as though each draft brought more query heads.
func sharesKeys(f mfu.Family) bool { return f == mfu.AttentionDecode || f == mfu.MLADecode }

// verifyDrafts scales the decode kernels that cannot share their work in that
// way. A recurrent layer reads its state once and writes it after each token,
// since any draft may be the last that is accepted.
func (c *compiler) verifyDrafts(k *kernel) {
	if c.Speculation.DraftTokens == 0 || sharesKeys(k.op.Family) {
		return
	}
	plain, moves := k.work, (1+c.Speculation.rows())/2
	if k.op.Family == mfu.SparseDecode { // Each draft picks keys of its own.
		moves = c.Speculation.rows()
	}
	k.work = func(s *Step) (size, length float64) {
		size, length = plain(s)
		return size * moves, length
	}
}

// draftPasses is how many times the drafter runs. It reads prompts too, but
// proposes only where a request goes on to decode.
func (d *Deployment) draftPasses(s *Step) int {
	if s.Decodes == 0 {
		return 1
	}
	return d.Speculation.DraftTokens
}

// draftUs is the drafter's time in a step with the given counts. Its first pass
// covers every row that the model saw, and each later one a row for each decode.
func (d *Deployment) draftUs(s *Step, c counts) float64 {
	c[sequenceAxis] = s.Sequences()
	us := d.drafter.passUs(s, &c)
	if later := d.draftPasses(s) - 1; later > 0 {
		decodes := &d.drafter.step
		*decodes = Step{Decodes: s.Decodes, ContextTokens: s.ContextTokens, SharedTokens: s.SharedTokens}
		decodes.PeerTokens = min(s.PeerTokens/d.Speculation.rows(), s.Decodes*float64(d.Parallel.DP-1))
		d.drafter.count(decodes, &c)
		us += float64(later) * d.drafter.passUs(decodes, &c)
	}
	return us
}

// draftBound is what limits a drafter: reading its weights, unless it has prompts to read.
func draftBound(s Step) mfu.Bound {
	if s.Prefills > 0 {
		return mfu.ComputeBound
	}
	return mfu.MemoryBound
}

func (d *Deployment) draftRow(s Step, c counts) Kernel {
	us, passes := d.draftUs(&s, c), d.draftPasses(&s)
	return Kernel{
		Name: "Drafter", Part: DraftPart, Calls: passes, TotalMs: us / 1000,
		Shape: fmt.Sprintf("%d-layer model, %.0f requests", d.drafter.Model.Layers(), s.Sequences()),
		Point: mfu.Point{TimeUs: us / float64(passes), Bound: draftBound(s), Origin: mfu.Roofline},
	}
}
