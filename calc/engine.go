package calc

import (
	"cmp"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/roofline"
)

// startEngine finds the engine's rules, and the limits that it would start with.
func (u *setup) startEngine() error {
	e, err := engine.Lookup(u.Engine, u.EngineVersion)
	if err != nil {
		return Blame("engine_version", err)
	}
	w := u.spec.Worker()
	w.KVCache = cmp.Or(u.KVCache, engine.AutoCache(&w))
	if u.KVCache == "" && w.KVCache != gpu.BF16 && w.KVCache != gpu.FP32 {
		u.note("The KV cache is in %s, as the checkpoint declares.", w.KVCache)
	}
	u.KVCache, u.spec.KVCache, u.spec.Engine = w.KVCache, w.KVCache, e.For(&w)
	u.limits = e.Defaults(engine.Limits{MaxBatchTokens: u.MaxBatchTokens, MaxSeqs: u.MaxSeqs, MemoryUtilization: u.MemoryUtilization}, &w)
	if w.Recurrent() {
		u.fitStates(u.MaxSeqs > 0)
	}
	if u.role != engine.Decode && !u.spec.Engine.ReusesPrefixes(&w) && (u.CachedTokens > 0 || u.Turns > 1) {
		u.warn("This release of %s keeps no prefixes of a model with recurrent layers unless it is told to, so every prompt is computed in full.", e.Name)
		u.CachedTokens = 0
	}
	u.MaxBatchTokens, u.MaxSeqs, u.MemoryUtilization = u.limits.MaxBatchTokens, u.limits.MaxSeqs, u.limits.MemoryUtilization
	u.spec.MaxBatchTokens = e.StepTokens(u.limits, &w)
	if e.StreamInterval > 0 && !u.Offline && u.role != engine.Prefill {
		if u.StreamInterval == 0 && e.StreamInterval > 1 {
			u.note("Tokens are streamed %d at a time, as the launch command sets. Left alone, %s streams each, which slows large batches: set stream_interval to 1 for that.", e.StreamInterval, e.Name)
		}
		u.StreamInterval = cmp.Or(u.StreamInterval, e.StreamInterval)
		u.spec.StreamInterval = u.StreamInterval
	} else if u.StreamInterval > 0 && u.role != engine.Prefill {
		u.note("The stream interval changes nothing here: no step of this engine waits for tokens to be streamed.")
	}
	return nil
}

// fitStates lowers the running limit to the recurrent states that there is room for.
func (u *setup) fitStates(given bool) {
	asked, fitting := u.limits.MaxSeqs, u.seqsThatFit(given)
	if fitting == asked {
		return
	}
	u.limits.MaxSeqs, u.stages = fitting, nil
	if name := u.spec.Engine.Name; given {
		u.warn("%s runs at most %d requests at once, not %d: it has room for no more recurrent states.", name, fitting, asked)
	} else {
		u.note("The running limit is %d, not %s's usual %d, since each request needs room for its recurrent state.", fitting, name, asked)
	}
}

func (u *setup) seqsThatFit(given bool) int {
	seqs := u.limits.MaxSeqs
	u.memory()
	for i := range u.stages {
		seqs = min(seqs, u.stages[i].SeqsThatFit(given, u.MaxModelLen))
	}
	return seqs
}

// memory sizes the first pipeline stage, and the one whose cache fills first.
func (u *setup) memory() (first, tightest *roofline.Memory) {
	if u.stages == nil {
		u.stages = u.spec.Memory(u.limits)
	}
	tightest = &u.stages[0]
	for i := range u.stages {
		if m := &u.stages[i]; m.CapacityTokens(u.MaxModelLen) < tightest.CapacityTokens(u.MaxModelLen) {
			tightest = m
		}
	}
	return &u.stages[0], tightest
}

// warnOfDoubts says where the engine may not do as predicted, though it is not known to fail.
func (u *setup) warnOfDoubts() {
	e, w := &u.spec.Engine, u.spec.Worker()
	for _, doubt := range e.Doubts(&w) {
		u.warn("%s %s (%s).", e.Name, doubt.Reason, doubt.Source)
	}
	if u.overcommits() {
		u.warn("A memory share of %g leaves %s too little for what the share does not cover, so it may run out of memory. Lower it, or the step budget.",
			u.MemoryUtilization, e.Name)
	}
	if u.OffloadGiB > 0 && u.gpu.UnifiedMemory {
		u.warn("The %s shares its memory with the host, so there is no other to offload the cache to.", u.gpu.Name)
	}
}

// A Pool is the replicas of one role, as their engine is started.
type Pool struct {
	// Scenario has its defaults filled in, and describes this pool by the fields without a prefix.
	Scenario Scenario
	Worker   engine.Worker
	Engine   engine.Engine
	Memory   roofline.Memory // of the GPU whose cache fills first
}

// SurelyHolds reports whether the engine would start with sequences of so many
// tokens, even if its memory is off by our error.
func (p *Pool) SurelyHolds(tokens int) bool {
	return p.Memory.SpareGiB(tokens) >= 0 && surelyHolds(&p.Memory, tokens)
}

// Pools returns the scenario's pools, prefill first, or the error that [Calculator.Predict] would.
func (c *Calculator) Pools(s Scenario) ([]Pool, error) {
	u, err := c.resolve(s)
	if err == nil {
		err = c.checkStart(s, u)
	}
	if err != nil {
		return nil, err
	}
	var pools []Pool
	for _, p := range [...]*setup{u.prefill, u} {
		if p != nil {
			_, tightest := p.memory()
			pools = append(pools, Pool{p.DecodePool(), p.spec.Worker(), p.spec.Engine, *tightest})
		}
	}
	return pools, nil
}
