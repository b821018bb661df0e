package launch

import (
	"fmt"
	"math"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// gigabyte is the unit of SGLang's host cache.
const gigabyte = 1e9

// SGLang counts its GPUs and its limits over all attention ranks.
func (r *replica) sglang(host int) string {
	w, s := r.all, &r.Scenario
	module := "sglang.launch_server"
	if w.Offline {
		module = "sglang.bench_offline_throughput"
	}
	c := newCommand(sglang, "python", "-m", module)
	c.set("model", w.checkpoint)
	r.listen(c, 30000)
	c.setIf(r.StageGPUs() > 1, "tp", r.StageGPUs())
	if r.DP > 1 {
		c.set("dp", r.DP)
		c.turnOn(true, "dp_attention")
		c.turnOn(true, "dp_head")
		c.setIf(r.TP == 1, "dense_tp", 1)
	}
	c.setIf(r.PP > 1, "pp", r.PP)
	r.sglangExperts(c)
	r.precisions(c)
	c.set("max_model_len", w.MaxModelLen)
	c.set("max_batch_tokens", s.MaxBatchTokens*r.DP)
	const usualPrefillTokens = 16384
	c.setIf(s.MaxBatchTokens > usualPrefillTokens, "prefill_tokens", s.MaxBatchTokens)
	c.set("max_seqs", r.seqs*r.DP)
	c.setIf(r.decodes(), "graph_seqs", r.seqs)
	c.set("memory_utilization", s.MemoryUtilization)
	r.sglangOffload(c)
	r.sglangSpeculation(c)
	c.setIf(r.Worker.Role != engine.Aggregated, "role", r.role())
	if r.hosts > 1 {
		c.set("hosts", r.hosts)
		c.set("host_rank", host)
		c.set("first_host", firstHost+":5000")
	}
	if w.Offline {
		r.sglangBatch(c)
	}
	return c.String()
}

func (r *replica) sglangExperts(c *command) {
	c.setIf(r.EP > 1, "ep", r.EP)
	c.setIf(r.redundantExperts() > 0, "redundant_experts", r.redundantExperts())
	if !r.fastExchange() {
		return
	}
	if weights := r.Worker.Weights; weights != gpu.FP8Block && weights != gpu.BF16 {
		r.all.notef("The prediction sends tokens straight to their experts. For these weights, choose the --moe-a2a-backend and --moe-runner-backend that your release pairs.")
		return
	}
	c.set("all_to_all", "deepep")
	c.setIf(r.Worker.Role != engine.Aggregated, "deepep_mode", r.deepEPMode())
	const usualRows, mostRows = 128, 1024 // of a rank, in DeepEP's low-latency buffer
	rows := r.seqs * (r.Scenario.DraftTokens + 1)
	if r.decodes() && rows > usualRows {
		c.prefix(code(fmt.Sprint("SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK=", min(rows, mostRows))))
	}
	if r.decodes() && rows > mostRows {
		r.all.notef("DeepEP takes at most %d tokens of a rank in a decode step: lower the running limit to match.", mostRows)
	}
}

func (r *replica) sglangOffload(c *command) {
	gib := r.Scenario.OffloadGiB
	if gib == 0 || !r.Engine.ReusesPrefixes(&r.Worker) {
		return
	}
	c.turnOn(true, "host_cache")
	c.set("offload", math.Ceil(gib*engine.GiB/gigabyte))
	if gib <= r.Memory.CacheGiB {
		r.all.notef("SGLang's host cache holds a copy of the GPU's, so it wants more than %.0f GiB for each GPU.", r.Memory.CacheGiB)
	}
}

func (r *replica) sglangSpeculation(c *command) {
	s := &r.Scenario
	if s.Speculation == "" {
		return
	}
	c.set("speculation", s.Speculation)
	c.setIf(r.all.drafter != "", "draft_model", r.all.drafter)
	if s.Speculation != engine.NGram {
		c.set("draft_tokens", s.DraftTokens)
		c.set("draft_branches", 1)
	}
	c.set("verified_tokens", s.DraftTokens+1)
	if r.Engine.Async && !r.Engine.Since(0, 5, 11) {
		c.prefix("SGLANG_ENABLE_SPEC_V2=1") // Overlap was off without it.
	}
}

// sglangBatch states the longest lengths, and the shortest as a share of them.
func (r *replica) sglangBatch(c *command) {
	w := r.all
	longest := func(mean int) float64 { return math.Round(float64(mean) * (1 + w.LengthSpread)) }
	c.set("dataset", "random")
	c.set("input_tokens", longest(w.InputTokens))
	c.set("output_tokens", longest(w.OutputTokens))
	c.set("range_ratio", thousandths((1-w.LengthSpread)/(1+w.LengthSpread)))
	c.set("requests", w.offlineRequests())
	w.noteNoPrefix()
}
