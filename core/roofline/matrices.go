package roofline

import (
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

func (c *compiler) addMatrix(x model.Matrix, layers int) {
	k := c.gemm(x, layers)
	// A compiler cannot fuse anything into the attention kernel.
	followsAttention := x.Module == model.MixerModule && x.Out == c.Model.Hidden
	fused := (c.Engine.VendorKernels && x.Precision != gpu.FP8Block) || (c.Engine.FusesQuantization && (x.Precision == gpu.FP8 || x.Precision == gpu.NVFP4) && !followsAttention)
	if k.op.Prequantized && !fused {
		c.addSmallIf(false, layers, x.In+x.In/2)
		if x.Module != model.SharedModule {
			c.quantizeCalls += layers
		}
	}
	if k.op.Compute == gpu.BF16 && x.Precision.ValueBytes() < activationBytes && !c.Engine.VendorKernels && c.err == nil {
		k.tuning.savedUs = (1 - c.Overheads[engine.WeightOnlyLaunchShare]) * c.table(k.op).LaunchUs()
	}
	if x.Module == model.SharedModule && c.err == nil {
		// Shared experts run on a second stream beside the routed ones, which hide their latency.
		k.tuning.savedUs = c.table(k.op).LaunchUs()
	}
	if c.WhatIf.Resident && x.Module == lowRankModule {
		k.curve = c.untabled(func(rows, _ float64) (flops, bytes float64) { return 2 * rows * float64(x.Params()), 0 })
	}
	c.add(k)
}

func (c *compiler) gemm(x model.Matrix, calls int) kernel {
	op := mfu.Op{Family: mfu.GEMM, DType: x.Precision, Compute: c.arithmetic(x.Precision), N: x.Out, K: x.In}
	op.Prequantized = op.Compute.ValueBytes() < activationBytes
	small, large := c.Overheads[engine.SmallGEMMScale], c.Overheads[engine.SustainedScale]
	k := kernel{name: x.Name, part: MatrixPart, calls: calls, op: op}
	if op.Prequantized && op.DType == gpu.FP8Block {
		k.launchUs = c.Overheads[engine.BlockLaunchUs]
	}
	if c.usesLibraryFP8(op) {
		large = c.Overheads[engine.LibraryFP8Scale]
		k.curve = narrowed{c.table(mfu.Op{Family: mfu.GEMM, N: op.N, K: (op.K + 1) / 2}), 1}
	}
	k.tuning = c.matrixTuning(op, small, large, 1)
	return k
}

// usesLibraryFP8 reports whether a GEMM goes to cuBLASLt, where the FP8 table
// times vLLM's CUTLASS kernel. vLLM turns to the library on Blackwell.
func (c *compiler) usesLibraryFP8(op mfu.Op) bool {
	return op.DType == gpu.FP8 && op.Compute == gpu.FP8 && (c.Engine.VendorKernels || c.gpu.ComputeCapability >= gpu.Blackwell)
}

// narrowed times an 8-bit kernel that has no table as the 16-bit kernel that
// moves as many bytes. It does twice that one's arithmetic, at twice the peak.
type narrowed struct {
	*mfu.Curve
	lengthShare float64
}

func (n narrowed) At(size, length float64) mfu.Point {
	p := n.Curve.At(size, length*n.lengthShare)
	p.FLOPs *= 2
	return p
}

// arithmetic is the precision in which weights of precision p are multiplied.
func (c *compiler) arithmetic(p gpu.Precision) gpu.Precision {
	if p == c.Model.Weights && c.Model.Activations == model.WeightOnly {
		return gpu.BF16
	}
	return c.gpu.Compute(p)
}

// matrixTuning crosses over where the matrix turns from memory-bound to
// compute-bound: at the ridge point, if it sees one token in tokensPerRow.
func (c *compiler) matrixTuning(op mfu.Op, small, large, tokensPerRow float64) tuning {
	return tuning{
		small:     small * c.Scales.Weights / c.WhatIf.MatmulSpeed,
		large:     large * c.Scales.Compute / c.WhatIf.MatmulSpeed,
		crossover: tokensPerRow * c.gpu.RidgePoint(op.Compute) * op.DType.ValueBytes() / 2,
	}
}
