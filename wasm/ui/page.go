package ui

import (
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// A Page is a view's access to its App. It stays valid for the App's life.
type Page struct {
	app  *App
	view View
	info Info
}

// Get returns the text of a scenario field or of one of the view's parameters,
// as it was typed. It is empty for a default.
func (p *Page) Get(name string) string { return p.app.state.values[keyOf(p.info, name)] }

// Set changes fields or parameters of the view that is showing, given as name
// and text in turn. A new load replaces the old one, of whatever kind. A new
// model brings the precisions that it last had, unless they are given too.
func (p *Page) Set(pairs ...string) { p.app.edit(pairValues(pairs)) }

// Last returns the text that a kind of load last had, or the last JSON object of
// a field such as gpu, even if something else has taken its place since.
func (p *Page) Last(name string) string { return p.app.state.memory[name] }

// Link returns the link to the present state with some changes, given as for
// [Page.Set]. Changing "view" leads to another view. For a link to the estimate
// of another scenario, use [calc.Scenario.Fragment].
func (p *Page) Link(pairs ...string) string {
	next, _ := p.app.state.edited(pairValues(pairs))
	if p.Embedded() { // The link may be opened in the full calculator. Followed in place, it keeps these.
		next = next.withoutEmbedding()
	}
	return next.link()
}

// Open goes to a link, as a click on widget.Link does.
func (p *Page) Open(link string) { p.app.open(link) }

// Site is the address of the full calculator, without a fragment. An element may know of none.
func (p *Page) Site() string { return p.app.options.Site }

// Scenario returns the scenario. Its error, a [*calc.FieldError], is for the
// first field whose text cannot be read; the scenario then lacks that field.
func (p *Page) Scenario() (calc.Scenario, error) { return p.app.scenario, p.app.unreadable }

// Calculator returns the app's calculator.
func (p *Page) Calculator() *calc.Calculator { return p.app.calculator }

// SetCalculator replaces the calculator of every view, as when kernel tables are
// imported. All that was computed or memoised is done again.
func (p *Page) SetCalculator(c *calc.Calculator) {
	p.app.calculator = c
	p.app.forget()
}

// Explain returns the scenario's result, which is computed once for all who ask.
func (p *Page) Explain() (*calc.Explanation, error) { return p.app.explain() }

// Embedded reports whether the app is an element of someone else's page.
func (p *Page) Embedded() bool { return p.app.options.Embedded }

// Controls lists the fields that an embedding page lets its readers change, if
// it has limited them.
func (p *Page) Controls() (names []string, limited bool) {
	text := p.Get(controlsParam)
	return splitControls(text), text != ""
}

// Offers reports whether the reader may change any of the named fields.
func (p *Page) Offers(fields ...string) bool { return slices.ContainsFunc(fields, p.app.state.offers) }

// Notify shows a message above the view until it is dismissed or replaced.
func (p *Page) Notify(tone widget.Tone, message string) { p.app.notice = notice{tone, message} }

// Apply is the action that makes changes to the scenario.
func Apply(changes []calc.Change) widget.Action {
	var pairs []string
	for _, change := range changes {
		pairs = append(pairs, change.Field, change.Value)
	}
	return widget.Set(pairs...)
}
