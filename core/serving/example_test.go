package serving_test

import (
	"fmt"

	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/core/serving"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// toyGPU takes 10 ms a step and 0.05 ms for each token of a prompt.
type toyGPU struct{}

func (toyGPU) StepMs(s roofline.Step) float64 { return 10 + 0.05*s.PrefillTokens }

func ExampleReplayer_Replay() {
	replica := scheduler.Config{
		Stepper: toyGPU{}, MaxBatchTokens: 600, MaxSeqs: 8,
		Cache: scheduler.Cache{Bytes: 1e6, Running: scheduler.Size{TokenBytes: 1}},
	}
	one := traffic.Workload{Batch: 1, Input: traffic.Lengths{Mean: 1000}, Output: traffic.Lengths{Mean: 101}}
	report := new(serving.Replayer).Replay(serving.Cluster{Decode: serving.Pool{Config: replica}}, one)
	fmt.Printf("two chunks take %.0f ms, and the answer %.0f ms more\n", report.TTFT.MeanMs, report.E2E.MeanMs-report.TTFT.MeanMs)
	// Output: two chunks take 70 ms, and the answer 1000 ms more
}
