// Times an estimate beside inference-lab's simulation of the same benchmark: the median of the
// first 101 calls after loading. It runs in a process of its own, so that no code is warm.
//
//   node web/bench/rival.mjs USERS OUTPUT_TOKENS
import { readFileSync } from "node:fs";
import { initSync, run_simulation as simulate } from "@doublewordai/inference-lab";
import { load } from "../../dist/site/ridgepoint.js";

const CALLS = 101;
const [users, outputTokens] = process.argv.slice(2).map(Number);

/** @param {(call: number) => unknown} work */
function medianMs(work) {
  const times = Array.from({ length: CALLS }, (_, call) => {
    const before = performance.now();
    work(call);
    return performance.now() - before;
  });
  return times.sort((a, b) => a - b)[CALLS >> 1];
}

const config = JSON.stringify({
  hardware: { name: "H100", compute_flops: 989.5e12, memory_bandwidth: 3.35e12, memory_capacity: 85e9, gpu_memory_utilization: 0.92, bytes_per_param: 2 },
  model: { name: "Llama-3.1-8B", num_parameters: 8030261248, num_layers: 32, hidden_dim: 4096, num_heads: 32, num_kv_heads: 8, max_seq_len: 131072 },
  scheduler: { max_num_batched_tokens: 8192, max_num_seqs: 1024, policy: "fcfs", enable_chunked_prefill: true, block_size: 16 },
  workload: {
    arrival_pattern: "closed_loop", arrival_rate: 1, num_concurrent_users: users, num_requests: 10 * users, seed: 1,
    input_len_dist: { type: "fixed", value: 1024 }, output_len_dist: { type: "fixed", value: outputTokens },
  },
  simulation: { log_interval: 1e9 },
});

const ridgepoint = await load();
const scenario = { concurrency: users, requests: 10 * users, input_tokens: 1024, output_tokens: outputTokens };
// A step budget that differs from call to call keeps Ridgepoint from reusing a compiled deployment.
const ours = medianMs((call) => ridgepoint.predict({ ...scenario, max_batch_tokens: 8192 + call }));

initSync({ module: readFileSync(new URL("inference_lab_bg.wasm", import.meta.resolve("@doublewordai/inference-lab"))) });
console.log(JSON.stringify({ ours, theirs: medianMs(() => simulate(config)) }));
