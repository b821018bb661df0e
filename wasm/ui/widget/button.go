package widget

import (
	"io"
	"net/url"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// Action is what an element asks for when it is used. It is a gomponents node
// that renders as attributes, so it makes any element active.
type Action struct{ Name, Arg string }

// The actions that the app carries out itself. Any other goes to the view.
const (
	ActionSet   = "set"
	ActionCopy  = "copy"
	ActionPrint = "print" // never leaves the browser
)

// Do is an action that the view handles.
func Do(name, arg string) Action { return Action{name, arg} }

// Set is the action that changes fields or parameters, given as name and text
// in turn. An empty text restores the default.
func Set(pairs ...string) Action {
	var changes strings.Builder
	for i := 0; i+1 < len(pairs); i += 2 {
		changes.WriteString("&" + pairs[i] + "=" + url.QueryEscape(pairs[i+1]))
	}
	return Action{ActionSet, changes.String()}
}

// Copy is the action that puts text on the clipboard.
func Copy(text string) Action { return Action{ActionCopy, text} }

// A Guard is a writer that hides the elements whose actions it does not allow.
type Guard interface{ Allows(Action) bool }

// Render writes the action's attributes.
func (a Action) Render(w io.Writer) error {
	if a.Name == "" {
		return nil
	}
	if guard, ok := w.(Guard); ok && !guard.Allows(a) {
		return g.Attr("hidden").Render(w)
	}
	if err := h.Data("action", a.Name).Render(w); err != nil {
		return err
	}
	return h.Data("arg", a.Arg).Render(w)
}

// Type tells gomponents that an action belongs in the opening tag.
func (Action) Type() g.NodeType { return g.AttributeType }

// Button is an ordinary button.
func Button(label string, action Action, attributes ...g.Node) g.Node {
	return button("button", label, action, attributes)
}

// PrimaryButton is the button that the reader most likely wants.
func PrimaryButton(label string, action Action, attributes ...g.Node) g.Node {
	return button("button primary", label, action, attributes)
}

// QuietButton is a button without a border, for toolbars and rows of tables.
func QuietButton(label string, action Action, attributes ...g.Node) g.Node {
	return button("button quiet", label, action, attributes)
}

func button(class, label string, action Action, attributes []g.Node) g.Node {
	return h.Button(h.Type("button"), h.Class(class), action, g.Group(attributes), g.Text(label))
}

// Link opens a fragment of this app, such as ui.Page.Link makes.
func Link(fragment string, children ...g.Node) g.Node {
	return h.A(h.Href("#"+fragment), h.Data("link", fragment), g.Group(children))
}

// ExternalLink opens another page in a new tab.
func ExternalLink(address string, children ...g.Node) g.Node {
	return h.A(h.Href(address), h.Target("_blank"), h.Rel("noopener noreferrer"), g.Group(children))
}

// Segmented is a row of buttons of which one, current, is pressed.
func Segmented(label, current string, choices []Choice, choose func(value string) Action) g.Node {
	return Box("segmented", h.Role("group"), h.Aria("label", label), g.Map(choices, func(c Choice) g.Node {
		pressed := "false"
		if c.Value == current {
			pressed = "true"
		}
		return h.Button(h.Type("button"), h.Aria("pressed", pressed), choose(c.Value), g.Text(c.text()))
	}))
}

// DropZone takes files that are dropped or picked, and sends them with the named
// action. Accept lists the picker's extensions, as ".csv,.json". A drop elsewhere
// on the page goes to the view's last zone.
func DropZone(action, prompt, accept string, folders bool) g.Node {
	picker := func(label string, attribute g.Node) g.Node {
		return h.Label(h.Class("button"), g.Text(label), h.Input(h.Type("file"), h.Class("unseen"), h.Multiple(), attribute))
	}
	return Box("drop-zone", h.Data("drop", action), h.P(g.Text(prompt)),
		Box("row", picker("Choose files", h.Accept(accept)), g.If(folders, picker("Choose a folder", g.Attr("webkitdirectory")))))
}

// Downloads is a button for each kind of file, such as CSV. The action gets the kind in lower case.
func Downloads(action string, kinds ...string) g.Node {
	return Box("row", Span("note", "Download"), g.Map(kinds, func(kind string) g.Node {
		return QuietButton(kind, Do(action, strings.ToLower(kind)), h.Aria("label", "Download "+kind))
	}))
}
