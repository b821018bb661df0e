package serving

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// conversingRate is the rate past which conversations pile up, and the one at which
// they are then served. A flood would find only the second, since it evicts the
// histories that a lower rate keeps.
//
// It lies between two floods of lone requests: one that computes every prompt,
// and one that finds every history. A larger batch decodes more cheaply but
// leaves less room for histories, so some batch is best, and the rate must stay short of it.
func (p *player) conversingRate(c *Cluster, w *traffic.Workload) (ratePerS, lostPerS float64) {
	alone := *w
	alone.Turns, alone.Input = 1, traffic.Lengths{Mean: w.MeanInputTokens(), Spread: 0.5}
	alone.Output = traffic.Lengths{Mean: w.Output.Mean, Spread: 0.5}
	if w.LimitTokens > 0 {
		alone.Input.Mean = max(min(alone.Input.Mean, w.LimitTokens-w.Output.Mean), w.SharedTokens)
	}
	lostPerS = p.servedRate(c, alone, 0)
	entry := c.Entry()
	if !entry.Cache.Retained.Reuses() {
		return lostPerS, lostPerS
	}
	alone.ReusedTokens = alone.Input.Mean - w.MeanNewTokens()
	if c.disaggregated() { // The prefill pool has not seen the last answer.
		alone.ReusedTokens -= w.Output.Mean * (w.Turns - 1) / w.Turns
	}

	// The times are one request's, of one rank of the pool that prefills.
	ranksMs := 1000 * float64(entry.ranks())
	foundMs := ranksMs / p.servedRate(c, alone, 0)
	missMs := max(ranksMs/lostPerS-foundMs, 0)
	cache, tokens := &entry.Cache, float64(alone.Input.Mean+w.Output.Mean/2)
	decodeMs := func(batch float64) float64 {
		if c.disaggregated() {
			return 0
		}
		step := roofline.Step{Decodes: batch, ContextTokens: tokens, PeerTokens: batch * float64((entry.Ranks-1)*(entry.DraftTokens+1))}
		return entry.StepMs(step) * float64(w.Output.Mean) / entry.AcceptedTokens / batch
	}
	full := float64(c.capacity(&alone, 0.5) / c.Decode.ranks())
	prefillMs, historyBytes := max(foundMs-decodeMs(full), 0), cache.SizeBytes(&cache.Retained, tokens)
	var bestMs, safeUsers float64
	for batch := full; batch >= 0.1; batch *= 0.85 {
		freeBytes := max(cache.Bytes-batch*cache.SizeBytes(&cache.Running, tokens), 0)
		keptBytes := freeBytes + cache.HostBytes
		if cache.WritesThrough {
			keptBytes = max(freeBytes, cache.HostBytes)
		}
		baseMs, reloadMs := prefillMs+decodeMs(max(batch, 1))/min(batch, 1), cache.ReloadMsPerByte*historyBytes
		low, ms := baseMs, baseMs+missMs+reloadMs
		for range 8 {
			guess := (low + ms) / 2
			onGPU, found := c.foundShare(w, freeBytes/historyBytes*guess), c.foundShare(w, keptBytes/historyBytes*guess)
			if baseMs+(found-onGPU)*reloadMs+(1-found)*missMs > guess {
				low = guess
			} else {
				ms = guess
			}
		}
		users := batch + w.ThinkMs/ms
		if bestMs == 0 || ms < bestMs {
			bestMs, ratePerS, safeUsers = ms, 0, safeCount(users)
		}
		if ratePerS == 0 && users <= safeUsers {
			ratePerS = ranksMs / ms
		}
	}
	return max(ratePerS, lostPerS), lostPerS
}

// safeCount is the mean of a Poisson count that seldom passes most. Once a rank's
// conversations have passed the best batch's, misses keep them there.
func safeCount(most float64) float64 {
	const deviations = 4 // Three would do for histories of one size.
	root := math.Sqrt(most+deviations*deviations/4) - deviations/2
	return root * root
}

// foundShare is how much of their histories returning turns find, in a cache that
// has room for those of the requests that end in roomMs. As in Che's approximation
// of LRU, a history stays for a fixed time unless its user returns sooner.
func (c *Cluster) foundShare(w *traffic.Workload, roomMs float64) float64 {
	if roomMs == 0 {
		return 0
	}
	caches, turns := 1.0, float64(w.Turns)
	if c.Routing != Sticky {
		caches = float64(c.Entry().ranks())
	}
	returning := (turns - 1) / (turns - 1 + caches) // to this cache, which takes so many pauses
	room, stay := roomMs/max(caches*w.ThinkMs, 1), 0.0
	for range 4 { // Newton's steps on the room that a stay of so many pauses takes
		kept := math.Exp(-stay)
		stay += (room - returning*(1-kept) - (1-returning)*stay) / (returning*kept + 1 - returning)
	}
	return (1 - math.Exp(-stay)) * turns / (turns + 2*(caches-1))
}
