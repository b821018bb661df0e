package ui

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"time"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/trace"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// firstLink is what the full page opens on when its address has no fragment.
const firstLink = "workload=chat&concurrency=128"

// Options say how an App starts.
type Options struct {
	Link string // the URL fragment, without its "#"
	// Attributes are an element's, written as a link is. Link then holds the reader's
	// edits of them, if there are any yet.
	Attributes string
	Site       string // the address of the full calculator; empty where an element knows of none
	Embedded   bool   // in another page: no tabs, no storage, and the bare view by default
	Framed     bool   // the full page inside another, whose readers must all see the same: no storage
	Notice     string // a failure to tell the reader of
}

// An App is one calculator. It is not safe for concurrent use.
type App struct {
	host       Host
	options    Options
	pages      []*Page
	calculator *calc.Calculator

	state        *state
	authored     *state // what an embedding page has set, or nil
	scenario     calc.Scenario
	unreadable   error     // why a field is missing from scenario
	linkError    error     // what could not be used of the latest link or changes
	answer       *answer   // nil until someone asks
	waitingSince time.Time // for it, with the screen behind
	told         string    // the outcome that the host last heard of

	reading   *reading
	notice    notice
	toast     toast
	dialog    func(*Page) g.Node
	embedding embedding

	regions
	scheduler
	stale       bool   // the screen lags behind the state
	outstanding int    // calls to the host that have not ended
	link        string // of the last frame
	editing     bool   // the last step of the history is that of an edit which may go on
}

// A Frame is what the host should now show and do.
type Frame struct {
	// HTML is the whole screen, or empty if nothing is to change. In it, an empty
	// region marked data-same stands for what that region already holds.
	HTML  string
	Link  string
	Push  bool // Link is a new step in the history, and not a change to the last
	Title string
	// Outcome is the JSON of an embedded app's result or error, when it is new.
	Outcome string
	More    bool // send an ActionTick soon
	Waiting bool // the host has yet to answer a call
}

// New starts an app. A link that names no view shows the first one or, if the
// app is embedded, the first bare one.
func New(host Host, options Options, views ...View) *App {
	a := newApp(host, options, views)
	for _, p := range a.pages {
		if starter, ok := p.view.(Starter); ok {
			a.protect(func() { starter.Start(p) })
		}
	}
	return a
}

func newApp(host Host, options Options, views []View) *App {
	a := &App{host: host, options: options, calculator: new(calc.Calculator), stale: true}
	a.state = &state{values: map[string]string{}, memory: memory{}}
	for _, view := range views {
		info := view.Info()
		a.pages = append(a.pages, &Page{a, view, info})
		a.state.views = append(a.state.views, info)
		if a.state.home == "" && info.Bare == options.Embedded {
			a.state.home = info.Name
		}
	}
	a.visit(options.Link)
	if options.Attributes != "" {
		var err error
		if a.authored, err = a.state.authoredState(options.Attributes); options.Link == "" {
			a.adopt(a.authored, err)
		}
	} else if a.state.view().Bare || a.state.values[controlsParam] != "" {
		a.authored = a.state
	}
	a.link = a.state.link()
	if options.Notice != "" {
		a.notice = notice{widget.Failure, options.Notice}
	}
	return a
}

// Close ends the app's long work.
func (a *App) Close() { a.stopJobs(func(*job) bool { return true }) }

// Handle acts on an event and returns the next frame. It does not panic.
func (a *App) Handle(e Event) Frame {
	var html string
	if e.Action == ActionTick {
		html = a.tick()
	} else {
		before := a.page()
		a.editing = a.editing && e.Continues
		a.protect(func() { a.dispatch(e) })
		html = a.render(a.page() == before)
	}
	frame := Frame{
		HTML: html, Link: a.state.link(), Title: a.title(), Outcome: a.outcome(),
		More: a.stale || a.working(), Waiting: a.outstanding > 0,
	}
	if frame.Link != a.link {
		frame.Push = e.Action != ActionVisit && !a.editing
		a.link, a.editing = frame.Link, e.Name != ""
	}
	return frame
}

