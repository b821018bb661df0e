package model

import "github.com/ridgepoint/ridgepoint/core/gpu"

// A Model is a decoder's architecture. Presets are shared, so treat a Model as
// read-only; [Model.With] makes a changed copy.
type Model struct {
	Name           string // for people
	Type           string // the config's model_type
	Repository     string // the Hugging Face id, where it is known
	RemoteCode     bool   // engines need --trust-remote-code
	Hidden         int
	Vocab          int
	ContextTokens  int // 0 where the config states no limit
	TiedEmbeddings bool
	Groups         []Group // in order of first appearance
	VisionParams   int     // held in memory, and no part of TotalParams
	MTPLayers      int     // multi-token-prediction layers in the checkpoint; see [Model.MTP]

	// Weights is the precision of most of what the checkpoint quantises. See [Model.ServedWeights].
	Weights     gpu.Precision
	Activations Activations
	// KVCache is the cache precision that engines take from the checkpoint unless told otherwise.
	KVCache gpu.Precision

	// Notes say what was assumed, and what the config holds that is not modelled.
	Notes []string

	layout       []int    // each layer's index in Groups
	outerParams  int      // the final norm, learned positions and the like
	layerInputs  int      // the table of embeddings that each layer has of its own
	rotaryValues int      // the engine's tables of sines and cosines
	schemes      []scheme // those of the checkpoint, the one of Weights first
	widerThanFP4 slots    // what the family's FP4 checkpoints keep in 16 bits
	headStorage  storage
	config       object // the keys that were read
	dimensions   []Dimension
	prediction   []Group // the layers of one multi-token-prediction module

	sharesEmbedding, sharesHead bool // a drafter uses its target's
}

// Activations says how a quantised checkpoint treats the input of its matrices.
type Activations string

// The ways to treat activations. A checkpoint that is not quantised has none.
const (
	WeightOnly    Activations = "weight-only" // they stay 16-bit
	StaticScales  Activations = "static"      // quantised with scales from the checkpoint
	DynamicScales Activations = "dynamic"     // quantised with scales found at each step
)

// ServedWeights is the precision that engines load the checkpoint in unless
// told otherwise: its own, except that FP32 becomes 16-bit.
func (m *Model) ServedWeights() gpu.Precision {
	if m.Weights == gpu.FP32 {
		return gpu.BF16
	}
	return m.Weights
}

// Layers is the number of layers in all groups.
func (m *Model) Layers() int { return len(m.layout) }

// WindowTokens is the widest sliding window or chunk of attention, or 0 if no layer has one.
func (m *Model) WindowTokens() (tokens int) {
	for _, g := range m.Groups {
		if g.Attention != nil {
			tokens = max(tokens, g.Attention.Window)
		}
	}
	return tokens
}

// A Group is a set of like layers, which need not be adjacent. A layer has at
// most one mixer of tokens, and then an MLP, experts, both or neither.
type Group struct {
	Layers int

	Attention *Attention
	Latent    *Latent
	DeltaNet  *DeltaNet
	Mamba     *Mamba

	MLP     *MLP // beside Experts, this is the shared experts
	Experts *Experts

	// ResidualStreams is the width of a hyper-connected residual, in hidden
	// states. 0 means a plain one.
	ResidualStreams int

	storage      [slotCount]storage
	vectorParams int // a layer's norms and convolution taps
	inputWidth   int // of the layer's own embedding of a token
	bypassRank   int // of a low-rank branch beside the residual
	draftStates  int // hidden states that a drafter's layer projects into one
}

// Attention is multi-head or grouped-query attention.
type Attention struct {
	Heads, KVHeads    int
	HeadDim, ValueDim int // of a query or key, and of a value
	Indexer

	Window  int  // tokens that a query sees; 0 means all
	Chunked bool // the window is a fixed chunk of the sequence and does not slide
	QKNorm  bool
	// WideQKNorm norms all heads together, so GPUs that split them must confer.
	WideQKNorm bool
	Gated      bool // the query projection is doubled to gate the output

	keyIsValue            bool // one projection gives both
	borrowsCache          bool // it attends to an earlier layer's keys and values, and has none of its own
	readsEmbedding        bool // its input is the token's embedding beside the hidden state
	inputBias, outputBias bool
}

// Latent is multi-head latent attention (MLA), which caches one compressed
// vector a token for all heads.
type Latent struct {
	Heads                  int
	QRank                  int // 0 means a plain query projection
	KVRank                 int
	NopeDim, RopeDim, VDim int // of one head

	Gated bool // a projection of the input gates the output
	Indexer

	Compressed
}

// DeltaNet is gated linear attention, with a fixed state in place of a cache.
type DeltaNet struct {
	KeyHeads, ValueHeads int
	KeyDim, ValueDim     int
	ConvKernel           int
	StateValueBytes      int

	// Kimi's delta attention decays each channel apart, through a projection of
	// decayRank. Its output gate may pass through one too. 0 means none.
	decayRank, gateRank int
}

// Mamba is a selective state-space layer, with a fixed state in place of a cache.
// With a StateDim of 0 only its gated short convolution is left, as in LFM2.
type Mamba struct {
	Heads, HeadDim  int
	Groups          int
	StateDim        int
	ConvKernel      int
	StepRank        int // of Mamba-1's time-step projection; 0 for Mamba-2
	StateValueBytes int
}

// MLP is a feed-forward block that every token passes through.
type MLP struct {
	Width int
	Gated bool // three matrices, not two

	bias bool
}

// Experts are the routed feed-forward blocks of a mixture of experts.
type Experts struct {
	Count int // in the whole layer
	Local int // on this GPU: Count, except in a share under expert parallelism
	TopK  int
	Width int
	Gated bool

	// Hidden is the experts' input size: the model's, unless tokens are first
	// projected down to a latent space.
	Hidden int

	bias bool
}
