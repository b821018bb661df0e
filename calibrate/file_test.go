package calibrate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgepoint/ridgepoint/calc"
)

const vllmResult = `{"backend": "vllm", "model_id": "Qwen/Qwen3-8B", "num_prompts": 100, "completed": 100, "failed": 0,
 "request_rate": "inf", "burstiness": 1.0, "max_concurrency": 10, "duration": 20.0,
 "total_input_tokens": 51150, "total_output_tokens": 20100, "output_throughput": 1005.0,
 "mean_ttft_ms": 80.0, "mean_tpot_ms": 9.0}`

const sglangResult = `{"backend": "sglang", "dataset_name": "random", "request_rate": Infinity, "max_concurrency": 8, "concurrency": 7.6, ` +
	`"random_range_ratio": 0.6, "completed": 40, "duration": 9, "total_input_tokens": 32000, "total_output_tokens": 4000, ` +
	`"output_throughput": 444, "mean_ttft_ms": 200, "mean_tpot_ms": 15, "mean_e2e_latency_ms": 1700, "server_info": ` +
	`{"model_path": "/models/mine", "tp_size": 2, "chunked_prefill_size": -1, "kv_cache_dtype": "fp8_e4m3", "quantization": null, "version": "0.5.9"}}`

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(vllmResult) }

// withServer is the SGLang result with more in its server_info.
func withServer(members string) string {
	return strings.Replace(sglangResult, `"version": "0.5.9"`, `"version": "0.5.9", `+members, 1)
}

const aiperfResult = `{"request_count": {"unit": "requests", "avg": 80}, "benchmark_duration": {"unit": "sec", "avg": 20},
 "time_to_first_token": {"unit": "ms", "avg": 50}, "inter_token_latency": {"unit": "us", "avg": 8000}, "request_latency": {"unit": "ms", "avg": 842},
 "input_sequence_length": {"avg": 550, "std": 0, "p99": 550}, "output_sequence_length": {"avg": 100, "std": 90, "p99": 450},
 "output_token_throughput": {"avg": 400}, "input_config": CONFIG}`

func aiperf(config string) string { return strings.Replace(aiperfResult, "CONFIG", config, 1) }

// guideLLM is a report of one benchmark, in the form of versions before 0.4.
func guideLLM(strategy string, incomplete int) string {
	return fmt.Sprintf(`{"benchmarks": [{"args": {"strategy": %s}, "worker": {"backend_model": "qwen3-8b"}, "duration": 10,
 "request_totals": {"successful": 40, "errored": 0, "incomplete": %d}, "requests": {"successful": [{"prompt": "..."}]}, "metrics": {
 "time_to_first_token_ms": {"successful": {"mean": 50}}, "time_per_output_token_ms": {"successful": {"mean": 8.4}},
 "inter_token_latency_ms": {"successful": {"mean": 8}}, "request_latency": {"successful": {"mean": 0.842}}, "output_tokens_per_second": {"successful": {"mean": 400}},
 "prompt_token_count": {"successful": {"mean": 550}}, "output_token_count": {"successful": {"mean": 100}}}}]}`, strategy, incomplete)
}

const inferencePerfResult = `{"load_summary": {"count": 80, "requested_rate": 80, "concurrency": 4}, "failures": {"count": 0}, "successes": {"count": 80,
 "latency": {"request_latency": {"mean": 0.842}, "time_to_first_token": {"mean": 0.05}, "time_per_output_token": {"mean": 0.008}},
 "throughput": {"output_tokens_per_sec": 400}, "prompt_tokens": {"mean": 550, "cached": 8000}, "output_len": {"mean": 90}, "output_tokens": {"mean": 100}}}`

