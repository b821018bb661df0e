package scheduler

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// A rank is one queue, one batch and one cache.
//
// Admission is first come, first served, and preemption takes the newest. So
// one pointer divides the jobs: those before head run, and those from head on
// wait. Only the one at head can be partly prefilled.
type rank struct {
	*Replica
	jobs    queue
	head    *Job
	inbound queue // on a decode replica, the jobs that wait for room in the cache

	leftTokens    int    // of the prompt at head; 0 until it is admitted
	promptsEnding []*Job // in the planned step
	admitted      uint16
	decoders      decoders
	cohorts       []cohort

	// The cache holds the decoders, and parked jobs: those in prefill or in transit.
	parked      int
	parkedBytes float64
	finalBytes  float64 // of both kinds, at their last token
	histories   histories

	step     roofline.Step // the first of the planned ones
	reloadMs float64       // which waits this long for host memory
}

// A cohort is the decoders whose latest token came at one moment.
type cohort struct{ lastTokenMs, count float64 }

func (r *rank) reset(replica *Replica) {
	*r = rank{
		Replica: replica, promptsEnding: r.promptsEnding[:0], cohorts: r.cohorts[:0],
		decoders: decoders{filed: r.decoders.filed[:0]},
	}
	r.jobs.reset()
	r.inbound.reset()
	r.head = &r.jobs.end
}

func (r *rank) waiting() bool { return r.head != &r.jobs.end }

func (r *rank) working() bool { return r.decoders.count > 0 || r.leftTokens > 0 }

// plan fills in the next step, and returns how many like it can follow one
// another: until a job ends, the cache fills or the prompt in hand runs short of
// a whole chunk. Arrivals are the replica's concern.
func (r *rank) plan() (steps float64) {
	r.step.Decodes, r.step.Prefills, r.step.PrefillTokens, r.reloadMs = 0, 0, 0, 0
	if r.Role == engine.Decode {
		r.join()
	} else if r.PrefillFirst {
		r.planPrefills()
	}
	if r.step.Prefills == 0 {
		preempted := r.makeRoom()
		r.step.Decodes = r.decoders.count
		if preempted {
			return 1
		}
		if r.Role == engine.Decode {
			r.grant()
		} else if !r.PrefillFirst {
			r.planPrefills()
		}
	}
	if len(r.promptsEnding) > 0 || r.reloadMs > 0 {
		return 1
	}
	steps = math.Inf(1)
	if d := &r.decoders; r.step.Decodes > 0 {
		if steps = fast.Min(r.stepsThatFit(), d.stepsUntilDue()); steps > minJumpTokens {
			steps = fast.Min(steps, minJumpTokens+maxJumpGrowth*d.contextTokens/d.count)
		}
	}
	if r.step.Prefills > 0 {
		steps = fast.Min(steps, 1+float64(r.leftTokens-1)/r.step.PrefillTokens)
	}
	return steps
}

// planPrefills spends the rest of the step's token budget on waiting prompts.
func (r *rank) planPrefills() {
	budget := r.MaxBatchTokens - int(r.step.Decodes)*(r.DraftTokens+1)
	for !r.holding && budget > 0 && (r.leftTokens > 0 || r.admit()) {
		chunk := min(budget, r.leftTokens)
		r.step.AddChunk(r.tokens(r.head)-float64(r.leftTokens), float64(chunk))
		budget -= chunk
		if r.leftTokens -= chunk; r.leftTokens == 0 {
			r.promptsEnding = append(r.promptsEnding, r.head)
			r.head = r.head.next
		}
	}
}

// hasTurn reports whether the job at head has arrived, and fewer than MaxSeqs run.
func (r *rank) hasTurn() bool {
	if !r.waiting() || r.head.ReadyMs > r.plannedAtMs {
		return false
	}
	full := int(r.decoders.count)+len(r.promptsEnding) >= r.MaxSeqs
	r.seqsFull = r.seqsFull || full
	return !full
}

