package scheduler

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// A rank is one queue, one batch and one cache.
//
// Admission is first come, first served, and preemption takes the newest, which
// goes back to the front of the queue. Only the job there can be partly prefilled.
type rank struct {
	Config
	replica *Replica
	jobs    *Jobs

	waiting queue
	inbound queue // on a decode replica, the jobs that wait for room in the cache

	leftTokens    int   // of the first waiting prompt; 0 until it is admitted
	promptsEnding []int // in the planned step
	admitted      uint16
	decoders      decoders
	stalls        stalls

	// The cache holds the decoders, and parked jobs: those in prefill or in transit.
	decoderBytes float64
	growthBytes  float64 // what a step adds to that
	parked       int
	parkedBytes  float64
	finalBytes   float64 // of both kinds, at their last token
	histories    histories

	// The first of the planned steps.
	decodes, prefills, prefillTokens float64
	attendedPairs                    float64 // of a token of its chunks and a key
	reloadMs                         float64 // that it waits for host memory
}

func (r *rank) reset(replica *Replica, jobs *Jobs) {
	r.histories.reset()
	*r = rank{
		Config: replica.Config, replica: replica, jobs: jobs, waiting: emptyQueue(), inbound: emptyQueue(),
		promptsEnding: r.promptsEnding[:0], decoders: decoders{filed: r.decoders.filed[:0]},
		stalls: stalls{cohorts: r.stalls.cohorts[:0]}, histories: r.histories,
	}
}

func (r *rank) job(id int) *Job { return &(*r.jobs)[id] }

// plan fills in the next step, and returns how many like it can follow one
// another. Arrivals are the replica's concern.
func (r *rank) plan(plannedAtMs float64) (steps float64) {
	r.decodes, r.prefills, r.prefillTokens, r.attendedPairs, r.reloadMs = 0, 0, 0, 0, 0
	asked := r.waiting.readyMs <= plannedAtMs || r.leftTokens > 0
	if asked {
		if r.Role == engine.Decode {
			r.join()
		} else if r.PrefillFirst {
			r.planPrefills()
		}
	}
	if r.prefills == 0 {
		var preempted *Job
		for r.outgrows(1) && r.preempts() {
			preempted = r.preempt()
		}
		r.decodes = r.decoders.count
		switch {
		case preempted != nil:
			// No prompt is admitted in this step, nor later until that one has room. But its wait may end a hold.
			if r.Role == engine.Decode || r.replica.holding || r.heldBytes()+r.growthBytes+r.bytesOf(preempted) <= r.Cache.Bytes {
				return 1
			}
		case r.inbound.readyMs <= plannedAtMs:
			r.grant()
		case asked && !r.PrefillFirst && r.Role != engine.Decode:
			r.planPrefills()
		}
	}
	if len(r.promptsEnding) > 0 || r.reloadMs > 0 {
		return 1
	}
	return r.likeSteps()
}

// likeSteps is how many steps can pass until a job ends, the cache fills or the
// prompt in hand runs short of a whole chunk.
func (r *rank) likeSteps() (steps float64) {
	steps = math.Inf(1)
	if d := &r.decoders; r.decodes > 0 {
		if steps = float64(d.stepsUntilDue()); r.outgrows(steps) && r.preempts() {
			steps = (r.Cache.Bytes - r.heldBytes()) / r.growthBytes
		}
		if steps > minJumpTokens {
			steps = fast.Min(steps, minJumpTokens+maxJumpGrowth*d.contextTokens/d.count)
		}
	}
	if r.prefills > 0 {
		steps = fast.Min(steps, 1+float64(r.leftTokens-1)/r.prefillTokens)
	}
	return steps
}

// planPrefills spends the rest of the step's token budget on waiting prompts.
func (r *rank) planPrefills() {
	if r.replica.holding {
		return
	}
	budget := r.MaxBatchTokens - int(r.decodes)*(r.DraftTokens+1)
	for budget > 0 && (r.leftTokens > 0 || r.hasTurn() && r.admit()) {
		j, chunk := r.job(r.waiting.first), min(budget, r.leftTokens)
		tokens := float64(chunk)
		r.prefills++
		r.prefillTokens += tokens
		r.attendedPairs += tokens * (j.tokens - float64(r.leftTokens) + tokens/2)
		budget -= chunk
		if r.leftTokens -= chunk; r.leftTokens == 0 {
			r.promptsEnding = append(r.promptsEnding, j.ID)
			r.waiting.pop(*r.jobs)
		}
	}
}