func TestReadFindsTheScenario(t *testing.T) {
	const (
		qwen   = "model=Qwen/Qwen3-8B&engine=vllm&input_tokens=512&output_tokens=201&"
		sglang = "engine=sglang&engine_version=0.5.9&kv_cache=fp8&input_tokens=800&output_tokens=100&length_spread=0.25&concurrency=8&requests=40&"
		tailed = "input_tokens=550&output_tokens=100&output_p99=450&"
		plain  = "model=qwen3-8b&input_tokens=550&output_tokens=100&"
	)
	fromVLLM, fromSGLang, others := Figures{80, 9, 1880, 1005}, Figures{200, 15, 1700, 444}, Figures{50, 8, 842, 400}
	pool := func(mode string, tp int) string {
		return fmt.Sprintf(`{"tp_size": %d, "disaggregation_mode": %q, "version": "0.5.9", "kv_cache_dtype": "fp8_e5m2"}`, tp, mode)
	}
	disaggregated, _, _ := strings.Cut(sglangResult, `{"model_path"`)
	disaggregated += `{"prefill": [` + pool("prefill", 4) + `], "decode": [` + pool("decode", 2) + "," + pool("decode", 2) + `]}}`
	for name, test := range map[string]struct {
		file, scenario string
		measured       Figures
		needs          string // beyond the model, GPU, TP and lengths
	}{
		"closed loop": {vllmResult, qwen + "concurrency=10&requests=100", fromVLLM, ""},
		"all at once": {edited(`"max_concurrency": 10`, `"max_concurrency": null`), qwen + "batch=100", fromVLLM, ""},
		"all at once, after a tool made the rate null": {
			edited(`"inf"`, `null`, `"max_concurrency": 10`, `"max_concurrency": null`, `20.0`, `2.0`), qwen + "batch=100", fromVLLM, "",
		},
		"no load": {edited(`"inf"`, `null`, `"max_concurrency": 10`, `"max_concurrency": null`), qwen, fromVLLM, "concurrency"},
		"rate under a loose cap": {
			edited(`"inf"`, `5.5`, `"max_concurrency": 10`, `"max_concurrency": 64`), qwen + "rate=5.5&requests=100", fromVLLM, "",
		},
		"rate held back by its cap": {edited(`"inf"`, `50`), qwen + "concurrency=10&requests=100", fromVLLM, ""},
		"even arrivals": {
			edited(`"inf"`, `5`, `"burstiness": 1.0`, `"burstiness": Infinity`), qwen + "rate=5&arrivals=even&requests=100", fromVLLM, "",
		},
		"bursts": {edited(`"inf"`, `5`, `1.0,`, `0.5,`), qwen + "rate=5&burstiness=0.5&requests=100", fromVLLM, ""},
		"a client of any engine": {
			edited(`"vllm"`, `"openai-chat"`), strings.Replace(qwen, "engine=vllm&", "", 1) + "concurrency=10&requests=100", fromVLLM, "engine",
		},
		"metadata and details": {
			edited(`"failed": 0,`, `"gpu": "b200", "tp": "2", "output_lens": [201, 201], "generated_texts": ["NaN"], "errors": ["", ""],`),
			qwen + "gpu=b200&tp=2&concurrency=10&requests=100", fromVLLM, "",
		},
		"a long tail": {
			edited(`"failed": 0,`, `"input_lens": [`+strings.Repeat("200, ", 9)+`3320], "output_lens": [101, 301],`),
			qwen + "input_p99=3320&length_spread=0.862&concurrency=10&requests=100", fromVLLM, "",
		},
		"vLLM with speculation": {
			edited(`"failed": 0`, `"spec_decode_acceptance_length": 2.4, "spec_decode_num_drafts": 100, "spec_decode_draft_tokens": 299`),
			qwen + "accepted_tokens=2.4&draft_tokens=3&concurrency=10&requests=100", fromVLLM, "speculation",
		},

		"SGLang":            {sglangResult, sglang + "tp=2", fromSGLang, ""},
		"SGLang's replicas": {withServer(`"dp_size": 4`), sglang + "tp=2&replicas=4", fromSGLang, ""},
		"SGLang's DP attention": {
			withServer(`"dp_size": 2, "enable_dp_attention": true, "ep_size": 2, "chunked_prefill_size": 4096, "max_running_requests": 96`),
			sglang + "tp=1&dp=2&ep=2&max_batch_tokens=4096&max_seqs=48", fromSGLang, "",
		},
		"SGLang's true limit": {
			withServer(`"max_running_requests": 96, "internal_states": [{"effective_max_running_requests_per_dp": 54}]`), sglang + "tp=2&max_seqs=54", fromSGLang, "",
		},
		"SGLang's GPTQ":      {withServer(`"quantization": "gptq_marlin"`), sglang + "tp=2&weights=int4", fromSGLang, ""},
		"SGLang's ModelOpt":  {withServer(`"quantization": "modelopt_fp8"`), sglang + "tp=2&weights=fp8", fromSGLang, ""},
		"SGLang's FP4 cache": {withServer(`"kv_cache_dtype": "fp4_e2m1"`), strings.Replace(sglang, "fp8", "nvfp4", 1) + "tp=2", fromSGLang, ""},
		"SGLang's MTP": {
			strings.Replace(withServer(`"speculative_algorithm": "EAGLE", "speculative_draft_model_path": "/models/mine", "speculative_num_steps": 3, "speculative_num_draft_tokens": 4`),
				`"completed"`, `"accept_length": 2.7, "completed"`, 1),
			sglang + "tp=2&speculation=mtp&draft_tokens=3&accepted_tokens=2.7", fromSGLang, "",
		},
		"SGLang's separate prefill": {disaggregated, sglang + "tp=2&replicas=2&prefill_replicas=1&prefill_tp=4", fromSGLang, ""},

		"AIPerf": {
			aiperf(`{"models": {"items": [{"name": "qwen3-8b"}]}, "phases": [{"name": "warmup", "concurrency": 1}, {"name": "profiling", "type": "concurrency", "concurrency": 4}]}`),
			tailed + "model=qwen3-8b&concurrency=4&requests=80", others, "engine",
		},
		"AIPerf in bursts": {aiperf(`{"phases": [{"type": "gamma", "rate": 4, "smoothness": 0.5}]}`), tailed + "rate=4&burstiness=0.5&requests=80", others, "engine"},
		"an earlier AIPerf": {
			aiperf(`{"loadgen": {"request_rate": 4, "request_rate_mode": "constant"}}`), tailed + "rate=4&arrivals=even&requests=80", others, "engine",
		},
		"GuideLLM alone":     {guideLLM(`{"type_": "synchronous"}`, 0), plain + "concurrency=1&requests=40", others, "engine"},
		"GuideLLM at a rate": {guideLLM(`{"type_": "poisson", "rate": 4}`, 0), plain + "rate=4&requests=40", others, "engine"},
		"GuideLLM cut off":   {guideLLM(`{"type_": "concurrent", "streams": 4}`, 4), plain + "concurrency=4&requests=44", Figures{50, 8, 842, 0}, "engine"},
		"inference-perf":     {inferencePerfResult, "input_tokens=550&cached_tokens=100&output_tokens=100&concurrency=4&requests=80", others, "engine"},
		"vllm bench latency": {`{"avg_latency": 1.5, "latencies": [1.5]}`, "engine=vllm&offline=true", Figures{E2EMs: 1500}, "batch"},
		"vllm bench throughput": {
			`{"elapsed_time": 2, "num_requests": 8, "total_num_tokens": 800}`, "engine=vllm&offline=true&batch=8", Figures{E2EMs: 2000}, "",
		},

		"CSV from a spreadsheet": {
			"\ufeffMy runs\r\nGPU;Concurrency;Output Tokens;TTFT_ms;tpot_ms\r\n\r\nl40s;4;11;50;7,5\r\n",
			"gpu=l40s&output_tokens=11&concurrency=4", Figures{TTFTMs: 50, TPOTMs: 7.5, E2EMs: 125}, "",
		},
		"CSV with a kind of load": {"load,load_value,arrivals,burstiness,output_tps\nrate,2.5,gamma,0.7,600\n", "rate=2.5&burstiness=0.7", Figures{OutputTPS: 600}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var f File
			if err := f.Read("f", []byte(test.file)); err != nil || len(f.Runs) != 1 {
				t.Fatalf("%v: %+v", err, f.Skipped)
			}
			got := f.Runs[0]
			for _, degree := range []*int{&got.Scenario.DP, &got.Scenario.PrefillDP} {
				if *degree == 1 {
					*degree = 0 // the default, whether or not it is stated
				}
			}
			if want, err := calc.ParseFragment(test.scenario); err != nil || got.Scenario != want || got.Measured != test.measured {
				t.Errorf("%v\ngot  %s %v\nwant %s %v", err, got.Scenario.Fragment(), got.Measured, want.Fragment(), test.measured)
			}
			filled := f.Filled(calc.Scenario{Model: "phi-4", GPU: "l40s", TP: 1, InputTokens: 1, OutputTokens: 1})
			if needs := strings.Join(filled.Missing(), " "); needs != test.needs {
				t.Errorf("it needs %q", needs)
			}
		})
	}
}

