package describe_test

import (
	"fmt"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/describe"
)

func ExampleDescribe() {
	script := describe.Reader{}.Read("start.sh", []byte("vllm serve Qwen/Qwen3-32B -tp 2 --api-key $KEY"))
	d, _ := describe.Describe(new(calc.Calculator), []*describe.Source{script}, describe.Options{})
	fmt.Println(d.Scenario.Model, d.Scenario.TP)
	for _, gap := range d.Missing {
		fmt.Println("missing", gap.Field)
	}
	// Output:
	// Qwen/Qwen3-32B 2
	// missing gpu
	// missing input_tokens
	// missing rate
}
