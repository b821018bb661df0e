package launch

import (
	"fmt"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// A replica stands for all those of one pool.
type replica struct {
	all *writer
	*calc.Pool
	model.Parallel
	hosts int
	seqs  int // the running limit of a rank
	// busiest is the most requests that this load can have running on a rank, with room to spare.
	busiest int
}

// ports are those of an aggregated, a prefill and a decode replica.
var ports = [...]int{engine.Aggregated: 8000, engine.Prefill: 8100, engine.Decode: 8200}

// roleNames are also our words for the values of a role's flag.
var roleNames = [...]string{engine.Aggregated: "replica", engine.Prefill: "prefill", engine.Decode: "decode"}

func newReplica(w *writer, pool *calc.Pool, given *calc.Scenario) *replica {
	s := &pool.Scenario
	r := &replica{all: w, Pool: pool, Parallel: pool.Worker.Parallel, seqs: s.MaxSeqs}
	// Engines want as many GPUs on each host, and vLLM whole ranks where they fit.
	parts := r.GPUs()
	if r.wholeRanks() {
		parts = r.DP
	}
	r.hosts = ceilDiv(r.GPUs(), pool.Worker.GPU.GPUsPerHost)
	for parts%r.hosts != 0 && r.hosts < parts {
		r.hosts++
	}

	shortest := max(s.InputTokens-s.CachedTokens, 2) / 2
	most := int(min(pool.Memory.CacheGiB*engine.GiB/max(pool.Memory.SequenceBytes(shortest), 1), float64(s.MaxSeqs)))
	if load := max(s.Concurrency, s.Batch); load > 0 {
		most = min(most, 2*ceilDiv(load, s.Replicas*s.DP))
	}
	const fewest = 128
	for r.busiest = fewest; r.busiest < most; {
		r.busiest *= 2
	}
	r.busiest = min(r.busiest, s.MaxSeqs)
	// A graph for every batch up to a nominal limit of thousands would only take memory.
	if dialectOf(s.Engine).graphsAreSet && given.MaxSeqs == 0 && r.decodes() {
		r.seqs = r.busiest
	}
	return r
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

// wholeRanks reports whether there are several attention ranks, each within one host.
func (r *replica) wholeRanks() bool { return r.DP > 1 && r.TP*r.PP <= r.Worker.GPU.GPUsPerHost }

func (r *replica) role() string { return roleNames[r.Worker.Role] }

func (r *replica) decodes() bool { return r.Worker.Role != engine.Prefill }

// start adds the steps that start a replica of one pool.
func (w *writer) start(r *replica) {
	title := "Start the server"
	switch count := r.Scenario.Replicas; {
	case w.Offline && count > 1:
		title = fmt.Sprintf("Run the batch on each of the %d replicas", count)
	case w.Offline:
		title = "Run the batch"
	case r.Worker.Role != engine.Aggregated && count > 1:
		title = fmt.Sprintf("Start each of the %d %s replicas", count, r.role())
	case r.Worker.Role != engine.Aggregated:
		title = "Start the " + r.role() + " replica"
	case count > 1:
		title = fmt.Sprintf("Start each of the %d replicas", count)
	}
	d := dialectOf(w.Engine)
	for host := range r.hosts {
		step := Step{Title: title, Text: d.start(r, host)}
		if r.hosts > 1 && d.onceForAll {
			step.Title += fmt.Sprintf(", from the first of its %d hosts", r.hosts)
		} else if r.hosts > 1 {
			step.Host = host + 1
			step.Title += fmt.Sprintf(": host %d of %d", step.Host, r.hosts)
		}
		if w.Steps = append(w.Steps, step); d.onceForAll {
			break
		}
	}
	switch {
	case r.hosts > 1 && d.onceForAll:
		w.notef("A replica spans several hosts, and mpirun starts it on all: replace %s and the like with their names, and save the config file on each.", firstHost)
	case r.hosts > 1:
		w.notef("A replica spans several hosts: run each command on its own, and replace %s with the address of that replica's first.", firstHost)
	}
	if w.Offline && r.hosts > 1 {
		w.notef("The engine's offline benchmark is made for one host. If it fails on several, start a server and send it the batch.")
	}
	if r.decodes() && r.seqs < r.Scenario.MaxSeqs {
		w.notef("The running limit is cut to %d, which is not reached here, so that every batch can have a CUDA graph.", r.seqs)
	}
}

// listen gives a server its port, and opens it to a router on another host.
func (r *replica) listen(c *command, usualPort int) {
	if r.all.Offline {
		return
	}
	c.setIf(r.all.routed(), "address", "0.0.0.0")
	c.setIf(ports[r.Worker.Role] != usualPort, "port", ports[r.Worker.Role])
}

// precisions sets those that the engine would not take from the checkpoint. An
// FP8 cache is always stated, since the user may start another checkpoint.
func (r *replica) precisions(c *command) {
	w := &r.Worker
	c.setIf(r.all.quantise, "weights", gpu.FP8)
	c.setIf(w.Weights == gpu.FP32, "dtype", gpu.FP32)
	if w.Weights != gpu.FP32 && w.GPU.Vendor == gpu.NVIDIA && w.GPU.ComputeCapability < gpu.Ampere {
		c.set("dtype", "fp16")
	}
	c.setIf(w.KVCache.ValueBytes() < 2 || w.KVCache != engine.AutoCache(w), "kv_cache", w.KVCache)
}

// redundantExperts make the experts up to a multiple of their sets.
func (r *replica) redundantExperts() int {
	if experts := r.Worker.Model.Experts(); experts != nil {
		return ceilDiv(experts.Count, r.EP)*r.EP - experts.Count
	}
	return 0
}

// fastExchange reports whether experts are to be reached by an all-to-all library.
func (r *replica) fastExchange() bool { return r.Worker.AllToAll() && r.Worker.GPU.Link == gpu.NVLink }

// deepEPMode is our word for the kernels of DeepEP that suit the role.
func (r *replica) deepEPMode() string {
	if r.decodes() {
		return "low_latency"
	}
	return "high_throughput"
}

// longestNGram is matched against the text so far.
const longestNGram = 4
