package mfu

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

var gemmFamily = family{
	normalize: func(op Op) (Op, []dimension) {
		return Op{DType: op.DType, Compute: op.Compute, N: op.N, K: op.K, Prequantized: op.Prequantized && op.quantizes()},
			[]dimension{{"n", op.N, 1, maxWidth}, {"k", op.K, 1, maxWidth}}
	},
	formulas: formulaOf[gemmFormula, *gemmFormula]{},
	layouts: []layout{
		{shape: []axis{{"n", gemmWidths, outputs}, {"k", gemmWidths, inputs}}, size: axis{name: "m", knots: []float64{1, 16, 64, 128, 256, 512, 1024, 4096, 32768}}},
		{shape: []axis{{"n", merge(octaves(32, 512), halfOctaves(1024, 16384), []float64{2560, 3584, 5120, 7168, 10240, 65536}), outputs}}, size: axis{name: "m", knots: []float64{16, 64, 128, 256, 512, 1024, 4096}}},
		{size: axis{name: "m", knots: merge(octaves(1, 16), halfOctaves(16, 4096), []float64{17, 65, 129, 257, 4352, 8192, 16384})}},
	},
	local: layout{
		shape: []axis{{"n", powers(64, 65536, 4), outputs}, {"k", powers(64, 65536, 4), inputs}},
		size:  axis{name: "m", knots: merge(octaves(32, 1024), []float64{8, 4096, 32768})},
	},
	sizes:       gemmSizes(),
	lengths:     noLength,
	limitGrowth: rampAfterSteps,
	variants:    weightVariants,
	standIns: map[string][]string{
		"fp32": {"bf16"}, "int8_wo": {"bf16"}, "int4_wo": {"bf16"}, "w4a16_mxfp4": {"int4_wo", "bf16"},
		"bf16": {"fp8_block"}, "fp8": {"fp8_block"}, // the MI300X has no other
		"fp8_block": {"fp8"}, "int8": {"fp8"}, "nvfp4": {"fp8"}, "w4a8_mxfp4": {"fp8"}, "w4a4_mxfp4": {"nvfp4", "fp8"},
	},
}

var (
	weightVariants = []string{"bf16", "fp32", "fp8", "fp8_block", "int8", "nvfp4", "int8_wo", "int4_wo", "w4a16_mxfp4", "w4a8_mxfp4", "w4a4_mxfp4"}
	gemmWidths     = []float64{32, 256, 1024, 2048, 4096, 8192, 16384, 65536}
)

func outputs(k *kernel) float64 { return float64(k.N) }
func inputs(k *kernel) float64  { return float64(k.K) }

// gemmSizes has a knot at the foot of each step in m, one just past it, and one
// at the top of its ramp.
func gemmSizes() []float64 {
	const ramp = 16
	sizes := []float64{1, 2, 4, 8, 16, 17, 32, 48, 96, 192, 6144, 8192, 16384, 32768, 1 << 20}
	for step := 64.0; step <= 4096; step += min(step, 256) {
		sizes = append(sizes, step, step+1, step+ramp)
	}
	return merge(sizes)
}

// rampAfterSteps limits growth by lowering the knots after a step, since engines
// pad batches to the sizes at its foot. It then keeps the smallest batches, which
// all wait for the same weights, close to one another.
func rampAfterSteps(c *Curve, bySize, _ []float64) {
	const flatSize, flatShare = 8, 0.81
	least := flatShare * c.TimeUs(flatSize, 0)
	for i := range c.timesUs {
		c.timesUs[i] = fast.Max(c.timesUs[i], least)
		if i > 0 {
			c.timesUs[i] = fast.Min(c.timesUs[i], c.timesUs[i-1]*bySize[i-1])
		}
	}
}

// quantizes reports whether activations must be narrowed before the product.
func (op Op) quantizes() bool { return op.Compute != gpu.BF16 && op.Compute != gpu.FP32 }

type gemmFormula struct {
	TableID
	LaunchUs     float64 `csv:"launch_us"`
	Bandwidth    float64 `csv:"bandwidth"`
	Compute      float64 `csv:"compute"`
	Exposed      float64 `csv:"exposed"`
	L2Share      float64 `csv:"l2_share"`
	RampUs       float64 `csv:"ramp_us"`
	DepthNs      float64 `csv:"depth_ns"`
	SplitDepth   float64 `csv:"split_depth"`
	Epilogue     float64 `csv:"epilogue_depth"`
	LastWave     float64 `csv:"last_wave"`
	Tile16x64    float64 `csv:"tile_16x64"`
	Tile64x64    float64 `csv:"tile_64x64"`
	Tile64x128   float64 `csv:"tile_64x128"`
	Tile128x128  float64 `csv:"tile_128x128"`
	QuantizeUs   float64 `csv:"quantize_us"`
	QuantizeRate float64 `csv:"quantize_bandwidth"`
}

func (f *gemmFormula) work(k *kernel, m, _ float64) (flops, bytes float64) {
	n, depth := float64(k.N), float64(k.K)
	return 2 * m * n * depth, n*depth*k.valueBytes + m*depth*k.inputBytes + m*n*fast.Max(k.inputBytes, activationBytes)
}

// weightCopies is how many sets of weights a warm GEMM benchmark cycles through.
const weightCopies = 6

func (f *gemmFormula) timeUs(k *kernel, m, _ float64) float64 {
	depth := float64(k.K)
	_, bytes := f.work(k, m, 0)
	workingSet := bytes + (weightCopies-1)*float64(k.N)*depth*k.valueBytes
	memory := k.memoryUs(bytes, f.Bandwidth) * k.missShare(workingSet, f.L2Share)
	// A tile walks the whole depth in turn, until the library splits it.
	walk := f.DepthNs / 1e3 * f.SplitDepth * saturate(depth, f.SplitDepth)
	t := f.LaunchUs + f.RampUs*saturate(memory, f.RampUs) + k.widening*overlap(overlap(memory, walk, f.Exposed), f.tilesUs(k, m), f.Exposed)
	if k.quantizing {
		t += f.QuantizeUs + k.memoryUs(m*depth*(activationBytes+k.inputBytes), f.QuantizeRate)
	}
	return t
}

// tilesUs is the arithmetic's time with the tile that suits m best. Tiles run in
// waves of one for each SM, and part of the last wave's idle time is lost.
func (f *gemmFormula) tilesUs(k *kernel, m float64) float64 {
	depth, best := float64(k.K), math.Inf(1)
	for _, tile := range [...]struct{ rows, columns, cost float64 }{
		{16, 64, f.Tile16x64}, {64, 64, f.Tile64x64}, {64, 128, f.Tile64x128}, {128, 128, f.Tile128x128}, {128, 256, 1},
	} {
		waves := math.Ceil(m/tile.rows) * math.Ceil(float64(k.N)/tile.columns) / k.sms
		waves += f.LastWave * (math.Ceil(waves) - waves)
		flops := 2 * waves * k.sms * tile.rows * tile.columns * depth
		best = fast.Min(best, k.computeUs(flops, f.Compute*depth/(depth+f.Epilogue)/tile.cost))
	}
	return best
}
