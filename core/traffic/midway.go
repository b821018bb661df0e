package traffic

// StartMidway makes a workload that has just been Reset start as though it had run
// for long, so that a replay need not wait for whole conversations to pass. Users
// are in a pause, and a rate sends every turn from the start: conversations that
// began earlier stand in for the turns that have not yet come back. The history
// of such a conversation counts as cached for its first request.
func (g *Generator) StartMidway() {
	g.midway = true
	if g.RatePerS > 0 {
		g.newcomerMs /= float64(g.Turns)
	}
}

// UnderWay takes the i-th of the users that StartMidway left in a pause, and
// writes into r the request that they are waiting for instead. Long answers are
// under way for longer, so more of them are.
func (g *Generator) UnderWay(r *Request, i int) {
	g.newcomers--
	*r = Request{
		InputTokens:  g.input.quantile(evenly(inputStride, -1-i)),
		OutputTokens: g.output.tokenQuantile(evenly(outputStride, -1-i)),
		CachedTokens: g.SharedTokens,
	}
	if g.Turns > 1 {
		g.conversations++
		r.Conversation = g.conversations
	}
	g.skipAhead(r, g.turnOf(-1-i))
}

// turnOf spreads conversations evenly over their turns.
func (g *Generator) turnOf(i int) int { return int(evenly(turnStride, i) * float64(g.Turns)) }

// joinMidway moves a newcomer's request on to its turn, and finds when the next one comes.
func (g *Generator) joinMidway(r *Request) {
	g.skipAhead(r, g.turnOf(g.drawn.turns))
	g.drawn.turns++
	if g.Users > 0 { // The first of many pauses ends that many times sooner.
		g.newcomerMs += g.nextPauseMs() / float64(max(g.newcomers, 1))
		return
	}
	g.newcomerMs += g.nextGapMs()
	for ; g.returned > 0 && g.turnOf(g.drawn.turns) > 0; g.returned-- {
		g.drawn.turns++
		g.newcomerMs += g.nextGapMs()
	}
}

// skipAhead makes the first request of a conversation the one after so many turns.
func (g *Generator) skipAhead(r *Request, turns int) {
	const drawnTurns = 8 // The sum of more is close enough to its mean.
	r.turn = int32(turns)
	r.InputTokens += max(turns-drawnTurns, 0) * (g.Output.Mean + g.TurnTokens)
	for k := range min(turns, drawnTurns) {
		i := r.Conversation*drawnTurns + k
		r.CachedTokens = r.InputTokens + g.outputTokens(i)
		r.InputTokens = r.CachedTokens + g.turnTokens(g.inputTokens(i))
	}
	r.cut(g.LimitTokens)
}

// Settle ends the opening of a replay. From here a rate opens only new
// conversations, and each sequence starts a block, so that the next so many
// requests are a fair sample.
func (g *Generator) Settle(requests int) {
	g.drawn.requests, g.drawn.gaps, g.drawn.pauses = 0, 0, 0
	if g.RatePerS > 0 {
		g.midway = false
		g.pace(requests)
	}
}
