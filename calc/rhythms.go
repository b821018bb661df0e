package calc

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/serving"
)

// Rhythms is what a load itself adds to the ranges of its latencies.
type Rhythms struct {
	// Lowest and Highest bound the means over the rhythms that users of equal
	// lengths can keep. They are zero where the load has one steady state.
	Lowest, Highest serving.Means
	// Open says that requests come whether or not earlier ones have ended.
	Open bool
}

func (e *estimate) rhythms() Rhythms {
	return Rhythms{e.report.Lowest, e.report.Highest, e.Concurrency == 0 && e.Batch == 0}
}

// hold widens the ranges to hold each rhythm, with half of the doubt that the
// range has for the central one.
func (y *Rhythms) hold(r *Result) {
	hold := func(ms, lowestMs, highestMs float64, lowMs, highMs *float64) {
		if lowestMs > 0 {
			*lowMs, *highMs = min(*lowMs, lowestMs*math.Sqrt(*lowMs/ms)), max(*highMs, highestMs*math.Sqrt(*highMs/ms))
		}
	}
	hold(r.TTFTMs, y.Lowest.TTFTMs, y.Highest.TTFTMs, &r.TTFTLowMs, &r.TTFTHighMs)
	hold(r.TPOTMs, y.Lowest.TPOTMs, y.Highest.TPOTMs, &r.TPOTLowMs, &r.TPOTHighMs)
	hold(r.E2EMs, y.Lowest.E2EMs, y.Highest.E2EMs, &r.E2ELowMs, &r.E2EHighMs)
}

// order keeps a first token before the last. A queue at a rate has no bound, so
// it delays the end too. Users, or a batch, cannot queue for longer than it takes
// to serve them all.
func (y *Rhythms) order(r *Result) {
	answerMs := r.E2EMs - r.TTFTMs
	if y.Open {
		r.E2EHighMs = max(r.E2EHighMs, r.TTFTHighMs+answerMs)
	} else {
		r.TTFTHighMs = min(r.TTFTHighMs, r.E2EHighMs)
	}
	r.TTFTLowMs = min(r.TTFTLowMs, r.E2ELowMs)
}

func (e *estimate) noteRhythms() {
	const telling = 1.5
	if low, high := e.report.Lowest.TTFTMs, e.report.Highest.TTFTMs; high > telling*low {
		e.note("Users with equal lengths keep the rhythm that they start with, so the first token takes %.0f to %.0f ms. The range holds both; a spread or a tail leaves one.", low, high)
	}
}
