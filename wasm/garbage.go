//go:build js && wasm

package main

import (
	"runtime"
	"runtime/debug"
)

// A garbage collection stops the page. With the usual few megabytes of live heap
// it takes some milliseconds, so memory is traded for fewer of them. With a large
// file loaded, that much garbage would take too long to sweep at once.
const (
	usualPercent, largePercent = 400, 100
	smallHeapBytes             = 12 << 20
	largeHeapBytes             = 32 << 20
	keystrokeBytes             = 2 << 20 // more than the frame that answers one allocates
)

// A pacer chooses when garbage is collected.
type pacer struct{ percent int }

func (p *pacer) setPercent(percent int) {
	if percent != p.percent {
		p.percent = percent
		debug.SetGCPercent(percent)
	}
}

// betweenKeystrokes adapts to the heap, and does now a collection that could
// otherwise fall on the next one.
func (p *pacer) betweenKeystrokes() {
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	switch liveBytes := heap.NextGC * 100 / uint64(100+p.percent); {
	case liveBytes > largeHeapBytes:
		p.setPercent(largePercent)
	case liveBytes > smallHeapBytes || p.percent != usualPercent:
		p.setPercent(usualPercent)
	case heap.HeapAlloc+keystrokeBytes > heap.NextGC*7/10: // The runtime may start one from there on.
		runtime.GC()
	}
}
