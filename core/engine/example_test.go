package engine_test

import (
	"fmt"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
)

func ExampleEngine_Defaults() {
	vllm, _ := engine.Lookup(engine.VLLM, "0.15.1")
	l40s, _ := gpu.Lookup("l40s")
	fmt.Printf("%+v\n", vllm.Defaults(engine.Limits{}, &engine.Worker{GPU: l40s}))
	// Output: {MaxBatchTokens:2048 MaxSeqs:256 MemoryUtilization:0.9}
}
