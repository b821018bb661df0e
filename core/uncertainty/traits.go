package uncertainty

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// Mixer is the least common kind of layer by which a model mixes tokens.
type Mixer string

// The mixers.
const (
	Attention Mixer = "attention"
	Latent    Mixer = "latent"
	Sparse    Mixer = "sparse"
	Recurrent Mixer = "recurrent"
)

// Architecture is what the errors of a model's predictions depend on.
type Architecture struct {
	Mixer   Mixer   `csv:"mixer"`
	Experts int     `csv:"experts"`
	ActiveB float64 `csv:"active_b"` // billions of parameters that a token uses
}

// ArchitectureOf describes a model.
func ArchitectureOf(m *model.Model) Architecture {
	a := Architecture{Mixer: Attention, ActiveB: float64(m.ActiveParams()) / 1e9}
	if e := m.Experts(); e != nil {
		a.Experts = e.Count
	}
	for _, g := range m.Groups {
		switch {
		case g.DeltaNet != nil || g.Mamba != nil:
			a.Mixer = Recurrent
		case g.Latent != nil && a.Mixer == Attention:
			a.Mixer = Latent
		}
	}
	if m.SparseAttention() {
		a.Mixer = Sparse
	}
	return a
}

// Traits are the kind of a deployment, apart from its GPU and its sizes.
type Traits struct {
	Architecture
	Engine        engine.ID     `csv:"engine"`
	Weights       gpu.Precision `csv:"weights"`
	DataParallel  bool          `csv:"dp"`
	Pipelined     bool          `csv:"pp"`
	Disaggregated bool          `csv:"disaggregated"`
	Speculative   bool          `csv:"speculative"`
}

// Sizes are the amounts that a sweep of one set-up varies.
type Sizes struct {
	GPUs        float64 // of a replica
	Batch       float64 // requests that decode together on an attention rank
	InputTokens float64
}

// A point has a coordinate for each trait. They are scaled so that a distance of
// one is about as far as another engine on the same model and GPU.
type point [17]float64

func when(condition bool, value float64) float64 {
	if condition {
		return value
	}
	return 0
}

func pointOf(g *gpu.GPU, t *Traits) point {
	const half = math.Sqrt2 / 2 // Two choices that each have a coordinate are then one apart.
	return point{
		when(g.Vendor == gpu.AMD, 1.5),
		when(g.FP8TFLOPS == 0, 0.5),
		when(g.FP4TFLOPS > 0, 0.5),
		math.Log(g.BandwidthGBps) * 0.8,
		math.Log(g.RidgePoint(gpu.BF16)) * 0.8,

		when(t.Engine == engine.VLLM, half), when(t.Engine == engine.SGLang, half), when(t.Engine == engine.TRTLLM, half),
		math.Log(t.Weights.StoredBytes()) * 0.7,

		math.Log1p(float64(t.Experts)) / 4,
		math.Log(t.ActiveB) / 3,
		when(t.Mixer == Latent || t.Mixer == Sparse, 0.5) - when(t.Mixer == Recurrent, 0.8),
		when(t.Mixer == Sparse, 0.8),

		when(t.DataParallel, 0.8), when(t.Pipelined, 0.8), when(t.Disaggregated, 0.6), when(t.Speculative, 0.6),
	}
}

func (p *point) squaredDistance(other *point) (sum float64) {
	for i, x := range p {
		sum += (x - other[i]) * (x - other[i])
	}
	return sum
}

// scaled gives the sizes as three more coordinates.
func (s Sizes) scaled() Sizes {
	return Sizes{math.Log(s.GPUs) / 2, math.Log(max(s.Batch, 1)) / 4, math.Log(s.InputTokens) / 4}
}

// A span is the stretch of one such coordinate that a set-up's runs cover.
type span struct{ middle, reach float64 }

func spanOf(low, high float64) span { return span{(low + high) / 2, (high - low) / 2} }

func (s span) squaredDistance(x float64) float64 {
	past := math.Abs(x-s.middle) - s.reach
	return past * (past + math.Abs(past)) / 2 // 0 within the span, without a branch
}
