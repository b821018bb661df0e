package launch

import (
	"fmt"

	"github.com/ridgepoint/ridgepoint/core/engine"
)

func (r *replica) vllm(host int) string {
	w, s := r.all, &r.Scenario
	c := newCommand(vllm, "vllm", "serve", w.checkpoint)
	if w.Offline {
		c = newCommand(vllm, "vllm", "bench", "throughput")
		c.set("model", w.checkpoint)
	}
	if host == 0 {
		r.listen(c, 8000)
	}
	c.setIf(r.TP > 1, "tp", r.TP)
	c.setIf(r.DP > 1, "dp", r.DP)
	c.setIf(r.PP > 1, "pp", r.PP)
	r.vllmExperts(c)
	r.precisions(c)
	c.set("max_model_len", w.MaxModelLen)
	c.set("max_batch_tokens", s.MaxBatchTokens)
	c.set("max_seqs", min(r.seqs, s.MaxBatchTokens))
	c.set("memory_utilization", s.MemoryUtilization)
	r.vllmGraphs(c)
	reused := s.CachedTokens > 0 || s.Turns > 1 || s.OffloadGiB > 0
	c.turnOn(reused && r.Worker.Recurrent() && r.Engine.ReusesPrefixes(&r.Worker), "prefix_caching")
	if s.OffloadGiB > 0 && r.Worker.Role == engine.Aggregated {
		c.set("offload", s.OffloadGiB*float64(r.TP))
		c.set("offload_backend", "native")
	} else if s.OffloadGiB > 0 {
		w.notef("vLLM's offload flags replace the connector that sends the cache to decode. To have both, list them in a MultiConnector.")
	}
	if s.Speculation != "" {
		c.set("speculation", s.Speculation)
		c.setIf(w.drafter != "", "draft_model", w.drafter)
		c.set("draft_tokens", s.DraftTokens)
		c.setIf(s.Speculation == engine.NGram, "ngram_size", longestNGram)
	}
	if role := r.Worker.Role; role != engine.Aggregated {
		c.set("connector", "NixlConnector")
		c.set("role", r.role())
		const sideChannelPort = 5500
		c.prefix(code(fmt.Sprint(`VLLM_NIXL_SIDE_CHANNEL_HOST="$(hostname)" VLLM_NIXL_SIDE_CHANNEL_PORT=`, sideChannelPort+100*int(role))))
	}
	r.vllmHost(c, host)
	if w.Offline {
		r.vllmBatch(c)
	}
	return c.String()
}

// vllmGraphs captures more than vLLM usually does only where the load may need them, since they take memory.
func (r *replica) vllmGraphs(c *command) {
	const usualRows, mostRows = 512, 1024 // A larger step hides its launches.
	s, running := &r.Scenario, r.busiest
	if rate := r.all.Rate; rate > 0 {
		const slowTokenS = 0.1
		running = int(min(float64(running), rate*float64(s.OutputTokens)*slowTokenS/float64(s.Replicas*r.DP)))
	}
	rows := min(running*(s.DraftTokens+1), s.MaxBatchTokens, mostRows)
	c.setIf(r.decodes() && rows > usualRows && r.Engine.Since(0, 11, 1), "graph_seqs", rows)
}

func (r *replica) vllmExperts(c *command) {
	c.turnOn(r.EP > 1, "expert_parallel")
	switch chip := &r.Worker.GPU; {
	case !r.fastExchange() || !r.Engine.Since(0, 11, 1):
	case chip.DomainGPUs > chip.GPUsPerHost && r.GPUs() <= chip.DomainGPUs && r.Engine.Since(0, 18, 0):
		c.set("all_to_all", "one_sided")
	case r.hosts > 1 || r.Worker.Role != engine.Aggregated:
		c.set("all_to_all", r.deepEPMode())
		r.all.notef("The experts are reached through DeepEP, which must be installed.")
	}
	if extra := r.redundantExperts(); extra > 0 {
		c.turnOn(true, "balance_experts")
		c.set("redundant_experts", extra)
	}
}

func (r *replica) vllmHost(c *command, host int) {
	switch {
	case r.hosts == 1:
		return
	case r.wholeRanks():
		c.set("local_ranks", r.DP/r.hosts)
		c.setIf(host > 0, "first_rank", host*r.DP/r.hosts)
		c.set("ranks_address", firstHost)
	default:
		c.set("hosts", r.hosts)
		c.set("host_rank", host)
		c.set("first_host", firstHost)
		if !r.Engine.Since(0, 11, 1) {
			r.all.notef("This release of vLLM spans hosts only through Ray: join them in a Ray cluster, and run the first command without its last three flags.")
		}
	}
	c.turnOn(host > 0, "headless")
}

func (r *replica) vllmBatch(c *command) {
	w := r.all
	c.set("dataset", "random")
	if r.Engine.Since(0, 14, 0) {
		w.randomLengths(c)
	} else {
		c.set("early_input_tokens", w.InputTokens)
		c.set("early_output_tokens", w.OutputTokens)
		c.setIf(w.LengthSpread > 0, "range_ratio", rangeRatio(w.LengthSpread, w.InputTokens))
	}
	c.set("requests", w.offlineRequests())
	c.set("output", "throughput.json")
	if r.DP > 1 {
		w.notef("With several attention ranks, vLLM's offline benchmark must be started by torchrun, with its external_launcher backend.")
	}
}
