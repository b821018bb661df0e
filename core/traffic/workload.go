package traffic

import "math"

// Workload describes the requests and how they arrive. Exactly one of Users,
// RatePerS, Batch and Trace is set. Rates and counts are of requests, not of
// conversations. It is comparable.
type Workload struct {
	Users    int     // a closed loop: each sends a request when the last one has ended
	RatePerS float64 // an open loop
	Batch    int     // requests submitted at once
	Trace    *Trace  // a log, which also gives the lengths

	// Requests is how many users or a rate send in all; 0 means no end.
	Requests int

	Input, Output Lengths
	SharedTokens  int // the start of every prompt
	ReusedTokens  int // a start that each finds cached but holds for itself, as a later turn does
	LimitTokens   int // longer requests are cut; 0 means none is

	EvenArrivals bool    // equal gaps in place of random ones
	Burstiness   float64 // the shape of the gaps' gamma distribution; 0 means 1, which is Poisson
	TraceSpeed   float64 // 0 means 1

	Turns      int     // requests in a conversation; 0 means 1
	TurnTokens int     // the mean that a later turn adds; it varies as the first prompt does
	ThinkMs    float64 // the mean pause after an answer; pauses are exponential
}

// Converses reports whether requests follow on from earlier ones.
func (w *Workload) Converses() bool { return w.Turns > 1 }

// Uniform reports whether all requests are alike, and follow their answers without a pause.
func (w *Workload) Uniform() bool {
	return !w.Converses() && w.ThinkMs == 0 && w.input().longest() == w.Input.Mean && w.Output.longest() == w.Output.Mean
}

// HasTail reports whether some requests are far longer than most.
func (w *Workload) HasTail() bool { return w.Input.P99 > w.Input.Mean || w.Output.P99 > w.Output.Mean }

// MeanInputTokens is the mean prompt over all turns, before any cut.
func (w *Workload) MeanInputTokens() int {
	return w.Input.Mean + max(w.Turns-1, 0)*(w.Output.Mean+w.TurnTokens)/2
}

// MeanNewTokens is the mean part of a prompt that an unlimited cache would not hold.
func (w *Workload) MeanNewTokens() int {
	turns := max(w.Turns, 1)
	return max((w.Input.Mean-w.cachedTokens()+(turns-1)*w.TurnTokens)/turns, 1)
}

func (w *Workload) cachedTokens() int { return max(w.SharedTokens, w.ReusedTokens) }

// input is the lengths of first prompts, which vary only after the shared start.
func (w *Workload) input() Lengths {
	l := w.Input
	l.shared = w.cachedTokens()
	return l
}

// LongestTokens is the input and output of the longest request, before any cut.
// The turns of a conversation are seldom all long, so there it is a length that
// very few pass.
func (w *Workload) LongestTokens() int {
	if w.Trace != nil {
		return w.Trace.summary().longestTokens
	}
	input, output := w.input().longest(), w.Output.longest()
	if !w.Converses() {
		return input + output
	}
	later := float64(w.Turns - 1)
	inputReach, outputReach := float64(input-w.Input.Mean), float64(output-w.Output.Mean)
	turnReach := inputReach * float64(w.TurnTokens) / float64(w.Input.Mean)
	reach := inputReach + outputReach + math.Sqrt(later)*(outputReach+turnReach)
	return w.Input.Mean + w.Output.Mean + (w.Turns-1)*(w.Output.Mean+w.TurnTokens) + int(reach)
}
