package model

import (
	"slices"
	"strconv"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// An Indexer makes attention sparse: it scores every cached key, and a query
// attends to the best IndexTopK. All is 0 in dense attention. A layer with only
// IndexTopK uses an earlier layer's choice. It is whole on every GPU.
type Indexer struct {
	IndexHeads, IndexDim, IndexTopK int
}

// Compressed is the attention of DeepSeek V4. One entry serves as key and value.
// A layer keeps the entries of its latest tokens, and pools older ones. All is 0
// in other latent attention.
type Compressed struct {
	Window int // tokens whose own entries are kept
	Ratio  int // tokens pooled into one entry; 0 means that older ones are dropped

	// The heads' outputs are projected in groups, each to OutputRank values.
	OutputGroups, OutputRank int
}

// IsCompressed reports whether entries are used as they are cached, with no expansion.
func (c Compressed) IsCompressed() bool { return c.OutputGroups > 0 }

// indexedRatio is the compression at which a layer has an indexer, and pools
// that overlap, which doubles its compressor.
const indexedRatio = 4

// SparseAttention reports whether any layer chooses the tokens that it attends to.
func (m *Model) SparseAttention() bool {
	return slices.ContainsFunc(m.Groups, func(g Group) bool { return g.Indexer().IndexTopK > 0 })
}

// Indexer returns the indexer of the layer's attention, of whichever kind.
func (g Group) Indexer() Indexer {
	switch {
	case g.Attention != nil:
		return g.Attention.Indexer
	case g.Latent != nil:
		return g.Latent.Indexer
	}
	return Indexer{}
}

// planSparsity says of each layer whether it is sparse, has an indexer, and compresses.
func (r *reader) planSparsity(plans []plan) {
	ratios := r.perLayer("compress_ratios", len(plans))
	listed, shared := r.perLayer("sparse_attention_freq", len(plans)), r.sharedIndexers(len(plans))
	dense := 0
	if r.given["sparse_topk_blocks"] != nil {
		dense = r.count("first_k_dense_replace", 0)
	}
	for i := range plans {
		p := &plans[i]
		p.sharesIndex = shared[i]
		p.dense = listed == nil && i < dense || listed != nil && listed[i] == "0"
		if ratios != nil {
			p.ratio = r.whole("compress_ratios", ratios[i], maxHeads)
		}
	}
}

// sharedIndexers reads GLM-5.2's list, or the rule that it follows.
func (r *reader) sharedIndexers(layers int) []bool {
	shared := make([]bool, layers)
	every, skipped := r.size("index_topk_freq", 1), r.count("index_skip_topk_offset", 2)
	for i := range shared {
		shared[i] = max(i-skipped+1, 0)%every != 0
	}
	for i, kind := range r.perLayer("indexer_types", layers) {
		if shared[i] = kind == "shared" || kind == "S"; !shared[i] && kind != "full" && kind != "F" {
			r.failf("indexer_types has the type %s, which Ridgepoint cannot model", strconv.Quote(clip(kind)))
		}
	}
	return shared
}

// tokenIndexer reads DeepSeek's indexer, which picks single entries.
func (r *reader) tokenIndexer(p plan) (x Indexer) {
	if x.IndexTopK = r.count("index_topk", 0); x.IndexTopK > 0 && !p.sharesIndex {
		x.IndexHeads, x.IndexDim = r.size("index_n_heads", 0), r.size("index_head_dim", 0)
	}
	return x
}

// blockIndexer reads MiniMax-M3's indexer, which picks blocks of tokens.
func (r *reader) blockIndexer(p plan) (x Indexer) {
	blocks := r.count("sparse_topk_blocks", 0)
	if !r.flag("use_sparse_attention", true) || blocks == 0 || p.dense {
		return x
	}
	if x.IndexTopK = blocks * r.size("sparse_block_size", 0); !p.sharesIndex {
		x.IndexHeads, x.IndexDim = r.size("index_n_heads", 0), r.size("index_head_dim", 0)
	}
	return x
}

func (r *reader) compressedLatent(p plan) *Latent {
	r.pass("num_key_value_heads", "index_topk", "index_n_heads", "index_head_dim")
	entry := r.size("head_dim", 0)
	l := &Latent{
		Heads: r.size("num_attention_heads", 0), QRank: r.size("q_lora_rank", 0),
		RopeDim: min(r.size("qk_rope_head_dim", 0), entry), VDim: entry,
		Compressed: Compressed{
			Window: r.size("sliding_window", 0), Ratio: p.ratio,
			OutputGroups: r.size("o_groups", 1), OutputRank: r.size("o_lora_rank", 0),
		},
	}
	l.KVRank, l.NopeDim = entry-l.RopeDim, entry-l.RopeDim
	if p.ratio == indexedRatio {
		l.Indexer = r.tokenIndexer(p)
	}
	return l
}

func (l *Latent) compressedMatrices(hidden int) []Matrix {
	c := l.Compressed
	list := []Matrix{
		matrix("Latent compression", MixerModule, attentionCompress, hidden, l.QRank+l.VDim),
		matrix("Query projection", MixerModule, attentionIn, l.QRank, l.Heads*l.VDim),
	}
	if c.Ratio > 0 {
		list = append(list, matrix("Compressor", MixerModule, plainSlot, hidden, l.compressorWidth()+l.IndexHeads))
	}
	if l.IndexHeads > 0 {
		list = append(list, matrix("Indexer query", MixerModule, attentionIndex, l.QRank, l.IndexHeads*l.IndexDim))
	}
	return append(list,
		matrix("Grouped output", MixerModule, attentionOut, ceilDiv(l.Heads*l.VDim, c.OutputGroups), c.OutputGroups*c.OutputRank),
		matrix("Attention output", MixerModule, attentionOut, c.OutputGroups*c.OutputRank, hidden))
}

// compressorWidth counts the values and the pooling weights that a token offers
// to the next entry and to the next key of the indexer.
func (l *Latent) compressorWidth() int {
	width := 2 * (l.VDim + l.IndexDim)
	if l.Ratio == indexedRatio {
		width *= 2
	}
	return width
}

// EntryBytes is the size of one entry of the latent cache. The kernels of sparse
// attention keep its rotary part in 16 bits, and the rest in at least 8, with scales.
func (l *Latent) EntryBytes(cache gpu.Precision) float64 {
	const compressedScaleBytes, valuesPerScale = 8, 128
	rotary := float64(l.RopeDim) * gpu.BF16.ValueBytes()
	switch {
	case cache.ValueBytes() > 1, !l.IsCompressed() && l.IndexTopK == 0:
		return float64(l.KVRank+l.RopeDim) * cache.StoredBytes()
	case l.IsCompressed():
		return float64(l.KVRank) + rotary + compressedScaleBytes
	}
	return float64(l.KVRank)*(1+gpu.FP32.ValueBytes()/valuesPerScale) + rotary
}

// KeyBytes is the size of one of the indexer's keys, with a scale if it is quantised.
func (x Indexer) KeyBytes(cache gpu.Precision) float64 {
	bytes := float64(x.IndexDim) * cache.ValueBytes()
	if bytes > 0 && cache.ValueBytes() <= 1 {
		bytes += gpu.FP32.ValueBytes()
	}
	return bytes
}

// FixedCacheBytes is what a layer of compressed attention keeps for each
// sequence beside its growing cache: the window, and the tokens not yet pooled.
func (g Group) FixedCacheBytes(cache gpu.Precision) float64 {
	l := g.Latent
	if l == nil || !l.IsCompressed() {
		return 0
	}
	return float64(l.Window)*l.EntryBytes(cache) + float64(l.Ratio*l.compressorWidth())*gpu.FP32.ValueBytes()
}
