package bench

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// The reasons for which a row's latency is not believed.
const (
	tooFast   = "beats the hardware"
	otherUnit = "the latencies are not in microseconds"
	otherType = "its dtype is in doubt"
)

// believed reports whether the row's latency may be that of its kernel.
func (r *Row) believed() bool {
	return r.Unused != tooFast && r.Unused != otherUnit && r.Unused != otherType
}

// peakTolerance allows for peaks that are quoted to two or three digits.
const peakTolerance = 0.02

func near(ratio, to float64) bool { return math.Abs(ratio/to-1) < peakTolerance }

// quartiles gives those of a sample of the values, which is quick for a long file. They are 0 if there are none.
func quartiles(values []float64) (low, median, high float64) {
	const sample = 2000
	if values = mfu.Thin(values, sample); len(values) == 0 {
		return 0, 0, 0
	}
	slices.Sort(values)
	return values[len(values)/4], values[len(values)/2], values[3*len(values)/4]
}

// explain names what would account for the faults of many rows at once.
func (c *checker) explain() {
	if c.explainUnit() || c.beaten > 0 && c.explainDType() {
		return // The MFU of such latencies says nothing more.
	}
	c.explainMFU()
}

// explainUnit finds latencies in milliseconds or seconds.
func (c *checker) explainUnit() bool {
	const (
		shortestUs = 1  // no call is shorter
		overshoot  = 20 // more than any other precision or GPU explains
		slowest    = 1e3
	)
	var speedups []float64
	rows := c.report.Rows
	for i := range rows {
		if rows[i].Op.Family != "" {
			speedups = append(speedups, max(rows[i].leastUs, shortestUs)/rows[i].TimeUs)
		}
	}
	_, speedup, _ := quartiles(speedups)
	unit, factor := "milliseconds", "1,000"
	if speedup < overshoot {
		return false
	}
	if speedup > slowest {
		unit, factor = "seconds", "1,000,000"
	}
	for i := range rows {
		rows[i].Unused = otherUnit
	}
	c.report.addCause(rows[0].Line, Error, "the latencies look like %s, and latency_us is in microseconds: multiply them by %s", unit, factor)
	return true
}

// manyShare of a precision's rows is more than stray faults.
const manyShare = 0.1

// explainDType finds a precision whose rows are too fast for it, but not for a narrower one.
func (c *checker) explainDType() (found bool) {
	for _, stated := range gpu.Precisions() {
		var all, beaten []*Row
		for i := range c.report.Rows {
			if row := &c.report.Rows[i]; row.Op.Family != "" && !row.Op.Family.IsCollective() && cmp.Or(*row.precision(), gpu.BF16) == stated {
				if all = append(all, row); row.Unused == tooFast {
					beaten = append(beaten, row)
				}
			}
		}
		if len(beaten) < 2 || float64(len(beaten)) < manyShare*float64(len(all)) {
			continue
		}
		i := slices.IndexFunc(narrower, func(p gpu.Precision) bool { return c.possibleIn(p, beaten) })
		if i < 0 {
			continue
		}
		for _, row := range all {
			row.Unused = otherType
		}
		c.report.addCause(beaten[0].Line, Error, "%d of the %d rows in %s are too fast for it, but not for %s: the dtype is wrong, or else the GPU is not the %s",
			len(beaten), len(all), stated, narrower[i], c.gpu.Name)
		found = true
	}
	return found
}

var narrower = []gpu.Precision{gpu.BF16, gpu.FP8, gpu.NVFP4}

// precision points to that of the row's weights, or of its cache if it attends.
func (r *Row) precision() *gpu.Precision {
	if r.Op.Heads == 0 {
		return &r.Op.DType
	}
	return &r.Op.KVDType
}

func (c *checker) possibleIn(p gpu.Precision, rows []*Row) bool {
	return !slices.ContainsFunc(rows, func(row *Row) bool {
		other := *row
		other.Kernel = new(*row.Kernel)
		*other.precision(), other.Op.Compute = p, ""
		limit, err := other.Call().Limit(c.gpu)
		computeUs, memoryUs := c.leastUs(&other, limit)
		return err != nil || other.TimeUs < max(computeUs, memoryUs)
	})
}

// mfuRatio is the stated MFU of most of the rows over that of their latency, or 0 if they share none.
func mfuRatio(rows []*Row) float64 {
	const rounding = 0.1
	const precise = 0.1 // of the largest MFU; smaller ones have lost more to rounding
	var largest float64
	for _, row := range rows {
		largest = max(largest, row.StatedMFU)
	}
	var ratios []float64
	for _, row := range rows {
		if row.StatedMFU > 0 && row.StatedMFU >= precise*min(largest, 1) {
			ratios = append(ratios, row.StatedMFU/row.MFU)
		}
	}
	low, ratio, high := quartiles(ratios)
	if low < (1-rounding)*ratio || high > (1+rounding)*ratio {
		return 0
	}
	return ratio
}

// explainMFU says by what a wrong MFU column was divided.
func (c *checker) explainMFU() {
	var wrong []*Row
	for _, i := range c.wrongMFU {
		if row := &c.report.Rows[i]; row.believed() && row.MFU > 0 {
			wrong = append(wrong, row)
		}
	}
	if len(wrong) == 0 {
		return
	}
	ratio, first := mfuRatio(wrong), wrong[0]
	peak := first.FLOPs / first.TimeUs / 1e6 / first.MFU
	var fault string
	switch {
	case ratio == 0:
		fault = "does not follow from their latencies by any one peak;"
	case near(ratio, 100):
		fault = "is in per cent, and must be a share from 0 to 1;"
	default:
		implied, own := namePeak(peak/ratio, c.gpu)
		fault = fmt.Sprintf("implies a peak of %s, not the %g TFLOP/s of this kernel on %s;", implied, math.Round(10*peak)/10, c.gpu.Name)
		if own {
			fault += " if the dtype is wrong, correct that, and otherwise"
		}
	}
	c.report.addCause(first.Line, Warning, "the mfu of %d of its rows %s repair recomputes it", len(wrong), fault)
}

// namePeak says whose peak a figure is, and whether it is one of g's own.
func namePeak(tflops float64, g gpu.GPU) (name string, own bool) {
	for i, g := range append([]gpu.GPU{g}, gpu.All()...) {
		for _, p := range []gpu.Precision{gpu.BF16, gpu.FP8, gpu.NVFP4, gpu.MXFP4} {
			if near(tflops, g.Peak(p)) {
				return fmt.Sprintf("%g TFLOP/s (the %s peak of %s)", g.Peak(p), p, g.Name), i == 0
			}
		}
	}
	return fmt.Sprintf("%.0f TFLOP/s", tflops), false
}
