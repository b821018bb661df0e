package model

import "github.com/ridgepoint/ridgepoint/core/gpu"

// A Module is a kind of weight matrix. Modules combine with | into a set.
type Module uint8

// The kinds of matrix.
const (
	MixerModule   Module = 1 << iota // projections of attention, DeltaNet or Mamba
	MLPModule                        // a dense MLP
	SharedModule                     // shared experts
	ExpertsModule                    // routed experts
	RouterModule                     // never quantised
	HeadModule                       // the output projection
	DraftModule                      // a drafter's projection of its target's hidden states; never quantised
)

// A Matrix is one weight matrix of a layer. Multiplying m tokens by it is a
// GEMM with k = In and n = Out.
type Matrix struct {
	Name      string // for people
	Module    Module
	In, Out   int
	Copies    int // the experts on this GPU; otherwise 1
	Precision gpu.Precision
	Bytes     float64 // of one copy, with its scales

	// Absorbed marks latent attention's expansion of keys and values. Prefill
	// runs it as a GEMM; decode folds it into the query and the output.
	Absorbed bool

	slot   slot
	biases int // of one copy
}

// Params counts the weights in all copies.
func (x Matrix) Params() int { return (x.In*x.Out + x.biases) * x.Copies }

func (x Matrix) biased(on bool) Matrix {
	if on {
		x.biases = x.Out
	}
	return x
}

// Matrices lists the matrices of one layer of g, which may be a [Group.Share],
// in the order that they run, fused as engines fuse them.
func (m *Model) Matrices(g Group, weights gpu.Precision) []Matrix {
	list := g.matrices(m.Hidden)
	for i, x := range list {
		list[i] = m.stored(x, weights, g.storage[x.slot])
	}
	return list
}

// Head is one GPU's share of the output projection.
func (m *Model) Head(p Parallel, weights gpu.Precision) Matrix {
	return m.stored(matrix("Output projection", HeadModule, headSlot, m.Hidden, ceilDiv(m.Vocab, p.orOnes().TP)), weights, m.headStorage)
}

func matrix(name string, module Module, s slot, in, out int) Matrix {
	return Matrix{Name: name, Module: module, slot: s, In: in, Out: out, Copies: 1}
}

func (g Group) matrices(hidden int) []Matrix {
	return append(append(g.mixerMatrices(hidden), g.feedForwardMatrices(hidden)...), g.sideMatrices(hidden)...)
}

func (g Group) mixerMatrices(hidden int) []Matrix {
	switch {
	case g.Attention != nil:
		return g.Attention.matrices(hidden)
	case g.Latent != nil:
		return g.Latent.matrices(hidden)
	case g.DeltaNet != nil:
		return g.DeltaNet.matrices(hidden)
	case g.Mamba != nil:
		return g.Mamba.matrices(hidden)
	}
	return nil
}

func (a *Attention) matrices(hidden int) []Matrix {
	projected := a.Heads * a.HeadDim
	if a.Gated {
		projected += a.Heads * a.ValueDim
	}
	if !a.borrowsCache {
		projected += a.KVHeads * a.HeadDim
	}
	if !a.borrowsCache && !a.keyIsValue {
		projected += a.KVHeads * a.ValueDim
	}
	input := hidden
	if a.readsEmbedding {
		input += hidden
	}
	list := []Matrix{matrix("QKV projection", MixerModule, attentionIn, input, projected).biased(a.inputBias)}
	if a.IndexHeads > 0 {
		list = append(list, matrix("Indexer query and key", MixerModule, attentionIndex, hidden, (a.IndexHeads+1)*a.IndexDim))
	}
	return append(list, matrix("Attention output", MixerModule, attentionOut, a.Heads*a.ValueDim, hidden).biased(a.outputBias))
}

func (l *Latent) matrices(hidden int) []Matrix {
	if l.IsCompressed() {
		return l.compressedMatrices(hidden)
	}
	queryInput := hidden
	if l.QRank > 0 {
		queryInput = l.QRank
	}
	expansion := matrix("KV expansion", MixerModule, attentionExpand, l.KVRank, l.Heads*(l.NopeDim+l.VDim))
	expansion.Absorbed = true
	list := []Matrix{
		matrix("Latent compression", MixerModule, attentionCompress, hidden, l.QRank+l.KVRank+l.RopeDim),
		matrix("Query projection", MixerModule, attentionIn, queryInput, l.Heads*(l.NopeDim+l.RopeDim)),
		expansion,
	}
	if l.IndexHeads > 0 {
		list = append(list,
			matrix("Indexer query", MixerModule, attentionIndex, queryInput, l.IndexHeads*l.IndexDim),
			matrix("Indexer key", MixerModule, attentionIndex, hidden, l.IndexDim+l.IndexHeads))
	}
	if l.Gated {
		list = append(list, matrix("Attention gate", MixerModule, attentionIn, hidden, l.Heads*l.VDim))
	}
	return append(list, matrix("Attention output", MixerModule, attentionOut, l.Heads*l.VDim, hidden))
}

