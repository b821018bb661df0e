package plan

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
)

func idea(label, catch string, fieldsAndValues ...string) Suggestion {
	s := Suggestion{Label: label, Catch: catch}
	for i := 0; i < len(fieldsAndValues); i += 2 {
		s.Changes = append(s.Changes, calc.Change{Field: fieldsAndValues[i], Value: fieldsAndValues[i+1]})
	}
	return s
}

// scatters reports whether the router sends a conversation's turns to different caches.
func (a *adviser) scatters() bool {
	s := &a.entry.Scenario
	converses := s.Turns > 1 || s.Trace != nil && s.Trace.Converses()
	return converses && s.Routing != calc.StickyRouting && s.Replicas*s.DP > 1
}

// historyIdeas lists the ways to let a turn find its history.
func (a *adviser) historyIdeas() (ideas []Suggestion) {
	const sticky = "Sticky routing"
	routing := []string{"routing", calc.StickyRouting}
	if a.scatters() {
		ideas = append(ideas, idea(sticky, "", routing...))
	} else if !a.now.HistoriesEvicted {
		return nil
	}
	gib, outgrown := a.offloadGiB()
	if !outgrown && !a.now.HistoriesEvicted || gib <= a.entry.Scenario.OffloadGiB || a.entry.Worker.GPU.UnifiedMemory {
		return ideas
	}
	catch, offload := fmt.Sprintf("with %g GiB of host memory for each GPU", gib), []string{"offload_gib", numberText(gib)}
	if a.scatters() {
		return append(ideas, idea(sticky+" and offloading the cache", catch, append(routing, offload...)...))
	}
	return append(ideas, idea("Offloading the cache", catch, offload...))
}

// offloadGiB is host memory for the longest history of every conversation under
// way, as far as a usual host has it. It also reports whether those outgrow the GPU's cache.
func (a *adviser) offloadGiB() (gib float64, outgrown bool) {
	const leastGiB, mostGiB = 16, 256 // A host of 8 GPUs usually has 2 TiB.
	s, memory := &a.entry.Scenario, &a.entry.Memory
	conversations := max(float64(s.Concurrency), a.now.RequestRate*(s.ThinkS+a.now.E2EMs/1000))
	longest := min(s.InputTokens+s.Turns*(s.TurnTokens+s.OutputTokens), s.MaxModelLen)
	neededGiB := conversations / float64(s.Replicas*s.DP) * memory.RetainedBytes(longest) / engine.GiB
	if s.Trace != nil { // Its conversations are not counted.
		return mostGiB, true
	}
	// The host also holds a copy of what the GPU has.
	for gib = leastGiB; gib < mostGiB && gib < max(neededGiB, 2*memory.CacheGiB); {
		gib *= 2
	}
	return gib, neededGiB > memory.CacheGiB
}

// tunings lists changes that keep the hardware.
func (a *adviser) tunings() (ideas []Suggestion) {
	s, chip, r := &a.main.Scenario, &a.main.Worker.GPU, a.now
	const quality = "if the answers stay good enough"
	narrower := func(p gpu.Precision) {
		ideas = append(ideas, idea(strings.ToUpper(string(p))+" weights", quality, "weights", string(p)))
	}
	if bytes := s.Weights.ValueBytes(); bytes > 1 {
		narrower(gpu.FP8)
	} else if bytes == 1 {
		narrower(cmp.Or(chip.FP4Format, gpu.INT4))
	}
	if s.KVCache.ValueBytes() > 1 {
		ideas = append(ideas, idea("An FP8 KV cache", quality, "kv_cache", string(gpu.FP8)))
	}
	if s.Speculation == "" && a.main.Worker.Model.MTPLayers > 0 {
		ideas = append(ideas, idea("Speculation with the model's MTP layers", "if its drafts are accepted as is typical", "speculation", string(engine.MTP)))
	}
	if r.SeqsFull {
		ideas = append(ideas, idea(fmt.Sprint("A running limit of ", 2*s.MaxSeqs), "", "max_seqs", strconv.Itoa(2*s.MaxSeqs)))
	}
	if tokens := 4 * s.MaxBatchTokens; s.MaxBatchTokens < 8192 && r.MeanBatch > 1 && a.entry == a.main {
		ideas = append(ideas, idea(fmt.Sprintf("A step budget of %d tokens", tokens), "", "max_batch_tokens", strconv.Itoa(tokens)))
	}
	return append(ideas, a.layouts()...)
}

