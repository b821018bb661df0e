package launch_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/launch"
)

func commandsOf(t *testing.T, scenario string) launch.Commands {
	t.Helper()
	commands, err := launch.Write(new(calc.Calculator), decode(t, scenario))
	if err != nil {
		t.Fatal(err)
	}
	return commands
}

func oneLine(command string) string { return strings.ReplaceAll(command, " \\\n  ", " ") }

func TestLaunchCommands(t *testing.T) {
	const moe = `"model": "qwen3-30b-a3b", "tp": 2, "pp": 2, "ep": 2, "weights": "fp8", "kv_cache": "fp8", ` +
		`"max_batch_tokens": 2048, "max_seqs": 64, "memory_utilization": 0.85, "max_model_len": 4000`
	for scenario, want := range map[string]string{
		`{}`: "vllm serve meta-llama/Llama-3.1-8B-Instruct --max-model-len 8192 --max-num-batched-tokens 8192 " +
			"--max-num-seqs 1024 --gpu-memory-utilization 0.92",
		`{` + moe + `}`: "vllm serve Qwen/Qwen3-30B-A3B --tensor-parallel-size 2 --pipeline-parallel-size 2 --enable-expert-parallel " +
			"--quantization fp8 --kv-cache-dtype fp8 --max-model-len 4000 --max-num-batched-tokens 2048 --max-num-seqs 64 --gpu-memory-utilization 0.85",
		`{"engine": "sglang", ` + moe + `}`: "python -m sglang.launch_server --model-path Qwen/Qwen3-30B-A3B --port 8000 --tp-size 2 --pp-size 2 --ep-size 2 " +
			"--quantization fp8 --kv-cache-dtype fp8_e4m3 --context-length 4000 --chunked-prefill-size 2048 --max-running-requests 64 --mem-fraction-static 0.85",
		`{"engine": "trtllm", ` + moe + `}`: "trtllm-serve YOUR_CHECKPOINT --tp_size 2 --pp_size 2 --ep_size 2 --kv_cache_dtype fp8 --max_seq_len 4000 " +
			"--max_num_tokens 2048 --enable_chunked_prefill --max_batch_size 64 --kv_cache_free_gpu_memory_fraction 0.85",
	} {
		if got := oneLine(commandsOf(t, scenario).Launch); got != want {
			t.Errorf("%s:\n got %s\nwant %s", scenario, got, want)
		}
	}
}

func TestCommandsFollowTheScenario(t *testing.T) {
	for scenario, want := range map[string]string{
		`{"concurrency": 20}`:                          "--max-concurrency 20 --num-prompts 200 ",
		`{"concurrency": 20, "requests": 50}`:          "--num-prompts 50 ",
		`{"rate": 2.5, "arrivals": "even"}`:            "--request-rate 2.5 --burstiness inf --num-prompts 450 ",
		`{"batch": 7}`:                                 "--ignore-eos --num-prompts 7 ",
		`{"length_spread": 0.2}`:                       "--random-range-ratio 0.2 ",
		`{"length_spread": 1}`:                         "--random-range-ratio 0.99 ",
		`{"input_tokens": 1000, "cached_tokens": 600}`: "--random-input-len 400 --random-prefix-len 600 ",
		`{"gpu": "b200", "tp": 2}`:                     "--metadata model=llama-3.1-8b gpu=b200 tp=2 pp=1 ep=1 weights=bf16 kv_cache=bf16 engine=vllm ",
		`{"model": "meta-llama/Llama-3.1-8B"}`:         "vllm serve meta-llama/Llama-3.1-8B ",
		`{"model": "llama-2-7b"}`:                      "--max-model-len 4096 ",
		`{"weights": "int4"}`:                          "Replace YOUR_CHECKPOINT with the id or path of this model in INT4.",
		`{"model": "deepseek-v3", "tp": 8, "pp": 2}`:   "spans 2 nodes",
	} {
		c := commandsOf(t, scenario)
		if all := oneLine(strings.Join(append(c.Notes, c.Launch, c.Benchmark), "\n")); !strings.Contains(all, want) {
			t.Errorf("%s: no %q in\n%s", scenario, want, all)
		}
	}
}

func TestTheLongestSequenceOfALaunchFits(t *testing.T) {
	s := calc.Scenario{Model: "llama-3.1-8b", GPU: "l4", InputTokens: 17000}
	words := strings.Fields(commandsOf(t, `{"gpu": "l4", "input_tokens": 17000}`).Launch)
	if err := s.Set("max_model_len", words[slices.Index(words, "--max-model-len")+1]); err != nil || !new(calc.Calculator).Fits(s) {
		t.Errorf("%s would not start: %v", words, err)
	}
}

func TestTextStaysTextInAShell(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("no POSIX shell")
	}
	s := calc.Scenario{
		Model: `{"_name_or_path":"it's $(echo x) ` + "`echo y`" + ` *","model_type":"llama","num_hidden_layers":2,"hidden_size":256,` +
			`"num_attention_heads":4,"intermediate_size":512,"vocab_size":1000}`,
		EngineVersion: "0.15;echo 'z' #",
	}
	commands, err := launch.Write(new(calc.Calculator), s)
	if err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), shell, "-c", `printf '%s\n' `+commands.Benchmark).Output()
	words := strings.Split(string(out), "\n")
	if err != nil || !slices.Contains(words, "model="+s.Model) || !slices.Contains(words, "engine_version="+s.EngineVersion) {
		t.Errorf("the shell saw %q: %v", words, err)
	}
}

func TestABenchmarksResultFileNamesItsDeployment(t *testing.T) {
	const deployment = `{"model": "qwen3-30b-a3b", "gpu": "h200-sxm", "engine": "sglang", "tp": 2, "ep": 2, "weights": "fp8", "kv_cache": "fp8",
		"max_batch_tokens": 2048, "cached_tokens": 100, "length_spread": 0.5, "concurrency": 4, "requests": 40}`
	file := []byte(`{"completed": 40, "max_concurrency": 4, "request_rate": "inf", "duration": 30, "total_input_tokens": 40960,
		"total_output_tokens": 10240, "mean_ttft_ms": 90, "mean_tpot_ms": 9`)
	_, metadata, _ := strings.Cut(oneLine(commandsOf(t, deployment).Benchmark), "--metadata ")
	for pair := range strings.FieldsSeq(metadata) {
		name, value, _ := strings.Cut(pair, "=")
		file = fmt.Appendf(file, ", %q: %q", name, value)
	}
	var read calibrate.File
	if err := read.Read("result.json", append(file, '}')); err != nil || len(read.Runs) != 1 {
		t.Fatal(read, err)
	}
	c := new(calc.Calculator)
	want, _ := c.Resolve(decode(t, deployment))
	if got, _ := c.Resolve(read.Runs[0].Scenario); got != want {
		t.Errorf(" got %s\nwant %s", got.Fragment(), want.Fragment())
	}
}

func decode(t *testing.T, text string) (s calc.Scenario) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		t.Fatal(err)
	}
	return s
}
