package engine

import (
	"math"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// Limits are the launch settings that bound a step and the cache of one attention rank.
type Limits struct {
	MaxBatchTokens int
	MaxSeqs        int
	// MemoryUtilization is the engine's own memory flag; see [Engine.PoolGiB].
	MemoryUtilization float64
}

// leastDecodeTokens is the least default budget of a worker that only decodes:
// enough to recompute a preempted request.
const leastDecodeTokens = 2048

// Defaults fills each limit that is zero as the engine does. A worker that only
// decodes is given the budget that its requests need, since a larger one only
// takes memory. For recurrent layers, see also [Cache.SeqsThatFit].
func (e Engine) Defaults(l Limits, w *Worker) Limits {
	batchTokens, seqs := e.stepDefaults(w)
	rows := w.DraftTokens + 1 // of one request in a step
	if w.Role == Prefill {
		rows = 1
	}
	if l.MaxBatchTokens == 0 {
		l.MaxBatchTokens = max(batchTokens, l.MaxSeqs*rows)
		if w.Role == Decode && l.MaxSeqs > 0 {
			l.MaxBatchTokens = max(leastDecodeTokens, l.MaxSeqs*rows)
		} else if w.Role == Decode {
			l.MaxBatchTokens = max(leastDecodeTokens, seqs*rows)
		}
	}
	if l.MaxSeqs == 0 {
		l.MaxSeqs = max(min(seqs, l.MaxBatchTokens/rows), 1)
	}
	if l.MemoryUtilization == 0 {
		l.MemoryUtilization = e.utilization
		if e.ID == SGLang {
			l.MemoryUtilization = sglangUtilization(w, l)
		}
	}
	return l
}

func (e Engine) stepDefaults(w *Worker) (batchTokens, seqs int) {
	g := &w.GPU
	switch e.ID {
	case TRTLLM:
		return 8192, 2048
	case SGLang:
		batchTokens, _ = sglangSizes(w)
		if seqs = 2048; w.Speculation != "" {
			seqs = max(48/w.Parallel.DP, 1)
		}
		return max(batchTokens/w.Parallel.DP, 1), seqs
	}
	// vLLM itself goes by the name.
	large := g.MemoryGiB >= 70 && !strings.Contains(strings.ToLower(g.Name), "a100")
	switch {
	case large && (w.Offline || g.MemoryGiB >= 160):
		return 16384, 1024
	case large:
		return 8192, 1024
	case w.Offline:
		return 8192, 256
	default:
		return 2048, 256
	}
}

// sglangSizes are the chunk of all ranks together, and the largest batch with a
// decode graph (arg_groups/memory_hook.py).
func sglangSizes(w *Worker) (chunkTokens, graphSeqs int) {
	var narrow, wide int
	switch gib := w.GPU.MemoryGiB; {
	case gib < 20:
		chunkTokens, narrow, wide = 2048, 8, 8
	case gib < 35:
		chunkTokens, narrow, wide = 4096, 48, 160
	case gib < 60:
		chunkTokens, narrow, wide = 4096, 32, 160
	case gib < 160:
		chunkTokens, narrow, wide = 8192, 256, 512
	default:
		chunkTokens, narrow, wide = 16384, 512, 512
	}
	if w.Parallel.StageGPUs() < 4 {
		return chunkTokens, narrow
	}
	return chunkTokens, wide
}

// sglangUtilization follows arg_groups/memory_hook.py, but keeps no more back for
// a chunk above the default: whoever raises that also sets the share.
func sglangUtilization(w *Worker, l Limits) float64 {
	tokens, graphSeqs := sglangSizes(w)
	tokens, graphSeqs = min(tokens, l.MaxBatchTokens*w.Parallel.DP), min(graphSeqs, l.MaxSeqs)
	graphs := float64(graphSeqs)
	switch w.Role {
	case Prefill:
		graphs = 0
	case Decode:
		tokens = graphSeqs * (w.DraftTokens + 1)
	case Aggregated:
	}
	reservedMiB := 512 + 1.5*float64(max(tokens, 2048)) + 128*float64(w.Parallel.GPUs()) + 2*graphs
	if w.GPU.MemoryGiB > 60 {
		reservedMiB = max(reservedMiB, 10*1024)
	}
	share := func() float64 { return math.Round(1000*(1-reservedMiB/1024/w.GPU.MemoryGiB)) / 1000 }
	plain := max(share(), 0.001)
	if w.Parallel.DP == 1 {
		return plain
	}
	paddingMiB := 3.0 // for each request of each rank
	if graphs > 300 {
		paddingMiB = 4.5
	}
	reservedMiB += paddingMiB * graphs * float64(w.Parallel.DP)
	if w.AllToAll() && w.Role != Prefill {
		reservedMiB += 2048
	}
	// Over many ranks that leaves nothing, so published deployments set about this much.
	const usualWide = 0.82
	return max(share(), min(plain, usualWide))
}

// StepTokens is the budget that is left to the scheduler: vLLM keeps a token
// for each request back for a draft model.
func (e Engine) StepTokens(l Limits, w *Worker) int {
	if e.ID == VLLM && w.Speculation == DraftModel {
		return max(l.MaxBatchTokens-l.MaxSeqs, w.DraftTokens+1)
	}
	return l.MaxBatchTokens
}

// AutoCache is the cache's precision where none is asked for. Every engine takes
// the one that the checkpoint declares, and other weights are another checkpoint.
func AutoCache(w *Worker) gpu.Precision {
	switch {
	case w.Weights == gpu.FP32:
		return gpu.FP32
	case w.Weights == w.Model.Weights && w.Model.KVCache != "":
		return w.Model.KVCache
	default:
		return gpu.BF16
	}
}
