package roofline

import (
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// allReduceCrossoverBytes is about where bandwidth overtakes latency in an all-reduce.
const allReduceCrossoverBytes = 1 << 20

func (c *compiler) addNetwork(blocks int) {
	rowBytes := float64(c.Model.Hidden * activationBytes)
	tuning := c.allReduceTuning()
	if tp := c.Parallel.TP; tp > 1 {
		op := mfu.Op{Family: mfu.AllReduce, GPUs: tp}
		c.add(kernel{name: "All-reduce", part: NetworkPart, calls: blocks, op: op, unit: rowBytes, tuning: tuning})
		for _, g := range c.Model.Groups {
			if g.Attention != nil && g.Attention.WideQKNorm {
				c.add(kernel{
					name: "All-reduce of Q and K variances", part: NetworkPart, calls: g.Layers, op: op, tuning: tuning,
					unit: 2 * gpu.FP32.ValueBytes(),
				})
			}
		}
		// A gather is the second half of an all-reduce.
		logitBytes := float64(c.Model.Vocab*activationBytes) / 2
		c.add(kernel{name: "Gather logits", part: NetworkPart, calls: 1, axis: sequenceAxis, unit: logitBytes, op: op, tuning: tuning})
	}
	c.addHandOvers(rowBytes)
}

func (c *compiler) allReduceTuning() tuning {
	return tuning{
		small:     c.Overheads[engine.SmallAllReduceScale] * c.Scales.Network,
		large:     c.Overheads[engine.LargeAllReduceScale] * c.Scales.Network,
		crossover: allReduceCrossoverBytes,
	}
}

// fusesAllReduce reports whether a norm rides in the all-reduce before it. The
// kernel for that needs NVLink and Hopper or later.
func (c *compiler) fusesAllReduce() bool {
	return c.Engine.FusesAllReduce && c.Parallel.TP > 1 && c.gpu.Link == gpu.NVLink && c.gpu.ComputeCapability >= gpu.Hopper
}

// addHandOvers sends the hidden state and the residual to each next stage, each
// GPU its slice. The hops that leave a domain take the network.
func (c *compiler) addHandOvers(rowBytes float64) {
	const launches = 6 // outside the graphs: the metadata and two tensors, each sent and received
	hops, sliceBytes := c.Parallel.PP-1, 2*rowBytes/float64(c.Parallel.TP)
	overNetwork := min((c.Parallel.GPUs()-1)/c.gpu.DomainGPUs, hops)
	k := kernel{
		name: "Pipeline hand-over", part: NetworkPart, calls: hops - overNetwork, op: mfu.Op{Family: mfu.Send}, tuning: scaled(c.Scales.Network),
		unit: sliceBytes,
	}
	k.tuning.savedUs = -launches * c.Overheads[engine.EagerLaunchUs]
	if k.calls > 0 {
		c.add(k)
	}
	if k.name, k.calls, k.op.Network = "Pipeline hand-over between hosts", overNetwork, true; k.calls > 0 {
		c.add(k)
	}
}
