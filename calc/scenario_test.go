package calc

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// A link from the first release, with every field. It must open in all later ones.
const firstLink = "model=qwen3-235b-a22b&gpu=%7B%22bf16_tflops%22%3A900%2C%22bandwidth_gbps%22%3A4000%2C%22memory_gib%22%3A140%7D" +
	"&tp=4&pp=2&ep=4&gpu_hour_usd=3.25&weights=int4&kv_cache=fp8&input_tokens=2000&output_tokens=300&cached_tokens=500" +
	"&length_spread=0.25&rate=2.5&arrivals=even&requests=400&engine=sglang&engine_version=0.5.9&max_batch_tokens=4096&max_seqs=64" +
	"&memory_utilization=0.85&max_model_len=8192&offline=true&attention_rank=1024&matmul_speed=0.55&launch_overhead_us=2&setup_ms=300" +
	"&calibration=%7B%22version%22%3A1%2C%22gpu%22%3A%22custom%22%2C%22engine%22%3A%22sglang%22%2C%22runs%22%3A3%2C%22weights%22%3A1.1" +
	"%2C%22compute%22%3A0.9%2C%22attention%22%3A1%2C%22network%22%3A1.2%2C%22step%22%3A2%2C%22sequence%22%3A3%2C%22launch%22%3A1.5%2C%22front_end%22%3A4%7D"

func TestAStoredLinkOpensWhole(t *testing.T) {
	s, err := ParseFragment("#" + firstLink)
	if err != nil || s.Fragment() != firstLink {
		t.Fatalf("%v\n%s", err, s.Fragment())
	}
	if result, err := Predict(s); err != nil || !result.Calibrated || result.GPUs != 8 {
		t.Errorf("%v: %+v", err, result)
	}
	text, _ := json.Marshal(s)
	var again Scenario
	if err := json.Unmarshal(text, &again); err != nil || again != s {
		t.Errorf("%v: %s", err, text)
	}
}

func TestTheVocabularyCoversTheTypes(t *testing.T) {
	var s Scenario
	targets := map[any]bool{}
	for _, f := range fields {
		targets[f.in(&s)] = true
	}
	if want := reflect.TypeFor[Scenario]().NumField() - 1; len(targets) != want { // The trace is no field.
		t.Errorf("fields reach %d of the %d in Scenario", len(targets), want)
	}
	for field := range reflect.TypeFor[Result]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		numeric := slices.Contains([]reflect.Kind{reflect.Int, reflect.Float64}, field.Type.Kind())
		if !numeric || strings.Contains(name, "_low_") || strings.Contains(name, "_high_") {
			continue
		}
		var r Result
		reflect.ValueOf(&r).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(7).Convert(field.Type))
		if metric, err := LookupMetric(name); err != nil || metric.Of(&r) != 7 {
			t.Errorf("no metric reads %s", name)
		}
	}
}

func TestSet(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"Input-Tokens", " 2048 ", "2048"},
		{"input_tokens", "921.6", "922"},
		{"tp", "2.0", "2"},
		{"weights", "FP8", "fp8"},
		{"offline", "TRUE", "true"},
		{"concurrency", "1000000", "1000000"},
		{"concurrency", "1000001", "concurrency: 1000001 is out of range; use 1 to 1000000"},
		{"tp", "0", "tp: 0 is out of range; use 1 to 128"},
		{"batch", "-3", "batch: -3 is out of range; use 1 to 1000000000"},
		{"tp", "1.5", "tp: 1.5 is not a whole number"},
		{"rate", "NaN", "rate: NaN is out of range; use 0.0001 to 100000"},
		{"input_tokens", "16K", "input_tokens: 16K could be 16000 or 16384; write the one that you mean"},
		{"engine", "vlm", `engine: unknown value "vlm"; did you mean "vllm"? (choices: vllm, sglang, trtllm)`},
		{"imput_tokens", "1", `unknown field "imput_tokens"; did you mean "input_tokens"?`},
	} {
		var s Scenario
		err := s.Set(test.name, test.text)
		got := s.Get(test.name)
		if err != nil {
			got += err.Error()
		}
		if got != test.want {
			t.Errorf("%s=%s: got %s, want %s", test.name, test.text, got, test.want)
		}
	}
}

func TestADamagedLinkKeepsWhatItCan(t *testing.T) {
	s, err := ParseFragment("tp=2&concurrency=many&model=%7B%2")
	if s != (Scenario{TP: 2}) || err == nil || !strings.Contains(err.Error(), "cut short") || !strings.Contains(err.Error(), "concurrency:") {
		t.Errorf("%+v, %v", s, err)
	}
}

func FuzzFragment(f *testing.F) {
	f.Add(firstLink)
	f.Add("model=gemma-3-27b&batch=7&input-tokens=1e5")
	var c Calculator
	f.Fuzz(func(t *testing.T, fragment string) {
		s, _ := ParseFragment(fragment)
		if again, err := ParseFragment(s.Fragment()); err != nil || again != s {
			t.Fatalf("%+v became %+v: %v", s, again, err)
		}
		if result, err := c.Predict(s); err == nil {
			checkSane(t, s, result)
		}
	})
}

func FuzzScenarioJSON(f *testing.F) {
	f.Add(`{"model": {"model_type": "llama"}, "tp": "2", "rate": 1.5, "offline": true, "weights": null}`)
	f.Fuzz(func(t *testing.T, text string) {
		var s, again Scenario
		if json.Unmarshal([]byte(text), &s) != nil {
			return
		}
		written, err := s.MarshalJSON()
		if err != nil || json.Unmarshal(written, &again) != nil || again.Fragment() != s.Fragment() && strings.ToValidUTF8(text, "") == text {
			t.Fatalf("%+v became %s: %v", s, written, err)
		}
	})
}
