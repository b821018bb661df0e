package chart

import (
	"io"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
)

// Histogram shows how a positive quantity is spread, in little room. It is a gomponents node.
type Histogram struct {
	Title string
	Note  string // under the title
	Bins  []Bin  // rising, and of about equal width on a logarithmic axis
	Color Color
	Text  func(v float64) format.Quantity
}

// A Bin is the share of the samples that lie from Low up to High.
type Bin struct{ Low, High, Share float64 }

// Render writes the histogram as HTML, or nothing if it has no bins.
func (c Histogram) Render(w io.Writer) error {
	const (
		tickGap   = 0.34 // of the width, which a label needs
		leastSpan = 2.0  // so that values which hardly differ look alike
		leastBar  = 0.02 // of the height, so that a rare bin shows
	)
	if len(c.Bins) == 0 {
		return nil
	}
	low, high, tallest := c.Bins[0].Low, c.Bins[len(c.Bins)-1].High, 0.0
	for high < leastSpan*low {
		low, high = low/1.1, high*1.1
	}
	axis := Axis{Scale: Log, Min: low, Max: high}.ruler(extent{})
	if len(axis.ticks) < 2 {
		axis.ticks = Axis{Min: low, Max: high}.ruler(extent{}).ticks
	}
	for _, b := range c.Bins {
		tallest = max(tallest, b.Share)
	}
	var bars, ticks g.Group
	for _, b := range c.Bins {
		if b.Share > 0 {
			left, height := axis.position(b.Low), max(b.Share/tallest, leastBar)
			bars = append(bars, g.El("rect", percent("x", left), percent("width", axis.position(b.High)-left), percent("y", 1-height), percent("height", height),
				h.Data("tip", format.Range(c.Text(b.Low), c.Text(b.High))+"\n"+format.Percent(b.Share)+" of requests")))
		}
	}
	last := -tickGap
	for _, tick := range axis.ticks {
		left, q := axis.position(tick), c.Text(tick)
		if left < last+tickGap || left < tickGap/8 || left > 1-tickGap/8 {
			continue
		}
		last = left
		q.Number = format.Trim(q.Number)
		ticks = append(ticks, rule("baseline", left, 1, left, 1.06), text("middle", left, 1, 0, 16, q.String()))
	}
	return h.Div(h.Class("histogram"), h.H3(g.Text(c.Title)), h.P(h.Class("note"), g.Text(c.Note)),
		h.SVG(h.Class("plot"), h.Role("img"), h.TabIndex("0"), h.Aria("label", c.Title+", the share of requests at each size. "+c.Note),
			group(c.Color.class(), bars), ticks, rule("baseline", 0, 1, 1, 1))).Render(w)
}
