package launch

import (
	"fmt"
	"math"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// TensorRT-LLM counts its GPUs over all attention ranks, and its limits for each.
func (r *replica) trtllm(int) string {
	w, s := r.all, &r.Scenario
	c, dataset := newCommand(trtllm, "trtllm-serve", w.checkpoint), ""
	if w.Offline {
		c, dataset = r.trtllmBatch()
	}
	r.listen(c, 8000)
	c.setIf(r.StageGPUs() > 1, "tp", r.StageGPUs())
	c.setIf(r.PP > 1, "pp", r.PP)
	c.setIf(r.EP > 1, "ep", r.EP)
	c.set("max_model_len", w.MaxModelLen)
	c.set("max_batch_tokens", s.MaxBatchTokens)
	c.turnOn(r.Worker.Role != engine.Decode, "chunked_prefill")
	c.set("max_seqs", r.seqs)
	c.set("memory_utilization", s.MemoryUtilization)
	r.trtllmConfig(c)
	if r.hosts > 1 {
		hosts := make([]string, r.hosts)
		for i := range hosts {
			hosts[i] = fmt.Sprintf("HOST_%d:%d", i+1, r.GPUs()/r.hosts)
		}
		c.setIf(!w.Offline, "host_gpus", r.GPUs()/r.hosts)
		c.prefix(code(fmt.Sprintf("mpirun -n %d -H %s trtllm-llmapi-launch", r.GPUs(), strings.Join(hosts, ","))))
	}
	if extra := r.redundantExperts(); extra > 0 {
		w.notef("The experts do not divide evenly: set moe_config.load_balancer.num_slots to %d.", r.Worker.Model.Experts().Count+extra)
	}
	return dataset + c.withFile(r.role()+".yml", false)
}

func (r *replica) trtllmConfig(c *command) {
	s := &r.Scenario
	c.turnOn(r.DP > 1, "dp_attention")
	if steps := r.Engine.BalanceSteps; steps > 0 {
		c.turnOn(true, "balance")
		c.set("balance_steps", steps)
		c.set("batching_steps", 0)
	}
	c.turnOn(!r.Engine.Async, "no_overlap")
	if r.decodes() {
		c.turnOn(true, "graph_padding")
		c.set("graph_seqs", r.seqs)
		c.setIf(s.StreamInterval > 1 && !s.Offline, "stream_interval", s.StreamInterval)
	}
	c.setIf(s.Weights == gpu.FP32, "dtype", gpu.FP32)
	if s.KVCache.ValueBytes() < 2 {
		c.set("kv_cache", s.KVCache)
	} else if s.KVCache != engine.AutoCache(&r.Worker) {
		r.all.notef("TensorRT-LLM takes the cache's precision from the checkpoint. For a 16-bit cache, remove kv_cache_quant_algo from its hf_quant_config.json.")
	}
	c.setIf(s.OffloadGiB > 0, "offload", math.Round(s.OffloadGiB*engine.GiB))
	r.trtllmSpeculation(c)
	c.setIf(r.Worker.Role != engine.Aggregated, "connector", "nixl")
}

func (r *replica) trtllmSpeculation(c *command) {
	s, recent := &r.Scenario, r.Engine.Since(1, 3, 0)
	if s.Speculation == "" {
		return
	}
	if s.Speculation == engine.EAGLE && !recent {
		c.setKey(strings.Split(c.program.flag("speculation").name(), "."), "Eagle") // as Eagle3 was called
	} else {
		c.set("speculation", s.Speculation)
	}
	if s.Speculation == engine.MTP && !recent {
		c.set("mtp_passes", s.DraftTokens)
	} else {
		c.set("draft_tokens", s.DraftTokens)
	}
	c.setIf(r.all.drafter != "" && recent, "draft_model", r.all.drafter)
	c.setIf(r.all.drafter != "" && !recent, "draft_folder", r.all.drafter)
	c.setIf(s.Speculation == engine.NGram, "ngram_size", longestNGram)
}

// trtllmBatch gives the start of the offline command, and the one that writes its requests.
func (r *replica) trtllmBatch() (run *command, dataset string) {
	w := r.all
	begin := func(verb string) *command {
		c := newCommand(trtllmBench, "trtllm-bench")
		c.set("model", w.checkpoint)
		c.add(verb)
		return c
	}
	const file = "requests.jsonl"
	reach := func(mean int) int { return min(int(math.Round(w.LengthSpread*float64(mean))), mean-1) }
	c := begin("prepare-dataset")
	c.set("output", file)
	c.add("token-unif-dist")
	c.set("requests", w.offlineRequests())
	c.set("least_input", w.InputTokens-reach(w.InputTokens))
	c.set("most_input", w.InputTokens+reach(w.InputTokens))
	c.set("least_output", w.OutputTokens-reach(w.OutputTokens))
	c.set("most_output", w.OutputTokens+reach(w.OutputTokens))
	w.noteNoPrefix()
	run = begin("throughput")
	run.set("dataset", file)
	return run, c.String() + "\n"
}
