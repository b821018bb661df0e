package calibrate

import (
	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
)

// readLatency reads "vllm bench latency", which times one batch and does not say how large it is.
func (r *Run) readLatency(v jsontext.Value) error {
	r.Scenario, r.Needs = calc.Scenario{Engine: engine.VLLM, Offline: true}, []string{"batch"}
	r.Measured.E2EMs = 1000 * v.At("avg_latency").Number()
	return r.check()
}

// readThroughput reads "vllm bench throughput", whose count of tokens includes the prompts.
func (r *Run) readThroughput(v jsontext.Value) (err error) {
	requests := v.At("num_requests").Number()
	if r.Scenario, err = (calc.Scenario{Engine: engine.VLLM, Offline: true}).With(number("batch", requests)); err != nil {
		return err
	}
	r.Measured.E2EMs, r.SequenceTokens = 1000*v.At("elapsed_time").Number(), v.At("total_num_tokens").Number()/requests
	return r.check()
}
