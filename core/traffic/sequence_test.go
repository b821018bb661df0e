package traffic

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

var seeds = flag.Uint64("seeds", 0, "search so many seeds for better orders")

// signs is what queues make of some gaps and sizes, both of mean 1: the waits at
// one server under several loads, and how the work in a stretch swings.
func signs(gaps, sizes []float64) (list []float64) {
	x := make([]float64, len(gaps))
	summarise := func() {
		slices.Sort(x)
		list = append(list, stat.Mean(x, nil), x[len(x)*95/100], x[len(x)*99/100])
	}
	for _, load := range []float64{0.25, 0.5, 0.7} {
		wait := 0.0
		for i := range x {
			x[i], wait = wait, max(wait+load*sizes[i]-gaps[i], 0)
		}
		summarise()
	}
	for _, stretch := range []int{3, 12, 48} {
		for _, withGaps := range []float64{0, 1} {
			sum := 0.0
			for i := -stretch; i < len(x); i++ {
				k := (i + stretch) % len(x)
				if sum += sizes[k] - 1 - withGaps*(gaps[k]-1); i >= 0 {
					sum -= sizes[i] - 1 - withGaps*(gaps[i]-1)
					x[i] = max(sum, 0) + 1e-9
				}
			}
			summarise()
		}
	}
	return list
}

// typical holds orders to a long run of independent draws.
type typical struct {
	tables []*gaps
	want   [][]float64
}

func newTypical(tails ...int) (y typical) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, ratio := range tails {
		var s sampler
		s.reset(Lengths{Mean: 1000, P99: 1000 * ratio})
		table := new(gaps)
		for i := range table {
			table[i] = s.tail[i] / 1000
		}
		gaps, sizes := make([]float64, 200_000), make([]float64, 200_000)
		for i := range gaps {
			gaps[i], sizes[i] = exponential()[random.IntN(quantiles)], table[random.IntN(quantiles)]
		}
		y.tables, y.want = append(y.tables, table), append(y.want, signs(gaps, sizes))
	}
	return y
}

// miss is the root mean square of the signs' relative errors, over the first requests.
func (y *typical) miss(gapOrder, sizeOrder *order, requests int) float64 {
	var errors []float64
	for k, table := range y.tables {
		gaps, sizes := make([]float64, requests), make([]float64, requests)
		for i := range gaps {
			gaps[i], sizes[i] = exponential()[gapOrder.at(i)], table[sizeOrder.at(i)]
		}
		for i, got := range signs(gaps, sizes) {
			if want := y.want[k][i]; want > 1e-3 {
				errors = append(errors, (got/want-1)*(got/want-1))
			}
		}
	}
	return math.Sqrt(stat.Mean(errors, nil))
}

// search logs the best seeds for one order, given the others.
func search(t *testing.T, name string, block int, miss func(o *order, requests int) float64) {
	best := math.Inf(1)
	for seed := range *seeds {
		var o order
		o.shuffle(seed, block)
		if first := miss(&o, BlockRequests); first < best {
			if both := first + miss(&o, 2*BlockRequests)/2; both < best {
				best = both
				t.Logf("%s: seed %d misses by %.3f, and %.3f with the second block", name, seed, first, both)
			}
		}
	}
}

func TestTheOrdersQueueAsRandomOnesDo(t *testing.T) {
	o, equal, tailed := shuffled(), newTypical(1), newTypical(3, 7)
	search(t, "gaps", BlockRequests, func(gaps *order, requests int) float64 { return equal.miss(gaps, gaps, requests) })
	search(t, "lengths", quantiles, func(sizes *order, requests int) float64 { return tailed.miss(&o.gaps, sizes, requests) })
	for name, miss := range map[string]float64{
		"gaps":    equal.miss(&o.gaps, &o.gaps, BlockRequests),
		"pauses":  equal.miss(&o.pauses, &o.pauses, BlockRequests),
		"inputs":  tailed.miss(&o.gaps, &o.inputs, BlockRequests),
		"outputs": tailed.miss(&o.gaps, &o.outputs, BlockRequests),
	} {
		if t.Logf("%s: %.3f", name, miss); miss > 0.06 {
			t.Errorf("the first block of the %s is %.0f%% from a long run", name, 100*miss)
		}
	}
}
