package scheduler

// A Job is one request's stay on one replica. The replica holds on to it until
// it has ended.
type Job struct {
	ID      int     // the caller's
	Rank    int     // the attention rank that serves it
	ReadyMs float64 // when it reaches the scheduler

	InputTokens int
	// Steps is how many decode steps follow the first token. It is fixed in
	// advance, with speculation too, so that the end of a job is known.
	Steps int
	// CachedTokens of the prompt need no computing if they are still cached. With
	// Returns that depends on the rank's copy of History; without, they are.
	CachedTokens int
	Returns      bool
	History      int // names the conversation that it adds to; 0 keeps nothing

	// The replica fills these in.
	AdmittedMs, FirstTokenMs float64
	ReloadMs                 float64 // of the time between them, spent copying from host memory
	HitTokens                int
	Preemptions              int

	started     bool    // it has had its first token
	stepsDone   int     // stale while it decodes
	lastStep    int64   // the decode step in which it ends
	key         int64   // that it is filed under; 0 unless it decodes
	order       uint16  // of admission
	lastTokenMs float64 // before it was preempted
	prev, next  *Job
}

// Renew forgets the job's last request, so that it can serve another.
func (j *Job) Renew() { j.ReadyMs, j.Preemptions, j.started, j.stepsDone, j.key = 0, 0, false, 0, 0 }

// Decoding reports whether the job is in its rank's batch.
func (j *Job) Decoding() bool { return j.key != 0 }

// A queue is a ring of jobs, from its own next to its own prev.
type queue struct{ end Job }

func (q *queue) reset() { q.end.prev, q.end.next = &q.end, &q.end }

func (q *queue) push(j *Job) { j.insertBefore(&q.end) }

func (j *Job) insertBefore(next *Job) {
	j.prev, j.next = next.prev, next
	j.prev.next, next.prev = j, j
}

func (j *Job) unlink() { j.prev.next, j.next.prev = j.next, j.prev }
