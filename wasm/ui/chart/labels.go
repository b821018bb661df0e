package chart

import (
	"math"
	"unicode/utf8"

	g "maragu.dev/gomponents"
)

const (
	charWidth    = 6.1 // pixels, a generous mean at the labels' size
	lineHeight   = 13
	narrowLabels = 3   // the most that a narrow plot shows
	mostLabels   = 20  // the most that any plot does
	leastHeight  = 190 // pixels, of the shortest plot
)

// A size is that of a plot, in pixels.
type size struct{ width, height float64 }

// sizes are those at which labels are kept apart, as chart.css makes them. A label
// that is not clear at the first ones shows only in a plot that is larger.
func (c Chart) sizes() []size {
	if c.Tall {
		return []size{{240, 240}, {360, 240}, {560, 257}, {800, 358}, {1200, 440}}
	}
	return []size{{240, leastHeight}, {360, leastHeight}, {560, 245}, {800, 290}, {1200, 290}}
}

// box is a rectangle of fixed size that hangs from a place in the plot.
type box struct {
	left, top     float64 // the place, in fractions
	dx, dy        float64 // from the place to the box's top left corner
	width, height float64
}

func (b box) corner(plot size) (x, y float64) {
	return b.left*plot.width + b.dx, b.top*plot.height + b.dy
}

// clear reports whether b is inside the plot and off the others at every size.
func (b box) clear(others []box, sizes []size) bool {
	for _, plot := range sizes {
		x, y := b.corner(plot)
		if x < 0 || x+b.width > plot.width+8 || y < -8 || y+b.height > plot.height {
			return false
		}
		for _, other := range others {
			ox, oy := other.corner(plot)
			if x < ox+other.width && ox < x+b.width && y < oy+other.height && oy < y+b.height {
				return false
			}
		}
	}
	return true
}

// labeller places labels one by one, each clear of those before it.
type labeller struct {
	sizes []size
	taken []box
	lines []box // a label keeps off these where it can
	nodes g.Group
	// crowded is true once a narrow plot has all the labels that it can bear.
	crowded bool
}

// A label has the colour of what it names.
type label struct {
	text  string
	color Color
}

// An anchor is a labelled dot or mark.
type anchor struct {
	label
	left, top, radius float64
}

// labels writes the labels of markers and points. One that finds no room is
// left out: the read-out still has it.
func (f frame) labels(c Chart) g.Node {
	l := labeller{sizes: c.sizes(), lines: f.lineBoxes(c.Series)}
	var anchors []anchor
	for _, s := range c.Series {
		for _, p := range s.Points {
			if p.Label != "" && f.shows(p) {
				left, top := f.at(p.X, p.Y)
				anchors = append(anchors, anchor{label{p.Label, s.Color}, left, top, max(p.Radius, dotRadius)})
			}
		}
	}
	for _, s := range c.Series {
		for _, m := range s.Marks {
			if left, top, ok := f.onLine(s, m.X); ok {
				anchors = append(anchors, anchor{label{m.Label, s.Color}, left, top, 5})
			}
		}
	}
	for _, a := range anchors {
		l.taken = append(l.taken, box{a.left, a.top, -a.radius, -a.radius, 2 * a.radius, 2 * a.radius})
	}
	for _, m := range c.Markers {
		switch {
		case m.Label == "":
		case m.Horizontal && f.y.shows(m.At):
			l.place(label{m.Label, m.Color}, 0, 1-f.y.position(m.At), [][2]float64{{4, -9}, {4, 9}})
		case !m.Horizontal && f.x.shows(m.At):
			l.place(label{m.Label, m.Color}, f.x.position(m.At), 0, besideRule())
		}
	}
	for i, a := range anchors[:min(len(anchors), mostLabels)] {
		l.crowded = i >= narrowLabels
		d := max(a.radius, 6) + 4
		l.place(a.label, a.left, a.top, [][2]float64{{d, 2}, {3 - d, -d - 2}, {d - 3, d + 2}, {3 - d, d + 2}, {-d, -2}, {0, -d - 5}, {0, d + 5}, {d - 3, -d - 2}})
	}
	return l.nodes
}

// lineBoxes covers the dots and lines of a chart with small boxes.
func (f frame) lineBoxes(all []Series) []box {
	const step, maxBoxes = 0.02, 600
	var boxes []box
	for _, s := range all {
		for _, run := range runs(s.Points, f.shows) {
			left, top := f.at(run[0].X, run[0].Y)
			for _, p := range run {
				toLeft, toTop := f.at(p.X, p.Y)
				if s.Style == Dots && len(boxes) < maxBoxes {
					boxes = append(boxes, box{toLeft, toTop, -dotRadius, -dotRadius, 2 * dotRadius, 2 * dotRadius})
					continue
				}
				for steps := int(math.Hypot(toLeft-left, toTop-top) / step); steps > 0 && len(boxes) < maxBoxes; steps-- {
					left, top = left+(toLeft-left)/float64(steps), top+(toTop-top)/float64(steps)
					boxes = append(boxes, box{left, top, -1, -1, 2, 2})
				}
			}
		}
	}
	return boxes
}

// besideRule lists offsets on both sides of a vertical rule, from the top down.
func besideRule() [][2]float64 {
	var offsets [][2]float64
	for dy := 8.0; dy < leastHeight/2; dy += lineHeight + 1 {
		offsets = append(offsets, [2]float64{5, dy}, [2]float64{-5, dy})
	}
	return offsets
}

// place writes label at the first clear offset from a place. The label runs
// away from the place, or is centred on it if the offset is vertical.
func (l *labeller) place(label label, left, top float64, offsets [][2]float64) {
	width := charWidth * float64(utf8.RuneCountInString(label.text))
	// Each class shows from one size up. A label keeps off the lines unless that would cost it much room.
	classes := [...]string{"label", "label roomy", "label spacious", "label vast"}
	tries := []struct {
		from  int
		lines []box
	}{{0, l.lines}, {1, l.lines}, {0, nil}, {2, l.lines}, {3, l.lines}, {1, nil}, {2, nil}, {3, nil}}
	for _, try := range tries {
		if l.crowded && try.from == 0 {
			continue
		}
		for _, offset := range offsets {
			dx, dy := offset[0], offset[1]
			align, shift := "", 0.0
			if math.Signbit(dx) {
				align, shift = " end", width
			} else if dx == 0 {
				align, shift = " middle", width/2
			}
			b := box{left, top, dx - shift, dy - lineHeight/2.0, width, lineHeight}
			if b.clear(l.taken, l.sizes[try.from:]) && b.clear(try.lines, l.sizes[try.from:]) {
				l.taken = append(l.taken, b)
				l.nodes = append(l.nodes, text(classes[try.from]+align+" "+label.color.class(), left, top, dx, dy+4, label.text))
				return
			}
		}
	}
}
