package mfu_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// count draws from 1 to 2^bits, with every order of magnitude as likely.
func count(t *rapid.T, name string, bits int) int {
	top := 1 << rapid.IntRange(0, bits).Draw(t, name+" bits")
	return rapid.IntRange(top/2+1, top).Draw(t, name)
}

func anyGPU(t *rapid.T) gpu.GPU {
	if rapid.Bool().Draw(t, "built in") {
		return rapid.SampledFrom(gpu.All()).Draw(t, "gpu")
	}
	peak := float64(count(t, "peak", 14))
	g, err := gpu.GPU{
		BF16TFLOPS: peak, FP8TFLOPS: peak * float64(rapid.IntRange(0, 2).Draw(t, "fp8")), MemoryGiB: 80,
		BandwidthGBps: float64(10 * count(t, "bandwidth", 11)), SMs: count(t, "sms", 9), DomainGPUs: count(t, "node", 4),
		Link: rapid.SampledFrom([]gpu.Link{gpu.NVLink, gpu.PCIe, gpu.InfinityFabric}).Draw(t, "link"),
	}.Complete()
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func anyOp(t *rapid.T, family mfu.Family) mfu.Op {
	op := mfu.Op{
		Family: family, DType: rapid.SampledFrom(gpu.Precisions()).Draw(t, "dtype"), KVDType: rapid.SampledFrom(gpu.Precisions()).Draw(t, "kv_dtype"),
		N: count(t, "n", 18), K: count(t, "k", 17), Prequantized: rapid.Bool().Draw(t, "prequantized"), Warm: rapid.Bool().Draw(t, "warm"),
		KVHeads: count(t, "kv_heads", 6), HeadDim: count(t, "head_dim", 10), GPUs: 1 + count(t, "gpus", 7),
		Hidden: count(t, "hidden", 14), Inter: count(t, "inter", 15), Experts: count(t, "experts", 10), Balanced: rapid.Bool().Draw(t, "balanced"),
	}
	op.Backend, op.Network = rapid.SampledFrom(mfu.Backends()).Draw(t, "backend"), rapid.Bool().Draw(t, "network")
	op.IndexHeads = count(t, "index_heads", 7) - 1
	op.Heads = op.KVHeads * count(t, "group", 6)
	op.TopK, op.EP = min(op.Experts, count(t, "topk", 4)), min(op.Experts, count(t, "ep", 6))
	if family == mfu.SparseDecode || family == mfu.SparsePrefill {
		op.TopK = count(t, "selected", 13)
	}
	if rapid.Bool().Draw(t, "slides") {
		op.Window = count(t, "window", 14)
	}
	return op
}

// checkStep holds two neighbouring points to the package's rules.
func checkStep(t rapid.TB, c *mfu.Curve, size, length, nextSize, nextLength float64) {
	before, after := c.At(size, length), c.At(nextSize, nextLength)
	const rounding = 1 + 1e-9
	work := after.FLOPs / before.FLOPs
	if before.FLOPs == 0 {
		work = after.Bytes / before.Bytes
	}
	if family := c.Op().Family; family == mfu.SparseDecode || family == mfu.SparsePrefill {
		work = nextSize * nextLength / (size * length) // the keys that are scored
	}
	if growth := after.TimeUs / before.TimeUs; !(growth*rounding >= 1 && growth <= 1.05*work) {
		t.Fatalf("time grew %g times and work %g times:\n%+v\n%+v", growth, work, before, after)
	}
	if p := after; !(p.TimeUs >= p.FloorUs && p.MFU <= rounding && (p.MFU > 0) == (p.FLOPs > 0)) || math.IsInf(p.TimeUs, 0) {
		t.Fatalf("impossible point %+v", p)
	}
}

func checkRules(t *rapid.T, c *mfu.Curve) {
	// Walk across a knot, where a jump would be.
	start := max(1, 1<<rapid.IntRange(0, 21).Draw(t, "size bits")-20)
	size, length := float64(count(t, "size", 12)), float64(count(t, "length", 23))
	for x := float64(start); x < float64(start+60); x++ {
		checkStep(t, c, x, length, x+1, length)
	}
	for x := max(1, length-2000); x < length+2000 && c.Op().Family.HasLength(); x += 64 {
		checkStep(t, c, size, x, size, x+64)
	}
	if c.Op().Family == mfu.GEMM && c.TimeUs(1, 0) < 0.8*c.TimeUs(8, 0) {
		t.Fatalf("m = 1 takes %g us and m = 8 takes %g", c.TimeUs(1, 0), c.TimeUs(8, 0))
	}
}

func TestEveryCurveObeysTheRules(t *testing.T) {
	for _, family := range mfu.Families() {
		t.Run(string(family), rapid.MakeCheck(func(t *rapid.T) {
			c, err := mfu.For(anyGPU(t)).Curve(anyOp(t, family))
			if err != nil {
				t.Fatal(err)
			}
			checkRules(t, c)
		}))
	}
}

func TestWildSamplesCannotBreakTheRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		op := anyOp(t, rapid.SampledFrom(mfu.Families()).Draw(t, "family"))
		samples := make([]mfu.Sample, 8)
		for i := range samples {
			call := mfu.Call{Op: op, Size: float64(count(t, "sample size", 12)), Length: float64(count(t, "sample length", 15))}
			samples[i] = mfu.Sample{Call: call, TimeUs: float64(count(t, "time", 16))}
		}
		tables, err := mfu.For(anyGPU(t)).Correct(samples, nil)
		if err != nil {
			t.Fatal(err)
		}
		c, err := tables.Curve(op)
		if err != nil {
			t.Fatal(err)
		}
		checkRules(t, c)
	})
}
