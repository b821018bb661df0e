package uncertainty

import (
	"math"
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
	traits             point
	gpus, batch, input span
	gpu                gpu.GPU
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
		low, high := Sizes{s.FewestGPUs, s.SmallestBatch, s.ShortestInput}.scaled(), Sizes{s.MostGPUs, s.LargestBatch, s.LongestInput}.scaled()
		p.traits, p.gpus = pointOf(&p.gpu, &s.Traits), spanOf(low.GPUs, high.GPUs)
		p.batch, p.input = spanOf(low.Batch, high.Batch), spanOf(low.InputTokens, high.InputTokens)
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
