package roofline

// Step is the work of one forward pass on the busiest attention rank: decodes,
// chunks of prompts, or both. Counts may be fractional, as means are.
type Step struct {
	Decodes       float64 `json:"decodes"`        // sequences that each get a token, or have their drafts verified
	ContextTokens float64 `json:"context_tokens"` // their mean length
	SharedTokens  float64 `json:"shared_tokens"`  // the prefix that they have in common
	// WindowedTokens is the mean of their lengths, each cut to the model's sliding
	// window. Zero cuts the mean length instead, which is exact if all are equal.
	WindowedTokens float64 `json:"windowed_tokens,omitempty"`

	Prefills       float64 `json:"prefills"`        // prompts with a chunk in the step
	PrefillTokens  float64 `json:"prefill_tokens"`  // the tokens of those chunks
	AttendedTokens float64 `json:"attended_tokens"` // the mean position of such a token in its prompt

	// The other attention ranks together: their rows, drafts included, and their chunks.
	PeerTokens   float64 `json:"peer_tokens,omitempty"`
	PeerPrefills float64 `json:"peer_prefills,omitempty"`

	// Cold marks the first step after the engine stood idle: no earlier step
	// hides its preparation or fills the pipeline.
	Cold bool `json:"-"`
}

// AddChunk adds tokens of a prompt, of which prefixTokens are in the cache.
func (s *Step) AddChunk(prefixTokens, tokens float64) {
	pairs := s.PrefillTokens*s.AttendedTokens + tokens*(prefixTokens+tokens/2)
	s.Prefills++
	s.PrefillTokens += tokens
	s.AttendedTokens = pairs / s.PrefillTokens
}

// Tokens is the number of rows that go through each matrix, drafts aside.
func (s *Step) Tokens() float64 { return s.Decodes + s.PrefillTokens }

// Sequences is the number of requests in the step.
func (s *Step) Sequences() float64 { return s.Decodes + s.Prefills }
