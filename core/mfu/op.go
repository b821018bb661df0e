package mfu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// Family is a kind of kernel.
type Family string

// The families, each with the meaning of its curve's size and length.
const (
	GEMM             Family = "gemm"              // size: rows m
	AttentionPrefill Family = "attention_prefill" // size: batch; length: tokens of each causal sequence
	AttentionDecode  Family = "attention_decode"  // size: batch; length: cached tokens of each sequence
	MLAPrefill       Family = "mla_prefill"       // as AttentionPrefill, without the projections
	MLADecode        Family = "mla_decode"        // as AttentionDecode, without the projections
	MoE              Family = "moe"               // size: tokens of the whole layer
	WideMoE          Family = "moe_wide"          // as MoE, but a rank sees only the tokens that were dispatched to it
	GDNPrefill       Family = "gdn_prefill"       // size: batch; length: tokens of each sequence
	GDNDecode        Family = "gdn_decode"        // size: batch
	AllReduce        Family = "all_reduce"        // size: bytes of the whole buffer
	Send             Family = "send"              // size: bytes from one GPU to another
	Dispatch         Family = "dispatch"          // size: tokens that a rank sends to their experts
	Combine          Family = "combine"           // size: tokens whose experts' outputs a rank collects
	SparsePrefill    Family = "sparse_prefill"    // size: queries; length: mean tokens before a query
	SparseDecode     Family = "sparse_decode"     // size: queries; length: cached tokens of each
)

// Families lists every family.
func Families() []Family {
	return []Family{
		GEMM, AttentionPrefill, AttentionDecode, MLAPrefill, MLADecode, SparsePrefill, SparseDecode,
		MoE, WideMoE, GDNPrefill, GDNDecode, AllReduce, Send, Dispatch, Combine,
	}
}

// IsCollective reports whether the family moves data between GPUs.
func (f Family) IsCollective() bool {
	return f == AllReduce || f == Send || f == Dispatch || f == Combine
}

// HasLength reports whether the family's time depends on a length.
func (f Family) HasLength() bool {
	spec, ok := families[f]
	return ok && len(spec.lengths) > 1
}

// Op is a kernel's shape on one GPU: everything but the amount of work. Fields
// that its family does not use are ignored. It is comparable.
type Op struct {
	Family Family

	// DType is the precision of the weights of a GEMM or MoE, or of the tokens
	// of a dispatch. It is BF16 if empty.
	DType gpu.Precision
	// Compute is the precision of their arithmetic. Empty means what engines use
	// on the GPU; BF16 asks for a weight-only kernel.
	Compute gpu.Precision
	// KVDType is the precision of an attention kernel's cache, BF16 if empty.
	KVDType gpu.Precision

	// N and K are the outputs and inputs of a GEMM.
	N, K int
	// Prequantized leaves out the quantisation of a GEMM's activations, for
	// engines that fuse it into the kernel before.
	Prequantized bool

	// Heads, KVHeads and HeadDim describe attention. For Gated DeltaNet they are
	// the value heads, the key heads and the key width. For latent attention
	// HeadDim is the width of a cached token in decode (576 if zero) and of a
	// query in prefill (192 if zero), and KVHeads is unused.
	Heads, KVHeads, HeadDim int
	// ValueDim is the width of a value where it differs from HeadDim. For latent
	// attention it is 512 in decode and 128 in prefill if zero.
	ValueDim int
	// Window is how far back a token attends. Zero is full attention.
	Window int
	// IndexHeads and IndexDim (128 if zero) describe the indexer of sparse
	// attention, which picks TopK keys for a query; the rest is as for latent decode.
	// A layer that reuses another's choice has no IndexHeads.
	IndexHeads, IndexDim int

	// Hidden, Inter, Experts and TopK describe a MoE layer. Inter is one GPU's
	// share of an expert; Experts is the whole layer's.
	Hidden, Inter, Experts, TopK int
	// EP is the number of GPUs over which the experts are spread, 1 if zero. The
	// time is the busiest one's.
	EP int
	// Ungated experts have two matrices instead of three.
	Ungated bool
	// Balanced routing spreads tokens evenly over as many experts as it can.
	// The default is skewed, by a power law of exponent 1.01.
	Balanced bool

	// Warm says that the data is still in L2 from the call before, as far as it
	// fits: true of many benchmarks, but in a model the other layers evict it.
	Warm bool

	// GPUs is the number of ranks of an all-reduce, dispatch or combine. The last
	// two also take Hidden, Experts and TopK.
	GPUs int
	// Backend runs a dispatch or combine, LowLatency if empty.
	Backend Backend
	// Network says that a send leaves the domain. For a dispatch or combine it
	// follows from GPUs.
	Network bool
}

