//go:build js && wasm

package main

import (
	"runtime"
	"runtime/debug"
)

// A collection stops the page, for some milliseconds with the usual few megabytes of live heap.
const (
	gcPercent      = 400     // trades memory for fewer of them
	keystrokeBytes = 2 << 20 // more than the frame that answers one allocates
	smallHeapBytes = 64 << 20
)

func paceCollections() { debug.SetGCPercent(gcPercent) }

// collectEarly does now a collection that could otherwise fall on the next keystroke.
// With a large heap they are too rare and too long for that.
func collectEarly() {
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	// The runtime may start one from seven tenths of the way to its goal.
	if heap.NextGC < smallHeapBytes && heap.HeapAlloc+keystrokeBytes > heap.NextGC*7/10 {
		runtime.GC()
	}
}
