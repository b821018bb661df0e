package engine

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

// Engine is how one release of an engine behaves; [Engine.For] adapts it to a
// deployment. It is comparable.
type Engine struct {
	ID   ID
	Name string

	PrefillFirst   bool    // prompts run alone, before any decode
	Async          bool    // a step is planned while the one before it runs
	ReservedOutput float64 // the share of unwritten output that admission sets aside
	BlockTokens    int     // the cache is handed out in blocks of this size
	GraphTokens    int     // a step with prefill runs as piecewise graphs up to this size

	BalanceSteps int // prompts wait for up to so many steps until every attention rank has one
	// StreamInterval is the usual tokens in a response, where the step loop itself makes them, and otherwise 0.
	StreamInterval int

	RoundRobinRanks       bool // attention ranks are dealt requests in turn, whatever their load
	ReservesBeforePrefill bool // a decoder sets a request's cache aside before its prefill starts
	OffloadsOnWrite       bool // host memory gets every prefix as it is written, not only those evicted
	StreamsCache          bool // a prefill worker sends the cache chunk by chunk

	FusesAllReduce    bool // with the norm after it
	FusesQuantization bool // FP8 or NVFP4, with the norm or activation before it
	// VendorKernels are cuBLASLt for FP8 matrices, XQA for an FP8 cache, and RoPE
	// inside attention, or in one kernel with the norms of Q and K.
	VendorKernels bool
	UsesAITER     bool // AMD's kernel library, on its GPUs

	// Which fitted overheads are this engine's.
	StepCost, SequenceCost, LaunchCost Overhead

	version      version
	utilization  float64 // the default share of memory, where it is fixed
	countsGraphs bool    // CUDA graphs come out of that share
	logitBytes   float64 // peak memory for each logit while sampling
	windows      windowRule
	states       stateRule
	stateSlots   int  // recurrent states that a request takes from a pool of them
	reusesStates bool // the prefix cache keeps recurrent states
}
