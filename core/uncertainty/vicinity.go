package uncertainty

import (
	"cmp"
	"math"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

// A Vicinity is the evidence as seen from one kind of deployment on one GPU,
// whatever its sizes. It is immutable.
type Vicinity struct {
	evidence *Evidence
	squared  []float64 // the distance to each set-up in all but its sizes
}

// Vicinity does the part of the work that a sweep over sizes need not repeat.
func (e *Evidence) Vicinity(g *gpu.GPU, t *Traits) Vicinity {
	at, v := pointOf(g, t), Vicinity{e, make([]float64, len(e.places))}
	for i := range e.places {
		v.squared[i] = at.squaredDistance(&e.places[i].traits)
	}
	return v
}

func (p *place) squaredDistance(at Sizes) float64 {
	return p.gpus.squaredDistance(at.GPUs) + p.batch.squaredDistance(at.Batch) + p.input.squaredDistance(at.InputTokens)
}

// A Neighbour is a measured set-up and its distance from a case. One is about as
// far as another engine on the same model and GPU.
type Neighbour struct {
	*Setup
	Distance float64
}

// Near is the distance up to which set-ups differ in about one trait.
const Near = 0.75

// Nearness puts the distance in words.
func (n Neighbour) Nearness() string {
	switch {
	case n.Distance < Near/3:
		return "very close"
	case n.Distance < Near:
		return "close"
	case n.Distance < 2*Near:
		return "similar"
	default:
		return "distant"
	}
}

// Nearest lists up to count set-ups, the nearest first.
func (e *Evidence) Nearest(c *Case, count int) []Neighbour {
	v, at := e.Vicinity(&c.GPU, &c.Traits), c.scaled()
	all := make([]Neighbour, len(e.setups))
	for i := range all {
		all[i] = Neighbour{&e.setups[i], math.Sqrt(v.squared[i] + e.places[i].squaredDistance(at))}
	}
	stable.Sort(all, func(a, b Neighbour) int { return cmp.Compare(a.Distance, b.Distance) })
	return all[:min(count, len(all))]
}

// Surroundings is what the evidence says of a case.
type Surroundings struct {
	Distance    float64 // to the nearest set-up
	Speed, TTFT Reach   // of the errors nearby
}

// Around averages the set-ups' errors by inverse distance (Shepard's method), so
// that the answer moves smoothly with the case.
func (v Vicinity) Around(sizes Sizes) Surroundings {
	const closest = 0.15 // Squared distances well below this count alike.
	at, nearest, total := sizes.scaled(), math.Inf(1), 0.0
	var speed, ttft Reach
	for i, squared := range v.squared {
		p := &v.evidence.places[i]
		squared += p.squaredDistance(at)
		if squared < nearest {
			nearest = squared
		}
		spread := (closest + squared) * (closest + squared)
		weight := p.weight / (spread * spread)
		speed, ttft, total = speed.plus(weight, p.speed), ttft.plus(weight, p.ttft), total+weight
	}
	return Surroundings{math.Sqrt(nearest), Reach{}.plus(1/total, speed), Reach{}.plus(1/total, ttft)}
}
