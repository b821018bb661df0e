package bench

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/internal/sheet"
)

// A checker takes the rows of one file in turn.
type checker struct {
	gpu       gpu.GPU
	report    Report
	format    format
	header    []string
	mfuColumn int // -1 if there is none

	shared   map[Kernel]*Kernel
	kernels  map[kernelID]int // numbers them
	seen     map[caseID]int   // the line on which each case first appears
	beaten   int              // rows that beat the hardware
	wrongMFU []int            // the rows whose stated MFU is not their latency's
}

// Two rows time the same thing if their kernel and their work are the same.
type (
	kernelID struct {
		kernel *Kernel
		detail [7]string
		count  int // of the column that the op does not hold: tp, sms or slots
	}
	caseID struct {
		kernel       int
		size, length float64
	}
)

// add reads and checks a row. An error means that it could not be read.
func (c *checker) add(line sheet.Row) error {
	record, err := c.format.record(c.header, line)
	if err != nil {
		return err
	}
	row, err := record.Row(c.format.kind)
	if err != nil {
		return err
	}
	row.Line = line.Line
	if shared := c.shared[*row.Kernel]; shared != nil {
		row.Kernel = shared
	} else {
		c.shared[*row.Kernel] = row.Kernel
	}
	if row.Op.Family != "" {
		limit, err := row.Call().Limit(c.gpu)
		if err != nil {
			return err
		}
		row.MFU, row.FLOPs = limit.ComputeUs/row.TimeUs, limit.FLOPs
		c.checkHardware(&row, limit)
		c.checkDuplicate(row, record)
		if c.mfuColumn >= 0 {
			c.checkMFU(&row, line.Cells[c.mfuColumn])
		}
	}
	c.report.Rows = append(c.report.Rows, row)
	return nil
}

// leastUs is the time that a row's arithmetic and its bytes must take. Data that is
// still in L2 can beat the memory's bandwidth honestly, but a model's never is.
func (c *checker) leastUs(row *Row, limit mfu.Limit) (computeUs, memoryUs float64) {
	const l2Speedup = 16 // more than any L2 has over its memory
	computeUs, memoryUs = limit.ComputeUs, limit.MemoryUs
	if row.Op.KVDType == gpu.FP8 {
		computeUs *= c.gpu.Peak(gpu.BF16) / c.gpu.Peak(gpu.FP8) // such attention may multiply in FP8
	}
	if !row.Op.Family.IsCollective() {
		memoryUs *= max(1-c.gpu.L2MiB*(1<<20)/limit.Bytes, 1.0/l2Speedup)
	}
	return computeUs, memoryUs
}

// checkHardware refuses a latency that no kernel could reach.
func (c *checker) checkHardware(row *Row, limit mfu.Limit) {
	computeUs, memoryUs := c.leastUs(row, limit)
	row.leastUs = max(computeUs, memoryUs)
	pathway := "memory"
	if row.Op.Family.IsCollective() {
		pathway = "link"
	}
	switch {
	case row.part != "" || row.Op.Family.IsCollective() && row.Unused != "":
		// The limit is that of another amount of work.
	case row.TimeUs < computeUs:
		row.Unused, c.beaten = tooFast, c.beaten+1
		c.report.add(row.Line, Error, "%g us beats the hardware: it needs %.0f TFLOP/s, and the %s peak of %s is %g",
			row.TimeUs, row.FLOPs/row.TimeUs/1e6, limit.Compute, c.gpu.Name, c.gpu.Peak(limit.Compute))
	case row.TimeUs < memoryUs:
		row.Unused, c.beaten = tooFast, c.beaten+1
		c.report.add(row.Line, Error, "%g us beats the hardware: it needs %.0f GB/s, and the %s of %s gives %.0f",
			row.TimeUs, limit.Bytes/row.TimeUs/1e3, pathway, c.gpu.Name, limit.Bytes/limit.MemoryUs/1e3)
	case row.TimeUs < limit.MemoryUs:
		row.Unused = "ran from the L2 cache, as a model's layers do not"
	}
}

