package calc

import (
	"math"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/roofline"
)

// memoryError is the share of a GPU's memory by which its predicted use may be off.
const memoryError = 0.02

// Fits reports whether the scenario is valid and its engine would start. It is
// much cheaper than a prediction.
func (c *Calculator) Fits(s Scenario) bool {
	u, err := c.resolve(s)
	return err == nil && u.starts()
}

// Advisable is [Calculator.Fits] for a layout that is to be recommended: it also
// has memory to spare, and the engine is not doubted to split the model so.
func (c *Calculator) Advisable(s Scenario) bool {
	u, err := c.resolve(s)
	return err == nil && u.starts() && u.advisable() && (u.prefill == nil || u.prefill.advisable())
}

func (u *setup) advisable() bool {
	w := u.spec.Worker()
	aboutSplit := func(r *engine.Refusal) bool {
		return slices.Contains(r.Fields, "tp") || slices.Contains(r.Fields, "pp")
	}
	return !u.barelyFits() && !u.overcommits() && !slices.ContainsFunc(u.spec.Engine.Doubts(&w), aboutSplit)
}

// An obstacle keeps a pool from starting: the engine's refusal or, without one, too little memory.
type obstacle struct {
	pool    *setup // nil if there is no obstacle
	refusal *engine.Refusal
}

func (o obstacle) same(other obstacle) bool {
	return o.pool.role == other.pool.role && o.refusal == other.refusal
}

func (u *setup) obstacle() obstacle {
	for _, pool := range [...]*setup{u, u.prefill} {
		if pool == nil {
			break
		}
		w := pool.spec.Worker()
		if refusal := pool.spec.Engine.Refuses(&w); refusal != nil {
			return obstacle{pool, refusal}
		}
		if _, spareGiB := pool.spare(); spareGiB < 0 {
			return obstacle{pool: pool}
		}
	}
	return obstacle{}
}

// starts reports whether every pool's engine accepts its settings, and has room for one longest sequence.
func (u *setup) starts() bool { return u.obstacle().pool == nil }

// spare finds the pipeline stage that has the least memory to spare as the engine starts.
func (u *setup) spare() (m *roofline.Memory, gib float64) {
	u.memory()
	gib = math.Inf(1)
	for i := range u.stages {
		if own := u.stages[i].SpareGiB(u.MaxModelLen); own < gib {
			m, gib = &u.stages[i], own
		}
	}
	return m, gib
}

// barelyFits reports whether an error in the weights or the overheads could leave no room for a sequence.
func (u *setup) barelyFits() bool {
	_, m := u.memory()
	return !surelyHolds(m, u.MaxModelLen)
}

// overcommits reports whether the memory share clearly takes what a full step needs outside it.
func (u *setup) overcommits() bool {
	_, m := u.memory()
	return u.MemoryUtilization > u.spec.Engine.HighestUtilization(m.Footprint)+memoryError
}

func surelyHolds(m *roofline.Memory, tokens int) bool {
	return m.CacheGiB+m.StatesGiB-m.CheckedBytes(tokens)/roofline.GiB >= memoryError*m.TotalGiB
}

// checkStart returns why the engine would not start, with the ways out, or warns of what is in doubt.
func (c *Calculator) checkStart(s Scenario, u *setup) error {
	o := u.obstacle()
	if o.pool == nil {
		u.warnOfDoubts()
		if u.barelyFits() || u.prefill != nil && u.prefill.barelyFits() {
			u.warn("It only just fits: the memory left over is within our error of %g%%, so the engine may not start.", 100*memoryError)
		}
		return nil
	}
	err, works, otherwise := o.pool.shortfall(&s), "fits", "choose a larger GPU, a smaller model or shorter requests"
	if r := o.refusal; r != nil {
		err = fieldErrorf(r.Fields[0], "%s %s (%s)", o.pool.spec.Engine.Name, r.Reason, r.Source)
		works, otherwise = "starts", "change "+strings.Join(r.Fields, " or ")
	}
	if o.pool.role == engine.Prefill {
		err.Field, err.Message = prefillField(err.Field), "in the prefill pool, "+err.Message
	}
	if err.Fixes = (&mender{c, mostTries}).fixes(&s, o, 0); len(err.Fixes) == 0 {
		err.Message += "; " + otherwise
		return err
	}
	ways := make([]string, len(err.Fixes))
	for i, fix := range err.Fixes {
		ways[i] = fix.String()
	}
	err.Message += "; it " + works + " with " + strings.Join(ways, ", or ")
	return err
}

// shortfall words what does not fit.
func (u *setup) shortfall(given *Scenario) (err *FieldError) {
	m, spareGiB := u.spare()
	poolGiB, sequenceGiB := m.CacheGiB+m.StatesGiB, m.CheckedBytes(u.MaxModelLen)/roofline.GiB
	switch {
	case poolGiB <= 0:
		err = fieldErrorf("tp", "the model does not fit: its weights need %.1f GiB on each GPU, and the engine leaves them %.1f GiB",
			m.WeightsGiB, max(m.WeightsGiB+poolGiB, 0))
	case u.MaxSeqs > m.MostSeqs() && sequenceGiB < poolGiB:
		err = fieldErrorf("max_seqs", "the recurrent states of %d requests do not fit: %s has room for %d", u.MaxSeqs, u.spec.Engine.Name, m.MostSeqs())
	default:
		err = fieldErrorf("input_tokens", "one sequence of %d tokens does not fit: it needs %.2f GiB of KV cache on each GPU, and %.2f GiB is left",
			u.MaxModelLen, m.CacheGiB-spareGiB, max(m.CacheGiB, 0))
		if w := u.workload(); given.MaxModelLen > 0 || u.Trace != nil || w.HasTail() || w.Converses() {
			err.Field = "max_model_len"
		}
	}
	if -spareGiB < memoryError*m.TotalGiB {
		err.Message += ", a miss that is within our error of 2% of the GPU's memory"
	}
	return err
}

func prefillField(field string) string {
	if slices.Contains(poolFields, field) {
		return prefillPrefix + field
	}
	return field
}
