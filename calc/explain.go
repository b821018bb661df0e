package calc

import (
	"errors"
	"iter"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/core/serving"
	"github.com/ridgepoint/ridgepoint/core/uncertainty"
)

// An Explanation is a result with its reasons.
type Explanation struct {
	Result
	Scenario Scenario // with its defaults filled in
	Model    *model.Model
	GPU      gpu.GPU
	Memory   roofline.Memory // of the GPU whose cache fills first

	// Decode is a typical step without prefill work; it is empty where answers
	// have one token. Prefill is a typical step with some, and its decodes.
	Decode, Prefill roofline.Breakdown
	// PrefillShare is the share of the GPUs' busy time spent in steps like Prefill.
	PrefillShare float64
	// DecodeBottleneck and PrefillBottleneck say what limits each.
	DecodeBottleneck, PrefillBottleneck roofline.Bottleneck

	// Case and Rhythms are what the ranges follow from.
	Case    uncertainty.Case
	Rhythms Rhythms

	Distributions serving.Distributions
	Timeline      []serving.Period // of a trace
}

// Explain is [Calculator.Predict] with the memory and the steps behind the result.
func (c *Calculator) Explain(s Scenario) (Explanation, error) {
	e, err := c.replay(s, true, nil)
	if err != nil {
		return Explanation{}, err
	}
	return e.explanation(), nil
}

// Progress is how far an explanation has come.
type Progress struct {
	Share       float64      // of a trace, from 0 to 1; other loads stay at 0 until the end
	Explanation *Explanation // nil until the end
}

// Explaining is [Calculator.Explain] in slices of about a millisecond.
// The last value has the explanation or an error. The calculator may
// answer other questions between them.
func (c *Calculator) Explaining(s Scenario) iter.Seq2[Progress, error] {
	return func(yield func(Progress, error) bool) {
		switch e, err := c.replay(s, true, func(share float64) bool { return yield(Progress{Share: share}, nil) }); {
		case err == nil:
			x := e.explanation()
			yield(Progress{1, &x}, nil)
		case !errors.Is(err, errStopped):
			yield(Progress{}, err)
		}
	}
}

func (e *estimate) explanation() Explanation {
	p := &e.report
	x := Explanation{
		Result: e.result(), Scenario: e.Scenario, Model: e.spec.Model, GPU: e.gpu, Memory: *e.tightest,
		Prefill: e.prefiller.Breakdown(p.Prefill), PrefillBottleneck: e.prefiller.Bottleneck(p.Prefill), PrefillShare: p.PrefillShare,
		Distributions: p.Distributions, Timeline: p.Timeline,
	}
	x.Case, x.Rhythms = e.asCase(&x.Result), e.rhythms()
	if p.Decode.Decodes > 0 {
		x.Decode, x.DecodeBottleneck = e.deployment.Breakdown(p.Decode), e.deployment.Bottleneck(p.Decode)
	}
	return x
}
