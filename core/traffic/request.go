package traffic

// A Request is one prompt and its answer.
type Request struct {
	SentMs                    float64
	InputTokens, OutputTokens int
	// CachedTokens is the start of the prompt that an unlimited cache would hold:
	// a prefix that all share, or the conversation so far.
	CachedTokens int
	Conversation int // 0 for a request that stands alone
}

// A Trace is a log of requests, in the order that they were sent.
type Trace struct {
	Requests []Request
}
