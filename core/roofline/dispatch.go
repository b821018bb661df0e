package roofline

import (
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// expertAxis counts the tokens of an expert layer, which all attention ranks share.
func (c *compiler) expertAxis() axis {
	if c.Parallel.DP > 1 {
		return replicaAxis
	}
	return tokenAxis
}

// exchangesTokens reports whether an all-to-all takes tokens only to the GPUs of their experts.
func (c *compiler) exchangesTokens() bool {
	ranks := c.Parallel.StageGPUs()
	// Within a host of Hopper GPUs, TensorRT-LLM gathers.
	gathers := c.gpu.Link == gpu.PCIe || (c.Engine.VendorKernels && c.gpu.ComputeCapability < gpu.Blackwell && ranks <= c.gpu.DomainGPUs)
	return c.Parallel.DP > 1 && c.Parallel.EP == ranks && !gathers
}

// addDispatch takes each attention rank's tokens to their experts and back.
func (c *compiler) addDispatch(experts mfu.Op, layers int) {
	ranks := c.Parallel.StageGPUs()
	switch {
	case c.Parallel.DP <= 1: // Every GPU has every token, and the block's all-reduce adds the results.
	case !c.exchangesTokens():
		// A gather and a scatter are the two halves of an all-reduce.
		c.add(kernel{
			name: "Gather and scatter tokens", part: DispatchPart, calls: layers, axis: paddedAxis, tuning: c.allReduceTuning(),
			op: mfu.Op{Family: mfu.AllReduce, GPUs: ranks}, unit: float64(experts.Hidden * activationBytes),
		})
	default:
		tuning := scaled(c.Overheads[engine.DispatchScale] * c.Scales.Network)
		if ranks > c.gpu.DomainGPUs {
			tuning.savedUs = -c.Overheads[engine.NetworkDispatchUs]
		}
		c.add(kernel{
			name: "Dispatch and combine", part: DispatchPart, calls: layers, curve: c.allToAll(experts, ranks),
			tuning: tuning, unit: 1 / float64(c.Parallel.TP), // The GPUs of a rank each send a share of its tokens.
		})
	}
}

// allToAll times a dispatch and its combine on the faster of the engine's back
// ends, since engines choose one for decode and another for prefill.
type allToAll [2]struct{ dispatch, combine *mfu.Curve }

func (c *compiler) allToAll(experts mfu.Op, ranks int) (a allToAll) {
	backends := [...]mfu.Backend{mfu.LowLatency, mfu.HighThroughput}
	if c.Engine.VendorKernels && ranks <= c.gpu.DomainGPUs {
		backends = [...]mfu.Backend{mfu.TwoSided, mfu.OneSided}
	}
	sent := gpu.BF16 // Tokens travel in the precision that their experts multiply in.
	if bytes := experts.Compute.ValueBytes(); bytes == 1 {
		sent = gpu.FP8
	} else if bytes < 1 {
		sent = gpu.NVFP4
	}
	for i, backend := range backends {
		op := mfu.Op{Family: mfu.Combine, Hidden: experts.Hidden, Experts: experts.Experts, TopK: experts.TopK, GPUs: ranks, Backend: backend}
		a[i].combine = c.table(op)
		op.Family, op.DType = mfu.Dispatch, sent
		a[i].dispatch = c.table(op)
	}
	return a
}

func (a allToAll) At(tokens, _ float64) (fastest mfu.Point) {
	for i, backend := range a {
		p, back := backend.dispatch.At(tokens, 0), backend.combine.At(tokens, 0)
		p.TimeUs, p.FloorUs, p.Bytes = p.TimeUs+back.TimeUs, p.FloorUs+back.FloorUs, p.Bytes+back.Bytes
		if i == 0 || p.TimeUs < fastest.TimeUs {
			fastest = p
		}
	}
	fastest.BandwidthGBps, fastest.Bound = fastest.Bytes/fastest.TimeUs/1e3, mfu.NetworkBound
	return fastest
}