// Limits of a shape, far above any model's.
const (
	maxWidth = 1 << 24
	maxCount = 1 << 16
)

// A dimension is a field of Op that a family needs, with its limits.
type dimension struct {
	name             string
	value, low, high int
}

// normalize fills defaults, clears what the family ignores and checks the rest.
func (op Op) normalize(g gpu.GPU) (Op, error) {
	spec, ok := families[op.Family]
	if !ok {
		return Op{}, suggest.Unknown("family", string(op.Family), Families())
	}
	op.DType, op.KVDType = cmp.Or(op.DType, gpu.BF16), cmp.Or(op.KVDType, gpu.BF16)
	op.Compute = cmp.Or(op.Compute, g.Compute(op.DType))
	if err := op.checkPrecisions(g); err != nil {
		return Op{}, err
	}
	if op.Backend != "" && !slices.Contains(Backends(), op.Backend) {
		return Op{}, suggest.Unknown("backend", string(op.Backend), Backends())
	}
	op.Network = g.DomainGPUs == 1 || op.Family == Send && op.Network || op.Family != Send && op.GPUs > g.DomainGPUs
	normal, dimensions := spec.normalize(op)
	normal.Family, normal.Warm = op.Family, op.Warm
	return normal, checkDimensions(op.Family, dimensions...)
}

func (op Op) checkPrecisions(g gpu.GPU) error {
	for _, p := range []gpu.Precision{op.DType, op.KVDType, op.Compute} {
		if !slices.Contains(gpu.Precisions(), p) {
			return suggest.Unknown("precision", string(p), gpu.Precisions())
		}
	}
	switch {
	case op.Compute == g.Compute(op.DType):
	case op.Compute == gpu.BF16 && op.DType != gpu.FP32:
	case op.Compute == gpu.FP8 && op.DType == gpu.MXFP4 && g.FP8TFLOPS > 0:
	default:
		return fmt.Errorf("%s cannot multiply %s weights in %s", g.Name, op.DType, op.Compute)
	}
	return nil
}

// variant names the kernel that runs the op, as benchmark files do: by the
// weights of a GEMM or MoE, by the cache of attention, and by a collective's way.
func (op Op) variant() string {
	name := cmp.Or(string(op.Backend), op.precisionName())
	if op.Network {
		name += networkSuffix
	}
	return name
}

func (op Op) precisionName() string {
	switch {
	case op.KVDType != "" && op.KVDType.ValueBytes() <= 1:
		return "fp8"
	case op.DType == "" || op.DType == gpu.BF16:
		return "bf16"
	case op.DType == gpu.MXFP4 && op.Compute == gpu.FP8:
		return "w4a8_mxfp4"
	case op.DType == gpu.MXFP4 && op.Compute == gpu.MXFP4:
		return "w4a4_mxfp4"
	case op.DType == gpu.MXFP4:
		return "w4a16_mxfp4"
	case op.Compute != gpu.BF16:
		return string(op.DType)
	case op.DType.ValueBytes() < 1:
		return "int4_wo"
	default:
		return "int8_wo"
	}
}
