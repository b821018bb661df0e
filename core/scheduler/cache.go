package scheduler

import (
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// weigh brings the decoders' share of the cache up to date.
func (r *rank) weigh() {
	s, d := &r.Cache.Running, &r.decoders
	r.decoderBytes = s.SequenceBytes*d.count + s.TokenBytes*(d.contextTokens-d.count*float64(r.Cache.SharedTokens)) + s.WindowTokenBytes*d.windowedTokens
	r.growthBytes = r.AcceptedTokens * (s.TokenBytes*d.count + s.WindowTokenBytes*d.belowWindow)
}

func (r *rank) bytesOf(j *Job) float64 { return r.Cache.SizeBytes(&r.Cache.Running, j.tokens) }

func (r *rank) heldBytes() float64 { return r.decoderBytes + r.parkedBytes }

// outgrows reports whether so many decode steps would overfill the cache.
func (r *rank) outgrows(steps float64) bool { return r.heldBytes()+steps*r.growthBytes > r.Cache.Bytes }

// preempts reports whether that costs a job its place. One that runs alone always
// has room, so the replay cannot stall.
func (r *rank) preempts() bool {
	return r.growthBytes > 0 && (r.decoders.count > 1 || r.leftTokens > 0) && r.ReservedOutput < 1
}

// reserve parks a job in the cache, if there is room for it beside this step's
// decodes and the output that the engine sets aside.
func (r *rank) reserve(j *Job) bool {
	c := &r.Cache
	bytes, finalBytes := r.bytesOf(j), c.SizeBytes(&c.Running, r.tokensAfter(j, j.Steps))
	held := r.heldBytes() + bytes
	spare := r.ReservedOutput * (r.finalBytes + finalBytes - held)
	if r.decodes > 0 {
		spare = fast.Max(spare, r.growthBytes)
	}
	if held+spare > c.Bytes && (r.parked > 0 || r.decoders.count > 0) {
		r.replica.cacheFull = true
		return false
	}
	j.parkedBytes, j.finalBytes = bytes, finalBytes
	r.parked++
	r.parkedBytes += bytes
	r.finalBytes += finalBytes
	return true
}

func (r *rank) unpark(j *Job) {
	r.parked--
	r.parkedBytes -= j.parkedBytes
}

// noteUse evicts the histories that running jobs have grown over.
func (r *rank) noteUse() {
	if r.histories.gpu.bytes > r.Cache.Bytes-r.heldBytes() {
		r.shrinkHistories()
	}
}

// retain keeps a job's tokens for the next turn of its conversation.
func (r *rank) retain(j *Job) {
	if j.History != 0 {
		r.keepHistory(j)
	}
}

func (r *rank) keepHistory(j *Job) {
	if r.Role != engine.Decode && r.Cache.Retained.Reuses() {
		r.histories.gpu.put(&r.Cache, j.History, j.tokens)
		if r.Cache.WritesThrough {
			r.histories.offload(&r.Cache, j.History, j.tokens)
		}
	}
}

// lookUp says how much of an admitted turn of a conversation need not be computed,
// and how long the part in host memory takes to come back.
func (r *rank) lookUp(j *Job) (hitTokens int, reloadMs float64) {
	c := &r.Cache
	wanted := float64(j.CachedTokens)
	if j.started {
		wanted = j.tokens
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
