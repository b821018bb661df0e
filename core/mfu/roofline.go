package mfu

import "github.com/ridgepoint/ridgepoint/core/gpu"

// Limit is what a datasheet allows a call, whatever kernel runs it.
type Limit struct {
	FLOPs, Bytes        float64
	Compute             gpu.Precision // the arithmetic, whose peak applies
	ComputeUs, MemoryUs float64       // the FLOPs at that peak, and the bytes at full bandwidth
}

// Limit needs no table. It assumes that a MoE's tokens all choose the same experts.
func (c Call) Limit(g gpu.GPU) (Limit, error) {
	op, err := c.Op.normalize(g)
	if err != nil {
		return Limit{}, err
	}
	k := newKernel(g, op)
	limit := Limit{Compute: op.arithmetic()}
	if op.Family == MoE || op.Family == WideMoE {
		limit.FLOPs, limit.Bytes = k.moeWork(c.Size, k.share(1))
	} else {
		limit.FLOPs, limit.Bytes = families[op.Family].formulas.create().work(&k, c.Size, k.effectiveLength(c.Length))
	}
	limit.ComputeUs, limit.MemoryUs = limit.FLOPs/k.flopsPerUs, limit.Bytes/k.bytesPerUs
	return limit, nil
}
