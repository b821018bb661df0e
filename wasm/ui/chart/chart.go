package chart

import (
	"io"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// Chart is a plot of series over two axes. It is a gomponents node.
type Chart struct {
	Title   string // names the plot to a screen reader, and heads an exported file
	Summary string // the text alternative: what the plot shows, in a sentence
	Caption string // under the title of an exported file: the conditions that the page shows elsewhere
	Faded   string // the legend's words for faded points
	X, Y    Axis
	Series  []Series
	Markers []Marker
	Tall    bool // for the main plot of a view
}

// Series is a set of points that are drawn alike.
type Series struct {
	Name   string // shown in the legend and in read-outs; empty for neither
	Color  Color
	Style  Style
	Points []Point
	Marks  []Mark
}

// A Mark is a labelled place on a series' line, drawn as a diamond in its colour.
type Mark struct {
	X          float64
	Label, Tip string
}

// Style says how a series is drawn.
type Style int

// The styles of a series.
const (
	Line        Style = iota // a line, whose points show when they are read
	LineDots                 // a line with a dot at each point
	Dots                     // dots alone
	Dashed                   // a dashed line
	Guide                    // a line for reference, without read-outs
	DashedGuide              // a second one
	fadedLine                // stands for faded stretches in the legend
)

// Point is one value of a series.
type Point struct {
	X, Y      float64
	Low, High float64 // the range of Y, drawn as a band if High > Low
	Gap       bool    // there is no Y here: the line breaks, and a cross on the axis carries Tip
	Faded     bool    // Y flatters here, so the line is dotted on its way to this point
	Current   bool    // "you are here": drawn large and ringed
	Radius    float64 // of the dot, in pixels; zero means the usual size
	Label     string  // written beside the point where there is room
	Tip       string  // the read-out, a heading and then lines; by default the series, X and Y
	Link      string  // the fragment that a click opens
}

// Marker is a labelled rule across the plot.
type Marker struct {
	At         float64 // on the X axis, or on the Y axis if Horizontal
	Horizontal bool
	Label      string
	Color      Color
}

// Color is a place in a palette that colour-blind readers can tell apart.
type Color int

// The palette. The zero Color is grey, for what is not data.
const (
	Grey Color = iota
	Blue
	Orange
	Green
	Pink
	Sky
	Red
	Purple
	Olive
	Pale  // orange, for room that is set aside in a bar
	Faint // for empty space in a bar
)

// Nth is the colour of the i-th series, counting from zero.
func Nth(i int) Color { return Blue + Color(i%int(Olive)) }

func (c Color) class() string { return "c" + strconv.Itoa(int(c)) }

// Swatch is a square of the colour, to tie a row of a table to a mark.
func (c Color) Swatch() g.Node { return h.Span(h.Class("swatch " + c.class())) }

// Render writes the chart and its legend as HTML.
func (c Chart) Render(w io.Writer) error {
	class := "chart"
	if c.Tall {
		class += " tall"
	}
	return h.Div(h.Class(class),
		h.Div(h.Class("chart-area"),
			h.SVG(h.Class("plot"), h.Role("img"), h.TabIndex("0"), h.Aria("label", c.alternative()), c.plot())),
		c.legend(),
	).Render(w)
}

func (c Chart) alternative() string {
	return c.Title + ": " + c.Y.Label + " against " + c.X.Label + ". " + c.Summary
}

func (c Chart) legend() g.Node {
	named := c.named()
	if len(named) == 0 {
		return nil
	}
	return h.Ul(h.Class("legend"), g.Map(named, func(s Series) g.Node {
		return h.Li(h.Span(h.Class("swatch "+s.class())), g.Text(s.Name))
	}))
}

// named lists the series that belong in a legend: the first of each name.
func (c Chart) named() []Series {
	var named []Series
	seen := map[string]bool{"": true}
	for _, s := range c.Series {
		if !seen[s.Name] && len(s.Points) > 0 {
			seen[s.Name] = true
			named = append(named, s)
		}
	}
	if c.Faded != "" {
		named = append(named, Series{Name: c.Faded, Style: fadedLine})
	}
	return named
}

func (s Series) class() string {
	styles := [...]string{
		Line: "line", LineDots: "line dotted", Dots: "dots dotted", Dashed: "line dashed",
		Guide: "line guide", DashedGuide: "line guide dashed", fadedLine: "line faded",
	}
	return styles[s.Style] + " " + s.Color.class()
}
