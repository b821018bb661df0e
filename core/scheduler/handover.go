package scheduler

// Between two pools a request is two jobs. The prefill replica's ends at its
// first token, and holds its cache until it is released. The decode replica's
// asks for room, is granted it, and is submitted once the cache has arrived.

// Reserve asks a decode replica for room. [Replica.Granted] says when it has been.
func (p *Replica) Reserve(j *Job) {
	if r := &p.ranks[j.Rank]; r.inbound.push(*r.jobs, j) {
		p.interrupt(j.ReadyMs)
	}
}

// Release frees the cache of a job that has ended on a prefill replica.
func (p *Replica) Release(j *Job, nowMs float64) {
	r := &p.ranks[j.Rank]
	r.unpark(j)
	r.finalBytes -= j.finalBytes
	r.retain(j)
	if r.waiting.first != 0 && r.leftTokens == 0 {
		if p.Async && p.steps > 0 { // The next plan sees the room, though it would not see an arrival.
			nowMs -= p.stepMs
		}
		p.interrupt(nowMs)
	}
}

// grant gives room to the jobs that ask for it, in order. One that was preempted
// comes back by itself.
func (r *rank) grant() {
	for p := r.replica; r.inbound.readyMs <= p.plannedAtMs; {
		j := r.job(r.inbound.first)
		if !r.reserve(j) {
			return
		}
		if r.inbound.pop(*r.jobs); j.started {
			r.waiting.pushFront(j)
			p.replan = true
		} else {
			p.granted = append(p.granted, j.ID)
		}
	}
}

// join adds the jobs whose caches have arrived to the batch. Their first token,
// which prefill made, reaches the client now.
func (r *rank) join() {
	for nowMs := r.replica.nowMs; r.hasTurn(); {
		j := r.job(r.waiting.first)
		r.waiting.pop(*r.jobs)
		r.number(j)
		if j.started {
			r.stalls.extend(r.decoders.count, nowMs)
			r.stalls.extend(r.decoders.count+1, j.lastTokenMs)
		} else {
			r.setProgress(j, 0)
			j.AdmittedMs, j.FirstTokenMs = nowMs, nowMs
		}
		r.decodeOrEnd(j)
	}
	r.weigh()
}
