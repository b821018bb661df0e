package calc

import (
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// Limits of a scenario. They lie above real deployments, and bound the work of an estimate.
const (
	maxTokens   = 10_000_000
	maxModelLen = 4 * maxTokens
	maxUsers    = 1_000_000
	maxSeqs     = 65_536
	maxReplicas = 100_000
	maxTurns    = 1000
	maxBatch    = 1_000_000_000
	maxRequests = 1_000_000
	maxDegree   = 128
)

var fields = []Field{
	{
		Name: "model", Label: "Model", Section: ModelSection, Kind: Object, Default: "llama-3.1-8b",
		Help: "A preset, its Hugging Face id, or a config.json.",
		in:   func(s *Scenario) any { return &s.Model },
	},
	{
		Name: "gpu", Label: "GPU", Section: HardwareSection, Kind: Object, Default: "h100-sxm",
		Help: "A GPU's id, or an object of datasheet figures.",
		in:   func(s *Scenario) any { return &s.GPU },
	},
	{
		Name: "tp", Label: "Tensor parallel", Unit: "GPUs", Section: HardwareSection, Kind: Integer, Min: 1, Max: maxDegree, Default: "1",
		Help: "GPUs that split every layer between them (TP).",
		in:   func(s *Scenario) any { return &s.TP },
	},
	{
		Name: "dp", Label: "Data-parallel attention", Unit: "ranks", Section: HardwareSection, Kind: Integer, Min: 1, Max: maxDegree, Default: "1",
		Help: "Attention ranks of TP GPUs each that step together and share the experts (DP). Each has its own queue and cache.",
		in:   func(s *Scenario) any { return &s.DP },
	},
	{
		Name: "pp", Label: "Pipeline parallel", Unit: "stages", Section: HardwareSection, Kind: Integer, Min: 1, Max: maxDegree, Default: "1",
		Help: "Stages that each hold some of the layers (PP). A replica has TP × DP × PP GPUs.",
		in:   func(s *Scenario) any { return &s.PP },
	},
	{
		Name: "ep", Label: "Expert parallel", Unit: "sets", Section: HardwareSection, Kind: Integer, Min: 1, Max: maxDegree, Default: "1",
		Help: "Sets that the experts are dealt into, over the same TP × DP GPUs (EP).",
		in:   func(s *Scenario) any { return &s.EP },
	},
	{
		Name: "replicas", Label: "Replicas", Section: HardwareSection, Kind: Integer, Min: 1, Max: maxReplicas, Default: "1",
		Help: "Copies of the model behind one router. The load, the throughput and the cost are those of all together.",
		in:   func(s *Scenario) any { return &s.Replicas },
	},
	{
		Name: "routing", Label: "Routing", Section: HardwareSection, Kind: Choice, Choices: []string{StickyRouting, LeastLoadedRouting, RoundRobinRouting}, Default: StickyRouting,
		Help: "How a request finds its replica and rank. Sticky keeps a conversation where it began, and sends a new one to the least loaded.",
		in:   func(s *Scenario) any { return &s.Routing },
	},
	{
		Name: "gpu_hour_usd", Label: "Price", Unit: "$/GPU-hour", Section: HardwareSection, Kind: Number, Min: 0.001, Max: 1000,
		Help: "What one GPU costs an hour. The default is an assumption: enter your own.",
		in:   func(s *Scenario) any { return &s.GPUHourUSD },
	},
	{
		Name: "prices", Label: "Prices", Unit: "$/GPU-hour", Section: HardwareSection, Kind: List,
		Help: "Your own price of each GPU, such as h100-sxm=2.1,b200=4.9. It applies wherever that GPU is used.",
		in:   func(s *Scenario) any { return &s.Prices },
	},
	{
		Name: "prefill_replicas", Label: "Prefill replicas", Section: DisaggregationSection, Kind: Integer, Max: maxReplicas,
		Help: "Replicas that only prefill, and send the cache on. The other replicas then only decode.",
		in:   func(s *Scenario) any { return &s.PrefillReplicas },
	},
	{
		Name: "prefill_tp", Label: "Prefill TP", Unit: "GPUs", Section: DisaggregationSection, Kind: Integer, Min: 1, Max: maxDegree,
		Help: "Tensor parallelism of a prefill replica; by default decode's.",
		in:   func(s *Scenario) any { return &s.PrefillTP },
	},
	{
		Name: "prefill_dp", Label: "Prefill DP", Unit: "ranks", Section: DisaggregationSection, Kind: Integer, Min: 1, Max: maxDegree,
		Help: "Attention ranks of a prefill replica; by default decode's.",
		in:   func(s *Scenario) any { return &s.PrefillDP },
	},
	{
		Name: "prefill_pp", Label: "Prefill PP", Unit: "stages", Section: DisaggregationSection, Kind: Integer, Min: 1, Max: maxDegree,
		Help: "Pipeline stages of a prefill replica; by default decode's.",
		in:   func(s *Scenario) any { return &s.PrefillPP },
	},
	{
		Name: "prefill_ep", Label: "Prefill EP", Unit: "sets", Section: DisaggregationSection, Kind: Integer, Min: 1, Max: maxDegree,
		Help: "Sets of experts in a prefill replica; by default decode's, as far as they divide its GPUs.",
		in:   func(s *Scenario) any { return &s.PrefillEP },
	},
	{
		Name: "prefill_max_batch_tokens", Label: "Prefill step budget", Unit: "tokens", Section: DisaggregationSection, Kind: Integer, Min: 16, Max: maxTokens,
		Help: "The most tokens in one step of a prefill rank; by default the engine's.",
		in:   func(s *Scenario) any { return &s.PrefillMaxBatchTokens },
	},
	{
		Name: "prefill_max_seqs", Label: "Prefill running limit", Unit: "requests", Section: DisaggregationSection, Kind: Integer, Min: 1, Max: maxSeqs,
		Help: "The most prompts in one step of a prefill rank; by default the engine's.",
		in:   func(s *Scenario) any { return &s.PrefillMaxSeqs },
	},
	{
		Name: "weights", Label: "Weights", Section: PrecisionSection, Kind: Choice, Choices: texts(gpu.Precisions()),
		Help: "The precision of the weights; by default the checkpoint's. Output quality is not modelled.",
		in:   func(s *Scenario) any { return (*string)(&s.Weights) },
	},
	{
		Name: "kv_cache", Label: "KV cache", Section: PrecisionSection, Kind: Choice, Choices: texts(gpu.Precisions()),
		Help: "The precision of the keys and values kept for each token; by default the one that the checkpoint declares, or 16 bits.",
		in:   func(s *Scenario) any { return (*string)(&s.KVCache) },
	},
	{
		Name: "workload", Label: "Workload", Section: WorkloadSection, Kind: Choice, Choices: workloadIDs(),
		Help: "A typical kind of traffic. It fills the lengths, tails, turns and pauses that are not set.",
		in:   func(s *Scenario) any { return &s.Workload },
	},
	{
		Name: "input_tokens", Label: "Input", Unit: "tokens", Section: WorkloadSection, Kind: Integer, Min: 1, Max: maxTokens, Default: "1024",
		Help: "The mean length of a prompt; in a conversation, of the first.",
		in:   func(s *Scenario) any { return &s.InputTokens }, mean: true,
	},
	{
		Name: "output_tokens", Label: "Output", Unit: "tokens", Section: WorkloadSection, Kind: Integer, Min: 1, Max: maxTokens, Default: "256",
		Help: "The mean length of an answer.",
		in:   func(s *Scenario) any { return &s.OutputTokens }, mean: true,
	},
	{
		Name: "input_p99", Label: "Input, p99", Unit: "tokens", Section: WorkloadSection, Kind: Integer, Min: 1, Max: maxTokens,
		Help: "One prompt in a hundred is longer than this. It gives prompts a long tail, and keeps their mean.",
		in:   func(s *Scenario) any { return &s.InputP99 }, mean: true,
	},
	{
		Name: "output_p99", Label: "Output, p99", Unit: "tokens", Section: WorkloadSection, Kind: Integer, Min: 1, Max: maxTokens,
		Help: "One answer in a hundred is longer than this. It gives answers a long tail, and keeps their mean.",
		in:   func(s *Scenario) any { return &s.OutputP99 }, mean: true,
	},
	{
		Name: "turns", Label: "Turns", Unit: "requests", Section: WorkloadSection, Kind: Integer, Min: 1, Max: maxTurns, Default: "1",
		Help: "Requests in a conversation. Each later prompt is the last one, its answer and the new tokens of a turn.",
		in:   func(s *Scenario) any { return &s.Turns },
	},
	{
		Name: "turn_tokens", Label: "New tokens a turn", Unit: "tokens", Section: WorkloadSection, Kind: Integer, Min: 1, Max: maxTokens,
		Help: "The mean length of what each later turn adds: a message, or a tool's result. By default as long as an answer.",
		in:   func(s *Scenario) any { return &s.TurnTokens }, mean: true,
	},
	{
		Name: "think_s", Label: "Pause", Unit: "s", Section: WorkloadSection, Kind: Number, Max: 86_400,
		Help: "A user's mean pause between an answer and the next request.",
		in:   func(s *Scenario) any { return &s.ThinkS }, keepsZero: true,
	},
	{
		Name: "cached_tokens", Label: "Prefix shared by all", Unit: "tokens", Section: WorkloadSection, Kind: Integer, Max: maxTokens, Default: "0",
		Help: "The start of the prompt that is the same for every user, such as a system prompt; it is held once. For each user's own history, set turns.",
		in:   func(s *Scenario) any { return &s.CachedTokens }, mean: true,
	},
	{
		Name: "length_spread", Label: "Length spread", Section: WorkloadSection, Kind: Number, Max: 1, Default: "0",
		Help: "Lengths without a p99 are uniform within this fraction of their mean; 0 fixes them.",
		in:   func(s *Scenario) any { return &s.LengthSpread },
	},
	{
		Name: "concurrency", Label: "Users", Unit: "users", Section: LoadSection, Kind: Integer, Min: 1, Max: maxUsers,
		Help: "Users who each send a request when their last one has ended, and after any pause. With no load given, there is one.",
		in:   func(s *Scenario) any { return &s.Concurrency },
	},
	{
		Name: "rate", Label: "Request rate", Unit: "requests/s", Section: LoadSection, Kind: Number, Min: 0.0001, Max: 100_000,
		Help: "Requests a second, sent whether or not earlier ones have ended. Each turn of a conversation counts.",
		in:   func(s *Scenario) any { return &s.Rate },
	},
	{
		Name: "batch", Label: "Batch", Unit: "requests", Section: LoadSection, Kind: Integer, Min: 1, Max: maxBatch,
		Help: "Requests submitted together, once. Each turn of a conversation counts.",
		in:   func(s *Scenario) any { return &s.Batch },
	},
	{
		Name: "arrivals", Label: "Arrivals", Section: LoadSection, Kind: Choice, Choices: []string{PoissonArrivals, EvenArrivals}, Default: PoissonArrivals,
		Help: "Whether the requests of a rate come at random or at even gaps.",
		in:   func(s *Scenario) any { return &s.Arrivals },
	},
	{
		Name: "burstiness", Label: "Burstiness", Section: LoadSection, Kind: Number, Min: 0.01, Max: 100, Default: "1",
		Help: "The shape of the gamma distribution of random gaps, as in vLLM's client: 1 is Poisson, and less is burstier.",
		in:   func(s *Scenario) any { return &s.Burstiness },
	},
	{
		Name: "trace_speed", Label: "Trace speed", Unit: "times", Section: LoadSection, Kind: Number, Min: 0.001, Max: 10_000,
		Help: "How many times faster than it was logged a trace is replayed.",
		in:   func(s *Scenario) any { return &s.TraceSpeed },
	},
	{
		Name: "requests", Label: "Requests", Section: LoadSection, Kind: Integer, Min: 1, Max: maxRequests,
		Help: "Replay this many from an idle server, as a benchmark does. Empty means the steady state.",
		in:   func(s *Scenario) any { return &s.Requests },
	},
	{
		Name: "engine", Label: "Engine", Section: EngineSection, Kind: Choice, Choices: texts(engine.IDs()), Default: string(engine.VLLM),
		Help: "The inference engine, whose scheduler and memory rules apply.",
		in:   func(s *Scenario) any { return (*string)(&s.Engine) },
	},
	{
		Name: "engine_version", Label: "Version", Section: EngineSection, Kind: Text,
		Help: "The engine's version, such as 0.15.1. Empty means the current one.",
		in:   func(s *Scenario) any { return &s.EngineVersion },
	},
	{
		Name: "max_batch_tokens", Label: "Step budget", Unit: "tokens", Section: EngineSection, Kind: Integer, Min: 1, Max: maxTokens,
		Help: "The most tokens in one step of one attention rank; longer prompts are cut into chunks.",
		in:   func(s *Scenario) any { return &s.MaxBatchTokens },
	},
	{
		Name: "max_seqs", Label: "Running limit", Unit: "requests", Section: EngineSection, Kind: Integer, Min: 1, Max: maxSeqs,
		Help: "The most requests that run at once on one attention rank; the rest queue.",
		in:   func(s *Scenario) any { return &s.MaxSeqs },
	},
	{
		Name: "memory_utilization", Label: "Memory share", Section: EngineSection, Kind: Number, Min: 0.001, Max: 1,
		Help: "The engine's memory flag: a share of the GPU in vLLM and SGLang, and of its free memory in TensorRT-LLM.",
		in:   func(s *Scenario) any { return &s.MemoryUtilization },
	},
	{
		Name: "offload_gib", Label: "Cache offload", Unit: "GiB", Section: EngineSection, Kind: Number, Max: 65_536,
		Help: "Host memory for each GPU that keeps the histories which its cache evicts.",
		in:   func(s *Scenario) any { return &s.OffloadGiB },
	},
	{
		Name: "stream_interval", Label: "Stream interval", Unit: "tokens", Section: EngineSection, Kind: Integer, Min: 1, Max: maxTokens,
		Help: "Tokens in each response of TensorRT-LLM's server, whose step loop pays for every one. By default 10 from release 1.1, as in NVIDIA's recipes, and 1 before.",
		in:   func(s *Scenario) any { return &s.StreamInterval },
	},
	{
		Name: "max_model_len", Label: "Longest sequence", Unit: "tokens", Section: EngineSection, Kind: Integer, Min: 1, Max: maxModelLen,
		Help: "The cache must hold one sequence of this length; by default the longest request. Tails and conversations are cut to it.",
		in:   func(s *Scenario) any { return &s.MaxModelLen },
	},
	{
		Name: "offline", Label: "Offline", Section: EngineSection, Kind: Switch, Default: "false",
		Help: "The engine is called in-process, with its offline limits and no front end.",
		in:   func(s *Scenario) any { return &s.Offline },
	},
	{
		Name: "speculation", Label: "Speculation", Section: SpeculationSection, Kind: Choice, Choices: texts(engine.Speculations()),
		Help: "What proposes tokens for the model to verify: its own MTP layers, an EAGLE head, a draft model or n-grams.",
		in:   func(s *Scenario) any { return (*string)(&s.Speculation) },
	},
	{
		Name: "draft_tokens", Label: "Draft length", Unit: "tokens", Section: SpeculationSection, Kind: Integer, Min: 1, Max: 64,
		Help: "Tokens proposed in each step.",
		in:   func(s *Scenario) any { return &s.DraftTokens },
	},
	{
		Name: "draft_model", Label: "Draft model", Section: SpeculationSection, Kind: Object,
		Help: "The model that proposes tokens, given as the model is.",
		in:   func(s *Scenario) any { return &s.DraftModel },
	},
	{
		Name: "accepted_tokens", Label: "Tokens a step", Unit: "tokens", Section: SpeculationSection, Kind: Number, Min: 1, Max: 65,
		Help: "The mean tokens that a step yields, the bonus token included. The default is an assumption: enter your own.",
		in:   func(s *Scenario) any { return &s.AcceptedTokens },
	},
	{
		Name: "attention_rank", Label: "Attention rank", Section: WhatIfSection, Kind: Integer, Min: 1, Max: 65_536,
		Help: "Project Q, K and V through a basis of this rank. Output quality is not modelled.",
		in:   func(s *Scenario) any { return &s.AttentionRank },
	},
	{
		Name: "matmul_speed", Label: "Matrix speed", Unit: "× vendor", Section: WhatIfSection, Kind: Number, Min: 0.01, Max: 4, Default: "1",
		Help: "The speed of matrix kernels relative to the vendor's library. None beats its roofline.",
		in:   func(s *Scenario) any { return &s.MatmulSpeed },
	},
	{
		Name: "launch_overhead_us", Label: "Launch overhead", Unit: "µs", Section: WhatIfSection, Kind: Number, Max: 10_000, Default: "0",
		Help: "Time added to every kernel launch.",
		in:   func(s *Scenario) any { return &s.LaunchOverheadUs },
	},
	{
		Name: "setup_ms", Label: "Set-up time", Unit: "ms", Section: WhatIfSection, Kind: Number, Max: 3_600_000, Default: "0",
		Help: "A one-time cost that the first request waits for.",
		in:   func(s *Scenario) any { return &s.SetupMs },
	},
	{
		Name: "calibration", Label: "Calibration", Section: CalibrationSection, Kind: Object,
		Help: "Overheads fitted to your own runs. They apply on the GPU and engine that ran them.",
		in:   func(s *Scenario) any { return &s.Calibration },
	},
}

func texts[S ~string](values []S) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = string(value)
	}
	return list
}
