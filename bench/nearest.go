package bench

import (
	"cmp"
	"math"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// Nearest answers as a simulator does that keeps a table of MFU and looks up the
// nearest point in it. It exists to be drawn beside a curve; no prediction uses it.
type Nearest struct {
	in   *Import
	op   mfu.Op
	rows []*Row
}

// Nearest takes the rows of the imported shape that is most like op. It is false
// if there are no rows of op's family.
func (in *Import) Nearest(op mfu.Op) (*Nearest, bool) {
	n, best := &Nearest{in: in, op: op}, math.Inf(1)
	distances := map[*Kernel]float64{}
	for _, report := range in.Reports {
		for i := range report.Rows {
			row := &report.Rows[i]
			// An MFU that was rounded to zero would give an infinite time.
			if row.Op.Family != op.Family || row.part != "" || row.tabulatedMFU() <= 0 {
				continue
			}
			d, known := distances[row.Kernel]
			if !known {
				d = shapeDistance(op, row.Op)
				distances[row.Kernel] = d
			}
			if d < best {
				n.rows, best = append(n.rows[:0], row), d
			} else if d == best && row.Op == n.rows[0].Op {
				n.rows = append(n.rows, row)
			}
		}
	}
	return n, len(n.rows) > 0
}

// tabulatedMFU is the file's own figure, rounding and all, where it has one.
func (r *Row) tabulatedMFU() float64 {
	if r.statesMFU {
		return r.StatedMFU
	}
	return r.MFU
}

// shapeDistance counts octaves, and puts the precision before all else.
func shapeDistance(a, b mfu.Op) (distance float64) {
	const otherPrecision = 100
	for _, pair := range [][2]int{
		{a.N, b.N}, {a.K, b.K}, {a.Heads, b.Heads}, {a.KVHeads, b.KVHeads}, {a.HeadDim, b.HeadDim}, {a.Window, b.Window},
		{a.Hidden, b.Hidden}, {a.Inter, b.Inter}, {a.Experts, b.Experts}, {a.TopK, b.TopK}, {a.EP, b.EP},
	} {
		if pair[0] != pair[1] {
			distance += math.Abs(math.Log2(float64(max(pair[0], 1)) / float64(max(pair[1], 1))))
		}
	}
	if cmp.Or(a.DType, gpu.BF16) != cmp.Or(b.DType, gpu.BF16) || cmp.Or(a.KVDType, gpu.BF16) != cmp.Or(b.KVDType, gpu.BF16) {
		distance += otherPrecision
	}
	return distance
}

// At gives the MFU of the nearest row with no more work, or else of the nearest
// of all, and the time that this MFU implies. It is zero for an impossible op.
func (n *Nearest) At(size, length float64) mfu.Point {
	limit, err := mfu.Call{Op: n.op, Size: size, Length: length}.Limit(n.in.GPU)
	if err != nil {
		return mfu.Point{}
	}
	const above = 1e9 // puts the rows with more work last
	var nearest *Row
	best := math.Inf(1)
	for _, row := range n.rows {
		d := math.Hypot(row.Size-size, row.Length-length)
		if row.Size > size || row.Length > length {
			d += above
		}
		if d < best {
			nearest, best = row, d
		}
	}
	if nearest == nil {
		return mfu.Point{}
	}
	share := nearest.tabulatedMFU()
	return mfu.Point{TimeUs: limit.ComputeUs / share, MFU: share, FLOPs: limit.FLOPs, Bytes: limit.Bytes, FloorUs: max(limit.ComputeUs, limit.MemoryUs)}
}
