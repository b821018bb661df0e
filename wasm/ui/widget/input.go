package widget

import (
	"cmp"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// Input describes a labelled control. Each keystroke sends its name and text.
// If the name is a scenario field or a parameter of the view, the app stores the
// text; otherwise the view gets the event.
type Input struct {
	Name        string
	Label       string
	Unit        string
	Help        string
	Value       string
	Placeholder string // the default that an empty Value stands for
	Note        string // a line under the control
	Problem     g.Node // shown under the control, which is then marked invalid
	Wide        bool   // takes a whole row of a Group
	HiddenLabel bool   // a heading says it already, so only screen readers get the label
	Action      Action // if set, the view gets this action with the text, whatever the name
}

// Choice is one option of a Select or Segmented.
type Choice struct {
	Value string
	Label string // Value by default
	Group string // neighbours with the same group stand under its name
}

func (c Choice) text() string { return cmp.Or(c.Label, c.Value) }

// Text is a one-line input.
func (in Input) Text(attributes ...g.Node) g.Node { return in.Around(in.TextBox(attributes...)) }

// Number is an input for a number. It holds whatever is typed, so that a
// mistake can be shown and mended.
func (in Input) Number() g.Node { return in.Text(g.Attr("inputmode", "decimal")) }

// TextBox is the bare control of Text, for use with Around.
func (in Input) TextBox(attributes ...g.Node) g.Node {
	return Box("control",
		h.Input(h.Type("text"), in.attributes(), h.Value(in.Value), in.typing(), g.Group(attributes)),
		g.If(in.Unit != "", Span("unit", in.Unit)))
}

// TextArea is an input of several lines.
func (in Input) TextArea() g.Node {
	// A parser drops a newline that opens a textarea, so one is given it to drop.
	return in.Around(h.Textarea(in.attributes(), in.typing(), h.Rows("4"), g.Text("\n"+in.Value)))
}

// Select is a drop-down list. A Value that is no choice is offered as it is, so
// that the list never shows something other than the state.
func (in Input) Select(choices []Choice) g.Node {
	var options, grouped g.Group
	found := false
	for i, c := range choices {
		found = found || c.Value == in.Value
		grouped = append(grouped, h.Option(h.Value(c.Value), g.If(c.Value == in.Value, h.Selected()), g.Text(c.text())))
		if i+1 < len(choices) && choices[i+1].Group == c.Group {
			continue
		}
		if c.Group != "" {
			grouped = g.Group{h.OptGroup(g.Attr("label", c.Group), grouped)}
		}
		options, grouped = append(options, grouped), nil
	}
	if !found {
		options = append(options, h.Option(h.Value(in.Value), h.Selected(), g.Text(cmp.Or(in.Value, in.Placeholder))))
	}
	return in.Around(Box("control select", h.Select(in.attributes(), options)))
}

// Checkbox is a switch whose text is "true" or empty.
func (in Input) Checkbox() g.Node {
	return Box("field wide", h.Data("key", in.Name),
		h.Label(h.Class("checkbox"), Tip(in.Help),
			h.Input(h.Type("checkbox"), in.attributes(), g.If(in.Value == "true", h.Checked())), g.Text(in.Label)),
		in.problem())
}

// Around puts the input's label above controls, and its problem below them.
func (in Input) Around(controls ...g.Node) g.Node {
	class := "field"
	if in.Wide {
		class += " wide"
	}
	return g.Group{
		Box(class, h.Data("key", in.Name), h.Label(h.For(in.id()), g.If(in.HiddenLabel, h.Class("unseen")), Tip(in.Help), g.Text(in.Label)), g.Group(controls), Note(in.Note)),
		in.problem(),
	}
}

func (in Input) id() string { return "input-" + in.Name }

func (in Input) attributes() g.Node {
	return g.Group{
		h.ID(in.id()), h.Name(in.Name), in.Action,
		g.If(in.Help != "", h.Aria("description", in.Help)),
		g.If(in.Problem != nil, g.Group{h.Aria("invalid", "true"), h.Aria("describedby", in.id()+"-problem")}),
	}
}

func (in Input) typing() g.Node {
	return g.Group{h.Placeholder(in.Placeholder), h.AutoComplete("off"), g.Attr("autocapitalize", "off"), g.Attr("spellcheck", "false")}
}

func (in Input) problem() g.Node {
	return g.If(in.Problem != nil, Box("problem wide", h.ID(in.id()+"-problem"), h.Data("for", in.id()), in.Problem))
}
