package accuracy

import (
	"fmt"
	"math"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/estimate"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
)

func visit(t *testing.T, host *uitest.Host, link string) *uitest.Screen {
	t.Helper()
	return uitest.Start(t, host, ui.Options{Link: link}, new(estimate.View), new(View))
}

func open(t *testing.T) *uitest.Screen {
	t.Helper()
	return visit(t, new(uitest.Host), "view=accuracy&concurrency=8")
}

// cluster makes the result files that vLLM would write on a cluster with one kind of time changed.
func cluster(t *testing.T, change func(*calc.Calibration)) map[string]string {
	t.Helper()
	truth := calc.NewCalibration("h100-sxm", "vllm")
	change(&truth)
	files := map[string]string{}
	for users, input := range map[int]int{1: 4096, 8: 256, 64: 1024} {
		n := 4 * users
		r, err := calc.Predict(calc.Scenario{Concurrency: users, Requests: n, InputTokens: input, OutputTokens: 100, Calibration: truth.String()})
		if err != nil {
			t.Fatal(err)
		}
		files[fmt.Sprintf("c%d.json", users)] = fmt.Sprintf(`{"backend": "vllm", "model_id": "meta-llama/Llama-3.1-8B", "completed": %d, "request_rate": "inf", "max_concurrency": %d,
			"total_input_tokens": %d, "total_output_tokens": %d, "mean_ttft_ms": %g, "mean_tpot_ms": %g}`, n, users, n*input, n*100, r.TTFTMs, r.TPOTMs)
	}
	return files
}

func slowWeights(c *calc.Calibration) { c.Weights = 1.3 }

func TestTheFiguresAreTheReports(t *testing.T) {
	s := open(t)
	for _, score := range calibrate.Scores() {
		if score.By == "all" && s.Metric("median_error_"+score.Figure) != score.Median {
			t.Errorf("the page does not show %+v", score)
		}
	}
	s.Wants("whatever its error", "The fit saw these points, the H20's aside", "InferenceX")
	for figure := range calibrate.FigureCount {
		s.Click(metric(figure).Label)
		for _, score := range embedded()[figure] {
			s.Wants(groupName(score), percent(score.Median)+" "+bias(score))
		}
		s.Lacks("internal error", "NaN")
	}
}

func TestWeakSpotsFollowFromTheScores(t *testing.T) {
	var scores []calibrate.Score
	for _, figure := range calibrate.FigureNames() {
		scores = append(scores, calibrate.Score{By: "all", Group: "all", Figure: figure, Cases: 100, Median: 4})
	}
	r := newReport(append(scores,
		calibrate.Score{By: "engine", Group: "vllm", Figure: "tpot_ms", Cases: 50, Median: 5.9},
		calibrate.Score{By: "engine", Group: "sglang", Figure: "tpot_ms", Cases: 15, Median: 6, Bias: 1},
		calibrate.Score{By: "GPU", Group: "b200", Figure: "ttft_ms", Cases: 20, Median: 9, Bias: -8},
		calibrate.Score{By: "GPU", Group: "l40s", Figure: "ttft_ms", Cases: 14, Median: 50},
	))
	want := []weakSpot{{"B200", []string{"first token 9.0% (optimistic)"}, 2.25}, {"SGLang", []string{"per token 6.0%"}, 1.5}}
	if diff := cmp.Diff(want, r.weakSpots(), cmp.AllowUnexported(weakSpot{})); diff != "" {
		t.Error(diff)
	}
	few, none := r.untested()
	if all := strings.Join(none, ", "); !cmp.Equal(few, []string{"L40S (14)"}) || !strings.Contains(all, "H100 SXM") || strings.Contains(all, "L40S") {
		t.Errorf("few cases: %v; none: %v", few, none)
	}
}

