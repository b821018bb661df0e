package study

import (
	"cmp"
	"slices"

	"github.com/ridgepoint/ridgepoint/calibrate"
)

// publishers says where each source's results can be read.
var publishers = map[string]string{
	"aiconfigurator":  "github.com/ai-dynamo/aiconfigurator",
	"argonne":         "github.com/argonne-lcf/LLM-Inference-Bench",
	"arulmurugan":     "github.com/manojarulmurugan/SpecDecoding-Study-vLLM-SGLang",
	"cloudrift":       "github.com/cloudrift-ai/deplodock",
	"dgx-spark-arena": "github.com/djangodevreng/dgx-spark-benchmarks",
	"llmservingsim":   "github.com/casys-kaist/LLMServingSim",
	"mlperf":          "github.com/mlcommons/inference_results_v5.1",
	"mooncake":        "github.com/kvcache-ai/Mooncake",
	"moreh":           "github.com/moreh-dev/mif",
	"blis":            "github.com/inference-sim",
	"dstack":          "github.com/dstackai/benchmarks",
	"inferencex":      "github.com/SemiAnalysisAI/InferenceX",
	"inferno":         "github.com/llm-inferno/model-trainer",
	"qwen":            "github.com/QwenLM/Qwen3",
	"scicom":          "github.com/Scicom-AI-Enterprise-Organization/llm-benchmaq",
	"trtllm-docs":     "github.com/NVIDIA/TensorRT-LLM",
}

// Quotes picks the middle run of each source's GPU, among those that give means.
// It does not look at any prediction.
func Quotes(runs []calibrate.Run) (quotes []calibrate.Quote) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r calibrate.Run) bool { return r.Medians })
	for _, indices := range partition(runs, func(r calibrate.Run) Deployment { return Deployment{Source: r.Source, GPU: r.Scenario.GPU} }) {
		run := runs[indices[len(indices)/2]]
		run.Measured.E2EMs = rounded(run.Measured.E2EMs, 1)
		quotes = append(quotes, calibrate.Quote{
			Source: cmp.Or(publishers[run.Source], run.Source), Scenario: run.Scenario.Fragment(), Figures: run.Measured,
		})
	}
	return quotes
}
