package calc

import (
	"slices"

	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/serving"
)

// addWarnings adds those that follow from the hardware and the replay.
func (e *estimate) addWarnings() {
	m := e.spec.Model
	e.warnings = slices.Concat(m.Notes, e.warnings)
	e.warnOfTraffic()
	if m.ContextTokens > 0 && e.MaxModelLen > m.ContextTokens {
		e.warn("Sequences of %d tokens pass the model's context limit of %d. The engine refuses them unless that limit is raised.",
			e.MaxModelLen, m.ContextTokens)
	}
	if e.gpu.WeightOnly(e.Weights) {
		e.warn("On the %s, %s weights save memory but are multiplied in 16 bits.", e.gpu.Name, e.Weights)
	}
	if !e.gpu.Measured() {
		e.warn("No kernels were timed on the %s: it borrows the efficiencies of the %s.", e.gpu.Name, e.gpu.Like)
	}
	if !e.spec.Tables.Times(mfu.AttentionDecode) {
		e.warn("Attention and all-reduce were not timed on a GPU like the %s: they borrow the efficiencies of NVIDIA's.", e.gpu.Name)
	}
	if e.gpu.OutlierRuns {
		e.warn("The only published %s runs took up to twice as long as predicted, for no known reason. Measure before you rely on this.", e.gpu.Name)
	}
	if e.PP > 1 {
		e.warn("A pipeline's stages are taken to be evenly loaded, which real engines fall short of.")
	}
}

// warnOfTraffic explains figures that the load makes surprising.
func (e *estimate) warnOfTraffic() {
	const mostlyStalled, oftenCut = 0.5, 0.005
	p := &e.report
	if p.Overloaded {
		e.warn("The deployment sustains at most %s requests a second, so its queue grows without end. The latencies are those of %d requests as it starts to.",
			formatNumber(serving.RoundedDown(p.MaxRatePerS)), p.Requests)
	}
	if p.StalledShare > mostlyStalled && e.Concurrency == 0 && e.Batch == 0 {
		e.warn("%s runs every waiting prompt before any answer goes on, so answers stand still for %.0f%% of their time. That eases once the running limit holds prompts back: a lower one shortens the time per token.",
			e.spec.Engine.Name, 100*p.StalledShare)
	}
	if p.CutShare > oftenCut {
		e.warn("%.2g%% of the requests pass the limit of %d tokens. They are cut to it here, where an engine would refuse them.", min(100*p.CutShare, 99), e.MaxModelLen)
	}
	if p.LostHistory > lostShare && e.scatters() {
		e.warn("The router sends turns to caches that do not hold their conversation, so %.0f%% of the history is computed again. Sticky routing avoids that.", 100*p.LostHistory)
	}
	if e.OffloadGiB > 0 && !e.converses() {
		e.note("Offloading changes nothing here: without turns, no request comes back for its history.")
	}
}
