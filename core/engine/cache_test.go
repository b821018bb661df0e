package engine

import (
	"math"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// started is a preset on one H100, and the rules that an engine has for it.
func started(t *testing.T, id ID, version, preset string, change func(*Worker)) (Engine, *Worker) {
	t.Helper()
	m, err := model.Preset(preset)
	if err != nil {
		t.Fatal(err)
	}
	g, _ := gpu.Lookup("h100-sxm")
	w := &Worker{Model: m, GPU: g, Parallel: model.Parallel{TP: 1, DP: 1, PP: 1, EP: 1}, Weights: m.Weights, KVCache: gpu.BF16}
	if change != nil {
		change(w)
	}
	e, err := Lookup(id, version)
	if err != nil {
		t.Fatal(err)
	}
	return e.For(w), w
}

func TestEachEngineHoldsASequenceItsOwnWay(t *testing.T) {
	const (
		tokens, chunk, seqs, poolGiB = 10_000, 2048, 20, 19

		gemma    = 8192 // bytes of a token in a layer; 10 layers are full, and 52 have a window of 1,024
		gemmaAll = 62 * gemma * tokens
		gemmaOwn = gemma * (10*tokens + 52*1024)
		gemmaPad = gemma * (10*tokens + 60*1024)
		oss      = 2048 // 12 are full, and 12 have a window of 128
		qwen     = 16 * 4096 * tokens
		state    = 48 * (48*128*128*4 + 10240*3*2)
	)
	decodeOnly := func(w *Worker) { w.Role = Decode }
	drafting := func(w *Worker) { w.Speculation, w.DraftTokens = MTP, 2 }
	for _, want := range []struct {
		engine                           ID
		version, model                   string
		change                           func(*Worker)
		running, retained, checked, sent float64
		cacheGiB                         float64
	}{
		{VLLM, "", "gemma-3-27b", nil, gemmaPad, gemmaPad, gemmaPad + 60*gemma*chunk, gemmaOwn, poolGiB},
		{VLLM, "0.8.5", "gemma-3-27b", nil, gemmaAll, gemmaAll, gemmaAll, gemmaOwn, poolGiB},
		{SGLang, "", "gemma-3-27b", nil, gemmaAll, gemmaAll, gemmaAll, gemmaOwn, poolGiB},
		{SGLang, "", "gemma-3-27b", decodeOnly, gemmaAll, 0, gemmaAll, gemmaOwn, poolGiB},
		{TRTLLM, "", "gemma-3-27b", nil, gemmaOwn, gemmaOwn, gemmaOwn, gemmaOwn, poolGiB},
		{TRTLLM, "1.2", "gemma-3-27b", nil, gemmaAll, gemmaAll, gemmaAll, gemmaOwn, poolGiB},
		{SGLang, "", "gpt-oss-20b", nil, 1.8 * 12 * oss * tokens, 1.8 * 12 * oss * tokens, 1.8 * 12 * oss * tokens, 12 * oss * (tokens + 128), poolGiB},

		{VLLM, "", "qwen3.5-27b", nil, qwen + state, qwen + state, qwen + state, qwen + state, poolGiB},
		{VLLM, "", "qwen3.5-27b", drafting, qwen + 3*state, qwen + state, qwen + 3*state, qwen + state, poolGiB},
		{VLLM, "0.11", "qwen3.5-27b", nil, qwen + state, 0, qwen + state, qwen + state, poolGiB},
		{SGLang, "", "qwen3.5-27b", nil, qwen, qwen, qwen, qwen + state, poolGiB / 1.9},
		{SGLang, "", "qwen3.5-27b", drafting, qwen, qwen, qwen, qwen + state, (poolGiB - 3.0*seqs*state/GiB) / 1.9},
		{TRTLLM, "", "qwen3.5-27b", nil, qwen, 0, qwen, qwen + state, poolGiB - 1.0*seqs*state/GiB},
	} {
		e, w := started(t, want.engine, want.version, want.model, want.change)
		c := e.Cache(w, Limits{MaxBatchTokens: chunk, MaxSeqs: seqs}, w.Model.Groups, poolGiB)
		got := [...]float64{c.SequenceBytes(tokens), c.RetainedBytes(tokens), c.CheckedBytes(tokens), c.TransferBytes(tokens), c.CacheGiB}
		for i, x := range [...]float64{want.running, want.retained, want.checked, want.sent, want.cacheGiB} {
			if math.Abs(got[i]-x) > 1e-9*x {
				t.Errorf("%+v: got %v", want, got)
				break
			}
		}
	}
}

func TestVLLMsBlocksGrowToHoldAState(t *testing.T) {
	e, w := started(t, VLLM, "", "qwen3.5-27b", nil)
	// A user's log has blocks of 784 tokens, and room for 188 states in 9.35 GiB.
	c := e.Cache(w, Limits{MaxBatchTokens: 2048, MaxSeqs: 256}, w.Model.Groups, 9.35)
	if c.BlockTokens != 784 || math.Abs(float64(c.MostSeqs())/188-1) > 0.05 || c.SpareGiB(1000) >= 0 || c.SeqsThatFit(false, 1000) > 188 {
		t.Errorf("blocks of %d, %d states, %d by default", c.BlockTokens, c.MostSeqs(), c.SeqsThatFit(false, 1000))
	}
}

func TestDeploymentsTurnOverlapAndGraphsOff(t *testing.T) {
	speculating := func(method Speculation) func(*Worker) { return func(w *Worker) { w.Speculation = method } }
	for _, want := range []struct {
		engine         ID
		version, model string
		change         func(*Worker)
		async          bool
		graphTokens    int
	}{
		{VLLM, "", "llama-3.1-8b", speculating(EAGLE), true, 512},
		{VLLM, "", "llama-3.1-8b", speculating(NGram), false, 512},
		{SGLang, "0.5.9", "llama-3.1-8b", nil, true, 0},
		{SGLang, "0.5.10", "llama-3.1-8b", nil, true, wholeChunk},
		{SGLang, "", "deepseek-r1", nil, true, 2048},
		{SGLang, "", "deepseek-r1", func(w *Worker) { w.Parallel.DP = 8 }, true, 0},
		{SGLang, "", "llama-3.1-8b", func(w *Worker) { w.Parallel.PP = 2 }, false, 0},
		{SGLang, "0.5.9", "qwen3.5-27b", nil, false, 0},
		{SGLang, "0.5.19", "qwen3.5-27b", nil, true, wholeChunk},
		{TRTLLM, "", "llama-3.1-8b", speculating(DraftModel), false, 0},
		{TRTLLM, "", "llama-3.1-8b", func(w *Worker) { w.Role = Prefill }, false, 0},
	} {
		if e, _ := started(t, want.engine, want.version, want.model, want.change); e.Async != want.async || e.GraphTokens != want.graphTokens {
			t.Errorf("%+v: got %t and %d", want, e.Async, e.GraphTokens)
		}
	}
}

func TestDefaultsOfRanksRolesAndSpeculation(t *testing.T) {
	for _, test := range []struct {
		engine ID
		change func(*Worker)
		want   Limits
	}{
		{SGLang, func(w *Worker) { w.Parallel.DP, w.Parallel.EP = 8, 8 }, Limits{1024, 1024, 0.817}},
		{SGLang, func(w *Worker) { w.Speculation, w.DraftTokens = MTP, 3 }, Limits{8192, 48, 0.839}},
		{SGLang, func(w *Worker) { w.Role = Decode }, Limits{2048, 2048, 0.874}},
		{SGLang, func(w *Worker) { w.Role = Prefill }, Limits{8192, 2048, 0.841}},
		{SGLang, func(w *Worker) { w.GPU, _ = gpu.Lookup("rtx-4090") }, Limits{4096, 2048, 0.714}},
		{VLLM, func(w *Worker) { w.Parallel.DP = 8 }, Limits{8192, 1024, 0.92}},
		{VLLM, func(w *Worker) { w.Role, w.DraftTokens = Decode, 3 }, Limits{4096, 1024, 0.92}},
		{TRTLLM, func(w *Worker) { w.DraftTokens = 7 }, Limits{8192, 1024, 0.9}},
	} {
		if e, w := started(t, test.engine, "", "deepseek-r1", test.change); e.Defaults(Limits{}, w) != test.want {
			t.Errorf("%+v: got %+v", test, e.Defaults(Limits{}, w))
		}
	}
}

func TestVersionsThatNameNoReleaseAreCurrent(t *testing.T) {
	current, _ := Lookup(VLLM, "")
	for _, version := range []string{"dynamo-0.8.1.post2", "0.1.dev13107+ge1a34c3a5"} {
		if e, err := Lookup(VLLM, version); err != nil || e != current {
			t.Errorf("%s: %+v, %v", version, e, err)
		}
	}
}

func TestEveryRefusalHasASourceAndAWayOut(t *testing.T) {
	for _, r := range refusals {
		if r.Source == "" || r.Reason == "" || len(r.Fields) == 0 {
			t.Errorf("%+v", r)
		}
	}
}