func TestAPointOpensItsScenario(t *testing.T) {
	s, run := open(t), calibrate.Published()[0]
	s.Click("Qwen3 32B\n")
	if want, _ := calc.Predict(run.Scenario); s.Metric("tpot_ms") != want.TPOTMs {
		t.Errorf("the point opens %s, not %s", s.Link(), run.Scenario.Fragment())
	}
}

func TestCalibrateFromFilesToEveryView(t *testing.T) {
	before := visit(t, new(uitest.Host), "concurrency=8").Metric("tpot_ms")
	s, files := open(t), cluster(t, slowWeights)
	files["failed.json"], files["notes.txt"] = `{"completed": 0}`, "hello"
	s.Drop(actionFiles, files)
	s.Wants("Still needed: GPU, Tensor parallel.", "failed.json No request completed.", "notes.txt No header row")
	s.Lacks("Apply calibration")
	s.Click("Use H100 SXM, TP 1")
	s.Wants("slower than predicted (end to end). Reading weights slower, ×1.", "Measured Predicted Calibrated", "failed.json")

	s.Click("Apply calibration")
	s.Click("Export")
	var all calibrate.File
	for _, name := range []string{"c1.json", "c64.json", "c8.json"} {
		if err := all.Read(name, []byte(files[name])); err != nil {
			t.Fatal(err)
		}
	}
	want, err := calibrate.Fit(new(calc.Calculator), all.Filled(calc.Scenario{GPU: "h100-sxm", TP: 1}))
	exported := string(s.Downloads["calibration.json"])
	if err != nil || exported != want.Calibration.String()+"\n" {
		t.Errorf("exported %s, want %s (%v)", exported, want.Calibration, err)
	}

	s.Click("Copy link")
	_, link, _ := strings.Cut(s.Clipboard, "#")
	other := visit(t, new(uitest.Host), link)
	other.Wants("Estimates for vLLM on the H100 SXM are calibrated to 3 measured runs.")
	calibrated := other.Metric("tpot_ms")
	other.Click("Remove calibration")
	if other.Lacks("calibrated to"); calibrated < 1.1*before || other.Metric("tpot_ms") != before {
		t.Errorf("%v ms, then %v, then %v", before, calibrated, other.Metric("tpot_ms"))
	}

	other.Click("Accuracy")
	other.Drop(actionFiles, map[string]string{"calibration.json": "\ufeff" + exported})
	if other.Click("See the estimate"); other.Metric("tpot_ms") != calibrated {
		t.Errorf("the imported calibration gives %v ms, not %v", other.Metric("tpot_ms"), calibrated)
	}
}

func TestTheDiagnosisNamesTheKindOfTime(t *testing.T) {
	for want, change := range map[string]func(*calc.Calibration){
		"faster than predicted (end to end). Reading weights faster, ×0.":            func(c *calc.Calibration) { c.Weights = 0.8 },
		"slower than predicted (end to end). Prefill arithmetic slower, ×1.":         func(c *calc.Calibration) { c.Compute = 1.4 },
		"within 2.0% of the prediction (end to end). These runs need no calibration": func(*calc.Calibration) {},
	} {
		s := open(t)
		s.Drop(actionFiles, cluster(t, change))
		s.Click("Use H100 SXM")
		s.Wants(want)
	}
	for _, factor := range new(calc.Calibration).Factors() {
		if causes[factor.Label].check == "" {
			t.Errorf("%s is not explained", factor.Label)
		}
	}
}

func TestTheReaderSaysWhatRan(t *testing.T) {
	s := open(t)
	s.Drop(actionFiles, map[string]string{"runs.csv": "concurrency,input_tokens,output_tokens,tpot_ms\n4,512,64,11\n"})
	s.Type("run-tp", "two")
	s.Wants(`"two" is not a number`)
	for name, value := range map[string]string{"model": "qwen3-32b", "gpu": "h200-sxm", "tp": "2", "weights": "fp8", "engine": "sglang", "engine_version": "0.5.9"} {
		s.Type("run-"+name, value)
	}
	s.Wants("Qwen3 32B, H200 SXM, TP 2, FP8 weights, SGLang, 4 users", "With one set-up")
	s.Click("Apply calibration")
	s.Wants("is not applied: it is for another GPU or engine")
	s.Click("Switch to those")
	s.Lacks("is not applied")

	s.Click("runs.csv")
	if link := s.Link(); !strings.Contains(link, "calibration=") || math.Abs(s.Metric("tpot_ms")/11-1) > 0.25 {
		t.Errorf("the run opens %s at %v ms", link, s.Metric("tpot_ms"))
	}
}