func TestBadRunsAreNamedAndLeftOut(t *testing.T) {
	for file, want := range map[string]Skipped{
		edited(`"failed": 0`, `"failed": 3`):                              {"f", "3 of its requests failed"},
		edited(`"completed": 100`, `"completed": 98`):                     {"f", "2 of its requests failed"},
		edited(`"failed": 0`, `"errors": ["", "a \"b\"", "", "timeout"]`): {"f", "2 of its requests failed"},
		edited(`"completed": 100`, `"completed": 0`):                      {"f", "no request completed"},
		edited(`"inf"`, `"trace"`):                                        {"f", `its request rate is "trace", and only a fixed rate is modelled`},
		edited(`9.0`, `NaN`):                                              {"f", "tpot_ms: NaN cannot be a measurement"},
		edited(`"failed": 0`, `"ramp_up_strategy": "linear"`):             {"f", "its request rate ramps up, and only a fixed rate is modelled"},
		sglangResult + "\n" + `{"completed": 0}` + "\n":                   {"f:2", "no request completed"},
		withServer(`"disaggregation_mode": "decode"`):                     {"f", "its server_info is of one side of separate prefill and decode; describe the run in a CSV file"},
		`{"hidden_size": 8}`:                                              {"f", ErrNoResult.Error()},
		`{"error_request_count": {"avg": 5}}`:                             {"f", "no request completed"},
		aiperf(`{}, "error_request_count": {"avg": 5}`):                   {"f", "5 of its requests failed"},
		aiperf(`{"phases": [{"type": "fixed_schedule"}]}`):                {"f", `its load is "fixed_schedule", and only a fixed rate or concurrency is modelled`},
		`{"load_summary": {"count": 9}}`:                                  {"f", "it sums up all stages; use the file of each"},
		guideLLM(`{"type_": "throughput"}`, 30):                           {"f", "30 requests were unfinished when its time ran out, so its figures are of the luckier 40; run it for longer"},
		"name,tp,tpot_ms\ngood,1,5\nbad,0.5,5\n":                          {"bad", `tp: 0.5 is not a whole number`},
		"tp,tpot_ms,stat\n1,5,p99\n":                                      {"f:2", `stat: the figures must be means or medians, not "p99"`},
		"name,batch,tpot_ms,Remarks\na,1,5,\nTotal,1,5,\n":                {"Total", "it sums up other rows, and is no run"},
		"concurrency,rate,tpot_ms\n4,,5\n,,5\n":                           {"f:3", "its load is empty: give its concurrency, rate or batch"},
		"tp,tpot_ms\n1,\n":                                                {"f:2", "it has no measured latency or throughput"},
	} {
		var f File
		if err := f.Read("f", []byte(file)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff([]Skipped{want}, f.Skipped); diff != "" {
			t.Error(diff)
		}
	}
}

func TestRealResultFiles(t *testing.T) {
	f := referenceRuns(t, "other-tools")
	var got []string
	for _, run := range f.Filled(calc.Scenario{OutputTokens: 128}).Runs {
		got = append(got, fmt.Sprintf("%s %.1f", run.Scenario.Fragment(), run.Measured.List()))
	}
	want := []string{
		"input_tokens=72&output_tokens=8&rate=2&arrivals=even&requests=2 [11.5 1.2 19.8 3.2]",
		"input_tokens=66&output_tokens=8&rate=4&arrivals=even&requests=2 [9.8 1.1 17.6 6.4]",
		"input_tokens=786&output_tokens=206&length_spread=0.226&rate=6&requests=7200 [27.1 10.0 2071.1 1236.8]",
		"output_tokens=128&engine=vllm&offline=true [0.0 0.0 474873.3 0.0]",
		"input_tokens=2048&output_tokens=128&batch=8&engine=vllm&offline=true [0.0 0.0 68698.3 0.0]",
	}
	if diff := cmp.Diff(want, got); diff != "" || f.Skipped != nil {
		t.Error(diff, f.Skipped)
	}
	f = referenceRuns(t, "sglang-capacity")
	if s := f.Runs[1].Scenario; s.TP != 4 || s.Replicas != 2 || s.MaxSeqs != 54 {
		t.Errorf("Qwen3.5-122B ran as %s", s.Fragment())
	}
	// Its server names no precision, but holds gpt-oss in 16 bits.
	f.Runs = f.Runs[:1]
	if report, _ := Fit(new(calc.Calculator), f.Filled(calc.Scenario{Model: "gpt-oss-120b", GPU: "h100-sxm"})); len(report.Runs) != 1 || report.Runs[0].Scenario.Weights != "bf16" {
		t.Errorf("%+v", report)
	}
}

func TestADescriptionIsHeldToItsFile(t *testing.T) {
	given := calc.Scenario{Model: "qwen3-8b", GPU: "h100-sxm", TP: 1, InputTokens: 500, OutputTokens: 100}
	for file, want := range map[string]string{
		`{"elapsed_time": 2, "num_requests": 8, "total_num_tokens": 800}`:   "100 tokens each",
		edited("Qwen/Qwen3-8B", "/models/mine-AWQ"):                         "name says int4",
		withServer(`"internal_states": [{"memory_usage": {"weight": 30}}]`): "held 30.0 GiB of weights",
	} {
		var f File
		_ = f.Read("f", []byte(file))
		if report, _ := Fit(new(calc.Calculator), f.Filled(given)); len(report.Skipped) != 1 || !strings.Contains(report.Skipped[0].Reason, want) {
			t.Errorf("no %q in %+v", want, report.Skipped)
		}
	}
}

// detailed is a result with every token's time and text, about 2.5 kB a request.
func detailed(requests int) []byte {
	each := func(value string) string { return "[" + strings.Repeat(value+", ", requests-1) + value + "]" }
	gaps := "[" + strings.Repeat("0.020970156998373568, ", 99) + "0.02]"
	return []byte(edited(`"failed": 0`, `"output_lens": `+each("201")+`, "itls": `+each(gaps)+
		`, "generated_texts": `+each(`"`+strings.Repeat(`a \"]`, 60)+`"`)+`, "errors": `+each(`""`)))
}

func TestALargeFileIsReadInSmallPieces(t *testing.T) {
	data, last, longest := detailed(1000), 0.0, 0.0
	var f File
	err := f.ReadPausing("f", data, func(done float64) bool {
		last, longest = done, max(longest, done-last)
		return true
	})
	if err != nil || len(f.Runs) != 1 || last != 1 || longest*float64(len(data)) > 64<<10 {
		t.Errorf("%v: %d runs, in pieces of up to %.0f bytes", err, len(f.Runs), longest*float64(len(data)))
	}
	if err := f.ReadPausing("f", data, func(done float64) bool { return done < 0.5 }); err == nil || len(f.Runs) != 1 {
		t.Errorf("a read that was stopped gives %v and %d runs", err, len(f.Runs))
	}
}

func BenchmarkReadDetailed(b *testing.B) {
	data, longest := detailed(20_000), time.Duration(0)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		last := time.Now()
		pause := func(float64) bool {
			longest, last = max(longest, time.Since(last)), time.Now()
			return true
		}
		if err := new(File).ReadPausing("f", data, pause); err != nil {
			b.Fatal(err)
		}
		pause(1)
	}
	b.ReportMetric(longest.Seconds()*1000, "longest-ms")
}

