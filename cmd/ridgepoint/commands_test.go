package main

import (
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/launch"
)

func TestCommandsOfAPlainScenario(t *testing.T) {
	const line = "commands --engine trtllm --tp 2 --concurrency 8"
	written := jsonLines[launch.Commands](t, succeed(t, line+" --format json", ""))[0]
	if table := succeed(t, line, ""); len(written.Steps) != 2 || !strings.Contains(table, "\n"+written.Launch+"\n") || !strings.Contains(table, written.Benchmark) {
		t.Errorf("%+v is printed as\n%s", written, table)
	}
	if got := execute("commands --model llama-3.1-405b", ""); got.status != exitFailed || !strings.Contains(got.err, "does not fit") {
		t.Errorf("%+v", got)
	}
}

func TestEnginesOwnFlagsMeanWhatOursDo(t *testing.T) {
	const moe = "--model qwen3-30b-a3b "
	for theirs, ours := range map[string]string{
		"--tensor-parallel-size 2 --max-num-seqs=4 --max-concurrency 8 --kv-cache-dtype fp8_e4m3":  "--tp 2 --max-seqs 4 --concurrency 8 --kv-cache fp8",
		"--tp_size 2 --max_num_tokens 512 --gpu-memory-utilization 0.5 --quantization awq":         "--tp 2 --max-batch-tokens 512 --memory-utilization 0.5 --weights int4",
		"--engine sglang --model-path Qwen/Qwen3-8B --mem-fraction-static 0.7 --context-length 8k": "--engine sglang --model qwen3-8b --memory-utilization 0.7 --max-model-len 8000",
		"--data-parallel-size 2": "--replicas 2",
		moe + "--tp 2 --data-parallel-size 2 --enable-expert-parallel":                          moe + "--tp 2 --dp 2 --ep 4",
		moe + "--engine sglang --tp 4 --dp 4 --enable-dp-attention --chunked-prefill-size 2048": moe + "--engine sglang --dp 4 --max-batch-tokens 512",
		`--speculative-config {"method":"ngram","num_speculative_tokens":2}`:                    "--speculation ngram --draft-tokens 2",
	} {
		if got, want := succeed(t, "predict --format json "+theirs, ""), succeed(t, "predict --format json "+ours, ""); got != want {
			t.Errorf("%s:\n got %s\nwant %s", theirs, got, want)
		}
	}
	for line, want := range map[string]string{
		"predict --enforce-eager":        "turns CUDA graphs off",
		"predict --max-num-seqs many":    "--max-num-seqs is no positive number",
		"predict --tensor-parallel-size": "--tensor-parallel-size",
		"predict --api-key x":            "unknown flag",
	} {
		if got := execute(line, ""); got.status != exitUsage || !strings.Contains(got.err, want) {
			t.Errorf("%s: %+v", line, got)
		}
	}
}
