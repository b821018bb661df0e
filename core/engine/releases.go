package engine

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// version is a release's major, minor and patch number.
type version [3]int

// current is later than every release.
var current = version{math.MaxInt32, math.MaxInt32, math.MaxInt32}

// Since reports whether the engine's release is the given one or later.
func (e Engine) Since(major, minor, patch int) bool {
	return !e.version.before(version{major, minor, patch})
}

func (v version) before(other version) bool { return slices.Compare(v[:], other[:]) < 0 }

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
			Name: "vLLM", PrefillFirst: true, OffloadsOnWrite: true, BlockTokens: 16,
			utilization: 0.9, logitBytes: logitBytes, windows: keepAll, states: statePages,
			StepCost: V0StepMs, SequenceCost: SyncSequenceUs, LaunchCost: EagerLaunchUs,
		}
	}},
	{VLLM, version{0, 8}, func(e *Engine) { // the V1 engine
		e.PrefillFirst = false
		e.StepCost, e.LaunchCost = StepMs, CompiledLaunchUs
		e.GraphTokens, e.FusesQuantization, e.UsesAITER = 512, true, true
		e.logitBytes = sortedLogitBytes
	}},
	{VLLM, version{0, 9, 1}, func(e *Engine) { e.windows = keepWindow }}, // the hybrid cache manager
	{VLLM, version{0, 14}, func(e *Engine) {
		e.Async = true
		e.SequenceCost = HiddenSequenceUs
	}},
	{VLLM, version{0, 15}, func(e *Engine) { e.reusesStates = true }},
	{VLLM, version{0, 17}, func(e *Engine) {
		e.FusesAllReduce = true
		e.logitBytes = logitBytes // top-k and top-p no longer sort (pull request 33538)
	}},
	{VLLM, version{0, 21}, func(e *Engine) { e.countsGraphs = true }},
	{VLLM, version{0, 22}, func(e *Engine) { e.utilization = 0.92 }},
	{SGLang, version{0, 0}, func(e *Engine) {
		*e = Engine{
			Name: "SGLang", PrefillFirst: true, Async: true, BlockTokens: 1,
			RoundRobinRanks: true, ReservesBeforePrefill: true, StreamsCache: true, OffloadsOnWrite: true,
			logitBytes: logitBytes, windows: windowPool, states: statePool, stateSlots: 3, reusesStates: true,
			ReservedOutput: 0.1, // where its new_token_ratio settles
			StepCost:       StepMs, SequenceCost: HiddenSequenceUs, LaunchCost: EagerLaunchUs,
		}
	}},
	{SGLang, version{0, 4, 4}, func(e *Engine) { e.UsesAITER = true }},
	{SGLang, version{0, 5, 10}, func(e *Engine) { e.GraphTokens = wholeChunk }}, // pull request 16331
	{SGLang, version{0, 5, 19}, func(e *Engine) { e.stateSlots = overlapSlots }},
	{TRTLLM, version{0, 0}, func(e *Engine) {
		*e = Engine{
			Name: "TensorRT-LLM", Async: true, StreamInterval: 1, BlockTokens: 32,
			FusesAllReduce: true, FusesQuantization: true, VendorKernels: true,
			utilization: 0.9, logitBytes: logitBytes, windows: keepAll, states: stateForEachSeq,
			ReservedOutput: 1, // GUARANTEED_NO_EVICT
			StepCost:       StepMs, SequenceCost: HiddenSequenceUs, LaunchCost: TRTLLMLaunchUs,
		}
	}},
	{TRTLLM, version{1, 1}, func(e *Engine) { e.StreamInterval = 10 }},  // what the published recipes set at least
	{TRTLLM, version{1, 3}, func(e *Engine) { e.windows = keepWindow }}, // pull request 18767
}

// Lookup returns an engine as of a version such as "0.15.1" or "v1.0.0rc3".
// An empty version means the current one, and "0.15" the last 0.15.
func Lookup(id ID, versionText string) (Engine, error) {
	if !slices.Contains(IDs(), id) {
		return Engine{}, suggest.Unknown("engine", string(id), IDs())
	}
	v, err := parseVersion(versionText)
	if err != nil {
		return Engine{}, err
	}
	var e Engine
	for _, r := range releases {
		if r.id == id && !v.before(r.since) {
			r.change(&e)
		}
	}
	e.ID, e.version = id, v
	return e, nil
}

func parseVersion(text string) (version, error) {
	v, number := current, strings.TrimLeft(text, "vV")
	// Dynamo reports its own version, and a source build without tags 0.1.dev.
	// Neither says which release it is.
	if text == "" || strings.HasPrefix(text, "dynamo") || strings.HasPrefix(number, "0.1.dev") {
		return v, nil
	}
	if read, _ := fmt.Sscanf(number, "%d.%d.%d", &v[0], &v[1], &v[2]); read == 0 || slices.Min(v[:]) < 0 {
		return v, fmt.Errorf("%.40q is not a version such as 0.15.1; leave it empty for the current one", text)
	}
	return v, nil
}
