package calc

import (
	"math"
	"slices"
	"sync"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// Class names the measured cases whose errors a result's ranges come from.
type Class string

// The classes. A scenario has the first that describes it.
const (
	H20         Class = "H20" // whose only published runs are far slower than its kernels
	Saturated   Class = "near saturation"
	TRTLLM      Class = "dense on TensorRT-LLM"
	Experts     Class = "mixture of experts"
	OpenLoop    Class = "dense at a rate"
	UsersInStep Class = "dense with equal lengths"
	Dense       Class = "other dense"
)

// Classes lists the classes.
func Classes() []Class { return []Class{H20, Saturated, TRTLLM, Experts, OpenLoop, UsersInStep, Dense} }

// saturatedShare of the highest rate is where queues start to magnify errors.
const saturatedShare = 0.85

func (e *estimate) class() Class {
	switch {
	case e.gpu.ID == "h20":
		return H20
	case e.Batch == 0 && e.report.CacheFull, e.Rate > saturatedShare*e.report.MaxRatePerS:
		return Saturated
	case e.Engine == engine.TRTLLM && e.spec.Model.Experts() == nil:
		return TRTLLM
	case e.spec.Model.Experts() != nil:
		return Experts
	case e.Rate > 0:
		return OpenLoop
	case e.Concurrency > 1 && e.LengthSpread == 0:
		return UsersInStep
	default:
		return Dense
	}
}

// A Range holds the ratios of measured to predicted latency between which four
// in five cross-validated cases of a class fall.
type Range struct {
	Class  Class   `csv:"class"`
	Metric string  `csv:"metric"`
	Cases  int     `csv:"cases"`
	Low    float64 `csv:"low"`
	High   float64 `csv:"high"`
}

// A widening is the doubt that no measured case reflects: half of an 80% range,
// as the logarithm of a ratio.
type widening struct {
	Cause string  `csv:"cause"`
	Reach float64 `csv:"reach"`
}

var (
	ranges    = sync.OnceValue(func() []Range { return embeddata.Rows[Range]("ranges.csv") })
	widenings = sync.OnceValue(func() []widening { return embeddata.Rows[widening]("range_widenings.csv") })
)

// applies reports whether a cause in range_widenings.csv holds for the scenario.
func (u *setup) applies(cause string) bool {
	switch cause {
	case "datasheet_gpu":
		return !u.gpu.Measured()
	case "unmeasured_layers":
		return slices.ContainsFunc(u.spec.Model.Groups, func(g model.Group) bool {
			return g.DeltaNet != nil || g.Mamba != nil || (g.Latent != nil && g.Latent.IndexHeads > 0)
		})
	case "unmeasured_split":
		return u.PP > 1 || u.EP > 1 || u.TP > u.gpu.DomainGPUs || (u.TP > 1 && u.gpu.Link != gpu.NVLink)
	default:
		panic("unknown cause of a wider range: " + cause)
	}
}

// addRanges adds each widening to the class's range as an independent error.
func (e *estimate) addRanges(r *Result) {
	reach := 0.0
	for _, w := range widenings() {
		if e.applies(w.Cause) {
			reach = math.Hypot(reach, w.Reach)
		}
	}
	r.Class = e.class()
	span := func(metric string, ms float64) (lowMs, highMs float64) {
		like := ranges()[slices.IndexFunc(ranges(), func(row Range) bool { return row.Class == r.Class && row.Metric == metric })]
		below, above := e.calibratedReach(metric, math.Hypot(math.Log(like.Low), reach), math.Hypot(math.Log(like.High), reach))
		return ms * math.Exp(-below), ms * math.Exp(above)
	}
	r.TTFTLowMs, r.TTFTHighMs = span("ttft_ms", r.TTFTMs)
	r.TPOTLowMs, r.TPOTHighMs = span("tpot_ms", r.TPOTMs)
	r.E2ELowMs, r.E2EHighMs = span("e2e_ms", r.E2EMs)
}
