package calc

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/core/uncertainty"
)

// HasServingRuns reports whether any engine has published runs on a GPU with these figures.
func HasServingRuns(g gpu.GPU) bool { return uncertainty.Published().HasRuns(&g, "") }

// A kind is all that the published runs near a scenario depend on, but for its sizes.
type kind struct {
	model  *model.Model
	tables *mfu.Tables // of the GPU
	traits uncertainty.Traits
}

// evidence is what has been measured near a kind.
type evidence struct {
	uncertainty.Vicinity
	traits  uncertainty.Traits
	hasRuns bool // of its engine on its GPU
}

func (c *Calculator) evidenceFor(u *setup) *evidence {
	traits := uncertainty.Traits{
		Engine: u.Engine, Weights: u.Weights,
		DataParallel: u.DP > 1, Pipelined: u.PP > 1, Disaggregated: u.PrefillReplicas > 0, Speculative: u.Speculation != "",
	}
	found, _ := c.evidence.get(kind{u.spec.Model, u.spec.Tables, traits}, func(kind) (*evidence, error) {
		published := uncertainty.Published()
		traits.Architecture = uncertainty.ArchitectureOf(u.spec.Model)
		return &evidence{published.Vicinity(&u.gpu, &traits), traits, published.HasRuns(&u.gpu, u.Engine)}, nil
	})
	return found
}

// asCase describes a result for the judging of its errors.
func (e *estimate) asCase(r *Result) uncertainty.Case {
	c := uncertainty.Case{
		GPU: e.gpu, Traits: e.evidence.traits,
		Sizes:     uncertainty.Sizes{GPUs: float64(e.Parallel().GPUs()), Batch: r.MeanBatch, InputTokens: float64(e.InputTokens)},
		Datasheet: !e.gpu.Measured(), CacheFull: r.KVFull, QueuedShare: r.QueueMs / r.TTFTMs,
		AcceptanceReach: e.acceptanceReach, Conversations: e.Turns > 1,
	}
	if r.MaxRate > 0 {
		c.Utilization = e.Rate / r.MaxRate
	}
	return c
}

// likeCases says in words what a range rests on.
func (e *estimate) likeCases(around *uncertainty.Surroundings) string {
	text := "runs far from this set-up"
	switch {
	case !e.evidence.hasRuns:
		text = "runs on other GPUs or engines"
	case around.Distance < uncertainty.Near:
		text = "runs near this set-up"
	case around.Distance < 2*uncertainty.Near:
		text = "runs of similar set-ups"
	}
	if e.Turns > 1 {
		text += "; no measured run has conversations"
	}
	return text
}

// addRanges sets the ranges of a result whose other figures are in place.
func (e *estimate) addRanges(r *Result) {
	c := e.asCase(r)
	around := e.evidence.Around(c.Sizes)
	r.LikeCases = e.likeCases(&around)
	var reaches [uncertainty.Latencies]uncertainty.Reach
	for latency, metric := range [...]string{uncertainty.TTFT: "ttft_ms", uncertainty.TPOT: "tpot_ms", uncertainty.E2E: "e2e_ms"} {
		reach := uncertainty.Fitted().Reach(&c, &around, uncertainty.Latency(latency))
		reaches[latency].Below, reaches[latency].Above = e.calibratedReach(metric, reach.Below, reach.Above)
	}
	r.SetRanges(reaches, e.rhythms())
	e.noteRhythms()
	if c.Conversations {
		e.note("No measured run has conversations, so the range is widened by an assumed error.")
	}
}

// SetRanges gives the latencies other ranges, for testing how they are made.
func (r *Result) SetRanges(reaches [uncertainty.Latencies]uncertainty.Reach, rhythms Rhythms) {
	span := func(latency uncertainty.Latency, ms float64) (lowMs, highMs float64) {
		return ms * math.Exp(-reaches[latency].Below), ms * math.Exp(reaches[latency].Above)
	}
	r.TTFTLowMs, r.TTFTHighMs = span(uncertainty.TTFT, r.TTFTMs)
	r.TPOTLowMs, r.TPOTHighMs = span(uncertainty.TPOT, r.TPOTMs)
	r.E2ELowMs, r.E2EHighMs = span(uncertainty.E2E, r.E2EMs)
	rhythms.hold(r)
	rhythms.order(r)
}
