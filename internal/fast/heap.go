package fast

import "math"

// A Heap hands out values in the order of their keys. Unlike container/heap it
// neither allocates for a value nor calls through an interface. The zero value is empty.
type Heap[T any] struct{ entries []entry[T] }

type entry[T any] struct {
	key   float64
	value T
}

// Reset empties the heap and keeps its memory.
func (h *Heap[T]) Reset() { h.entries = h.entries[:0] }

// Least is the smallest key, or +Inf if there is none.
func (h *Heap[T]) Least() float64 {
	if len(h.entries) == 0 {
		return math.Inf(1)
	}
	return h.entries[0].key
}

// Push adds a value.
func (h *Heap[T]) Push(key float64, value T) {
	i := len(h.entries)
	h.entries = append(h.entries, entry[T]{})
	for ; i > 0 && key < h.entries[(i-1)/2].key; i = (i - 1) / 2 {
		h.entries[i] = h.entries[(i-1)/2]
	}
	h.entries[i] = entry[T]{key, value}
}

// Pop removes the value with the smallest key.
func (h *Heap[T]) Pop() T {
	entries, last := h.entries, len(h.entries)-1
	least, i := entries[0].value, 0
	for child := 1; child < last; child = 2*i + 1 {
		if child+1 < last && entries[child+1].key < entries[child].key {
			child++
		}
		if entries[last].key <= entries[child].key {
			break
		}
		entries[i], i = entries[child], child
	}
	entries[i] = entries[last]
	h.entries = h.entries[:last]
	return least
}