// layouts lists other splits of the same GPUs.
func (a *adviser) layouts() (ideas []Suggestion) {
	s := &a.main.Scenario
	if tp := s.TP * s.PP; s.PP > 1 && s.Parallel().GPUs() <= a.main.Worker.GPU.DomainGPUs {
		ideas = append(ideas, a.withTP(fmt.Sprintf("TP %d in place of the pipeline", tp), "", tp, "pp", ""))
	}
	if gpus := s.Parallel().StageGPUs(); s.EP > 1 {
		ideas = append(ideas, idea("Splitting every expert (EP 1)", "", "ep", ""))
	} else if gpus > 1 {
		ideas = append(ideas, idea(fmt.Sprintf("Expert parallelism (EP %d)", gpus), "", "ep", strconv.Itoa(gpus)))
	}
	return ideas
}

// withTP changes the main pool's TP. Experts that are dealt out stay dealt over all its GPUs, and prefill stays as it is.
func (a *adviser) withTP(label, catch string, tp int, more ...string) Suggestion {
	s := &a.main.Scenario
	changes := append([]string{"tp", strconv.Itoa(tp), "ep", unless(s.EP == 1, strconv.Itoa(tp*s.DP))}, more...)
	if p := &a.entry.Scenario; a.entry != a.main {
		changes = append(changes, "prefill_tp", strconv.Itoa(p.TP), "prefill_pp", strconv.Itoa(p.PP), "prefill_ep", strconv.Itoa(p.EP))
	}
	return idea(label, catch, changes...)
}

// upgrades lists changes that take more hardware, or dearer.
func (a *adviser) upgrades() (ideas []Suggestion) {
	s, chip := &a.main.Scenario, &a.main.Worker.GPU
	more := func(pool *calc.Pool, replicas int) string {
		if gpus := replicas * pool.Worker.Parallel.GPUs(); gpus != a.now.GPUs {
			return fmt.Sprintf("on %d GPUs in place of %d", a.now.GPUs+gpus, a.now.GPUs)
		}
		return "on twice the GPUs"
	}
	if 2*s.Parallel().StageGPUs() <= chip.DomainGPUs {
		ideas = append(ideas, a.withTP(fmt.Sprint("TP ", 2*s.TP), more(a.main, s.Replicas), 2*s.TP))
	}
	if n := a.entry.Scenario.Replicas; a.now.Bottleneck == calc.PrefillPart {
		ideas = append(ideas, idea(fmt.Sprint(2*n, " prefill replicas"), more(a.entry, n), "prefill_replicas", strconv.Itoa(2*n)))
	} else if a.sore.Name != "tpot_ms" {
		ideas = append(ideas, idea(fmt.Sprint(2*s.Replicas, " replicas"), more(a.main, s.Replicas), "replicas", strconv.Itoa(2*s.Replicas)))
	}
	own, _ := s.Prices.Table() // It has been read.
	if next, price := nextGPU(chip, own); price > 0 {
		catch := fmt.Sprintf("at %s$%.2f a GPU-hour", unless(own[next.ID] > 0, "an assumed "), price)
		ideas = append(ideas, idea("The "+next.Name, catch, "gpu", next.ID, "gpu_hour_usd", ""))
	}
	return ideas
}

// nextGPU is the cheapest measured GPU that is clearly faster and no smaller.
func nextGPU(now *gpu.GPU, ownPrices map[string]float64) (next gpu.GPU, usdPerHour float64) {
	const clearly = 1.2
	for _, g := range gpu.All() {
		better := g.BandwidthGBps >= clearly*now.BandwidthGBps && g.BF16TFLOPS >= now.BF16TFLOPS &&
			g.MemoryGiB >= 0.99*now.MemoryGiB && g.LinkGBps >= now.LinkGBps && g.Vendor == now.Vendor
		price := cmp.Or(ownPrices[g.ID], calc.PriceOf(g.ID).GPUHourUSD)
		if better && g.Measured() && !g.OutlierRuns && price > 0 && (usdPerHour == 0 || price < usdPerHour) {
			next, usdPerHour = g, price
		}
	}
	return next, usdPerHour
}