func TestCSVKeepsPercentilesAndLabels(t *testing.T) {
	var f File
	err := f.Read("f", []byte("id,stat,output_tokens,ttft_ms,tpot_ms,ttft_p50_ms,tpot_p99_ms,itl_ms,group,dataset,note\n"+
		"a,median,11,50,7,50,9,14,dp,,capped\nb,mean,11,50,7,,,,,sharegpt,\nc,,11,,,40,,,,,\n"))
	s := calc.Scenario{OutputTokens: 11}
	want := []Run{
		{Name: "a", Scenario: s, Measured: Figures{TTFTMs: 50, TPOTMs: 7}, Medians: true, P50: Figures{TTFTMs: 50}, P99: Figures{TPOTMs: 9}, ITLMs: 14, Group: "dp", Note: "capped"},
		{Name: "b", Scenario: s, Measured: Figures{TTFTMs: 50, TPOTMs: 7}, Dataset: "sharegpt"},
		{Name: "c", Scenario: s, Measured: Figures{TTFTMs: 40}, Medians: true, P50: Figures{TTFTMs: 40}},
	}
	if diff := cmp.Diff(want, f.Runs); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if got := want[0].Predicted(calc.Result{TTFTMs: 90, TTFTP50Ms: 60}); got.TTFTMs != 60 {
		t.Errorf("a median is compared with %+v", got)
	}
}

