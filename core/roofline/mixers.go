package roofline

import (
	"fmt"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// addMixer adds the kernels that mix a layer's tokens, and reports whether it has any.
func (c *compiler) addMixer(g model.Group) bool {
	switch {
	case g.Attention != nil:
		c.addAttention(g.Attention, g.Layers)
	case g.Latent != nil:
		c.addLatent(g.Latent, g.Layers)
	case g.DeltaNet != nil:
		c.addDeltaNet(g.DeltaNet, g.Layers)
	case g.Mamba != nil:
		c.addMamba(g.Mamba, g.StateBytes(), g.Layers)
	default:
		return false
	}
	return true
}

func (c *compiler) addAttention(a *model.Attention, layers int) {
	name := "Attention"
	if a.Window > 0 {
		name = fmt.Sprintf("Attention within %d", a.Window)
	}
	op := mfu.Op{KVDType: c.KVCache, Heads: a.Heads, KVHeads: a.KVHeads, HeadDim: a.HeadDim}
	decode, prefill := op, op
	decode.Family, prefill.Family = mfu.AttentionDecode, mfu.AttentionPrefill
	c.addCausal(name, decode, prefill, a.Window, layers)

	rotated := 2 * (a.Heads + a.KVHeads) * a.HeadDim
	c.addSmallIf(a.QKNorm || !c.Engine.VendorKernels, layers, rotated)
	if a.QKNorm {
		c.addSmallIf(!c.Engine.VendorKernels, 2*layers, rotated/2)
	}
	if a.Gated {
		c.addSmall(layers, 3*a.Heads*a.HeadDim)
	}
}

func (c *compiler) addLatent(l *model.Latent, layers int) {
	decode := mfu.Op{Family: mfu.MLADecode, KVDType: c.KVCache, Heads: l.Heads, HeadDim: l.KVRank + l.RopeDim, ValueDim: l.KVRank}
	prefill := mfu.Op{Family: mfu.MLAPrefill, KVDType: c.KVCache, Heads: l.Heads, HeadDim: l.NopeDim + l.RopeDim, ValueDim: l.VDim}
	c.addCausal("Latent attention", decode, prefill, l.IndexTopK, layers)
	c.addSmall(layers, 2*(l.QRank+l.KVRank))                     // the norms of the two latents, side by side
	c.addSmall(2*layers, l.Heads*(l.NopeDim+l.VDim+2*l.RopeDim)) // RoPE, and the second absorbed product
	if l.IndexHeads == 0 {
		return
	}
	// The indexer scores every cached key. The queries of a chunk share their reads.
	indexer := func(bytesPerKey float64) *ideal {
		return c.untabled(func(queries, keys float64) (flops, bytes float64) {
			return queries * keys * float64(2*l.IndexHeads*l.IndexDim), queries * keys * bytesPerKey
		})
	}
	scoreBytes := 2 * gpu.FP32.ValueBytes() // written, then read to pick the best
	keyBytes := float64(l.IndexDim) * c.KVCache.StoredBytes()
	c.add(kernel{name: "Sparse indexer, decode", part: AttentionPart, calls: layers, axis: decodeAxis, curve: indexer(scoreBytes + keyBytes)})
	c.add(kernel{name: "Sparse indexer, prefill", part: AttentionPart, calls: layers, axis: prefillAxis, curve: indexer(scoreBytes)})
}

func (c *compiler) addDeltaNet(d *model.DeltaNet, layers int) {
	op := mfu.Op{Family: mfu.GDNDecode, Heads: d.ValueHeads, KVHeads: d.KeyHeads, HeadDim: d.KeyDim, ValueDim: d.ValueDim}
	c.add(kernel{name: "DeltaNet, decode", part: AttentionPart, calls: layers, axis: decodeAxis, op: op, tuning: c.recurrentDecode()})
	op.Family = mfu.GDNPrefill
	c.add(kernel{
		name: "DeltaNet, prefill", part: AttentionPart, calls: layers, axis: prefillAxis, op: op, tuning: c.recurrentPrefill(), parts: recurrentKernels,
		work: func(s Step) (batch, length float64) { return s.Prefills, s.PrefillTokens / max(s.Prefills, 1) },
	})
	c.addSmall(layers, 3*d.ValueHeads*d.ValueDim) // the gated norm
}

// addMamba has no table behind it. Decode reads and writes the state; the
// chunked scan of prefill does so once a chunk.
func (c *compiler) addMamba(m *model.Mamba, stateBytes float64, layers int) {
	const scanChunkTokens = 128
	inner := m.Heads * m.HeadDim
	flops := 6 * float64(inner) * float64(m.StateDim) // decay, update and read-out
	scan := func(stateMoves float64) *ideal {
		bytes := stateMoves*stateBytes + 4*activationBytes*float64(inner)
		return c.untabled(func(tokens, _ float64) (float64, float64) { return tokens * flops, tokens * bytes })
	}
	name := "Mamba scan"
	if m.StateDim == 0 {
		name = "Short convolution"
	}
	c.add(kernel{name: name + ", decode", part: AttentionPart, calls: layers, axis: decodeAxis, curve: scan(2), tuning: c.recurrentDecode()})
	c.add(kernel{name: name + ", prefill", part: AttentionPart, calls: layers, axis: prefillAxis, curve: scan(4.0 / scanChunkTokens), tuning: c.recurrentPrefill(), parts: recurrentKernels})
	c.addSmall(2*layers, 3*inner) // the convolution and the gated norm
}
