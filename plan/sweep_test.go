package plan_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/traffic"
	"github.com/ridgepoint/ridgepoint/plan"
)

func curvesOf(t *testing.T, sweep string) *plan.Curves {
	t.Helper()
	curves, err := decode[plan.Sweep](t, sweep).Run(new(calc.Calculator))
	if err != nil {
		t.Fatal(err)
	}
	return curves
}

func TestValues(t *testing.T) {
	for sweep, want := range map[string][]float64{
		`{"values": [8, 1, 8, 4]}`:                           {1, 4, 8},
		`{"values": "1:4, 16:100:X2,"}`:                      {1, 2, 3, 4, 16, 32, 64},
		`{"values": "1:8:x1.5"}`:                             {1, 2, 3, 5, 8},
		`{"vary": "Input-Tokens", "values": "512:2048:512"}`: {512, 1024, 1536, 2048},
		`{"vary": "length_spread", "values": "0:0.3:0.1"}`:   {0, 0.1, 0.2, 0.3},
		`{"rate": 3, "values": "0.1:100:x10"}`:               {0.1, 1, 10, 100},
		`{"values": "1,000, 8,000"}`:                         {1000, 8000},
		`{"values": "512, 8,192; 16,384"}`:                   {512, 8192, 16384},
		`{"values": "1,000:3,000:1,000"}`:                    {1000, 2000, 3000},
		`{"values": "64,128,256"}`:                           {64, 128, 256},
		`{"values": "64,128, 256"}`:                          {64, 128, 256},
		`{"values": "8,1,4, 2"}`:                             {1, 2, 4, 8},
		`{"vary": "rate", "values": "0,5, 1,5"}`:             {0.5, 1.5},
		`{"vary": "tp"}`:                                     {1, 2, 4, 8},
	} {
		if diff := cmp.Diff(want, curvesOf(t, sweep).Values); diff != "" {
			t.Errorf("%s: %s", sweep, diff)
		}
	}
}

func TestEveryNumericFieldHasUsualValuesThatRun(t *testing.T) {
	for _, field := range calc.Fields() {
		if field.Numeric() {
			sweep := plan.Sweep{Vary: field.Name}
			switch {
			case field.Section == calc.DisaggregationSection:
				sweep.Scenario.PrefillReplicas = 1
			case field.Section == calc.SpeculationSection:
				sweep.Scenario.Speculation = "eagle"
			case field.Name == "stream_interval":
				sweep.Scenario.Engine = "trtllm"
			case field.Name == "turn_tokens":
				sweep.Scenario.Turns = 2
			case field.Name == "trace_speed":
				sweep = plan.Sweep{Scenario: calc.Scenario{Trace: &traffic.Trace{Requests: []traffic.Request{{InputTokens: 9, OutputTokens: 9}}}}}
			}
			curves, err := sweep.Run(new(calc.Calculator))
			if err != nil || curves.Vary != field.Name {
				t.Fatalf("%s: %v", field.Name, err)
			}
			points := curves.Lines[0].Points
			if !slices.ContainsFunc(points, func(p plan.Point) bool { return p.Result != nil }) {
				t.Errorf("no point of %s runs: %s", field.Name, points[0].Error)
			}
		}
	}
}

func TestBadSweeps(t *testing.T) {
	for _, c := range []struct{ sweep, field, phrase string }{
		{`{"vary": "concurency"}`, "vary", `did you mean "concurrency"`},
		{`{"vary": "gpu"}`, "vary", "name it in by"},
		{`{"values": "1:10001"}`, "values", "at most 10000 points"},
		{`{"values": "1:1e300:1e-300"}`, "values", "at most 10000 points"},
		{`{"values": "1:5001", "by": "tp", "by_values": "1,2"}`, "values", "at most 10000 points"},
		{`{"by": "input_tokens", "by_values": "1:251"}`, "by_values", "at most 250 lines"},
		{`{"values": "8:1"}`, "values", "smaller number to the larger"},
		{`{"values": "0:8:x2"}`, "values", "starts above 0"},
		{`{"values": "1:8:0"}`, "values", "step"},
		{`{"values": "1..8"}`, "values", "1:256:x2"},
		{`{"values": "1:inf"}`, "values", "not a range"},
		{`{"values": "500,1,000,2,000"}`, "values", "several readings"},
		{`{"values": "32, 64,128"}`, "values", "several readings"},
		{`{"values": ","}`, "values", "give the values"},
		{`{"by": "rate", "by_values": "1"}`, "by", "already varies concurrency"},
		{`{"by": "gpu"}`, "by_values", "give the values of gpu"},
		{`{"by_values": "1,2"}`, "by", "name the field"},
		{`{"by": "weights", "by_values": "fp7"}`, "by_values", "fp7"},
		{`{"by": "gpu", "by_values": "h100-sxm,h20O"}`, "gpu", "unknown GPU"},
		{`{"pins": "tp=two"}`, "pins", "not a number"},
		{`{"y": "tpot"}`, "y", `did you mean "tpot_ms"`},
	} {
		var sweep plan.Sweep
		err := json.Unmarshal([]byte(c.sweep), &sweep)
		if err == nil {
			_, err = sweep.Start(new(calc.Calculator))
		}
		wantFieldError(t, c.sweep, err, c.field, c.phrase)
	}
	if _, err := (plan.Sweep{Values: "1:10000"}).Start(new(calc.Calculator)); err != nil {
		t.Errorf("a sweep at the limit: %v", err)
	}
}

