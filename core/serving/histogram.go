package serving

import (
	"math"

	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// Latency summarises one latency over the requests, or over the tokens.
type Latency struct {
	MeanMs, P50Ms, P90Ms, P95Ms, P99Ms float64
}

// A histogram's buckets are the leading bits of a float: 64 to an octave, so a
// percentile is within 1.6% and adding a sample needs no logarithm or sort.
const (
	bucketShift = 52 - 6
	buckets     = 48 << 6
	shortestMs  = 1.0 / 64
)

type bucket struct{ weight, sumMs float64 }

type histogram struct {
	total    bucket
	from, to int // the buckets in use
	buckets  [buckets]bucket
}

func (h *histogram) add(ms, weight float64) {
	octaves := math.Float64bits(fast.Max(ms, shortestMs)) - math.Float64bits(shortestMs)
	i := int(min(octaves>>bucketShift, buckets-1))
	if h.to == 0 || i < h.from {
		h.from = i
	}
	h.to = max(h.to, i+1)
	h.buckets[i].weight += weight
	h.buckets[i].sumMs += weight * ms
	h.total.weight += weight
	h.total.sumMs += weight * ms
}

// drain summarises the samples and forgets them.
func (h *histogram) drain() Latency {
	var latency Latency
	if h.total.weight > 0 {
		latency = Latency{h.total.sumMs / h.total.weight, h.quantile(0.5), h.quantile(0.9), h.quantile(0.95), h.quantile(0.99)}
	}
	clear(h.buckets[h.from:h.to])
	h.total, h.from, h.to = bucket{}, 0, 0
	return latency
}

// quantile is the mean of the bucket that holds the share p of the weight.
func (h *histogram) quantile(p float64) float64 {
	i, below := h.from, h.buckets[h.from].weight
	for below < p*h.total.weight {
		i++
		below += h.buckets[i].weight
	}
	return h.buckets[i].sumMs / h.buckets[i].weight
}
