// Package ui is the calculator's user interface, in plain Go: events go in and
// HTML comes out. It knows nothing of syscall/js, so it is tested natively, and
// the build runs it to prerender the page.
//
// # Packages
//
//	ui         the App: state, links, rendering, long work, the frame around a view
//	ui/views   the list of views; a new view is a package and a line there
//	ui/form    the scenario's inputs, for any view to include
//	ui/paste   the box that turns what the reader has into the scenario
//	ui/widget  cards, tables, inputs, buttons and notices
//	ui/chart   plots and bars as SVG
//	ui/format  numbers for people
//	ui/summary a plan in words, for the page, the command line and the library
//	ui/uitest  an App on a fake host, for tests
//
// Every style sheet in web/css is bundled. Package web/browser drives the
// built page in Chromium and takes screenshots.
//
// # State
//
// The state is text: the scenario's fields, which all views share, and each
// view's own parameters ([Info]). The URL fragment holds it, so links, Back and
// Forward need no code in a view. An input that is named after a field or a
// parameter sets it, and so does a button with a widget.Set action. What does
// not belong in a link goes in the view's struct: each App has its own views,
// and many apps may share a page, so keep nothing in package variables.
//
// What the reader typed is theirs, so the ways to a new state differ:
//
//	the address, Back   the link is the whole truth
//	an edit             changes what it names; a precision goes with its model
//	a link in the app   replaces the question, but keeps the calibration and prices
//	a tab               keeps the fields, but for those that a link from that view replaced
//
// [Page.Last] recalls what another choice has displaced.
//
// # Rendering
//
// A [View] renders all of itself after every event. The browser changes only
// the nodes that differ, so inputs keep their focus and selection, and siblings
// are matched by tag and by data-key, name or first class. To keep a keystroke
// cheap, wrap parts in regions:
//
//	p.Memo("inputs", key, render)     // rendered only if key changed
//	p.Region("list", items)           // rendered always, and sent only if it changed
//	p.Later("charts", render)         // rendered after the keystroke has been painted
//
// Do not write style attributes or scripts: the page runs under a strict
// content security policy.
//
// # Events
//
// A button with widget.Do, a drop zone, or an input with a name of its own sends
// an [Event] to the view's [Handler]. The [Page] gives it the browser's
// services: storage, files, downloads and fetch.
//
// # Long work
//
// [Work] computes something that follows from the state, in slices between
// frames, and starts again when its key changes:
//
//	job := ui.Work(p, "curve", scenario, func(points *[]chart.Point, yield func(float64) bool) {
//		for i, users := range loads {
//			*points = append(*points, predict(users))
//			if !yield(float64(i+1) / float64(len(loads))) {
//				return
//			}
//		}
//	})
//	return p.Later("curve", func() g.Node { return plot(job.Value, job.Done) })
//
// A prediction within a job pauses with it. If the job is dropped then, it ends there.
//
// [Page.Go] runs work that a handler starts, such as an import, to its end.
package ui
