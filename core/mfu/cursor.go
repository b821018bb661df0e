package mfu

import (
	"math"

	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// A Cursor times calls on one curve. It remembers the knots around the last call,
// since the next is usually like it. It is not safe for concurrent use.
type Cursor struct {
	curve        *Curve
	size, span   segment
	cornersUs    [2][2]float64 // by size, then by span
	flops, bytes float64       // of the last call
}

// Cursor starts a new one.
func (c *Curve) Cursor() *Cursor { return &Cursor{curve: c} }

// Times is the time and the roofline of [Curve.At], for a positive size.
func (c *Cursor) Times(size, length float64) (timeUs, floorUs float64) {
	k := &c.curve.kernel
	size, length = fast.Max(size, 1), k.effectiveLength(length)
	span := k.span(length)
	if !c.size.holds(size) || !c.span.holds(span) {
		c.move(size, span)
	}
	lowSize, highSize := c.size.weights(size)
	lowSpan, highSpan := c.span.weights(span)
	t := &c.cornersUs
	timeUs = lowSize*(lowSpan*t[0][0]+highSpan*t[0][1]) + highSize*(lowSpan*t[1][0]+highSpan*t[1][1])
	c.flops, c.bytes = c.curve.formula.work(k, size, length)
	floorUs = k.rooflineUs(c.flops, c.bytes)
	return fast.Max(timeUs, floorUs), floorUs
}

func (c *Cursor) move(size, span float64) {
	if !c.size.holds(size) {
		c.size.find(c.curve.sizes, size)
	}
	if !c.span.holds(span) {
		c.span.find(c.curve.spans, span)
	}
	width, t := len(c.curve.spans), &c.cornersUs
	near, far := c.curve.timesUs[c.size.low*width:], c.curve.timesUs[c.size.high*width:]
	t[0][0], t[0][1], t[1][0], t[1][1] = near[c.span.low], near[c.span.high], far[c.span.low], far[c.span.high]
}

// A segment is the stretch of an axis between two knots, over which time is linear.
type segment struct {
	from, to  float64
	low, high int // the knots

	origin, slope float64 // of the high knot's weight
	lowWeight     float64 // where the high knot has none
}

func (s *segment) holds(x float64) bool { return s.from <= x && x < s.to }

func (s *segment) weights(x float64) (low, high float64) {
	high = (x - s.origin) * s.slope
	return s.lowWeight * (1 - high), high
}

// find moves to x. Below the first knot, or with only one, time is constant;
// above the last it is proportional to x.
func (s *segment) find(knots []float64, x float64) {
	low, high := 0, len(knots)-1
	switch {
	case high == 0:
		s.from, s.to, s.origin, s.slope, s.lowWeight = 0, math.Inf(1), 0, 0, 1
	case x < knots[0]:
		s.from, s.to, s.origin, s.slope, s.lowWeight = 0, knots[0], 0, 0, 1
	case x >= knots[high]:
		s.from, s.to, s.origin, s.slope, s.lowWeight = knots[high], math.Inf(1), 0, 1/knots[high], 0
	default:
		for high-low > 1 {
			if middle := (low + high) >> 1; knots[middle] <= x {
				low = middle
			} else {
				high = middle
			}
		}
		s.from, s.to, s.origin, s.slope, s.lowWeight = knots[low], knots[high], knots[low], 1/(knots[high]-knots[low]), 1
	}
	s.low, s.high = low, high
}
