package kernels

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
)

// The view's parameters, beside the dimensions.
const (
	familyParam       = "family"
	dtypeParam        = "dtype"
	kvDTypeParam      = "kv_dtype"
	backendParam      = "backend"
	networkParam      = "network"
	coldParam         = "cold"
	prequantizedParam = "prequantized"
	overParam         = "over"    // "length", or else the curve runs over the size
	showParam         = "show"    // "sweeps", or else one kernel
	nearestParam      = "nearest" // "true" draws the nearest-point lookup
)

// A dimension is a whole number of a call. Where a scenario field has the name
// that the command line uses, as batch and ep do, it has another.
type dimension struct {
	name, label string
	short       string // in the name of a shape, with # for the number
	help        string
	least, most int
	in          func(*mfu.Op) *int // nil for an amount of work
}

const maxWidth = 1 << 24 // The tables know the finer limits.

var dimensions = []dimension{
	{"m", "Rows, M", "", "The tokens of a step.", 1, mfu.MaxSize, nil},
	{"sequences", "Batch", "", "The sequences in one call.", 1, mfu.MaxSize, nil},
	{"tokens", "Tokens", "", "The tokens of a step, before they are routed; for a dispatch or combine, one GPU's.", 1, mfu.MaxSize, nil},
	{"bytes", "Bytes", "", "The size of the whole buffer.", 1, mfu.MaxBytes, nil},
	{"length", "Length", "", "The tokens of each sequence; for sparse attention, the mean before a query.", 1, mfu.MaxLength, nil},
	{"n", "Outputs, N", "N #", "The width of the result.", 1, maxWidth, func(op *mfu.Op) *int { return &op.N }},
	{"k", "Inputs, K", "K #", "The width of the input.", 1, maxWidth, func(op *mfu.Op) *int { return &op.K }},
	{"heads", "Heads", "# heads", "Query heads on one GPU; for DeltaNet, value heads.", 1, maxWidth, func(op *mfu.Op) *int { return &op.Heads }},
	{"kv_heads", "KV heads", "# KV heads", "Key heads on one GPU.", 1, maxWidth, func(op *mfu.Op) *int { return &op.KVHeads }},
	{"head_dim", "Head width", "# wide", "The width of one key.", 1, maxWidth, func(op *mfu.Op) *int { return &op.HeadDim }},
	{"window", "Window", "window #", "How many tokens back a token attends; 0 means all.", 0, maxWidth, func(op *mfu.Op) *int { return &op.Window }},
	{"index_heads", "Index heads", "# index heads", "Heads of the indexer that picks the keys; 0 if the layer reuses another's choice.", 0, maxWidth, func(op *mfu.Op) *int { return &op.IndexHeads }},
	{"hidden", "Model width", "width #", "The width of the layer's input.", 1, maxWidth, func(op *mfu.Op) *int { return &op.Hidden }},
	{"inter", "Expert width", "inner #", "One GPU's share of an expert's inner width.", 1, maxWidth, func(op *mfu.Op) *int { return &op.Inter }},
	{"experts", "Experts", "# experts", "The experts of the whole layer.", 1, maxWidth, func(op *mfu.Op) *int { return &op.Experts }},
	{"topk", "Chosen", "# chosen", "The experts that each token is sent to, or the keys that it attends to.", 1, maxWidth, func(op *mfu.Op) *int { return &op.TopK }},
	{"expert_gpus", "Spread over", "EP #", "The GPUs that share the experts (EP). The time is the busiest one's.", 1, maxWidth, func(op *mfu.Op) *int { return &op.EP }},
	{"gpus", "GPUs", "# GPUs", "The GPUs that take part.", 2, maxWidth, func(op *mfu.Op) *int { return &op.GPUs }},
}

// A family is a kind of kernel as the view offers it.
type family struct {
	id        mfu.Family
	label     string
	precision string  // the parameter that it takes, if any
	defaults  string  // its dimensions, the size first
	reach     float64 // the size up to which its curve is drawn
}

const exchangeDefaults = "tokens=128 hidden=7168 experts=256 topk=8 gpus=8"

