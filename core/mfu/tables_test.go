package mfu_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

var (
	qkv     = mfu.Op{Family: mfu.GEMM, N: 6144, K: 4096}
	decode  = mfu.Op{Family: mfu.AttentionDecode, Heads: 32, KVHeads: 8, HeadDim: 128}
	prefill = mfu.Op{Family: mfu.AttentionPrefill, Heads: 32, KVHeads: 8, HeadDim: 128}
	experts = mfu.Op{Family: mfu.MoE, Hidden: 2048, Inter: 768, Experts: 128, TopK: 8}
)

func tablesOf(tb testing.TB, id string) *mfu.Tables {
	tb.Helper()
	g, err := gpu.Lookup(id)
	if err != nil {
		tb.Fatal(err)
	}
	return mfu.For(g)
}

func curveOf(tb testing.TB, tables *mfu.Tables, op mfu.Op) *mfu.Curve {
	tb.Helper()
	c, err := tables.Curve(op)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func in(p gpu.Precision, op mfu.Op) mfu.Op {
	op.DType = p
	return op
}

func within(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if !(got >= low && got <= high) {
		t.Errorf("%s is %.4g, want %.4g to %.4g", what, got, low, high)
	}
}

func TestTablesMatchTheQuotes(t *testing.T) {
	var misses []float64
	for _, q := range mfu.Quotes() {
		p, err := q.Predict()
		if err != nil {
			t.Fatal(err)
		}
		if miss := math.Abs(p.TimeUs/q.LatencyUs - 1); q.SameKernel {
			if misses = append(misses, miss); miss > 0.25 {
				t.Errorf("%+v: got %.4g us", q, p.TimeUs)
			}
		}
	}
	slices.Sort(misses)
	within(t, "the number of quotes", float64(len(misses)), 30, 60)
	within(t, "the median error", misses[len(misses)/2], 0, 0.05)
}

func TestEveryEmbeddedTableParses(t *testing.T) {
	for _, table := range mfu.BuiltIn() {
		if lines := table.GridLines(); len(lines) < 3 || lines[0].Words == "" {
			t.Errorf("%s lacks its sources or its grids", table.GridFile())
		}
	}
}

func TestOrigin(t *testing.T) {
	for _, c := range []struct {
		gpu  string
		op   mfu.Op
		want mfu.Origin
	}{
		{"h100-sxm", qkv, mfu.Fitted},
		{"h100-sxm", in(gpu.INT4, qkv), mfu.Roofline},
		{"h100-sxm", in(gpu.INT4, experts), mfu.Fitted},
		{"h100-sxm", mfu.Op{Family: mfu.AllReduce, GPUs: 16}, mfu.Roofline},
		{"h100-pcie", qkv, mfu.Datasheet},
		{"h20", in(gpu.FP8Block, qkv), mfu.Fitted},
		{"h20", qkv, mfu.Datasheet},
		{"a100-sxm-80gb", mfu.Op{Family: mfu.GDNDecode, Heads: 32, KVHeads: 16, HeadDim: 128}, mfu.Datasheet},
	} {
		if got := curveOf(t, tablesOf(t, c.gpu), c.op).Origin(); got != c.want {
			t.Errorf("%s %+v: got %s, want %s", c.gpu, c.op, got, c.want)
		}
	}
}

// Large calls must land near the roofline on every GPU, borrowed tables too.
func TestLargeCallsApproachTheirRoofline(t *testing.T) {
	for _, g := range gpu.All() {
		share := func(op mfu.Op, size, length float64) float64 {
			p := curveOf(t, mfu.For(g), op).At(size, length)
			return p.FloorUs / p.TimeUs
		}
		for _, p := range gpu.Precisions() {
			wide := mfu.Op{Family: mfu.GEMM, DType: p, N: 28672, K: 8192}
			within(t, g.ID+" streaming "+string(p), share(wide, 1, 0), 0.3, 1)
			within(t, g.ID+" multiplying "+string(p), share(wide, 8192, 0), 0.22, 1)
			within(t, g.ID+" streaming experts in "+string(p), share(in(p, experts), 64, 0), 0.25, 1)
		}
		within(t, g.ID+" decode", share(decode, 64, 8192), 0.65, 1)
		within(t, g.ID+" prefill", share(prefill, 1, 16384), 0.35, 1)
	}
}

func TestWeightOnlySavesBytesButNoArithmetic(t *testing.T) {
	for id, p := range map[string]gpu.Precision{"h100-sxm": gpu.INT4, "a100-sxm-80gb": gpu.FP8, "l40s": gpu.NVFP4} {
		op := mfu.Op{Family: mfu.GEMM, N: 28672, K: 8192}
		wide, narrow := curveOf(t, tablesOf(t, id), op), curveOf(t, tablesOf(t, id), in(p, op))
		within(t, id+" at m = 1", narrow.TimeUs(1, 0)/wide.TimeUs(1, 0), 0.2, 0.6)
		within(t, id+" at m = 8192", narrow.TimeUs(8192, 0)/wide.TimeUs(8192, 0), 0.8, 1.3)
	}
}

func TestPrequantizedRemovesALaunchAndAPass(t *testing.T) {
	h100, op := tablesOf(t, "h100-sxm"), in(gpu.FP8, qkv)
	whole := curveOf(t, h100, op)
	op.Prequantized = true
	bare := curveOf(t, h100, op)
	within(t, "the saving at m = 1", whole.TimeUs(1, 0)-bare.TimeUs(1, 0), 1, 2.5)
	passUs := 8192 * 4096 * 3 / 3.35e6
	within(t, "the saving at m = 8192", whole.TimeUs(8192, 0)-bare.TimeUs(8192, 0), passUs, 4*passUs)
}

func TestWarmIsFasterOnlyWithinL2(t *testing.T) {
	l40s, op := tablesOf(t, "l40s"), decode
	cold := curveOf(t, l40s, op)
	op.Warm = true
	warm := curveOf(t, l40s, op)
	within(t, "4 MiB, warm over cold", warm.TimeUs(1, 1024)/cold.TimeUs(1, 1024), 0.5, 0.9)
	within(t, "2 GiB, warm over cold", warm.TimeUs(64, 8192)/cold.TimeUs(64, 8192), 0.99, 1.01)
}

func TestTouchedExperts(t *testing.T) {
	c := curveOf(t, tablesOf(t, "h100-sxm"), experts)
	within(t, "touched by one token", c.Touched(1), 7.9, 8)
	within(t, "touched by 4096 tokens", c.Touched(4096), 127, 128)
	within(t, "time at the default", c.TimeTouchingUs(16, c.Touched(16))/c.TimeUs(16, 0), 0.999, 1.001)
	within(t, "time at half as many", c.TimeTouchingUs(16, c.Touched(16)/2)/c.TimeUs(16, 0), 0.5, 0.65)
}

func TestAllReduceIsSlowerOverPCIeAndBetweenNodes(t *testing.T) {
	time := func(id string, gpus int) float64 {
		return curveOf(t, tablesOf(t, id), mfu.Op{Family: mfu.AllReduce, GPUs: gpus}).TimeUs(1<<26, 0)
	}
	within(t, "PCIe over NVLink", time("h100-pcie", 2)/time("h100-sxm", 2), 4, 20)
	within(t, "two nodes over one", time("h100-sxm", 16)/time("h100-sxm", 8), 1.3, 3)
}

func TestShapeErrorsNameTheField(t *testing.T) {
	for want, s := range map[string]mfu.Shape{
		`did you mean "h100-sxm"`: {GPU: "h100-smx", Family: mfu.GEMM},
		`did you mean "gemm"`:     {GPU: "b200", Family: "gem"},
		`unknown dtype "fp7"`:     {GPU: "b200", Family: mfu.GEMM, DType: "fp7"},
		"m is 0":                  {GPU: "b200", Family: mfu.GEMM, N: 8, K: 8},
		"k is -1":                 {GPU: "b200", Family: mfu.GEMM, M: 8, N: 8, K: -1},
		"length is 0":             {GPU: "b200", Family: mfu.MLADecode, Batch: 1, Heads: 8},
		"kv_heads is 9":           {GPU: "b200", Family: mfu.AttentionDecode, Batch: 1, Length: 1, Heads: 8, KVHeads: 9, HeadDim: 64},
		"topk is 9":               {GPU: "b200", Family: mfu.MoE, Tokens: 1, Hidden: 8, Inter: 8, Experts: 8, TopK: 9},
		"gpus is 1":               {GPU: "b200", Family: mfu.AllReduce, GPUs: 1, Bytes: 8},
		"cannot multiply":         {GPU: "a10g", Family: mfu.GEMM, DType: "w4a8_mxfp4", M: 8, N: 8, K: 8},
	} {
		if _, err := s.Predict(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCorrectFollowsSamplesAndFades(t *testing.T) {
	h100 := tablesOf(t, "h100-sxm")
	before := curveOf(t, h100, qkv)
	var samples []mfu.Sample
	for m := 1.0; m <= 8192; m *= 2 {
		samples = append(samples, mfu.Sample{Call: mfu.Call{Op: qkv, Size: m}, TimeUs: 1.4 * before.TimeUs(m, 0)})
	}
	corrected, err := h100.Correct(samples, nil)
	if err != nil {
		t.Fatal(err)
	}
	ratio := func(op mfu.Op) float64 {
		return curveOf(t, corrected, op).TimeUs(100, 100) / curveOf(t, h100, op).TimeUs(100, 100)
	}
	for _, s := range samples {
		within(t, "a sample's time", curveOf(t, corrected, qkv).TimeUs(s.Size, 0)/s.TimeUs, 0.98, 1.02)
	}
	within(t, "a near shape", ratio(mfu.Op{Family: mfu.GEMM, N: 12288, K: 4096}), 1.3, 1.41)
	within(t, "a far shape", ratio(mfu.Op{Family: mfu.GEMM, N: 512, K: 512}), 1, 1)
	within(t, "another precision", ratio(in(gpu.FP8, qkv)), 1, 1)
	if got := curveOf(t, corrected, qkv).Origin(); got != mfu.Measured {
		t.Errorf("origin %s", got)
	}

	stop := errors.New("stop")
	if _, err := h100.Correct(samples, func(float64) error { return stop }); !errors.Is(err, stop) {
		t.Errorf("progress did not stop the fit: %v", err)
	}
	if _, err := h100.Correct([]mfu.Sample{{Call: samples[0].Call, TimeUs: math.NaN()}}, nil); err == nil {
		t.Error("a NaN was accepted")
	}
}

func TestCorrectFollowsAnotherStaircase(t *testing.T) {
	var samples []mfu.Sample
	for m := 1280.0; m <= 4096; m += 256 {
		samples = append(samples, mfu.Sample{Call: mfu.Call{Op: qkv, Size: m}, TimeUs: 100 * math.Ceil(m/1024)})
	}
	corrected, err := tablesOf(t, "h100-sxm").Correct(samples, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range samples {
		within(t, "a sample's time", curveOf(t, corrected, qkv).TimeUs(s.Size, 0)/s.TimeUs, 0.92, 1.05)
	}
}

func TestTimeDoesNotAllocate(t *testing.T) {
	for _, op := range []mfu.Op{qkv, decode, prefill, experts} {
		c := curveOf(t, tablesOf(t, "h100-sxm"), op)
		if n := testing.AllocsPerRun(10, func() { c.TimeTouchingUs(c.TimeUs(33, 1000), 20) }); n > 0 {
			t.Errorf("%s: %g allocations", op.Family, n)
		}
	}
}

func TestConcurrentCallersShareACurve(t *testing.T) {
	tables, curves := tablesOf(t, "rtx-5090"), make([]*mfu.Curve, 8)
	var wg sync.WaitGroup
	for i := range curves {
		wg.Go(func() { curves[i], _ = tables.Curve(experts) })
	}
	wg.Wait()
	if curves[0] == nil || len(slices.Compact(curves)) != 1 {
		t.Errorf("got %v", curves)
	}
}

func BenchmarkNewCurve(b *testing.B) {
	for _, op := range []mfu.Op{qkv, decode, prefill, experts} {
		b.Run(string(op.Family), func(b *testing.B) {
			tables := tablesOf(b, "h100-sxm")
			for b.Loop() {
				op.GPUs++ // ignored by these families, but it defeats the cache
				curveOf(b, tables, op)
			}
		})
	}
}

func BenchmarkTimeUs(b *testing.B) {
	for _, op := range []mfu.Op{qkv, decode, prefill, experts} {
		b.Run(string(op.Family), func(b *testing.B) {
			c := curveOf(b, tablesOf(b, "h100-sxm"), op)
			for i := 0; b.Loop(); i++ {
				c.TimeUs(float64(1+i%300), float64(i%9000))
			}
		})
	}
}

// The figures are from DeepEP's README for the H800, and TensorRT-LLM's blog for the GB200.
func TestExchangesMatchPublishedTimes(t *testing.T) {
	for _, c := range []struct {
		gpu     string
		family  mfu.Family
		backend mfu.Backend
		dtype   gpu.Precision
		gpus    int
		tokens  float64
		us      float64
	}{
		{"h200-sxm", mfu.Dispatch, mfu.LowLatency, gpu.FP8, 32, 128, 155},
		{"h200-sxm", mfu.Combine, mfu.LowLatency, gpu.BF16, 64, 128, 314},
		{"gb200", mfu.Dispatch, mfu.OneSided, gpu.BF16, 8, 2048, 312},
		{"gb200", mfu.Combine, mfu.OneSided, gpu.BF16, 64, 2048, 372},
		{"gb200", mfu.Combine, mfu.OneSided, gpu.BF16, 64, 128, 45},
	} {
		op := mfu.Op{Family: c.family, Backend: c.backend, DType: c.dtype, GPUs: c.gpus, Hidden: 7168, Experts: 256, TopK: 8}
		within(t, fmt.Sprint(c), curveOf(t, tablesOf(t, c.gpu), op).TimeUs(c.tokens, 0)/c.us, 0.8, 1.25)
	}
}

func TestLeavingTheDomainCostsTime(t *testing.T) {
	exchange := mfu.Op{Family: mfu.Combine, Backend: mfu.OneSided, GPUs: 32, Hidden: 7168, Experts: 256, TopK: 8}
	rack, hosts := curveOf(t, tablesOf(t, "gb200"), exchange), curveOf(t, tablesOf(t, "b200"), exchange)
	within(t, "four hosts over one rack", hosts.TimeUs(128, 0)/rack.TimeUs(128, 0), 4, 8)
	if op := hosts.Op(); !op.Network || op.Backend != mfu.LowLatency || rack.Op().Network {
		t.Errorf("got %+v and %+v", op, rack.Op())
	}
	h100 := tablesOf(t, "h100-sxm")
	near, far := curveOf(t, h100, mfu.Op{Family: mfu.Send}), curveOf(t, h100, mfu.Op{Family: mfu.Send, Network: true})
	within(t, "a send over the network over one on NVLink", far.TimeUs(1<<26, 0)/near.TimeUs(1<<26, 0), 8, 11)
}

// The figures are InferSim's for the bare kernels on an H800, which no fit has seen.
func TestSparseAttentionMatchesItsBareKernels(t *testing.T) {
	op := mfu.Op{Family: mfu.SparseDecode, KVDType: gpu.FP8, Heads: 128, TopK: 2048}
	at := func(queries, keys float64) float64 { return curveOf(t, tablesOf(t, "h800"), op).TimeUs(queries, keys) }
	within(t, "decode attention", at(64, 65536)/96.3, 0.75, 1.3)
	op.IndexHeads = 64
	within(t, "with its indexer", at(64, 65536)/(96.3+205.5), 0.75, 1.3)
	op.Family, op.KVDType = mfu.SparsePrefill, gpu.BF16
	within(t, "prefill with its indexer", at(4096, 30720)/(3703+1772), 0.75, 1.3)
}
