package scheduler

// Between two pools a request is two jobs. The prefill replica's ends at its
// first token, and holds its cache until it is released. The decode replica's
// asks for room, is granted it, and is submitted once the cache has arrived.

// Reserve asks a decode replica for room. [Replica.Advance] says when it is granted.
func (p *Replica) Reserve(j *Job) {
	r := &p.ranks[j.Rank]
	if r.inbound.push(j); r.inbound.end.next == j {
		p.interrupt(j.ReadyMs)
	}
}

// Release frees the cache of a job that has ended on a prefill replica.
func (p *Replica) Release(j *Job, nowMs float64) {
	r := &p.ranks[j.Rank]
	r.unpark(j)
	r.finalBytes -= r.finalBytesOf(j)
	r.retain(j)
	if r.waiting() && r.leftTokens == 0 {
		if p.Async && p.steps > 0 { // The next plan sees the room, though it would not see an arrival.
			nowMs -= p.stepMs
		}
		p.interrupt(nowMs)
	}
}

// grant gives room to the jobs that ask for it, in order. One that was preempted
// comes back by itself.
func (r *rank) grant() {
	for j := r.inbound.end.next; j != &r.inbound.end && j.ReadyMs <= r.plannedAtMs && r.reserve(j); j = r.inbound.end.next {
		j.unlink()
		if !j.started {
			r.granted = append(r.granted, j)
			continue
		}
		j.insertBefore(r.head)
		r.head, r.replan = j, true
	}
}

// join adds the jobs whose caches have arrived to the batch. Their first token,
// which prefill made, reaches the client now.
func (r *rank) join() {
	for r.hasTurn() {
		j := r.head
		r.head = j.next
		r.unpark(j)
		r.number(j)
		if !j.started {
			j.started, j.AdmittedMs, j.FirstTokenMs, j.lastTokenMs = true, r.nowMs, r.nowMs, r.nowMs
		}
		if r.decodeOrEnd(j); j.stepsDone < j.Steps {
			r.cohorts = append(r.cohorts, cohort{j.lastTokenMs, 1})
		}
	}
}
