/** Starts the WebAssembly module. It is downloaded once, however often this is called. */
export function load(): Promise<Ridgepoint>;

/** Every method is synchronous, and throws a {@link RidgepointError} for bad input. */
export interface Ridgepoint {
  /** How one deployment performs under one load. */
  predict(scenario?: Scenario): Result;
  /** The commands that start that deployment, and those that measure it. */
  commands(scenario?: Scenario): Commands;
  /** A scenario from launch commands, start-up logs, scrapes of /metrics, configs, traces and benchmark results. */
  describe(sources: Source | Source[], options?: DescribeOptions): { scenario: Scenario; notes: string[] };
  /** Predictions over the values of one field. */
  sweep(sweep?: Sweep): Curves;
  /** The cheapest set-ups that meet latency targets. */
  plan(goal?: Goal): SummarisedPlan;
  /** The built-in models. */
  models(): Model[];
  /** The built-in GPUs. */
  gpus(): GPU[];
}

/** A text, or a file's text with the name that notes and commands know it by. */
export type Source = string | { name: string; text: string };

export interface DescribeOptions {
  /** Fields that overrule the sources. */
  scenario?: Scenario;
  /** The seconds between two scrapes that do not say when they were taken. */
  interval_s?: number;
  /** The unit of a trace's times, where the trace does not settle it. */
  trace_unit?: string;
}

export interface RidgepointError extends Error {
  /** The field to change, where one is to blame. */
  field?: string;
  /** Sets of changes, each of which removes the error. */
  fixes?: Change[][];
}

/** `<ridgepoint-calculator>`, which importing this module defines in a browser. */
export interface CalculatorElement extends HTMLElement {
  /** The latest result. It is undefined before the first, and while the inputs are in error. */
  readonly result: Result | undefined;
}

declare global {
  interface HTMLElementTagNameMap {
    "ridgepoint-calculator": CalculatorElement;
  }
  interface GlobalEventHandlersEventMap {
    "ridgepoint-result": CustomEvent<{ scenario: Scenario; result: Result }>;
    "ridgepoint-error": CustomEvent<Failure>;
  }
}

// The rest follows the Go types: go test ./wasm/api -update

