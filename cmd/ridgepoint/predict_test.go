package main

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

func predicted(t *testing.T, scenarios ...calc.Scenario) (results []calc.Result) {
	t.Helper()
	for _, s := range scenarios {
		r, err := calc.Predict(s)
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, r)
	}
	return results
}

func checkResults(t *testing.T, line, stdin string, want []calc.Result) {
	t.Helper()
	if diff := cmp.Diff(want, jsonLines[calc.Result](t, succeed(t, line+" --format json", stdin))); diff != "" {
		t.Errorf("%s: (-want +got)\n%s", line, diff)
	}
}

func toyConfig(t *testing.T) string {
	t.Helper()
	config, err := os.ReadFile("testdata/config.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(config)
}

func TestEveryWayInGivesTheLibrarysAnswer(t *testing.T) {
	want := predicted(t,
		calc.Scenario{TP: 2, Concurrency: 32, InputTokens: 2048, Offline: true},
		calc.Scenario{Model: toyConfig(t), GPU: "l40s", Rate: 2.5, InputTokens: 512, LengthSpread: 0.25},
		calc.Scenario{Model: "qwen3-32b", Weights: gpu.FP8, Batch: 8},
	)
	checkResults(t, "predict --input testdata/scenarios.jsonl", "", want)
	checkResults(t, "predict --input testdata/scenarios.csv", "", want)
	checkResults(t, "predict --tp=2 --concurrency 32 --input-tokens 2048 --offline", "", want[:1])
	checkResults(t, "predict --input -", "\ufeffPlan\r\nModel;GPU;Rate;Input tokens;Length spread\r\ntestdata;L40S;2,5;512;0,25\r\n", want[1:2])
	checkResults(t, "predict --input -", `{"gpu": "l40s", "rate": 2.5, "input_tokens": 512, "length_spread": 0.25, "model": `+toyConfig(t)+"}", want[1:2])
}

func TestFlagsFillWhatALineLeavesOut(t *testing.T) {
	checkResults(t, "predict --input - --tp 2 --concurrency 4", "tp,rate,output_tokens\n,,64\n1,3,\n", predicted(t,
		calc.Scenario{TP: 2, Concurrency: 4, OutputTokens: 64},
		calc.Scenario{TP: 1, Rate: 3},
	))
}

func TestLabelsAreRepeatedAndNotRead(t *testing.T) {
	const input = "tp,Remarks\n2,the cheap one\n"
	checkResults(t, "predict --input -", input, predicted(t, calc.Scenario{TP: 2}))
	if got := succeed(t, "predict --input - --format csv", input); !strings.Contains(got, "\nthe cheap one,2,") {
		t.Errorf("got %s", got)
	}
}

func TestBadLinesLeaveTheOthers(t *testing.T) {
	const input = "oops\n{}\n\n{\"tpp\": 2}\n{\"tp\": 3}\n[1]\n{\"tp\": 1, \"TP\": 2}\n{\"tp\": 2}\n"
	got := execute("predict --input - --format json", input)
	if got.status != exitFailed || !strings.Contains(got.err, "5 of 7 failed") {
		t.Errorf("status %d: %s", got.status, got.err)
	}
	want := []string{"line 1: not valid JSON", "", `line 4: unknown field "tpp"`, "line 5: tp: ", "line 6: the line is not a JSON object", `line 7: "tp" is given twice`, ""}
	lines := jsonLines[map[string]any](t, got.out)
	if len(lines) != len(want) {
		t.Fatalf("got %d lines:\n%s", len(lines), got.out)
	}
	for i, line := range lines {
		message, _ := line["error"].(string)
		if !strings.HasPrefix(message, want[i]) || (want[i] == "") != (line["tpot_ms"] != nil) {
			t.Errorf("line %d out is %v, want %q", i+1, line, want[i])
		}
	}
}

func TestCSVHoldsWhatJSONDoes(t *testing.T) {
	const input = "model,rate\nqwen3-8b,2\n=1+1,\n"
	rows, err := csv.NewReader(strings.NewReader(execute("predict --input - --format csv", input).out)).ReadAll()
	if err != nil || len(rows) != 3 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	for i, line := range jsonLines[map[string]any](t, execute("predict --input - --format json", input).out) {
		for column, name := range rows[0][2:] {
			if got := rows[i+1][column+2]; got != exact(line[name]) {
				t.Errorf("row %d: %s is %q in CSV and %v in JSON", i+1, name, got, line[name])
			}
		}
	}
	if rows[1][0] != "qwen3-8b" || rows[2][0] != "'=1+1" {
		t.Errorf("the models are repeated as %q and %q", rows[1][0], rows[2][0])
	}
}

func TestFilesBesideACheckpoint(t *testing.T) {
	const datasheet = `{"bf16_tflops": 500, "fp8_tflops": 1000, "bandwidth_gbps": 2000, "memory_gib": 48}`
	config, folder := toyConfig(t), t.TempDir()
	writeFile(t, filepath.Join(folder, "config.json"), config)
	writeFile(t, filepath.Join(folder, "hf_quant_config.json"), `{"quantization": {"quant_algo": "FP8"}}`)
	writeFile(t, filepath.Join(folder, "card.json"), datasheet)
	t.Chdir(folder)
	static := `{"quantization_config": {"quant_method": "fp8", "activation_scheme": "static"},` + config[1:]
	checkResults(t, "predict --model . --gpu card.json", "", predicted(t, calc.Scenario{Model: static, GPU: datasheet}))
}

func TestADraftModelIsGivenAsTheModelIs(t *testing.T) {
	const speculating = "predict --speculation draft "
	checkResults(t, speculating+"--draft-model llama-3.2-1b", "", predicted(t, calc.Scenario{Speculation: "draft", DraftModel: "llama-3.2-1b"}))
	checkResults(t, speculating+"--model testdata --draft-model testdata", "",
		predicted(t, calc.Scenario{Model: toyConfig(t), Speculation: "draft", DraftModel: toyConfig(t)}))
}

func TestALoneAnswerShowsPoolsCacheAndNotes(t *testing.T) {
	got := withoutFigures(succeed(t, "predict --tp 2 --replicas 2 --prefill-replicas 1 --speculation eagle --workload chat --concurrency 200", ""))
	for _, want := range []string{
		"prefill on # × TP #; decode on # × TP #; eagle", "(p99 #)", "p95", "Cache hit rate # %", "transfer #.", "link #%", "(the bottleneck)", "Note: ",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the answer lacks %q:\n%s", want, got)
		}
	}
}

func TestKernel(t *testing.T) {
	want, err := mfu.Shape{GPU: "b200", Family: mfu.GEMM, DType: "fp8", M: 32, N: 6144, K: 4096}.Predict()
	if err != nil {
		t.Fatal(err)
	}
	for line, stdin := range map[string]string{
		"kernel --gpu b200 --family gemm --dtype fp8 --m 32 --n 6144 --k 4096": "",
		"kernel --input -":            `{"gpu": "b200", "family": "gemm", "dtype": "fp8", "m": 32, "n": 6144, "k": 4096, "batch": null}`,
		"kernel --input - --gpu b200": "Family,DType,M,N,K,batch\nGEMM,FP8,32.0,6144,4096,\n",
	} {
		if got := jsonLines[mfu.Point](t, succeed(t, line+" --format json", stdin)); len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %+v, want %+v", line, got, want)
		}
	}
}

func BenchmarkPredictFile(b *testing.B) {
	input := "model,concurrency\n" + strings.Repeat("llama-3.1-8b,32\nqwen3-30b-a3b,4\n", 500)
	for b.Loop() {
		if got := execute("predict --input - --format json", input); got.status != exitOK {
			b.Fatal(got.err)
		}
	}
}
