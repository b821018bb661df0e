package study

import (
	"cmp"
	"math"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/roofline"
)

// stretch is wide, so that a difference steps over the small jumps of a replay.
const stretch = 1.15

// A response says how a run's figures follow the overheads, without replaying it.
// The run is replayed once as it is, and once with each kind of time stretched.
// Other overheads then move each kind of time as they move the run's typical steps.
type response struct {
	// Times are the figures as first predicted, with throughput as its reciprocal.
	Times        [calibrate.FigureCount]float64
	Elasticities [kinds][calibrate.FigureCount]float64
	Steps        []typicalStep

	PromptTokens, Streams float64 // what the front end's costs are paid for; zero offline
	// Transfer is the cache's way to decode, where there are two pools: all of it, and its fixed part.
	TransferMs, FixedTransferMs float64
}

// A typicalStep stands for a share of the time of its kind.
type typicalStep struct {
	Spec      int // an index of the surrogate's
	Step      roofline.Step
	Ms, Share float64
}

// A surrogate predicts many runs at about a hundredth of the cost of replaying
// them. It is exact at its anchor, and holds no measurement.
type surrogate struct {
	anchor    engine.Overheads
	specs     []roofline.Spec
	responses []response
}

func newSurrogate(runs []calibrate.Run, anchor engine.Overheads) *surrogate {
	s := &surrogate{anchor: anchor, responses: make([]response, len(runs))}
	mixes := make([][frontEndWork][]bin, len(runs))
	inParallel(len(runs), func(c *calc.Calculator, i int) { mixes[i] = s.responses[i].record(c, runs[i], anchor) })
	places := map[roofline.Spec]int{}
	for i := range mixes {
		for _, mix := range mixes[i] {
			totalMs := 0.0
			for _, b := range mix {
				totalMs += b.totalMs
			}
			for _, b := range mix {
				spec := sameSteps(b.deployment.Spec)
				if _, ok := places[spec]; !ok {
					places[spec], s.specs = len(s.specs), append(s.specs, spec)
				}
				s.responses[i].Steps = append(s.responses[i].Steps, typicalStep{places[spec], b.step, b.deployment.StepMs(b.step), b.totalMs / totalMs})
			}
		}
	}
	return s
}

// sameSteps clears what no step's time depends on, so that fewer specs are compiled.
func sameSteps(spec roofline.Spec) roofline.Spec {
	if spec.Parallel.PP == 1 {
		spec.MaxBatchTokens = 0
	}
	return spec
}

// record leaves the response of a refused run at zero.
func (r *response) record(c *calc.Calculator, run calibrate.Run, anchor engine.Overheads) (mixes [frontEndWork][]bin) {
	c.Overheads, c.Steps = &anchor, nil
	result, err := c.Predict(run.Scenario)
	if err != nil {
		return mixes
	}
	r.Times = asTimes(run.Predicted(result))
	respond := func(k kind, stretch float64) {
		stretched, _ := c.Predict(run.Scenario) // Time does not decide what is refused.
		for figure, time := range asTimes(run.Predicted(stretched)) {
			if r.Times[figure] > 0 {
				r.Elasticities[k][figure] = elasticity(time/r.Times[figure], stretch)
			}
		}
	}
	largest := roofline.Step{Decodes: float64(run.Scenario.Concurrency + run.Scenario.Batch)}
	if run.Scenario.Rate > 0 {
		largest.Decodes = 2*result.MeanBatch + 8
	}
	largest.PrefillTokens = 2 * largest.Decodes * float64(cmp.Or(run.Scenario.InputTokens, 1024))
	for k := range frontEndWork {
		steps := recording{like: recorder{kind: k, stretch: stretch, largest: largest}}
		c.Steps = steps.wrap
		respond(k, stretch)
		mixes[k] = steps.mix()
	}
	if !run.Scenario.Offline {
		const frontEndStretch = 2 // It is a small share of the time.
		r.PromptTokens, r.Streams, r.TransferMs = float64(run.Scenario.InputTokens), result.MeanBatch, result.TransferMs
		if r.TransferMs > 0 && len(mixes[prefillSteps]) > 0 {
			r.FixedTransferMs = mixes[prefillSteps][0].deployment.TransferMs(0)
		}
		slower := anchor
		slower[engine.FrontEndRequestMs] *= frontEndStretch
		slower[engine.FrontEndTokenUs] *= frontEndStretch
		c.Overheads, c.Steps = &slower, nil
		respond(frontEndWork, frontEndStretch)
	}
	return mixes
}

