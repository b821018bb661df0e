package scheduler

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

func (r *rank) bytesOf(j *Job) float64 { return r.Cache.SizeBytes(&r.Cache.Running, r.tokens(j)) }

func (r *rank) finalBytesOf(j *Job) float64 {
	return r.Cache.SizeBytes(&r.Cache.Running, float64(j.InputTokens+1)+r.AcceptedTokens*float64(j.Steps))
}

func (r *rank) decoderBytes() float64 {
	s, d := &r.Cache.Running, &r.decoders
	return s.SequenceBytes*d.count + s.TokenBytes*(d.contextTokens-d.count*float64(r.Cache.SharedTokens)) + s.WindowTokenBytes*d.windowedTokens
}

func (r *rank) heldBytes() float64 { return r.decoderBytes() + r.parkedBytes }

// growthBytes is what a decode step adds.
func (r *rank) growthBytes() float64 {
	s, d := &r.Cache.Running, &r.decoders
	return r.AcceptedTokens * (s.TokenBytes*d.count + s.WindowTokenBytes*d.belowWindow)
}

// stepsThatFit is how many decode steps the cache has room for. A job that runs
// alone always has room, so the replay cannot stall.
func (r *rank) stepsThatFit() float64 {
	growth := r.growthBytes()
	if growth == 0 || (r.decoders.count == 1 && r.leftTokens == 0) || r.ReservedOutput == 1 {
		return math.Inf(1)
	}
	return (r.Cache.Bytes - r.heldBytes()) / growth
}

// reserve parks a job in the cache, if there is room for it beside this step's
// decodes and the output that the engine sets aside.
func (r *rank) reserve(j *Job) bool {
	bytes, finalBytes := r.bytesOf(j), r.finalBytesOf(j)
	held := r.heldBytes() + bytes
	spare := r.ReservedOutput * (r.finalBytes + finalBytes - held)
	if r.step.Decodes > 0 {
		spare = fast.Max(spare, r.growthBytes())
	}
	if held+spare > r.Cache.Bytes && (r.parked > 0 || r.decoders.count > 0) {
		r.cacheFull = true
		return false
	}
	r.parked++
	r.parkedBytes += bytes
	r.finalBytes += finalBytes
	return true
}

func (r *rank) unpark(j *Job) {
	r.parked--
	r.parkedBytes -= r.bytesOf(j)
}

// noteUse evicts the histories that running jobs have grown over.
func (r *rank) noteUse() {
	if r.histories.gpu.bytes == 0 && r.Usage == nil {
		return
	}
	held := r.heldBytes()
	r.histories.shrink(&r.Cache, r.Cache.Bytes-held)
	if r.Usage != nil {
		r.Usage.PeakCacheBytes = fast.Max(r.Usage.PeakCacheBytes, held)
	}
}

// retain keeps a job's tokens for the next turn of its conversation.
func (r *rank) retain(j *Job) {
	if j.History != 0 && r.Role != engine.Decode && r.Cache.Retained.Reuses() {
		r.histories.gpu.put(&r.Cache, j.History, r.tokens(j))
		if r.Cache.WritesThrough {
			r.histories.offload(&r.Cache, j.History, r.tokens(j))
		}
	}
}

// lookUp says how much of an admitted job need not be computed, and how long
// the part in host memory takes to come back.
func (r *rank) lookUp(j *Job) (hitTokens int, reloadMs float64) {
	c := &r.Cache
	if j.History == 0 {
		return j.CachedTokens, 0
	}
	wanted := float64(j.CachedTokens)
	if j.started {
		wanted = r.tokens(j)
	}
	onGPU := fast.Max(r.histories.gpu.take(j.History), float64(c.SharedTokens))
	if !j.Returns && j.Preemptions == 0 && c.Retained.Reuses() {
		onGPU = wanted
	}
	onGPU = fast.Min(onGPU, wanted)
	found := fast.Min(r.histories.host.touch(j.History), wanted)
	r.noteUse()
	if found <= onGPU {
		return int(onGPU), 0
	}
	bytes := c.SizeBytes(&c.Retained, found) - c.Retained.TokenBytes*(onGPU-float64(c.SharedTokens))
	return int(found), bytes * c.ReloadMsPerByte
}
