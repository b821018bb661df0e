package form

import (
	"cmp"
	"errors"
	"slices"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// Params ties the options of a sweep or a goal to the view's parameters of the same names.
type Params []calc.Field

// Names lists the options, and then the view's other parameters.
func (ps Params) Names(others ...string) (names []string) {
	for _, option := range ps {
		names = append(names, option.Name)
	}
	return append(names, others...)
}

// Read passes the text of each option to set, and returns the first error.
func (ps Params) Read(p *ui.Page, set func(name, text string) error) (err error) {
	for _, option := range ps {
		err = cmp.Or(err, set(option.Name, p.Get(option.Name)))
	}
	return err
}

// Input describes the input of an option, with problem if that is its own.
func (ps Params) Input(p *ui.Page, name string, problem error) widget.Input {
	option := ps[slices.IndexFunc(ps, func(o calc.Field) bool { return o.Name == name })]
	return widget.Input{
		Name: name, Label: option.Label, Unit: option.Unit, Help: option.Help,
		Value: p.Get(name), Problem: ProblemOf(p, name, problem),
	}
}

// ProblemOf is [Problem] if err is about the named field or option, and else nil.
func ProblemOf(p *ui.Page, name string, err error) g.Node {
	if blamed, ok := errors.AsType[*calc.FieldError](err); ok && blamed.Field == name {
		return Problem(p, err)
	}
	return nil
}

// Failure stands where a view's answer would be. It offers to clear the text at
// fault, whose input may be out of sight or left out of this view.
func Failure(p *ui.Page, title string, err error) g.Node {
	var reset g.Node
	if blamed, ok := errors.AsType[*calc.FieldError](err); ok && blamed.Field != "" && p.Get(blamed.Field) != "" {
		reset = widget.QuietButton("Reset "+blamed.Field, widget.Set(blamed.Field, ""))
	}
	return widget.Card(title, reset, Problem(p, err))
}

// Choices lists the values of a field that has a fixed set of them.
func Choices(field calc.Field) (choices []widget.Choice) {
	for _, value := range field.Choices {
		choices = append(choices, widget.Choice{Value: value, Label: ValueText(field.Name, value)})
	}
	return choices
}

// Examples offers other questions, but not in an element, whose page has asked its own.
func Examples(p *ui.Page, examples []widget.Example) g.Node {
	return g.If(!p.Embedded(), widget.Examples(examples))
}
