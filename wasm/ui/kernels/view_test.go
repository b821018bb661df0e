package kernels

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/estimate"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
)

func visit(t *testing.T, host *uitest.Host, link string) *uitest.Screen {
	t.Helper()
	return uitest.Start(t, host, ui.Options{Link: link}, new(estimate.View), new(View))
}

func open(t *testing.T, params string) *uitest.Screen {
	t.Helper()
	return visit(t, new(uitest.Host), "view=kernels"+params)
}

func builtInUs(t *testing.T, shape mfu.Shape) float64 {
	t.Helper()
	point, err := shape.Predict()
	if err != nil {
		t.Fatal(err)
	}
	return point.TimeUs
}

func gemm(m int) mfu.Shape {
	return mfu.Shape{GPU: "h100-sxm", Family: mfu.GEMM, M: m, N: 6144, K: 4096}
}

// slowRows times the view's first shape at twice the built-in table.
func slowRows(t *testing.T) map[string]string {
	t.Helper()
	text := []byte("dtype,m,n,k,latency_us\n")
	for m := 1; m <= 4096; m *= 2 {
		text = fmt.Appendf(text, "bf16,%d,6144,4096,%.2f\n", m, 2*builtInUs(t, gemm(m)))
	}
	return map[string]string{"gemm.csv": string(text)}
}

func imported(t *testing.T, files map[string]string) *uitest.Screen {
	t.Helper()
	s := open(t, "")
	s.Type(actionGPU, "h100-sxm")
	s.Drop(actionFiles, files)
	return s
}

func TestTheViewTimesWhatTheTablesDo(t *testing.T) {
	for params, shape := range map[string]mfu.Shape{
		"":                                   gemm(64),
		"&gpu=b200&dtype=fp8&m=3&cold=true":  {GPU: "b200", Family: mfu.GEMM, DType: "fp8", M: 3, N: 6144, K: 4096, Cold: true},
		"&family=all_reduce&gpus=4":          {GPU: "h100-sxm", Family: mfu.AllReduce, GPUs: 4, Bytes: 1 << 21},
		"&family=moe&expert_gpus=4&tokens=9": {GPU: "h100-sxm", Family: mfu.MoE, Tokens: 9, Hidden: 2048, Inter: 768, Experts: 128, TopK: 8, EP: 4},
		"&family=attention_decode&kv_dtype=fp8&sequences=5&length=300&over=length": {
			GPU: "h100-sxm", Family: mfu.AttentionDecode, KVDType: "fp8", Batch: 5, Length: 300, Heads: 32, KVHeads: 8, HeadDim: 128,
		},
	} {
		if got, want := open(t, params).Metric("latency_us"), builtInUs(t, shape); got != want {
			t.Errorf("%s: %v us, want %v", params, got, want)
		}
	}
}

func TestEveryFamilyDrawsOnEveryGPU(t *testing.T) {
	s := open(t, "")
	for _, chip := range gpu.All() {
		s.Type("gpu", chip.ID)
		for _, id := range mfu.Families() {
			s.Type(familyParam, string(id))
			f, _ := familyOf(id)
			s.Wants(f.label+": ", "Roofline floor")
			s.Lacks("internal error", "NaN")
		}
	}
}

func TestMistakesAreNamedAndCanBeReset(t *testing.T) {
	for params, want := range map[string]string{
		"&m=1.5": "Rows, M must be a whole number", "&family=gem": `did you mean "gemm"`, "&dtype=fp9": `did you mean "fp8"`, "&gpu=h1000": "h1000",
	} {
		s := open(t, params)
		s.Wants("No curve", want)
		s.Click("Reset")
		s.Wants("Roofline floor")
	}
}

func TestEveryMeasuredShapeShowsItsPoints(t *testing.T) {
	s := open(t, "")
	chip, _ := gpu.Lookup("h100-sxm")
	shapes := new(View).shapes(chip)
	for i := range shapes {
		s.Type(actionShape, fmt.Sprint(i))
		s.Wants(": " + shapes[i].name)
		s.Lacks("No measured point")
	}
	if s.Type("gpu", "l40s"); len(shapes) < 5 {
		t.Errorf("only %v are offered", shapes)
	}
	s.Wants("No measured point")
}

func TestSweeps(t *testing.T) {
	s := open(t, "")
	s.Click("Nine sweeps")
	s.Wants("Points 3,062", "Jumps 0", "Import benchmark files")

	s.Type(actionGPU, "h100-sxm")
	s.Drop(actionFiles, map[string]string{"gemm/h100/data.csv": "m,k,n,latency_us,mfu\n8,4096,6144,16,0.013\n64,4096,6144,17,0.096\n256,4096,6144,21,0.31\n"})
	s.Wants("nearest point: 6", "512 / 3")

	s.Click("Decode, batch 32")
	if link := s.Link(); !strings.Contains(link, "sequences=32") || !strings.Contains(link, "over=length") || strings.Contains(link, "sweeps") {
		t.Errorf("the sweep opens %s", link)
	}
}

