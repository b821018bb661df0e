package calc

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/roofline"
)

// A MeanRequest has the mean lengths of a scenario's requests.
type MeanRequest struct {
	InputTokens  float64
	NewTokens    float64 // of the input, those that an unlimited cache would not hold
	OutputTokens float64
}

// MeanRequest averages over the turns or the trace of a resolved scenario.
func (s Scenario) MeanRequest() (m MeanRequest) {
	if s.Trace != nil {
		share := 1 / float64(len(s.Trace.Requests))
		for _, r := range s.Trace.Requests {
			m.InputTokens += share * float64(r.InputTokens)
			m.NewTokens += share * float64(max(r.InputTokens-r.CachedTokens, 1))
			m.OutputTokens += share * float64(r.OutputTokens)
		}
		return m
	}
	w := (&setup{Scenario: s}).workload()
	input := min(w.MeanInputTokens(), s.MaxModelLen)
	return MeanRequest{float64(input), float64(min(w.MeanNewTokens(), input)), float64(s.OutputTokens)}
}

// An Approximation describes one replica by mean values, at a hundredth of the
// cost of a replay. It knows no queues, tails or evictions, so it errs on the
// hopeful side. It tells a search where to look, and is no prediction.
type Approximation struct {
	// Scenario is the replica, resolved.
	Scenario Scenario
	// Advisable is as for [Calculator.Advisable].
	Advisable bool

	role       engine.Role
	request    MeanRequest
	deployment *roofline.Deployment
	maxRunning float64 // on one attention rank
}

// An OperatingPoint is a replica's steady state with so many requests running.
type OperatingPoint struct {
	Running      float64
	RequestsPerS float64
	TPOTMs       float64
	PrefillShare float64 // of the GPUs' time
}

// Approximate describes one replica of a scenario that has one pool, in the
// given role. It reports false if the engine would not start.
func (c *Calculator) Approximate(s Scenario, role engine.Role, request MeanRequest) (*Approximation, bool) {
	u, err := c.resolvePool(s, role)
	if err != nil || !u.starts() {
		return nil, false
	}
	_, memory := u.memory()
	deployment, err := c.compile(&u.spec)
	if err != nil {
		return nil, false
	}
	tokens := int(request.InputTokens + request.OutputTokens/2)
	shared := memory.SharedBytes(max(u.CachedTokens, 0), tokens)
	held := (memory.CacheGiB*roofline.GiB - shared) / max(memory.SequenceBytes(tokens)-shared, 1)
	return &Approximation{u.Scenario, u.advisable(), role, request, deployment, max(min(held, float64(u.MaxSeqs)), 1)}, true
}

// stepTokens is the most that a rank prefills in one step. Each stage of a pipeline has a step in hand.
func (a *Approximation) stepTokens() float64 {
	s := &a.Scenario
	return min(float64(s.MaxBatchTokens*s.PP), float64(s.MaxSeqs)*a.request.NewTokens)
}

// stepMs times a step in which all attention ranks do the same work.
func (a *Approximation) stepMs(decodes, prefillTokens float64) float64 {
	r, peers := &a.request, float64(a.Scenario.DP-1)
	step := roofline.Step{
		Decodes: decodes, ContextTokens: r.InputTokens + r.OutputTokens/2, SharedTokens: float64(max(a.Scenario.CachedTokens, 0)),
		PeerTokens: peers * (decodes*float64(a.Scenario.DraftTokens+1) + prefillTokens),
	}
	if prefillTokens > 0 {
		step.Prefills, step.PrefillTokens = max(prefillTokens/r.NewTokens, 1), prefillTokens
		step.AttendedTokens, step.PeerPrefills = r.InputTokens-r.NewTokens/2, peers*step.Prefills
	}
	return a.deployment.StepMs(step)
}

// PromptMs is the time to prefill one prompt on an idle replica.
func (a *Approximation) PromptMs() float64 {
	r := &a.request
	chunk := min(r.NewTokens, a.stepTokens())
	step := roofline.Step{Prefills: 1, PrefillTokens: chunk, AttendedTokens: r.InputTokens - r.NewTokens/2}
	return a.deployment.StepMs(step) * r.NewTokens / chunk
}

// PromptsPerS is how many prompts the replica prefills if it does nothing else.
func (a *Approximation) PromptsPerS() float64 {
	tokens := a.stepTokens()
	return 1000 * float64(a.Scenario.DP) * tokens / a.request.NewTokens / a.stepMs(0, tokens)
}

// At is the operating point with so many requests running in the replica.
func (a *Approximation) At(running float64) OperatingPoint {
	ranks, yield := float64(a.Scenario.DP), max(a.Scenario.AcceptedTokens, 1)
	decodes := max(running/ranks, 1)
	ending := decodes * yield / a.request.OutputTokens // in each step, and as many begin
	decodeMs, prefillMs := a.stepMs(decodes, 0), 0.0
	if a.role != engine.Decode {
		// Prompts are spread over all steps or gathered in full ones, whichever is faster.
		tokens := ending * a.request.NewTokens
		added := func(chunk float64) float64 { return max(a.stepMs(decodes, chunk)-decodeMs, 0) * tokens / chunk }
		prefillMs = min(added(min(max(tokens, 1), a.stepTokens())), added(a.stepTokens()))
	}
	return OperatingPoint{
		Running:      decodes * ranks,
		RequestsPerS: 1000 * ranks * ending / (decodeMs + prefillMs),
		TPOTMs:       (decodeMs + prefillMs*(1-1/decodes)) / yield, // A request does not wait for its own prompt.
		PrefillShare: prefillMs / (decodeMs + prefillMs),
	}
}

// Within is the busiest operating point whose time per token is within the
// limit, or the lightest if there is none.
func (a *Approximation) Within(tpotMs float64) OperatingPoint {
	const precision = 1.02
	light, heavy := a.At(1), a.At(a.maxRunning*float64(a.Scenario.DP))
	if heavy.TPOTMs <= tpotMs {
		return heavy
	}
	for light.TPOTMs <= tpotMs && heavy.Running > precision*light.Running {
		if middle := a.At(math.Sqrt(light.Running * heavy.Running)); middle.TPOTMs <= tpotMs {
			light = middle
		} else {
			heavy = middle
		}
	}
	return light
}
