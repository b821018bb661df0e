package roofline

import (
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
	"pgregory.net/rapid"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

func deploy(t rapid.TB, preset, gpuID string, edits ...func(*Spec)) *Deployment {
	t.Helper()
	m, err := model.Preset(preset)
	if err != nil {
		t.Fatal(err)
	}
	g, err := gpu.Lookup(gpuID)
	if err != nil {
		t.Fatal(err)
	}
	e, _ := engine.Lookup(engine.VLLM, "")
	spec := Spec{
		Model: m, Tables: mfu.For(g), Engine: e, Overheads: engine.Fitted(), Parallel: model.Parallel{TP: 1, DP: 1, PP: 1, EP: 1},
		Weights: m.ServedWeights(), KVCache: gpu.BF16, MaxBatchTokens: 8192, WhatIf: WhatIf{MatmulSpeed: 1}, Scales: Unscaled(),
	}
	for _, edit := range edits {
		edit(&spec)
	}
	d, err := Compile(spec)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func drawDeployment(t *rapid.T) *Deployment {
	preset := rapid.SampledFrom(model.Presets()).Draw(t, "model").ID
	return deploy(t, preset, rapid.SampledFrom(gpu.IDs()).Draw(t, "gpu"), func(s *Spec) {
		s.Engine, _ = engine.Lookup(rapid.SampledFrom(engine.IDs()).Draw(t, "engine"), "")
		s.Weights = rapid.SampledFrom(gpu.Precisions()).Draw(t, "weights")
		s.KVCache = rapid.SampledFrom(gpu.Precisions()).Draw(t, "cache")
		degree := rapid.SampledFrom([]int{1, 2, 4, 16})
		if p := (model.Parallel{TP: degree.Draw(t, "tp"), DP: degree.Draw(t, "dp"), PP: degree.Draw(t, "pp"), EP: degree.Draw(t, "ep")}); s.Model.Check(p) == nil {
			s.Parallel = p
		}
		if drafts := rapid.IntRange(0, 3).Draw(t, "drafts"); drafts > 0 {
			s.Speculation = Speculation{engine.EAGLE, drafts, s.Model.EAGLE()}
		}
	})
}

func drawStep(t *rapid.T) Step {
	s := Step{Decodes: float64(rapid.IntRange(0, 1024).Draw(t, "decodes")), ContextTokens: float64(rapid.IntRange(1, 200_000).Draw(t, "context"))}
	if s.Decodes == 0 || rapid.Bool().Draw(t, "mixed") {
		s.AddChunk(float64(rapid.IntRange(0, 100_000).Draw(t, "prefix")), float64(rapid.IntRange(1, 8192).Draw(t, "chunk")))
	}
	return s
}

func TestBreakdownAddsUpToTheStepAndObeysTheRoofline(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, step := drawDeployment(t), drawStep(t)
		step.PeerTokens = rapid.Float64Range(0, 1).Draw(t, "peers' share") * step.Tokens() * float64(d.Parallel.DP-1)
		b := d.Breakdown(step)
		partsMs := 0.0
		for _, part := range b.Parts {
			partsMs += part.Ms
		}
		if got := d.StepMs(step); !scalar.EqualWithinRel(got, b.TotalMs, 1e-9) || !scalar.EqualWithinRel(partsMs, b.TotalMs, 1e-9) {
			t.Errorf("the step takes %v ms, its breakdown %v and its parts %v", got, b.TotalMs, partsMs)
		}
		for _, k := range b.Kernels {
			if !(k.TimeUs >= k.FloorUs && k.MFU <= 1+1e-9 && k.BandwidthGBps <= d.Tables.GPU().BandwidthGBps*(1+1e-9)) {
				t.Errorf("%+v beats the hardware", k)
			}
		}
	})
}

func TestMoreWorkTakesLongerButNotOutOfProportion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := drawDeployment(t)
		step := Step{Decodes: float64(rapid.IntRange(1, 2048).Draw(t, "decodes")), ContextTokens: float64(rapid.IntRange(64, 100_000).Draw(t, "context"))}
		for _, more := range []Step{{Decodes: step.Decodes + 1, ContextTokens: step.ContextTokens}, {Decodes: step.Decodes, ContextTokens: step.ContextTokens + 64}} {
			growth := more.Decodes * more.ContextTokens / (step.Decodes * step.ContextTokens)
			if ratio := d.StepMs(more) / d.StepMs(step); ratio < 0.998 || ratio > 1.05*growth {
				t.Errorf("%v times the work takes %v times as long", growth, ratio)
			}
		}
	})
}

func kernelNamed(t *testing.T, b Breakdown, name string) Kernel {
	t.Helper()
	for _, k := range b.Kernels {
		if k.Name == name {
			return k
		}
	}
	t.Fatalf("no kernel %q in %+v", name, b.Kernels)
	return Kernel{}
}

