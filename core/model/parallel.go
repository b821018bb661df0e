package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxSuggestedDegree bounds the degrees that an error offers.
const maxSuggestedDegree = 64

// Parallel says how one replica is split over TP x DP x PP GPUs. A zero means 1.
type Parallel struct {
	TP int // GPUs that split each layer
	DP int // attention ranks that step together and share the experts
	PP int // pipeline stages
	EP int // sets that the experts are dealt into; TP/EP GPUs split each expert
}

func (p Parallel) orOnes() Parallel {
	return Parallel{max(p.TP, 1), max(p.DP, 1), max(p.PP, 1), max(p.EP, 1)}
}

// GPUs is how many one replica has.
func (p Parallel) GPUs() int { return p.StageGPUs() * max(p.PP, 1) }

// StageGPUs is how many share the experts of one pipeline stage.
func (p Parallel) StageGPUs() int { return max(p.TP, 1) * max(p.DP, 1) }

// A SplitError says that a degree of parallelism does not suit the model.
type SplitError struct {
	Field  string // tp, dp, pp or ep
	Reason string
	Valid  []int // degrees of tp, dp or ep that would do
}

func (e *SplitError) Error() string {
	if len(e.Valid) == 0 {
		return e.Reason
	}
	valid := make([]string, len(e.Valid))
	for i, degree := range e.Valid {
		valid[i] = strconv.Itoa(degree)
	}
	if last := len(valid) - 1; last > 0 {
		valid = append(valid[:last-1], valid[last-1]+" or "+valid[last])
	}
	return e.Reason + "; use " + strings.Join(valid, ", ")
}

// Check returns a [*SplitError] if engines cannot split the model in this way.
func (m *Model) Check(p Parallel) error {
	p = p.orOnes()
	if reason := m.tensorObstacle(p.TP); reason != "" {
		return &SplitError{"tp", reason, degrees(maxSuggestedDegree, m.tensorObstacle)}
	}
	if p.DP > 1 && m.Experts() == nil {
		return &SplitError{"dp", "the model has no experts for attention ranks to share (independent copies are replicas)", []int{1}}
	}
	expertObstacle := func(ep int) string { return m.expertObstacle(p, ep) }
	if reason := expertObstacle(p.EP); reason != "" {
		return &SplitError{"ep", reason, degrees(p.StageGPUs(), expertObstacle)}
	}
	if p.PP > m.Layers() {
		reason := fmt.Sprintf("%d stages are more than the layers; use %d or fewer", p.PP, m.Layers())
		return &SplitError{Field: "pp", Reason: reason}
	}
	return nil
}

func degrees(limit int, obstacle func(int) string) (valid []int) {
	for degree := 1; degree <= limit; degree++ {
		if obstacle(degree) == "" {
			valid = append(valid, degree)
		}
	}
	return valid
}

// tensorObstacle says why tp GPUs cannot share the layers, or is empty.
func (m *Model) tensorObstacle(tp int) string {
	for _, g := range m.Groups {
		switch a := g.Attention; {
		case a != nil && a.Heads%tp != 0:
			return indivisible(tp, a.Heads, "attention heads")
		case a != nil && a.KVHeads%tp != 0 && tp%a.KVHeads != 0:
			return fmt.Sprintf("%d neither divides the %d KV heads nor is a multiple of them", tp, a.KVHeads)
		case g.Latent != nil && g.Latent.Heads%tp != 0:
			return indivisible(tp, g.Latent.Heads, "attention heads")
		case g.Latent != nil && g.Latent.OutputGroups%tp != 0:
			return indivisible(tp, g.Latent.OutputGroups, "groups of attention heads")
		case g.DeltaNet != nil && g.DeltaNet.KeyHeads%tp != 0:
			return indivisible(tp, g.DeltaNet.KeyHeads, "linear-attention heads")
		case g.Mamba != nil && g.Mamba.Heads%tp != 0:
			return indivisible(tp, g.Mamba.Heads, "Mamba heads")
		case g.MLP != nil && g.MLP.Width%tp != 0:
			return indivisible(tp, g.MLP.Width, "columns of the MLP")
		}
	}
	return ""
}

