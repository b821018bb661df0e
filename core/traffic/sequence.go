package traffic

import (
	"math"
	"math/rand/v2"
	"sync"
)

// quantiles is how many equally likely values stand for a distribution.
const quantiles = 256

// BlockRequests is the stretch of a [Generator]'s requests over which the rate,
// the means and the tails are exactly the stated ones.
const BlockRequests = 4 * quantiles

// An order is a sequence of quantiles. A low-discrepancy one would smooth away
// the runs of short gaps and long prompts that make queues, so it is shuffled.
type order [8 * BlockRequests]uint8

func (o *order) at(i int) uint8 { return o[i&(len(o)-1)] }

// shuffle gives each quantile equally often in every block of so many terms.
func (o *order) shuffle(seed uint64, block int) {
	random := rand.New(rand.NewPCG(seed, 1)) //nolint:gosec // The sequence must repeat.
	for i := range o {
		j := i - random.IntN(i%block+1)
		o[i], o[j] = o[j], uint8(i%quantiles)
	}
}

// orders has one for each thing that is drawn, so that they are independent.
type orders struct{ inputs, outputs, gaps, pauses order }

// A replay reports on the first block or two, so those must be typical ones. The
// seeds are the best of a search for that; see TestTheOrdersQueueAsRandomOnesDo.
const gapSeed, inputSeed, outputSeed, pauseSeed = 663, 5950, 4055, 2247

var shuffled = sync.OnceValue(func() *orders {
	o := new(orders)
	o.inputs.shuffle(inputSeed, quantiles)
	o.outputs.shuffle(outputSeed, quantiles)
	// A longer block lets the number of requests under way swing as it really does.
	o.gaps.shuffle(gapSeed, BlockRequests)
	o.pauses.shuffle(pauseSeed, BlockRequests)
	return o
})

// The R2 low-discrepancy sequence steps by the inverse powers of the plastic
// number, which covers the square of input and output lengths evenly. The
// third stride is unlike both.
const (
	inputStride  = 0.7548776662466927
	outputStride = 0.5698402909980532
	turnStride   = math.Sqrt2 - 1
)

// evenly is the i-th term of a low-discrepancy sequence between 0 and 1.
func evenly(stride float64, i int) float64 {
	x := 0.5 + stride*float64(i)
	return x - math.Floor(x)
}
