package mfu

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/ridgepoint/ridgepoint/internal/fast"
)

const (
	// maxExcess is how much faster than the work time may grow between
	// neighbours. It is a little under the 5% that the package promises.
	maxExcess = 0.048
	// lengthStep is the distance between neighbouring lengths; for sizes it is 1.
	lengthStep = 64
)

// logSizes saves each new curve a logarithm for every knot.
var logSizes = sync.OnceValue(func() map[Family][]float64 {
	logs := map[Family][]float64{}
	for name, spec := range families {
		logs[name] = log2s(spec.sizes)
	}
	return logs
})

// newCurve evaluates a model at its family's knots and makes the knots obey the
// rules. The rules are linear inequalities, so interpolation keeps them.
func newCurve(m model, k kernel) *Curve {
	spec := families[k.Family]
	c := &Curve{kernel: k, formula: m.formula, origin: m.origin, tables: m.tables, sizes: spec.sizes}
	lengths := make([]float64, len(spec.lengths))
	c.spans = make([]float64, len(spec.lengths))
	for j, length := range spec.lengths {
		lengths[j], c.spans[j] = k.effectiveLength(length), k.span(length)
	}

	times := make([]float64, len(c.sizes)*len(lengths))
	logLengths, places := log2s(lengths), make([]float64, len(c.sizes))
	for _, correction := range m.corrections {
		copy(places, logSizes()[k.Family])
		floats.AddConst(math.Log2(correction.layout.sizeFactor(&k)), places)
		correction.AddPlane(times, correction.layout.shapePlace(&k), places, logLengths)
	}
	for i, size := range c.sizes {
		for j, length := range lengths {
			t := &times[i*len(lengths)+j]
			*t = math.Exp(*t)*m.formula.timeUs(&c.kernel, size, length) + k.betweenNodesUs(size)
		}
	}
	makeRising(times, len(lengths))
	c.timesUs = times
	spec.limitGrowth(c, growths(c.sizes, c.sizes, 1), growths(c.spans, lengths, lengthStep))
	smallest := c.At(1, 1)
	c.launchUs = smallest.TimeUs - smallest.FloorUs
	return c
}

// makeRising replaces a table, whose rows are width long, by the mean of the
// nearest tables above and below it that rise along both axes.
func makeRising(times []float64, width int) {
	below := slices.Clone(times)
	for i := range times {
		mirror := len(times) - 1 - i
		if i%width > 0 {
			times[i], below[mirror] = fast.Max(times[i], times[i-1]), fast.Min(below[mirror], below[mirror+1])
		}
		if i >= width {
			times[i], below[mirror] = fast.Max(times[i], times[i-width]), fast.Min(below[mirror], below[mirror+width])
		}
	}
	floats.Add(times, below)
	floats.Scale(0.5, times)
}

// growths gives the most that time may grow from each knot to the next.
func growths(work, knots []float64, step float64) []float64 {
	most := make([]float64, len(knots)-1)
	for i := range most {
		most[i] = work[i+1]/work[i] + maxExcess*(knots[i+1]-knots[i])/step
	}
	return most
}

// raiseBeforeSteps limits growth by raising the knots before a steep rise, so
// that the times of large calls, which matter most, stay as they are.
func raiseBeforeSteps(c *Curve, bySize, byLength []float64) {
	width := len(c.spans)
	for at, t := range slices.Backward(c.timesUs) {
		if i := at / width; i < len(bySize) {
			t = fast.Max(t, c.timesUs[at+width]/bySize[i])
		}
		if j := at % width; j < len(byLength) {
			t = fast.Max(t, c.timesUs[at+1]/byLength[j])
		}
		c.timesUs[at] = t
	}
}
