package engine

import (
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// A Worker is what one replica of an engine is started with, apart from its [Limits].
type Worker struct {
	Model            *model.Model
	GPU              gpu.GPU
	Parallel         model.Parallel // every degree at least 1, and valid for the model
	Weights, KVCache gpu.Precision
	Role             Role
	Offline          bool
	Speculation      Speculation // empty without
	DraftTokens      int
}

// Recurrent reports whether some layers keep a state in place of a cache.
func (w *Worker) Recurrent() bool { return slices.ContainsFunc(w.Model.Groups, recurrent) }

func recurrent(g model.Group) bool { return g.DeltaNet != nil || g.Mamba != nil }

func (w *Worker) latent() bool {
	return slices.ContainsFunc(w.Model.Groups, func(g model.Group) bool { return g.Latent != nil })
}

func (w *Worker) isType(types ...string) bool { return slices.Contains(types, w.Model.Type) }

// AllToAll reports whether tokens travel only to the GPUs of their experts.
// Otherwise attention ranks gather each other's tokens.
func (w *Worker) AllToAll() bool { return w.Parallel.DP > 1 && w.Parallel.EP == w.Parallel.StageGPUs() }

const (
	// wholeChunk is a GraphTokens that the step budget alone bounds.
	wholeChunk = math.MaxInt32
	// latentGraphTokens is where SGLang's prefill graphs stop for latent attention.
	latentGraphTokens = 2048
	// overlapSlots are the states that a request takes in SGLang, with the two that overlap needs.
	overlapSlots = 5
)

// For returns the rules that the engine follows for a worker: some models and
// settings turn its defaults off.
func (e Engine) For(w *Worker) Engine {
	switch e.ID {
	case VLLM:
		// Asynchronous scheduling must know the drafts before a step has ended.
		e.Async = e.Async && w.Speculation != NGram && w.Speculation != DraftModel
		// Larger graphs: model_executor/models/config.py, and pull request 49390.
		if c := w.GPU.ComputeCapability; (w.isType("gpt_oss") && e.GraphTokens > 0) || (c >= gpu.Blackwell && c < gpu.BlackwellRTX && e.Since(0, 27, 0)) {
			e.GraphTokens *= 2
		}
		if e.Since(0, 8, 0) && e.windows == keepAll && !slices.ContainsFunc(w.Model.Groups, keepsEveryToken) {
			e.windows = keepWindow // Like layers need no hybrid manager.
		}
	case SGLang:
		return e.sglangFor(w)
	case TRTLLM:
		e.Async = w.Role != Prefill && w.Speculation != NGram && w.Speculation != DraftModel
		if w.Parallel.DP > 1 && w.Role == Aggregated && !w.Offline {
			e.BalanceSteps = 60 // attention_dp_config.timeout_iters, as NVIDIA's recipes set it
		}
	}
	return e
}

func (e Engine) sglangFor(w *Worker) Engine {
	switch {
	case w.Parallel.DP > 1 || w.Parallel.PP > 1 || w.GPU.Vendor != gpu.NVIDIA:
		e.GraphTokens = 0
	case w.latent():
		e.GraphTokens = min(e.GraphTokens, latentGraphTokens)
	}
	if w.isType("gemma2", "gemma3", "gemma3_text", "gemma3n", "gemma3n_text") || !slices.ContainsFunc(w.Model.Groups, keepsEveryToken) {
		e.windows = keepAll
	}
	if !e.ReusesPrefixes(w) {
		e.stateSlots = 1
	}
	// Without its spare slots, the prefix cache could copy a state that the next step is writing.
	copiesStates := w.Recurrent() && e.stateSlots > 1 && e.stateSlots < overlapSlots
	e.Async = w.Parallel.PP == 1 && !copiesStates && w.Speculation != NGram &&
		(w.Speculation == "" || e.Since(0, 5, 13)) // that release made its overlapping worker the default
	return e
}

// ReusesPrefixes reports whether the worker keeps a prefix cache.
func (e Engine) ReusesPrefixes(w *Worker) bool {
	if e.ID == SGLang && w.Role == Decode {
		return false
	}
	return e.reusesStates || !w.Recurrent()
}
