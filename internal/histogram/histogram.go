// Package histogram summarises weighted samples in constant time and space.
package histogram

import (
	"math"

	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// The buckets are the leading bits of a float: 64 to an octave, so a quantile
// is within 1.6% and adding a sample needs no logarithm or sort.
const (
	bucketShift  = 52 - 6
	buckets      = 48 << 6
	smallestBits = (1023 - 6) << 52 // of 1/64
)

type bucket struct{ weight, sum float64 }

// A Histogram holds samples that are not negative. The zero value is empty.
type Histogram struct {
	from, to uint64 // the buckets in use
	buckets  [buckets]bucket
}

// Add counts a sample weight times.
func (h *Histogram) Add(x, weight float64) {
	i := (math.Float64bits(x) - smallestBits) >> bucketShift
	if i < h.from || i >= h.to {
		i = h.widen(x)
	}
	b := &h.buckets[i]
	b.weight += weight
	b.sum += weight * x
}

// widen takes the bucket of x into use. The first and the last hold all that lies beyond them.
func (h *Histogram) widen(x float64) (i uint64) {
	i = min((math.Float64bits(fast.Max(x, math.Float64frombits(smallestBits)))-smallestBits)>>bucketShift, buckets-1)
	if h.to == 0 || i < h.from {
		h.from = i
	}
	h.to = max(h.to, i+1)
	return i
}

// Reset forgets the samples.
func (h *Histogram) Reset() {
	clear(h.buckets[h.from:h.to])
	h.from, h.to = 0, 0
}

func (h *Histogram) total() (total bucket) {
	for _, b := range h.buckets[h.from:h.to] {
		total.weight += b.weight
		total.sum += b.sum
	}
	return total
}

// Summary returns the exact mean, and replaces each of some rising shares, all
// below 1, by the mean of the bucket that holds it. Without samples all are 0.
func (h *Histogram) Summary(shares []float64) (mean float64) {
	total := h.total()
	if total.weight == 0 {
		clear(shares)
		return 0
	}
	i, below := h.from, h.buckets[h.from].weight
	for k, share := range shares {
		for below < share*total.weight {
			i++
			below += h.buckets[i].weight
		}
		shares[k] = h.buckets[i].sum / h.buckets[i].weight
	}
	return total.sum / total.weight
}

// A Bin is the share of the samples that lie from Low up to High.
type Bin struct {
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Share float64 `json:"share"`
}

// Bins divides the samples' range into no more than most bins, of about equal
// width on a logarithmic axis.
func (h *Histogram) Bins(most uint64) (bins []Bin) {
	edge := func(i uint64) float64 { return math.Float64frombits(smallestBits + i<<bucketShift) }
	width, total := (h.to-h.from+most-1)/most, h.total()
	for from := h.from; from < h.to; from += width {
		bin := Bin{Low: edge(from), High: edge(from + width)}
		for _, b := range h.buckets[from:min(from+width, h.to)] {
			bin.Share += b.weight / total.weight
		}
		bins = append(bins, bin)
	}
	return bins
}