func TestAFileReplacesItselfButNotANamesake(t *testing.T) {
	s, files := open(t), cluster(t, slowWeights)
	for _, name := range []string{"c1.json", "c1.json", "c8.json", "c8.json"} {
		s.Drop(actionFiles, map[string]string{"result.json": files[name]})
	}
	s.Wants("Your runs 2 runs", "result.json (another)")
	s.Click("Remove all")
	s.Lacks("Your runs")
}

// fp8Result is what vLLM writes for a checkpoint that is no preset, on a cluster that runs as predicted.
func fp8Result(t *testing.T, modelID string, s calc.Scenario) string {
	t.Helper()
	s.GPU, s.Weights, s.KVCache, s.Requests = "h200-sxm", "fp8", "fp8", 4*s.Concurrency
	r, err := calc.Predict(s)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf(`{"backend": "openai", "model_id": %q, "completed": %d, "max_concurrency": %d, "total_input_tokens": %d, "total_output_tokens": %d,
		"mean_ttft_ms": %g, "mean_tpot_ms": %g}`, modelID, s.Requests, s.Concurrency, 1024*s.Requests, 256*s.Requests, r.TTFTMs, r.TPOTMs)
}

func TestTheWholeScenarioIsTakenAndEachFileMayDiffer(t *testing.T) {
	host := new(uitest.Host)
	s := visit(t, host, "view=accuracy&model=llama-3.3-70b&gpu=h200-sxm&tp=2&weights=fp8&kv_cache=fp8&max_seqs=32")
	s.Drop(actionFiles, map[string]string{
		"0.json": fp8Result(t, "/models/small", calc.Scenario{Model: "llama-3.1-8b", MaxSeqs: 32, Concurrency: 8}),
		"a.json": fp8Result(t, "/models/big", calc.Scenario{Model: "llama-3.3-70b", TP: 2, MaxSeqs: 32, Concurrency: 4}),
		"b.json": fp8Result(t, "s3://me:secret@bucket/big?key=secret", calc.Scenario{Model: "llama-3.3-70b", TP: 2, MaxSeqs: 32, Concurrency: 64}),
	})
	s.Wants("a.json Edit Remove 1 run · /models/big", "s3://bucket/big", "Still needed: Model, GPU, Tensor parallel, Engine.")
	s.Click("Use Llama 3.3 70B, H200 SXM, TP 2, FP8 weights, FP8")
	s.Wants("within 2.0% of the prediction", "need no calibration", "hardly count: 0.json")

	s.Click("Edit")
	s.Type("file-model", "llama-3.1-8b")
	s.Type("file-tp", "1")
	for _, screen := range []*uitest.Screen{s, visit(t, host, "view=accuracy")} {
		screen.Wants("set to Llama 3.1 8B, TP 1", "Llama 3.1 8B, H200 SXM, TP 1, FP8 weights", "need no calibration")
		screen.Lacks("hardly count: 0.json")
	}
	if stored := fmt.Sprint(host.Storage); strings.Contains(stored, "secret") {
		t.Errorf("storage holds %s", stored)
	}
	if s.Click("Remove all"); len(host.Storage) > 0 {
		t.Errorf("storage holds %v", host.Storage)
	}
}

