// Times the JavaScript API of dist/site in Node, beside inference-lab. An argument picks the rows that hold it.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { load } from "../../dist/site/ridgepoint.js";
import { services } from "./services.mjs";

const minimumMs = 600;

/**
 * The median time of a call, once the JIT has seen it.
 * @param {(call: number) => unknown} work
 */
function medianMs(work) {
  const times = [];
  for (const start = performance.now(); times.length < 5 || performance.now() - start < minimumMs; ) {
    const before = performance.now();
    work(times.length);
    times.push(performance.now() - before);
  }
  const warm = times.slice(times.length >> 2).sort((a, b) => a - b);
  return warm[warm.length >> 1];
}

/** @type {(name: string, ms: number, note?: string) => void} */
const print = (name, ms, note = "") => console.log(`${name.padEnd(52)}${ms.toFixed(2).padStart(10)} ms  ${note}`);

const wanted = (/** @type {string} */ name) => name.includes(process.argv[2] ?? "");

const loading = performance.now();
const ridgepoint = await load();
ridgepoint.predict({});
print("load, and the first estimate", performance.now() - loading);

for (const [users, outputTokens] of [[32, 256], [256, 1024]]) {
  const name = `first calls: ${users} users, ${outputTokens} out`;
  if (!wanted(name)) continue;
  const script = fileURLToPath(new URL("rival.mjs", import.meta.url));
  const { ours, theirs } = JSON.parse(execFileSync(process.execPath, [script, `${users}`, `${outputTokens}`], { encoding: "utf8" }));
  print(name, ours, `inference-lab ${theirs.toFixed(1)} ms, ${Math.round(theirs / ours)} times as long`);
}

const pools = {
  model: "deepseek-r1", gpu: "gb200", dp: 32, ep: 32, prefill_replicas: 5, prefill_dp: 8, prefill_ep: 8,
  input_tokens: 8192, output_tokens: 1024, concurrency: 4096,
};
const agents = { workload: "agent", model: "minimax-m2.5", gpu: "h200-sxm", tp: 4, replicas: 4, turns: 30, concurrency: 200 };
const trillion = { model: "kimi-k2", gpu: "b200", tp: 8 };
// A rate's limit is remembered, so the calls that search for one change a length.
/** @type {Record<string, (call: number) => unknown>} */
const calls = {
  "predict: 0.6B, 1 user, 128 tokens": () => ridgepoint.predict({ model: "qwen3-0.6b", input_tokens: 128, output_tokens: 128 }),
  "predict: 8B at 20 requests a second": (call) => ridgepoint.predict({ rate: 20, input_tokens: 1024 + (call % 64) }),
  "predict: 1T MoE, 4,096 users": () => ridgepoint.predict({ ...trillion, concurrency: 4096, length_spread: 0.5 }),
  "predict: 1T MoE, 1M tokens": () => ridgepoint.predict({ ...trillion, gpu: "gb200", tp: 16, input_tokens: 1e6, concurrency: 8 }),
  "predict: a thrashing batch of 100,000": () => ridgepoint.predict({ batch: 1e5, input_tokens: 16, output_tokens: 20000, length_spread: 1 }),
  "predict: 72 disaggregated GPUs, 4,096 users": () => ridgepoint.predict(pools),
  "predict: 8 replicas": () => ridgepoint.predict({ replicas: 8, concurrency: 8 * 64 }),
  "predict: 1,000 replicas": () => ridgepoint.predict({ replicas: 1000, concurrency: 1000 * 64 }),
  "predict: chat, 64 users": () => ridgepoint.predict({ workload: "chat", concurrency: 64 }),
  "predict: 200 agents of 30 turns, 4 replicas": () => ridgepoint.predict(agents),
  "sweep: 200 rates": () => ridgepoint.sweep({ vary: "rate", values: "0.2:40:0.2" }),
  "sweep: 200 points": () => ridgepoint.sweep({ vary: "concurrency", values: "1:200:1" }),
  "plan: Qwen3-32B on up to 8 H100s": () => ridgepoint.plan({ model: "qwen3-32b", gpu_choices: ["h100-sxm"], max_gpus: 8, max_tpot_ms: 30, max_ttft_ms: 1000 }),
  "plan: Qwen3-32B on every GPU": () => ridgepoint.plan({ model: "qwen3-32b", max_tpot_ms: 30, max_ttft_ms: 1000 }),
  "plan: the default, for 20 requests a second": (call) => ridgepoint.plan({ rate: 20, input_tokens: 1024 + call }),
  "plan: the same on all GPUs": (call) => ridgepoint.plan({ rate: 20, input_tokens: 1024 + call, gpu_choices: ["all"] }),
  "plan: DeepSeek-R1 on B200s": () => ridgepoint.plan({ model: "deepseek-r1", gpu: "b200", concurrency: 2000, max_tpot_ms: 40 }),
  "plan: 1T MoE on every GPU": () => ridgepoint.plan({ model: "kimi-k2", max_tpot_ms: 60 }),
};
for (const [name, call] of Object.entries(calls)) {
  if (wanted(name)) print(name, medianMs(call));
}

if (wanted("random services")) {
  // A new prefix is an edit of the lengths, after which a rate must find its limit again.
  const all = services(ridgepoint, 300).map((service) => {
    const before = performance.now();
    ridgepoint.predict({ ...service, cached_tokens: 1 });
    return { ms: performance.now() - before, load: "rate" in service ? "a rate" : "users" };
  });
  for (const load of ["users", "a rate"]) {
    const times = all.filter((one) => one.load === load).map(({ ms }) => ms).sort((a, b) => a - b);
    print(`random services, for ${load}: median`, times[times.length >> 1], `p95 ${times[Math.floor(0.95 * times.length)].toFixed(1)} ms`);
  }
}
