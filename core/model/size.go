package model

import "github.com/ridgepoint/ridgepoint/core/gpu"

// vLLM's Marlin kernel holds MXFP4 experts padded to these multiples.
const (
	mxfp4WidthMultiple  = 128
	mxfp4HiddenMultiple = 256
)

// TotalParams counts the language model's parameters: tied embeddings once,
// and no vision tower, prediction layers or quantisation scales.
func (m *Model) TotalParams() int {
	total := m.outerParams + m.layerInputs
	if !m.sharesEmbedding {
		total += m.Vocab * m.Hidden
	}
	if !m.TiedEmbeddings && !m.sharesHead {
		total += m.Vocab * m.Hidden
	}
	for _, g := range m.Groups {
		total += g.Layers * g.vectorParams
		for _, x := range m.Matrices(g, gpu.BF16) {
			total += g.Layers * x.Params()
		}
	}
	return total
}

// ActiveParams is TotalParams less the experts that a token is not routed to.
func (m *Model) ActiveParams() int {
	active := m.TotalParams()
	for _, g := range m.Groups {
		for _, x := range m.Matrices(g, gpu.BF16) {
			if x.Module == ExpertsModule {
				active -= g.Layers * x.Params() / x.Copies * (g.Experts.Count - g.Experts.TopK)
			}
		}
	}
	return active
}

// WeightBytes is the memory that loading the model takes on one GPU of a stage,
// with the vision tower and the rotary tables.
func (m *Model) WeightBytes(s Stage, weights gpu.Precision) float64 {
	plain := unquantisedPrecision(weights).ValueBytes()
	head := m.Head(Parallel{TP: s.tp}, weights)
	total := float64(m.rotaryValues) * plain
	if s.First && !m.sharesEmbedding {
		total += float64(head.Params()+m.outerParams+(m.layerInputs+m.VisionParams)/s.tp) * plain
	}
	if s.Last && !m.sharesHead && (!s.First || !m.TiedEmbeddings || m.headStorage != asUsual) {
		total += head.Bytes
	}
	for _, g := range s.Groups {
		layer := float64(g.vectorParams) * plain
		for _, x := range m.Matrices(g, weights) {
			layer += x.Bytes * float64(x.Copies) * padding(x, g.Experts)
		}
		total += float64(g.Layers) * layer
	}
	return total
}

// padding is the factor by which an engine's layout enlarges a matrix.
func padding(x Matrix, e *Experts) float64 {
	if x.Module != ExpertsModule || x.Precision != gpu.MXFP4 {
		return 1
	}
	padded := roundUp(e.Width, mxfp4WidthMultiple) * roundUp(e.Hidden, mxfp4HiddenMultiple)
	return float64(padded) / float64(e.Width*e.Hidden)
}

// CacheBytes is what one token adds to the KV cache of one layer.
func (g Group) CacheBytes(cache gpu.Precision) float64 {
	switch a, l := g.Attention, g.Latent; {
	case a != nil && !a.borrowsCache:
		return float64(a.KVHeads*(a.HeadDim+a.ValueDim)+a.IndexDim) * cache.StoredBytes()
	case l != nil && !l.IsCompressed():
		return l.EntryBytes(cache) + l.KeyBytes(cache)
	case l != nil && l.Ratio > 0:
		return (l.EntryBytes(cache) + l.KeyBytes(cache)) / float64(l.Ratio)
	}
	return 0
}

// CachedTokens is how many tokens of a sequence one layer keeps.
func (g Group) CachedTokens(sequenceTokens int) int {
	if g.Attention != nil && g.Attention.Window > 0 {
		return min(sequenceTokens, g.Attention.Window)
	}
	return sequenceTokens
}

// StateBytes is the recurrent state that one layer keeps for each sequence,
// whatever its length.
func (g Group) StateBytes() float64 {
	var convValues, stateBytes int
	switch d, s := g.DeltaNet, g.Mamba; {
	case d != nil:
		convValues = d.convChannels() * (d.ConvKernel - 1)
		stateBytes = d.ValueHeads * d.KeyDim * d.ValueDim * d.StateValueBytes
	case s != nil:
		convValues = s.convChannels() * (s.ConvKernel - 1)
		stateBytes = s.Heads * s.HeadDim * s.StateDim * s.StateValueBytes
	}
	return float64(convValues)*gpu.BF16.ValueBytes() + float64(stateBytes)
}

// KVBytesPerToken is the whole cache's growth a token before any sliding window fills.
func (m *Model) KVBytesPerToken(cache gpu.Precision) float64 {
	return m.KVBytes(1, cache) - m.KVBytes(0, cache)
}

// KVBytes is the whole cache of one sequence, without its recurrent state.
func (m *Model) KVBytes(sequenceTokens int, cache gpu.Precision) (total float64) {
	for _, g := range m.Groups {
		total += float64(g.Layers) * (float64(g.CachedTokens(sequenceTokens))*g.CacheBytes(cache) + g.FixedCacheBytes(cache))
	}
	return total
}

// StateBytes is the recurrent state of one sequence in all layers.
func (m *Model) StateBytes() (total float64) {
	for _, g := range m.Groups {
		total += float64(g.Layers) * g.StateBytes()
	}
	return total
}
