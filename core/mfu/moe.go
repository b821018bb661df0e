package mfu

import (
	"cmp"

	"github.com/ridgepoint/ridgepoint/internal/fast"
)

var moeFamily = family{
	normalize: func(op Op) (Op, []dimension) {
		op = Op{
			DType: op.DType, Compute: op.Compute, Hidden: op.Hidden, Inter: op.Inter, Experts: op.Experts,
			TopK: op.TopK, EP: cmp.Or(op.EP, 1), Ungated: op.Ungated, Balanced: op.Balanced,
		}
		return op, []dimension{
			{"hidden", op.Hidden, 1, maxWidth}, {"inter", op.Inter, 1, maxWidth}, {"experts", op.Experts, 1, maxCount},
			{"topk", op.TopK, 1, op.Experts}, {"ep", op.EP, 1, op.Experts},
		}
	},
	formulas: formulaOf[moeFormula, *moeFormula]{},
	layouts: []layout{
		{shape: []axis{{"inter", merge(octaves(32, 2048), []float64{8192}), inter}, {"ep", []float64{1, 4, 64}, ranks}}, size: perExpertAxis(powers(1.0/16, 1024, 4))},
		{shape: []axis{{"routing", []float64{1, 2}, routing}, {"local_experts", powers(1, 256, 4), (*kernel).localExperts}}, size: perExpertAxis(merge(octaves(0.25, 128), []float64{1.0 / 32, 1024}))},
		{shape: []axis{{"topk", []float64{1, 2, 8, 16}, topK}}, size: axis{name: "tokens", knots: merge(octaves(1, 64), powers(256, 16384, 4))}},
	},
	local: layout{
		shape: []axis{{"hidden", powers(1024, 16384, 4), hidden}, {"inter", powers(64, 16384, 4), inter}, {"local_experts", powers(1, 512, 8), (*kernel).localExperts}},
		size:  perExpertAxis(powers(1.0/64, 4096, 4)),
	},
	sizes:       merge([]float64{1}, halfOctaves(2, 16384), []float64{1 << 16, 1 << 20}),
	lengths:     noLength,
	limitGrowth: raiseBeforeSteps,
	variants:    weightVariants,
	standIns: map[string][]string{
		"fp32": {"bf16"}, "int8_wo": {"w4a16_mxfp4", "bf16"}, "int4_wo": {"bf16"}, "w4a16_mxfp4": {"bf16"},
		"fp8_block": {"fp8"}, "int8": {"fp8", "bf16"}, "nvfp4": {"fp8"}, "w4a8_mxfp4": {"fp8"}, "w4a4_mxfp4": {"nvfp4", "fp8"},
	},
}

// wideMoEFamily was timed in block FP8 and NVFP4 alone.
var wideMoEFamily = family{
	normalize: moeFamily.normalize,
	formulas:  moeFamily.formulas,
	layouts: []layout{
		{shape: []axis{{"routing", []float64{1, 2}, routing}, {"local_experts", powers(1, 256, 4), (*kernel).localExperts}}, size: perExpertAxis(powers(0.25, 16384, 4))},
	},
	local:       moeFamily.local,
	sizes:       merge([]float64{1}, halfOctaves(2, 1<<16), []float64{1 << 18, 1 << 22}),
	lengths:     noLength,
	limitGrowth: raiseBeforeSteps,
	variants:    weightVariants,
	standIns: func() map[string][]string {
		standIns := map[string][]string{"w4a4_mxfp4": {"nvfp4"}}
		for _, variant := range weightVariants {
			standIns[variant] = append(standIns[variant], "fp8_block")
		}
		return standIns
	}(),
}

func hidden(k *kernel) float64 { return float64(k.Hidden) }
func inter(k *kernel) float64  { return float64(k.Inter) }
func ranks(k *kernel) float64  { return float64(k.EP) }

// routing is 1 for skewed routing and 2 for balanced.
func routing(k *kernel) float64 {
	if k.Balanced {
		return 2
	}
	return 1
}

func perExpertAxis(knots []float64) axis {
	return axis{"tokens_per_expert", knots, func(k *kernel) float64 { return float64(k.TopK) / float64(k.Experts) }}
}

type moeFormula struct {
	TableID
	LaunchUs    float64 `csv:"launch_us"`
	Bandwidth   float64 `csv:"bandwidth"`
	Compute     float64 `csv:"compute"`
	Exposed     float64 `csv:"exposed"`
	L2Share     float64 `csv:"l2_share"`
	Repeats     float64 `csv:"repeats"`
	Imbalance   float64 `csv:"imbalance"`
	PadTokens   float64 `csv:"pad_tokens"`
	PadInter    float64 `csv:"pad_inter"`
	ShortInter  float64 `csv:"short_inter"`
	WalkNs      float64 `csv:"walk_ns"`
	RouteNs     float64 `csv:"route_ns"`
	TokenPasses float64 `csv:"token_passes"`
	LayerPasses float64 `csv:"layer_passes"`
	LocalPasses float64 `csv:"local_passes"`
	InterPasses float64 `csv:"inter_passes"`
}

