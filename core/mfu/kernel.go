package mfu

import (
	"cmp"
	"math"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// activationBytes is the size of a BF16 activation.
const activationBytes = 2

// A kernel is a normalised op on a GPU, with the datasheet in the formulas' units.
type kernel struct {
	Op
	gpu        gpu.GPU
	flopsPerUs float64
	bytesPerUs float64 // of memory, or of the link for a collective
	sms        float64

	valueBytes float64 // of a weight or a cached value
	inputBytes float64 // of an activation as the product reads it
	spread     float64 // of the busiest GPU's load over the mean, in standard deviations of one expert's

	// Attention's work for a query and a key, a token's cache, and its queries and outputs.
	pairFLOPs, tokenBytes, queryBytes float64

	linkCopies, networkCopies, leastCopies float64 // of a token in a dispatch or combine

	hasLength, causal, latent, quantizing, warm bool

	// These differ from 1 only where the formula was fitted to something else.
	lossScale float64 // see model.bind
	widening  float64 // the cost of widening weights, on a BF16 formula
}

func newKernel(g gpu.GPU, op Op) kernel {
	k := kernel{
		Op:         op,
		gpu:        g,
		flopsPerUs: g.Peak(op.arithmetic()) * 1e6,
		bytesPerUs: g.BandwidthGBps * 1e3,
		sms:        float64(g.SMs),
		valueBytes: cmp.Or(op.DType, op.KVDType, gpu.BF16).StoredBytes(),
		inputBytes: op.arithmetic().ValueBytes(),
		hasLength:  op.Family.HasLength(),
		causal:     op.Family == AttentionPrefill || op.Family == MLAPrefill,
		latent:     op.Family == MLADecode || op.Family == SparsePrefill || op.Family == SparseDecode,
		quantizing: op.quantizes() && !op.Prequantized,
		lossScale:  1,
		widening:   1,
	}
	// Prefill reads only what the kernel before it has just written.
	k.warm = op.Warm || k.causal || op.Family == GDNPrefill
	k.pairFLOPs, k.queryBytes = 4*heads(&k)*k.width(), 2*heads(&k)*k.width()*activationBytes
	if k.tokenBytes = tokenValues(&k) * k.valueBytes; k.latent { // A latent holds its own value.
		k.tokenBytes = float64(k.HeadDim) * k.valueBytes
	}
	switch op.Family {
	case MoE, WideMoE:
		k.spread = math.Sqrt(2 * math.Log(float64(op.EP)) / k.localExperts())
	case Dispatch, Combine:
		k.routeCopies()
	}
	if op.Network {
		k.bytesPerUs = g.NetworkGBps * 1e3
	} else if op.Family.IsCollective() {
		k.bytesPerUs = k.linkGBps() * 1e3
	}
	return k
}

// arithmetic is the precision whose peak bounds a normalised op. Attention
// counts as BF16 whatever its cache holds.
func (op Op) arithmetic() gpu.Precision { return cmp.Or(op.Compute, gpu.BF16) }

// rooflineUs is the time at the datasheet's peaks.
func (k *kernel) rooflineUs(flops, bytes float64) float64 {
	return fast.Max(flops/k.flopsPerUs, bytes/k.bytesPerUs)
}

// computeUs is the time of arithmetic at a share of the fitted GPU's peak.
func (k *kernel) computeUs(flops, efficiency float64) float64 {
	return flops / k.flopsPerUs * (1 + (1/efficiency-1)*k.lossScale)
}

// memoryUs is the time to move bytes at a share of the bandwidth.
func (k *kernel) memoryUs(bytes, efficiency float64) float64 {
	return bytes / (efficiency * k.bytesPerUs)
}

// missShare is the share of its memory time that a warm kernel still pays. It
// falls to a quarter as the working set shrinks into the usable part of L2.
func (k *kernel) missShare(workingSet, usable float64) float64 {
	const hitCost = 0.25
	if !k.warm {
		return 1
	}
	x := workingSet / (usable * k.gpu.L2MiB * (1 << 20))
	return hitCost + (1-hitCost)*saturate(x*x*x*x, 1)
}

// effectiveLength is at least 1, and stops at the window where earlier tokens cost nothing.
func (k *kernel) effectiveLength(length float64) float64 {
	switch {
	case !k.hasLength || !(length > 1):
		return 1
	case k.causal:
		return length
	}
	return k.reach(length)
}

// span turns a length into a measure to which FLOPs are proportional, or for
// sparse attention those of its indexer.
func (k *kernel) span(length float64) float64 {
	if k.causal {
		return k.pairs(length)
	}
	return k.reach(length)
}
