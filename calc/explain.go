package calc

import (
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/core/roofline"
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
}

// Explain is [Calculator.Predict] with the memory and the steps behind the result.
func (c *Calculator) Explain(s Scenario) (Explanation, error) {
	e, err := c.estimate(s)
	if err != nil {
		return Explanation{}, err
	}
	x := Explanation{
		Result: e.result(), Scenario: e.Scenario, Model: e.spec.Model, GPU: e.gpu, Memory: *e.tightest,
		Prefill: e.deployment.Breakdown(e.report.Prefill), PrefillBottleneck: e.deployment.Bottleneck(e.report.Prefill),
		PrefillShare: e.report.PrefillShare,
	}
	if step := e.report.Decode; step.Decodes > 0 {
		x.Decode, x.DecodeBottleneck = e.deployment.Breakdown(step), e.deployment.Bottleneck(step)
	}
	return x, nil
}
