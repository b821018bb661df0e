package plan

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/internal/digits"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

// A Regime is a state in which a server behaves differently.
type Regime string

// The regimes.
const (
	ComputeBound     Regime = "compute_bound"
	KVFull           Regime = "kv_full"
	HistoriesEvicted Regime = "histories_evicted"
	SeqsFull         Regime = "seqs_full"
	Overloaded       Regime = "overloaded"
	PastContext      Regime = "past_context"
	CannotRun        Regime = "cannot_run"
)

// Label is the regime in plain words.
func (r Regime) Label() string {
	return map[Regime]string{
		ComputeBound: "compute-bound", KVFull: "KV cache full", SeqsFull: "at the running limit",
		HistoriesEvicted: "histories evicted", Overloaded: "overloaded", PastContext: "past the context limit", CannotRun: "cannot run",
	}[r]
}

// Regimes lists those that hold at the point.
func (p *Point) Regimes() (regimes []Regime) {
	if p.Result == nil {
		return []Regime{CannotRun}
	}
	for i, holds := range []bool{p.Bound == mfu.ComputeBound, p.HistoriesEvicted, p.KVFull, p.SeqsFull, p.Overloaded, p.PastContext} {
		if holds {
			regimes = append(regimes, []Regime{ComputeBound, HistoriesEvicted, KVFull, SeqsFull, Overloaded, PastContext}[i])
		}
	}
	return regimes
}

// Queues reports whether requests wait for room on the server. The time per token
// then stops rising with the load, and only the first token's wait shows the harm.
func (p *Point) Queues() bool { return p.Result != nil && (p.KVFull || p.SeqsFull || p.Overloaded) }

// State words the point's regimes.
func (p *Point) State() string {
	var labels []string
	for _, regime := range p.Regimes() {
		labels = append(labels, regime.Label())
	}
	return strings.Join(labels, ", ")
}

// A Mark is where a line first crosses the edge of a regime: the regime holds
// at the value Inside and not at Outside. The two are within about 1%, however
// far apart the line's points are, unless the values between them cannot run.
type Mark struct {
	Regime  Regime  `json:"regime"`
	Inside  float64 `json:"inside"`
	Outside float64 `json:"outside"`
}

// Edge says on which side of what value the regime holds.
func (m Mark) Edge() (side string, value float64) {
	exact := math.Abs(m.Inside-m.Outside) <= max(1, m.Outside/50)
	switch rising := m.Inside > m.Outside; {
	case exact && rising:
		return "above", m.Outside
	case exact:
		return "below", m.Outside
	case rising:
		return "from", m.Inside
	default:
		return "up to", m.Inside
	}
}

// String is the mark in plain words: "KV cache full above 21400".
func (m Mark) String() string {
	side, value := m.Edge()
	return m.Regime.Label() + " " + side + " " + numberText(value)
}

// Marks lists those of all the line's points, from left to right.
func (l *Line) Marks() (marks []Mark) {
	for i := range l.Points {
		marks = append(marks, l.Points[i].Marks...)
	}
	stable.Sort(marks, func(a, b Mark) int { return cmp.Compare(a.Outside, b.Outside) })
	return marks
}

// add appends a point, with a mark for each edge that lies between it and the
// one before. Near an edge a replay may cross it twice, so only the first counts.
func (l *Line) add(p Point) {
	if len(l.Points) > 0 {
		last := &l.Points[len(l.Points)-1]
		before, now := last.Regimes(), p.Regimes()
		for _, regime := range slices.Concat(before, now) {
			known := regime == CannotRun || (last.Result != nil && p.Result != nil)
			if !known || slices.Contains(before, regime) == slices.Contains(now, regime) || slices.Contains(l.crossed, regime) {
				continue
			}
			mark := Mark{regime, p.Value, last.Value}
			if slices.Contains(before, regime) {
				mark.Inside, mark.Outside = mark.Outside, mark.Inside
			}
			p.Marks, l.crossed = append(p.Marks, mark), append(l.crossed, regime)
		}
	}
	l.Points = append(l.Points, p)
}

// narrow halves the span of a mark with one prediction. It reports false where
// no round value is left between its ends.
func (c *Curves) narrow(line *Line, m *Mark) bool {
	middle := digits.Round((m.Inside+m.Outside)/2, 3)
	if c.Field.Kind == calc.Integer {
		middle = math.Round(middle)
	}
	if middle <= min(m.Inside, m.Outside) || middle >= max(m.Inside, m.Outside) || middle < c.Field.Min {
		return false
	}
	switch p := c.predict(line, middle); {
	case slices.Contains(p.Regimes(), m.Regime):
		m.Inside = middle
	case p.Result == nil: // such as TP 3, which says nothing of the regime
		return false
	default:
		m.Outside = middle
	}
	return true
}