func TestPointsAreWhatPredictGivesOrGaps(t *testing.T) {
	var gaps []string
	for _, p := range curvesOf(t, `{"model": "llama-3.3-70b", "vary": "tp", "values": "0:4"}`).Lines[0].Points {
		if p.Result == nil {
			gaps = append(gaps, p.Error)
		} else if want, _ := calc.Predict(p.Scenario); p.Scenario.TP != int(p.Value) || !cmp.Equal(want, *p.Result) {
			t.Errorf("the point at %g is not the prediction of %s", p.Value, p.Scenario.Fragment())
		}
	}
	reasons := []string{"out of range", "does not fit", "does not divide"}
	if !slices.EqualFunc(gaps, reasons, strings.Contains) {
		t.Errorf("gaps: %q", gaps)
	}
}

func TestMarksFindTheEdgeBetweenPoints(t *testing.T) {
	for _, c := range []struct {
		sweep  string
		regime plan.Regime
		words  string
		holds  func(calc.Result, error) bool
	}{
		{`{"input_tokens": 32, "output_tokens": 64}`, plan.ComputeBound, "compute-bound above", func(r calc.Result, _ error) bool { return r.Bound == "compute" }},
		{`{"model": "gemma-3-27b", "concurrency": 8, "vary": "input_tokens"}`, plan.KVFull, "KV cache full above", func(r calc.Result, _ error) bool { return r.KVFull }},
		{`{"model": "qwen3-8b", "vary": "input_tokens"}`, plan.PastContext, "past the context limit above 40700", func(r calc.Result, _ error) bool { return len(r.Warnings) > 0 }},
		{`{"workload": "chat", "values": "128,1024"}`, plan.HistoriesEvicted, "histories evicted above", func(r calc.Result, _ error) bool { return r.HistoriesEvicted }},
		{`{"vary": "rate"}`, plan.Overloaded, "overloaded above", func(r calc.Result, _ error) bool { return r.Overloaded }},
		{`{"model": "qwen3-32b", "vary": "memory_utilization"}`, plan.CannotRun, "cannot run below", func(_ calc.Result, err error) bool { return err != nil }},
	} {
		curves := curvesOf(t, c.sweep)
		line := curves.Lines[0]
		marks := slices.DeleteFunc(line.Marks(), func(m plan.Mark) bool { return m.Regime != c.regime })
		if len(marks) != 1 {
			t.Fatalf("%s: %v", c.sweep, line.Marks())
		}
		holdsAt := func(value float64) bool {
			s, _ := line.Points[0].Scenario.With(calc.Change{Field: curves.Vary, Value: fmt.Sprint(value)})
			return c.holds(calc.Predict(s))
		}
		m := marks[0]
		if !holdsAt(m.Inside) || holdsAt(m.Outside) || math.Abs(m.Inside/m.Outside-1) > 0.011 || !strings.HasPrefix(m.String(), c.words) {
			t.Errorf("%s: %+v is not the edge", c.sweep, []any{m, m.Inside})
		}
	}
}

func TestMarksClaimNothingOfDegreesThatWereNotTried(t *testing.T) {
	marks := curvesOf(t, `{"model": "llama-3.3-70b", "concurrency": 64, "input_tokens": 2000, "vary": "tp", "values": "2,8,9"}`).Lines[0].Marks()
	if len(marks) != 1 || marks[0].String() != "KV cache full up to 2" {
		t.Error(marks)
	}
}

func TestASweepMarksWhatTheEngineRefuses(t *testing.T) {
	lines := curvesOf(t, `{"values": "1,2", "by": "kv_cache", "by_values": "fp8,int4"}`).Lines
	if p := lines[1].Points[0]; p.State() != "cannot run" || !strings.Contains(p.Error, "vLLM") || lines[0].Points[0].Result == nil {
		t.Errorf("an INT4 cache is %q: %s", p.State(), p.Error)
	}
}

