package traffic

// A Request is one prompt and its answer.
type Request struct {
	SentMs                    float64
	InputTokens, OutputTokens int
	// CachedTokens is the start of the prompt that an unlimited cache would hold:
	// a prefix that all share, or the conversation so far.
	CachedTokens int
	// Conversation is 0 for a request that stands alone. A [Source] numbers the
	// others from 1 without gaps.
	Conversation int

	// A Source sets the rest.
	Returns bool // the conversation was here before, so its history may have been evicted
	Cut     bool // it was shortened to the context limit
	turn    int32
}

// A Source hands out requests in the order that they are sent.
type Source interface {
	// NextMs is when the next request is sent: +Inf if none is, until one is done.
	NextMs() float64
	// Next writes that request into r.
	Next(r *Request)
	// Done tells the sender of a request that the answer has ended.
	Done(r *Request, nowMs float64)
}

// cut shortens a request to a context limit, if there is one.
func (r *Request) cut(limitTokens int) {
	if limitTokens > 0 && r.InputTokens+r.OutputTokens > limitTokens {
		r.shorten(limitTokens)
	}
}

// shorten has the prompt give way first, down to half of the limit. It loses its
// middle: the tokens that are new stay new.
func (r *Request) shorten(limitTokens int) {
	input := min(r.InputTokens, max(limitTokens-r.OutputTokens, limitTokens/2, 1))
	if r.Conversation > 0 {
		r.CachedTokens = max(r.CachedTokens-(r.InputTokens-input), 0)
	}
	r.CachedTokens = min(r.CachedTokens, input)
	r.InputTokens, r.OutputTokens, r.Cut = input, max(min(r.OutputTokens, limitTokens-input), 1), true
}
