package mfu

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// Shape is one kernel call in the public vocabulary of JSON, CSV and flags.
// Each family uses some of the fields:
//
//	gemm                                 dtype m n k [prequantized]
//	attention_prefill, attention_decode  kv_dtype batch length heads kv_heads head_dim [window]
//	mla_prefill, mla_decode              kv_dtype batch length heads [head_dim]
//	moe, moe_wide                        dtype tokens hidden inter experts topk [ep]
//	gdn_prefill                          batch length heads kv_heads head_dim
//	gdn_decode                           batch heads kv_heads head_dim
//	sparse_prefill, sparse_decode        kv_dtype tokens length heads topk index_heads [head_dim]
//	all_reduce                           gpus bytes
//	send                                 bytes [network]
//	dispatch, combine                    tokens hidden experts topk gpus [backend] [dtype]
type Shape struct {
	GPU     string `json:"gpu" csv:"gpu"`
	Family  Family `json:"family" csv:"family"`
	DType   string `json:"dtype,omitempty" csv:"dtype"`
	KVDType string `json:"kv_dtype,omitempty" csv:"kv_dtype"`

	M int `json:"m,omitempty" csv:"m"`
	N int `json:"n,omitempty" csv:"n"`
	K int `json:"k,omitempty" csv:"k"`
	// Prequantized leaves out the quantisation of the activations.
	Prequantized bool `json:"prequantized,omitempty" csv:"prequantized"`

	Batch   int `json:"batch,omitempty" csv:"batch"`
	Length  int `json:"length,omitempty" csv:"length"`
	Heads   int `json:"heads,omitempty" csv:"heads"`
	KVHeads int `json:"kv_heads,omitempty" csv:"kv_heads"`
	HeadDim int `json:"head_dim,omitempty" csv:"head_dim"`
	Window  int `json:"window,omitempty" csv:"window"`

	Tokens  int `json:"tokens,omitempty" csv:"tokens"`
	Hidden  int `json:"hidden,omitempty" csv:"hidden"`
	Inter   int `json:"inter,omitempty" csv:"inter"`
	Experts int `json:"experts,omitempty" csv:"experts"`
	TopK    int `json:"topk,omitempty" csv:"topk"`
	EP      int `json:"ep,omitempty" csv:"ep"`

	GPUs  int `json:"gpus,omitempty" csv:"gpus"`
	Bytes int `json:"bytes,omitempty" csv:"bytes"`

	// Cold reads all data from memory, as a model's layers do. By default a
	// shape is timed as a benchmark would time it: see [Op.Warm].
	Cold bool `json:"cold,omitempty" csv:"cold"`

	IndexHeads int     `json:"index_heads,omitempty" csv:"index_heads"`
	Backend    Backend `json:"backend,omitempty" csv:"backend"`
	Network    bool    `json:"network,omitempty" csv:"network"`
}

// Limits of a shape's work.
const (
	MaxSize   = 1 << 24 // rows, sequences or tokens
	MaxLength = 1 << 24
	MaxBytes  = 1 << 40
)

// Call is an op with an amount of work.
type Call struct {
	Op           Op
	Size, Length float64
}

// Predict times the shape with the built-in tables of its GPU.
func (s Shape) Predict() (Point, error) {
	g, err := gpu.Lookup(s.GPU)
	if err != nil {
		return Point{}, err
	}
	return For(g).Predict(s)
}

// Predict times a shape with these tables, whatever GPU it names.
func (t *Tables) Predict(s Shape) (Point, error) {
	call, err := s.Call()
	if err != nil {
		return Point{}, err
	}
	curve, err := t.Curve(call.Op)
	if err != nil {
		return Point{}, err
	}
	return curve.At(call.Size, call.Length), nil
}

// Call splits the shape into its op and its work, and checks the work's limits.
func (s Shape) Call() (Call, error) {
	op := Op{
		Family: s.Family, N: s.N, K: s.K, Heads: s.Heads, KVHeads: s.KVHeads, HeadDim: s.HeadDim, Window: s.Window,
		Hidden: s.Hidden, Inter: s.Inter, Experts: s.Experts, TopK: s.TopK, EP: s.EP, GPUs: s.GPUs,
		KVDType: gpu.Precision(usualDType(s.KVDType)), Warm: !s.Cold, Prequantized: s.Prequantized,
		IndexHeads: s.IndexHeads, Backend: s.Backend, Network: s.Network,
	}
	var err error
	if op.DType, op.Compute, err = ParseDType(cmp.Or(s.DType, string(gpu.BF16))); err != nil {
		return Call{}, err
	}
	size, length := dimension{"batch", s.Batch, 1, MaxSize}, dimension{}
	switch s.Family {
	case GEMM:
		size = dimension{"m", s.M, 1, MaxSize}
	case MoE, WideMoE, Dispatch, Combine:
		size = dimension{"tokens", s.Tokens, 1, MaxSize}
	case SparsePrefill, SparseDecode:
		size, length = dimension{"tokens", s.Tokens, 1, MaxSize}, dimension{"length", s.Length, 1, MaxLength}
	case AllReduce, Send:
		size = dimension{"bytes", s.Bytes, 1, MaxBytes}
	case AttentionPrefill, AttentionDecode, MLAPrefill, MLADecode, GDNPrefill:
		length = dimension{"length", s.Length, 1, MaxLength}
	case GDNDecode:
	default:
		return Call{}, suggest.Unknown("family", string(s.Family), Families())
	}
	if err := checkDimensions(s.Family, size, length); err != nil {
		return Call{}, err
	}
	return Call{op, float64(size.value), float64(length.value)}, nil
}

func checkDimensions(family Family, dimensions ...dimension) error {
	for _, d := range dimensions {
		if d.value < d.low || d.value > d.high {
			return fmt.Errorf("%s: %s is %d, and must be from %d to %d", family, d.name, d.value, d.low, d.high)
		}
	}
	return nil
}

// benchmarkDTypes are the names that benchmark files use beside the precisions.
var benchmarkDTypes = map[string][2]gpu.Precision{
	"int8_wo":     {gpu.INT8, gpu.BF16},
	"int4_wo":     {gpu.INT4, gpu.BF16},
	"w4a16_mxfp4": {gpu.MXFP4, gpu.BF16},
	"w4a8_mxfp4":  {gpu.MXFP4, gpu.FP8},
	"w4a4_mxfp4":  {gpu.MXFP4, gpu.MXFP4},
}

// usualDType turns PyTorch's and the engines' names of a precision into ours.
func usualDType(name string) string {
	switch bare := strings.TrimPrefix(name, "torch."); {
	case bare == "bfloat16", bare == "float16", bare == "fp16", bare == "half":
		return string(gpu.BF16)
	case bare == "float32":
		return string(gpu.FP32)
	case strings.HasPrefix(bare, "float8"), strings.HasPrefix(bare, "fp8_e"):
		return string(gpu.FP8)
	default:
		return bare
	}
}

// ParseDType reads a precision, or a name such as int8_wo that also fixes the
// arithmetic, as the DType and Compute of an [Op].
func ParseDType(name string) (weights, compute gpu.Precision, err error) {
	name = usualDType(name)
	if pair, ok := benchmarkDTypes[name]; ok {
		return pair[0], pair[1], nil
	}
	var names []string
	for _, p := range gpu.Precisions() {
		if name == string(p) {
			return p, "", nil
		}
		names = append(names, string(p))
	}
	return "", "", suggest.Unknown("dtype", name, append(names, slices.Sorted(maps.Keys(benchmarkDTypes))...))
}
