package kernels

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/bench"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

// A measurement is a timed call, to be drawn beside a curve.
type measurement struct {
	mfu.Sample
	source string
	origin string // published, ours or yours
	caveat string // why the curve need not pass through it
}

// Who took a measurement, as the legend and the menu of shapes say it.
const (
	published = "Published"
	ours      = "Measured by Ridgepoint"
	yours     = "Your rows"
)

// quoted lists the published measurements of a GPU, and then our own.
func quoted(chip gpu.GPU) (list []measurement) {
	for _, quote := range mfu.Quotes() {
		if call, err := quote.Call(); err == nil && quote.GPU == chip.ID {
			m := measurement{Sample: mfu.Sample{Call: call, TimeUs: quote.LatencyUs}, source: quote.Source, origin: published}
			if !quote.SameKernel {
				m.caveat = "Other work was timed than the curve describes."
			}
			list = append(list, m)
		}
	}
	for _, sample := range bench.Collected(chip) {
		m := measurement{Sample: sample, source: "Ridgepoint's collector", origin: ours}
		if sample.Op.Family != mfu.GEMM || sample.Op.DType != gpu.BF16 {
			m.caveat = "PyTorch's kernel, where the curve is of vLLM's."
		}
		list = append(list, m)
	}
	return list
}

// measurementsOf finds the measurements that lie along a selection's curve. In may be nil.
func measurementsOf(chip gpu.GPU, s selection, in *bench.Import, pace *pacer) []measurement {
	const rowsPerYield, mostRows, mostDrawn = 5000, 4000, 200
	var last mfu.Op
	wanted, matched := outline(chip, s.call.Op), false
	matches := func(op mfu.Op) bool {
		if op != last {
			last, matched = op, op.Family == s.id && outline(chip, op) == wanted
		}
		return matched
	}
	var list []measurement
	for n := 0; in != nil && n < len(in.Reports); n++ {
		report := &in.Reports[n]
		var found []int
		for i := range report.Rows {
			if i%rowsPerYield == 0 && !pace.pause() {
				return nil
			}
			if matches(report.Rows[i].Op) {
				found = append(found, i)
			}
		}
		var rows []bench.Row
		for _, i := range mfu.Thin(found, mostRows) {
			rows = append(rows, report.Rows[i])
		}
		list = appendImported(list, report.Name, rows)
	}
	_, plane := s.split(s.call)
	offCurve := func(m measurement) bool {
		_, across := s.split(m.Call)
		return across != plane || !matches(m.Op)
	}
	return append(slices.DeleteFunc(quoted(chip), offCurve), mfu.Thin(slices.DeleteFunc(list, offCurve), mostDrawn)...)
}

func appendImported(list []measurement, file string, rows []bench.Row) []measurement {
	for _, sample := range bench.AppendSamples(nil, rows) {
		m := measurement{Sample: sample, source: file, origin: yours}
		if sample.AtMost {
			m.caveat = "An upper bound: the call from Python took longer than the kernel."
		}
		list = append(list, m)
	}
	for _, row := range rows {
		if row.Unused != "" {
			list = append(list, measurement{row.Sample(), file, yours, "Not used: " + row.Unused + "."})
		}
	}
	return list
}

// doubt says why a curve that takes curveUs there need not pass through the measurement, if it need not.
func (m measurement) doubt(tables *mfu.Tables, curveUs float64) string {
	const alike = 0.02
	if own, err := tables.Curve(m.Op); err == nil && math.Abs(own.TimeUs(m.Size, m.Length)/curveUs-1) > alike {
		return cmp.Or(m.caveat, "Timed with another cache state, routing or quantisation than the curve.")
	}
	return m.caveat
}

// A pacer lets the page paint between the lookups of a nearest point, each of
// which visits every row of a shape.
type pacer struct {
	yield   func(float64) bool
	done    float64
	stopped bool
	nearest *bench.Nearest
}

func (p *pacer) pause() bool {
	p.stopped = p.stopped || !p.yield(p.done)
	return !p.stopped
}

// aim reports whether the import, which may be nil, has rows to look up for op.
func (p *pacer) aim(in *bench.Import, op mfu.Op) (found bool) {
	if in != nil && p.pause() {
		p.nearest, found = in.Nearest(op)
	}
	return found
}

func (p *pacer) At(size, length float64) mfu.Point {
	if !p.pause() {
		return mfu.Point{}
	}
	return p.nearest.At(size, length)
}

// A shape is one that has measurements, as a menu offers it.
type shape struct {
	name, group string
	call        mfu.Call
}

// maxShapes bounds the shapes of one file kind in the menu.
const maxShapes = 70

// shapeList collects the distinct shapes of calls.
type shapeList struct {
	shapes []shape
	seen   map[[2]string]bool
	counts map[mfu.Family]int
}

func (l *shapeList) add(chip gpu.GPU, origin string, call mfu.Call) {
	f, known := familyOf(call.Op.Family)
	if !known || l.counts[f.id] == maxShapes {
		return
	}
	if l.seen == nil {
		l.seen, l.counts = map[[2]string]bool{}, map[mfu.Family]int{}
	}
	if key := [2]string{outline(chip, call.Op), origin + ": " + f.label}; !l.seen[key] {
		l.seen[key], l.shapes = true, append(l.shapes, shape{key[0], key[1], call})
		l.counts[f.id]++
	}
}

func (l *shapeList) byGroup() []shape {
	stable.Sort(l.shapes, func(a, b shape) int { return cmp.Compare(a.group, b.group) })
	return l.shapes
}

func importedShapes(in *bench.Import) []shape {
	var list shapeList
	for _, report := range in.Reports {
		for i := range report.Rows {
			if row := &report.Rows[i]; i == 0 || row.Kernel != report.Rows[i-1].Kernel {
				list.add(in.GPU, "Yours", row.Call())
			}
		}
	}
	return list.byGroup()
}

// shapes lists a GPU's imported shapes, and then those that come with the page.
func (v *View) shapes(chip gpu.GPU) []shape {
	var builtIn shapeList
	var last mfu.Op
	for _, m := range quoted(chip) {
		if m.Op != last {
			builtIn.add(chip, m.origin, m.Call)
		}
		last = m.Op
	}
	if v.applied.of(chip) == nil {
		return builtIn.byGroup()
	}
	return slices.Concat(v.applied.shapes, builtIn.byGroup())
}
