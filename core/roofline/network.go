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
	rows := func(s Step) (bytes, _ float64) { return s.Tokens() * rowBytes, 0 }
	tuning := c.allReduceTuning()
	if tp := c.Parallel.TP; tp > 1 {
		op := mfu.Op{Family: mfu.AllReduce, GPUs: tp}
		c.add(kernel{name: "All-reduce", part: NetworkPart, calls: blocks, op: op, work: rows, tuning: tuning})
		for _, g := range c.Model.Groups {
			if g.Attention != nil && g.Attention.WideQKNorm {
				c.add(kernel{
					name: "All-reduce of Q and K variances", part: NetworkPart, calls: g.Layers, op: op, tuning: tuning,
					work: func(s Step) (bytes, _ float64) { return s.Tokens() * 2 * gpu.FP32.ValueBytes(), 0 },
				})
			}
		}
		// A gather is the second half of an all-reduce.
		logitBytes := float64(c.Model.Vocab*activationBytes) / 2
		c.add(kernel{
			name: "Gather logits", part: NetworkPart, calls: 1, axis: sequenceAxis, op: op, tuning: tuning,
			work: func(s Step) (bytes, _ float64) { return s.Sequences() * logitBytes, 0 },
		})
	}
	if hops := c.Parallel.PP - 1; hops > 0 {
		c.add(kernel{name: "Pipeline hand-over", part: NetworkPart, calls: hops, curve: c.handOver(hops), work: rows, tuning: tuning})
	}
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
	return c.Engine.FusesAllReduce && c.Parallel.TP > 1 && c.gpu.Link == gpu.NVLink && c.gpu.FP8TFLOPS > 0
}

// handOverLaunches lie outside the graphs: the metadata and two tensors, each sent and received.
const handOverLaunches = 6

// link is a transfer from one GPU to another.
type link struct{ *ideal }

func (l link) At(bytes, _ float64) mfu.Point {
	p := l.ideal.At(bytes, 0)
	p.Bound = mfu.NetworkBound
	return p
}

// handOver sends the hidden state and the residual to the next stage, each rank
// its slice. Its speed is the mean over the hops, of which some leave the node.
func (c *compiler) handOver(hops int) link {
	tp := c.Parallel.TP
	betweenNodes := float64(min((c.Parallel.GPUs()-1)/c.gpu.DomainGPUs, hops)) / float64(hops)
	send := c.stream(2 / float64(tp))
	send.bytesPerUs = 1e3 / ((1-betweenNodes)/c.gpu.LinkGBps + betweenNodes/c.gpu.NetworkGBps)
	send.launchUs = handOverLaunches * c.Overheads[engine.EagerLaunchUs]
	return link{send}
}