func TestAMisspeltColumnIsRefused(t *testing.T) {
	err := new(File).Read("f", []byte("concurency,tpot_ms\n4,5\n"))
	if err == nil || !strings.Contains(err.Error(), `did you mean "concurrency"`) {
		t.Errorf("got %v", err)
	}
}

func TestFilledTakesOnlyWhatARunLacks(t *testing.T) {
	var f File
	if err := f.Read("f", []byte(vllmResult)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"gpu", "tp"}, f.Missing()); diff != "" {
		t.Error(diff)
	}
	filled := f.Filled(calc.Scenario{Model: "phi-4", GPU: "l40s", TP: 1, Rate: 3})
	want := calc.Scenario{Model: "Qwen/Qwen3-8B", GPU: "l40s", Engine: "vllm", TP: 1, Concurrency: 10, Requests: 100, InputTokens: 512, OutputTokens: 201}
	if got := filled.Runs[0].Scenario; got != want || filled.Missing() != nil {
		t.Errorf("got %+v, missing %v", got, filled.Missing())
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{vllmResult, sglangResult, aiperf("{}"), guideLLM("{}", 0), inferencePerfResult, "tp,load,load_value,tpot_ms\n1,rate,2,5\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var file File
		_ = file.Read("f", data)
		for _, run := range file.Runs {
			if again, err := calc.ParseFragment(run.Scenario.Fragment()); err != nil || again != run.Scenario || run.Measured == (Figures{}) {
				t.Errorf("%+v: %v", run, err)
			}
		}
	})
}