func TestLinesAreNamedByWhatDiffers(t *testing.T) {
	for sweep, want := range map[string][]string{
		`{}`: {"Llama 3.1 8B, H100 SXM"},
		`{"by": "weights", "by_values": "bf16,FP8"}`:                              {"BF16 weights", "FP8 weights"},
		`{"by": "input_tokens", "by_values": "100:200:100"}`:                      {"Input 100 tokens", "Input 200 tokens"},
		`{"values": 1, "by": "prefill_replicas", "by_values": "1,None,2"}`:        {"no prefill replicas", "1 prefill replica", "2 prefill replicas"},
		`{"values": 1, "by": "workload", "by_values": "none,rag"}`:                {"no workload", "RAG workload"},
		`{"pins": "tp=2; gpu=h200-sxm"}`:                                          {"H100 SXM, TP 2", "H200 SXM, TP 1"},
		`{"pins": [{"tp": 1}, {"tp": 2}], "by": "engine", "by_values": "sglang"}`: {"TP 1", "TP 2"},
	} {
		var got []string
		for _, line := range curvesOf(t, sweep).Lines {
			got = append(got, line.Label)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %q", sweep, got)
		}
	}
}

func TestAPriceStaysWithItsGPU(t *testing.T) {
	lines := curvesOf(t, `{"gpu_hour_usd": 1, "values": 1, "by": "gpu", "by_values": "h100-sxm,b200"}`).Lines
	if own, other := lines[0].Points[0].USDPerHour, lines[1].Points[0].USDPerHour; own != 1 || other != calc.PriceOf("b200").GPUHourUSD {
		t.Errorf("the H100 costs $%g and the B200 $%g", own, other)
	}
}

func TestAPinKeepsItsSetUpAndFollowsTheWorkload(t *testing.T) {
	c := new(calc.Calculator)
	sweep := plan.Sweep{Values: "4", Pins: plan.Pins{plan.Pin(c, calc.Scenario{InputTokens: 100, MaxSeqs: 9})}}
	sweep.Scenario = calc.Scenario{Model: "qwen3-32b", GPU: "b200", TP: 2, Weights: "fp8", InputTokens: 700}
	curves, err := sweep.Run(c)
	if err != nil {
		t.Fatal(err)
	}
	const want = "model=llama-3.1-8b&gpu=h100-sxm&tp=1&pp=1&ep=1&weights=bf16&kv_cache=bf16&input_tokens=700&concurrency=4&engine=vllm&max_seqs=9"
	if got := curves.Lines[0].Points[0].Scenario.Fragment(); got != want {
		t.Error(got)
	}
}

func TestAWholePinIgnoresLaterChangesToTheSetUp(t *testing.T) {
	c := new(calc.Calculator)
	sweep := plan.Sweep{Values: "4", Pins: plan.Pins{{TP: 2}}, Scenario: calc.Scenario{MaxSeqs: 9}}.WithPin(c)
	before, err := sweep.Run(c)
	if err != nil || len(before.Lines) != 2 || len(sweep.WithPin(c).Pins) != 2 || before.Lines[0].Points[0].Scenario.MaxSeqs != 9 {
		t.Fatal(sweep.Pins, err)
	}
	sweep.Scenario = calc.Scenario{MaxBatchTokens: 64, MatmulSpeed: 0.5, Offline: true, Prices: "h100-sxm=9", GPUHourUSD: 7, Replicas: 2}
	after, _ := sweep.Run(c)
	for i, line := range after.Lines {
		if diff := cmp.Diff(before.Lines[i].Points[0].Result, line.Points[0].Result); diff != "" {
			t.Errorf("%s moved: %s", line.Label, diff)
		}
	}
}

func TestALineCanTurnAFeatureOff(t *testing.T) {
	for sweep, want := range map[string][]string{
		`{"values": 4, "speculation": "eagle", "draft_tokens": 2, "by": "speculation", "by_values": "none,eagle"}`: {"no speculation", "EAGLE"},
		`{"values": 4, "prefill_replicas": 1, "prefill_tp": 2, "by": "prefill_replicas", "by_values": "0,2"}`:      {"no prefill replicas", "2 prefill replicas"},
	} {
		for i, line := range curvesOf(t, sweep).Lines {
			if line.Label != want[i] || line.Points[0].Error != "" {
				t.Errorf("%s: line %d is %q, with error %q", sweep, i, line.Label, line.Points[0].Error)
			}
		}
	}
}

func TestWideExpertsFollowDP(t *testing.T) {
	for _, p := range curvesOf(t, `{"model": "qwen3-30b-a3b", "dp": 2, "ep": 2, "vary": "dp", "values": "1,4"}`).Lines[0].Points {
		if p.Result == nil || p.Scenario.EP != p.Scenario.DP {
			t.Errorf("DP %g has EP %d: %s", p.Value, p.Scenario.EP, p.Error)
		}
	}
}

