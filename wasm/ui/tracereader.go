package ui

import (
	"bytes"
	"errors"
	"fmt"
	"path"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/trace"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const (
	readingJob      = "reading"
	actionTraceUnit = "trace-unit" // Arg answers the question; none cancels the reading

	// A page holds the file and its requests at once, so it takes less than the command line.
	maxTraceBytes    = 256 << 20
	maxTraceRequests = 6_000_000
)

// A reading is a log on its way to becoming the trace.
type reading struct {
	name     string
	share    float64
	question *trace.UnitError
	failure  error
}

// ReadTrace makes a file of the latest drop the scenario's traffic. The app shows
// the progress, and any question or failure, above the view.
func (p *Page) ReadTrace(file File) {
	r := &reading{name: path.Base(file.Path)}
	p.app.reading = r
	p.Read([]File{file}, maxTraceBytes, func(contents [][]byte, err error) {
		if err != nil {
			r.failure = fmt.Errorf("%w; cut it, compress it with gzip, or use the command line", err)
		} else if p.app.reading == r {
			p.OpenTrace(r.name, contents[0])
		}
	})
}

// OpenTrace is [Page.ReadTrace] for a file that has been read.
func (p *Page) OpenTrace(name string, data []byte) {
	p.app.readTrace(name, func(options trace.Options) (*trace.Log, error) {
		options.SizeBytes = int64(len(data))
		return trace.Read(name, bytes.NewReader(data), options)
	})
}

func (a *App) readTrace(name string, read func(trace.Options) (*trace.Log, error)) {
	r := &reading{name: name}
	a.reading = r
	a.startJob(readingJob, func(yield func(float64) bool) {
		log, err := read(trace.Options{MaxRequests: maxTraceRequests, Progress: func(share float64) bool {
			r.share = share
			return yield(share) && a.reading == r
		}})
		if question, asks := errors.AsType[*trace.UnitError](err); asks {
			r.question = question
		} else if r.failure = err; err == nil && a.reading == r {
			a.reading = nil
			a.setTrace(name, log)
		}
	})
}

func (a *App) answerUnit(unit trace.Unit) {
	r := a.reading
	if a.reading = nil; unit != "" && r != nil && r.question != nil {
		a.readTrace(r.name, func(options trace.Options) (*trace.Log, error) {
			options.Unit = unit
			return r.question.Resolve(options)
		})
	}
}

// traceStatus shows a log that is being read or replayed, or is nil.
func (a *App) traceStatus() g.Node {
	r, cancel := a.reading, widget.Do(actionTraceUnit, "")
	progress := func(label string, share float64, cancel widget.Action) g.Node {
		return widget.Box("card", widget.Progress(label, share), widget.QuietButton("Cancel", cancel))
	}
	var status g.Node
	switch j := a.findJob(replayJob); {
	case r == nil && a.replaying() && a.scenario.Trace != nil:
		status = progress("Replaying "+a.state.trace.Name, j.progress, ReplayTrace(false))
	case r == nil:
		return nil
	case r.question != nil:
		answer := func(label string, unit trace.Unit) g.Node {
			return widget.Button(label+": "+r.question.Reading(unit), widget.Do(actionTraceUnit, string(unit)))
		}
		status = widget.Notice(widget.Info, "Are the times in "+r.name+" seconds or milliseconds?",
			answer("Seconds", trace.Seconds), answer("Milliseconds", trace.Milliseconds), widget.QuietButton("Cancel", cancel))
	case r.failure != nil:
		status = widget.Notice(widget.Failure, Sentence("could not use "+r.name+": "+r.failure.Error()), widget.QuietButton("Dismiss", cancel))
	default:
		status = progress("Reading "+r.name, r.share, cancel)
	}
	return widget.Box("trace-status", status)
}
