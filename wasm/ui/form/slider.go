package form

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const actionSlide = "slide"

// stops lists the values that a field's slider stops at.
var stops = map[string][]float64{
	"input_tokens":  doublings(16, 1<<18),
	"output_tokens": doublings(1, 1<<15),
	"concurrency":   doublings(1, 1<<13),
	"batch":         doublings(1, 1<<12),
	"rate":          {0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500},
}

// doublings lists whole numbers from low to high, four to each doubling.
func doublings(low, high int) []float64 {
	var list []float64
	for power := low; power < high; power *= 2 {
		for quarters := 4; quarters < 8; quarters++ {
			list = append(list, float64(power*quarters/4))
		}
	}
	return slices.Compact(append(list, float64(high)))
}

// slider is a number's input with a slider beside it.
func slider(in widget.Input) g.Node {
	values := stops[in.Name]
	text := cmp.Or(in.Value, in.Placeholder)
	value, _ := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64) // What is no number leaves the slider at its start.
	stop, _ := slices.BinarySearch(values, value)
	in.Wide = true
	return in.Around(widget.Box("slid",
		in.TextBox(g.Attr("inputmode", "decimal")),
		h.Input(h.Type("range"), h.Name(in.Name+"-slider"), widget.Do(actionSlide, in.Name), h.Aria("label", in.Label+", slider"), h.Aria("valuetext", text),
			h.Max(strconv.Itoa(len(values)-1)), h.Value(strconv.Itoa(min(stop, len(values)-1))))))
}

func slide(p *ui.Page, e ui.Event) {
	if stop, err := strconv.Atoi(e.Value); err == nil && stop >= 0 && stop < len(stops[e.Arg]) {
		p.Set(e.Arg, format.Exact(stops[e.Arg][stop]))
	}
}
