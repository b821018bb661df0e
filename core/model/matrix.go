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
	HeadModule                       // the output projection; never quantised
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
	list := append(g.mixerMatrices(m.Hidden), g.feedForwardMatrices(m.Hidden)...)
	list = append(list, g.sideMatrices(m.Hidden)...)
	for i, x := range list {
		list[i] = m.stored(x, weights, g.Unquantised)
	}
	return list
}

// Head is one GPU's share of the output projection.
func (m *Model) Head(p Parallel, weights gpu.Precision) Matrix {
	return m.stored(matrix("Output projection", HeadModule, m.Hidden, ceilDiv(m.Vocab, p.orOnes().TP)), weights, 0)
}

// stored sets the precision and size of x when the model is served in weights.
func (m *Model) stored(x Matrix, weights gpu.Precision, unquantised Module) Matrix {
	x.Precision = weights
	if x.Module&(unquantised|RouterModule|HeadModule|DraftModule) != 0 {
		x.Precision = unquantisedPrecision(weights)
	}
	perWeight := x.Precision.StoredBytes()
	if x.Precision == m.Weights {
		perWeight = m.storedBytes
	}
	x.Bytes = float64(x.In*x.Out)*perWeight + float64(x.biases)*unquantisedPrecision(weights).ValueBytes()
	return x
}

func unquantisedPrecision(weights gpu.Precision) gpu.Precision {
	if weights == gpu.FP32 {
		return gpu.FP32
	}
	return gpu.BF16
}

func matrix(name string, module Module, in, out int) Matrix {
	return Matrix{Name: name, Module: module, In: in, Out: out, Copies: 1}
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
	projected := a.Heads + 2*a.KVHeads
	if a.Gated {
		projected += a.Heads
	}
	if a.borrowsCache {
		projected -= 2 * a.KVHeads
	} else if a.keyIsValue {
		projected -= a.KVHeads
	}
	input := hidden
	if a.readsEmbedding {
		input += hidden
	}
	return []Matrix{
		matrix("QKV projection", MixerModule, input, projected*a.HeadDim).biased(a.inputBias),
		matrix("Attention output", MixerModule, a.Heads*a.HeadDim, hidden).biased(a.outputBias),
	}
}

func (l *Latent) matrices(hidden int) []Matrix {
	queryInput := hidden
	if l.QRank > 0 {
		queryInput = l.QRank
	}
	expansion := matrix("KV expansion", MixerModule, l.KVRank, l.Heads*(l.NopeDim+l.VDim))
	expansion.Absorbed = true
	list := []Matrix{
		matrix("Latent compression", MixerModule, hidden, l.QRank+l.KVRank+l.RopeDim),
		matrix("Query projection", MixerModule, queryInput, l.Heads*(l.NopeDim+l.RopeDim)),
		expansion,
	}
	if l.IndexHeads > 0 {
		list = append(list,
			matrix("Indexer query", MixerModule, queryInput, l.IndexHeads*l.IndexDim),
			matrix("Indexer key", MixerModule, hidden, l.IndexDim+l.IndexHeads))
	}
	return append(list, matrix("Attention output", MixerModule, l.Heads*l.VDim, hidden))
}

func (d *DeltaNet) matrices(hidden int) []Matrix {
	values := d.ValueHeads * d.ValueDim
	list := []Matrix{
		matrix("DeltaNet input", MixerModule, hidden, d.convChannels()+values),
		matrix("DeltaNet gates", MixerModule, hidden, 2*d.ValueHeads),
	}
	if d.decayRank > 0 {
		list[1].Out = d.ValueHeads + d.decayRank + d.gateRank
		list = append(list, matrix("DeltaNet decay", MixerModule, d.decayRank, values))
	}
	if d.gateRank > 0 {
		list[0].Out -= values
		list = append(list, matrix("DeltaNet output gate", MixerModule, d.gateRank, values))
	}
	return append(list, matrix("DeltaNet output", MixerModule, values, hidden))
}

func (d *DeltaNet) convChannels() int { return 2*d.KeyHeads*d.KeyDim + d.ValueHeads*d.ValueDim }

func (s *Mamba) matrices(hidden int) []Matrix {
	inner := s.Heads * s.HeadDim
	output := matrix("Mamba output", MixerModule, inner, hidden)
	if s.StepRank == 0 {
		return []Matrix{matrix("Mamba input", MixerModule, hidden, inner+s.convChannels()+s.Heads), output}
	}
	return []Matrix{
		matrix("Mamba input", MixerModule, hidden, 2*inner),
		matrix("Mamba selection", MixerModule, inner, s.StepRank+2*s.StateDim),
		matrix("Mamba time step", MixerModule, s.StepRank, inner),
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
		return g.MLP.matrices("MLP", MLPModule, hidden)
	}
	list := g.MLP.matrices("Shared expert", SharedModule, hidden)
	list = append(list, matrix("Router", RouterModule, hidden, e.Count))
	routed := (&MLP{e.Width, e.Gated, e.bias}).matrices("Experts", ExpertsModule, e.Hidden)
	for i := range routed {
		routed[i].Copies = e.Local
	}
	if e.Hidden == hidden {
		return append(list, routed...)
	}
	list = append(list, matrix("Into expert space", SharedModule, hidden, e.Hidden))
	list = append(list, routed...)
	return append(list, matrix("Out of expert space", SharedModule, e.Hidden, hidden))
}

// sideMatrices are whole on every GPU: the narrow branches of the small Gemmas,
// and a drafter's input. The first includes this layer's part of a projection that runs once for all.
func (g Group) sideMatrices(hidden int) (list []Matrix) {
	if g.inputWidth > 0 {
		list = append(list,
			matrix("Layer embedding gate", MLPModule, hidden, 2*g.inputWidth),
			matrix("Layer embedding output", MLPModule, g.inputWidth, hidden))
	}
	if g.bypassRank > 0 {
		list = append(list, (&MLP{Width: g.bypassRank}).matrices("Bypass", MLPModule, hidden)...)
	}
	if g.draftStates > 0 {
		list = append(list, matrix("Drafter input", DraftModule, g.draftStates*hidden, hidden))
	}
	return list
}

func (f *MLP) matrices(name string, module Module, hidden int) []Matrix {
	if f == nil {
		return nil
	}
	up := matrix(name+" up", module, hidden, f.Width)
	if f.Gated {
		up = matrix(name+" gate and up", module, hidden, 2*f.Width)
	}
	return []Matrix{up.biased(f.bias), matrix(name+" down", module, f.Width, hidden).biased(f.bias)}
}
