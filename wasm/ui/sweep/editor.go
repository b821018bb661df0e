package sweep

import (
	"cmp"
	"math"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
)

// The actions of the view's own inputs.
const (
	actionVary    = "vary"
	actionRange   = "range"   // Arg names the part
	actionSpacing = "spacing" // Arg is the spacing
	actionCompare = "compare"
	actionList    = "list"
)

// The ways to space the values.
const (
	doubling = "Doubling"
	even     = "Even steps"
	list     = "List"
)

// A span is a range as it was typed, whether or not its parts are numbers.
type span struct{ spacing, from, to, step string }

func spanOf(values string) span {
	parts := strings.Split(values, ":")
	if len(parts) != 3 || strings.Contains(values, ",") {
		return span{spacing: list}
	}
	if factor, ok := strings.CutPrefix(parts[2], "x"); ok {
		return span{doubling, parts[0], parts[1], factor}
	}
	return span{even, parts[0], parts[1], parts[2]}
}

// values writes the span for a link, where a comma would start another item.
func (s span) values(vary string) string {
	field, _ := calc.LookupField(vary) // The sweep reports an unknown one.
	field.Min, field.Max = math.Inf(-1), math.Inf(1)
	plain := func(text string) string {
		if text = strings.TrimSuffix(text, ","); strings.Contains(text, ",") {
			if x, err := field.ParseNumber(text); err == nil {
				return format.Exact(x)
			}
		}
		return strings.NewReplacer(":", " ", ",", " ").Replace(text)
	}
	step := plain(s.step)
	if s.spacing == doubling {
		step = "x" + strings.ReplaceAll(s.step, ",", ".")
	}
	return plain(s.from) + ":" + plain(s.to) + ":" + step
}

// An editor acts on the view's own inputs, and keeps what one choice displaces
// for when the reader comes back to it.
type editor struct {
	typed span              // of which the link may have a plainer form
	kept  map[string]string // values, by what they were for
}

// span is the range to show in the inputs.
func (d *editor) span(s plan.Sweep) span {
	if d.typed.spacing != "" && d.typed.values(s.Vary) == s.Values {
		return d.typed
	}
	return spanOf(s.Values)
}

func (d *editor) handle(p *ui.Page, e ui.Event) bool {
	s, _ := read(p) // An edit may be what mends it.
	if d.kept == nil {
		d.kept = map[string]string{}
	}
	d.kept["vary "+s.Vary], d.kept["by "+s.By], d.kept[spanOf(s.Values).spacing+s.Vary] = p.Get("values"), s.ByValues, s.Values
	switch e.Action {
	case actionVary:
		if p.Set("vary", e.Value, "values", d.kept["vary "+e.Value]); e.Value == s.By {
			p.Set("by", "", "by_values", "")
		}
	case actionRange:
		d.typed = d.span(s)
		if part := map[string]*string{"from": &d.typed.from, "to": &d.typed.to, "step": &d.typed.step}[e.Arg]; part != nil {
			*part = e.Value
			p.Set("values", d.typed.values(s.Vary))
		}
	case actionSpacing:
		p.Set("values", respaced(s, e.Arg, d.kept[e.Arg+s.Vary]))
	case actionCompare:
		p.Set("by", e.Value, "by_values", cmp.Or(d.kept["by "+e.Value], firstValues(p.Calculator(), s.Scenario, e.Value)))
	case actionList:
		// A leading comma keeps it a list while it is empty or reads as one range.
		if e.Value == "" || spanOf(e.Value).spacing != list {
			e.Value = "," + e.Value
		}
		p.Set("values", e.Value)
	default:
		return false
	}
	return true
}

// ends returns the first value and the last, as they were typed if they are a range's.
func ends(s plan.Sweep) (from, to float64, ok bool) {
	if r, err := plan.ParseRange(s.Values); err == nil && spanOf(s.Values).spacing != list {
		return r.From, r.To, true
	}
	_, values, err := s.Axis()
	if err != nil {
		return 1, 64, false
	}
	return values[0], values[len(values)-1], true
}

// respaced covers the sweep's span with another spacing: as earlier did, if its ends are still these.
func respaced(s plan.Sweep, spacing, earlier string) string {
	const listed = 12
	from, to, _ := ends(s)
	before := s
	before.Values = earlier
	if first, last, ok := ends(before); spanOf(s.Values).spacing == spacing || (earlier != "" && ok && first == from && last == to) {
		return earlier
	}
	field, values, err := s.Axis()
	switch spacing {
	case doubling:
		if from <= 0 {
			from = max(to, 1) / 64 // Nothing doubles from zero.
		}
		return plan.Range{From: from, To: max(to, from), Step: 2, Geometric: true}.String()
	case even:
		return plan.Range{From: from, To: to, Step: evenStep(to-from, field.Kind == calc.Integer)}.String()
	}
	if err != nil {
		values = []float64{from}
	}
	if values[len(values)-1] < to {
		values = append(values, to)
	}
	return listOf(thinned(values, listed))
}

func listOf(values []float64) string {
	var texts []string
	for _, x := range values {
		texts = append(texts, format.Exact(x))
	}
	return strings.Join(texts, ",")
}

// evenStep divides a width into about sixteen steps that end on its far end, and
// are whole if they can be.
func evenStep(width float64, whole bool) float64 {
	const usual = 16
	if width <= 0 || (whole && width <= 2*usual) {
		return 1
	}
	for off := 0.0; whole && off <= usual/2; off++ {
		for _, steps := range []float64{usual + off, usual - off} {
			if math.Mod(width, steps) == 0 {
				return width / steps
			}
		}
	}
	return math.Floor(width/usual*1e9+0.5) / 1e9
}
