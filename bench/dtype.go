package bench

import (
	"fmt"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// inferSimDType is that of InferSim's GEMM files, which do not state it.
const inferSimDType = string(gpu.FP8Block)

// readUntyped reads a GEMM file that has no dtype column. It checks the rows
// both as BF16 and as FP8, and takes the reading that they bear out.
func readUntyped(g gpu.GPU, file File, progress Progress) (Report, error) {
	var readings [2]*checker
	for i, dtype := range []string{string(gpu.BF16), inferSimDType} {
		var err error
		readings[i], err = check(g, file, dtype, func(done float64) error { return progress((float64(i) + done) / 2) })
		if err != nil {
			return Report{}, err
		}
	}
	wide, narrow := readings[0], readings[1]
	var taken *checker
	var why string
	switch {
	case len(wide.report.Rows) == 0:
		return wide.finish(progress)
	case float64(wide.beaten-narrow.beaten) >= manyShare*float64(len(wide.report.Rows)):
		taken, why = narrow, "the rows are too fast for bf16"
	case wide.bearsOutMFU():
		taken, why = wide, "the mfu is a share of that peak"
	case narrow.bearsOutMFU():
		taken, why = narrow, "the mfu is a share of that peak"
	case file.DType != "":
		var err error
		if taken, err = check(g, file, file.DType, func(float64) error { return progress(1) }); err != nil {
			return Report{}, err
		}
		why = "you said so"
	case folders(file.Name)[1] == "gemm" && narrow.mfuColumn >= 0:
		taken, why = narrow, "that is what InferSim's layout holds"
	default:
		report := Report{Name: file.Name, NeedsDType: true}
		report.addCause(0, Error, "the column dtype is missing, and the rows do not tell bf16 from fp8: add it, or say which")
		return report, nil
	}
	taken.report.Notes = append(taken.report.Notes, fmt.Sprintf("there is no dtype column; taken as %s, since %s", taken.format.base.DType, why))
	return taken.finish(progress)
}

// bearsOutMFU reports whether the stated MFU is that of the latencies, if only
// in per cent or for milliseconds.
func (c *checker) bearsOutMFU() bool {
	var rows []*Row
	for i := range c.report.Rows {
		rows = append(rows, &c.report.Rows[i])
	}
	ratio := mfuRatio(rows)
	return near(ratio, 1) || near(ratio, 100) || near(ratio, 1e-3)
}
