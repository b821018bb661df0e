package calibrate

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ridgepoint/ridgepoint/calc"
)

// A Run is one measured benchmark.
type Run struct {
	Name     string        `json:"name"`
	Source   string        `json:"source,omitempty"` // who measured it, where a file says
	Scenario calc.Scenario `json:"scenario"`         // as much of it as the file gives
	Measured Figures       `json:"measured"`
	// Medians says that the latencies of Measured are medians, where most runs give means.
	Medians bool `json:"medians,omitempty"`

	// These are read where a file has them, and are not fitted to.
	P50   Figures `json:"p50,omitzero"`
	P99   Figures `json:"p99,omitzero"`
	ITLMs float64 `json:"itl_ms,omitempty"` // the mean gap between streamed chunks

	// Needs names the fields that the user must give unless the file does, beyond those that all runs need.
	Needs   []string `json:"needs,omitempty"`
	Assumed []string `json:"assumed,omitempty"` // sentences on what the file leaves open

	// What a file says beside its scenario, to check the user's description by.
	ModelID        string  `json:"model_id,omitempty"`        // as the client or the server named it
	WeightsGiB     float64 `json:"weights_gib,omitempty"`     // on one GPU
	SequenceTokens float64 `json:"sequence_tokens,omitempty"` // the mean prompt and answer together

	// RepeatsPrompts is set if the client sends the same prompts in every run by
	// default, unless the server is known to keep no prefixes. Date orders such runs.
	RepeatsPrompts bool   `json:"repeats_prompts,omitempty"`
	Date           string `json:"date,omitempty"`

	// Labels, as a CSV file gives them.
	Group   string `json:"group,omitempty"`
	Dataset string `json:"dataset,omitempty"` // of real prompts, whose lengths are uneven
	Note    string `json:"note,omitempty"`
}

// Figures are one statistic of a benchmark's requests, and its throughput. Zero is unmeasured.
type Figures struct {
	TTFTMs    float64 `json:"ttft_ms,omitempty" csv:"ttft_ms"`
	TPOTMs    float64 `json:"tpot_ms,omitempty" csv:"tpot_ms"`
	E2EMs     float64 `json:"e2e_ms,omitempty" csv:"e2e_ms"`
	OutputTPS float64 `json:"output_tps,omitempty" csv:"output_tps"`
}

// The indices of [Figures.List].
const (
	TTFT = iota
	TPOT
	E2E
	Throughput
	FigureCount
)

// FigureNames are the figures' names among [calc.Metrics].
func FigureNames() [FigureCount]string {
	return [...]string{"ttft_ms", "tpot_ms", "e2e_ms", "output_tps"}
}

// List returns the figures in the order of [FigureNames].
func (f Figures) List() [FigureCount]float64 {
	return [...]float64{f.TTFTMs, f.TPOTMs, f.E2EMs, f.OutputTPS}
}

// check refuses figures that cannot be measurements. A run with medians alone is judged by those.
func (r *Run) check() error {
	const largest = 1e12
	for _, column := range r.measuredColumns() {
		if value := *column.value; !(value >= 0 && value < largest) || (value > 0 && value < 1/largest) {
			return fmt.Errorf("%s: %g cannot be a measurement", column.name, value)
		}
	}
	if m := &r.Measured; m.TTFTMs+m.TPOTMs+m.E2EMs == 0 && r.P50 != (Figures{}) {
		m.TTFTMs, m.TPOTMs, m.E2EMs, r.Medians = r.P50.TTFTMs, r.P50.TPOTMs, r.P50.E2EMs, true
	}
	if r.Measured == (Figures{}) {
		return errors.New("it has no measured latency or throughput")
	}
	return nil
}

// complete derives one length from the other and their sum, and the end-to-end time from its
// parts. Medians do not add up, nor do means over requests whose answers differ widely in length.
func (r *Run) complete() {
	if s, both := &r.Scenario, int(r.SequenceTokens+0.5); both > s.InputTokens+s.OutputTokens && (s.InputTokens == 0) != (s.OutputTokens == 0) {
		s.InputTokens, s.OutputTokens = cmp.Or(s.InputTokens, both-s.OutputTokens), cmp.Or(s.OutputTokens, both-s.InputTokens)
	}
	adds := !r.Medians && r.Dataset == "" && r.Scenario.OutputP99 == 0
	if m := &r.Measured; adds && m.E2EMs == 0 && m.TTFTMs > 0 && m.TPOTMs > 0 && r.Scenario.OutputTokens > 0 {
		m.E2EMs = m.TTFTMs + m.TPOTMs*float64(r.Scenario.OutputTokens-1)
	}
}

// Predicted picks from a result what the run's benchmark reports. An offline
// benchmark has no requests to time, so its end-to-end time is the whole batch's.
func (r *Run) Predicted(result calc.Result) Figures {
	f := Figures{result.TTFTMs, result.TPOTMs, result.E2EMs, result.OutputTPS}
	if r.Medians {
		f.TTFTMs, f.TPOTMs, f.E2EMs = result.TTFTP50Ms, result.TPOTP50Ms, result.E2EP50Ms
	}
	if r.Scenario.Offline && r.Scenario.Batch > 0 {
		f.E2EMs = result.DurationMs
	}
	return f
}

// Errors returns predicted/measured − 1 for each figure, or NaN if it was not
// measured. A figure that was not predicted is wrong by 100%.
func (r *Run) Errors(predicted Figures) (list [FigureCount]float64) {
	for i, measured := range r.Measured.List() {
		list[i] = math.NaN()
		if measured > 0 {
			list[i] = predicted.List()[i]/measured - 1
		}
	}
	return list
}

// Weights says how much each figure of the run counts in a fit. First tokens
// vary five times more between repeats than the rest, and throughput mostly
// restates the end-to-end time.
func (r *Run) Weights() [FigureCount]float64 {
	weights := [...]float64{TTFT: 0.3, TPOT: 1, E2E: 1, Throughput: 2}
	if r.Measured.E2EMs > 0 {
		weights[Throughput] = 0.2
	}
	if s := &r.Scenario; s.Concurrency > 1 && s.LengthSpread == 0 {
		// Such users keep their rhythm, so chance at the start decides how their wait divides.
		weights[TTFT], weights[TPOT] = weights[TTFT]/4, weights[TPOT]/2
	}
	for i, measured := range r.Measured.List() {
		if measured == 0 {
			weights[i] = 0
		}
	}
	return weights
}

// LogErrors is [Run.Errors] as a fit sees them: logarithms of ratios, and zero
// where a figure is missing on either side.
func (r *Run) LogErrors(predicted Figures) [FigureCount]float64 {
	list := r.Errors(predicted)
	for i, e := range list {
		list[i] = 0
		if e > -1 {
			list[i] = math.Log1p(e)
		}
	}
	return list
}
