package chart

import (
	"bytes"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// fileStyle stands in for the page's style sheet in an exported file.
const fileStyle = `svg{font:11px system-ui,sans-serif;fill:#555d68}
.c0{color:#79818c}.c1{color:#1f6fc5}.c2{color:#d97c00}.c3{color:#00916a}.c4{color:#c8609f}
.c5{color:#46a8dc}.c6{color:#cc4415}.c7{color:#6f55c2}.c8{color:#857a14}
.title{font-size:15px;font-weight:600;fill:#171b21}.middle{text-anchor:middle}.end{text-anchor:end}
.grid{stroke:#eceef1}.baseline{stroke:#b9bfc8}.marker{stroke:currentColor;stroke-dasharray:3 3}
.stroke{fill:none;stroke:currentColor;stroke-width:2;stroke-linecap:round;stroke-linejoin:round;vector-effect:non-scaling-stroke}
.dashed .stroke{stroke-dasharray:5 5}.band{fill:currentColor;opacity:.14}
path.faded,.faded .stroke{fill:none;stroke:currentColor;stroke-width:2;stroke-linecap:round;stroke-dasharray:.1 5;vector-effect:non-scaling-stroke}
.dot{fill:none}.dotted .dot,.dot.current,.gap,.label{fill:currentColor}.dotted .hollow{fill:#fff;stroke:currentColor}
svg.marker{fill:currentColor;stroke:#fff;stroke-dasharray:none}`

// SVG returns the chart as a file that stands alone, with its title and legend.
func (c Chart) SVG() []byte {
	const (
		width, left, right = 880.0, 64.0, 28.0
		top, plotted       = 100.0, 400.0
		legendTop, row     = top + plotted + 60, 18.0
	)
	var legend g.Group
	for i, s := range c.named() {
		y := legendTop + row*float64(i)
		key := g.El("line", h.Class("stroke"), pixels("x1", left), pixels("x2", left+25), pixels("y1", y), pixels("y2", y))
		if s.Style == Dots {
			key = g.El("circle", h.Class("dot"), pixels("cx", left+12), pixels("cy", y), pixels("r", 4))
		}
		legend = append(legend, group(s.class(), key), text("", 0, 0, left+33, y+4, s.Name))
	}
	height := legendTop + row*float64(len(legend)/2)
	var file bytes.Buffer
	// A bytes.Buffer accepts every write.
	_ = h.SVG(g.Attr("xmlns", "http://www.w3.org/2000/svg"), h.Role("img"),
		pixels("width", width), pixels("height", height), g.Attr("viewBox", "0 0 "+decimal(width)+" "+decimal(height)),
		g.El("title", g.Text(c.alternative())),
		g.El("style", g.Raw(fileStyle)),
		g.El("rect", h.Width("100%"), h.Height("100%"), g.Attr("fill", "#fff")),
		text("title", 0, 0, 24, 30, c.Title),
		caption(c.Caption),
		h.SVG(pixels("x", left), pixels("y", top), pixels("width", width-left-right), pixels("height", plotted),
			g.Attr("overflow", "visible"), c.plot()),
		legend,
	).Render(&file)
	return bytes.Map(xmlRune, file.Bytes())
}

// caption takes a second line where one is too short.
func caption(words string) g.Node {
	const lineBytes = 140
	first, second := words, ""
	if len(words) > lineBytes {
		cut := strings.LastIndex(words[:lineBytes], " ") + 1
		first, second = words[:cut], words[cut:]
	}
	return g.Group{g.If(first != "", text("", 0, 0, 24, 48, first)), g.If(second != "", text("", 0, 0, 24, 62, second))}
}

// xmlRune replaces the characters that XML forbids, even escaped. A model's name may hold any.
func xmlRune(r rune) rune {
	if (r < ' ' && r != '\n') || r == 0xFFFE || r == 0xFFFF {
		return ' '
	}
	return r
}