func TestAnImportAppliesEverywhereUntilItIsRemoved(t *testing.T) {
	before := visit(t, new(uitest.Host), "").Metric("tpot_ms")
	s := open(t, "&gpu=b200")
	s.Drop(actionFiles, slowRows(t))
	s.Wants("Choose the GPU that was measured")
	s.Type(actionGPU, "h100-sxm")
	s.Wants("follow 13 rows", "Your rows", "Without your rows", nearestName)
	if ratio := s.Metric("latency_us") / builtInUs(t, gemm(64)); math.Abs(ratio-2) > 0.06 {
		t.Errorf("the curve is at %v times the built-in one, and the rows at 2", ratio)
	}

	again := visit(t, s.Host, "")
	again.Wants("Kernel times on the H100 SXM follow 13 rows")
	if after := again.Metric("tpot_ms"); after < 1.1*before {
		t.Errorf("a token took %v ms, and takes %v on a later visit", before, after)
	}
	again.Click("Review or remove")
	again.Click("Remove import")
	again.Click("Estimate")
	if again.Lacks("that you imported"); again.Metric("tpot_ms") != before || len(s.Storage) > 0 {
		t.Errorf("%v ms, and storage holds %v", again.Metric("tpot_ms"), s.Storage)
	}
}

func TestFindingsAndRepair(t *testing.T) {
	const wrong, right = "dtype,seq_len,latency_us,mfu\nbf16,4096,221.05,4.201\n", "dtype,seq_len,latency_us,mfu\nbf16,4096,221.05,0.628\n"
	s := imported(t, map[string]string{
		"data/mha/prefill/h100/32-8-128.csv": wrong, "data/mha/prefill/h100/32-32-128.csv": wrong,
		"data/mha/prefill/h20/32-8-128.csv": wrong, "data/README.md": "",
	})
	s.Wants("error data/mha/prefill/h100/32-8-128.csv:2 MFU 4.201 is above 1", "148 TFLOP/s", "Skipped: 1 file of other GPUs", "Attention, prefill: BF16")
	s.Click("Download repaired files")
	data := s.Downloads["repaired.zip"]
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(archive, "data/mha/prefill/h100/32-8-128.csv"); string(got) != right || len(archive.File) != 2 {
		t.Errorf("%d files, with %q (%v)", len(archive.File), got, err)
	}

	s.Send(ui.Event{Action: actionRemove, Arg: "data/mha/prefill/h100/32-32-128.csv"})
	if s.Click("Download repaired files"); string(s.Downloads["32-8-128.csv"]) != right {
		t.Errorf("downloaded %q", s.Downloads)
	}
}

func TestLaterFilesAreAddedAndAFailureKeepsTheImport(t *testing.T) {
	s := imported(t, slowRows(t))
	s.Drop(actionFiles, map[string]string{"more.csv": "dtype,m,n,k,latency_us\nbf16,1,4096,4096,30\n"})
	s.Wants("follow 14 rows")
	s.Drop(actionFiles, map[string]string{"more.csv": "nonsense", "gemm.csv": ""})
	s.Click("Replace it")
	s.Wants("no row can be used", "Your earlier rows still apply", "follow 14 rows")
	visit(t, s.Host, "").Wants("follow 14 rows")
}

func TestTheWrongGPUCanBeCorrected(t *testing.T) {
	s := imported(t, map[string]string{"gemm/h20/data.csv": "m,k,n,latency_us,mfu\n8,4096,6144,16,0.085\n"})
	s.Wants("in a folder named h20")
	s.Type(actionGPU, "h20")
	s.Wants("Kernel times on the H20 follow 1 row")
}

func TestStorageTroubleIsToldAndThePageWorks(t *testing.T) {
	s := visit(t, &uitest.Host{Refusal: errors.New("quota")}, "view=kernels")
	s.Type(actionGPU, "h100-sxm")
	s.Drop(actionFiles, slowRows(t))
	s.Wants("follow 13 rows", "gone after a reload: the browser's storage is full or blocked")

	s = visit(t, &uitest.Host{Storage: map[string]string{storageKey: `{"version":9}`}}, "")
	s.Wants("comes from a newer Ridgepoint", "Per token")
	s.Click("Review or remove")
	if s.Click("Remove import"); len(s.Storage) > 0 {
		t.Errorf("storage holds %v", s.Storage)
	}
}
