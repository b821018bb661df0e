package ui

import (
	"errors"
	"time"

	"github.com/ridgepoint/ridgepoint/calc"
)

const (
	replayJob = "replay"
	// answerTime is how long a frame waits for its estimate. One that takes longer goes on between frames.
	answerTime = 40 * time.Millisecond
	// patience is how long the last screen then stays, so that a short wait does not flicker.
	patience = 300 * time.Millisecond
)

// ErrReplaying is the error of [Page.Explain] while it works through a long replay.
// The scenario is then known to be valid.
var ErrReplaying = errors.New("the estimate is being computed")

type answer struct {
	calc.Explanation
	err error
}

func (a *App) explain() (*calc.Explanation, error) {
	if a.answer == nil {
		if a.answer = (&answer{err: a.unreadable}); a.unreadable == nil {
			a.replay(a.answer)
		}
	}
	if a.answer.err != nil {
		return nil, a.answer.err
	}
	return &a.answer.Explanation, nil
}

func (a *App) replay(into *answer) {
	scenario := a.scenario
	into.err = ErrReplaying
	j := a.startJob(replayJob, func(yield func(float64) bool) {
		bug := a.attempt(func() {
			for step, err := range a.calculator.Explaining(scenario) {
				switch {
				case err != nil:
					into.err = err
				case step.Explanation != nil:
					into.Explanation, into.err = *step.Explanation, nil
				case a.answer != into || !yield(step.Share):
					return
				}
			}
		})
		if bug != nil {
			into.err = bug
		}
	})
	wait := answerTime
	if scenario.Trace != nil { // It has a progress bar, and can be cancelled.
		wait = sliceTime
	} else if !a.painted { // The tables are being read, and the host's own copy of the answer is still showing.
		wait = patience
	}
	a.advance(j, time.Now().Add(wait))
}

func (a *App) replaying() bool { return a.answer != nil && errors.Is(a.answer.err, ErrReplaying) }

// finishReplay waits for the estimate, where there are no frames to keep coming.
func (a *App) finishReplay() (err error) {
	for _, err = a.explain(); a.replaying(); _, err = a.explain() {
		a.advance(a.findJob(replayJob), time.Now().Add(answerTime))
	}
	return err
}

// waits reports whether the screen should stay as it is for now, as its estimate is about to come.
func (a *App) waits() bool {
	switch {
	case !a.replaying() || !a.painted || a.scenario.Trace != nil:
		a.waitingSince = time.Time{}
		return false
	case a.waitingSince.IsZero():
		a.waitingSince = time.Now()
	}
	return time.Since(a.waitingSince) < patience
}
