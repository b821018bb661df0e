package calibrate

import (
	"strings"
	"testing"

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

func TestReadFindsTheScenario(t *testing.T) {
	const qwen = "model=Qwen%2FQwen3-8B&"
	const lengths = "input_tokens=512&output_tokens=201&"
	fromVLLM := Figures{80, 9, 1880, 1005}
	for name, test := range map[string]struct {
		file, scenario string
		measured       Figures
	}{
		"closed loop": {vllmResult, qwen + lengths + "concurrency=10&requests=100", fromVLLM},
		"all at once": {edited(`"max_concurrency": 10`, `"max_concurrency": null`), qwen + lengths + "batch=100", fromVLLM},
		"all at once, after a tool made the rate null": {
			edited(`"inf"`, `null`, `"max_concurrency": 10`, `"max_concurrency": null`, `20.0`, `2.0`), qwen + lengths + "batch=100", fromVLLM,
		},
		"SGLang's name for a precision": {
			edited(`"failed": 0`, `"server_info": {"quantization": "awq_marlin", "dp_size": 1, "speculative_algorithm": null}`),
			qwen + "weights=int4&" + lengths + "concurrency=10&requests=100", fromVLLM,
		},
		"rate under a loose cap": {
			edited(`"inf"`, `5.5`, `"max_concurrency": 10`, `"max_concurrency": 64`), qwen + lengths + "rate=5.5&requests=100", fromVLLM,
		},
		"rate held back by its cap": {edited(`"inf"`, `50`), qwen + lengths + "concurrency=10&requests=100", fromVLLM},
		"even arrivals": {
			edited(`"inf"`, `5`, `"burstiness": 1.0`, `"burstiness": Infinity`), qwen + lengths + "rate=5&arrivals=even&requests=100", fromVLLM,
		},
		"metadata and details": {
			edited(`"failed": 0,`, `"gpu": "b200", "tp": "2", "output_lens": [201, 201], "generated_texts": ["NaN"],`),
			qwen + "gpu=b200&tp=2&" + lengths + "concurrency=10&requests=100", fromVLLM,
		},
		"SGLang": {
			sglangResult,
			"tp=2&kv_cache=fp8&input_tokens=800&output_tokens=100&length_spread=0.25&concurrency=8&requests=40&engine=sglang&engine_version=0.5.9",
			Figures{200, 15, 1700, 444},
		},
		"CSV from a spreadsheet": {
			"\ufeffMy runs\r\nGPU;Concurrency;Output Tokens;TTFT_ms;tpot_ms\r\n\r\nl40s;4;11;50;7,5\r\n",
			"gpu=l40s&output_tokens=11&concurrency=4", Figures{TTFTMs: 50, TPOTMs: 7.5, E2EMs: 125},
		},
		"CSV with a kind of load": {"load,load_value,output_tps\nrate,2.5,600\n", "rate=2.5", Figures{OutputTPS: 600}},
	} {
		t.Run(name, func(t *testing.T) {
			var f File
			if err := f.Read("f", []byte(test.file)); err != nil || len(f.Runs) != 1 {
				t.Fatalf("%v: %+v", err, f)
			}
			if got := f.Runs[0]; got.Scenario.Fragment() != test.scenario || got.Measured != test.measured {
				t.Errorf("got  %s %v\nwant %s %v", got.Scenario.Fragment(), got.Measured, test.scenario, test.measured)
			}
		})
	}
}

func TestBadRunsAreNamedAndLeftOut(t *testing.T) {
	for file, want := range map[string]Skipped{
		edited(`"failed": 0`, `"failed": 3`):                                        {"f", "3 of its requests failed"},
		edited(`"completed": 100`, `"completed": 98`):                               {"f", "2 of its requests failed"},
		edited(`"completed": 100`, `"completed": 0`):                                {"f", "no request completed"},
		edited(`"inf"`, `"trace"`):                                                  {"f", `its request rate is "trace", and only a fixed rate is modelled`},
		edited(`"inf"`, `5`, `1.0,`, `0.5,`):                                        {"f", "its burstiness is 0.5, and only Poisson and even arrivals are modelled"},
		edited(`9.0`, `NaN`):                                                        {"f", "tpot_ms: NaN cannot be a measurement"},
		sglangResult + "\n" + `{"completed": 0}` + "\n":                             {"f:2", "no request completed"},
		"name,tp,tpot_ms\ngood,1,5\nbad,two,5\n":                                    {"bad", `tp: "two" is not a number; write digits only, with a point for decimals`},
		"tp,tpot_ms,stat\n1,5,p99\n":                                                {"f:2", `stat: the figures must be means or medians, not "p99"`},
		"name,batch,tpot_ms,Remarks\na,1,5,\nTotal,1,5,\n":                          {"Total", "it sums up other rows, and is no run"},
		"concurrency,rate,tpot_ms\n4,,5\n,,5\n":                                     {"f:3", "its load is empty: give its concurrency, rate or batch"},
		edited(`"inf"`, `null`, `"max_concurrency": 10`, `"max_concurrency": null`): {"f", "it gives neither its request rate nor its concurrency"},
		edited(`"failed": 0`, `"ramp_up_strategy": "linear"`):                       {"f", "its request rate ramps up, and only a fixed rate is modelled"},
		edited(`"failed": 0`, `"spec_decode_acceptance_rate": 61.5`):                {"f", "it used speculative decoding, which is not modelled"},
		edited(`"failed": 0`, `"server_info": {"dp_size": 8}`):                      {"f", "its dp_size is 8, and data parallelism is not modelled"},
		"tp,tpot_ms\n1,\n":                                                          {"f:2", "it has no measured latency or throughput"},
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
	want := calc.Scenario{Model: "Qwen/Qwen3-8B", GPU: "l40s", TP: 1, Concurrency: 10, Requests: 100, InputTokens: 512, OutputTokens: 201}
	if got := filled.Runs[0].Scenario; got != want || filled.Missing() != nil {
		t.Errorf("got %+v, missing %v", got, filled.Missing())
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{vllmResult, sglangResult, "tp,load,load_value,tpot_ms\n1,rate,2,5\n"} {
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
