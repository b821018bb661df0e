package scheduler

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// A Replica is one engine, whose attention ranks step together. It must be
// Reset before use, and not be copied afterwards.
//
// It alternates between two events: planning a run of steps, and ending it. The
// caller submits every job that is sent by the time of the next event, and then
// calls Advance.
type Replica struct {
	Config
	// Usage, unless nil, adds up what the replica does. Replicas may share one.
	Usage *Usage

	ranks       []rank
	nowMs       float64
	plannedAtMs float64 // the next step can hold only jobs that were ready by then
	nextMs      float64
	idle        bool
	working     bool // some job is under way

	// The run of steps under way, if steps is not 0.
	steps, stepMs float64
	step          roofline.Step // the one in its middle
	decodeMs      float64       // the latest step without prefill, as a guess at the next

	batch float64 // the jobs that decode in it, or wait to, on all ranks

	heldSteps           float64 // since prompts were last let through
	holding             bool
	replan              bool // the second step would differ from the first
	cacheFull, seqsFull bool // a job waits for the planned run, for that reason
	preemptions         int
	ended, granted      []int
}

// Reset makes the replica an idle one at time zero, whose jobs will be in the
// given table. It keeps its buffers.
func (p *Replica) Reset(config Config, jobs *Jobs) {
	*p = Replica{Config: config.Filled(), ranks: p.ranks, nextMs: math.Inf(1), idle: true, ended: p.ended, granted: p.granted}
	if cap(p.ranks) < p.Ranks {
		p.ranks = make([]rank, p.Ranks)
	}
	p.ranks = p.ranks[:p.Ranks]
	for i := range p.ranks {
		p.ranks[i].reset(p, jobs)
	}
}

// Submit queues a job, and cuts the run under way short if that would pass it by.
func (p *Replica) Submit(j *Job) {
	if r := &p.ranks[j.Rank]; r.waiting.push(*r.jobs, j) {
		p.interrupt(j.ReadyMs)
	}
}

// Resume adds a job that has already decoded for so many of its steps, if there is room.
// It is for starting a replay, before any job is submitted.
func (p *Replica) Resume(j *Job, stepsDone int) bool {
	r := &p.ranks[j.Rank]
	r.setProgress(j, stepsDone)
	if stepsDone < 0 || int(r.decoders.count) >= p.MaxSeqs || !r.reserve(j) {
		j.Renew(j.InputTokens)
		return false
	}
	r.number(j)
	r.decodeOrEnd(j)
	r.weigh()
	p.idle, p.working, p.nextMs = false, true, 0
	return true
}

// Decoding counts the jobs that a rank is generating tokens for.
func (p *Replica) Decoding(rank int) float64 { return p.ranks[rank].decoders.count }

// Batch counts those of all ranks, as of the last plan.
func (p *Replica) Batch() float64 { return p.batch }

// Preemptions counts those since Reset.
func (p *Replica) Preemptions() int { return p.preemptions }

// Progress says how many steps a decoding job had to go at the replica's last event.
func (p *Replica) Progress(j *Job) (atMs, stepsLeft float64) {
	return p.nowMs, float64(j.lastStep - p.ranks[j.Rank].decoders.step)
}

// AppendState adds what its next steps depend on, apart from its jobs' progress and
// any histories. Times count from atMs.
func (p *Replica) AppendState(state []float64, atMs float64) []float64 {
	if p.idle {
		return append(state, 0)
	}
	state = append(state, 1, p.nowMs-atMs, p.plannedAtMs-atMs, p.steps, p.decodeMs, p.heldSteps)
	for i := range p.ranks {
		r := &p.ranks[i]
		state = append(state, float64(r.leftTokens), r.prefillTokens, r.stalls.count, r.heldBytes()/max(r.Cache.Bytes, 1))
	}
	return state
}

// NextEventMs is when Advance is due: +Inf while there is nothing to do.
func (p *Replica) NextEventMs() float64 { return p.nextMs }

// Advance moves on to the next event. Where a run ends and no job with it, nothing
// can come before the next plan, so it makes that too. It returns how many events it took.
func (p *Replica) Advance() (events int) {
	p.ended = p.ended[:0]
	p.granted = p.granted[:0]
	startMs := p.nowMs
	p.nowMs = p.nextMs
	if p.steps > 0 {
		p.endRun(startMs)
		if events++; len(p.ended) > 0 {
			return events
		}
	}
	p.plan()
	return events + 1
}

// Ended lists the IDs of the jobs that ended at the last event.
func (p *Replica) Ended() []int { return p.ended }

// Granted lists those that were given room at it.
func (p *Replica) Granted() []int { return p.granted }

func (p *Replica) plan() {
	if !p.working {
		p.plannedAtMs = p.nowMs
	}
	p.replan, p.cacheFull, p.seqsFull, p.batch = false, false, false, 0
	steps, arrivalMs, tokens := math.Inf(1), math.Inf(1), 0.0
	if p.BalanceSteps > 0 {
		steps = p.balance()
	}
	for i := range p.ranks {
		r := &p.ranks[i]
		steps = fast.Min(steps, r.plan(p.plannedAtMs))
		tokens += r.decodes + r.prefillTokens
		p.batch += r.decoders.count
		arrivalMs = fast.Min(arrivalMs, fast.Min(r.waiting.arrivalMs(p.plannedAtMs), r.inbound.arrivalMs(p.plannedAtMs)))
	}
	if u := p.Usage; (p.cacheFull || p.seqsFull) && u != nil {
		u.CacheFull, u.SeqsFull = u.CacheFull || p.cacheFull, u.SeqsFull || p.seqsFull
	}
	switch {
	case tokens > 0:
		p.startRun(steps, arrivalMs)
	case !p.replan:
		p.idle, p.nextMs = true, arrivalMs
	}
}

// balance decides whether to hold prompts back, and returns for how many steps that holds.
func (p *Replica) balance() (steps float64) {
	allDecode, allHavePrompts := true, true
	for i := 0; i < len(p.ranks) && allDecode; i++ {
		r := &p.ranks[i]
		allDecode, allHavePrompts = r.decoders.count > 0, allHavePrompts && (r.leftTokens > 0 || r.hasTurn())
	}
	steps = float64(p.BalanceSteps-1) - p.heldSteps
	if p.holding = allDecode && !allHavePrompts && steps > 0; p.holding {
		return steps
	}
	if p.heldSteps = 0; allDecode {
		return 1
	}
	return math.Inf(1)
}

func (p *Replica) endRun(startMs float64) {
	if p.plannedAtMs = p.nowMs; p.Async {
		p.plannedAtMs -= p.stepMs
	}
	if p.Usage != nil {
		p.Usage.addRun(p, startMs)
	}
	underWay := 0.0
	for i := range p.ranks {
		r := &p.ranks[i]
		r.run(p.steps, startMs)
		underWay += r.decoders.count + float64(r.leftTokens)
	}
	if p.holding {
		p.heldSteps += p.steps
	}
	p.steps, p.idle, p.working = 0, false, underWay > 0
}

// interrupt has the scheduler look again at its first chance after a moment.
func (p *Replica) interrupt(atMs float64) {
	if p.steps == 0 {
		p.nextMs = fast.Min(p.nextMs, fast.Max(atMs, p.nowMs))
	} else if sooner := p.stepsUntil(atMs, p.stepMs); sooner < p.steps {
		p.cost(sooner)
	}
}
