package calibrate

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ridgepoint/ridgepoint/calc"
)

// Lengths sums up the prompts or the answers of some requests, in tokens. Zero is unknown.
type Lengths struct{ Mean, StdDev, P99 float64 }

// spread is that of uniform lengths with the same variance.
func (l Lengths) spread() float64 { return min(math.Sqrt(3)*l.StdDev/l.Mean, 1) }

// hasTail reports whether the longest lie well beyond those of uniform lengths.
func (l Lengths) hasTail() bool {
	const margin = 1.15
	if l.StdDev == 0 {
		return l.P99 > margin*2*l.Mean
	}
	return l.P99 > margin*(1+l.spread())*l.Mean
}

// LengthChanges states lengths as a scenario does: each mean, each long tail, and the spread of the rest.
func LengthChanges(input, output Lengths) (changes []calc.Change) {
	spread := 0.0
	for _, side := range []struct {
		name string
		Lengths
	}{{"input", input}, {"output", output}} {
		switch {
		case !(side.Mean > 0):
			continue
		case side.hasTail():
			changes = append(changes, number(side.name+"_p99", math.Round(side.P99)))
		case side.StdDev > 0 || side.P99 == side.Mean:
			spread = side.spread()
		case side.P99 > side.Mean:
			spread = min(side.P99/side.Mean-1, 1)
		}
		changes = append(changes, number(side.name+"_tokens", max(math.Round(side.Mean), 1)))
	}
	// The answers decide, since users drift apart by their spread.
	if spread = math.Round(1000*spread) / 1000; spread > 0 {
		changes = append(changes, number("length_spread", spread))
	}
	return changes
}

// summariseLengths turns an array of lengths into an object of their statistics, from an even sample.
func summariseLengths(array []byte) string {
	const mostSampled = 20_000
	stride := (bytes.Count(array, []byte(","))/mostSampled + 1) | 1
	var lengths []float64
	var sum, squares float64
	i := 0
	for text := range bytes.SplitSeq(bytes.Trim(array, "[]"), []byte(",")) {
		if i++; i%stride != 0 {
			continue
		}
		if length, err := strconv.ParseUint(string(bytes.TrimSpace(text)), 10, 32); err == nil {
			x := float64(length)
			lengths, sum, squares = append(lengths, x), sum+x, squares+x*x
		}
	}
	if len(lengths) == 0 {
		return "null"
	}
	slices.Sort(lengths)
	n := float64(len(lengths))
	return fmt.Sprintf(`{"std":%g,"p99":%g}`, math.Sqrt(max(squares/n-sum/n*sum/n, 0)), lengths[int(math.Round(0.99*(n-1)))])
}

func number(field string, value float64) calc.Change {
	if value == math.Trunc(value) {
		return calc.Change{Field: field, Value: strconv.FormatFloat(value, 'f', 0, 64)}
	}
	return calc.Change{Field: field, Value: strconv.FormatFloat(value, 'g', 6, 64)}
}
