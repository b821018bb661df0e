package scheduler

import (
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// A Stepper says how long a step takes. It must be comparable, as a pointer is.
type Stepper interface {
	StepMs(roofline.Step) float64
}

// Config is a replica's speed, limits and rules. Limits and sizes are those of
// one attention rank. It is comparable.
type Config struct {
	Stepper
	Role           engine.Role
	Ranks          int // attention ranks that step together; 0 means 1
	MaxBatchTokens int
	MaxSeqs        int
	Cache          Cache

	// PrefillFirst runs waiting prompts alone and makes decodes wait, where
	// other schedulers mix the two.
	PrefillFirst bool
	// Async plans each step while the one before it runs, so an arrival waits
	// one step more.
	Async bool
	// ReservedOutput is the share of the cache that jobs have yet to fill which
	// must be free before another is admitted. At 1 none is ever preempted.
	ReservedOutput float64
	// BalanceSteps holds prompts back while all ranks decode and not all have one,
	// so that they share a slow step. Every so many steps they run regardless.
	BalanceSteps int

	// With speculation, a step verifies DraftTokens more for each job, and
	// yields AcceptedTokens on average. Both are 0 without.
	DraftTokens    int
	AcceptedTokens float64
}

// Filled replaces the zeros that stand for ones, and lowers MaxSeqs to the
// decodes that a step's budget has room for.
func (c Config) Filled() Config {
	c.Ranks, c.AcceptedTokens = max(c.Ranks, 1), max(c.AcceptedTokens, 1)
	c.MaxSeqs = max(min(c.MaxSeqs, c.MaxBatchTokens/(c.DraftTokens+1)), 1)
	return c
}

// Cache is the KV cache of one GPU.
type Cache struct {
	Bytes        float64 // less the shared prefix, which is held once
	SharedTokens int     // the start of every prompt
	WindowTokens float64 // of the sliding layers; 0 if there are none

	Running Size
	// Retained is what a finished job leaves for the next turn of its
	// conversation. It is zero where the engine cannot reuse that.
	Retained Size

	// HostBytes of host memory keep histories too: all as they are written if
	// WritesThrough, else those that the GPU evicts.
	HostBytes       float64
	WritesThrough   bool
	ReloadMsPerByte float64
}

// Size is how the cache of a sequence grows with its length.
type Size struct {
	SequenceBytes    float64 // recurrent state and the unfilled end of a block
	TokenBytes       float64 // for each token after the shared prefix
	WindowTokenBytes float64 // for each token within the window
}

// Reuses reports whether anything is kept.
func (s Size) Reuses() bool { return s != Size{} }

// Bytes is the size of a sequence that holds so many tokens, and so many within its window.
func (s *Size) Bytes(tokens, windowedTokens float64) float64 {
	return s.SequenceBytes + s.TokenBytes*tokens + s.WindowTokenBytes*windowedTokens
}

// SizeBytes is the size of a sequence of so many tokens.
func (c *Cache) SizeBytes(s *Size, tokens float64) float64 {
	return s.Bytes(tokens-float64(c.SharedTokens), fast.Min(tokens, c.WindowTokens))
}