func TestReusedPointsAreThoseOfAFreshSweep(t *testing.T) {
	c := new(calc.Calculator)
	sweep := plan.Sweep{Values: "1,4", By: "tp", ByValues: "1,3"}
	earlier, _ := sweep.Run(c)
	sweep.Values, sweep.ByValues = "4,8", "1,2,3"
	fresh, _ := sweep.Run(c)
	for calculator, shares := range map[*calc.Calculator]bool{c: true, new(calc.Calculator): false} {
		reusing, _ := sweep.Start(calculator)
		reusing.Reuse(earlier)
		reusing.Steps()(func(float64) bool { return true })
		var got, want bytes.Buffer
		if reusing.WriteJSON(&got) != nil || fresh.WriteJSON(&want) != nil || got.String() != want.String() {
			t.Errorf("got %s\nwant %s", &got, &want)
		}
		if same := reusing.Lines[0].Points[0].Result == earlier.Lines[0].Points[1].Result; same != shares {
			t.Errorf("a result was reused: %v, want %v", same, shares)
		}
	}
}

func TestExports(t *testing.T) {
	const model = `{"_name_or_path": "=1+1", "model_type": "llama", "num_hidden_layers": 2, "hidden_size": 256,
		"num_attention_heads": 4, "intermediate_size": 512, "vocab_size": 1000}`
	curves := curvesOf(t, `{"model": `+model+`, "vary": "tp", "values": "2,3"}`)
	var table, lines bytes.Buffer
	if curves.WriteCSV(&table) != nil || curves.WriteJSON(&lines) != nil {
		t.Fatal("cannot write")
	}
	rows, err := csv.NewReader(&table).ReadAll()
	if err != nil || len(rows) != 3 {
		t.Fatal(rows, err)
	}
	tpot, last := slices.Index(rows[0], "tpot_ms"), len(rows[0])-1
	if !strings.HasPrefix(rows[1][0], "'=1+1") || rows[1][tpot] == "" || rows[2][tpot] != "" || rows[2][last] == "" {
		t.Errorf("CSV: %q", rows)
	}
	if at := slices.Index(rows[0], "input_tokens"); at < 0 || rows[1][at] != "1024" || !strings.Contains(lines.String(), "Input 1024 tokens") {
		t.Errorf("the lengths are not named: %q", rows[0])
	}
	ran, gap, _ := strings.Cut(lines.String(), "\n")
	if p := decode[plan.Point](t, ran); p.TPOTMs <= 0 || p.Scenario.TP != 2 || decode[plan.Point](t, gap).Error == "" {
		t.Errorf("JSON: %s", lines.String())
	}
}

// Links hold these names and values, so they must never change.
func TestASweepKeepsItsForm(t *testing.T) {
	const text = `{"by":"weights","by_values":"bf16,fp8","model":"qwen3-8b","pins":[{"gpu":"b200","tp":2},{"engine_version":"0.9; a\u0026b"}],` +
		`"values":"1:64:x2","vary":"rate","x":"user_tps","y":"gpu_tps"}`
	sweep := decode[plan.Sweep](t, text)
	if got, err := json.Marshal(sweep); err != nil || string(got) != text {
		t.Errorf("JSON: %s, %v", got, err)
	}
	const want = "vary rate and values 1:64:x2 and by weights and by_values bf16,fp8 and " +
		"pins gpu=b200 tp=2;engine_version=0.9%3B+a%26b and y gpu_tps and x user_tps"
	if got := calc.Fix(sweep.Changes()).String(); got != want {
		t.Errorf("text: %s", got)
	}
}

func FuzzSweep(f *testing.F) {
	f.Add("1:256:x2,3", "gpu=b200 tp=2;tp=4")
	f.Add("0:1e308:1e307", "model=%7B%7D")
	c := new(calc.Calculator)
	f.Fuzz(func(t *testing.T, values, pins string) {
		sweep, again := plan.Sweep{Values: values}, plan.Sweep{}
		if sweep.Set("pins", pins) != nil {
			return
		}
		if err := again.Set("pins", sweep.Pins.String()); err != nil || !slices.Equal(again.Pins, sweep.Pins) {
			t.Errorf("%q does not read back: %v", sweep.Pins, err)
		}
		if curves, err := sweep.Start(c); err == nil && len(curves.Values)*len(curves.Lines) > plan.MaxPoints {
			t.Errorf("%d values in %d lines", len(curves.Values), len(curves.Lines))
		}
	})
}
