package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// Record is a line of a benchmark file in Ridgepoint's schema. Each kind of file
// has some of these columns.
type Record struct {
	DType   string `csv:"dtype"`
	KVDType string `csv:"kv_dtype"`

	M int `csv:"m"`
	N int `csv:"n"`
	K int `csv:"k"`

	Scope   string `csv:"scope"`
	Batch   int    `csv:"batch"`
	SeqLen  int    `csv:"seq_len"`
	KVLen   int    `csv:"kv_len"`
	Heads   int    `csv:"heads"`
	KVHeads int    `csv:"kv_heads"`
	HeadDim int    `csv:"head_dim"`
	Window  int    `csv:"window"`

	Tokens       int    `csv:"tokens"`
	Hidden       int    `csv:"hidden"`
	Inter        int    `csv:"inter"`
	Experts      int    `csv:"experts"`
	Slots        int    `csv:"slots"` // experts with their redundant copies
	TopK         int    `csv:"topk"`
	TP           int    `csv:"tp"`
	EP           int    `csv:"ep"`
	Distribution string `csv:"distribution"`
	Matrices     int    `csv:"matrices"` // of an expert: 3, or 2 if it has no gate

	Op             string `csv:"op"`
	Implementation string `csv:"implementation"`
	Nodes          int    `csv:"nodes"`
	GPUs           int    `csv:"gpus"`
	SMs            int    `csv:"sms"` // that a dispatch or combine may use
	Bytes          int    `csv:"bytes"`

	Phase    string `csv:"phase"`
	Kernel   string `csv:"kernel"`
	KHeads   int    `csv:"k_heads"`
	VHeads   int    `csv:"v_heads"`
	HeadKDim int    `csv:"head_k_dim"`
	HeadVDim int    `csv:"head_v_dim"`

	LatencyUs float64 `csv:"latency_us"`
	Flag      string  `csv:"flag"`
	Source    string  `csv:"source"`
}

// CollectorSource marks the rows of tools/collect.
const CollectorSource = "ridgepoint-collect"

// minExchangeSMs is DeepEP's default.
const minExchangeSMs = 20

// Row is a measurement with what is known of how it was taken.
type Row struct {
	*Kernel
	Size, Length, TimeUs float64
	// AtMost marks a time that only bounds the kernel's from above.
	AtMost bool
	// Line is the row's line in its file, from 1.
	Line int
	// Unused says why no table follows the row. It is empty if one does.
	Unused string

	// FLOPs and MFU follow from the shape and the latency. StatedMFU is the
	// file's own figure, if it has that column, and negative if it is unreadable.
	FLOPs, MFU, StatedMFU float64

	leastUs   float64 // that the hardware allows
	statesMFU bool
}

// Kernel is what a row timed, and how. The rows of a sweep share one, which
// keeps a long file small enough for a browser to collect its garbage between frames.
type Kernel struct {
	Op     mfu.Op
	Source string
	eager  bool   // timed call by call from Python, not inside a CUDA graph
	part   string // which of its op's kernels was timed, if not all of them
}

// Call is the row's op with its work.
func (r *Row) Call() mfu.Call { return mfu.Call{Op: r.Op, Size: r.Size, Length: r.Length} }

// Sample is the row as a fit takes it.
func (r *Row) Sample() mfu.Sample {
	return mfu.Sample{Call: r.Call(), TimeUs: r.TimeUs, AtMost: r.AtMost, Source: r.Source}
}