func TestASecondTabAddsToTheRunsOfTheFirst(t *testing.T) {
	host, files := new(uitest.Host), cluster(t, slowWeights)
	first, second := visit(t, host, "view=accuracy"), visit(t, host, "view=accuracy")
	first.Drop(actionFiles, map[string]string{"c1.json": files["c1.json"]})
	second.Drop(actionFiles, map[string]string{"c8.json": files["c8.json"]})
	visit(t, host, "view=accuracy").Wants("c1.json", "c8.json")
}

func TestStoredRunsOpenWhole(t *testing.T) {
	s := visit(t, &uitest.Host{Storage: map[string]string{
		"runs-1": `[{"name":"a.json","runs":[{"name":"a.json","scenario":{"input_tokens":500,"output_tokens":100,"concurrency":4},` +
			`"measured":{"tpot_ms":9},"needs":["engine"],"model_id":"/mine"}],"unstated":["model","gpu","tp","engine"]}]`,
		"runs-answers-1": `{"":{"gpu":"h100-sxm","engine":"sglang","model":"llama-3.1-8b"},"a.json":{"tp":"1"}}`,
	}}, "view=accuracy")
	s.Wants("/mine · set to TP 1", "500 tokens in, 100 out", "Llama 3.1 8B, H100 SXM, TP 1", "SGLang, 4 users", "9.00 ms")
}

func TestABadFitCannotBeApplied(t *testing.T) {
	s := open(t)
	s.Drop(actionFiles, cluster(t, func(c *calc.Calibration) { c.Weights, c.Attention, c.Compute = 15, 15, 15 }))
	s.Click("Use H100 SXM")
	s.Wants("do not fit the deployment as described", "Measured Predicted Calibrated")
	s.Lacks("Apply calibration", "Export")
}

func TestACalibrationSaysWhenWhatIsBeneathItDiffers(t *testing.T) {
	const datasheet = `{"bf16_tflops":900,"bandwidth_gbps":3000,"memory_gib":80}`
	imported := calc.NewCalibration("h100-sxm", "vllm")
	imported.Import = "3-00c0ffee"
	s := visit(t, new(uitest.Host), calc.Scenario{Calibration: imported.String()}.Fragment())
	s.Wants("is not applied: it was made on top of imported kernel timings")
	s.Lacks("are calibrated to")

	custom, _ := new(calc.Calculator).BlankCalibration(calc.Scenario{GPU: datasheet})
	s = visit(t, new(uitest.Host), calc.Scenario{GPU: strings.Replace(datasheet, "3000", "2000", 1), Calibration: custom.String()}.Fragment())
	s.Wants("is not applied: it was made on a custom GPU with other figures")
	s.Click("Switch to those")
	s.Wants("on a custom GPU are calibrated to")
}

func TestAKeptCalibrationIsOfferedButNotApplied(t *testing.T) {
	const stored = `{"version":1,"gpu":"h100-sxm","engine":"vllm","runs":3,"weights":1.2}`
	s := visit(t, &uitest.Host{Storage: map[string]string{storageKey: stored}}, "view=accuracy")
	s.Lacks("calibrated to")
	s.Click("Apply it again")
	s.Wants("calibrated to 3 measured runs", "Reading weights ×1.20")
	s.Click("Remove calibration")
	if s.Click("Forget it"); len(s.Storage) > 0 {
		t.Errorf("storage holds %v", s.Storage)
	}
}

func TestBadCalibrationsAreRefused(t *testing.T) {
	const newer = `{"version":3,"gpu":"h100-sxm","engine":"vllm"}`
	s := visit(t, new(uitest.Host), "view=accuracy&calibration="+url.QueryEscape(newer))
	s.Wants("comes from a newer Ridgepoint")
	s.Click("Remove calibration")
	s.Drop(actionFiles, map[string]string{"<b>.json": newer})
	if s.Wants("<b>.json Format 3 comes from a newer Ridgepoint"); strings.Contains(s.Link(), "calibration") {
		t.Errorf("the link is %s", s.Link())
	}
}
