package chart

import (
	"io"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
)

// Bar shows how a whole divides, above a key that gives each part's figure and
// share. It is a gomponents node.
type Bar struct {
	Title string // names the bar to a screen reader
	Parts []Part
}

// Part is one share of a Bar. A part without a positive value is left out.
type Part struct {
	Name  string
	Value float64
	Text  string // Value, written with its unit
	Help  string // one more line for the read-out
	Color Color
}

// Render writes the bar and its key as HTML.
func (b Bar) Render(w io.Writer) error {
	total := 0.0
	for _, p := range b.Parts {
		total += max(0, p.Value)
	}
	var segments, key g.Group
	left := 0.0
	for _, p := range b.Parts {
		if p.Value <= 0 {
			continue
		}
		share := p.Value / total
		tip := h.Data("tip", strings.TrimSpace(p.Name+"\n"+p.Text+", "+format.Percent(share)+"\n"+p.Help))
		segments = append(segments, g.El("rect", h.Class(p.Color.class()), percent("x", left), percent("width", share), h.Height("100%"), tip))
		key = append(key, h.Li(tip, p.Color.Swatch(), h.Span(h.Class("name"), g.Text(p.Name)),
			h.Span(h.Class("value"), g.Text(p.Text)), h.Span(h.Class("share"), g.Text(format.Percent(share)))))
		left += share
	}
	return h.Div(h.Class("bar"), h.SVG(h.Aria("hidden", "true"), segments), h.Ul(h.Aria("label", b.Title), key)).Render(w)
}

// Gauge is a bar that is filled to a share, from 0 to 1. The text beside it gives the figure.
func Gauge(share float64) g.Node {
	return h.SVG(h.Aria("hidden", "true"), g.El("rect", percent("width", min(max(share, 0), 1)), h.Height("100%")))
}
