package mfu

import (
	"cmp"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

var (
	sparseDecodeFamily  = sparseFamily(batchKnots, powers(1, 1024, 4))
	sparsePrefillFamily = sparseFamily(merge(powers(1, 1<<14, 4), []float64{1 << 20}), []float64{4096, 32768})
)

func sparseFamily(sizes, fitted []float64) family {
	queries, keys := axis{name: "queries", knots: fitted}, lengthAxis(powers(512, 1<<17, 4)...)
	return family{
		normalize: func(op Op) (Op, []dimension) {
			window := 0
			if op.Family == SparseDecode && op.IndexHeads == 0 {
				window = op.TopK // further keys cost nothing
			}
			op = Op{
				KVDType: op.KVDType, Heads: op.Heads, KVHeads: 1, HeadDim: cmp.Or(op.HeadDim, 576), ValueDim: cmp.Or(op.ValueDim, 512),
				TopK: op.TopK, IndexHeads: op.IndexHeads, IndexDim: cmp.Or(op.IndexDim, 128), Window: window,
			}
			return op, []dimension{
				{"heads", op.Heads, 1, maxCount}, {"head_dim", op.HeadDim, 1, maxCount}, {"value_dim", op.ValueDim, 1, maxCount},
				{"topk", op.TopK, 1, maxWidth}, {"index_heads", op.IndexHeads, 0, maxCount}, {"index_dim", op.IndexDim, 1, maxCount},
			}
		},
		formulas:    formulaOf[sparseFormula, *sparseFormula]{},
		layouts:     []layout{{size: queries, length: keys}, {shape: []axis{{"heads", octaves(8, 128), heads}}, length: lengthAxis(256, 2048, 1<<17)}},
		local:       layout{size: queries, length: keys},
		sizes:       sizes,
		lengths:     decodeFamily.lengths,
		limitGrowth: raiseBeforeSteps,
		variants:    cacheVariants,
		standIns:    cacheStandIns,
	}
}

// sparseFormula times DeepSeek's sparse attention: an indexer scores every key
// in FP8, and each query then attends to the latents of the best.
type sparseFormula struct {
	TableID
	LaunchUs     float64 `csv:"launch_us"`
	Bandwidth    float64 `csv:"bandwidth"`
	Compute      float64 `csv:"compute"`
	Exposed      float64 `csv:"exposed"`
	PadHeads     float64 `csv:"pad_heads"`
	Unskipped    float64 `csv:"unskipped"`
	WalkNs       float64 `csv:"walk_ns"`
	IndexReads   float64 `csv:"index_reads"`
	IndexCompute float64 `csv:"index_compute"`
	SelectUs     float64 `csv:"select_us"`
}

// selected is the mean number of keys that a query attends to. The queries of a
// prefill have from none to twice the mean before them.
func (k *kernel) selected(keys float64) float64 {
	most := topK(k)
	if k.Family == SparsePrefill && 2*keys > most {
		return most - most*most/(4*keys)
	}
	return fast.Min(keys, most)
}

// indexFLOPs is a query's scoring, at half its count since FP8 runs at twice the peak.
func (k *kernel) indexFLOPs(keys float64) float64 {
	return keys * float64(k.IndexHeads) * float64(k.IndexDim)
}

// indexBytes is the size of the index keys that a query scores.
func (k *kernel) indexBytes(keys float64) float64 {
	return keys * float64(min(k.IndexHeads, 1)*k.IndexDim) * gpu.FP8.ValueBytes()
}

func (f *sparseFormula) work(k *kernel, queries, keys float64) (flops, bytes float64) {
	bytes = k.queryBytes
	if k.Family == SparseDecode { // the queries of a prefill share their reads
		bytes += k.selected(keys)*k.tokenBytes + k.indexBytes(keys)
	}
	return queries * (k.selected(keys)*k.pairFLOPs + k.indexFLOPs(keys)), queries * bytes
}

// timeUs gives each query a thread block, which some kernels walk to the end of
// the list of keys even where it is padding.
func (f *sparseFormula) timeUs(k *kernel, queries, keys float64) float64 {
	walked := k.selected(keys) + f.Unskipped*(topK(k)-k.selected(keys))
	memory := k.memoryUs(queries*walked*k.tokenBytes, f.Bandwidth)
	compute := k.computeUs(4*queries*walked*overlap(heads(k), f.PadHeads, 0.1)*k.width(), f.Compute)
	t := f.LaunchUs + k.memoryUs(queries*k.queryBytes, 1) + overlap(overlap(memory, compute, f.Exposed), f.WalkNs/1e3*walked, f.Exposed)
	if k.IndexHeads == 0 {
		return t
	}
	scan := overlap(k.memoryUs(queries*k.indexBytes(keys), 1/f.IndexReads), k.computeUs(queries*k.indexFLOPs(keys), f.IndexCompute), f.Exposed)
	return t + scan + f.SelectUs*saturate(keys, topK(k))
}
