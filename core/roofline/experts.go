package roofline

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

func (c *compiler) addExperts(g model.Group) {
	e, o := g.Experts, &c.Overheads
	op := mfu.Op{
		Family: mfu.MoE, Hidden: e.Hidden, Inter: e.Width, Experts: e.Count, TopK: e.TopK,
		EP: c.Parallel.EP, Ungated: !e.Gated,
	}
	for _, x := range c.matrices(g) {
		if x.Module == model.ExpertsModule {
			op.DType, op.Compute = x.Precision, c.arithmetic(x.Precision)
		}
	}
	if op.DType == gpu.MXFP4 && c.onBlackwell() {
		op.Compute = gpu.FP8 // Engines quantise the tokens to MXFP8 there.
	}
	if c.exchangesTokens() {
		op.Family = mfu.WideMoE
	}
	small, large := c.expertScales(op)
	tuning := c.matrixTuning(op, o[small], o[large], float64(e.Count)/float64(e.TopK))
	tuning.savedUs = -o[engine.RoutingUs]
	c.add(kernel{
		name: "Routed experts", part: ExpertPart, calls: g.Layers, launchUs: o[engine.ExpertLaunchUs], op: op, axis: c.expertAxis(),
		curve: c.routed(op), tuning: tuning,
	})
	c.addDispatch(op, g.Layers)
	if g.MLP != nil {
		c.addSmall(g.Layers, 3*c.Model.Hidden) // adds the shared experts' output
	}
}

// expertScales are those for few tokens and for many.
func (c *compiler) expertScales(op mfu.Op) (small, large engine.Overhead) {
	switch {
	case op.Family == mfu.WideMoE && op.Compute == gpu.NVFP4:
		return engine.WideFP4Scale, engine.WideFP4Scale
	case op.Family == mfu.WideMoE:
		return engine.SmallWideScale, engine.LargeWideScale
	case op.DType == gpu.MXFP4 && c.gpu.ComputeCapability == gpu.Hopper:
		return engine.SmallMoEScale, engine.MXFP4MoEScale
	case op.DType == gpu.FP8Block:
		return engine.BlockMoEScale, engine.LargeMoEScale
	default:
		return engine.SmallMoEScale, engine.LargeMoEScale
	}
}

// evenExperts is the size up to which training keeps a layer's experts evenly
// used. Finer experts specialise, so the tokens of one workload favour some.
const evenExperts = 8

// routed is the busiest GPU's share of an expert layer under real routing.
type routed struct {
	own *mfu.Curve // of one GPU under an even load

	bytesPerUs float64
	novelty    float64 // n tokens touch as many experts as n to this power would by chance
	missed     float64 // the share of the experts that one token does not choose
	local      float64 // on one GPU
	extreme    float64 // the highest of the GPUs' draws, in standard deviations over the mean
	imbalance  float64 // the busiest GPU's tokens over the mean
}

func (c *compiler) routed(op mfu.Op) *routed {
	experts, sets := float64(op.Experts), float64(op.EP)
	r := &routed{novelty: math.Pow(max(experts/evenExperts, 1), -c.Overheads[engine.RoutingSkew]), local: experts / sets}
	r.missed = 1 - float64(op.TopK)/experts
	r.extreme = 0.8 * math.Sqrt(2*math.Log(sets)) // close to the mean maximum of 2 to 128 normal draws
	r.imbalance = 1 + c.Overheads[engine.ExpertImbalance]*r.extreme/math.Sqrt(r.local)
	r.bytesPerUs = 1e3 * c.gpu.BandwidthGBps
	op.Balanced = op.EP > 1
	r.own = c.table(op)
	return r
}

func (r *routed) At(tokens, _ float64) mfu.Point {
	share := 1 - math.Pow(r.missed, math.Pow(max(tokens, 1), r.novelty))
	touched := min(max(r.local*share+r.extreme*math.Sqrt(r.local*share*max(1-share, 0)), 1), r.local)
	tokens *= r.imbalance
	p := r.own.At(tokens, 0)
	computeUs := p.MFU * p.TimeUs
	memoryUs := p.Bytes / r.bytesPerUs
	read := touched / r.own.Touched(tokens)
	p.TimeUs = r.own.TimeTouchingUs(tokens, touched)
	p.Bytes, p.FloorUs = read*p.Bytes, max(computeUs, read*memoryUs)
	p.TimeUs = max(p.TimeUs, p.FloorUs)
	p.MFU, p.BandwidthGBps = computeUs/p.TimeUs, p.Bytes/p.TimeUs/1e3
	return p
}
