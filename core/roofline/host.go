package roofline

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// A host is the engine's work around the kernels of a step.
type host struct {
	// The GPU waits for these: in every step, one that decodes, one after a pause,
	// for each prompt and for each sequence.
	stepUs, decodeUs, wakeUs, promptUs, sequenceUs float64
	// This is done for each sequence while the GPU works on the step before.
	hiddenSequenceUs float64

	// The time to launch a step with prefill as piecewise graphs, and without any.
	graphedUs, eagerUs float64
	graphTokens        float64 // the most that such graphs take; 0 if there are none
}

func (c *compiler) host(layers int) host {
	o, e, scales := &c.Overheads, &c.Engine, &c.Scales
	h := host{
		stepUs: 1000 * o[e.StepCost], decodeUs: o[engine.DraftStepUs] * float64(c.Speculation.DraftTokens) * scales.Step,
		wakeUs: 1000 * o[engine.WakeMs], graphTokens: float64(e.GraphTokens),
	}
	if e.StepCost == engine.V0StepMs {
		h.stepUs += o[engine.V0RankUs] * float64(c.Parallel.TP-1)
	}
	if c.Parallel.TP > 1 || c.Parallel.PP > 1 { // One GPU runs in the scheduler's own process.
		h.promptUs = o[engine.AdmitUs] * scales.Sequence
	}
	if c.StreamInterval > 0 {
		h.sequenceUs = o[engine.StreamingUs] / float64(c.StreamInterval)
	}
	if e.SequenceCost != engine.SyncSequenceUs { // It overlaps by design, whatever this worker does.
		if h.sequenceUs += o[engine.SequenceUs]; !e.Async {
			h.stepUs += 1000 * o[engine.UnoverlappedStepMs]
		}
	}
	if e.Async {
		h.hiddenSequenceUs = o[e.SequenceCost] * scales.Sequence
	} else {
		h.sequenceUs += o[e.SequenceCost]
	}
	h.stepUs *= scales.Step
	h.sequenceUs *= scales.Sequence
	h.graphedUs, h.eagerUs = c.launchTimesUs(layers)
	return h
}

// exposedUs is the time in which the GPU waits for the engine.
func (h *host) exposedUs(s *Step, gpuUs float64) float64 {
	us, besideUs := h.stepUs+h.promptUs*s.Prefills+h.sequenceUs*s.Sequences(), h.hiddenSequenceUs*s.Sequences()
	if s.Decodes > 0 {
		us += h.decodeUs
	}
	if s.Cold {
		us += h.wakeUs
	}
	if s.Prefills+s.PeerPrefills > 0 { // Only pure decode runs as one graph, and only if no rank has a prompt.
		besideUs += h.launchingUs(s)
	}
	// The host's work and the GPU's both vary from layer to layer, so side by side
	// they take a 4-norm, a little more than the slower.
	host, gpu := besideUs*besideUs, gpuUs*gpuUs
	return us + math.Sqrt(math.Sqrt(host*host+gpu*gpu)) - gpuUs
}

// launchingUs is the time to launch the kernels of a step with prefill, which the GPU can outrun.
func (h *host) launchingUs(s *Step) float64 {
	if h.graphTokens == 0 {
		return h.eagerUs
	}
	// Real steps vary in size, so the share that is too large for a graph is a ramp.
	ungraphed := fast.Min(fast.Max(2*(s.Tokens()/h.graphTokens-0.75), 0), 1)
	return h.graphedUs + ungraphed*(h.eagerUs-h.graphedUs)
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
