package launch_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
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
			"--quantization fp8 --kv-cache-dtype fp8_e4m3 --context-length 4000 --chunked-prefill-size 2048 --max-running-requests 64 " +
			"--cuda-graph-max-bs 64 --mem-fraction-static 0.85",
		`{"engine": "trtllm", ` + moe + `}`: "cat > replica.yml <<'EOF'\ncuda_graph_config:\n  enable_padding: true\n  max_batch_size: 64\nstream_interval: 10\n" +
			"kv_cache_config:\n  dtype: fp8\nEOF\ntrtllm-serve YOUR_CHECKPOINT --tp_size 2 --pp_size 2 --ep_size 2 --max_seq_len 4000 " +
			"--max_num_tokens 2048 --enable_chunked_prefill --max_batch_size 64 --kv_cache_free_gpu_memory_fraction 0.85 --extra_llm_api_options replica.yml",
	} {
		if got := oneLine(commandsOf(t, scenario).Launch); got != want {
			t.Errorf("%s:\n got %s\nwant %s", scenario, got, want)
		}
	}
}

// everything is the steps and the notes, with each command on one line.
func everything(c launch.Commands) string {
	var all strings.Builder
	for _, step := range c.Steps {
		all.WriteString(step.Title + "\n" + oneLine(step.Text) + " \n")
	}
	return all.String() + strings.Join(c.Notes, "\n")
}

func TestCommandsFollowTheScenario(t *testing.T) {
	const (
		wide  = `"model": "deepseek-r1", "gpu": "h200-sxm", "dp": 16, "ep": 16`
		rack  = `"model": "deepseek-r1", "gpu": "gb200", "tp": 8`
		pools = `"prefill_replicas": 2, "replicas": 9`
	)
	for scenario, wants := range map[string][]string{
		`{"concurrency": 20}`:                 {"--max-concurrency 20 --num-prompts 200 --num-warmups 8 --seed \"$(date +%s)\" --temperature 0 "},
		`{"concurrency": 20, "requests": 50}`: {"--num-prompts 50 "},
		`{"rate": 2.5, "arrivals": "even"}`:   {"--request-rate 2.5 --burstiness inf --num-prompts 450 "},
		`{"rate": 2, "burstiness": 0.25}`:     {"--request-rate 2 --burstiness 0.25 "},
		`{"batch": 7}`:                        {"--ignore-eos --num-prompts 7 "},

		`{"length_spread": 0.2}`:                                             {"--random-range-ratio 0.2 "},
		`{"length_spread": 1}`:                                               {"--random-range-ratio 0.99 "},
		`{"length_spread": 1, "input_tokens": 11}`:                           {"--random-range-ratio 0.9 "},
		`{"input_tokens": 1000, "cached_tokens": 600}`:                       {"--random-input-len 400 --random-prefix-len 600 "},
		`{"input_tokens": 1000, "cached_tokens": 600, "length_spread": 0.1}`: {`--random-range-ratio '{"input":0.25,"output":0.1}'`},

		`{"input_p99": 5924}`: {"cannot send long tails.", "--sequence-distribution '924,256:98;5924,256:2'"},
		`{"turns": 3, "turn_tokens": 24, "think_s": 2.5}`: {
			"cannot send conversations or pauses.", "--conversation-turn-mean 3 --conversation-turn-delay-mean 2500 --user-context-prompt-length 1000 ",
		},

		`{"gpu": "b200", "tp": 2}`:             {"--metadata model=llama-3.1-8b gpu=b200 tp=2 pp=1 ep=1 weights=bf16 kv_cache=bf16 engine=vllm "},
		`{"model": "meta-llama/Llama-3.1-8B"}`: {"vllm serve meta-llama/Llama-3.1-8B "},
		`{"model": "Qwen/Qwen3-32B-FP8"}`:      {"vllm serve Qwen/Qwen3-32B-FP8 --max-model-len"},
		`{"model": "llama-2-7b"}`:              {"--max-model-len 4096 "},
		`{"weights": "int4"}`:                  {"Replace YOUR_CHECKPOINT with the id or path of this model in INT4."},
		`{"gpu": "t4", "model": "qwen3-4b"}`:   {"--dtype half "},
		`{"model": "minimax-m2.5", "tp": 4}`:   {"Read that, then add --trust-remote-code"},

		`{"engine": "sglang", "concurrency": 100}`:        {"--max-running-requests 256 --cuda-graph-max-bs 256 "},
		`{"engine": "sglang", "max_batch_tokens": 32768}`: {"--max-prefill-tokens 32768 "},
		`{"rate": 1, "input_tokens": 100}`:                {"--gpu-memory-utilization 0.92 \n"},
		`{"batch": 5000, "input_tokens": 100}`:            {"--max-cudagraph-capture-size 1024 "},

		`{` + rack + `}`:                     {"--nnodes 2 --node-rank 0 --master-addr HOST_1 \n", "--node-rank 1 --master-addr HOST_1 --headless"},
		`{"engine": "sglang", ` + rack + `}`: {"host 2 of 2", "--nnodes 2 --node-rank 1 --dist-init-addr HOST_1:5000"},
		`{"engine": "trtllm", ` + rack + `}`: {"mpirun -n 8 -H HOST_1:4,HOST_2:4 trtllm-llmapi-launch trtllm-serve ", "--gpus_per_node 4"},
		`{` + wide + `}`: {
			"--data-parallel-size 16 --enable-expert-parallel --all2all-backend deepep_low_latency ",
			"--data-parallel-size-local 8 --data-parallel-start-rank 8 --data-parallel-address HOST_1 --headless",
		},
		`{"engine": "sglang", "max_seqs": 200, "max_batch_tokens": 1000, ` + wide + `}`: {
			"SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK=200 ", "--tp-size 16 --dp-size 16 --enable-dp-attention ",
			"--chunked-prefill-size 16000 --max-running-requests 3200 --cuda-graph-max-bs 200 ",
		},
		`{"engine": "trtllm", ` + wide + `}`:                           {"enable_attention_dp: true\nattention_dp_config:\n  enable_balance: true\n  timeout_iters: 60\n", "--tp_size 16 --ep_size 16 "},
		`{"model": "deepseek-r1", "gpu": "gb200", "dp": 48, "ep": 48}`: {`--enable-eplb --eplb-config '{"num_redundant_experts":32}'`},

		`{"replicas": 2, "routing": "round_robin"}`: {
			"vllm-router --port 8080 --policy round_robin --worker-urls http://replica-1:8000 http://replica-2:8000", "--backend openai --port 8080 ",
		},
		`{` + pools + `}`:                     {`"kv_role":"kv_producer"`, `"kv_role":"kv_consumer"`, "--prefill http://prefill-2:8100 $(seq -f '--decode http://decode-%g:8200' 9)"},
		`{"engine": "sglang", ` + pools + `}`: {"--disaggregation-mode prefill", "--disaggregation-mode decode", "launch_router --port 8000 --policy cache_aware --pd-disaggregation"},
		`{"engine": "trtllm", ` + pools + `}`: {"disable_overlap_scheduler: true\ncache_transceiver_config:\n  backend: NIXL", "disaggregated -c router.yml"},

		`{"speculation": "draft", "draft_model": "llama-3.2-1b"}`: {`'{"method":"draft_model","model":"meta-llama/Llama-3.2-1B-Instruct","num_speculative_tokens":3}'`},
		`{"speculation": "eagle", "engine": "sglang"}`:            {"EAGLE3 --speculative-draft-model-path YOUR_DRAFTER --speculative-num-steps 3 --speculative-eagle-topk 1 --speculative-num-draft-tokens 4"},
		`{"speculation": "ngram", "engine": "trtllm"}`:            {"disable_overlap_scheduler: true", "  decoding_type: NGram\n  max_draft_len: 3\n"},

		`{"offload_gib": 100, "tp": 2}`:            {"--kv-offloading-size 200 "},
		`{"offload_gib": 100, "engine": "sglang"}`: {"--enable-hierarchical-cache --hicache-size 108"},
		`{"offload_gib": 100, "engine": "trtllm"}`: {"host_cache_size: 107374182400"},
		`{"model": "qwen3.5-27b", "turns": 2}`:     {"--enable-prefix-caching"},

		`{"offline": true, "batch": 9, "replicas": 2}`:                            {"vllm bench throughput ", "--num-prompts 5 "},
		`{"offline": true, "batch": 9, "engine": "sglang", "length_spread": 0.5}`: {"--random-input-len 1536 --random-output-len 384 --random-range-ratio 0.333 "},
		`{"offline": true, "batch": 9, "engine": "trtllm"}`:                       {"--num-requests 9 --input-min 1024 ", " throughput --dataset requests.jsonl "},
	} {
		all := everything(commandsOf(t, scenario))
		for _, want := range wants {
			if !strings.Contains(all, want) {
				t.Errorf("%s: no %q in\n%s", scenario, want, all)
			}
		}
	}
}

