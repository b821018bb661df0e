package serving

import (
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// These rough figures only choose how a replay starts and how long it runs, and say how full a pool is.

// capacity is how many requests can decode at once when they have, on average,
// generated the share progress of their output.
func (c *Cluster) capacity(w *traffic.Workload, progress float64) int {
	d := &c.Decode
	outputShare := progress + d.ReservedOutput*(1-progress)
	tokens := float64(w.MeanInputTokens()) + outputShare*float64(w.Output.Mean)
	count := min(d.Cache.Bytes/max(d.Cache.SizeBytes(&d.Cache.Running, tokens), 1), float64(d.MaxSeqs))
	if !d.PrefillFirst && !c.disaggregated() {
		// A step's budget must also cover the prompts that replace those that end.
		tokensEach := float64(d.DraftTokens+1) + d.AcceptedTokens*float64(w.MeanNewTokens())/float64(w.Output.Mean)
		count = min(count, float64(d.MaxBatchTokens)/tokensEach)
	}
	return int(max(count, 1)) * d.ranks()
}

// intake is how many prompts the cluster can start in one step.
func (c *Cluster) intake(w *traffic.Workload) int {
	e := c.Entry()
	return min(e.MaxBatchTokens/w.MeanNewTokens()+2, e.MaxSeqs) * e.ranks()
}

// decoders is how many of a closed loop's users are being sent tokens, by Little's law.
func (c *Cluster) decoders(w *traffic.Workload, progress float64) int {
	most := min(w.Users, c.capacity(w, progress))
	if w.ThinkMs == 0 && !c.disaggregated() {
		return most
	}
	d, e := &c.Decode, c.Entry()
	var full roofline.Step
	newTokens := w.MeanNewTokens()
	chunk := min(newTokens, e.MaxBatchTokens)
	for range min(e.MaxBatchTokens/chunk, e.MaxSeqs, mostSampled) {
		full.AddChunk(float64(w.MeanInputTokens()-(newTokens+chunk)/2), float64(chunk))
	}
	full.PeerTokens, full.PeerPrefills = full.PrefillTokens*float64(e.Ranks-1), full.Prefills*float64(e.Ranks-1)
	fullMs := e.StepMs(full)
	promptMs := fullMs * float64(newTokens) / full.PrefillTokens / float64(e.ranks()) // of the whole pool

	low, high := 0, most
	for low < high {
		count := (low + high + 1) / 2
		each := max(float64(count)/float64(d.ranks()), 1)
		step := roofline.Step{
			Decodes: each, ContextTokens: float64(w.MeanInputTokens() + w.Output.Mean/2),
			PeerTokens: each * float64((d.Ranks-1)*(d.DraftTokens+1)),
		}
		answerMs, awayMs := d.StepMs(step)*float64(w.Output.Mean)/d.AcceptedTokens, w.ThinkMs
		if c.disaggregated() {
			awayMs += fullMs
		} else {
			answerMs += float64(count) * promptMs
		}
		if perMs := float64(count) / answerMs; perMs*promptMs > 1 || float64(count)+perMs*awayMs > float64(w.Users) {
			high = count - 1
		} else {
			low = count
		}
	}
	return low
}

// trickledRate is the requests a second of a decode pool that is full, when
// they end and start one at a time.
func (c *Cluster) trickledRate(w *traffic.Workload) float64 {
	d := &c.Decode
	running := float64(c.capacity(w, 0.5) / d.ranks())
	starts := running * d.AcceptedTokens / float64(w.Output.Mean) // in each step
	decode := roofline.Step{Decodes: running, ContextTokens: float64(w.MeanInputTokens() + w.Output.Mean/2), SharedTokens: float64(w.SharedTokens)}
	decode.PeerTokens = running * float64((d.Ranks-1)*(d.DraftTokens+1))
	mixed, prompts := decode, max(starts, 1)
	if d.PrefillFirst {
		mixed.Decodes = 0
	}
	mixed.AddChunk(float64(w.SharedTokens), float64(w.MeanNewTokens()))
	mixed.Prefills, mixed.PrefillTokens = prompts, prompts*mixed.PrefillTokens
	decodeMs, addedMs := d.StepMs(decode), 0.0
	if !c.disaggregated() {
		if addedMs = d.StepMs(mixed); !d.PrefillFirst {
			addedMs -= decodeMs
		}
	}
	return 1000 * starts * float64(d.ranks()) / (decodeMs + min(starts, 1)*addedMs)
}

// settlingRounds is how often the requests under way must turn over before a
// cluster that started idle holds its share of the longest answers.
func settlingRounds(w *traffic.Workload) int {
	const fewest, most = 3, 12
	return min(max(w.Output.P99/w.Output.Mean, fewest), most)
}