export interface Scenario {
  /** A preset, its Hugging Face id, or a config.json. */
  model?: string | object;
  /** A GPU's id, or an object of datasheet figures. */
  gpu?: string | object;
  /** GPUs that split every layer between them (TP). */
  tp?: number;
  /** Attention ranks of TP GPUs each that step together and share the experts (DP). Each has its own queue and cache. */
  dp?: number;
  /** Stages that each hold some of the layers (PP). A replica has TP × DP × PP GPUs. */
  pp?: number;
  /** Sets that the experts are dealt into, over the same TP × DP GPUs (EP). */
  ep?: number;
  /** Copies of the model behind one router. The load, the throughput and the cost are those of all together. */
  replicas?: number;
  /** How a request finds its replica and rank. Sticky keeps a conversation where it began, and sends a new one to the least loaded. */
  routing?: "sticky" | "least_loaded" | "round_robin";
  /** What one GPU costs an hour. The default is an assumption: enter your own. */
  gpu_hour_usd?: number;
  /** Your own price of each GPU, such as h100-sxm=2.1,b200=4.9. It applies wherever that GPU is used. */
  prices?: string | Record<string, number>;
  /** Replicas that only prefill, and send the cache on. The other replicas then only decode. */
  prefill_replicas?: number;
  /** Tensor parallelism of a prefill replica; by default decode's. */
  prefill_tp?: number;
  /** Attention ranks of a prefill replica; by default decode's. */
  prefill_dp?: number;
  /** Pipeline stages of a prefill replica; by default decode's. */
  prefill_pp?: number;
  /** Sets of experts in a prefill replica; by default decode's, as far as they divide its GPUs. */
  prefill_ep?: number;
  /** The most tokens in one step of a prefill rank; by default the engine's. */
  prefill_max_batch_tokens?: number;
  /** The most prompts in one step of a prefill rank; by default the engine's. */
  prefill_max_seqs?: number;
  /** The precision of the weights; by default the checkpoint's. Output quality is not modelled. */
  weights?: "fp32" | "bf16" | "fp8" | "fp8_block" | "int8" | "int4" | "mxfp4" | "nvfp4";
  /** The precision of the keys and values kept for each token; by default the one that the checkpoint declares, or 16 bits. */
  kv_cache?: "fp32" | "bf16" | "fp8" | "fp8_block" | "int8" | "int4" | "mxfp4" | "nvfp4";
  /** A typical kind of traffic. It fills the lengths, tails, turns and pauses that are not set. */
  workload?: "chat" | "rag" | "coding" | "agent" | "reasoning" | "summary";
  /** The mean length of a prompt; in a conversation, of the first. */
  input_tokens?: number;
  /** The mean length of an answer. */
  output_tokens?: number;
  /** One prompt in a hundred is longer than this. It gives prompts a long tail, and keeps their mean. */
  input_p99?: number;
  /** One answer in a hundred is longer than this. It gives answers a long tail, and keeps their mean. */
  output_p99?: number;
  /** Requests in a conversation. Each later prompt is the last one, its answer and the new tokens of a turn. */
  turns?: number;
  /** The mean length of what each later turn adds: a message, or a tool's result. By default as long as an answer. */
  turn_tokens?: number;
  /** A user's mean pause between an answer and the next request. */
  think_s?: number;
  /** The start of the prompt that is the same for every user, such as a system prompt; it is held once. For each user's own history, set turns. */
  cached_tokens?: number;
  /** Lengths without a p99 are uniform within this fraction of their mean; 0 fixes them. */
  length_spread?: number;
  /** Users who each send a request when their last one has ended, and after any pause. With no load given, there is one. */
  concurrency?: number;
  /** Requests a second, sent whether or not earlier ones have ended. Each turn of a conversation counts. */
  rate?: number;
  /** Requests submitted together, once. Each turn of a conversation counts. */
  batch?: number;
  /** Whether the requests of a rate come at random or at even gaps. */
  arrivals?: "poisson" | "even";
  /** The shape of the gamma distribution of random gaps, as in vLLM's client: 1 is Poisson, and less is burstier. */
  burstiness?: number;
  /** How many times faster than it was logged a trace is replayed. */
  trace_speed?: number;
  /** Replay this many from an idle server, as a benchmark does. Empty means the steady state. */
  requests?: number;
  /** The inference engine, whose scheduler and memory rules apply. */
  engine?: "vllm" | "sglang" | "trtllm";
  /** The engine's version, such as 0.15.1. Empty means the current one. */
  engine_version?: string;
  /** The most tokens in one step of one attention rank; longer prompts are cut into chunks. */
  max_batch_tokens?: number;
  /** The most requests that run at once on one attention rank; the rest queue. */
  max_seqs?: number;
  /** The engine's memory flag: a share of the GPU in vLLM and SGLang, and of its free memory in TensorRT-LLM. */
  memory_utilization?: number;
  /** Host memory for each GPU that keeps the histories which its cache evicts. */
  offload_gib?: number;
  /** Tokens in each response of TensorRT-LLM's server, whose step loop pays for every one. By default 10 from release 1.1, as in NVIDIA's recipes, and 1 before. */
  stream_interval?: number;
  /** The cache must hold one sequence of this length; by default the longest request. Tails and conversations are cut to it. */
  max_model_len?: number;
  /** The engine is called in-process, with its offline limits and no front end. */
  offline?: boolean;
  /** What proposes tokens for the model to verify: its own MTP layers, an EAGLE head, a draft model or n-grams. */
  speculation?: "mtp" | "eagle" | "draft" | "ngram";
  /** Tokens proposed in each step. */
  draft_tokens?: number;
  /** The model that proposes tokens, given as the model is. */
  draft_model?: string | object;
  /** The mean tokens that a step yields, the bonus token included. The default is an assumption: enter your own. */
  accepted_tokens?: number;
  /** Project Q, K and V through a basis of this rank. Output quality is not modelled. */
  attention_rank?: number;
  /** The speed of matrix kernels relative to the vendor's library. None beats its roofline. */
  matmul_speed?: number;
  /** Time added to every kernel launch. */
  launch_overhead_us?: number;
  /** A one-time cost that the first request waits for. */
  setup_ms?: number;
  /** Overheads fitted to your own runs. They apply on the GPU and engine that ran them. */
  calibration?: string | object;
  /** A log of requests, as text or as the file's bytes, to replay in place of the load and lengths. */
  trace?: string | Uint8Array | ArrayBuffer;
  /** The unit of its times, where the log does not settle it. */
  trace_unit?: "s" | "ms" | "us" | "ns";
}