// elasticity is the slope of a straight line or, past 1, the exponent of a power.
func elasticity(growth, stretch float64) float64 {
	if growth > stretch {
		return math.Log(growth) / math.Log(stretch)
	}
	return (growth - 1) / (stretch - 1)
}

func asTimes(f calibrate.Figures) [calibrate.FigureCount]float64 {
	times := f.List()
	if f.OutputTPS > 0 {
		times[calibrate.Throughput] = 1 / f.OutputTPS
	}
	return times
}

// gain is how many times a figure magnifies an error in all of the run's times.
func (r *response) gain(figure int) (gain float64) {
	for k := range kinds {
		gain += math.Abs(r.Elasticities[k][figure])
	}
	return gain
}

// predict gives each run's figures under other overheads.
func (s *surrogate) predict(overheads engine.Overheads) []calibrate.Figures {
	deployments := make([]*roofline.Deployment, len(s.specs))
	for i, spec := range s.specs {
		spec.Overheads = overheads
		deployments[i], _ = roofline.Compile(spec) // It has been compiled before.
	}
	figures := make([]calibrate.Figures, len(s.responses))
	for i := range s.responses {
		if r := &s.responses[i]; r.Times != [calibrate.FigureCount]float64{} {
			figures[i] = r.predict(deployments, &s.anchor, &overheads)
		}
	}
	return figures
}

func (r *response) predict(deployments []*roofline.Deployment, anchor, overheads *engine.Overheads) calibrate.Figures {
	var growth [kinds]float64
	for _, typical := range r.Steps {
		growth[kindOf(&typical.Step)] += typical.Share * (deployments[typical.Spec].StepMs(typical.Step)/typical.Ms - 1)
	}
	growth[frontEndWork] = r.frontEndMs(overheads)/r.frontEndMs(anchor) - 1
	laterMs := r.delayMs(overheads) - r.delayMs(anchor)
	if r.FixedTransferMs > 0 {
		laterMs += deployments[r.Steps[0].Spec].TransferMs(0) - r.FixedTransferMs
		laterMs += max(r.TransferMs-r.FixedTransferMs, 0) * (overheads[engine.TransferScale]/anchor[engine.TransferScale] - 1)
	}
	times := r.Times
	for figure := range times {
		change := 0.0
		for k, g := range growth {
			change += r.Elasticities[k][figure] * g
		}
		if figure == calibrate.TTFT || figure == calibrate.E2E {
			change += laterMs / times[figure]
		}
		// Times add up, but a queue that magnifies them follows a power, which cannot pass zero.
		gain := max(r.gain(figure), 1)
		times[figure] *= math.Pow(max(1+change/gain, leastShare), gain)
	}
	return calibrate.Figures{TTFTMs: times[calibrate.TTFT], TPOTMs: times[calibrate.TPOT], E2EMs: times[calibrate.E2E], OutputTPS: 1 / times[calibrate.Throughput]}
}

// leastShare of its first value is as low as any time is taken to fall.
const leastShare = 0.1

// frontEndMs is the work for a request that others queue behind.
func (r *response) frontEndMs(o *engine.Overheads) float64 {
	return o[engine.FrontEndRequestMs] + o[engine.FrontEndTokenUs]*r.PromptTokens/1000
}

// delayMs is what a request waits in the front end, and nobody queues behind.
func (r *response) delayMs(o *engine.Overheads) float64 {
	if r.PromptTokens == 0 {
		return 0
	}
	return o[engine.TransitMs] + o[engine.DeliveryUs]*r.Streams/1000
}