func (d *DeltaNet) matrices(hidden int) []Matrix {
	values, in, out := d.ValueHeads*d.ValueDim, recurrentIn, recurrentOut
	if d.decayRank > 0 { // Kimi's checkpoints name it as they name attention
		in, out = attentionIn, attentionOut
	}
	list := []Matrix{
		matrix("DeltaNet input", MixerModule, in, hidden, d.convChannels()+values),
		matrix("DeltaNet gates", MixerModule, plainSlot, hidden, 2*d.ValueHeads),
	}
	if d.decayRank > 0 {
		list[1].Out = d.ValueHeads + d.decayRank + d.gateRank
		list = append(list, matrix("DeltaNet decay", MixerModule, in, d.decayRank, values))
	}
	if d.gateRank > 0 {
		list[0].Out -= values
		list = append(list, matrix("DeltaNet output gate", MixerModule, in, d.gateRank, values))
	}
	return append(list, matrix("DeltaNet output", MixerModule, out, values, hidden))
}

func (d *DeltaNet) convChannels() int { return 2*d.KeyHeads*d.KeyDim + d.ValueHeads*d.ValueDim }

func (s *Mamba) matrices(hidden int) []Matrix {
	inner := s.Heads * s.HeadDim
	output := matrix("Mamba output", MixerModule, recurrentOut, inner, hidden)
	if s.StepRank == 0 {
		return []Matrix{matrix("Mamba input", MixerModule, recurrentIn, hidden, inner+s.convChannels()+s.Heads), output}
	}
	return []Matrix{
		matrix("Mamba input", MixerModule, recurrentIn, hidden, 2*inner),
		matrix("Mamba selection", MixerModule, recurrentIn, inner, s.StepRank+2*s.StateDim),
		matrix("Mamba time step", MixerModule, recurrentIn, s.StepRank, inner),
		output,
	}
}

func (s *Mamba) convChannels() int {
	if s.StepRank > 0 {
		return s.Heads * s.HeadDim
	}
	return s.Heads*s.HeadDim + 2*s.Groups*s.StateDim
}

func (g Group) feedForwardMatrices(hidden int) []Matrix {
	e := g.Experts
	if e == nil {
		return g.MLP.matrices("MLP", MLPModule, mlpUp, hidden)
	}
	list := g.MLP.matrices("Shared expert", SharedModule, sharedUp, hidden)
	list = append(list, matrix("Router", RouterModule, plainSlot, hidden, e.Count))
	routed := (&MLP{e.Width, e.Gated, e.bias}).matrices("Experts", ExpertsModule, expertsUp, e.Hidden)
	for i := range routed {
		routed[i].Copies = e.Local
	}
	if e.Hidden == hidden {
		return append(list, routed...)
	}
	list = append(list, matrix("Into expert space", SharedModule, expertSpace, hidden, e.Hidden))
	list = append(list, routed...)
	return append(list, matrix("Out of expert space", SharedModule, expertSpace, e.Hidden, hidden))
}

// sideMatrices are whole on every GPU: the narrow branches of the small Gemmas,
// the mixing of residual streams and a drafter's input. The first includes this
// layer's part of a projection that runs once for all.
func (g Group) sideMatrices(hidden int) (list []Matrix) {
	if g.inputWidth > 0 {
		list = append(list,
			matrix("Layer embedding gate", MLPModule, mlpUp, hidden, 2*g.inputWidth),
			matrix("Layer embedding output", MLPModule, mlpDown, g.inputWidth, hidden))
	}
	if g.bypassRank > 0 {
		list = append(list, (&MLP{Width: g.bypassRank}).matrices("Bypass", MLPModule, mlpUp, hidden)...)
	}
	if streams := g.ResidualStreams; streams > 0 {
		// Before each block: how much it reads of each stream, writes to it, and passes between them.
		mixing := matrix("Residual mixing", RouterModule, plainSlot, streams*hidden, streams*(streams+2))
		list = append(list, mixing, mixing)
	}
	if g.draftStates > 0 {
		list = append(list, matrix("Drafter input", DraftModule, plainSlot, g.draftStates*hidden, hidden))
	}
	return list
}

// matrices gives the way down the slot after upSlot.
func (f *MLP) matrices(name string, module Module, upSlot slot, hidden int) []Matrix {
	if f == nil {
		return nil
	}
	up := matrix(name+" up", module, upSlot, hidden, f.Width)
	if f.Gated {
		up = matrix(name+" gate and up", module, upSlot, hidden, 2*f.Width)
	}
	return []Matrix{up.biased(f.bias), matrix(name+" down", module, upSlot+1, f.Width, hidden).biased(f.bias)}
}
