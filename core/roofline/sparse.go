package roofline

import (
	"fmt"

	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// pooledListEntries is the length of list by which a layer that reads all its
// pooled entries is timed. One with more counts as several lists.
const pooledListEntries = 512

// addSparse adds latent attention in which each query reads a list of entries of
// its own: those that an indexer picks, or a window and the pooled ones before it.
// The tables time DeepSeek V3.2's kernels, which the later designs share.
func (c *compiler) addSparse(l *model.Latent, layers int) {
	op := mfu.Op{
		KVDType: c.KVCache, Heads: l.Heads, HeadDim: l.KVRank + l.RopeDim, ValueDim: l.KVRank,
		TopK: l.IndexTopK + l.Window, IndexHeads: l.IndexHeads, IndexDim: l.IndexDim,
	}
	name, window, entriesPerToken := "Sparse attention", float64(l.Window), 1.0
	switch {
	case l.Ratio > 0:
		name, entriesPerToken = fmt.Sprintf("Attention pooled by %d", l.Ratio), 1/float64(l.Ratio)
		op.ValueDim = l.VDim
		c.addSmall(2*layers, 2*(l.VDim+l.IndexDim)) // pooling, and storing the entry
	case l.IsCompressed():
		name, entriesPerToken = fmt.Sprintf("Attention within %d", l.Window), 0
		op.ValueDim = l.VDim
	case l.IndexHeads == 0:
		name = "Sparse attention, shared indexer"
	}
	readsAll := l.Ratio > 0 && l.IndexTopK == 0
	if readsAll {
		op.TopK = pooledListEntries
	}
	lists := func(queries, tokens float64) (size, keys float64) {
		keys = fast.Min(tokens, window) + entriesPerToken*tokens
		if readsAll {
			return queries * fast.Max(keys/pooledListEntries, 1), keys
		}
		return queries, keys
	}
	decode, prefill := op, op
	decode.Family, prefill.Family = mfu.SparseDecode, mfu.SparsePrefill
	decodeTuning, prefillTuning := c.attentionTunings(decode.Family)
	c.add(kernel{
		name: name + ", decode", part: AttentionPart, calls: layers, axis: decodeAxis, op: decode, tuning: decodeTuning,
		work: func(s *Step) (size, keys float64) { return lists(s.Decodes, s.ContextTokens) },
	})
	c.add(kernel{
		name: name + ", prefill", part: AttentionPart, calls: layers, axis: prefillAxis, op: prefill, tuning: prefillTuning,
		work: func(s *Step) (size, keys float64) { return lists(s.PrefillTokens, s.AttendedTokens) },
	})
}

// addBlockIndexer adds the indexer of MiniMax-M3, which has no table. It scores
// every cached key and keeps only each block's best. The queries of a chunk share their reads.
func (c *compiler) addBlockIndexer(x model.Indexer, layers int) {
	scan := func(bytesPerKey float64) *ideal {
		return c.untabled(func(queries, keys float64) (flops, bytes float64) {
			return queries * keys * float64(2*x.IndexHeads*x.IndexDim), queries * keys * bytesPerKey
		})
	}
	keyBytes := float64(x.IndexDim) * c.KVCache.StoredBytes()
	c.add(kernel{name: "Sparse indexer, decode", part: AttentionPart, calls: layers, axis: decodeAxis, curve: scan(keyBytes)})
	c.add(kernel{name: "Sparse indexer, prefill", part: AttentionPart, calls: layers, axis: prefillAxis, curve: scan(0)})
	c.addSmall(2*layers, 2*(x.IndexHeads+1)*x.IndexDim) // its norms and RoPE, and picking the blocks
}
