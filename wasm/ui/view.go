package ui

import (
	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
)

// A View is one screen of the calculator.
type View interface {
	Info() Info
	Render(p *Page) g.Node
}

// Info describes a view.
type Info struct {
	Name  string // in links, as view=Name
	Title string // on its tab
	// Params names the view's own state in a link. None may be a scenario field.
	Params []string
	// Bare views stand alone, without a tab or the frame around them.
	Bare bool
	// Embeddable views are offered by the Embed dialog.
	Embeddable bool
}

// A Handler is a view that acts on events.
type Handler interface {
	Handle(p *Page, e Event)
}

// A Starter is a view with something to do before the first frame, whichever
// view that shows: restoring from storage, for instance.
type Starter interface {
	Start(p *Page)
}

// An Announcer is a view with something to say above the other views, such as
// that imported data is changing their results. Its banner may be nil. The
// banner's buttons can set state and its links can open the view, but events go
// to the view that is showing.
type Announcer interface {
	Banner(p *Page) g.Node
}

// An Embedder is a view that needs more than its state to look the same in an
// element. It returns the changes, as for [Page.Set].
type Embedder interface {
	Embed(p *Page) (pairs []string)
}

// A Chooser is a view that answers with other scenarios than the page's own. Chosen
// is the one that stands for its answer, as of its latest frame, or why it has none.
type Chooser interface {
	Chosen(p *Page) (calc.Scenario, error)
}

// A Stiller is a bare view that can be written into a page, to be read before any
// script has run. Still leaves the view as it is, and gives its outermost element the attributes.
type Stiller interface {
	Still(p *Page, attributes g.Node) g.Node
}

// An Event is something that the reader did.
type Event struct {
	Action string // that of a widget.Action or a drop zone, or ActionInput
	Arg    string // that of a widget.Action
	Name   string // of the input
	Value  string // the input's text
	// Key is set for an input whose data-keys attribute lists it: the name of a
	// key, "click" or "blur".
	Key string
	// Continues is true where the event carries on the edit before it, as the next
	// digit of a number or the next move of a slider does. Back undoes them together.
	Continues bool
	Files     []File // dropped or picked, in order of path
}

// The actions of events that no widget.Action names.
const (
	ActionInput      = "input"      // an input changed
	ActionOpen       = "open"       // a link in the app was followed; Arg is the link
	ActionVisit      = "visit"      // the address changed, as on Back; Arg is the link
	ActionAttributes = "attributes" // an element's attributes changed; Arg is all of them, as in [Options]
	ActionTick       = "tick"       // the host is ready for the next frame
)

// A File is one that the reader has offered. [Page.Read] gets its content.
type File struct {
	Path  string // its name, after its folders if a folder was offered
	Size  int64
	Index int // by which the host knows it
}