func TestRemoteCodeIsNeverTrustedForTheUser(t *testing.T) {
	for _, step := range commandsOf(t, `{"model": "kimi-k2.5", "gpu": "h200-sxm", "tp": 8}`).Steps {
		if strings.Contains(step.Text, "trust") {
			t.Error(step.Text)
		}
	}
}

// The numbers of states are from vLLM's own errors, as users have published them
// (the first in vllm-project/recipes, pull request 551).
func TestTheRunningLimitOfAHybridModelStarts(t *testing.T) {
	for scenario, states := range map[string]int{
		`{"model": "Qwen/Qwen3.5-27B-FP8", "memory_utilization": 0.95}`: 856,
		`{"model": "Qwen/Qwen3.5-27B-FP8", "gpu": "l40s"}`:              167,
		`{"model": "qwen3.5-27b", "concurrency": 32}`:                   345,
	} {
		words := strings.Fields(commandsOf(t, scenario).Launch)
		if seqs, _ := strconv.Atoi(words[slices.Index(words, "--max-num-seqs")+1]); seqs < states*3/4 || seqs > states {
			t.Errorf("%s with room for %d", words, states)
		}
	}
}

func TestWhatCannotStartHasNoCommand(t *testing.T) {
	for _, s := range []calc.Scenario{{Model: "llama-3.1-405b"}, {Engine: "trtllm", GPU: "mi300x"}} {
		if commands, err := launch.Write(new(calc.Calculator), s); err == nil {
			t.Error(commands.Launch)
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
