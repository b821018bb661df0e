package ui

import (
	"net/url"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/trace"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// A trace stays in memory, and the fields hold its summary. It is replayed for as
// long as they do, so a link, Back or an edit of the load needs no rule of its own.

const (
	speedField  = "trace_speed"
	actionTrace = "trace" // Arg is "on" or "off"
)

// A Trace is the log that the reader last gave.
type Trace struct {
	Name string
	*trace.Log

	summary []calc.Change
}

func (a *App) setTrace(name string, log *trace.Log) {
	a.state = a.state.clone()
	a.state.trace, a.state.values[speedField] = &Trace{name, log, log.Summary.Changes(1)}, ""
	a.switchTrace(true)
}

// Trace returns the reader's log, or nil. It is being replayed if the scenario has it.
func (p *Page) Trace() *Trace { return p.app.state.trace }

// ReplayTrace is the action that replays the reader's log, or else leaves its summary to be edited.
func ReplayTrace(on bool) widget.Action {
	if on {
		return widget.Do(actionTrace, "on")
	}
	return widget.Do(actionTrace, "off")
}

// TakenByTrace reports whether a field is one that the trace under replay stands in for.
func (p *Page) TakenByTrace(field string) bool {
	return p.app.scenario.Trace != nil && slices.ContainsFunc(p.Trace().summary, func(c calc.Change) bool { return c.Field == field })
}

func (a *App) switchTrace(on bool) {
	changes := url.Values{}
	if a.state = a.state.clone(); on && a.state.trace != nil {
		for _, change := range a.state.trace.summary {
			changes.Set(change.Field, change.Value)
		}
	}
	a.state.traceOff = !on
	a.edit(changes)
}

func (s *state) replaysTrace() bool {
	return s.trace != nil && !s.traceOff &&
		!slices.ContainsFunc(s.trace.summary, func(c calc.Change) bool { return s.values[c.Field] != c.Value })
}

// foldSpeed turns the speed of a trace that is not there, as in a shared link,
// into its summary's rate. A new load is taken as it is.
func (s *state) foldSpeed(changes url.Values) {
	if s.values[speedField] == "" || s.replaysTrace() {
		return
	}
	scenario, _ := s.scenario() // What cannot be read stays as it was typed.
	if speed := scenario.TraceSpeed; speed > 0 && scenario.Rate > 0 && changes.Has("rate") == changes.Has(speedField) {
		s.values["rate"] = format.Exact(float64(int64(scenario.Rate*speed*1e6+0.5)) / 1e6)
	}
	delete(s.values, speedField)
}

// shareNews confirms that a link was copied, and says if it leaves a trace behind.
func (a *App) shareNews() string {
	if a.scenario.Trace != nil {
		return "Link copied. It carries the trace's summary, not the trace."
	}
	return "Link copied"
}
