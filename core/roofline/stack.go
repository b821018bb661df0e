package roofline

import (
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// onStack adapts a kernel's tuning to the software that runs it. The overheads
// describe NVIDIA's, from which AMD's tables are borrowed or, where it has its
// own, are a tuner's best.
func (c *compiler) onStack(k *kernel) {
	if c.gpu.Vendor != gpu.AMD {
		return
	}
	o := &c.Overheads
	small, large := 1.0, 1.0
	switch k.part {
	case MatrixPart, OutputPart:
		small, large = o[engine.AMDSmallGEMMScale], o[engine.AMDLargeGEMMScale]
	case ExpertPart:
		small, large = o[engine.AMDMoEScale], o[engine.AMDMoEScale]
	case AttentionPart:
		small, large = o[engine.AMDAttentionScale], o[engine.AMDAttentionScale]
	case NetworkPart:
		large = o[engine.AMDAllReduceScale]
	}
	if c.gpu.FP4TFLOPS == 0 && k.part == ExpertPart {
		small, large = small*o[engine.CDNA3MoEScale], large*o[engine.CDNA3MoEScale]
	}
	if c.earlyROCm() && k.part != NetworkPart {
		small, large = small*o[engine.EarlyROCmScale], large*o[engine.EarlyROCmScale]
	}
	k.tuning.small, k.tuning.large = small*k.tuning.small, large*k.tuning.large
}

// earlyROCm reports whether the engine is older than its use of AMD's AITER kernels.
func (c *compiler) earlyROCm() bool {
	return (c.Engine.ID == engine.VLLM && !c.Engine.Since(0, 8, 0)) || (c.Engine.ID == engine.SGLang && !c.Engine.Since(0, 4, 4))
}