// admit starts the prefill of the job at head, if it is its turn and there is room.
func (r *rank) admit() bool {
	j := r.head
	if !r.hasTurn() || !r.reserve(j) {
		return false
	}
	r.number(j)
	tokens := int(r.tokens(j))
	hitTokens, reloadMs := r.lookUp(j)
	hitTokens = min(hitTokens, tokens-1) // Even a prompt that is wholly cached computes its last token.
	r.leftTokens = tokens - hitTokens
	r.reloadMs += reloadMs
	if !j.started {
		j.AdmittedMs, j.HitTokens, j.ReloadMs = r.nowMs, hitTokens, reloadMs
	}
	return true
}

func (r *rank) number(j *Job) {
	r.admitted++
	j.order = r.admitted
}

// makeRoom preempts the newest jobs until every decoder can grow for a step.
func (r *rank) makeRoom() (preempted bool) {
	for r.stepsThatFit() < 1 {
		preempted, r.cacheFull = true, true
		r.preempt()
	}
	return preempted
}

func (r *rank) preempt() {
	j := r.head
	if r.leftTokens > 0 {
		r.leftTokens = 0
		r.unpark(j)
	} else {
		j = j.prev
		r.decoders.remove(&r.Config, j)
		newest := &r.cohorts[len(r.cohorts)-1]
		j.lastTokenMs = newest.lastTokenMs
		if newest.count--; newest.count == 0 {
			r.cohorts = r.cohorts[:len(r.cohorts)-1]
		}
		r.retain(j)
	}
	j.Preemptions++
	r.preemptions++
	r.finalBytes -= r.finalBytesOf(j)
	if r.Role == engine.Decode { // It cannot prefill, so the job's cache waits in host memory.
		j.unlink()
		j.insertBefore(r.inbound.end.next)
	} else {
		r.head = j
	}
}

// run hands out the tokens of so many planned steps, which have just ended.
func (r *rank) run(steps float64) {
	if r.step.Prefills > 0 {
		r.leftTokens -= int((steps - 1) * r.step.PrefillTokens)
	}
	paused := r.decoders.count
	if r.step.Decodes > 0 {
		r.countGaps(steps)
		r.decoders.advance(&r.Config, steps)
		paused = 0
	}
	r.noteUse()
	for j := r.decoders.due(); j != nil; j = r.decoders.due() {
		r.decoders.remove(&r.Config, j)
		r.decodeOrEnd(j)
	}
	for _, j := range r.promptsEnding {
		r.endPrompt(j)
	}
	r.promptsEnding = r.promptsEnding[:0]
	if served := r.decoders.count - paused; served > 0 {
		r.cohorts = append(r.cohorts, cohort{r.nowMs, served})
	}
}

func (r *rank) countGaps(steps float64) {
	if u := r.Usage; u != nil {
		for _, c := range r.cohorts {
			u.addGaps(r.nowMs-(steps-1)*r.stepMs-c.lastTokenMs, c.count)
		}
		if steps > 1 {
			u.addGaps(r.stepMs, (steps-1)*r.decoders.count)
		}
	}
	r.cohorts = r.cohorts[:0]
}

// endPrompt gives a job the token that its last chunk yields.
func (r *rank) endPrompt(j *Job) {
	if r.Role == engine.Prefill { // It stays parked until it is released.
		j.FirstTokenMs = r.nowMs
		j.unlink()
		r.ended = append(r.ended, j)
		return
	}
	r.unpark(j)
	if j.started {
		j.stepsDone++
		if r.Usage != nil {
			r.Usage.addGaps(r.nowMs-j.lastTokenMs, 1)
		}
	} else {
		j.started, j.FirstTokenMs = true, r.nowMs
	}
	r.decodeOrEnd(j)
}

func (r *rank) decodeOrEnd(j *Job) {
	if j.stepsDone < j.Steps {
		r.decoders.add(&r.Config, j)
		return
	}
	j.unlink()
	r.finalBytes -= r.finalBytesOf(j)
	r.retain(j)
	r.ended = append(r.ended, j)
}
