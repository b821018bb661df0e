package engine

import (
	"slices"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// A Refusal is a kind of worker that an engine cannot start.
type Refusal struct {
	Engine ID // empty for all
	// Fields name the scenario's settings that can end it, the one to blame first.
	Fields []string
	// Reason follows the engine's name in a sentence.
	Reason string
	Source string
	// Weak evidence is worth a warning, and no more.
	Weak bool

	since, until version // a zero until is no end
	applies      func(*Worker) bool
}

// Refuses returns the first firm reason why the engine cannot start the worker, or nil.
func (e Engine) Refuses(w *Worker) *Refusal {
	for i := range refusals {
		if r := &refusals[i]; !r.Weak && r.holds(&e, w) {
			return r
		}
	}
	return nil
}

// Doubts lists the weak reasons why the engine may not start the worker, or not run it as predicted.
func (e Engine) Doubts(w *Worker) (doubts []*Refusal) {
	for i := range refusals {
		if r := &refusals[i]; r.Weak && r.holds(&e, w) {
			doubts = append(doubts, r)
		}
	}
	return doubts
}

func (r *Refusal) holds(e *Engine, w *Worker) bool {
	return (r.Engine == "" || r.Engine == e.ID) && !e.version.before(r.since) &&
		(r.until == version{} || e.version.before(r.until)) && r.applies(w)
}

const (
	trtllmPrecisions = "TensorRT-LLM's docs/source/features/quantization.md"
	cacheChoices     = "the choices of its cache-type flag"
	blockFP8Reason   = "needs each GPU's share of a block-FP8 matrix to be a multiple of 128 wide"
)

var (
	engineOrGPU     = []string{"engine", "gpu"}
	weightsOrEngine = []string{"weights", "engine", "gpu"}
	splitOrWeights  = []string{"tp", "ep", "weights"}
	cacheOnly       = []string{"kv_cache"}
	// A published run of this release is listed with such a split, though later ones are reported to fail.
	blockFP8InDoubt = version{0, 18}
)

var refusals = []Refusal{
	{
		Engine: TRTLLM, Fields: engineOrGPU, Reason: "runs only on NVIDIA GPUs, from Ampere on", Source: trtllmPrecisions,
		applies: func(w *Worker) bool { return w.GPU.ComputeCapability < gpu.Ampere },
	},
	{
		Engine: TRTLLM, Fields: []string{"engine"}, Reason: "has no implementation of this architecture",
		Source: "TensorRT-LLM's _torch/models/_arch_index.py",
		applies: func(w *Worker) bool {
			return w.isType("granite", "granitemoe", "granitemoeshared", "granitemoehybrid", "gemma", "gemma2", "gemma3n", "gemma3n_text",
				"deepseek_v2", "glm4_moe_lite", "mimo", "mimo_v2", "mimo_v2_flash", "olmo", "olmo2", "olmo3", "olmoe", "lfm2", "lfm2_moe",
				"jamba", "bamba", "mamba", "mamba2", "falcon_mamba", "falcon_h1", "ernie4_5", "ernie4_5_moe", "smollm3")
		},
	},
	{
		Engine: TRTLLM, Fields: weightsOrEngine, Reason: "has no FP8 kernels for Ampere", Source: trtllmPrecisions,
		applies: weightsOn(gpu.Ampere, gpu.Ada, gpu.FP8, gpu.FP8Block),
	},
	{
		Engine: TRTLLM, Fields: weightsOrEngine, Reason: "runs NVFP4 only on Blackwell", Source: trtllmPrecisions,
		applies: weightsOn(gpu.Ampere, gpu.Blackwell, gpu.NVFP4),
	},
	{
		Engine: TRTLLM, Fields: weightsOrEngine, Reason: "runs MXFP4 only on Hopper and Blackwell", Source: trtllmPrecisions,
		applies: weightsOn(gpu.Ampere, gpu.Hopper, gpu.MXFP4),
	},
	{
		Engine: TRTLLM, Fields: weightsOrEngine, Weak: true, Reason: "does not list these weights for this GPU, and may not start", Source: trtllmPrecisions,
		applies: func(w *Worker) bool {
			c := w.GPU.ComputeCapability
			return w.Weights == gpu.INT8 || w.Weights == gpu.FP32 || w.Weights == gpu.INT4 && c >= gpu.Blackwell ||
				w.Weights == gpu.FP8Block && (c == gpu.Ada || c >= gpu.BlackwellRTX)
		},
	},
	{
		Engine: VLLM, Fields: weightsOrEngine, Reason: "has no INT8 kernels for Blackwell", Source: "vLLM issue 54311",
		applies: func(w *Worker) bool {
			weightOnly := w.Model.Weights == gpu.INT8 && w.Model.Activations == model.WeightOnly
			return w.Weights == gpu.INT8 && w.GPU.ComputeCapability >= gpu.Blackwell && !weightOnly
		},
	},
	{
		Engine: VLLM, Fields: []string{"gpu", "weights"}, Reason: "refuses this model in FP16, and the GPU has no BF16", Source: "vLLM's config/model.py",
		applies: func(w *Worker) bool {
			return nvidiaBefore(w, gpu.Ampere) && w.Weights != gpu.FP32 && w.isType("gemma2", "gemma3", "gemma3_text", "glm4")
		},
	},
	{
		Fields: weightsOrEngine, Weak: true, Reason: "may have no kernels for these weights on this GPU", Source: "no measured run has them",
		applies: func(w *Worker) bool {
			return w.Weights == gpu.NVFP4 && w.GPU.Vendor == gpu.AMD ||
				nvidiaBefore(w, gpu.Ampere) && slices.Contains([]gpu.Precision{gpu.FP8, gpu.FP8Block, gpu.MXFP4, gpu.NVFP4}, w.Weights)
		},
	},
	{
		Fields: []string{"gpu"}, Reason: "has no kernels for DeepSeek's sparse attention before Hopper", Source: "vLLM issues 35021 and 40851",
		applies: func(w *Worker) bool {
			return nvidiaBefore(w, gpu.Hopper) && slices.ContainsFunc(w.Model.Groups, indexed)
		},
	},
	{Engine: VLLM, Fields: splitOrWeights, Reason: blockFP8Reason, Source: "vLLM issue 17569", until: blockFP8InDoubt, applies: splitsBlocks},
	{
		Engine: VLLM, Fields: splitOrWeights, Weak: true, Source: "vLLM issue 54178 and pull request 48173", since: blockFP8InDoubt, applies: splitsBlocks,
		Reason: "may not start, or from September 2026 uses slower kernels than predicted: a GPU's share of a block-FP8 matrix " +
			"is no multiple of 128 wide. Expert parallelism or a lower TP avoids that",
	},
	{Engine: SGLang, Fields: splitOrWeights, Reason: blockFP8Reason, Source: "SGLang's layers/quantization/fp8.py", applies: splitsBlocks},
	{Engine: TRTLLM, Fields: splitOrWeights, Reason: blockFP8Reason, Source: "the format's blocks of 128 by 128", applies: splitsBlocks},

	{
		Fields: cacheOnly, Reason: "has no flag for a KV cache in this format",
		Source: cacheChoices + "; vLLM's per-token integer formats are others, and not modelled",
		applies: func(w *Worker) bool {
			return w.KVCache != gpu.BF16 && w.KVCache != gpu.FP8 && w.KVCache != gpu.NVFP4 && w.KVCache != gpu.FP32
		},
	},
	{
		Fields: cacheOnly, Reason: "keeps a KV cache in FP32 only beside FP32 weights", Source: cacheChoices,
		applies: func(w *Worker) bool { return w.KVCache == gpu.FP32 && w.Weights != gpu.FP32 },
	},
	{
		Fields: cacheOnly, Reason: "keeps a KV cache in NVFP4 only on Blackwell", Source: cacheChoices,
		applies: func(w *Worker) bool { return w.KVCache == gpu.NVFP4 && w.GPU.ComputeCapability < gpu.Blackwell },
	},
	{
		Engine: VLLM, Fields: cacheOnly, Reason: "has no flag for a KV cache in NVFP4 in this version", Source: "vLLM's config/cache.py",
		until: version{0, 20}, applies: func(w *Worker) bool { return w.KVCache == gpu.NVFP4 },
	},
	{
		Fields: cacheOnly, Weak: true, Reason: "has kernels for an NVFP4 cache only in recent releases, and for some models",
		Source: "no measured run has one", applies: func(w *Worker) bool { return w.KVCache == gpu.NVFP4 },
	},

	{
		Engine: VLLM, Fields: []string{"ep", "engine"}, Reason: "deals experts over all the GPUs of TP × DP, or over none",
		Source:  "vLLM's docs/serving/expert_parallel_deployment.md",
		applies: func(w *Worker) bool { return w.Parallel.EP > 1 && w.Parallel.EP < w.Parallel.StageGPUs() },
	},
	{
		Engine: TRTLLM, Fields: []string{"dp", "engine"}, Reason: "gives each data-parallel attention rank one GPU", Source: "TensorRT-LLM's mapping.py",
		applies: func(w *Worker) bool { return w.Parallel.DP > 1 && w.Parallel.TP > 1 },
	},
	{
		Engine: SGLang, Fields: []string{"speculation", "pp"}, Reason: "cannot speculate in a pipeline", Source: "SGLang's server_args.py",
		applies: speculatesInPipeline,
	},
	{
		Fields: []string{"speculation", "pp"}, Weak: true, Reason: "may not speculate in a pipeline with this drafter", Source: "no measured run does",
		applies: speculatesInPipeline,
	},
}

// weightsOn matches weights on the NVIDIA GPUs from one capability up to, but without, another.
func weightsOn(from, before float64, weights ...gpu.Precision) func(*Worker) bool {
	return func(w *Worker) bool {
		return w.GPU.ComputeCapability >= from && w.GPU.ComputeCapability < before && slices.Contains(weights, w.Weights)
	}
}

func nvidiaBefore(w *Worker, capability float64) bool {
	return w.GPU.Vendor == gpu.NVIDIA && w.GPU.ComputeCapability < capability
}

func indexed(g model.Group) bool { return g.Latent != nil && g.Latent.IndexTopK > 0 }

func speculatesInPipeline(w *Worker) bool { return w.Speculation != "" && w.Parallel.PP > 1 }

// splitsBlocks reports whether splitting a feed-forward matrix cuts through its blocks of scales.
func splitsBlocks(w *Worker) bool {
	if w.Weights != gpu.FP8Block {
		return false
	}
	const block = 128
	for _, g := range w.Model.Groups {
		share, cut := g.Share(w.Parallel), model.Module(0)
		if g.MLP != nil && share.MLP.Width < g.MLP.Width && share.MLP.Width%block != 0 {
			cut |= model.MLPModule | model.SharedModule
		}
		if g.Experts != nil && share.Experts.Width < g.Experts.Width && share.Experts.Width%block != 0 {
			cut |= model.ExpertsModule
		}
		if cut != 0 && slices.ContainsFunc(w.Model.Matrices(share, w.Weights), func(x model.Matrix) bool {
			return x.Module&cut != 0 && x.Precision == gpu.FP8Block
		}) {
			return true
		}
	}
	return false
}