func (c *checker) checkDuplicate(row Row, r Record) {
	kernel := kernelID{row.Kernel, [...]string{r.DType, r.Scope, r.Distribution, r.Op, r.Implementation, r.Kernel, r.Phase}, cmp.Or(r.TP, r.SMs, r.Slots)}
	number, ok := c.kernels[kernel]
	if !ok {
		number = len(c.kernels)
		c.kernels[kernel] = number
	}
	id := caseID{number, row.Size, row.Length}
	if first, ok := c.seen[id]; ok {
		c.report.add(row.Line, Warning, "duplicate of line %d; both are used", first)
	} else {
		c.seen[id] = row.Line
	}
}

// minMFUDigits is the precision of InferSim's files, which drop trailing zeros.
const minMFUDigits = 3

// checkMFU compares a stated MFU with the latency's. One that was rounded to
// zero is as good as any other.
func (c *checker) checkMFU(row *Row, cell string) {
	row.statesMFU = true
	stated, err := strconv.ParseFloat(cell, 64)
	if err != nil || !(stated >= 0) || math.IsInf(stated, 0) {
		row.StatedMFU = -1
		c.report.add(row.Line, Error, "mfu is %.40q, and must be a number from 0 to 1; the latency gives %.3f", cell, row.MFU)
		return
	}
	row.StatedMFU = stated
	_, fraction, _ := strings.Cut(cell, ".")
	digits := min(max(len(fraction), minMFUDigits), 9)
	c.report.mfuDigits = max(c.report.mfuDigits, digits)
	if stated > 1 {
		c.report.add(row.Line, Error, "MFU %g is above 1; the latency gives %.3f", stated, row.MFU)
	}
	if stated > 0 && math.Abs(stated-row.MFU) > math.Pow10(-digits)/2+peakTolerance*row.MFU {
		c.wrongMFU = append(c.wrongMFU, len(c.report.Rows))
	}
}

// finish makes the checks that need the whole file.
func (c *checker) finish(progress Progress) (Report, error) {
	if len(c.report.Rows)+c.report.Errors == 0 {
		c.report.add(0, Error, "there are no rows under the header")
	}
	for _, step := range []func(){c.explain, c.checkOutliers, c.checkParts, c.report.list, c.report.noteUnused} {
		if err := progress(1); err != nil {
			return Report{}, err
		}
		step()
	}
	return c.report, nil
}

// checkParts leaves out a row that times one of an op's two kernels, if none times the other.
func (c *checker) checkParts() {
	waiting := map[mfu.Call]*Row{}
	for i := range c.report.Rows {
		row := &c.report.Rows[i]
		if row.part == "" || row.Unused != "" {
			continue
		}
		if other := waiting[row.Call()]; other != nil && other.part != row.part {
			other.Unused, waiting[row.Call()] = "", nil
		} else {
			row.Unused, waiting[row.Call()] = "no row times the other kernel of its case", row
		}
	}
}

// checkOutliers finds rows that are much slower than the larger case after them.
func (c *checker) checkOutliers() {
	const warmUpRatio, spikeRatio = 1.25, 1.5
	rows := c.report.Rows
	for i := range len(rows) - 1 {
		row, next := &rows[i], &rows[i+1]
		if i == 0 && row.eager && row.Op.Family == mfu.AttentionDecode {
			row.AtMost = true // InferSim's first decode call always pays for warming up
		}
		if row.Unused != "" || next.Unused != "" || !row.precedes(next) {
			continue
		}
		switch {
		case i == 0 && row.TimeUs > warmUpRatio*next.TimeUs:
			row.Unused = "warm-up outlier"
		case i > 0 && row.TimeUs > spikeRatio*next.TimeUs && row.TimeUs > spikeRatio*rows[i-1].TimeUs:
			row.Unused = "outlier"
		default:
			continue
		}
		c.report.add(row.Line, Warning, "%s: %g us, but the larger case on line %d takes %g us; not used", row.Unused, row.TimeUs, next.Line, next.TimeUs)
	}
}

// precedes reports whether next is the same kernel with more work.
func (r *Row) precedes(next *Row) bool {
	return r.Kernel == next.Kernel && r.Size <= next.Size && r.Length <= next.Length && r.Size+r.Length < next.Size+next.Length
}
