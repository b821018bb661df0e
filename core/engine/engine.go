package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// ID names an engine.
type ID string

// The engines.
const (
	VLLM   ID = "vllm"
	SGLang ID = "sglang"
	TRTLLM ID = "trtllm"
)

// IDs lists the engines, the default first.
func IDs() []ID { return []ID{VLLM, SGLang, TRTLLM} }

// Engine is how one release of an engine behaves. It is comparable.
type Engine struct {
	ID   ID
	Name string

	PrefillFirst   bool    // prompts run alone, before any decode
	Async          bool    // a step is planned while the one before it runs
	ReservedOutput float64 // the share of unwritten output that admission sets aside
	StreamsInLoop  bool    // the step loop itself makes a response for every token
	BlockTokens    int     // the cache is handed out in blocks of this size
	GraphTokens    int     // a step with prefill runs as piecewise graphs up to this size

	RoundRobinRanks       bool // attention ranks are dealt requests in turn, whatever their load
	ReservesBeforePrefill bool // a decoder sets a request's cache aside before its prefill starts
	StreamsCache          bool // a prefill worker sends the cache chunk by chunk

	FusesAllReduce    bool // with the norm after it
	FusesQuantization bool // FP8 or NVFP4, with the norm or activation before it
	// VendorKernels are cuBLASLt for FP8 matrices, XQA for an FP8 cache, and RoPE
	// inside attention, or in one kernel with the norms of Q and K.
	VendorKernels bool

	// Which fitted overheads are this engine's.
	StepCost, SequenceCost, LaunchCost Overhead

	utilization  float64 // vLLM's default share of memory
	countsGraphs bool    // CUDA graphs come out of that share
}

// version is a release's major and minor number.
type version [2]int

// A release changes an engine from a version on.
type release struct {
	id     ID
	since  version
	change func(*Engine)
}

// releases are in order, and each builds on those before it.
var releases = []release{
	{VLLM, version{0, 0}, func(e *Engine) {
		*e = Engine{
			Name: "vLLM", PrefillFirst: true, BlockTokens: 16, utilization: 0.9,
			StepCost: V0StepMs, SequenceCost: SyncSequenceUs, LaunchCost: EagerLaunchUs,
		}
	}},
	{VLLM, version{0, 8}, func(e *Engine) { // the V1 engine
		e.PrefillFirst = false
		e.StepCost, e.LaunchCost = SyncStepMs, CompiledLaunchUs
		e.GraphTokens, e.FusesQuantization = 512, true
	}},
	{VLLM, version{0, 14}, func(e *Engine) {
		e.Async = true
		e.StepCost, e.SequenceCost = AsyncStepMs, AsyncSequenceUs
	}},
	{VLLM, version{0, 17}, func(e *Engine) { e.FusesAllReduce = true }},
	{VLLM, version{0, 21}, func(e *Engine) { e.countsGraphs = true }},
	{VLLM, version{0, 25}, func(e *Engine) { e.utilization = 0.92 }},
	{SGLang, version{0, 0}, func(e *Engine) {
		*e = Engine{
			Name: "SGLang", PrefillFirst: true, Async: true, BlockTokens: 1,
			RoundRobinRanks: true, ReservesBeforePrefill: true, StreamsCache: true,
			ReservedOutput: 0.1, // where its new_token_ratio settles
			StepCost:       OverlapStepMs, SequenceCost: OverlapSequenceUs, LaunchCost: EagerLaunchUs,
		}
	}},
	{TRTLLM, version{0, 0}, func(e *Engine) {
		*e = Engine{
			Name: "TensorRT-LLM", Async: true, StreamsInLoop: true, BlockTokens: 32,
			FusesAllReduce: true, FusesQuantization: true, VendorKernels: true,
			ReservedOutput: 1, // GUARANTEED_NO_EVICT
			StepCost:       OverlapStepMs, SequenceCost: OverlapSequenceUs, LaunchCost: EagerLaunchUs,
		}
	}},
}

// Lookup returns an engine as of a version such as "0.15.1" or "v1.0.0rc3".
// An empty version means the current one.
func Lookup(id ID, versionText string) (Engine, error) {
	if !slices.Contains(IDs(), id) {
		return Engine{}, suggest.Unknown("engine", string(id), IDs())
	}
	var v version
	if versionText != "" {
		_, err := fmt.Sscanf(strings.TrimLeft(versionText, "vV")+".0", "%d.%d", &v[0], &v[1])
		if err != nil || min(v[0], v[1]) < 0 {
			return Engine{}, fmt.Errorf("%.40q is not a version such as 0.15.1; leave it empty for the current one", versionText)
		}
	}
	var e Engine
	for _, r := range releases {
		if r.id == id && (versionText == "" || slices.Compare(r.since[:], v[:]) <= 0) {
			r.change(&e)
		}
	}
	e.ID = id
	return e, nil
}