export interface Sweep extends Scenario {
  /** The numeric field to vary; by default the load. */
  vary?: string;
  /** Its values: a list (1,8,64), even steps (512:4096:512) or doubling (1:256:x2). */
  values?: string | (string | number)[];
  /** A second field, with a line for each of its values. */
  by?: string;
  /** The values of that field, such as h100-sxm,h200-sxm; none leaves it empty. */
  by_values?: string | (string | number)[];
  /** Set-ups with a line each, such as "gpu=h100-sxm tp=8; gpu=h200-sxm tp=4". */
  pins?: string | Scenario[];
  /** Each pin is a whole set-up, and takes only the workload and the load from the scenario. */
  whole_pins?: boolean;
  /** The result to plot; by default tpot_ms. */
  y?: string;
  /** A result to plot it against, in place of the varied field. */
  x?: string;
}

export interface Goal extends Scenario {
  /** The longest time per output token (TPOT) to accept. For users or a rate with no other target on tokens, 50 ms. */
  max_tpot_ms?: number;
  /** The longest time to first token (TTFT) to accept; by default 2 s, and 0.5 ms more for each prompt token. */
  max_ttft_ms?: number;
  /** The longest gap between two tokens (ITL) to accept, stalls included. It holds at the percentile, or else at p99. */
  max_itl_ms?: number;
  /** The longest time for a whole answer to accept. For a batch it bounds the last request. */
  max_e2e_ms?: number;
  /** The time in which a batch must finish. */
  deadline_hours?: number;
  /** The per cent of requests that must meet the targets. By default their mean must. */
  percentile?: number;
  /** Meet the targets even at the slow end of the prediction's range. */
  cautious?: boolean;
  /** The most GPUs to use, in all replicas together. */
  max_gpus?: number;
  /** The most to spend in a month of 730 hours. With no load given, the plan is the most load that this buys. */
  max_usd_per_month?: number;
  /** Replicas to add to each pool, so that the targets hold while that many are down. */
  spare_replicas?: number;
  /** Pay for whole hosts, usually of 8 GPUs, and fill them with replicas. */
  whole_nodes?: boolean;
  /** GPU ids with commas between, or "all"; by default the one in gpu, or else the commonly rented ones with measured serving runs. */
  gpu_choices?: string | string[];
  /** Precisions that you accept, such as bf16,fp8; by default only that of weights. Output quality is not modelled. */
  weights_choices?: string | string[];
  /** The same for the KV cache. */
  kv_cache_choices?: string | string[];
  /** Methods that you accept, such as mtp,eagle. Each is tried against the scenario's own, which by default is none. */
  speculation_choices?: string | string[];
  /** Do not try data-parallel attention, or separate prefill and decode. */
  simple?: boolean;
  /** Keep prefill and decode on the same GPUs, as where hosts have no fast network. */
  aggregated?: boolean;
  /** The load of each hour as 24 shares of the peak, or flat, office, evening or global. By default a trace's, or else flat. */
  daily_load?: string | (string | number)[];
  /** What an API charges for a million input tokens, to compare with. */
  api_input_usd?: number;
  /** What it charges for a million output tokens. */
  api_output_usd?: number;
}