// expertParams is the number of one expert's weights on this GPU.
func (k *kernel) expertParams() float64 {
	matrices := 3.0
	if k.Ungated {
		matrices = 2
	}
	return matrices * float64(k.Hidden) * float64(k.Inter)
}

// localExperts is the number of experts on this GPU.
func (k *kernel) localExperts() float64 { return float64(k.Experts) / float64(k.EP) }

// share is the mean number of pairs of a token and an expert on a GPU.
func (k *kernel) share(tokens float64) float64 { return tokens * float64(k.TopK) / ranks(k) }

// routed is the number of those pairs on the busiest GPU. The more experts a GPU
// holds, the better they average out.
func (f *moeFormula) routed(k *kernel, tokens float64) float64 {
	routed := k.share(tokens)
	if k.EP > 1 && !k.Balanced {
		routed *= 1 + f.Imbalance*k.spread
	}
	return fast.Max(1, fast.Min(routed, tokens*fast.Min(float64(k.TopK), k.localExperts())))
}

// touched is the number of experts that the busiest GPU reads: a soft minimum of
// the pairs and the experts, since skewed routing repeats some and misses others.
func (f *moeFormula) touched(k *kernel, tokens float64) float64 {
	if k.Balanced {
		return fast.Min(f.routed(k, tokens), k.localExperts())
	}
	return 1 / overlap(1/f.routed(k, tokens), 1/k.localExperts(), f.Repeats*(1-1/k.localExperts()))
}

func (f *moeFormula) work(k *kernel, tokens, _ float64) (flops, bytes float64) {
	return k.moeWork(tokens, f.touched(k, tokens))
}

func (k *kernel) moeWork(tokens, touched float64) (flops, bytes float64) {
	read := tokens
	if k.Family == WideMoE {
		read = fast.Min(tokens, k.share(tokens))
	}
	return 2 * k.share(tokens) * k.expertParams(), touched*k.expertParams()*k.valueBytes + read*float64(k.Hidden)*activationBytes
}

func (f *moeFormula) timeUs(k *kernel, tokens, _ float64) float64 {
	return f.timeTouchingUs(k, tokens, f.touched(k, tokens))
}

// timeTouchingUs pads each expert's tokens to a tile. Around the products come
// passes over the whole layer's pairs, and over this GPU's.
func (f *moeFormula) timeTouchingUs(k *kernel, tokens, touched float64) float64 {
	routed, pairs, hidden := f.routed(k, tokens), tokens*float64(k.TopK), hidden(k)
	weights := touched * k.expertParams() * k.valueBytes
	memory := k.memoryUs(weights, f.Bandwidth*saturate(inter(k), f.ShortInter)) * k.missShare(weights, f.L2Share)
	efficiency := f.Compute * saturate(routed, f.PadTokens*touched) * saturate(inter(k), f.PadInter)
	compute := k.computeUs(2*routed*k.expertParams(), efficiency)
	moved := activationBytes * ((f.TokenPasses*tokens+f.LayerPasses*pairs)*hidden + routed*(f.LocalPasses*hidden+f.InterPasses*inter(k)))
	products := overlap(overlap(memory, f.WalkNs/1e3*(hidden+inter(k)), f.Exposed), compute, f.Exposed)
	return f.LaunchUs + f.RouteNs/1e3*pairs + moved/k.bytesPerUs + k.widening*products
}

// Touched is how many experts a MoE curve assumes that its GPU reads for so
// many tokens. It is zero for other families.
func (c *Curve) Touched(tokens float64) float64 {
	f, ok := c.formula.(*moeFormula)
	if !ok || !(tokens > 0) {
		return 0
	}
	return f.touched(&c.kernel, max(tokens, 1))
}

// TimeTouchingUs is a MoE curve's time when routing makes its GPU read another
// number of experts than [Curve.Touched]. For other families it is TimeUs.
func (c *Curve) TimeTouchingUs(tokens, experts float64) float64 {
	f, ok := c.formula.(*moeFormula)
	if !ok || !(tokens > 0) {
		return c.TimeUs(tokens, 0)
	}
	k := &c.kernel
	tokens, experts = max(tokens, 1), min(max(experts, 0), k.localExperts())
	t := c.TimeUs(tokens, 0) * f.timeTouchingUs(k, tokens, experts) / f.timeUs(k, tokens, 0)
	return max(t, k.rooflineUs(k.moeWork(tokens, experts)))
}
