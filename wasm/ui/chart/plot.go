package chart

import (
	"cmp"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
)

const (
	pathGrid    = 2000 // paths are drawn on a square grid of this size, stretched over the plot
	maxMarks    = 500  // readable points in a chart; lines keep all of theirs
	dotRadius   = 3.5
	narrowTicks = 6 // the X labels that a narrow plot has room for
)

// frame places values in the plot area.
type frame struct{ x, y ruler }

func (c Chart) frame() frame {
	xs, ys := emptyExtent(), emptyExtent()
	for _, s := range c.Series {
		for _, p := range s.Points {
			c.X.include(&xs, p.X)
			if p.Gap {
				continue
			}
			c.Y.include(&ys, p.Y)
			if p.High > p.Low {
				c.Y.include(&ys, p.Low)
				c.Y.include(&ys, p.High)
			}
		}
	}
	for _, m := range c.Markers {
		if m.Horizontal {
			c.Y.include(&ys, m.At)
		}
	}
	c.Y.include(&ys, 0)
	return frame{c.X.ruler(xs), c.Y.ruler(ys)}
}

// at is the place of a value in the plot, in fractions from the top left.
func (f frame) at(x, y float64) (left, top float64) { return f.x.position(x), 1 - f.y.position(y) }

func (f frame) draws(p Point) bool { return !p.Gap && f.x.accepts(p.X) && f.y.accepts(p.Y) }
func (f frame) shows(p Point) bool { return !p.Gap && f.x.shows(p.X) && f.y.shows(p.Y) }

// plot is the content of an SVG viewport that is exactly the plot area. Axis
// labels lie outside it.
func (c Chart) plot() g.Node {
	f := c.frame()
	points := 0
	for _, s := range c.Series {
		points += len(s.Points)
	}
	stride := points/maxMarks + 1
	size := strconv.Itoa(pathGrid)
	return g.Group{
		f.axes(),
		group("markers", g.Map(c.Markers, f.marker)),
		h.SVG(g.Attr("viewBox", "0 0 "+size+" "+size), g.Attr("preserveAspectRatio", "none"), g.Map(c.Series, f.paths)),
		g.Map(c.Series, func(s Series) g.Node { return f.marks(s, stride) }),
		group("labels", f.labels(c)),
	}
}

func (f frame) axes() g.Node {
	var nodes g.Group
	for _, tick := range f.y.ticks {
		top := 1 - f.y.position(tick)
		nodes = append(nodes, rule("grid", 0, top, 1, top), text("tick end", 0, top, -8, 4, f.y.text(tick)))
	}
	for i, tick := range f.x.ticks {
		left, class := f.x.position(tick), "tick middle"
		if len(f.x.ticks) > narrowTicks && i%2 == 1 {
			class += " roomy"
		}
		nodes = append(nodes, rule("grid", left, 0, left, 1), text(class, left, 1, 0, 17, f.x.text(tick)))
	}
	return group("axes", nodes,
		rule("baseline", 0, 1, 1, 1),
		text("axis-label", 0, 0, -40, -14, f.y.Label),
		text("axis-label middle", 0.5, 1, 0, 35, f.x.Label))
}

func (f frame) marker(m Marker) g.Node {
	class := "marker " + m.Color.class()
	switch {
	case m.Horizontal && f.y.shows(m.At):
		top := 1 - f.y.position(m.At)
		return rule(class, 0, top, 1, top)
	case !m.Horizontal && f.x.shows(m.At):
		left := f.x.position(m.At)
		return rule(class, left, 0, left, 1)
	}
	return nil
}

// paths draws a series' band and line, broken at its gaps.
func (f frame) paths(s Series) g.Node {
	if s.Style == Dots {
		return nil
	}
	var line, faded, band []byte
	for _, run := range runs(s.Points, f.draws) {
		line = append(f.appendVertex(line, true, run[0].X, run[0].Y), "h0"...) // a lone point shows as a dot
		var last *[]byte
		for i, p := range run[1:] {
			d := &line
			if p.Faded {
				d = &faded
			}
			if d != last {
				*d = f.appendVertex(*d, true, run[i].X, run[i].Y)
			}
			*d, last = f.appendVertex(*d, false, p.X, p.Y), d
		}
	}
	ranged := func(p Point) bool { return f.draws(p) && p.High > p.Low && f.y.accepts(p.Low) }
	for _, run := range runs(s.Points, ranged) {
		for i, p := range run {
			band = f.appendVertex(band, i == 0, p.X, p.High)
		}
		for _, p := range slices.Backward(run) {
			band = f.appendVertex(band, false, p.X, p.Low)
		}
	}
	return group(s.class(), path("band", band), path("stroke", line), path("faded", faded))
}