export interface Result {
  /** Time to first token (TTFT): the mean wait from sending a request to its first token, queueing included. */
  ttft_ms: number;
  /** Time per output token (TPOT): the mean gap between a request's tokens after the first. */
  tpot_ms: number;
  /** The mean time from sending a request to its last token. */
  e2e_ms: number;
  /** Output tokens a second, from the whole deployment. */
  output_tps: number;
  ttft_low_ms: number;
  ttft_high_ms: number;
  tpot_low_ms: number;
  tpot_high_ms: number;
  e2e_low_ms: number;
  e2e_high_ms: number;
  like_cases: string;
  /** 50% of requests take at most this long. */
  ttft_p50_ms: number;
  /** 90% of requests take at most this long. */
  ttft_p90_ms: number;
  /** 95% of requests take at most this long. */
  ttft_p95_ms: number;
  /** 99% of requests take at most this long. */
  ttft_p99_ms: number;
  /** 50% of requests take at most this long. */
  tpot_p50_ms: number;
  /** 90% of requests take at most this long. */
  tpot_p90_ms: number;
  /** 95% of requests take at most this long. */
  tpot_p95_ms: number;
  /** 99% of requests take at most this long. */
  tpot_p99_ms: number;
  /** 50% of requests take at most this long. */
  e2e_p50_ms: number;
  /** 90% of requests take at most this long. */
  e2e_p90_ms: number;
  /** 95% of requests take at most this long. */
  e2e_p95_ms: number;
  /** 99% of requests take at most this long. */
  e2e_p99_ms: number;
  /** 50% of gaps, stalls included, take at most this long. */
  itl_p50_ms: number;
  /** 90% of gaps, stalls included, take at most this long. */
  itl_p90_ms: number;
  /** 95% of gaps, stalls included, take at most this long. */
  itl_p95_ms: number;
  /** 99% of gaps, stalls included, take at most this long. */
  itl_p99_ms: number;
  /** The longest time from sending a request to its last token, among those replayed. */
  e2e_max_ms: number;
  /** The part of the first token's wait spent before the engine: tokenising, and the way there and back. */
  front_end_ms: number;
  /** The part spent waiting to be admitted, in either pool. */
  queue_ms: number;
  /** The part spent copying a history back from host memory. */
  reload_ms: number;
  /** The part spent in the steps that compute the prompt. */
  prefill_ms: number;
  /** The part spent sending the cache from prefill to decode. */
  transfer_ms: number;
  /** The share of prompt tokens that were not computed, from 0 to 1. */
  cache_hit_rate: number;
  /** The share of requests that were cut at the context limit. */
  cut_share: number;
  /** The mean tokens that a step yields for each request. Given with speculation. */
  accepted_tokens?: number;
  /** How much of the capacity of the replicas that decode is in use, from 0 to 1. */
  busy: number;
  /** The same for the front ends. */
  front_end_busy: number;
  /** The same for the prefill replicas. */
  prefill_busy?: number;
  /** The same for the links between the two pools. */
  link_busy?: number;
  bottleneck?: string;
  /** Output tokens a second in one answer. */
  user_tps: number;
  /** Output tokens a second for each GPU. */
  gpu_tps: number;
  /** Prompt tokens a second, cached ones included. */
  input_tps: number;
  /** Requests that end each second. */
  request_rate: number;
  /** The most requests a second that the deployment sustains, rounded down. Given when the load is a rate. */
  max_rate?: number;
  /** Requests that decode together in a step of one attention rank. */
  mean_batch: number;
  /** The requests that the figures cover. */
  requests: number;
  /** The time that those requests take together. */
  duration_ms: number;
  /** How often one of them lost its cache and was computed again. */
  preemptions: number;
  /** GPUs in the whole deployment. */
  gpus: number;
  /** Weights on one GPU, of the first stage in a pipeline. */
  weights_gib: number;
  /** Memory left for the KV cache on that GPU. */
  kv_cache_gib: number;
  /** Tokens that one attention rank's cache holds, in sequences of the longest length. */
  kv_capacity_tokens: number;
  /** The largest share of the cache in use, from 0 to 1. */
  kv_used: number;
  /** The price of all the GPUs. */
  usd_per_hour?: number;
  /** The whole cost, set against output tokens alone. */
  usd_per_million_tokens?: number;
  price_assumed?: boolean;
  /** The first request's wait, with the set-up time. Given when there is one. */
  first_request_ms?: number;
  /** Output tokens after which the set-up is 1% of all time. */
  amortise_tokens?: number;
  bound: string;
  overloaded: boolean;
  kv_full: boolean;
  seqs_full: boolean;
  calibrated: boolean;
  histories_evicted: boolean;
  warnings?: string[];
  notes?: string[];
}

