package calibrate

import (
	"fmt"
	"math"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// verify predicts a run, and holds its description to whatever else its file says.
func (t *fitter) verify(run *Run) (calc.Result, error) {
	const agreement = 0.05
	s := &run.Scenario
	if given := float64(s.InputTokens + s.OutputTokens); run.SequenceTokens > 0 && math.Abs(given/run.SequenceTokens-1) > agreement {
		return calc.Result{}, fmt.Errorf("its requests had %.0f tokens each, prompt and answer together, and it is described with %.0f", run.SequenceTokens, given)
	}
	if run.WeightsGiB > 0 {
		precision, err := WeightsOfSize(t.calculator, *s, run.WeightsGiB)
		if err != nil {
			return calc.Result{}, err
		}
		if precision != s.Weights {
			s.Weights = precision
			run.assume("The weights are taken as %s, by their size on the server.", precision)
		}
	}
	result, err := t.result(*s, "")
	if named := NamedPrecision(run.ModelID); named != "" && s.Weights == "" && run.WeightsGiB == 0 {
		if resolved, _ := t.calculator.Resolve(*s); resolved.Weights == gpu.BF16 {
			return result, fmt.Errorf("its model's name says %s, but the model given has bf16 weights; give weights", named)
		}
	}
	return result, err
}

// WeightsOfSize checks a scenario against the weights that a server reports on
// one GPU. It returns the scenario's own precision if that agrees, and where the
// scenario states none, the one that does.
func WeightsOfSize(c *calc.Calculator, s calc.Scenario, serverGiB float64) (gpu.Precision, error) {
	const agreement = 1.25 // well under the ratio between two precisions
	candidates := []gpu.Precision{s.Weights}
	if s.Weights == "" {
		candidates = append(candidates, gpu.BF16, gpu.FP8, gpu.INT4)
	}
	// Only the weights are wanted, of the lightest load.
	light := s
	light.Concurrency, light.Rate, light.Batch, light.Requests, light.Trace = 1, 0, 0, 0, nil
	var described calc.Result
	var failure error
	for i, precision := range candidates {
		light.Weights = precision
		result, err := c.Predict(light)
		if err == nil && math.Abs(math.Log(result.WeightsGiB/serverGiB)) < math.Log(agreement) {
			return precision, nil
		}
		if i == 0 {
			described, failure = result, err
		}
	}
	if failure != nil {
		return s.Weights, failure
	}
	return s.Weights, fmt.Errorf("the server held %.1f GiB of weights on each GPU, and the deployment as described has %.1f; check the model and its precision",
		serverGiB, described.WeightsGiB)
}

// NamedPrecision is the quantisation that a checkpoint's name declares, as in "Qwen3-32B-FP8", if any.
func NamedPrecision(modelID string) gpu.Precision {
	names := map[string]gpu.Precision{
		"fp8": gpu.FP8, "nvfp4": gpu.NVFP4, "fp4": gpu.NVFP4, "mxfp4": gpu.MXFP4,
		"awq": gpu.INT4, "gptq": gpu.INT4, "int4": gpu.INT4, "w4a16": gpu.INT4, "int8": gpu.INT8, "w8a8": gpu.INT8, "w8a16": gpu.INT8,
	}
	var last gpu.Precision
	for word := range strings.FieldsFuncSeq(strings.ToLower(modelID), func(c rune) bool { return strings.ContainsRune("-_./", c) }) {
		if precision, ok := names[word]; ok {
			last = precision
		}
	}
	return last
}
