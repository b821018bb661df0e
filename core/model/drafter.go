package model

import (
	"cmp"
	"math/bits"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// The shape of the published EAGLE-3 drafters (vLLM's llama_eagle3.py).
const (
	eagleVocab  = 32000 // the commonest tokens, which are all that it proposes
	eagleStates = 3     // layers of the target whose outputs it reads

	// For a target whose own attention or MLP is no pattern for a Llama layer.
	eagleKVHeads, eagleHeadDim, eagleExpansion = 8, 128, 3
)

// MTP returns the checkpoint's multi-token-prediction module as a model of its
// own, or nil if it has none. One pass of it drafts one token. It uses the
// embedding and the output projection of m, so its weights count neither.
func (m *Model) MTP() *Model {
	if m.prediction == nil {
		return nil
	}
	d := m.drafter(" MTP", m.prediction)
	d.sharesHead, d.headStorage = true, m.headStorage
	return d
}

// EAGLE returns a typical EAGLE-3 drafter for m: one dense 16-bit layer of the
// same width, with a small vocabulary. It uses the embedding of m.
func (m *Model) EAGLE() *Model {
	layer := Group{
		Attention:    m.eagleAttention(),
		MLP:          &MLP{Width: eagleExpansion * m.Hidden, Gated: true},
		draftStates:  eagleStates,
		vectorParams: 3 * m.Hidden,
	}
	for _, g := range m.Groups {
		if g.MLP != nil && g.Experts == nil {
			layer.MLP.Width = g.MLP.Width
		}
	}
	d := m.drafter(" EAGLE-3", []Group{layer})
	d.Vocab = min(m.Vocab, eagleVocab)
	d.Weights, d.Activations, d.schemes = gpu.BF16, "", []scheme{unquantised}
	return d
}

// eagleAttention follows the target's heads, so that it splits as the target does.
func (m *Model) eagleAttention() *Attention {
	heads := 0
	for _, g := range m.Groups {
		if a := g.Attention; a != nil {
			return &Attention{Heads: a.Heads, KVHeads: a.KVHeads, HeadDim: a.HeadDim, ValueDim: a.HeadDim, readsEmbedding: true}
		}
		if g.Latent != nil {
			heads = g.Latent.Heads
		}
	}
	heads = cmp.Or(heads, ceilDiv(m.Hidden, eagleHeadDim))
	a := &Attention{Heads: heads, KVHeads: 1, HeadDim: eagleHeadDim, ValueDim: eagleHeadDim, readsEmbedding: true}
	if heads >= eagleKVHeads && bits.OnesCount(uint(heads)) == 1 { // so any split of the heads suits them
		a.KVHeads = eagleKVHeads
	}
	return a
}

func (m *Model) drafter(suffix string, layers []Group) *Model {
	d := &Model{
		Name: m.Name + suffix, Type: m.Type, Hidden: m.Hidden, Vocab: m.Vocab, ContextTokens: m.ContextTokens,
		Weights: m.Weights, Activations: m.Activations, KVCache: m.KVCache,
		schemes: m.schemes, widerThanFP4: m.widerThanFP4, outerParams: m.Hidden, sharesEmbedding: true,
	}
	d.Groups, d.layout = group(layers)
	return d
}

// predictionLayer builds one multi-token-prediction module: attention and the
// model's last feed-forward part, behind a projection that joins a token's
// embedding to the state before it. Some families make it light, with a window
// and a dense MLP.
func (r *reader) predictionLayer(plans []plan, hidden int) Group {
	p := plan{mixer: fullBlock}
	for _, earlier := range plans {
		p.feedForward = cmp.Or(earlier.feedForward, p.feedForward)
	}
	if r.flag("light_mtp", false) {
		p = plan{mixer: slidingBlock, feedForward: mlpBlock}
	}
	g := r.layer(p, hidden)
	g.draftStates = 2
	g.vectorParams += 2 * hidden
	return g
}
