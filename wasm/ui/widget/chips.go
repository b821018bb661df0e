package widget

import (
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// Chips is a row of choices of which any may be on. The input's Value lists
// those that are, with commas between, and each chip sets the list that it leaves.
// The last one stays on, since an empty list would stand for the default.
func (in Input) Chips(choices []Choice) g.Node {
	on := strings.FieldsFunc(in.Value, func(r rune) bool { return r == ',' })
	for _, value := range on {
		if !slices.ContainsFunc(choices, func(c Choice) bool { return c.Value == value }) {
			choices = append(slices.Clip(choices), Choice{Value: value}) // so that it can be turned off
		}
	}
	chips := g.Map(choices, func(c Choice) g.Node {
		next := slices.DeleteFunc(slices.Clone(on), func(value string) bool { return value == c.Value })
		pressed := len(next) < len(on)
		if !pressed {
			next = append(next, c.Value)
		}
		var action g.Node = Set(in.Name, strings.Join(next, ","))
		if len(next) == 0 {
			action = g.Group{Set(), h.Aria("disabled", "true"), Tip("Switch another on first.")}
		}
		return h.Button(h.Type("button"), h.Class("chip"), h.Data("key", c.Value), h.Aria("pressed", strconv.FormatBool(pressed)), action, g.Text(c.text()))
	})
	return g.Group{
		Box("field wide", h.Data("key", in.Name+"-chips"), h.Role("group"), h.Aria("label", in.Label),
			g.If(!in.HiddenLabel, h.Span(h.Class("chips-label"), Tip(in.Help), g.Text(in.Label))),
			Box("chips", chips), Note(in.Note)),
		in.problem(),
	}
}

// Menu is a list of other values for the input, which shows only its label at rest.
func (in Input) Menu(choices []Choice) g.Node {
	in.Wide, in.HiddenLabel = true, true
	others := slices.DeleteFunc(slices.Clone(choices), func(c Choice) bool { return c.Value == in.Value })
	return in.Select(append([]Choice{{Value: in.Value, Label: in.Label}}, others...))
}

// An Example is a link to a question that a view answers well.
type Example struct{ Label, Link string }

// Examples is a row of links to start from.
func Examples(examples []Example) g.Node {
	return Box("examples", Span("muted", "Examples"), g.Map(examples, func(e Example) g.Node {
		return Link(e.Link, h.Class("chip"), g.Text(e.Label))
	}))
}
