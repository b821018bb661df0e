// Draws services, always the same ones: any workload, on any layout, under any load.

const workloads = [undefined, "chat", "rag", "coding", "agent", "reasoning", "summary"];
const engines = ["vllm", "vllm", "sglang", "trtllm"];
const layouts = [
  { model: "llama-3.1-8b", gpu: "h100-sxm" },
  { model: "qwen3-32b", gpu: "h200-sxm", tp: 2 },
  { model: "llama-3.3-70b", gpu: "h100-sxm", tp: 4, pp: 2 },
  { model: "gemma-3-27b", gpu: "l40s", tp: 4 },
  { model: "gpt-oss-120b", gpu: "b200", tp: 2, speculation: "eagle" },
  { model: "qwen3.5-27b", gpu: "h200-sxm", prefill_replicas: 2 },
  { model: "deepseek-r1", gpu: "b200", dp: 8, ep: 8 },
  { model: "deepseek-r1", gpu: "gb200", dp: 16, ep: 16, prefill_replicas: 2, prefill_dp: 8, speculation: "mtp" },
];

/**
 * The load lies between a hundredth of what the service can take and a little more than all.
 * @param {import("../ridgepoint.js").Ridgepoint} ridgepoint
 * @param {number} count
 */
export function services(ridgepoint, count) {
  let state = 7;
  const random = () => (state = (state * 48271) % 0x7fffffff) / 0x7fffffff;
  /** @type {<T>(list: T[]) => T} */
  const any = (list) => list[Math.floor(random() * list.length)];
  return Array.from({ length: count }, () => {
    const workload = any(workloads);
    const service = { ...any(layouts), ...(workload && { workload }), engine: any(engines), replicas: any([1, 1, 2, 4, 16]) };
    if (service.pp) service.engine = "vllm";
    const { max_rate: rate = 1 } = ridgepoint.predict({ ...service, rate: 0.01 });
    const share = 1.2 / 100 ** random();
    const { e2e_ms: ms } = ridgepoint.predict({ ...service, rate: 0.5 * rate });
    return random() < 0.5 ? { ...service, rate: share * rate } : { ...service, concurrency: Math.ceil((share * rate * ms) / 500) };
  });
}
