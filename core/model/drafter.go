package model

import (
	"cmp"
	"slices"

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
	if m.MTPLayers == 0 {
		return nil
	}
	d := m.drafter(" MTP", m.prediction)
	d.sharesHead = true
	return d
}

// EAGLE returns a typical EAGLE-3 drafter for m: one dense 16-bit layer of the
// same width, with a small vocabulary. It uses the embedding of m.
func (m *Model) EAGLE() *Model {
	layer := Group{
		Attention:    m.eagleAttention(),
		MLP:          &MLP{Width: eagleExpansion * m.Hidden, Gated: true},
		Unquantised:  ^Module(0),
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
	d.Weights, d.Activations, d.storedBytes = gpu.BF16, "", gpu.BF16.StoredBytes()
	return d
}

// eagleAttention follows the target's heads, so that it splits as the target does.
func (m *Model) eagleAttention() *Attention {
	heads := 0
	for _, g := range m.Groups {
		if a := g.Attention; a != nil {
			return &Attention{Heads: a.Heads, KVHeads: a.KVHeads, HeadDim: a.HeadDim, readsEmbedding: true}
		}
		if g.Latent != nil {
			heads = g.Latent.Heads
		}
	}
	heads = cmp.Or(heads, ceilDiv(m.Hidden, eagleHeadDim))
	a := &Attention{Heads: heads, KVHeads: heads, HeadDim: eagleHeadDim, readsEmbedding: true}
	if heads%eagleKVHeads == 0 {
		a.KVHeads = eagleKVHeads
	}
	return a
}

func (m *Model) drafter(suffix string, layers []Group) *Model {
	d := &Model{
		Name: m.Name + suffix, Type: m.Type, Hidden: m.Hidden, Vocab: m.Vocab, ContextTokens: m.ContextTokens,
		Weights: m.Weights, Activations: m.Activations, KVCache: m.KVCache,
		storedBytes: m.storedBytes, outerParams: m.Hidden, sharesEmbedding: true,
	}
	d.Groups, d.layout = group(layers)
	return d
}

// predictionLayers builds one multi-token-prediction module: the model's last
// attention and its last feed-forward part, behind a projection that joins a
// token's embedding to the state before it.
func predictionLayers(layers []Group, hidden int) []Group {
	last := func(has func(Group) bool) int {
		for i, g := range slices.Backward(layers) {
			if has(g) {
				return i
			}
		}
		return len(layers) - 1
	}
	mixer := last(func(g Group) bool { return g.Attention != nil || g.Latent != nil })
	feedForward := last(func(g Group) bool { return g.MLP != nil || g.Experts != nil })
	g := layers[mixer]
	g.MLP, g.Experts = layers[feedForward].MLP, layers[feedForward].Experts
	g.Unquantised = g.Unquantised&MixerModule | layers[feedForward].Unquantised&^MixerModule
	g.draftStates = 2
	g.vectorParams += 2 * hidden
	return []Group{g}
}
