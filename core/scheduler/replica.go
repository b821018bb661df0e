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

	// The run of steps under way, if steps is not 0.
	steps, stepMs float64
	step          roofline.Step // the one in its middle
	decodeMs      float64       // the latest step without prefill, as a guess at the next

	heldSteps           float64 // since prompts were last let through
	holding             bool
	replan              bool // the second step would differ from the first
	cacheFull, seqsFull bool // a job waits for the planned run, for that reason
	preemptions         int
	ended, granted      []*Job
}

// Reset makes the replica an idle one at time zero. It keeps its buffers.
func (p *Replica) Reset(config Config) {
	*p = Replica{Config: config.Filled(), ranks: p.ranks, nextMs: math.Inf(1), idle: true, ended: p.ended, granted: p.granted}
	if cap(p.ranks) < p.Ranks {
		p.ranks = make([]rank, p.Ranks)
	}
	p.ranks = p.ranks[:p.Ranks]
	for i := range p.ranks {
		p.ranks[i].reset(p)
	}
}

// Submit queues a job, and cuts the run under way short if that would pass it by.
func (p *Replica) Submit(j *Job) {
	r := &p.ranks[j.Rank]
	if r.jobs.push(j); !r.waiting() {
		r.head = j
		p.interrupt(j.ReadyMs)
	}
}

// Resume adds a job that has already decoded for so many of its steps, if there is room.
// It is for starting a replay, before any job is submitted.
func (p *Replica) Resume(j *Job, stepsDone int) bool {
	r := &p.ranks[j.Rank]
	j.started, j.stepsDone = true, stepsDone
	if stepsDone < 0 || int(r.decoders.count) >= p.MaxSeqs || !r.reserve(j) {
		j.started, j.stepsDone = false, 0
		return false
	}
	r.unpark(j)
	r.number(j)
	r.jobs.push(j)
	r.decoders.add(&p.Config, j)
	r.cohorts = append(r.cohorts[:0], cohort{count: r.decoders.count})
	p.idle, p.nextMs = false, 0
	return true
}

// Decoding counts the jobs that a rank is generating tokens for.
func (p *Replica) Decoding(rank int) float64 { return p.ranks[rank].decoders.count }

// Preemptions counts those since Reset.
func (p *Replica) Preemptions() int { return p.preemptions }

// Progress says how many steps a decoding job had to go at the replica's last event.
func (p *Replica) Progress(j *Job) (atMs, stepsLeft float64) {
	return p.nowMs, float64(j.lastStep - p.ranks[j.Rank].decoders.step)
}

// NextEventMs is when Advance is due: +Inf while there is nothing to do.
func (p *Replica) NextEventMs() float64 { return p.nextMs }

// Advance moves on to the next event. It returns the jobs that ended then, and
// those that were granted room. Both slices hold until the next call.
func (p *Replica) Advance() (ended, granted []*Job) {
	p.ended, p.granted, p.nowMs = p.ended[:0], p.granted[:0], p.nextMs
	if p.steps == 0 {
		p.plan()
	} else {
		p.endRun()
	}
	return p.ended, p.granted
}

func (p *Replica) plan() {
	working := false
	for i := 0; i < len(p.ranks) && !working; i++ {
		working = p.ranks[i].working()
	}
	if !working {
		p.plannedAtMs = p.nowMs
	}
	p.replan, p.cacheFull, p.seqsFull = false, false, false
	steps, arrivalMs, tokens := p.balance(), math.Inf(1), 0.0
	for i := range p.ranks {
		r := &p.ranks[i]
		steps = fast.Min(steps, r.plan())
		tokens += r.step.Decodes + r.step.PrefillTokens
		arrivalMs = fast.Min(arrivalMs, fast.Min(r.jobs.arrivalMs(r.head, p.plannedAtMs), r.inbound.arrivalMs(r.inbound.end.next, p.plannedAtMs)))
	}
	if p.Usage != nil {
		p.Usage.CacheFull, p.Usage.SeqsFull = p.Usage.CacheFull || p.cacheFull, p.Usage.SeqsFull || p.seqsFull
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
	allDecode, allHavePrompts := p.BalanceSteps > 0, true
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

// arrivalMs is when a job of the queue reaches the scheduler, if that is still to come.
func (q *queue) arrivalMs(j *Job, plannedAtMs float64) float64 {
	if j == &q.end || j.ReadyMs <= plannedAtMs {
		return math.Inf(1)
	}
	return j.ReadyMs
}

func (p *Replica) endRun() {
	if p.plannedAtMs = p.nowMs; p.Async {
		p.plannedAtMs -= p.stepMs
	}
	if p.Usage != nil {
		p.Usage.addRun(p)
	}
	for i := range p.ranks {
		p.ranks[i].run(p.steps)
	}
	if p.holding {
		p.heldSteps += p.steps
	}
	p.steps, p.idle = 0, false
}

// interrupt has the scheduler look again at its first chance after a moment.
func (p *Replica) interrupt(atMs float64) {
	if p.steps == 0 {
		p.nextMs = fast.Min(p.nextMs, fast.Max(atMs, p.nowMs))
	} else if sooner := p.stepsUntil(atMs, p.stepMs); sooner < p.steps {
		p.cost(sooner)
	}
}
