package describe

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/internal/refdata"
)

func testdata(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

type files map[string]string

func (f files) describe(options Options) (*Description, error) {
	var sources []*Source
	for _, name := range slices.Sorted(maps.Keys(f)) {
		sources = append(sources, Reader{}.Read(name, []byte(f[name])))
	}
	return Describe(new(calc.Calculator), sources, options)
}

// vllmScrape is of a server with two ranks, each of which has served so many
// hundred requests. The first hundred were shorter and faster than the rest.
func vllmScrape(hundreds int, stamp string) string {
	var text strings.Builder
	text.WriteString("# HELP vllm:num_requests_running Running.\n# TYPE vllm:num_requests_running gauge\npython_info{major=\"3\"} 1.0\n")
	for rank := range 2 {
		add := func(name, label string, first, each float64) {
			fmt.Fprintf(&text, "vllm:%s{engine=\"%d\",%smodel_name=\"Qwen/Qwen3-32B\"} %g%s\n", name, rank, label, first+each*float64(hundreds-1), stamp)
		}
		histogram := func(name string, first, each float64) {
			add(name+"_count", "", 100, 100)
			add(name+"_sum", "", 100*first, 100*each)
		}
		add("num_requests_running", "", 5, 0)
		add("num_requests_waiting", "", 1, 0)
		add("request_success_total", `finished_reason="stop",`, 60, 90)
		add("request_success_total", `finished_reason="length",`, 40, 10)
		add("prompt_tokens_total", "", 50_000, 120_000)
		add("generation_tokens_total", "", 10_000, 30_000)
		add("prefix_cache_queries_total", "", 50_000, 120_000)
		add("prefix_cache_hits_total", "", 0, 30_000)
		histogram("request_prompt_tokens", 500, 1200)
		histogram("request_generation_tokens", 100, 300)
		histogram("time_to_first_token_seconds", 0.05, 0.1)
		histogram("inter_token_latency_seconds", 0.01, 0.012)
		for bound, each := range map[string]float64{"1000.0": 60, "2000.0": 90, "5000.0": 98, "10000.0": 100, "+Inf": 100} {
			add("request_prompt_tokens_bucket", `le="`+bound+`",`, 100, each)
		}
		for bound, each := range map[string]float64{"200.0": 0, "500.0": 100, "+Inf": 100} {
			add("request_generation_tokens_bucket", `le="`+bound+`",`, 100, each)
		}
	}
	return text.String()
}

const sglangScrape = `sglang:prompt_tokens_total{model_name="prod"} 8e+06
sglang:generation_tokens_total{model_name="prod"} 2e+06
sglang:cached_tokens_total{model_name="prod"} 4e+06
sglang:num_requests_total{model_name="prod"} 4000.0
sglang:num_running_reqs{model_name="prod",tp_rank="0"} 30.0
sglang:num_running_reqs{model_name="prod",tp_rank="1"} 30.0
sglang:num_queue_reqs{model_name="prod",tp_rank="0"} 2.0
sglang:spec_accept_length{model_name="prod",tp_rank="0"} 2.5
sglang:spec_accept_length{model_name="prod",tp_rank="1"} 2.5
sglang:inter_token_latency_seconds_sum{model_name="prod"} 20000
sglang:inter_token_latency_seconds_count{model_name="prod"} 2e+06
`

const benchmark = `{"backend": "vllm", "model_id": "Qwen/Qwen3-32B", "completed": 80, "max_concurrency": 8, "total_input_tokens": 8000,
"total_output_tokens": 4000, "mean_ttft_ms": 40, "mean_tpot_ms": 12}`

const (
	fromVLLMLog = "model=Qwen/Qwen3-32B&gpu=h200-sxm&engine=vllm&engine_version=0.15.1&tp=2&pp=1&kv_cache=fp8&max_seqs=128&max_batch_tokens=8192&" +
		"memory_utilization=0.85&max_model_len=32768&"
	qwen   = "engine=vllm&model=Qwen/Qwen3-32B&"
	recent = "input_tokens=1200&input_p99=7071&output_tokens=300&cached_tokens=300&"
)

func TestDescribe(t *testing.T) {
	vllmLog := testdata(t, "vllm.log")
	for name, test := range map[string]struct {
		files    files
		options  Options
		scenario string
		notes    []string
	}{
		"vLLM's log": {files{"log": vllmLog}, Options{}, fromVLLMLog, []string{
			"Measured in log (log): weights_gib 30.59, predicted 30.", "kv_cache_gib 84.11, predicted 8", "kv_capacity_tokens 1378048, predicted 1",
			"Ignored in log (log): --enforce-eager", "Missing input_tokens", "Missing rate",
		}},
		"SGLang's log": {
			files{"log": testdata(t, "sglang.log")}, Options{},
			"model=deepseek-ai/DeepSeek-R1&gpu=b200&engine=sglang&tp=1&dp=8&ep=8&pp=1&speculation=mtp&draft_tokens=2&max_seqs=6&max_batch_tokens=4096&memory_utilization=0.85&max_model_len=163840",
			[]string{"weights_gib 95.75", "kv_cache_gib 50.22", "kv_capacity_tokens 767404"},
		},
		"bare lines of an old log": {
			files{"log": "Loading model weights took 14.9888 GB\nGPU KV cache size: 178,880 tokens\nMaximum concurrency for 2048 tokens per request: 10.79x"}, Options{},
			"engine=vllm&max_model_len=2048", []string{"weights_gib 14.99.", "kv_capacity_tokens 178880.", "Missing model", "Missing gpu", "Missing tp"},
		},
		"keys and values apart": {
			files{"log": "KV Cache is allocated. dtype: torch.bfloat16, #tokens: 367404, K size: 8.23 GB, V size: 8.23 GB"}, Options{},
			"engine=sglang", []string{"kv_cache_gib 16.46", "kv_capacity_tokens 367404"},
		},
		"TensorRT-LLM's log": {
			files{"log": "[TensorRT-LLM] TensorRT LLM version: 1.2.0\n[MemUsageChange] Allocated 1.13 GiB for max tokens in paged KV cache (9248).\n" +
				"[MemUsageChange] Allocated 54.04 GiB for max tokens in paged KV cache (442688).\n| 0  NVIDIA H100 PCIe    On  |"}, Options{},
			"engine=trtllm&engine_version=1.2.0&gpu=h100-pcie", []string{"kv_cache_gib 54.04", "kv_capacity_tokens 442688"},
		},
		"speculation in vLLM's config": {
			files{"log": "Initializing a V1 LLM engine (v0.19.0) with config: model='qwen3-8b', speculative_config=SpeculativeConfig(method='ngram', model=None, num_spec_tokens=4), tokenizer='cut sh"},
			Options{}, "engine=vllm&engine_version=0.19.0&model=qwen3-8b&speculation=ngram&draft_tokens=4", nil,
		},
		"a log overrules its command": {
			files{"log": vllmLog, "run.sh": "vllm serve Qwen/Qwen3-32B -tp 4"}, Options{}, fromVLLMLog, []string{"Its tp of 4 gives way to log (log)"},
		},
		"the user overrules both": {
			files{"log": vllmLog}, Options{Given: []calc.Change{{Field: "gpu", Value: "b200"}}}, strings.Replace(fromVLLMLog, "h200-sxm", "b200", 1), nil,
		},
		"a prefill server's log": {
			files{
				"decode":  "server_args=ServerArgs(model_path='qwen3-8b', tp_size=2, disaggregation_mode='decode')",
				"prefill": "server_args=ServerArgs(model_path='qwen3-8b', tp_size=4, disaggregation_mode='prefill')",
			}, Options{}, "engine=sglang&model=qwen3-8b&tp=2&prefill_tp=4&prefill_replicas=1", nil,
		},
		"a command and the file that it names": {
			files{"start.sh": "trtllm-serve Qwen/Qwen3-8B --extra_llm_api_options extra.yml", "conf/extra.yml": "kv_cache_config:\n  dtype: fp8\n"},
			Options{}, "engine=trtllm&model=Qwen/Qwen3-8B&kv_cache=fp8", nil,
		},
		"a command with a log level": {
			files{"c": "docker run -e LEVEL=WARNING vllm/vllm-openai --uvicorn-log-level ERROR --model qwen3-8b"}, Options{}, "engine=vllm&model=qwen3-8b", nil,
		},
		"weights of another size": {
			files{"c": "vllm serve qwen3-8b\nNVIDIA L40S\nModel loading took 8.8 GiB"}, Options{}, "engine=vllm&model=qwen3-8b&gpu=l40s",
			[]string{"by their size on the server it is fp8"},
		},
		"a local path": {
			files{"run.sh": "vllm serve /models/Llama-3.1-70B-Instruct/", "notes.txt": "hello"}, Options{}, "engine=vllm&model=/models/Llama-3.1-70B-Instruct/",
			[]string{"is no preset. Add its config.json. By its name, it may be Llama-3.1-70B-Instruct", "In notes.txt: Nothing was recognised"},
		},

		"one scrape": {
			files{"m": vllmScrape(1, "")}, Options{}, qwen + "input_tokens=500&output_tokens=100&concurrency=12",
			[]string{"since the server started", "ttft_ms 50.", "tpot_ms 10."},
		},
		"two scrapes with times, the later first": {
			files{"a": vllmScrape(4, " 1790000120000"), "b": vllmScrape(1, " 1790000000000")}, Options{}, qwen + recent + "rate=5",
			[]string{"600 requests in 120 s", "ttft_ms 100.", "tpot_ms 12.", "output_tps 1500.", "from 5000 to 10000 tokens", "hit rate of 25.0%"},
		},
		"two scrapes in one text, each after date": {
			files{"m": "Sat Jan  2 15:00:00 UTC 2027\n" + vllmScrape(1, "") + "# 2027-01-02T15:05:00Z\n" + vllmScrape(4, "")}, Options{}, qwen + recent + "rate=2", nil,
		},
		"two scrapes without times": {
			files{"a": vllmScrape(4, ""), "b": vllmScrape(1, "")}, Options{}, qwen + recent + "concurrency=12", []string{"Give the seconds between them"},
		},
		"and with their interval": {files{"a": vllmScrape(4, ""), "b": vllmScrape(1, "")}, Options{IntervalS: 60}, qwen + recent + "rate=10", nil},
		"a scrape of one replica, perhaps": {
			files{"m": vllmScrape(1, ""), "run.sh": "vllm serve Qwen/Qwen3-32B -dp 2"}, Options{}, qwen + "replicas=2&input_tokens=500&output_tokens=100&concurrency=12",
			[]string{"one of its 2 replicas"},
		},
		"a restart": {
			files{"a": vllmScrape(4, " 1790000000000"), "b": vllmScrape(1, " 1790000120000")}, Options{},
			qwen + "input_tokens=500&output_tokens=100&concurrency=12", []string{"not of one running server"},
		},
		"vLLM's acceptance": {
			files{"m": vllmScrape(1, "") + "vllm:spec_decode_num_drafts_total 1000\nvllm:spec_decode_num_draft_tokens_total 2990\nvllm:spec_decode_num_accepted_tokens_total 1500\n"},
			Options{}, qwen + "input_tokens=500&output_tokens=100&concurrency=12&draft_tokens=3&accepted_tokens=2.5", []string{"tpot_ms 4.", "Missing speculation"},
		},
		"SGLang's scrape, whose served name gives way": {
			files{"m": "python -m sglang.launch_server --model-path Qwen/Qwen3-8B --speculative-algorithm NGRAM\n" + sglangScrape}, Options{},
			"engine=sglang&model=Qwen/Qwen3-8B&speculation=ngram&accepted_tokens=2.5&input_tokens=2000&cached_tokens=1000&output_tokens=500&concurrency=32",
			[]string{"tpot_ms 10."},
		},

		"a result beside a log, in one text": {
			files{"t": vllmLog + benchmark + "\n"}, Options{}, fromVLLMLog + "input_tokens=100&output_tokens=50&concurrency=8&requests=80", []string{"tpot_ms 12, predicted"},
		},
		"real traffic overrules a benchmark's whole": {
			files{"r.json": benchmark, "m": vllmScrape(1, " 1790000000000") + vllmScrape(4, " 1790000120000")}, Options{}, qwen + recent + "rate=5",
			[]string{"In r.json (benchmark): Its lengths and load give way"},
		},
		"a CSV file of runs": {
			files{"runs.csv": "date,gpu,concurrency,input_tokens,output_tokens,tpot_ms\n2026-01-01,l40s,1,10,10,5\n2026-01-02,l40s,4,10,20,6\n"}, Options{},
			"gpu=l40s&concurrency=4&input_tokens=10&output_tokens=20", []string{"Of its 2 runs, the last"},
		},
		"its own output": {files{"s.json": `{"scenario": {"tp": 2}, "notes": []}`}, Options{}, "tp=2", nil},
	} {
		t.Run(name, func(t *testing.T) {
			d, err := test.files.describe(test.options)
			want, _ := calc.ParseFragment(test.scenario)
			if err != nil || d.Scenario != want {
				t.Fatalf("%v\ngot  %s\nwant %s", err, d.Scenario.Fragment(), want.Fragment())
			}
			notes := strings.Join(d.Notes(), "\n")
			for _, want := range test.notes {
				if !strings.Contains(notes, want) {
					t.Errorf("no %q in\n%s", want, notes)
				}
			}
			if strings.Contains(notes, "--dtype") {
				t.Errorf("a default is reported as ignored:\n%s", notes)
			}
			if strings.Contains(notes+d.Scenario.Fragment(), "SECRET") || len(d.Taken) != len(d.Scenario.Changes()) {
				t.Errorf("a secret has leaked, or a field has no source:\n%s", notes)
			}
		})
	}
}

func TestAFileAsWindowsSavesItGivesTheSame(t *testing.T) {
	text := "vllm serve Qwen/Qwen3-32B \\\n  --max-num-seqs 128\n" + testdata(t, "vllm.log") + vllmScrape(1, "")
	want, _ := files{"f": text}.describe(Options{})
	crlf := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune(crlf)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range []string{crlf, string(wide), strings.ReplaceAll(text, "\n", "\r")} {
		if got, err := (files{"f": saved}).describe(Options{}); err != nil || !slices.Equal(got.Notes(), want.Notes()) {
			t.Errorf("%v: %q", err, got.Notes())
		}
	}
}

func TestAConfigAndItsQuantisationReplaceAPath(t *testing.T) {
	preset, _ := model.Preset("qwen3-8b")
	d, err := files{
		"config.json": string(preset.Config()), "hf_quant_config.json": `{"quantization": {"quant_algo": "NVFP4"}}`, "run.sh": "vllm serve /models/mine",
	}.describe(Options{})
	m, _ := new(calc.Calculator).Model(d.Scenario)
	if err != nil || m == nil || m.Hidden != preset.Hidden || m.Weights != "nvfp4" || d.Missing[0].Field != "gpu" {
		t.Errorf("%v: %q", err, d.Notes())
	}
}

func TestATraceIsSummedUp(t *testing.T) {
	var rows strings.Builder
	for i := range 101 {
		fmt.Fprintf(&rows, "{\"timestamp\": %d, \"input_length\": 700, \"output_length\": 70}\n", 500*i)
	}
	source := Reader{}.Read("trace.jsonl", []byte(rows.String()))
	if source.Ambiguity() == nil {
		t.Error("seconds and milliseconds were not told apart, nor asked for")
	}
	source = Reader{TraceUnit: "ms"}.Read("trace.jsonl", []byte(rows.String()))
	if d, err := Describe(new(calc.Calculator), []*Source{source}, Options{}); err != nil || d.Scenario.Rate != 2 || d.Scenario.InputTokens != 700 {
		t.Errorf("%v: %s", err, d.Scenario.Fragment())
	}
}

func TestWhatCannotBeUsedIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                            ErrNothing.Error(),
		"hello\x00\xff":               ErrNothing.Error(),
		`{"hidden_size": -1}`:         "f: ",
		`{"completed": 0}`:            "f: no request completed",
		`{"quant_algo": "FP8"}`:       "config.json is needed too",
		"{\n  \"hidden_size\": 4096,": "f: not valid JSON",
	} {
		if _, err := (files{"f": text}).describe(Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestALongScriptSaysWhereTheSearchEnded(t *testing.T) {
	const command, want = "vllm serve qwen3-8b\n", "only the first 256 KiB"
	padding := strings.Repeat("echo waiting\n", 30_000)
	if _, err := (files{"f": padding + command}).describe(Options{}); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("a late command gives %v", err)
	}
	d, err := (files{"f": command + padding}).describe(Options{})
	if err != nil || !slices.ContainsFunc(d.Remarks, func(r Remark) bool { return strings.Contains(r.Text, want) }) {
		t.Errorf("an early one gives %+v, %v", d, err)
	}
}

func TestCommandsAsPeopleWriteThem(t *testing.T) {
	file, err := os.Open(refdata.Path(t, "reports", "commands.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		var c struct {
			Text string
			Want calc.Scenario
		}
		err := json.Unmarshal(lines.Bytes(), &c)
		d, failure := files{"f": c.Text}.describe(Options{})
		if same, _ := d.Scenario.With(c.Want.Changes()...); errors.Join(err, failure) != nil || same != d.Scenario {
			t.Errorf("%s\ngives %s: %v", c.Text, d.Scenario.Fragment(), errors.Join(err, failure))
		}
	}
}

func FuzzDescribe(f *testing.F) {
	for _, seed := range []string{testdata(f, "vllm.log"), testdata(f, "sglang.log"), vllmScrape(2, " 1790000000000"), sglangScrape, benchmark} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, _ := files{"f": text}.describe(Options{})
		if _, err := json.Marshal(d.Summary()); err != nil {
			t.Error(err)
		}
	})
}

func BenchmarkLongLog(b *testing.B) {
	lines := "(APIServer pid=1) INFO 03-02 11:05:00 [loggers.py:257] Engine 000: Avg prompt throughput: 912.4 tokens/s, Running: 12 reqs, Waiting: 0 reqs\n" +
		"Loading safetensors checkpoint shards:  12% Completed | 2/17 [00:01<00:09,  1.61it/s]\n"
	data, longest := []byte(testdata(b, "vllm.log")+strings.Repeat(lines, 50_000)), time.Duration(0)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		last := time.Now()
		pause := func(float64) bool {
			longest, last = max(longest, time.Since(last)), time.Now()
			return true
		}
		Reader{Pause: pause}.Read("server.log", data)
		pause(1)
	}
	b.ReportMetric(longest.Seconds()*1000, "longest-ms")
}
