package ui

import (
	"iter"
	"slices"
	"time"
)

const (
	sliceTime    = 12 * time.Millisecond  // of work between two chances for input
	progressTime = 100 * time.Millisecond // between frames that show partial results
)

// A Job is the state of long work.
type Job[T any] struct {
	Value    T       // the result so far
	Progress float64 // as last yielded, from 0 to 1
	Done     bool
	// Previous is the result for an earlier key, or nil. Showing it, marked as
	// stale, until there is a new one keeps a chart from flickering.
	Previous *T
}

// Work returns the job of that name, which it starts unless it is already
// running or done for key. The key must be comparable and cover all that run
// depends on. Run fills in value, and calls yield with its progress every few
// milliseconds; when yield returns false, it must return.
//
// Call Work from Render itself and not from the function of a Memo or Later,
// since a job that a frame does not ask for is stopped.
func Work[T any](p *Page, name string, key any, run func(value *T, yield func(progress float64) bool)) *Job[T] {
	a, id := p.app, p.info.Name+" "+name
	next := new(Job[T])
	if old := a.findJob(id); old != nil {
		state := old.state.(*Job[T])
		if old.key == key {
			old.wanted = true
			return state
		}
		if next.Previous = state.Previous; state.Done {
			next.Previous = &state.Value
		}
		state.Previous = nil // or each result would keep all those before it alive
	}
	j := a.startJob(id, func(yield func(float64) bool) {
		run(&next.Value, func(progress float64) bool {
			next.Progress = progress
			return yield(progress)
		})
		next.Progress, next.Done = 1, true
	})
	j.key, j.state, j.derived, j.wanted = key, next, true, true
	if !a.urgent {
		a.advance(j, time.Now().Add(sliceTime))
	}
	return next
}

// Go runs work in slices between frames, to its end, whatever view is showing.
// It stops earlier work of that name; a nil run does only that. Run calls yield
// as for [Work].
func (p *Page) Go(name string, run func(yield func(progress float64) bool)) {
	if run == nil {
		run = func(func(float64) bool) {}
	}
	p.app.startJob(p.info.Name+" "+name, run)
}

// Progress reports on the work that [Page.Go] started under name.
func (p *Page) Progress(name string) (progress float64, running bool) {
	if j := p.app.findJob(p.info.Name + " " + name); j != nil && !j.done {
		return j.progress, true
	}
	return 0, false
}

// scheduler shares the time between frames among jobs.
type scheduler struct {
	jobs      []*job
	paintedAt time.Time
}

type job struct {
	id       string
	next     func() (float64, bool)
	stop     func()
	pause    func() bool // lets a prediction wait for the next slice
	progress float64
	done     bool

	// The rest is for a job of Work.
	derived, wanted bool
	key, state      any
}

func (s *scheduler) findJob(id string) *job {
	if i := slices.IndexFunc(s.jobs, func(j *job) bool { return j.id == id }); i >= 0 {
		return s.jobs[i]
	}
	return nil
}

func (s *scheduler) working() bool {
	return slices.ContainsFunc(s.jobs, func(j *job) bool { return !j.done })
}

func (s *scheduler) beginFrame() {
	for _, j := range s.jobs {
		j.wanted = false
	}
}

// dropped is the panic that ends a job which is stopped in the middle of a
// prediction, so that none takes that for a failure of its scenario.
type dropped struct{}

func (a *App) startJob(id string, run iter.Seq[float64]) *job {
	a.stopJobs(func(j *job) bool { return j.id == id })
	j := &job{id: id}
	j.next, j.stop = iter.Pull(func(yield func(float64) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (dropped{}) {
				panic(cause)
			}
		}()
		j.pause = func() bool {
			if !yield(j.progress) {
				panic(dropped{})
			}
			return true
		}
		run(yield)
	})
	a.jobs = append(a.jobs, j)
	return j
}

func (a *App) stopJobs(match func(*job) bool) {
	for _, j := range slices.Clone(a.jobs) {
		if match(j) {
			a.jobs = slices.DeleteFunc(a.jobs, func(other *job) bool { return other == j })
			j.done = true
			a.resume(j, j.stop)
		}
	}
}

// advance runs a job until it ends or the deadline passes.
func (a *App) advance(j *job, deadline time.Time) {
	for !j.done && time.Now().Before(deadline) {
		more := false
		a.resume(j, func() { j.progress, more = j.next() })
		j.done = !more
	}
}

// resume runs a piece of a job, whose predictions then pause with it.
func (a *App) resume(j *job, piece func()) {
	c := a.calculator
	outer := c.Pause // A job may start another.
	c.Pause = func() bool { return j.pause() }
	a.protect(piece)
	c.Pause = outer
}

// tick does one slice of work or renders one frame. Doing both could hold the
// page for too long.
func (a *App) tick() (html string) {
	if a.stale && (!a.working() || time.Since(a.paintedAt) > progressTime) {
		return a.render(false)
	}
	deadline := time.Now().Add(sliceTime)
	for _, j := range slices.Clone(a.jobs) {
		if !j.done {
			a.advance(j, deadline)
			a.stale = true
		}
	}
	return ""
}
