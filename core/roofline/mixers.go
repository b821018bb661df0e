package roofline

import (
	"cmp"
	"fmt"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// addMixer adds the kernels that mix a layer's tokens, and reports whether it has any.
func (c *compiler) addMixer(g model.Group) bool {
	if streams := g.ResidualStreams; streams > 0 {
		// Each of two blocks reads every stream for its input, and then rewrites them all.
		c.addSmall(2*g.Layers, (streams+1)*c.Model.Hidden)
		c.addSmall(2*g.Layers, (2*streams+1)*c.Model.Hidden)
	}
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
	name, reach := "Attention", cmp.Or(a.Window, a.IndexTopK)
	if reach > 0 {
		name = fmt.Sprintf("Attention within %d", reach)
	}
	if a.IndexHeads > 0 {
		c.addBlockIndexer(a.Indexer, layers)
	}
	// Keys and values of unlike sizes take the bytes and arithmetic of their mean.
	op := mfu.Op{KVDType: c.KVCache, Heads: a.Heads, KVHeads: a.KVHeads, HeadDim: (a.HeadDim + a.ValueDim) / 2}
	decode, prefill := op, op
	decode.Family, prefill.Family = mfu.AttentionDecode, mfu.AttentionPrefill
	c.addCausal(name, decode, prefill, reach, layers)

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
	if l.IndexTopK > 0 || l.IsCompressed() {
		c.addSparse(l, layers)
	} else {
		decode := mfu.Op{Family: mfu.MLADecode, KVDType: c.KVCache, Heads: l.Heads, HeadDim: l.KVRank + l.RopeDim, ValueDim: l.KVRank}
		prefill := mfu.Op{Family: mfu.MLAPrefill, KVDType: c.KVCache, Heads: l.Heads, HeadDim: l.NopeDim + l.RopeDim, ValueDim: l.VDim}
		c.addCausal("Latent attention", decode, prefill, 0, layers)
	}
	c.addSmall(layers, 2*(l.QRank+l.KVRank))                     // the norms of the two latents, side by side
	c.addSmall(2*layers, l.Heads*(l.NopeDim+l.VDim+2*l.RopeDim)) // RoPE, and the second absorbed product
	if l.Gated {
		c.addSmall(layers, 3*l.Heads*l.VDim)
	}
}

func (c *compiler) addDeltaNet(d *model.DeltaNet, layers int) {
	op := mfu.Op{Family: mfu.GDNDecode, Heads: d.ValueHeads, KVHeads: d.KeyHeads, HeadDim: d.KeyDim, ValueDim: d.ValueDim}
	c.add(kernel{name: "DeltaNet, decode", part: AttentionPart, calls: layers, axis: decodeAxis, op: op, tuning: c.recurrentDecode()})
	op.Family = mfu.GDNPrefill
	c.add(kernel{
		name: "DeltaNet, prefill", part: AttentionPart, calls: layers, axis: prefillAxis, op: op, tuning: c.recurrentPrefill(), launchUs: c.Overheads[engine.RecurrentLaunchUs],
		work: func(s *Step) (batch, length float64) { return s.Prefills, s.PrefillTokens / max(s.Prefills, 1) },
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
	c.add(kernel{name: name + ", prefill", part: AttentionPart, calls: layers, axis: prefillAxis, curve: scan(4.0 / scanChunkTokens), tuning: c.recurrentPrefill(), launchUs: c.Overheads[engine.RecurrentLaunchUs]})
	c.addSmall(2*layers, 3*inner) // the convolution and the gated norm
}