// hasTurn reports whether the first waiting job has arrived, and fewer than MaxSeqs run.
func (r *rank) hasTurn() bool {
	if r.waiting.readyMs > r.replica.plannedAtMs {
		return false
	}
	if int(r.decoders.count)+len(r.promptsEnding) < r.MaxSeqs {
		return true
	}
	r.replica.seqsFull = true
	return false
}

// admit starts the prefill of the first waiting job, if there is room.
func (r *rank) admit() bool {
	j := r.job(r.waiting.first)
	if !r.reserve(j) {
		return false
	}
	r.number(j)
	hitTokens, reloadMs := j.CachedTokens, 0.0
	if j.History != 0 {
		hitTokens, reloadMs = r.lookUp(j)
	}
	hitTokens = min(hitTokens, int(j.tokens)-1) // Even a prompt that is wholly cached computes its last token.
	r.leftTokens = int(j.tokens) - hitTokens
	r.reloadMs += reloadMs
	if !j.started {
		j.AdmittedMs, j.HitTokens, j.ReloadMs = r.replica.nowMs, hitTokens, reloadMs
	}
	return true
}

func (r *rank) number(j *Job) {
	r.admitted++
	j.order = r.admitted
}

// preempt takes the newest job out of the cache, and returns it.
func (r *rank) preempt() *Job {
	j := r.job(r.waiting.first)
	if r.leftTokens > 0 {
		r.leftTokens = 0
		r.unpark(j)
	} else {
		j = r.job(r.decoders.newest)
		r.decoders.unfile(&r.Config, j)
		r.decoders.unlink(*r.jobs, j)
		r.weigh()
		if j.lastTokenMs = r.replica.nowMs; r.stalls.count > r.decoders.count {
			j.lastTokenMs = r.stalls.dropNewest()
		}
		r.retain(j)
		if r.Role == engine.Decode { // It cannot prefill, so the job's cache waits in host memory.
			r.inbound.pushFront(j)
		} else {
			r.waiting.pushFront(j)
		}
	}
	j.Preemptions++
	r.replica.preemptions++
	r.replica.cacheFull = true
	r.finalBytes -= j.finalBytes
	return j
}

// run hands out the tokens of so many planned steps, which began at startMs and have just ended.
func (r *rank) run(steps, startMs float64) {
	r.leftTokens -= int((steps - 1) * r.prefillTokens)
	d := &r.decoders
	if r.decodes > 0 {
		d.advance(&r.Config, steps)
		r.decoderBytes += steps * r.growthBytes
		r.stalls.clear()
	} else {
		r.stalls.extend(d.count, startMs)
	}
	r.noteUse()
	for d.count > 0 && d.stepsUntilDue() == 0 {
		j := r.job(d.filed[d.first].job)
		if d.unfile(&r.Config, j); j.stepsDone < j.Steps { // It has only filled its window.
			d.file(&r.Config, j)
			continue
		}
		d.unlink(*r.jobs, j)
		r.end(j)
	}
	for _, id := range r.promptsEnding {
		r.endPrompt(r.job(id))
	}
	r.promptsEnding = r.promptsEnding[:0]
	r.weigh()
}

// endPrompt gives a job the token that its last chunk yields.
func (r *rank) endPrompt(j *Job) {
	p := r.replica
	switch {
	case r.Role == engine.Prefill: // It stays parked until it is released.
		j.FirstTokenMs = p.nowMs
		p.ended = append(p.ended, j.ID)
		return
	case j.started:
		if r.setProgress(j, j.stepsDone+1); p.Usage != nil {
			p.Usage.addGaps(p.nowMs-j.lastTokenMs, 1)
		}
	default:
		r.setProgress(j, 0)
		j.FirstTokenMs = p.nowMs
	}
	r.decodeOrEnd(j)
}

// decodeOrEnd moves a parked job that has had a token into the batch, unless that was its last.
func (r *rank) decodeOrEnd(j *Job) {
	if r.unpark(j); j.stepsDone == j.Steps {
		r.end(j)
		return
	}
	r.decoders.link(*r.jobs, j)
	r.decoders.file(&r.Config, j)
}

func (r *rank) end(j *Job) {
	r.finalBytes -= j.finalBytes
	r.retain(j)
	r.replica.ended = append(r.replica.ended, j.ID)
}
