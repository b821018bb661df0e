package calc

import "math"

// holdRhythms widens the ranges to hold each rhythm that users of equal lengths
// can keep, with half of the doubt that the range has for the central one.
func (e *estimate) holdRhythms(r *Result) {
	hold := func(ms, lowestMs, highestMs float64, lowMs, highMs *float64) {
		if lowestMs > 0 {
			*lowMs, *highMs = min(*lowMs, lowestMs*math.Sqrt(*lowMs/ms)), max(*highMs, highestMs*math.Sqrt(*highMs/ms))
		}
	}
	low, high := &e.report.Lowest, &e.report.Highest
	hold(r.TTFTMs, low.TTFTMs, high.TTFTMs, &r.TTFTLowMs, &r.TTFTHighMs)
	hold(r.TPOTMs, low.TPOTMs, high.TPOTMs, &r.TPOTLowMs, &r.TPOTHighMs)
	hold(r.E2EMs, low.E2EMs, high.E2EMs, &r.E2ELowMs, &r.E2EHighMs)
	const telling = 1.5
	if high.TTFTMs > telling*low.TTFTMs {
		e.note("Users with equal lengths keep the rhythm that they start with, so the first token takes %.0f to %.0f ms. The range holds both; a spread or a tail leaves one.",
			low.TTFTMs, high.TTFTMs)
	}
}

// orderRanges keeps a first token before the last. A queue at a rate has no
// bound, so it delays the end too. Users, or a batch, cannot queue for longer
// than it takes to serve them all.
func (e *estimate) orderRanges(r *Result) {
	answerMs := r.E2EMs - r.TTFTMs
	if e.Concurrency == 0 && e.Batch == 0 {
		r.E2EHighMs = max(r.E2EHighMs, r.TTFTHighMs+answerMs)
	} else {
		r.TTFTHighMs = min(r.TTFTHighMs, r.E2EHighMs)
	}
	r.TTFTLowMs = min(r.TTFTLowMs, r.E2ELowMs)
}