var families = []family{
	{mfu.GEMM, "Matrix product (GEMM)", dtypeParam, "m=64 n=6144 k=4096", 1 << 14},
	{mfu.AttentionDecode, "Attention, decode", kvDTypeParam, "sequences=32 length=1024 heads=32 kv_heads=8 head_dim=128 window=0", 1 << 10},
	{mfu.AttentionPrefill, "Attention, prefill", kvDTypeParam, "sequences=1 length=4096 heads=32 kv_heads=8 head_dim=128 window=0", 1 << 6},
	{mfu.MLADecode, "Latent attention (MLA), decode", kvDTypeParam, "sequences=32 length=1024 heads=16", 1 << 10},
	{mfu.MLAPrefill, "Latent attention (MLA), prefill", kvDTypeParam, "sequences=1 length=4096 heads=16", 1 << 6},
	{mfu.SparseDecode, "Sparse attention, decode", kvDTypeParam, "tokens=32 length=16384 heads=128 topk=2048 index_heads=64", 1 << 10},
	{mfu.SparsePrefill, "Sparse attention, prefill", kvDTypeParam, "tokens=4096 length=16384 heads=128 topk=2048 index_heads=64", 1 << 15},
	{mfu.MoE, "Mixture of experts (MoE)", dtypeParam, "tokens=128 hidden=2048 inter=768 experts=128 topk=8 expert_gpus=1", 1 << 14},
	{mfu.WideMoE, "Experts after a dispatch", dtypeParam, "tokens=4096 hidden=7168 inter=2048 experts=256 topk=8 expert_gpus=32", 1 << 18},
	{mfu.GDNDecode, "Gated DeltaNet, decode", "", "sequences=32 heads=32 kv_heads=16 head_dim=128", 1 << 10},
	{mfu.GDNPrefill, "Gated DeltaNet, prefill", "", "sequences=1 length=4096 heads=32 kv_heads=16 head_dim=128", 1 << 6},
	{mfu.AllReduce, "All-reduce between GPUs", "", "bytes=2097152 gpus=8", 1 << 30},
	{mfu.Send, "Send to another GPU", "", "bytes=2097152", 1 << 30},
	{mfu.Dispatch, "Dispatch to experts", dtypeParam, exchangeDefaults, 1 << 14},
	{mfu.Combine, "Combine from experts", "", exchangeDefaults, 1 << 14},
}

// familyOf is false, beside the first family, for one that is unknown.
func familyOf(id mfu.Family) (family, bool) {
	i := slices.IndexFunc(families, func(f family) bool { return f.id == id })
	return families[max(i, 0)], i >= 0
}

func (f family) exchanges() bool { return f.id == mfu.Dispatch || f.id == mfu.Combine }

// A setting is a dimension of a family, with its default.
type setting struct {
	dimension
	standard string
}

func (f family) settings() (list []setting) {
	for pair := range strings.FieldsSeq(f.defaults) {
		name, standard, _ := strings.Cut(pair, "=")
		list = append(list, setting{dimensions[slices.IndexFunc(dimensions, func(d dimension) bool { return d.name == name })], standard})
	}
	return list
}

func (d dimension) of(call mfu.Call) int {
	switch {
	case d.in != nil:
		return max(*d.in(&call.Op), d.least)
	case d.name == "length":
		return int(call.Length)
	}
	return int(call.Size)
}

// A selection is the call that the reader chose, and the axis to draw it over.
type selection struct {
	family
	call       mfu.Call
	overLength bool
}

// selected reads the parameters. Its error is a [*calc.FieldError].
func selected(p *ui.Page) (selection, error) {
	f, known := familyOf(mfu.Family(cmp.Or(p.Get(familyParam), string(mfu.GEMM))))
	s := selection{family: f, overLength: f.id.HasLength() && p.Get(overParam) == "length"}
	if !known {
		return s, &calc.FieldError{Field: familyParam, Message: suggest.Unknown("family", p.Get(familyParam), mfu.Families()).Error()}
	}
	op := &s.call.Op
	op.Family, op.Warm = f.id, p.Get(coldParam) != "true"
	op.Prequantized = f.id == mfu.GEMM && p.Get(prequantizedParam) == "true"
	op.Network = f.id == mfu.Send && p.Get(networkParam) == "true"
	if f.exchanges() {
		op.Backend = mfu.Backend(cmp.Or(p.Get(backendParam), string(mfu.LowLatency)))
	}
	for _, d := range f.settings() {
		n, err := strconv.Atoi(cmp.Or(strings.TrimSpace(p.Get(d.name)), d.standard))
		switch {
		case err != nil || n < d.least || n > d.most:
			return s, &calc.FieldError{Field: d.name, Message: fmt.Sprintf("%s must be a whole number from %d to %s, in digits", d.label, d.least, format.Int(d.most))}
		case d.in != nil:
			*d.in(op) = n
		case d.name == "length":
			s.call.Length = float64(n)
		default:
			s.call.Size = float64(n)
		}
	}
	if f.precision == "" {
		return s, nil
	}
	stored, compute, err := mfu.ParseDType(cmp.Or(p.Get(f.precision), string(gpu.BF16)))
	switch {
	case err != nil:
		return s, &calc.FieldError{Field: f.precision, Message: err.Error()}
	case f.precision == kvDTypeParam:
		op.KVDType = stored
	default:
		op.DType, op.Compute = stored, compute
	}
	return s, nil
}

