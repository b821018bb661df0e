package roofline

import (
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// expertAxis counts the tokens of an expert layer, which all attention ranks share.
func (c *compiler) expertAxis() axis {
	if c.Parallel.DP > 1 {
		return replicaAxis
	}
	return tokenAxis
}

// addDispatch takes each attention rank's tokens to their experts and back.
func (c *compiler) addDispatch(e *model.Experts, layers int) {
	if c.Parallel.DP <= 1 {
		return // Every GPU has every token, and the block's all-reduce adds the results.
	}
	// A gather and a scatter are the two halves of an all-reduce.
	rowBytes := float64(e.Hidden * activationBytes)
	c.add(kernel{
		name: "Gather and scatter tokens", part: DispatchPart, calls: layers, axis: paddedAxis, tuning: c.allReduceTuning(),
		op:   mfu.Op{Family: mfu.AllReduce, GPUs: c.Parallel.TP * c.Parallel.DP},
		work: func(s Step) (bytes, _ float64) { return s.Tokens() * rowBytes, 0 },
	})
}