// runs splits points into the stretches that keep holds for.
func runs(points []Point, keep func(Point) bool) [][]Point {
	var all [][]Point
	start := 0
	for i := 0; i <= len(points); i++ {
		if i < len(points) && keep(points[i]) {
			continue
		}
		if i > start {
			all = append(all, points[start:i])
		}
		start = i + 1
	}
	return all
}

func (f frame) appendVertex(d []byte, first bool, x, y float64) []byte {
	command := byte('L')
	if first {
		command = 'M'
	}
	left, top := f.at(x, y)
	d = strconv.AppendInt(append(d, command), int64(left*pathGrid+0.5), 10)
	return strconv.AppendInt(append(d, ' '), int64(top*pathGrid+0.5), 10)
}

// marks draws every stride-th point of a series, and those that stand out.
func (f frame) marks(s Series, stride int) g.Node {
	if s.Style == Guide || s.Style == DashedGuide {
		return nil
	}
	var nodes g.Group
	for i, p := range s.Points {
		if i%stride == 0 || i == len(s.Points)-1 || p.Current || p.Label != "" {
			nodes = append(nodes, f.mark(s, p))
		}
	}
	for _, m := range s.Marks {
		if left, top, ok := f.onLine(s, m.X); ok {
			nodes = append(nodes, h.SVG(h.Class("marker"), percent("x", left), percent("y", top), g.Attr("overflow", "visible"),
				g.El("path", g.Attr("d", "M0-6l6 6-6 6-6-6z"), h.Data("tip", m.Tip))))
		}
	}
	return group(s.class(), nodes)
}

// onLine finds the place where a series' line passes x.
func (f frame) onLine(s Series, x float64) (left, top float64, ok bool) {
	for i := 1; i < len(s.Points) && f.x.shows(x); i++ {
		a, b := s.Points[i-1], s.Points[i]
		if x < a.X || x > b.X {
			continue
		}
		switch {
		case f.draws(a) && f.draws(b):
			fromLeft, fromTop := f.at(a.X, a.Y)
			toLeft, toTop := f.at(b.X, b.Y)
			left = f.x.position(x)
			return left, fromTop + (toTop-fromTop)*(left-fromLeft)/(toLeft-fromLeft), true
		case f.draws(a):
			return f.x.position(x), 1 - f.y.position(a.Y), true
		case f.draws(b):
			return f.x.position(x), 1 - f.y.position(b.Y), true
		}
	}
	return 0, 0, false
}

func (f frame) mark(s Series, p Point) g.Node {
	readout := g.Group{h.Data("tip", f.tip(s, p)), g.If(p.Link != "", h.Data("link", p.Link))}
	if p.Gap && f.x.shows(p.X) {
		return text("gap middle", f.x.position(p.X), 1, 0, -3, "×", readout)
	}
	if !f.shows(p) {
		return nil
	}
	class, radius := "dot", cmp.Or(p.Radius, dotRadius)
	if p.Current {
		class, radius = "dot current", cmp.Or(p.Radius, 6)
	} else if p.Faded {
		class = "dot hollow"
	}
	left, top := f.at(p.X, p.Y)
	return g.El("circle", h.Class(class), percent("cx", left), percent("cy", top), pixels("r", radius), readout)
}

func (f frame) tip(s Series, p Point) string {
	if p.Tip != "" {
		return p.Tip
	}
	x := format.Number(p.X)
	if p.X == float64(int64(p.X)) {
		x = format.Int(int64(p.X))
	}
	tip := f.x.Label + ": " + x
	if heading := cmp.Or(p.Label, s.Name); heading != "" {
		tip = heading + "\n" + tip
	}
	if !p.Gap {
		tip += "\n" + f.y.Label + ": " + format.Number(p.Y)
	}
	return tip
}
