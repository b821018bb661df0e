package ui_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/estimate"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
)

var tick = ui.Event{Action: ui.ActionTick}

// slowSteps takes so long to time each step, on the clock of a synctest bubble.
type slowSteps struct {
	*roofline.Deployment
	each time.Duration
}

func (s slowSteps) StepMs(step roofline.Step) float64 {
	time.Sleep(s.each)
	return s.Deployment.StepMs(step)
}

// slowed is a view that makes the app's calculator slow when it gets any event.
type slowed struct {
	ui.View
	each time.Duration
}

func (s slowed) Handle(p *ui.Page, _ ui.Event) {
	p.SetCalculator(&calc.Calculator{Steps: func(d *roofline.Deployment) scheduler.Stepper { return slowSteps{d, s.each} }})
}

func openSlowed(t *testing.T, view ui.View, each time.Duration) *uitest.Screen {
	s := uitest.Open(t, "concurrency=4", slowed{view, each})
	s.Send(ui.Event{Action: "slow"})
	return s
}

func TestALongEstimateGoesOnBetweenFrames(t *testing.T) {
	const batch = "12000" // It times some thousands of steps.
	want, _ := calc.Predict(calc.Scenario{Batch: 12_000})
	for name, c := range map[string]struct {
		each  time.Duration
		shows bool
	}{"the last screen stays": {30 * time.Microsecond, false}, "the wait shows": {time.Millisecond, true}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := openSlowed(t, new(estimate.View), c.each)
				frame, shown := s.App.Handle(input("batch", batch)), false
				if frame.HTML != "" || !frame.More || !strings.Contains(frame.Link, batch) {
					t.Fatalf("the first frame is %.200v", frame)
				}
				for !strings.Contains(frame.HTML, format.Exact(want.E2EMs)) {
					if !frame.More {
						t.Fatal("the answer never came")
					}
					frame = s.App.Handle(tick)
					shown = shown || strings.Contains(frame.HTML, "Estimating")
				}
				if shown != c.shows {
					t.Errorf("the wait was shown: %v", shown)
				}
			})
		})
	}
}

type slowFromTheStart struct{ slowed }

func (s slowFromTheStart) Start(p *ui.Page) { s.Handle(p, ui.Event{}) }

func TestTheFirstFrameWaitsLongerForItsAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := ui.New(new(uitest.Host), ui.Options{Link: "batch=12000"}, slowFromTheStart{slowed{new(estimate.View), 30 * time.Microsecond}})
		defer app.Close()
		if want, _ := calc.Predict(calc.Scenario{Batch: 12_000}); !strings.Contains(app.Handle(tick).HTML, format.Exact(want.E2EMs)) {
			t.Error("it has no figures")
		}
	})
}

func TestAnEditDropsALongEstimate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := openSlowed(t, new(estimate.View), 100*time.Microsecond)
		s.App.Handle(input("batch", "12000"))
		s.Send(input("batch", "2"))
		if want, _ := calc.Predict(calc.Scenario{Batch: 2}); s.Metric("e2e_ms") != want.E2EMs {
			t.Errorf("it shows %v ms, want %v", s.Metric("e2e_ms"), want.E2EMs)
		}
		s.Lacks("Estimating", "internal error")
	})
}

func TestAJobThatIsDroppedInAPredictionSeesNoError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started, ended := 0, 0
		view := &stub{info: ui.Info{Name: "one"}, render: func(p *ui.Page) g.Node {
			scenario, _ := p.Scenario()
			ui.Work(p, "job", scenario, func(*int, func(float64) bool) {
				started++
				if _, err := p.Calculator().Predict(scenario); err != nil {
					t.Error(err)
				}
				ended++
			})
			return nil
		}}
		s := openSlowed(t, view, 100*time.Microsecond)
		started, ended = 0, 0
		s.App.Handle(input("batch", "12000"))
		s.App.Handle(tick)
		s.Send(input("batch", "2"))
		if s.Lacks("internal error"); started != 2 || ended != 1 {
			t.Errorf("%d jobs started, and %d ended", started, ended)
		}
	})
}
