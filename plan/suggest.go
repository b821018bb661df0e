package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// minGain is the least improvement that is worth a change.
const minGain = 1.05

// A Suggestion is a change to a scenario, and the figure that it gives.
type Suggestion struct {
	Label   string   `json:"label"` // the subject of a sentence: "FP8 weights"
	Changes calc.Fix `json:"changes"`
	Metric  string   `json:"metric"`
	From    float64  `json:"from"`
	To      float64  `json:"to"`
	// Catch is what the change costs, if anything: "on twice the GPUs".
	Catch string `json:"catch,omitempty"`
}

// Suggest returns at most two changes that help a scenario most: the best one
// on the same hardware, then the best other. A scenario that cannot run gets
// none, since its error holds the fixes.
func Suggest(c *calc.Calculator, s calc.Scenario) []Suggestion {
	return SuggestInSteps(c, s, func() bool { return true })
}

// SuggestInSteps is [Suggest] for a caller that must stay responsive. It calls
// proceed between predictions, and makes no more once that returns false.
func SuggestInSteps(c *calc.Calculator, s calc.Scenario, proceed func() bool) (best []Suggestion) {
	now, err := c.Predict(s)
	if err != nil {
		return nil
	}
	full, _ := c.Resolve(s)
	chip, _ := c.GPU(s)
	sore := soreSpot(&now)
	tuning := helpful(c, s, &now, sore, tunings(full, chip, &now), proceed)
	others := helpful(c, s, &now, sore, upgrades(full, chip), proceed)
	if len(tuning) > 0 {
		best, others = tuning[:1:1], append(others, tuning[1:]...)
	}
	slices.SortStableFunc(others, byGain)
	best = append(best, others...)
	return best[:min(len(best), 2)]
}

// soreSpot is the figure that most needs help.
func soreSpot(r *calc.Result) calc.Metric {
	switch {
	case r.Overloaded:
		return metric("max_rate")
	case queues(r) || r.TTFTMs > r.E2EMs/2:
		return metric("ttft_ms")
	default:
		return metric("tpot_ms")
	}
}

func (s Suggestion) gain() float64 {
	if s.Metric == "max_rate" {
		return s.To / s.From
	}
	return s.From / s.To
}

func byGain(a, b Suggestion) int { return cmp.Compare(b.gain(), a.gain()) }

// helpful keeps the ideas that improve the figure, best first. One that only
// moves the wait elsewhere, so that requests end no sooner, does not count.
func helpful(c *calc.Calculator, s calc.Scenario, now *calc.Result, m calc.Metric, ideas []Suggestion, proceed func() bool) (kept []Suggestion) {
	for _, idea := range ideas {
		if !proceed() {
			return nil
		}
		changed, err := s.With(idea.Changes...)
		if err != nil || !c.Fits(changed) {
			continue
		}
		then, err := c.Predict(changed)
		idea.Metric, idea.From, idea.To = m.Name, m.Of(now), m.Of(&then)
		if err == nil && idea.gain() >= minGain && then.E2EMs < now.E2EMs {
			kept = append(kept, idea)
		}
	}
	slices.SortStableFunc(kept, byGain)
	return kept
}

func idea(label, catch string, fieldsAndValues ...string) Suggestion {
	s := Suggestion{Label: label, Catch: catch}
	for pair := range slices.Chunk(fieldsAndValues, 2) {
		s.Changes = append(s.Changes, calc.Change{Field: pair[0], Value: pair[1]})
	}
	return s
}

// tunings lists changes that keep the hardware.
func tunings(s calc.Scenario, chip gpu.GPU, r *calc.Result) (ideas []Suggestion) {
	const quality = "if the answers stay good enough"
	switch bytes := s.Weights.ValueBytes(); {
	case bytes > 1:
		ideas = append(ideas, idea("FP8 weights", quality, "weights", string(gpu.FP8)))
	case bytes == 1 && chip.FP4TFLOPS > 0:
		ideas = append(ideas, idea("NVFP4 weights", quality, "weights", string(gpu.NVFP4)))
	case bytes == 1:
		ideas = append(ideas, idea("INT4 weights", quality, "weights", string(gpu.INT4)))
	}
	if s.KVCache.ValueBytes() > 1 {
		ideas = append(ideas, idea("An FP8 KV cache", quality, "kv_cache", string(gpu.FP8)))
	}
	if r.SeqsFull {
		ideas = append(ideas, idea(fmt.Sprint("A running limit of ", 2*s.MaxSeqs), "", "max_seqs", strconv.Itoa(2*s.MaxSeqs)))
	}
	if tokens := 4 * s.MaxBatchTokens; s.MaxBatchTokens < 8192 && r.MeanBatch > 1 {
		ideas = append(ideas, idea(fmt.Sprintf("A step budget of %d tokens", tokens), "", "max_batch_tokens", strconv.Itoa(tokens)))
	}
	if s.PP > 1 && s.TP*s.PP <= chip.DomainGPUs {
		ideas = append(ideas, idea(fmt.Sprintf("TP %d in place of the pipeline", s.TP*s.PP), "", "tp", strconv.Itoa(s.TP*s.PP), "pp", ""))
	}
	if s.EP > 1 {
		ideas = append(ideas, idea("Splitting every expert (EP 1)", "", "ep", ""))
	} else if s.TP > 1 {
		ideas = append(ideas, idea(fmt.Sprintf("Expert parallelism (EP %d)", s.TP), "", "ep", strconv.Itoa(s.TP)))
	}
	return ideas
}

// upgrades lists changes that take more hardware, or dearer.
func upgrades(s calc.Scenario, chip gpu.GPU) (ideas []Suggestion) {
	if tp := strconv.Itoa(2 * s.TP); 2*s.TP <= chip.DomainGPUs {
		ideas = append(ideas, idea("TP "+tp, "on twice the GPUs", "tp", tp, "ep", unless(s.EP == 1, tp)))
	}
	if next, price := nextGPU(chip); price > 0 {
		catch := fmt.Sprintf("at an assumed $%.2f a GPU-hour", price)
		ideas = append(ideas, idea("The "+next.Name, catch, "gpu", next.ID, "gpu_hour_usd", ""))
	}
	return ideas
}

// nextGPU is the cheapest measured GPU that is clearly faster and no smaller.
func nextGPU(now gpu.GPU) (next gpu.GPU, usdPerHour float64) {
	const clearly = 1.2
	for _, g := range gpu.All() {
		better := g.BandwidthGBps >= clearly*now.BandwidthGBps && g.BF16TFLOPS >= now.BF16TFLOPS &&
			g.MemoryGiB >= 0.99*now.MemoryGiB && g.LinkGBps >= now.LinkGBps
		if price := calc.PriceOf(g.ID).GPUHourUSD; better && g.Measured() && price > 0 && (usdPerHour == 0 || price < usdPerHour) {
			next, usdPerHour = g, price
		}
	}
	return next, usdPerHour
}
