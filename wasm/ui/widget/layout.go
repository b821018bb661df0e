package widget

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
)

// Box is a div of the given classes.
func Box(class string, children ...g.Node) g.Node { return h.Div(h.Class(class), g.Group(children)) }

// Span is text of the given classes.
func Span(class, text string) g.Node { return h.Span(h.Class(class), g.Text(text)) }

// Note is a paragraph of secondary text, or nothing if text is empty.
func Note(text string) g.Node { return g.If(text != "", h.P(h.Class("note"), g.Text(text))) }

// Notes is a list of small print, such as what was assumed, or nothing if there is none.
func Notes(notes []string) g.Node {
	return g.If(len(notes) > 0, h.Ul(h.Class("notes"), g.Map(notes, func(note string) g.Node { return h.Li(g.Text(note)) })))
}

// Workbench lays out a view: its inputs beside its results, or above them on a
// narrow screen.
func Workbench(inputs g.Node, results ...g.Node) g.Node {
	return Box("workbench",
		h.Section(h.Class("inputs"), h.Aria("label", "Inputs"),
			Box("input-list", inputs),
			h.P(h.Class("input-help"), h.Aria("hidden", "true"))),
		h.Section(h.Class("results stack"), h.Aria("label", "Results"), g.Group(results)))
}

// Group is a titled set of inputs in a Workbench.
func Group(title string, inputs ...g.Node) g.Node {
	return Box("group", h.H2(g.Text(title)), Box("fields", inputs...))
}

// Card is a titled panel. Aside, which may be nil, stands opposite the title.
func Card(title string, aside g.Node, body ...g.Node) g.Node {
	return Box("card", Box("card-head", h.H2(g.Text(title)), aside), g.Group(body))
}

// Disclosure folds its body under a title and a short hint. The reader opens and
// closes it; it also opens by itself whenever reveal turns true.
func Disclosure(title, hint string, reveal bool, body ...g.Node) g.Node {
	return h.Details(h.Class("disclosure"), h.Data("key", title),
		g.If(reveal, g.Group{g.Attr("open"), g.Attr("data-reveal")}),
		h.Summary(Span("title", title), Span("hint", hint)),
		Box("disclosure-body", body...))
}

// Dialog is a modal window, open for as long as it is rendered. Closing it
// sends onClose.
func Dialog(title string, onClose Action, body ...g.Node) g.Node {
	return h.Dialog(h.Aria("label", title), h.Data("close", onClose.Name),
		Box("card-head", h.H2(g.Text(title)), QuietButton("Close", onClose)),
		Box("stack", body...))
}

// Tone is how serious a notice or badge is.
type Tone string

// The tones.
const (
	Neutral Tone = "neutral"
	Info    Tone = "info"
	Good    Tone = "good"
	Warning Tone = "warning"
	Failure Tone = "failure"
)

// Notice is a message, with buttons that act on it.
func Notice(tone Tone, message string, buttons ...g.Node) g.Node {
	return Box("notice "+string(tone), g.If(tone == Failure, h.Role("alert")),
		h.P(g.Text(message)), g.If(len(buttons) > 0, Box("row", buttons...)))
}

// Badge is a word or two of status.
func Badge(tone Tone, text string) g.Node { return Span("badge "+string(tone), text) }

// Tip is the attribute that gives an element a read-out on hover and focus. Of
// several lines, the first is a heading.
func Tip(text string) g.Node { return g.If(text != "", h.Data("tip", text)) }

// Term is a word with its explanation at hand.
func Term(word, explanation string) g.Node {
	if explanation == "" {
		return g.Text(word)
	}
	return h.Span(h.Class("term"), h.TabIndex("0"), Tip(explanation), h.Aria("description", explanation), g.Text(word))
}

// Progress shows how much of some long work is done, from 0 to 1.
func Progress(label string, done float64) g.Node {
	return h.Label(h.Class("progress"), g.Text(label), h.Progress(h.Value(format.Exact(float64(int(done*100))/100))))
}

// Code is text to be copied, such as a command, with a button that copies it.
func Code(label, text string) g.Node {
	// Each word has a box, or a line could break inside a --flag.
	var words g.Group
	for rest := text; rest != ""; {
		end := strings.IndexAny(rest+" ", " \n")
		after := strings.TrimLeft(rest[end:], " \n")
		words = append(words, h.Span(g.Text(rest[:end])), g.Text(rest[end:len(rest)-len(after)]))
		rest = after
	}
	return Box("code",
		Box("code-head", h.Span(g.Text(label)), QuietButton("Copy", Copy(text), h.Aria("label", "Copy: "+label))),
		h.Pre(h.Code(words)))
}

// Figure is a headline number.
type Figure struct {
	Label, Acronym, Help string
	Badge                g.Node  // beside the label; may be nil
	Metric               string  // the result's name, for data-metric; may be empty
	Value                float64 // the result in full, for data-value
	Text                 format.Quantity
	Details              []g.Node // short lines under the number
}

// Figures is a row of headline numbers.
func Figures(figures ...Figure) g.Node {
	return Box("figures", g.Map(figures, func(f Figure) g.Node {
		return Box("figure",
			Box("figure-label", Term(f.Label, f.Help), g.If(f.Acronym != "", Span("acronym", f.Acronym)), f.Badge),
			Box("figure-value", g.If(f.Metric != "", Metric(f.Metric, f.Value)), g.Text(f.Text.Number+" "), Span("unit", f.Text.Unit)),
			g.Map(f.Details, func(line g.Node) g.Node { return Box("figure-detail", line) }))
	}))
}

// Metric is the attributes by which a script finds a result and its exact value.
func Metric(name string, value float64) g.Node {
	return g.Group{h.Data("metric", name), h.Data("value", format.Exact(value))}
}

// Ticker keeps a few figures in sight on a screen too narrow to show them beside
// the inputs. It takes a label and a text in turn.
func Ticker(pairs ...string) g.Node {
	var items g.Group
	for i := 0; i+1 < len(pairs); i += 2 {
		items = append(items, h.Span(Span("muted", pairs[i]), h.B(g.Text(pairs[i+1]))))
	}
	return Box("ticker", h.Aria("hidden", "true"), items)
}

// TickerNotice stands for a Ticker that has no figures.
func TickerNotice(tone Tone, message string) g.Node {
	return Box("ticker "+string(tone), h.Aria("hidden", "true"), g.Text(message))
}
