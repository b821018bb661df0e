package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

const wrongPeak = "dtype,seq_len,latency_us,mfu\nbf16,4096,221.05,4.201\n"

func prefillFile(t *testing.T) string {
	t.Helper()
	t.Chdir(t.TempDir())
	folder := filepath.Join("bench_data", "mha", "prefill", "h100")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(folder, "32-8-128.csv")
	writeFile(t, path, wrongPeak)
	return path
}

func TestBenchCheck(t *testing.T) {
	prefillFile(t)
	for line, want := range map[string]struct {
		status int
		text   string
	}{
		"bench check --gpu h100-sxm bench_data":               {exitFailed, "h100/32-8-128.csv:2: error: MFU 4.201 is above 1"},
		"bench check bench_data --gpu h100-sxm --format json": {exitFailed, `"line":2,"severity":"warning","message":"the mfu of 1 of its rows implies a peak of 148 TFLOP/s`},
		"bench check --gpu h100-sxm bench_data --format csv":  {exitFailed, "file,line,severity,message"},
		"bench check bench_data":                              {exitUsage, "--gpu"},
		"bench chek --gpu h100-sxm bench_data":                {exitUsage, `did you mean "check"`},
		"bench check --gpu h100-sxm":                          {exitUsage, "a file or folder"},
		"bench check --gpu h100-sxm absent":                   {exitFailed, "absent"},
		"bench repair --gpu h20 bench_data":                   {exitFailed, "a folder named h100"},
	} {
		if got := execute(line, ""); got.status != want.status || !strings.Contains(got.out+got.err, want.text) {
			t.Errorf("%s: got %+v, want %+v", line, got, want)
		}
	}
}

func TestBenchRepairNeverOverwritesABackup(t *testing.T) {
	path := prefillFile(t)
	writeFile(t, path+".bak", "earlier")
	succeed(t, "bench repair --gpu h100-sxm bench_data", "")
	if out := succeed(t, "bench repair --gpu h100-sxm "+path, ""); !strings.Contains(out, "No MFU needs repair") {
		t.Errorf("the second repair said %q", out)
	}
	want := map[string]string{path: strings.Replace(wrongPeak, "4.201", "0.628", 1), path + ".bak": "earlier", path + ".bak.2": wrongPeak}
	names, _ := filepath.Glob(path + "*")
	if len(names) != len(want) {
		t.Errorf("the folder holds %v", names)
	}
	for name, text := range want {
		if got, err := os.ReadFile(name); err != nil || string(got) != text {
			t.Errorf("%s holds %q (%v), want %q", name, got, err, text)
		}
	}
}

// A reader that has gone, as after `| head -1`, ends the program at its next write.
type endingWriter func()

func (w endingWriter) Write([]byte) (int, error) {
	w()
	return 0, io.ErrClosedPipe
}

func TestBenchRepairIsDoneBeforeItPrints(t *testing.T) {
	second := filepath.Join(filepath.Dir(prefillFile(t)), "32-4-128.csv")
	writeFile(t, second, wrongPeak)
	h100, _ := gpu.Lookup("h100-sxm")
	writes := 0
	err := repairBench(endingWriter(func() {
		writes++
		if _, in, err := loadBench(h100, "", "bench_data"); err != nil || in.Summary().Errors > 0 {
			t.Errorf("at write %d the files are not all repaired: %v", writes, err)
		}
	}), h100, "", []string{"bench_data"})
	if err != nil || writes == 0 {
		t.Errorf("%d writes, %v", writes, err)
	}
}

func TestAFailedRepairChangesNothing(t *testing.T) {
	path := prefillFile(t)
	// No backup can have so long a name.
	writeFile(t, filepath.Join(filepath.Dir(path), "32-8-128"+strings.Repeat("x", 242)+".csv"), wrongPeak)
	got := execute("bench repair --gpu h100-sxm bench_data", "")
	names, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*"))
	if text, _ := os.ReadFile(path); got.status != exitFailed || !strings.Contains(got.err, "no file was changed") || string(text) != wrongPeak || len(names) != 2 {
		t.Errorf("got %+v, and the folder holds %v", got, names)
	}
}

func TestBenchTakesADType(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "gemm.csv", "m,n,k,latency_us\n1,4096,4096,30\n")
	if got := execute("bench check --gpu h100 gemm.csv", ""); got.status != exitFailed || !strings.Contains(got.out, "--dtype") {
		t.Errorf("got %+v", got)
	}
	if out := succeed(t, "bench check --gpu h100 --dtype bfloat16 gemm.csv", ""); !strings.Contains(out, "(1 used)") {
		t.Errorf("got %q", out)
	}
}
