package form

import (
	"cmp"
	"errors"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// A Form holds what its inputs need beyond the scenario. The zero value is ready.
type Form struct {
	picker picker
	editor modelEditor
	load   string // the kind of load that was last given, for while its input is empty
}

// Options adapt a form to its view.
type Options struct {
	// Omit names fields that get no input, as those that a planner searches.
	Omit []string
	// Varied names fields that the view gives many values. The inputs that depend on one show.
	Varied []string
	// Problem, if it is a [*calc.FieldError], is shown beside its field with its
	// fixes. Text that cannot be read is always shown.
	Problem error
}

var fields = calc.Fields()

// builder renders a form for one frame.
type builder struct {
	*Form
	p        *ui.Page
	resolved calc.Scenario // with the defaults that empty inputs stand for
	problem  *calc.FieldError
	omit     []string
	varied   []string
	bare     bool // the inputs stand alone, without sliders, notes or problems
}

func (f *Form) builder(p *ui.Page, problem error) *builder {
	scenario, unreadable := p.Scenario()
	b := &builder{Form: f, p: p}
	b.resolved, _ = p.Calculator().Resolve(scenario) // The view reports what is wrong.
	b.problem, _ = errors.AsType[*calc.FieldError](cmp.Or(unreadable, problem))
	for _, name := range calc.LoadFields() {
		if p.Get(name) != "" {
			f.load = name
		}
	}
	return b
}

// Render returns the inputs, by section, for a widget.Workbench.
func (f *Form) Render(p *ui.Page, options Options) g.Node {
	b := f.builder(p, options.Problem)
	b.omit, b.varied = options.Omit, options.Varied
	var open, closed g.Group
	for _, s := range b.sections() {
		inputs := p.Region("section-"+string(s.name), g.Map(s.fields, b.field))
		hint, isFolded := hints[s.name]
		switch {
		case s.name == calc.CalibrationSection:
			open = append(open, inputs)
		case isFolded:
			closed = append(closed, widget.Disclosure(string(s.name), cmp.Or(b.summary(s), hint), b.reveals(s), widget.Box("fields", b.presets(s), inputs)))
		case s.name == calc.ModelSection:
			open = append(open, widget.Group(string(s.name), inputs, b.modelEditor()))
		default:
			open = append(open, widget.Box("section", h.Data("key", string(s.name)), g.If(!slices.ContainsFunc(s.fields, b.shows), g.Attr("hidden")),
				widget.Group(string(s.name), b.loadSwitch(s), inputs, b.overrides(s), g.Iff(s.name == calc.LoadSection, b.traceInputs))))
		}
	}
	return g.Group{b.locked(), open, closed}
}

// Inputs returns the named fields' inputs alone, for a compact layout.
func (f *Form) Inputs(p *ui.Page, names []string) g.Node {
	b := f.builder(p, nil)
	b.bare = true
	return g.Map(names, func(name string) g.Node {
		field, _ := calc.LookupField(name) // The app has checked the names.
		return b.field(field)
	})
}

// Field returns one field's input as [Form.Render] does, with problem if that is its own.
func (f *Form) Field(p *ui.Page, name string, problem error) g.Node {
	field, _ := calc.LookupField(name) // Views name only fields.
	return f.builder(p, problem).field(field)
}

// Handle acts on an event if it is the form's, and reports whether it was.
func (f *Form) Handle(p *ui.Page, e ui.Event) bool {
	if IsCheckpoint(e.Files) {
		e.Action = actionDrop
	}
	switch e.Action {
	case actionSlide:
		slide(p, e)
	case actionPick:
		f.picker.handle(p, e)
	case actionDrop, actionTraceDrop:
		f.drop(p, e.Files)
	case actionPrice:
		p.Set(p.Priced(e.Arg, e.Value)...)
	case actionGPU:
		editGPU(p, e)
	default:
		return f.editor.handle(p, e)
	}
	return true
}

func (b *builder) offers(name string) bool {
	return name != "prices" && !b.p.TakenByTrace(name) && !slices.Contains(b.omit, name) && b.p.Offers(name)
}

func (b *builder) blames(name string) bool { return b.problem != nil && b.problem.Field == name }

// presets offers the kernel stacks above the fields that they set.
func (b *builder) presets(s section) g.Node {
	if s.name != calc.WhatIfSection || !b.offers("matmul_speed") {
		return nil
	}
	stack := widget.Input{Name: "kernel-stack", Label: "Kernel stack", Wide: true, Placeholder: "Your own figures", Action: widget.Do(widget.ActionSet, ""),
		Help: "Presets for the speed of matrix kernels, the overhead of a launch and the set-up time."}
	var choices []widget.Choice
	for _, preset := range calc.KernelStacks() {
		choice := widget.Choice{Value: ui.Apply(preset.Changes).Arg, Label: preset.Name}
		choices = append(choices, choice)
		if !slices.ContainsFunc(preset.Changes, func(c calc.Change) bool { return b.p.Get(c.Field) != c.Value }) {
			stack.Value = choice.Value
		}
	}
	return b.p.Memo("kernel-stack", stack.Value, func() g.Node { return stack.Select(choices) })
}
