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
	kernels []kernel
	byAxis  [prefillAxis + 1][]*kernel
	knotsUs [countAxes][]float64 // the sum of an axis's kernels; 0 until needed
	drafter *Deployment          // nil where nothing is drafted, or n-grams are

	// The host's time to launch a step as piecewise graphs, and without any.
	graphLaunchUs, launchUs float64
}

// StepMs is the time of a step, from its start to the start of the next. It
// does not allocate.
func (d *Deployment) StepMs(s Step) float64 {
	fill := d.microbatch(&s)
	counts := d.counts(&s)
	gpuUs := d.passUs(&s, &counts)
	if d.drafter != nil {
		gpuUs += d.draftUs(&s, counts)
	}
	gpuUs += d.bubbleUs(&s, gpuUs)
	return fill * (gpuUs + d.hostUs(&s, gpuUs)) / 1000
}

// counts holds a step's count on each axis that has a single one.
type counts [countAxes]float64

func (d *Deployment) counts(s *Step) counts {
	decodeRows := s.Decodes * d.Speculation.rows()
	rows := decodeRows + s.PrefillTokens
	c := counts{tokenAxis: rows, sequenceAxis: decodeRows + s.Prefills, replicaAxis: rows + s.PeerTokens}
	c[paddedAxis] = c[replicaAxis]
	if s.Prefills+s.PeerPrefills == 0 { // Steps with prefill run outside the graphs, unpadded.
		c[paddedAxis] = fast.Max(c[replicaAxis], rows*float64(d.Parallel.DP))
	}
	return c
}

// passUs is the time of all kernels of one pass through the model.
func (d *Deployment) passUs(s *Step, c *counts) (us float64) {
	for a := range countAxes {
		if d.knotsUs[a] != nil {
			us += d.interpolateUs(a, c[a])
		}
	}
	if s.Decodes > 0 {
		us += d.sumUs(decodeAxis, s)
	}
	if s.Prefills > 0 {
		us += d.sumUs(prefillAxis, s)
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

func (d *Deployment) sumUs(a axis, s *Step) (us float64) {
	for _, k := range d.byAxis[a] {
		us += float64(k.calls) * k.callUs(s, d.WhatIf.LaunchUs)
	}
	return us
}

// The knots of a curve are the floats with three bits of mantissa, eight to an
// octave, so that finding them takes a shift.
const (
	knotShift = 52 - 3
	knots     = 28 << 3
	oneBits   = 1023 << 52
)

// between finds the knot at or below count, and how far count is towards the next.
func between(count float64) (knot uint64, share float64) {
	count = fast.Max(count, 1)
	knot = min((math.Float64bits(count)-oneBits)>>knotShift, knots-2)
	low, high := countAt(knot), countAt(knot+1)
	return knot, (count - low) / (high - low)
}

func countAt(knot uint64) float64 { return math.Float64frombits(oneBits + knot<<knotShift) }

func (d *Deployment) interpolateUs(a axis, count float64) float64 {
	knot, share := between(count)
	us := d.knotUs(a, knot)
	if share > 0 {
		us += share * (d.knotUs(a, knot+1) - us)
	}
	return us
}

func (d *Deployment) knotUs(a axis, knot uint64) float64 {
	if d.knotsUs[a][knot] == 0 {
		d.knotsUs[a][knot] = d.sumUs(a, &Step{Decodes: countAt(knot)})
	}
	return d.knotsUs[a][knot]
}

// view is the step as a kernel is given it.
func (k *kernel) view(s Step, c *counts) Step {
	if k.axis < countAxes {
		return Step{Decodes: c[k.axis]}
	}
	return s
}

// call describes one call of a kernel with the time that [Deployment.StepMs] gives it.
func (d *Deployment) call(k *kernel, s Step, c *counts) mfu.Point {
	p := k.call(k.view(s, c), d.WhatIf.LaunchUs)
	if k.axis >= countAxes {
		return p
	}
	knot, share := between(c[k.axis])
	atUs := func(knot uint64) float64 { return k.callUs(&Step{Decodes: countAt(knot)}, d.WhatIf.LaunchUs) }
	timeUs := (1-share)*atUs(knot) + share*atUs(knot+1)
	if timeUs < p.FloorUs { // The bytes of touched experts bend between knots, so they are interpolated too.
		less := timeUs / p.FloorUs
		p.Bytes, p.BandwidthGBps, p.FloorUs = less*p.Bytes, less*p.BandwidthGBps, timeUs
	}
	return retimed(p, timeUs)
}
