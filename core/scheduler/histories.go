package scheduler

import "math"

// histories is a rank's prefix cache. It works by conversation, not by block: a
// length and an order of last use are all that eviction needs.
type histories struct{ gpu, host tier }

// shrink evicts from the GPU until at most so many bytes are left.
func (h *histories) shrink(c *Cache, bytes float64) {
	for h.gpu.bytes > bytes && len(h.gpu.byKey) > 0 {
		if oldest := h.gpu.end.next; !c.WritesThrough && !oldest.partial {
			h.offload(c, oldest.key, oldest.tokens)
		}
		h.gpu.evict(c, h.gpu.bytes-bytes)
	}
}

func (h *histories) offload(c *Cache, key int, tokens float64) {
	if c.HostBytes == 0 {
		return
	}
	h.host.put(c, key, tokens)
	for h.host.bytes > c.HostBytes && len(h.host.byKey) > 0 {
		h.host.evict(c, h.host.bytes-c.HostBytes)
	}
}

// A tier is one memory's histories, in a ring from the least recently used on.
type tier struct {
	byKey map[int]*history
	end   history
	spare *history
	bytes float64
}

type history struct {
	key           int
	tokens, bytes float64
	partial       bool // its end has been evicted
	prev, next    *history
}

func (t *tier) put(c *Cache, key int, tokens float64) {
	if t.byKey == nil {
		t.byKey, t.end.prev, t.end.next = map[int]*history{}, &t.end, &t.end
	}
	t.take(key)
	h := t.spare
	if h == nil {
		h = new(history)
	}
	t.spare = h.next
	*h = history{key: key, tokens: tokens, bytes: c.SizeBytes(&c.Retained, tokens)}
	t.byKey[key] = h
	t.bytes += h.bytes
	t.link(h)
}

func (t *tier) link(h *history) {
	h.prev, h.next = t.end.prev, &t.end
	h.prev.next, t.end.prev = h, h
}

// touch marks a history as used, and returns its length: 0 if it is not there.
func (t *tier) touch(key int) (tokens float64) {
	h := t.byKey[key]
	if h == nil {
		return 0
	}
	h.prev.next, h.next.prev = h.next, h.prev
	t.link(h)
	return h.tokens
}

// take removes a history, and returns its length: 0 if it is not there.
func (t *tier) take(key int) (tokens float64) {
	h := t.byKey[key]
	if h == nil {
		return 0
	}
	delete(t.byKey, key)
	h.prev.next, h.next.prev = h.next, h.prev
	h.next, t.spare = t.spare, h
	if t.bytes -= h.bytes; len(t.byKey) == 0 {
		t.bytes = 0 // and not what rounding has left
	}
	return h.tokens
}

// evict frees up to so many bytes of the oldest history, from its end. A window
// or a recurrent state is kept only for the end, so without it the rest is of no use.
func (t *tier) evict(c *Cache, bytes float64) {
	h, s := t.end.next, &c.Retained
	if s.SequenceBytes > 0 || s.WindowTokenBytes > 0 || bytes >= h.bytes {
		t.take(h.key)
		return
	}
	tokens := math.Ceil(bytes / s.TokenBytes)
	h.tokens, h.bytes, h.partial = h.tokens-tokens, h.bytes-tokens*s.TokenBytes, true
	t.bytes -= tokens * s.TokenBytes
}
