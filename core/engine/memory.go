package engine

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/model"
)

// GiB is 2^30 bytes.
const GiB = 1 << 30

// These were read off vLLM's start-up logs; docs/engines.md has the errors.
const (
	runtimeGiB    = 0.42 // outside the weights and activations, on one GPU
	collectiveGiB = 1.85 // NCCL's buffers, once GPUs share a layer
	graphsGiB     = 0.6  // assumed, within the reported 0.5 to 1.85

	logitBytes       = 14
	sortedLogitBytes = 38.6 // 1.4 GiB for 256 requests of Qwen3
)

const (
	valueBytes = 2 // of an activation
	// contextGiB is taken by CUDA before an engine looks at the memory.
	contextGiB = 0.6
)

// Footprint is what one GPU holds before the engine sizes its cache.
type Footprint struct {
	TotalGiB       float64
	WeightsGiB     float64
	ActivationsGiB float64 // at their peak, with the buffers in which attention ranks exchange tokens
	RuntimeGiB     float64 // the CUDA context and the buffers of collectives
	GraphsGiB      float64
}

// Footprint sizes a GPU of one pipeline stage, given its weights.
func (e Engine) Footprint(w *Worker, l Limits, stage model.Stage, weightBytes float64) Footprint {
	f := Footprint{
		TotalGiB: w.GPU.MemoryGiB, WeightsGiB: weightBytes / GiB, RuntimeGiB: runtimeGiB, GraphsGiB: graphsGiB,
		ActivationsGiB: (e.activationBytes(w, l, stage) + exchangeBytes(w, l)) / GiB,
	}
	if w.Parallel.StageGPUs() > 1 {
		f.RuntimeGiB += collectiveGiB
	}
	return f
}

// activationBytes is the peak of the engine's start-up profile: a full step
// through the widest layer or, if that is more, sampling for every sequence.
func (e Engine) activationBytes(w *Worker, l Limits, stage model.Stage) float64 {
	matrices := func(gated bool) int {
		if gated {
			return 3
		}
		return 2
	}
	ranksPerSet := max(w.Parallel.DP/w.Parallel.EP, 1) // whose tokens a set of experts serves
	widest := 0
	for _, g := range stage.Groups {
		values := 0
		if f := g.MLP; f != nil {
			values += f.Width * matrices(f.Gated)
		}
		if x := g.Experts; x != nil {
			values += ranksPerSet * x.TopK * (x.Width*matrices(x.Gated) + x.Hidden)
		}
		widest = max(widest, values)
	}
	const hiddenStates = 3 // a layer's input, residual and output
	bytes := float64(l.MaxBatchTokens) * float64(widest+hiddenStates*w.Model.Hidden) * valueBytes
	if !stage.Last {
		return bytes
	}
	// vLLM profiles its sampler on max_seqs rows. The other engines' limits are
	// nominal, so they are given vLLM's default.
	const profiledSeqs = 1024
	seqs := min(l.MaxSeqs, l.MaxBatchTokens)
	if e.ID != VLLM {
		seqs = min(seqs, profiledSeqs)
	}
	const verifiedBytes = 6 // a draft's logit, in 16 and in 32 bits
	return max(bytes, float64(seqs)*float64(w.Model.Vocab)*(e.logitBytes+verifiedBytes*float64(w.DraftTokens)))
}

// exchangeBytes has room for every rank's tokens, in and out. An all-to-all
// that decodes takes at least DeepEP's low-latency buffer.
func exchangeBytes(w *Worker, l Limits) float64 {
	experts := w.Model.Experts()
	if w.Parallel.DP == 1 || experts == nil {
		return 0
	}
	rows := 2 * w.Parallel.DP * l.MaxBatchTokens
	if w.AllToAll() && w.Role != Prefill {
		const lowLatencyTokens = 128
		rows = max(rows, 4*experts.Count*min(l.MaxBatchTokens, lowLatencyTokens))
	}
	return float64(rows) * float64(experts.Hidden) * valueBytes
}

// PoolGiB is the memory that the engine gives to the cache and recurrent states,
// negative where it would not start. The memory flag is a share of everything in
// vLLM, of weights and cache in SGLang, and of what is left free in TensorRT-LLM.
func (e Engine) PoolGiB(f Footprint, utilization float64) float64 {
	switch e.ID {
	case SGLang:
		return utilization*(f.TotalGiB-f.RuntimeGiB) - f.WeightsGiB
	case TRTLLM:
		freeGiB := f.TotalGiB - f.WeightsGiB - f.ActivationsGiB - f.RuntimeGiB - f.GraphsGiB
		return min(utilization*freeGiB, freeGiB)
	default:
		if !e.countsGraphs {
			f.GraphsGiB = 0
		}
		return utilization*f.TotalGiB - f.WeightsGiB - f.ActivationsGiB - f.RuntimeGiB - f.GraphsGiB
	}
}

// HighestUtilization is the largest memory flag, in hundredths, that leaves room
// for what the flag does not cover.
func (e Engine) HighestUtilization(f Footprint) float64 {
	outsideGiB := contextGiB
	switch {
	case e.ID == TRTLLM:
		return 0.95
	case e.ID == SGLang:
		outsideGiB += f.ActivationsGiB + f.GraphsGiB
	case !e.countsGraphs:
		outsideGiB += f.GraphsGiB
	}
	const highest = 0.97
	return min(math.Floor(100*(1-outsideGiB/f.TotalGiB))/100, highest)
}