// expertObstacle says why the experts cannot be dealt into ep sets, or is empty.
// Attention ranks may hold uneven sets, which engines fill with redundant experts.
func (m *Model) expertObstacle(p Parallel, ep int) string {
	switch experts, gpus := m.Experts(), p.StageGPUs(); {
	case ep == 1:
		return ""
	case experts == nil:
		return "the model has no experts to spread"
	case gpus%ep != 0 && p.DP == 1:
		return indivisible(ep, gpus, "GPUs of tp")
	case gpus%ep != 0:
		return indivisible(ep, gpus, "GPUs of tp x dp")
	case experts.Count%ep != 0 && (p.DP == 1 || ep > experts.Count):
		return indivisible(ep, experts.Count, "experts")
	}
	return ""
}

func indivisible(degree, count int, what string) string {
	return fmt.Sprintf("%d does not divide the %d %s", degree, count, what)
}

// Experts returns the model's routed experts, or nil for a dense model.
func (m *Model) Experts() *Experts {
	for _, g := range m.Groups {
		if g.Experts != nil {
			return g.Experts
		}
	}
	return nil
}

// Share returns the part of the group that one GPU holds. Routed experts are
// spread over TP x DP GPUs; all else is split by TP and repeated on each attention
// rank. KV heads are replicated once TP exceeds their count, and a latent cache
// is whole on every GPU.
func (g Group) Share(p Parallel) Group {
	p = p.orOnes()
	split := func(n *int) { *n = ceilDiv(*n, p.TP) }
	g.Attention = edited(g.Attention, func(a *Attention) { split(&a.Heads); split(&a.KVHeads) })
	g.Latent = edited(g.Latent, func(l *Latent) { split(&l.Heads); split(&l.OutputGroups) })
	g.DeltaNet = edited(g.DeltaNet, func(d *DeltaNet) { split(&d.KeyHeads); split(&d.ValueHeads) })
	g.Mamba = edited(g.Mamba, func(s *Mamba) { split(&s.Heads); split(&s.Groups) })
	g.MLP = edited(g.MLP, func(f *MLP) { split(&f.Width) })
	g.Experts = edited(g.Experts, func(e *Experts) {
		e.Local = ceilDiv(e.Count, p.EP)
		e.Width = ceilDiv(e.Width*p.EP, p.StageGPUs())
	})
	return g
}

// A Stage is what one GPU of a pipeline stage holds.
type Stage struct {
	Groups      []Group // shares, counting this stage's layers only
	First, Last bool    // it holds the embedding; it holds the output projection
	tp          int
}

// Stages deals the layers into p.PP stages as vLLM does: evenly, with any
// remainder going to the stages before the last. p must have passed [Model.Check].
func (m *Model) Stages(p Parallel) []Stage {
	p = p.orOnes()
	stages := make([]Stage, p.PP)
	rest := m.layout
	for i := range stages {
		layers := m.Layers() / p.PP
		if toLast := p.PP - 1 - i; toLast > 0 && toLast <= m.Layers()%p.PP {
			layers++
		}
		stages[i] = Stage{Groups: m.shares(rest[:layers], p), First: i == 0, Last: i == p.PP-1, tp: p.TP}
		rest = rest[layers:]
	}
	return stages
}

func (m *Model) shares(layout []int, p Parallel) []Group {
	shares := make([]Group, len(m.Groups))
	for i, g := range m.Groups {
		shares[i] = g.Share(p)
		shares[i].Layers = 0
	}
	for _, group := range layout {
		shares[group].Layers++
	}
	return slices.DeleteFunc(shares, func(g Group) bool { return g.Layers == 0 })
}

// edited returns a changed copy of a block, or nil where there is none.
func edited[Block any](block *Block, edit func(*Block)) *Block {
	if block == nil {
		return nil
	}
	changed := *block
	edit(&changed)
	return &changed
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }
