// Package form is the scenario's inputs. They are built from [calc.Fields], so a
// new field gets an input by itself; sections.go says where it stands and when it shows.
//
// A view keeps a [Form], renders it and passes events on to it:
//
//	func (v *View) Render(p *ui.Page) g.Node {
//		_, err := p.Explain()
//		return widget.Workbench(v.form.Render(p, form.Options{Problem: err}), results(p))
//	}
//
//	func (v *View) Handle(p *ui.Page, e ui.Event) { v.form.Handle(p, e) }
package form
