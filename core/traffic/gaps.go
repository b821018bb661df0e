package traffic

import (
	"math"
	"sync"
)

// gaps holds the equally likely values, in rising order, of a distribution with mean 1.
type gaps [quantiles]float64

// exponential is the mean of each quantile's slice of the exponential distribution.
var exponential = sync.OnceValue(func() *gaps {
	// The mean of the top share p, times p.
	top := func(p float64) float64 { return p * (1 - math.Log(max(p, math.SmallestNonzeroFloat64))) }
	var g gaps
	for i := range g {
		g[i] = quantiles * (top(1-float64(i)/quantiles) - top(1-float64(i+1)/quantiles))
	}
	return &g
})

// gamma is the same for a gamma distribution. It sums the density over a grid
// that is even in the logarithm, where it is smooth for every shape.
func gamma(shape float64) *gaps {
	const cells = 4096
	low, high := -8/math.Sqrt(shape)-8/shape, math.Log(1+8/math.Sqrt(shape)+8/shape)
	// With a small shape most gaps are next to nothing. They share the first cell.
	low = max(low, -30)
	width := (high - low) / cells
	var weight [cells]float64
	total := 0.0
	for i := range weight {
		logGap := low + (float64(i)+0.5)*width
		weight[i] = width * math.Exp(shape*(logGap-math.Exp(logGap)+1))
		if i == 0 {
			weight[i] += weight[i] / width / shape
		}
		total += weight[i]
	}
	var g gaps
	position, sum := 0.0, 0.0 // in quantiles
	for i, w := range weight {
		gap, end := math.Exp(low+(float64(i)+0.5)*width), min(position+quantiles*w/total, quantiles)
		for position < end {
			next := min(math.Floor(position)+1, end)
			g[int(position)] += gap * (next - position)
			sum += gap * (next - position)
			position = next
		}
	}
	for i := range g {
		g[i] *= quantiles / sum
	}
	return &g
}
