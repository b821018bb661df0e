package roofline

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// hostUs is the time in which the GPU waits for the engine.
func (d *Deployment) hostUs(s *Step, gpuUs float64) float64 {
	o, e := &d.Overheads, &d.Engine
	us := 1000 * o[e.StepCost]
	if e.StepCost == engine.V0StepMs {
		us += o[engine.V0RankUs] * float64(d.Parallel.TP-1)
	}
	overlapping := e.SequenceCost != engine.SyncSequenceUs // by design, whatever this worker does
	if overlapping && !e.Async {
		us += 1000 * o[engine.UnoverlappedStepMs]
	}
	if s.Decodes > 0 {
		us += o[engine.DraftStepUs] * float64(d.Speculation.DraftTokens)
	}
	us *= d.Scales.Step
	if s.Cold {
		us += 1000 * o[engine.WakeMs]
	}
	if d.Parallel.TP > 1 || d.Parallel.PP > 1 { // One GPU runs in the scheduler's own process.
		us += o[engine.AdmitUs] * s.Prefills * d.Scales.Sequence
	}
	sequencesUs := o[e.SequenceCost] * s.Sequences() * d.Scales.Sequence
	if d.StreamInterval > 0 {
		us += o[engine.StreamingUs] * s.Sequences() / float64(d.StreamInterval) * d.Scales.Sequence
	}
	if overlapping {
		us += o[engine.SequenceUs] * s.Sequences() * d.Scales.Sequence
	}
	if e.Async {
		// The host works on the next step meanwhile, and shows only if it is the slower.
		return us + exposedUs(sequencesUs+d.launchingUs(s), gpuUs)
	}
	return us + sequencesUs + exposedUs(d.launchingUs(s), gpuUs)
}

// exposedUs is what the host's work adds to the GPU's when the two run side by
// side. Both vary from layer to layer, so together they take a 4-norm, a little
// more than the slower.
func exposedUs(hostUs, gpuUs float64) float64 {
	host, gpu := hostUs*hostUs, gpuUs*gpuUs
	return math.Sqrt(math.Sqrt(host*host+gpu*gpu)) - gpuUs
}

// launchingUs is the host's time to launch a step's kernels, which the GPU can
// outrun. Only pure decode runs as one graph, and only if no rank has a prompt.
func (d *Deployment) launchingUs(s *Step) float64 {
	if s.Prefills+s.PeerPrefills == 0 {
		return 0
	}
	ungraphed := 1.0
	if limit := float64(d.Engine.GraphTokens); limit > 0 {
		// Real steps vary in size, so the share that is too large for a graph is a ramp.
		ungraphed = fast.Min(fast.Max(2*(s.Tokens()/limit-0.75), 0), 1)
	}
	return d.graphLaunchUs + ungraphed*(d.launchUs-d.graphLaunchUs)
}

// launchTimesUs is the host's time to launch a step with prefill as piecewise graphs, and without any.
func (c *compiler) launchTimesUs(layers int) (graphedUs, eagerUs float64) {
	o := &c.Overheads
	graphedUs = float64(layers) * o[engine.PiecewiseLayerUs]
	for i := range c.kernels {
		k := &c.kernels[i]
		if k.axis == decodeAxis {
			continue // One kernel serves the decodes too.
		}
		eagerUs += float64(k.calls) * (o[c.Engine.LaunchCost] + k.launchUs)
		if k.axis == prefillAxis { // The graphs' pieces lie between these.
			graphedUs += float64(k.calls) * k.launchUs
		}
	}
	scale := c.Scales.Launch
	if c.gpu.Vendor == gpu.AMD {
		scale *= o[engine.AMDLaunchScale]
	}
	return scale * graphedUs, scale * eagerUs
}
