package mfu

import (
	"cmp"
	"math"
)

var (
	batchKnots     = merge(octaves(1, 2048), []float64{1 << 16})
	cacheVariants  = []string{"bf16", "fp8"}
	cacheStandIns  = map[string][]string{"fp8": {"bf16"}}
	headDimAxis    = axis{"head_dim", []float64{64, 128, 192, 256, 512}, (*kernel).width}
	windowAxis     = axis{"window", []float64{128, 1024, 8192}, func(k *kernel) float64 { return k.reach(math.Inf(1)) }}
	localWidthAxis = axis{"head_dim", octaves(64, 256), (*kernel).width}
	localGroupAxis = axis{"group", []float64{1, 8, 32, 128}, group}
	latentHeadAxis = axis{"heads", []float64{1, 8, 16, 32, 64, 128}, heads}

	decodeFamily = family{
		normalize: normalizeAttention,
		formulas:  formulaOf[decodeFormula, *decodeFormula]{},
		layouts: []layout{
			{shape: []axis{headDimAxis}, size: blockAxis(powers(1, 16384, 4)), length: lengthAxis(2, 64, 128, 512, 2048, 8192, 65536)},
			{shape: []axis{{"group", []float64{1, 2, 4, 8, 16, 32, 64}, group}}, size: blockAxis(powers(1, 4096, 16)), length: lengthAxis(16, 128, 1024, 16384)},
			{size: blockAxis(octaves(4, 2048)), length: lengthAxis(octaves(64, 32768)...)},
			{shape: []axis{{"kv_heads", []float64{1, 2, 8}, kvHeads}}, size: axis{name: "batch", knots: merge([]float64{1}, octaves(8, 2048))}, length: lengthAxis(64, 512, 8192)},
			{shape: []axis{windowAxis, {"head_dim", []float64{64, 128, 256}, (*kernel).width}}, size: blockAxis(powers(1, 4096, 16)), length: lengthAxis(64, 128, 1024)},
		},
		local: layout{
			shape: []axis{localWidthAxis, localGroupAxis},
			size:  blockAxis(powers(1, 16384, 4)), length: lengthAxis(powers(64, 1<<18, 4)...),
		},
		sizes:       batchKnots,
		lengths:     merge([]float64{1, 16}, octaves(64, 1<<17), []float64{1 << 24}),
		limitGrowth: raiseBeforeSteps,
		variants:    cacheVariants,
		standIns:    cacheStandIns,
	}
	prefillFamily = family{
		normalize: normalizeAttention,
		formulas:  formulaOf[prefillFormula, *prefillFormula]{},
		layouts: []layout{
			{shape: []axis{headDimAxis}, size: rowAxis(powers(1, 16384, 4)), length: lengthAxis(1, 16, 64, 128, 256, 1024, 4096, 16384)},
			{shape: []axis{{"group", []float64{1, 2, 4, 16, 64}, group}}, size: rowAxis(powers(1, 4096, 16)), length: lengthAxis(1, 16, 32, 128, 1024, 16384)},
			{shape: []axis{{"token_values", merge(octaves(128, 4096), []float64{16384}), tokenValues}}, size: axis{name: "batch", knots: []float64{1, 8, 128}}, length: lengthAxis(16, 128, 1024, 16384)},
			{shape: []axis{{"head_dim", []float64{64, 128, 256}, (*kernel).width}, {"kv_heads", []float64{1, 2, 4, 8, 32}, kvHeads}, {"group", []float64{1, 4, 8}, group}}, length: lengthAxis(32, 512, 8192)},
			{shape: []axis{windowAxis, {"head_dim", []float64{64, 128, 256}, (*kernel).width}}, size: rowAxis([]float64{1, 32, 1024}), length: lengthAxis(128, 512, 4096)},
		},
		local: layout{
			shape: []axis{localWidthAxis, localGroupAxis},
			size:  rowAxis(powers(1, 4096, 8)), length: lengthAxis(powers(64, 1<<16, 4)...),
		},
		sizes:       merge(octaves(1, 256), []float64{1 << 16}),
		lengths:     merge([]float64{1, 16, 32, 64}, halfOctaves(128, 8192), octaves(16384, 1<<17), []float64{1 << 20, 1 << 24}),
		limitGrowth: raiseBeforeSteps,
		variants:    cacheVariants,
		standIns:    cacheStandIns,
	}

	// Latent attention runs as ordinary attention of other widths: one shared
	// head in decode, and a head for every query in prefill.
	mlaDecodeFamily = family{
		normalize: func(op Op) (Op, []dimension) {
			op.KVHeads, op.HeadDim, op.ValueDim = 1, cmp.Or(op.HeadDim, 576), cmp.Or(op.ValueDim, 512)
			return normalizeAttention(op)
		},
		formulas: decodeFamily.formulas,
		layouts: []layout{
			{shape: []axis{latentHeadAxis}, size: axis{name: "batch", knots: powers(1, 1024, 4)}, length: lengthAxis(merge([]float64{2}, powers(128, 1<<17, 4))...)},
		},
		local: layout{
			shape: []axis{{"heads", powers(2, 128, 4), heads}},
			size:  axis{name: "batch", knots: powers(1, 1024, 4)}, length: decodeFamily.local.length,
		},
		sizes:       decodeFamily.sizes,
		lengths:     decodeFamily.lengths,
		limitGrowth: raiseBeforeSteps,
		variants:    cacheVariants,
		standIns:    cacheStandIns,
	}
	mlaPrefillFamily = family{
		normalize: func(op Op) (Op, []dimension) {
			op.KVHeads, op.HeadDim, op.ValueDim = op.Heads, cmp.Or(op.HeadDim, 192), cmp.Or(op.ValueDim, 128)
			return normalizeAttention(op)
		},
		formulas: prefillFamily.formulas,
		layouts: []layout{
			{size: rowAxis(powers(1, 16384, 4)), length: lengthAxis(1, 16, 64, 128, 256, 1024, 4096, 16384)},
			{shape: []axis{latentHeadAxis}, length: lengthAxis(powers(1, 4096, 16)...)},
		},
		local:       layout{size: prefillFamily.local.size, length: prefillFamily.local.length},
		sizes:       prefillFamily.sizes,
		lengths:     prefillFamily.lengths,
		limitGrowth: raiseBeforeSteps,
		variants:    cacheVariants,
		standIns:    cacheStandIns,
	}
)

