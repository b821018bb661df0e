package uncertainty

import (
	"math"
	"sort"
	"sync"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// A Setup sums up the published runs of one kind of deployment by one source. It
// holds their errors, in per cent and with the deployment left out of the fit,
// and no measurement.
type Setup struct {
	Source string `csv:"source"` // where they are published
	Model  string `csv:"model"`
	GPU    string `csv:"gpu"`
	Traits
	Runs int `csv:"runs"`

	FewestGPUs    float64 `csv:"fewest_gpus"`
	MostGPUs      float64 `csv:"most_gpus"`
	SmallestBatch float64 `csv:"smallest_batch"`
	LargestBatch  float64 `csv:"largest_batch"`
	ShortestInput float64 `csv:"shortest_input"`
	LongestInput  float64 `csv:"longest_input"`

	// The 10th, 50th and 90th percentile of predicted/measured − 1. Speed is the time
	// per token or, where that was not published, end to end or the throughput's reciprocal.
	SpeedLow  float64 `csv:"speed_low"`
	SpeedBias float64 `csv:"speed_bias"`
	SpeedHigh float64 `csv:"speed_high"`
	HasTTFT   bool    `csv:"has_ttft"`
	TTFTLow   float64 `csv:"ttft_low"`
	TTFTBias  float64 `csv:"ttft_bias"`
	TTFTHigh  float64 `csv:"ttft_high"`
}

// Evidence is measured set-ups, laid out for finding those near a case.
type Evidence struct {
	setups []Setup
	places []place
}

type place struct {
	box
	gpu gpu.GPU
	// weight is how much the set-up's errors count, and speed and ttft how far they reach.
	weight      float64
	speed, ttft Reach
}

// NewEvidence lays out set-ups, whose GPUs must be built in.
func NewEvidence(setups []Setup) *Evidence {
	e := &Evidence{setups: setups, places: make([]place, len(setups))}
	for i := range setups {
		s, p := &setups[i], &e.places[i]
		p.gpu, _ = gpu.Lookup(s.GPU)
		traits := pointOf(&p.gpu, &s.Traits)
		p.low = traits.sized(Sizes{s.FewestGPUs, s.SmallestBatch, s.ShortestInput})
		p.high = traits.sized(Sizes{s.MostGPUs, s.LargestBatch, s.LongestInput})
		p.weight = math.Sqrt(float64(s.Runs))
		p.speed, p.ttft = reachOf(s.SpeedLow, s.SpeedHigh), reachOf(s.TTFTLow, s.TTFTHigh)
		if !s.HasTTFT {
			p.ttft = p.speed
		}
	}
	return e
}

// reachOf turns errors round: where predictions were low, measurements lie above them.
func reachOf(lowPercent, highPercent float64) Reach {
	const worst = -95
	return Reach{Below: max(math.Log1p(max(highPercent, worst)/100), 0), Above: max(-math.Log1p(max(lowPercent, worst)/100), 0)}
}

// Published is the evidence that cmd/fit last wrote.
var Published = sync.OnceValue(func() *Evidence { return NewEvidence(embeddata.Rows[Setup]("measured.csv")) })

// HasRuns reports whether an engine was measured on a GPU with these figures.
// An empty engine stands for any.
func (e *Evidence) HasRuns(g *gpu.GPU, id engine.ID) bool {
	for i := range e.places {
		if own := &e.places[i].gpu; (id == "" || e.setups[i].Engine == id) &&
			own.BF16TFLOPS == g.BF16TFLOPS && own.BandwidthGBps == g.BandwidthGBps && math.Abs(own.MemoryGiB/g.MemoryGiB-1) < 0.1 {
			return true
		}
	}
	return false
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
	at := c.point()
	all := make([]Neighbour, len(e.setups))
	for i := range all {
		all[i] = Neighbour{&e.setups[i], math.Sqrt(e.places[i].squaredDistance(&at))}
	}
	sort.SliceStable(all, func(i, j int) bool { return all[i].Distance < all[j].Distance })
	return all[:min(count, len(all))]
}

// Surroundings is what the evidence says of a case.
type Surroundings struct {
	Distance    float64 // to the nearest set-up
	Speed, TTFT Reach   // of the errors nearby
}

// Around averages the set-ups' errors by inverse distance (Shepard's method), so
// that the answer moves smoothly with the case.
func (e *Evidence) Around(c *Case) Surroundings {
	const closest = 0.15 // Squared distances well below this count alike.
	at, nearest, total := c.point(), math.Inf(1), 0.0
	var s Surroundings
	for i := range e.places {
		p := &e.places[i]
		squared := p.squaredDistance(&at)
		if squared < nearest {
			nearest = squared
		}
		spread := (closest + squared) * (closest + squared)
		weight := p.weight / (spread * spread)
		s.Speed, s.TTFT, total = s.Speed.plus(weight, p.speed), s.TTFT.plus(weight, p.ttft), total+weight
	}
	return Surroundings{math.Sqrt(nearest), Reach{}.plus(1/total, s.Speed), Reach{}.plus(1/total, s.TTFT)}
}
