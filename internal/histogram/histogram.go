// Package histogram summarises weighted samples in constant time and space.
package histogram

import (
	"math"

	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// The buckets are the leading bits of a float: 64 to an octave, so a quantile
// is within 1.6% and adding a sample needs no logarithm or sort.
const (
	bucketShift = 52 - 6
	buckets     = 48 << 6
	smallest    = 1.0 / 64
)

type bucket struct{ weight, sum float64 }

// A Histogram holds positive samples. The zero value is empty.
type Histogram struct {
	total    bucket
	from, to int // the buckets in use
	buckets  [buckets]bucket
}

// Add counts a sample weight times.
func (h *Histogram) Add(x, weight float64) {
	octaves := math.Float64bits(fast.Max(x, smallest)) - math.Float64bits(smallest)
	i := int(min(octaves>>bucketShift, buckets-1))
	if h.to == 0 || i < h.from {
		h.from = i
	}
	h.to = max(h.to, i+1)
	h.buckets[i].weight += weight
	h.buckets[i].sum += weight * x
	h.total.weight += weight
	h.total.sum += weight * x
}

// Reset forgets the samples.
func (h *Histogram) Reset() {
	clear(h.buckets[h.from:h.to])
	h.total, h.from, h.to = bucket{}, 0, 0
}

// Mean is exact, and 0 without samples.
func (h *Histogram) Mean() float64 {
	if h.total.weight == 0 {
		return 0
	}
	return h.total.sum / h.total.weight
}

// Quantiles replaces each of some rising shares, all below 1, by the mean of
// the bucket that holds it, or by 0 without samples.
func (h *Histogram) Quantiles(shares []float64) {
	if h.total.weight == 0 {
		clear(shares)
		return
	}
	i, below := h.from, h.buckets[h.from].weight
	for k, share := range shares {
		for below < share*h.total.weight {
			i++
			below += h.buckets[i].weight
		}
		shares[k] = h.buckets[i].sum / h.buckets[i].weight
	}
}

// A Bin is the share of the samples that lie from Low up to High.
type Bin struct {
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Share float64 `json:"share"`
}

// Bins divides the samples' range into no more than most bins, of about equal
// width on a logarithmic axis.
func (h *Histogram) Bins(most int) (bins []Bin) {
	edge := func(i int) float64 { return math.Float64frombits(math.Float64bits(smallest) + uint64(i)<<bucketShift) }
	width := (h.to - h.from + most - 1) / most
	for from := h.from; from < h.to; from += width {
		bin := Bin{Low: edge(from), High: edge(from + width)}
		for _, b := range h.buckets[from:min(from+width, h.to)] {
			bin.Share += b.weight / h.total.weight
		}
		bins = append(bins, bin)
	}
	return bins
}
