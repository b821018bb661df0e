package roofline

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// A Deployment times steps. It fills its curves as they are used, so it is not
// safe for concurrent use.
type Deployment struct {
	Spec
	kernels      []kernel
	mixers       []*kernel // those of the decode axis, and from firstPrefill on those of the prefill axis
	firstPrefill int
	sums         []axisSum // of the other axes that have any
	host         host
	drafter      *Deployment // nil where nothing is drafted, or n-grams are

	step Step // the one being timed; on the stack it would escape
}

// An axisSum is the time of the kernels that depend on one count, at its knots.
type axisSum struct {
	axis    axis
	knotsUs *[knots]float64 // 0 until needed
}

func (d *Deployment) setKernels(kernels []kernel) {
	d.kernels = kernels
	var summed [countAxes]bool
	var prefills []*kernel
	for i := range kernels {
		switch k := &kernels[i]; {
		case k.axis == decodeAxis:
			d.mixers = append(d.mixers, k)
		case k.axis == prefillAxis:
			prefills = append(prefills, k)
		case !summed[k.axis]:
			d.sums, summed[k.axis] = append(d.sums, axisSum{k.axis, new([knots]float64)}), true
		}
	}
	d.firstPrefill, d.mixers = len(d.mixers), append(d.mixers, prefills...)
}

// StepMs is the time of a step, from its start to the start of the next. It
// does not allocate.
func (d *Deployment) StepMs(step Step) float64 {
	d.step = step
	s, fill := &d.step, 1.0
	if d.Parallel.PP > 1 {
		fill = d.microbatch(s)
	}
	var c counts
	d.count(s, &c)
	gpuUs := d.passUs(s, &c)
	if d.drafter != nil {
		gpuUs += d.draftUs(s, c)
	}
	gpuUs += d.bubbleUs(s, gpuUs)
	return fill * (gpuUs + d.host.exposedUs(s, gpuUs)) / 1000
}

// counts holds a step's count on each axis that has a single one.
type counts [countAxes]float64

func (d *Deployment) count(s *Step, c *counts) {
	decodeRows := s.Decodes * d.Speculation.rows()
	rows := decodeRows + s.PrefillTokens
	c[tokenAxis], c[sequenceAxis], c[replicaAxis], c[paddedAxis] = rows, decodeRows+s.Prefills, rows+s.PeerTokens, rows+s.PeerTokens
	if s.Prefills+s.PeerPrefills == 0 { // Steps with prefill run outside the graphs, unpadded.
		c[paddedAxis] = fast.Max(c[replicaAxis], rows*float64(d.Parallel.DP))
	}
}

// passUs is the time of all kernels of one pass through the model.
func (d *Deployment) passUs(s *Step, c *counts) (us float64) {
	for _, sum := range d.sums {
		knot, share := between(c[sum.axis])
		lowUs, highUs := sum.knotsUs[knot], sum.knotsUs[knot+1]
		if lowUs*highUs == 0 {
			lowUs, highUs = d.fill(sum, knot, share)
		}
		us += lowUs + share*(highUs-lowUs)
	}
	// Those of decode come first, and each kind runs only in a step that has its work.
	from, to := d.firstPrefill, d.firstPrefill
	if s.Decodes > 0 {
		from = 0
	}
	if s.Prefills > 0 {
		to = len(d.mixers)
	}
	for _, k := range d.mixers[from:to] {
		size, length := k.work(s)
		us += float64(k.calls) * k.callUs(size, length, d.WhatIf.LaunchUs)
	}
	return us
}

// microbatch makes s what one pass through a pipeline carries. The stages work on
// different microbatches at once, so a step takes as long as one pass, and fill
// times that if the pipeline was empty.
func (d *Deployment) microbatch(s *Step) (fill float64) {
	stages := float64(d.Parallel.PP)
	if stages == 1 {
		return 1
	}
	chunks, tokens := ways(s.PrefillTokens/float64(d.MaxBatchTokens), stages), s.Tokens()
	s.Decodes /= ways(s.Decodes, stages)
	s.Prefills /= ways(s.Prefills, chunks)
	s.PrefillTokens /= chunks
	if s.PeerTokens > 0 {
		s.PeerTokens *= s.Tokens() / tokens
	}
	if s.Cold {
		return 1 + (chunks-1)/stages
	}
	return 1
}

// bubbleUs is the time that a pass waits between stages, since microbatches with
// prompts differ in length. The first after a pause has none ahead of it.
func (d *Deployment) bubbleUs(s *Step, gpuUs float64) float64 {
	if d.Parallel.PP == 1 || s.Prefills == 0 || s.Cold {
		return 0
	}
	return gpuUs * d.Overheads[engine.PipelineBubble] * (1 - 1/float64(d.Parallel.PP))
}

// ways is into how many parts, up to most, so many things can be split.
func ways(things, most float64) float64 { return fast.Min(fast.Max(things, 1), most) }

// The knots of a curve are the floats with three bits of mantissa, eight to an
// octave, so that finding them takes a shift. They reach far past any step's tokens.
const (
	knotShift = 52 - 3
	knots     = 36 << 3
	oneBits   = 1023 << 52
)

// between finds the knot at or below count, and how far count is towards the next.
func between(count float64) (knot uint64, share float64) {
	bits := min(math.Float64bits(fast.Max(1, count))-oneBits, (knots-2)<<knotShift)
	return bits >> knotShift, float64(int64(bits%(1<<knotShift))) / (1 << knotShift)
}

func countAt(knot uint64) float64 { return math.Float64frombits(oneBits + knot<<knotShift) }

// fill times the knots on either side of a count, as far as they matter and are not known.
func (d *Deployment) fill(sum axisSum, low uint64, share float64) (lowUs, highUs float64) {
	for knot := low; knot <= low+uint64(math.Ceil(share)); knot++ {
		if sum.knotsUs[knot] > 0 {
			continue
		}
		for i := range d.kernels {
			if k := &d.kernels[i]; k.axis == sum.axis {
				sum.knotsUs[knot] += float64(k.calls) * d.knotUs(k, knot)
			}
		}
	}
	return sum.knotsUs[low], sum.knotsUs[low+1]
}

func (d *Deployment) knotUs(k *kernel, knot uint64) float64 {
	return k.callUs(k.unit*countAt(knot), 0, d.WhatIf.LaunchUs)
}

// call describes one call of a kernel with the time that [Deployment.StepMs] gives it.
func (d *Deployment) call(k *kernel, s *Step, c *counts) mfu.Point {
	size, length := k.arguments(s, c)
	p := k.call(size, length, d.WhatIf.LaunchUs)
	if k.axis >= countAxes {
		return p
	}
	knot, share := between(c[k.axis])
	timeUs := (1-share)*d.knotUs(k, knot) + share*d.knotUs(k, knot+1)
	if timeUs < p.FloorUs { // The bytes of touched experts bend between knots, so they are interpolated too.
		less := timeUs / p.FloorUs
		p.Bytes, p.BandwidthGBps, p.FloorUs = less*p.Bytes, less*p.BandwidthGBps, timeUs
	}
	return retimed(p, timeUs)
}
