package scheduler

import "math"

// histories is a rank's prefix cache. It works by conversation, not by block: a
// length and an order of last use are all that eviction needs.
type histories struct{ gpu, host tier }

func (h *histories) reset() {
	h.gpu.reset()
	h.host.reset()
}

// shrinkHistories evicts from the GPU until they fit beside the running jobs.
func (r *rank) shrinkHistories() {
	c, h := &r.Cache, &r.histories
	for room := c.Bytes - r.heldBytes(); h.gpu.bytes > room && h.gpu.count > 0; {
		if oldest := h.gpu.oldest(); !c.WritesThrough && !oldest.partial {
			h.offload(c, oldest.key, oldest.tokens)
		}
		h.gpu.evict(c, h.gpu.bytes-room)
	}
}

func (h *histories) offload(c *Cache, key int, tokens float64) {
	if c.HostBytes == 0 {
		return
	}
	h.host.put(c, key, tokens)
	for h.host.bytes > c.HostBytes && h.host.count > 0 {
		h.host.evict(c, h.host.bytes-c.HostBytes)
	}
}

// A tier is one memory's histories. They form a ring that runs from entry 0
// through the least recently used to the most. One that a running job has taken
// is outside the ring, and keeps its entry for when it comes back.
type tier struct {
	byKey   map[int]int
	entries []history
	spare   int // the first of the entries that are not in use
	count   int // in the ring
	bytes   float64
}

type history struct {
	key           int
	tokens, bytes float64 // 0 outside the ring
	prev, next    int
	partial       bool // its end has been evicted
}

func (t *tier) reset() {
	if len(t.entries) > 1 {
		clear(t.byKey)
		t.entries, t.spare, t.count, t.bytes = append(t.entries[:0], history{}), 0, 0, 0
	}
}

func (t *tier) oldest() *history { return &t.entries[t.entries[0].next] }

func (t *tier) put(c *Cache, key int, tokens float64) {
	i := t.byKey[key]
	if i == 0 {
		i = t.newEntry(key)
	}
	t.remove(i)
	h := &t.entries[i]
	h.tokens, h.bytes, h.partial = tokens, c.SizeBytes(&c.Retained, tokens), false
	t.bytes += h.bytes
	t.count++
	t.link(i)
}

func (t *tier) newEntry(key int) (i int) {
	if t.byKey == nil {
		t.byKey, t.entries = map[int]int{}, make([]history, 1)
	}
	if i = t.spare; i == 0 {
		i = len(t.entries)
		t.entries = append(t.entries, history{})
	}
	t.spare, t.byKey[key], t.entries[i].key = t.entries[i].next, i, key
	return i
}

func (t *tier) link(i int) {
	e := t.entries
	newest := e[0].prev
	e[i].prev, e[i].next, e[newest].next, e[0].prev = newest, 0, i, i
}

func (t *tier) unlink(i int) {
	e := t.entries
	e[e[i].prev].next, e[e[i].next].prev = e[i].next, e[i].prev
}

// remove takes an entry out of the ring, and returns its length: 0 if it was not there.
func (t *tier) remove(i int) (tokens float64) {
	if i == 0 || t.entries[i].tokens == 0 {
		return 0
	}
	t.unlink(i)
	h := &t.entries[i]
	t.bytes -= h.bytes
	if t.count--; t.count == 0 {
		t.bytes = 0 // and not what rounding has left
	}
	tokens, h.tokens, h.bytes = h.tokens, 0, 0
	return tokens
}

// touch marks a history as used, and returns its length: 0 if it is not there.
// It is for a tier from which none is taken.
func (t *tier) touch(key int) (tokens float64) {
	i := t.byKey[key]
	if i == 0 {
		return 0
	}
	t.unlink(i)
	t.link(i)
	return t.entries[i].tokens
}

// take removes a history for as long as a job runs, and returns its length: 0 if it is not there.
func (t *tier) take(key int) (tokens float64) { return t.remove(t.byKey[key]) }

// evict frees up to so many bytes of the oldest history, from its end. A window
// or a recurrent state is kept only for the end, so without it the rest is of no use.
func (t *tier) evict(c *Cache, bytes float64) {
	h, s := t.oldest(), &c.Retained
	if s.SequenceBytes > 0 || s.WindowTokenBytes > 0 || bytes >= h.bytes || bytes/s.TokenBytes > h.tokens-1 {
		i := t.entries[0].next
		t.remove(i)
		delete(t.byKey, h.key)
		h.next, t.spare = t.spare, i
		return
	}
	tokens := math.Ceil(bytes / s.TokenBytes)
	h.tokens, h.bytes, h.partial = h.tokens-tokens, h.bytes-tokens*s.TokenBytes, true
	t.bytes -= tokens * s.TokenBytes
}
