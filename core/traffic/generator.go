package traffic

import (
	"cmp"
	"math"

	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// A Generator is the [Source] of a workload without a trace. It keeps its
// tables and buffers from one Reset to the next.
type Generator struct {
	Workload
	input, output sampler
	order         *orders
	pauses, gaps  *gaps
	gapsShape     float64

	long          bool // it sends a block or more
	unsent        int
	conversations int
	drawn         draws
	paused        fast.Heap[turn] // by the end of the pause

	// Those who come without waiting for an answer: first users, a batch, a rate.
	newcomers  int
	newcomerMs float64
	meanGapMs  float64
	midway     bool // newcomers are somewhere in a conversation
	returned   int  // turns of a rate that midway newcomers have yet to make way for
}

// draws counts the terms taken from each sequence.
type draws struct{ requests, openings, turns, gaps, pauses int }

// A turn is a request that has yet to be sent. The zero value opens a conversation.
type turn struct {
	conversation, historyTokens int
	number                      int32
}

// Reset starts the workload from the beginning.
func (g *Generator) Reset(w Workload) {
	g.Workload, g.order, g.pauses = w, shuffled(), exponential()
	g.Turns = max(w.Turns, 1)
	g.input.reset(w.input())
	g.output.reset(w.Output)
	g.paused.Reset()
	g.unsent = cmp.Or(w.Batch, w.Requests, math.MaxInt/2)
	g.long = g.unsent >= BlockRequests
	g.conversations, g.drawn, g.newcomerMs, g.midway, g.returned = 0, draws{}, 0, false, 0
	if g.newcomers = cmp.Or(w.Users, (g.unsent+g.Turns-1)/g.Turns); w.RatePerS > 0 {
		g.startArrivals()
	}
}

func (g *Generator) startArrivals() {
	if shape := cmp.Or(g.Burstiness, 1); shape == 1 {
		g.gaps, g.gapsShape = exponential(), 1
	} else if shape != g.gapsShape {
		g.gaps, g.gapsShape = gamma(shape), shape
	}
	g.pace(g.Requests)
	g.newcomerMs = g.nextGapMs()
}

// pace stretches the gaps, as vLLM's client does, so that the next so many
// requests have exactly the stated rate.
func (g *Generator) pace(requests int) {
	g.meanGapMs = 1000 / g.RatePerS * float64(g.Turns)
	if count := (requests + g.Turns - 1) / g.Turns; count > 0 {
		sum := float64(count / BlockRequests * BlockRequests)
		for i := int(sum); i < count; i++ {
			sum += g.gap(i)
		}
		g.meanGapMs *= float64(count) / sum
	}
}

func (g *Generator) gap(i int) float64 {
	if g.EvenArrivals {
		return 1
	}
	return g.gaps[g.order.gaps.at(i)]
}

func (g *Generator) nextGapMs() float64 {
	g.drawn.gaps++
	if g.midway {
		return g.meanGapMs / float64(g.Turns) * g.gap(g.drawn.gaps-1)
	}
	return g.meanGapMs * g.gap(g.drawn.gaps-1)
}

func (g *Generator) nextPauseMs() float64 {
	if g.ThinkMs == 0 {
		return 0
	}
	g.drawn.pauses++
	return g.ThinkMs * g.pauses[g.order.pauses.at(g.drawn.pauses-1)]
}

func (g *Generator) inputTokens(i int) int {
	if !g.input.varies {
		return g.input.Mean
	}
	return g.draw(&g.input, i)
}

func (g *Generator) outputTokens(i int) int {
	if !g.output.varies {
		return g.output.Mean
	}
	return g.draw(&g.output, i)
}

// draw gives the i-th length. Runs of long ones matter with a tail or a queue,
// but a short benchmark has the stated mean only if they come evenly.
func (g *Generator) draw(s *sampler, i int) int {
	o, stride := &g.order.inputs, inputStride
	if s == &g.output {
		o, stride = &g.order.outputs, outputStride
	}
	if g.long && (s.P99 > 0 || g.RatePerS > 0) {
		return s.quantile((float64(o.at(i)) + 0.5) / quantiles)
	}
	return s.quantile(evenly(stride, i))
}

// Limit ends the workload after so many more requests.
func (g *Generator) Limit(requests int) { g.unsent = requests }

// NextMs implements [Source].
func (g *Generator) NextMs() float64 {
	switch {
	case g.unsent == 0:
		return math.Inf(1)
	case g.newcomers > 0:
		return fast.Min(g.newcomerMs, g.paused.Least())
	default:
		return g.paused.Least()
	}
}

// Next implements [Source].
func (g *Generator) Next(r *Request) {
	g.unsent--
	sentMs := g.paused.Least()
	if g.newcomers == 0 || sentMs < g.newcomerMs {
		g.write(r, g.paused.Pop(), sentMs)
		g.returned++
		return
	}
	g.newcomers--
	g.write(r, turn{}, g.newcomerMs)
	if g.midway {
		g.joinMidway(r)
	} else if g.RatePerS > 0 {
		g.newcomerMs += g.nextGapMs()
	}
}

func (g *Generator) write(r *Request, t turn, sentMs float64) {
	i := g.drawn.requests
	g.drawn.requests++
	r.SentMs, r.CachedTokens, r.OutputTokens = sentMs, g.cachedTokens(), g.outputTokens(i)
	r.Conversation, r.Returns, r.Cut, r.turn = 0, false, false, 0
	switch {
	case g.Turns == 1:
		r.InputTokens = g.inputTokens(i)
	case t.number == 0:
		// Few conversations open in a short replay, so these must come evenly.
		g.conversations++
		g.drawn.openings++
		r.Conversation, r.InputTokens = g.conversations, g.input.quantile(evenly(inputStride, g.drawn.openings))
	default:
		r.Conversation, r.turn, r.Returns = t.conversation, t.number, true
		r.CachedTokens, r.InputTokens = t.historyTokens, t.historyTokens+g.turnTokens(g.inputTokens(i))
	}
	r.cut(g.LimitTokens)
}

// turnTokens scales a first prompt's length to a later turn's.
func (g *Generator) turnTokens(inputTokens int) int {
	if inputTokens == g.Input.Mean {
		return g.TurnTokens
	}
	share := float64(inputTokens-g.SharedTokens) / float64(g.Input.Mean-g.SharedTokens)
	return max(int(share*float64(g.TurnTokens)+0.5), 1)
}

// Done implements [Source].
func (g *Generator) Done(r *Request, nowMs float64) {
	switch {
	case int(r.turn)+1 < g.Turns:
		g.paused.Push(nowMs+g.nextPauseMs(), turn{r.Conversation, r.InputTokens + r.OutputTokens, r.turn + 1})
	case g.Users > 0:
		g.paused.Push(nowMs+g.nextPauseMs(), turn{})
	}
}