export interface Curves {
  vary: string;
  lines: Line[];
}

export interface SummarisedPlan extends Plan {
  summary?: string;
}

export interface Model {
  id: string;
  name: string;
  family: string;
  hugging_face_id: string;
  total_params: number;
  active_params: number;
}

export interface GPU {
  id: string;
  name: string;
  vendor: string;
  architecture: string;
  compute_capability: number;
  bf16_tflops: number;
  fp8_tflops: number;
  fp4_tflops: number;
  int8_tops: number;
  fp32_tflops: number;
  fp4_format: string;
  bandwidth_gbps: number;
  memory_gib: number;
  unified_memory: boolean;
  l2_mib: number;
  sms: number;
  link: string;
  link_gbps: number;
  gpus_per_node: number;
  gpus_per_host: number;
  network_gbps: number;
  host_link_gbps: number;
  like: string;
  commonly_rented: boolean;
  outlier_runs: boolean;
  second_hand: string;
  source: string;
}

export interface Failure {
  error: string;
  field?: string;
  fixes?: Change[][];
}

export interface Line {
  label: string;
  points: Point[];
}

export interface Plan {
  targets: Target[];
  ranking: string;
  offers: Offer[];
  front: Offer[];
  notes?: string[];
  obstacle?: string;
  closest?: Offer;
  remedies?: Remedy[];
  predictions: number;
}

export interface Change {
  field: string;
  value: string;
}

export interface Point extends Partial<Result> {
  line: string;
  value: number;
  scenario: Scenario;
  past_context?: boolean;
  error?: string;
  marks?: Mark[];
}

export interface Target {
  metric: string;
  limit: number;
  assumed?: boolean;
}

export interface Offer extends Costs, Commands {
  scenario: Scenario;
  fleet: Scenario;
  replicas: number;
  prefill_replicas?: number;
  spare_replicas?: number;
  gpus: number;
  output_tps: number;
  request_rate: number;
  finish_hours?: number;
  saving_over_simple?: number;
  checks: Check[];
  headroom: number;
  safe: boolean;
  result: Result;
}

export interface Remedy {
  label: string;
  changes: Change[];
  offer: Offer;
}

export interface Mark {
  regime: string;
  inside: number;
  outside: number;
}

export interface Costs {
  usd_per_hour?: number;
  usd_per_million_tokens?: number;
  usd_per_month?: number;
  scaled_usd_per_month?: number;
  total_usd?: number;
  usd_per_million_input_tokens?: number;
  usd_per_million_output_tokens?: number;
  api?: APIComparison;
}

export interface Check extends Target {
  value: number;
  low: number;
  high: number;
}

export interface Commands {
  launch?: string;
  benchmark?: string;
  steps?: Step[];
  notes?: string[];
}

export interface APIComparison {
  tokens: number;
  usd: number;
  saving_usd: number;
  break_even_tokens: number;
  peak_tokens: number;
}

export interface Step {
  title: string;
  text: string;
  host?: number;
  measures?: boolean;
}
