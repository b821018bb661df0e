package estimate_test

import "testing"

func TestTheNearestRunsAreListedOrThePairIsSaidToBeUnmeasured(t *testing.T) {
	s := open(t, "model=deepseek-v3&gpu=gb200&engine=trtllm&weights=nvfp4&dp=8&ep=8&concurrency=256")
	s.Wants("Nearest measured runs", "runs near this set-up", "DeepSeek-R1", "GB200, TensorRT-LLM, NVFP4, DP attention", "InferenceX")
	s.Lacks("never measured", "Llama-3.1-8B-Instruct")

	s = open(t, "model=qwen3-4b&gpu=l4&engine=sglang&concurrency=4&turns=3")
	s.Wants("SGLang on L4 was never measured", "None of them has conversations")
}