// Row interprets the record as a line of a kind of file, such as "gemm" or "collectives".
func (r Record) Row(kind string) (Row, error) {
	row := Row{Kernel: &Kernel{Source: r.Source}, TimeUs: r.LatencyUs, Unused: r.unused(kind)}
	if kind == unheld {
		return row, nil
	}
	shape := mfu.Shape{
		Family: mfu.Family(kind), DType: r.DType, KVDType: r.KVDType, M: r.M, N: r.N, K: r.K,
		Batch: r.Batch, Length: cmp.Or(r.KVLen, r.SeqLen), Heads: r.Heads, KVHeads: r.KVHeads, HeadDim: r.HeadDim, Window: r.Window,
		Tokens: r.Tokens, Hidden: r.Hidden, Inter: r.Inter / cmp.Or(r.TP, 1), Experts: r.Experts, TopK: r.TopK, EP: r.EP,
		GPUs: r.GPUs, Bytes: r.Bytes,
	}
	switch kind {
	case "moe", "moe_wide":
		if r.Matrices != 0 && r.Matrices != 2 && r.Matrices != 3 {
			return Row{}, fmt.Errorf("matrices is %d, and must be 2 or 3", r.Matrices)
		}
	case "collectives":
		if shape.Family = mfu.AllReduce; r.Op == "send_recv" {
			shape.Family, shape.Network = mfu.Send, r.Nodes > 1
		}
	case allToAll:
		row.part = r.exchange(&shape)
	case "gdn":
		shape.Family, row.part = mfu.Family("gdn_"+r.Phase), r.Kernel
		shape.Heads, shape.KVHeads, shape.HeadDim = r.VHeads, r.KHeads, r.HeadKDim
		if parts := []string{"conv1d", "delta_rule"}; !slices.Contains(parts, r.Kernel) {
			return Row{}, suggest.Unknown("kernel", r.Kernel, parts)
		}
	}
	call, err := shape.Call()
	if err != nil {
		return Row{}, err
	}
	row.Op, row.Size, row.Length = call.Op, call.Size, call.Length
	row.Op.ValueDim, row.Op.Balanced, row.Op.Ungated = r.HeadVDim, r.Distribution == "balanced", r.ungated()
	// Most benchmarks never flush L2, and quantise a GEMM's activations as part of it.
	// Our collector, AMD's tuner and InferSim's GEMM script time cold data, and the product alone.
	infersim, gemm := r.Source == "infersim", shape.Family == mfu.GEMM
	cold := r.Source == CollectorSource || r.Source == "aiter" || infersim && gemm
	row.Op.Warm, row.Op.Prequantized, row.eager = !cold, gemm && cold, infersim && !gemm
	return row, nil
}

// backends maps the implementations of public all-to-all files to the tables' back ends.
var backends = map[string]mfu.Backend{
	"deepep_ll": mfu.LowLatency, "mori": mfu.LowLatency, "deepep_normal": mfu.HighThroughput,
	"trtllm_one_sided": mfu.OneSided, "trtllm_two_sided": mfu.TwoSided,
}

// exchange fills in the shape of a dispatch or combine. It names the part of it
// that the record times, if that is not all.
func (r Record) exchange(shape *mfu.Shape) (part string) {
	const deepSeekExperts = 256 // of the tables in DeepEP's and MoRI's READMEs, which have no column for it
	shape.Family, shape.Backend = mfu.Dispatch, cmp.Or(backends[r.Implementation], mfu.Backend(r.Implementation))
	shape.DType, shape.Experts = cmp.Or(r.DType, "fp8"), cmp.Or(r.Experts, deepSeekExperts)
	switch {
	case strings.HasPrefix(r.Op, "combine"):
		shape.Family = mfu.Combine
	case shape.Backend == mfu.TwoSided:
		return r.Op // prepare, or dispatch
	}
	return ""
}

// ungated also knows the experts of two matrices in AIConfigurator's public
// files, which have no column for it.
func (r Record) ungated() bool {
	nemotron := [][2]int{{2688, 1856}, {4096, 2688}, {2048, 5120}}
	return r.Matrices == 2 || r.Source == "aic/vllm-0.24.0" && slices.Contains(nemotron, [2]int{r.Hidden, r.Inter})
}

func (r Record) unused(kind string) string {
	switch {
	case kind == unheld:
		return "no table holds this kind of kernel"
	case r.Flag != "":
		return fmt.Sprintf("flagged %.40s", r.Flag)
	case r.Scope == "module":
		return "times the projections too"
	case r.Distribution != "" && r.Distribution != "balanced" && r.Distribution != "power_law_1.01":
		return "routing other than balanced or power_law_1.01"
	case kind == allToAll && r.Op != "dispatch" && r.Op != "combine" && r.Op != "prepare":
		return "not a dispatch, combine or prepare"
	case r.SMs != 0 && r.SMs < minExchangeSMs:
		return "fewer SMs than engines give it"
	case kind == "collectives" && r.Op != "send_recv" && (r.Op != "all_reduce" || r.Implementation != "vllm_graph"):
		return "not an all_reduce timed as vllm_graph"
	}
	return ""
}