// axis is the dimension that the curve runs over.
func (s selection) axis() dimension {
	if s.overLength {
		return s.settings()[1].dimension
	}
	return s.settings()[0].dimension
}

// split gives a call's place along the axis, and its work across it.
func (s selection) split(call mfu.Call) (along, across float64) {
	switch {
	case s.overLength:
		return call.Length, call.Size
	case s.id.HasLength():
		return call.Size, call.Length
	}
	return call.Size, 0
}

// at is the work of the chosen call, moved to x along the axis.
func (s selection) at(x float64) (size, length float64) {
	if s.overLength {
		return s.call.Size, x
	}
	return x, s.call.Length
}

// mixedDTypes name weights that are multiplied in another precision than a GPU would choose.
var mixedDTypes = []string{"int8_wo", "int4_wo", "w4a16_mxfp4", "w4a8_mxfp4"}

// precisionOf is the value of the family's precision parameter that gives op.
func (f family) precisionOf(chip gpu.GPU, op mfu.Op) string {
	if f.precision == kvDTypeParam {
		return string(cmp.Or(op.KVDType, gpu.BF16))
	}
	for _, name := range mixedDTypes {
		if weights, compute, _ := mfu.ParseDType(name); weights == op.DType && compute == op.Compute && compute != chip.Compute(weights) {
			return name
		}
	}
	return string(cmp.Or(op.DType, gpu.BF16))
}

// outline names the shape of an op, whatever its work and however it was timed:
// "BF16, N 6144, K 4096".
func outline(chip gpu.GPU, op mfu.Op) string {
	f, _ := familyOf(op.Family)
	var parts []string
	if f.precision != "" {
		parts = append(parts, precisionLabel(f.precisionOf(chip, op)))
	}
	for _, d := range f.settings() {
		if n := d.of(mfu.Call{Op: op}); d.in != nil && n > 0 {
			parts = append(parts, strings.Replace(d.short, "#", strconv.Itoa(n), 1))
		}
	}
	switch {
	case f.exchanges():
		parts = append(parts, backendLabel(op.Backend))
	case op.Network:
		parts = append(parts, "over the network")
	case f.id == mfu.Send:
		parts = append(parts, "over the link")
	}
	return strings.Join(parts, ", ")
}

// cleared lists the changes that choose a family with its defaults, as pairs for [ui.Page.Set].
func cleared(id mfu.Family) []string {
	pairs := []string{showParam, "", overParam, "", dtypeParam, "", kvDTypeParam, "", coldParam, "", prequantizedParam, "", backendParam, "", networkParam, ""}
	for _, d := range dimensions {
		pairs = append(pairs, d.name, "")
	}
	if id == mfu.AttentionPrefill || id == mfu.MLAPrefill || id == mfu.GDNPrefill {
		pairs = append(pairs, overParam, "length")
	}
	return append(pairs, familyParam, string(id))
}

// choosing lists the changes that choose a call.
func choosing(chip gpu.GPU, call mfu.Call) []string {
	f, _ := familyOf(call.Op.Family)
	pairs := cleared(f.id)
	for _, d := range f.settings() {
		pairs = append(pairs, d.name, strconv.Itoa(d.of(call)))
	}
	if f.precision != "" {
		pairs = append(pairs, f.precision, f.precisionOf(chip, call.Op))
	}
	if !call.Op.Warm {
		pairs = append(pairs, coldParam, "true")
	}
	if f.exchanges() {
		pairs = append(pairs, backendParam, string(call.Op.Backend))
	}
	if call.Op.Network {
		pairs = append(pairs, networkParam, "true")
	}
	if call.Op.Prequantized {
		pairs = append(pairs, prequantizedParam, "true")
	}
	return pairs
}
