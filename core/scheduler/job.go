package scheduler

import "math"

// Jobs is a table of jobs by their IDs, which some replicas share. The caller may
// grow it between calls. ID 0 stands for none, and its entry is scratch.
//
// Replicas refer to jobs by ID, since in WebAssembly a collection stays open for
// as long as a replay computes, and makes each pointer that is stored slow.
type Jobs []Job

// A Job is one request's stay on one replica. The replica holds on to it until
// it has ended.
type Job struct {
	ID      int     // its index in [Jobs]
	Rank    int     // the attention rank that serves it
	ReadyMs float64 // when it reaches the scheduler

	InputTokens int
	// Steps is how many decode steps follow the first token. It is fixed in
	// advance, with speculation too, so that the end of a job is known.
	Steps int
	// CachedTokens of the prompt need no computing if they are still cached. With
	// Returns that depends on the rank's copy of History; without, they are.
	CachedTokens int
	History      int // names the conversation that it adds to; 0 keeps nothing

	// The replica fills these in.
	AdmittedMs, FirstTokenMs float64
	ReloadMs                 float64 // of the time between them, spent copying from host memory
	HitTokens                int
	Preemptions              int

	stepsDone   int     // stale while it decodes
	tokens      float64 // its prompt and what it has generated; likewise
	parkedBytes float64 // of cache, when it was given room
	finalBytes  float64 // and at its last token
	lastStep    int64   // the decode step in which it ends
	key         int64   // that it is filed under; 0 unless it decodes
	lastTokenMs float64 // before it was preempted
	prev, next  int     // its neighbours in a queue or a batch
	order       uint16  // of admission
	started     bool    // it has had its first token

	Returns bool // see CachedTokens
}

// Renew forgets the job's last request, and gives it the prompt of another.
func (j *Job) Renew(inputTokens int) {
	j.InputTokens, j.tokens = inputTokens, float64(inputTokens)
	j.ReadyMs, j.Preemptions, j.started, j.stepsDone, j.key = 0, 0, false, 0, 0
}

// Decoding reports whether the job is in its rank's batch.
func (j *Job) Decoding() bool { return j.key != 0 }

// A queue is jobs that wait for their turn.
type queue struct {
	first, last int
	readyMs     float64 // of the first; +Inf if there is none
}

func emptyQueue() queue { return queue{readyMs: math.Inf(1)} }

// push adds a job at the back, and reports whether it is the only one.
func (q *queue) push(jobs Jobs, j *Job) (alone bool) {
	if alone = q.first == 0; alone {
		q.first, q.readyMs = j.ID, j.ReadyMs
	} else {
		jobs[q.last].next = j.ID
	}
	j.next, q.last = 0, j.ID
	return alone
}

func (q *queue) pushFront(j *Job) {
	if q.first == 0 {
		q.last = j.ID
	}
	j.next, q.first, q.readyMs = q.first, j.ID, j.ReadyMs
}

func (q *queue) pop(jobs Jobs) {
	if q.first, q.readyMs = jobs[q.first].next, math.Inf(1); q.first != 0 {
		q.readyMs = jobs[q.first].ReadyMs
	}
}

// arrivalMs is when the first job reaches the scheduler, if that is still to come.
func (q *queue) arrivalMs(plannedAtMs float64) float64 {
	if q.readyMs <= plannedAtMs {
		return math.Inf(1)
	}
	return q.readyMs
}