func (a *App) dispatch(e Event) {
	p := a.page()
	a.toast.text = ""
	switch e.Action {
	case ActionVisit:
		a.visit(e.Arg)
	case ActionOpen:
		a.open(e.Arg)
	case widget.ActionSet:
		changes, _ := url.ParseQuery(e.Arg + e.Value) // A button or a list wrote it.
		a.edit(changes)
	case widget.ActionCopy:
		a.copyText(e.Arg, "Copied")
	case actionShare:
		a.copyText(a.options.Site+"#"+a.state.link(), a.shareNews())
	case actionTraceUnit:
		a.answerUnit(trace.Unit(e.Arg))
	case actionTrace:
		a.switchTrace(e.Arg == "on")
	case actionEmbed, actionEmbedForm, actionEmbedControls:
		a.handleEmbed(e)
	case ActionAttributes:
		a.reauthor(e.Arg)
	case actionReset:
		a.adopt(cmp.Or(a.authored, a.state), nil)
	case actionCloseDialog:
		a.dialog = nil
	case actionDismiss:
		a.notice, a.linkError = notice{}, nil
	default:
		if e.Action == ActionInput && slices.Contains(linkNames(p.info), e.Name) {
			p.Set(e.Name, e.Value)
		} else if handler, ok := p.view.(Handler); ok {
			handler.Handle(p, e)
		}
	}
}

func (a *App) visit(link string) {
	if !a.options.Embedded {
		link = cmp.Or(link, firstLink)
	}
	a.dialog = nil
	a.adopt(a.state.opened(link))
}

// open follows a link. An element has no tabs to come back by, so it leaves a
// link to another view to the full calculator.
func (a *App) open(link string) {
	next, err := a.state.followed(link)
	if a.options.Embedded && next.view().Name != a.state.view().Name {
		if a.options.Site != "" {
			a.host.Open(a.options.Site + "#" + next.withoutEmbedding().link())
		}
		return
	}
	a.adopt(next, err)
}

// edit makes the reader's changes, and says so if they take a precision with them.
func (a *App) edit(changes url.Values) {
	changes, _ = a.state.unlocked(changes)
	next, err := a.state.edited(changes)
	if text := a.state.precisionNews(next, changes); text != "" {
		a.toast = toast{text, a.toast.serial + 1}
	}
	a.adopt(next, err)
}

func (a *App) adopt(next *state, err error) {
	next.remember()
	scenario, unreadable := next.scenario()
	if scenario != a.scenario || unreadable != nil || a.unreadable != nil {
		a.answer = nil
	}
	a.state, a.linkError, a.scenario, a.unreadable = next, err, scenario, unreadable
}

// page is that of the view that is showing.
func (a *App) page() *Page {
	name := a.state.view().Name
	for _, p := range a.pages {
		if p.info.Name == name {
			return p
		}
	}
	panic("ui: the state names no view")
}

// forget drops all that was computed with an earlier calculator.
func (a *App) forget() {
	a.answer, a.stale = nil, true
	a.shown = nil
	a.stopJobs(func(j *job) bool { return j.derived })
}

// attempt turns a panic into an error. The calculator may have been left half
// way through something, so its caches go.
func (a *App) attempt(f func()) (bug error) {
	defer func() {
		if cause := recover(); cause != nil {
			bug = fmt.Errorf("the calculator met an internal error, and has kept your inputs: %v", cause)
			a.calculator = &calc.Calculator{Tables: a.calculator.Tables, Overheads: a.calculator.Overheads}
		}
	}()
	f()
	return nil
}

// protect is attempt for work with no place of its own on the screen.
func (a *App) protect(f func()) {
	if bug := a.attempt(f); bug != nil {
		a.notice = notice{widget.Failure, Sentence(bug.Error())}
	}
}
