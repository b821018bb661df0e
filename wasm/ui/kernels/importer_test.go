package kernels

import (
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
)

const oneRow = "dtype,m,n,k,latency_us\nbf16,1,4096,4096,30\n"

func removeFile(s *uitest.Screen, name string) { s.Send(ui.Event{Action: actionRemove, Arg: name}) }

func TestRemovingABadFileKeepsTheGoodImport(t *testing.T) {
	for _, name := range []string{"bad.csv", "gemm.csv"} {
		s := imported(t, slowRows(t))
		if s.Drop(actionFiles, map[string]string{name: "nonsense"}); name == "gemm.csv" {
			s.Click("Replace it")
		}
		s.Wants("no header row")
		removeFile(s, name)
		s.Wants("follow 13 rows")
		s.Lacks("no header row", "failed")
		visit(t, s.Host, "").Wants("follow 13 rows")
	}
}

func TestBadFilesAreRemovedOneByOne(t *testing.T) {
	s := imported(t, map[string]string{"a.csv": "nonsense", "b.csv": "nonsense"})
	removeFile(s, "a.csv")
	s.Wants("b.csv")
	s.Lacks("a.csv")
	removeFile(s, "b.csv")
	s.Lacks("b.csv", "failed")
}

func TestRemovingTheLastGoodFileEndsTheImport(t *testing.T) {
	s := imported(t, map[string]string{"good.csv": oneRow, "bad.csv": "nonsense"})
	removeFile(s, "good.csv")
	s.Wants("the import is removed")
	if s.Lacks("that you imported"); len(s.Storage) > 0 {
		t.Errorf("storage holds %v", s.Storage)
	}
}

func TestAFileOfTheSameNameIsAskedAbout(t *testing.T) {
	for answer, want := range map[string]string{"Replace it": "follow 1 row ", "Keep both": "follow 14 rows", "Cancel": "follow 13 rows"} {
		s := imported(t, slowRows(t))
		s.Drop(actionFiles, slowRows(t))
		s.Lacks("another file named")
		s.Drop(actionFiles, map[string]string{"gemm.csv": oneRow})
		s.Wants("another file named gemm.csv", "follow 13 rows")
		s.Click(answer)
		s.Lacks("another file named")
		visit(t, s.Host, "").Wants(want)
	}
}

func TestASecondTabKeepsTheFirstOnesImport(t *testing.T) {
	tabs := func(secondGPU string) (first, second *uitest.Screen) {
		storage := map[string]string{}
		first, second = visit(t, &uitest.Host{Storage: storage}, "view=kernels"), visit(t, &uitest.Host{Storage: storage}, "view=kernels")
		first.Type(actionGPU, "h100-sxm")
		first.Drop(actionFiles, slowRows(t))
		second.Type(actionGPU, secondGPU)
		second.Drop(actionFiles, map[string]string{"more.csv": oneRow})
		return first, second
	}
	first, second := tabs("h100-sxm")
	second.Wants("follow 14 rows")
	first.Click("Remove import")
	first.Wants("Another tab has changed your import", "follow 14 rows")
	visit(t, first.Host, "").Wants("follow 14 rows")

	_, second = tabs("b200")
	second.Wants("Another import is saved")
	visit(t, &uitest.Host{Storage: second.Storage}, "").Wants("H100 SXM follow 13 rows")
	second.Click("Replace it")
	visit(t, second.Host, "").Wants("B200 follow 1 row")
}

func TestAMissingDTypeIsAskedForAndKept(t *testing.T) {
	untyped := strings.NewReplacer("dtype,", "", "bf16,", "").Replace(slowRows(t)["gemm.csv"])
	s := imported(t, map[string]string{"gemm.csv": untyped})
	s.Wants("gemm.csv has no dtype column")
	s.Lacks("that you imported")
	s.Send(ui.Event{Action: actionDType, Arg: "bf16"})
	s.Wants("follow 13 rows", "taken as bf16")
	visit(t, s.Host, "view=kernels").Wants("follow 13 rows", "taken as bf16")
}

func TestSourcesStandBesideTheCurve(t *testing.T) {
	open(t, "").Wants("The curve is fitted to: NVIDIA's AIConfigurator (vLLM 0.24.0).", "The dots are from:")
	open(t, "&gpu=mi325x&dtype=fp8_block").Wants("fitted to: AMD's AITER on the MI300X.")
	imported(t, slowRows(t)).Wants("; your rows.", "gemm.csv")
}

func TestOurOwnMeasurementsAreDrawn(t *testing.T) {
	open(t, "&cold=true").Wants("Ridgepoint's collector", "Published "+ours)
	open(t, "&gpu=h200-sxm").Lacks("Ridgepoint's collector", ours)
}
