package roofline

import (
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// onAMD adapts a kernel's tuning, which describes NVIDIA's software. AMD's tables
// are borrowed from NVIDIA's GPUs or, where it has its own, are a tuner's best.
func (c *compiler) onAMD(k *kernel) {
	o, t, cdna3 := &c.Overheads, &k.tuning, c.gpu.FP4TFLOPS == 0
	scale := 1.0
	switch {
	case k.part == NetworkPart:
		k.curve = lightened{k.curve, o[engine.AMDAllReduceScale]}
		return
	case k.part == MatrixPart && cdna3 && k.op.DType != gpu.FP8Block:
		k.curve = lightened{k.curve, o[engine.CDNA3GEMMScale]}
	case k.part == ExpertPart && cdna3:
		scale = o[engine.CDNA3MoEScale]
	case k.part == ExpertPart:
		scale = o[engine.AMDMoEScale]
	case k.part == AttentionPart:
		scale = o[engine.AMDAttentionScale]
	}
	if !c.Engine.UsesAITER {
		scale *= o[engine.EarlyROCmScale]
	}
	t.small, t.large = scale*t.small, scale*t.large
}

// lightened is a kernel that takes as long as the table's does for a share of the size.
type lightened struct {
	curve
	share float64
}

func (l lightened) At(size, length float64) mfu.Point {
	p := l.curve.At(size, length)
	return retimed(p, max(l.curve.At(l.share*size, length).TimeUs, p.FloorUs))
}
