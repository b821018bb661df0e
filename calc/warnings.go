package calc

import "slices"

// addWarnings adds those that follow from the hardware and the replay.
func (e *estimate) addWarnings() {
	m := e.spec.Model
	e.warnings = slices.Concat(m.Notes, e.warnings)
	if e.report.Overloaded {
		e.warn("The server sustains at most %.3g requests a second, so its queue grows without end. The latencies are those of the first %d requests.",
			e.report.MaxRatePerS, e.report.Requests)
	}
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
	if e.class() == H20 {
		e.warn("The only published H20 runs took up to twice as long as predicted, for no known reason. Measure before you rely on this.")
	}
	if e.PP > 1 {
		e.warn("No measured run has a pipeline. Its stages are taken to be evenly loaded, which real engines fall short of.")
	}
}