func TestKernelsHaveOneGPUsFusedShapes(t *testing.T) {
	d := deploy(t, "llama-3.1-8b", "h100-sxm", func(s *Spec) { s.Parallel.TP = 2 })
	step := Step{Decodes: 32, ContextTokens: 1000}
	step.AddChunk(0, 480)
	for name, want := range map[string]struct {
		shape string
		calls int
	}{
		"QKV projection":     {"512 × 4096 × 3072, bf16", 32},
		"MLP gate and up":    {"512 × 4096 × 14336, bf16", 32},
		"MLP down":           {"512 × 7168 × 4096, bf16", 32},
		"Output projection":  {"33 × 4096 × 64128, bf16", 1},
		"Attention, decode":  {"32 × 1000 tokens, 16 heads", 32},
		"Attention, prefill": {"1 × 480 tokens, 16 heads", 32},
		"All-reduce":         {"4096 KiB", 65},
	} {
		if k := kernelNamed(t, d.Breakdown(step), name); k.Shape != want.shape || k.Calls != want.calls {
			t.Errorf("%s: %d calls of %s, want %v", name, k.Calls, k.Shape, want)
		}
	}
}

func TestBottleneck(t *testing.T) {
	var longPrompt, shortPrompt Step
	longPrompt.AddChunk(0, 4096)
	shortPrompt.AddChunk(0, 8)
	overPCIe := func(s *Spec) { s.Parallel.TP = 8 }
	for name, test := range map[string]struct {
		deployment *Deployment
		step       Step
		bound      mfu.Bound
		part       Part
	}{
		"one user":      {deploy(t, "llama-3.1-8b", "h100-sxm"), Step{Decodes: 1, ContextTokens: 100}, mfu.MemoryBound, MatrixPart},
		"long contexts": {deploy(t, "llama-3.1-8b", "h100-sxm"), Step{Decodes: 16, ContextTokens: 30_000}, mfu.MemoryBound, AttentionPart},
		"a prompt":      {deploy(t, "llama-3.1-8b", "h100-sxm"), longPrompt, mfu.ComputeBound, MatrixPart},
		"a tiny model":  {deploy(t, "qwen3-0.6b", "b200"), shortPrompt, mfu.LaunchBound, HostPart},
		"slow links":    {deploy(t, "llama-3.1-8b", "l40s", overPCIe), longPrompt, mfu.NetworkBound, NetworkPart},
	} {
		if got := test.deployment.Bottleneck(test.step); got.Bound != test.bound || got.Part != test.part || got.PartShare > got.Share {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestOneTokenReadsOnlyItsExperts(t *testing.T) {
	d := deploy(t, "qwen3-30b-a3b", "h100-sxm")
	const expertBytes = 3 * 2048 * 768 * 2
	for tokens, want := range map[float64]float64{1: 8, 4096: 128} {
		k := kernelNamed(t, d.Breakdown(Step{Decodes: tokens, ContextTokens: 1}), "Routed experts")
		if got := k.Bytes / expertBytes; !scalar.EqualWithinRel(got, want, 0.15) {
			t.Errorf("%v tokens read %.1f experts, want %v", tokens, got, want)
		}
	}
}

func TestChunksCostAboutWhatTheWholePromptDoes(t *testing.T) {
	d := deploy(t, "llama-3.1-8b", "h100-sxm")
	attentionMs := func(prefix, tokens float64) float64 {
		var s Step
		s.AddChunk(prefix, tokens)
		return kernelNamed(t, d.Breakdown(s), "Attention, prefill").TotalMs
	}
	chunkedMs := 0.0
	for i := range 8 {
		chunkedMs += attentionMs(float64(i)*4096, 4096)
	}
	if whole := attentionMs(0, 8*4096); !scalar.EqualWithinRel(chunkedMs, whole, 0.1) {
		t.Errorf("%v ms in chunks, %v whole", chunkedMs, whole)
	}
}

func TestAPipelineAddsThroughputButNotSpeed(t *testing.T) {
	single := deploy(t, "llama-3.1-8b", "h100-sxm")
	piped := deploy(t, "llama-3.1-8b", "h100-sxm", func(s *Spec) { s.Parallel.PP = 4 })
	lone, crowd := Step{Decodes: 1, ContextTokens: 1000}, Step{Decodes: 1024, ContextTokens: 1000}
	if piped.StepMs(lone) <= single.StepMs(lone) || piped.StepMs(crowd) > single.StepMs(crowd)/2.5 {
		t.Errorf("one user: %v and %v ms; many: %v and %v", single.StepMs(lone), piped.StepMs(lone), single.StepMs(crowd), piped.StepMs(crowd))
	}
}

func TestAStepDoesNotAllocate(t *testing.T) {
	d := deploy(t, "deepseek-v3.2", "h200-sxm", ranks(8), mtp(3))
	step := Step{Decodes: 37, ContextTokens: 5000, PeerTokens: 900}
	step.AddChunk(100, 900)
	if allocations := testing.AllocsPerRun(10, func() { d.StepMs(step) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