func lengthAxis(knots ...float64) axis { return axis{name: "length", knots: knots} }
func blockAxis(knots []float64) axis   { return axis{"batch*kv_heads", knots, kvHeads} }
func rowAxis(knots []float64) axis     { return axis{"batch*heads", knots, heads} }

// tokenValues is the number of keys and values that a token adds to the cache.
func tokenValues(k *kernel) float64 { return 2 * kvHeads(k) * k.width() }

func heads(k *kernel) float64   { return float64(k.Heads) }
func kvHeads(k *kernel) float64 { return float64(k.KVHeads) }
func group(k *kernel) float64   { return heads(k) / kvHeads(k) }

func normalizeAttention(op Op) (Op, []dimension) {
	op = Op{
		KVDType: op.KVDType, Heads: op.Heads, KVHeads: op.KVHeads, Window: op.Window,
		HeadDim: op.HeadDim, ValueDim: cmp.Or(op.ValueDim, op.HeadDim),
	}
	return op, []dimension{
		{"heads", op.Heads, 1, maxCount}, {"kv_heads", op.KVHeads, 1, op.Heads},
		{"head_dim", op.HeadDim, 1, maxCount}, {"value_dim", op.ValueDim, 1, maxCount},
		{"window", op.Window, 0, math.MaxInt32},
	}
}

// reach is how many tokens the last one of a sequence attends to.
func (k *kernel) reach(length float64) float64 {
	if k.Window > 0 && length > float64(k.Window) {
		return float64(k.Window)
	}
	return length
}

// pairs counts a causal sequence's products of a query and a key.
func (k *kernel) pairs(length float64) float64 {
	reach := k.reach(length)
	return reach * (length - reach/2)
}

// width is the mean of a head's key and value widths.
func (k *kernel) width() float64 { return float64(k.HeadDim+k.ValueDim) / 2 }
