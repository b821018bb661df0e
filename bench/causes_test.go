package bench_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/bench"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// A writer says how a script wrote down an H100's GEMMs.
type writer struct {
	ran, stated string  // the precision that was timed, and the dtype column's, if any
	peak        float64 // that divides the mfu column, if any
	perUs       float64 // units of latency in a microsecond
	largest     int     // m
}

func (w writer) file(t *testing.T) bench.File {
	t.Helper()
	text := []byte("m,n,k,latency_us" + map[bool]string{true: ",mfu"}[w.peak > 0] + map[bool]string{true: ",dtype"}[w.stated != ""] + "\n")
	for m := 16; m <= w.largest; m += 16 {
		point, err := mfu.Shape{GPU: "h100-sxm", Family: mfu.GEMM, DType: w.ran, M: m, N: 4096, K: 4096, Prequantized: true, Cold: true}.Predict()
		if err != nil {
			t.Fatal(err)
		}
		text = fmt.Appendf(text, "%d,4096,4096,%.6g", m, point.TimeUs*w.perUs)
		if w.peak > 0 {
			text = fmt.Appendf(text, ",%.4f", point.FLOPs/point.TimeUs/1e6/w.peak)
		}
		text = fmt.Appendln(text, map[bool]string{true: "," + w.stated}[w.stated != ""])
	}
	return file("gemm.csv", string(text))
}

func TestTheCauseComesFirstAndLikeErrorsAreFolded(t *testing.T) {
	for _, c := range []struct {
		writer
		cause         string
		used, repairs int
	}{
		{writer{"bf16", "bfloat16", 148, 1, 4800}, "implies a peak of 148 TFLOP/s", 300, 300},
		{writer{"bf16", "float16", 9.895, 1, 4800}, "in per cent", 300, 300},
		{writer{"bf16", "bf16", 989.5, 1e-3, 4800}, "look like milliseconds", 0, 0},
		{writer{"bf16", "bf16", 0, 1e-6, 4800}, "look like seconds", 0, 0},
		{writer{"fp8_block", "bf16", 989.5, 1, 4800}, "too fast for it, but not for fp8: the dtype is wrong", 0, 0},
		{writer{"fp8_block", "", 989.5, 1, 4800}, "implies a peak of 989.5 TFLOP/s (the bf16 peak of H100 SXM)", 300, 300},
		{writer{"bf16", "", 9.895, 1, 4800}, "in per cent", 300, 300},
		{writer{"bf16", "", 989.5, 1e-3, 4800}, "look like milliseconds", 0, 0},
	} {
		in := load(t, "h100-sxm", c.file(t))
		findings, folded := in.Findings(), 0
		for _, f := range findings {
			folded += f.Count
		}
		s := in.Summary()
		if len(findings) < 2 || len(findings) > 4 || !findings[0].Cause || !strings.Contains(findings[0].Message, c.cause) || folded != s.Errors+s.Warnings {
			t.Errorf("%v: got %s and %v, want %q first", c.writer, s, findings, c.cause)
		}
		if repairs := in.Reports[0].Repairs(); s.Used != c.used || repairs != c.repairs {
			t.Errorf("%v: %d rows are used and %d repaired, want %d and %d", c.writer, s.Used, repairs, c.used, c.repairs)
		}
	}
}

func TestAFoldedFindingNamesItsLines(t *testing.T) {
	const good, bad = "bf16,1,64,64,3\n", "bf16,1,64,64,\n"
	got := load(t, "h100-sxm", file("a.csv", gemmHeader+bad+bad+bad+good+bad+"bf16,x,64,64,3")).Findings()
	want := `[a.csv:2: error: latency_us is missing; likewise 3 more rows, on lines 3-4, 6 a.csv:7: error: m is "x", which is no usable number]`
	if fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}

func TestAMissingDTypeIsToldFromTheRowsOrAskedFor(t *testing.T) {
	for _, c := range []struct {
		writer
		answer string
		want   gpu.Precision
	}{
		{writer{"bf16", "", 989.5, 1, 4800}, "", gpu.BF16},
		{writer{"bf16", "", 989.5, 1, 64}, "fp8_block", gpu.BF16}, // as release 0.1.0 stored it
		{writer{"fp8_block", "", 1979, 1, 64}, "", gpu.FP8Block},
		{writer{"fp8_block", "", 0, 1, 4800}, "", gpu.FP8Block},
		{writer{"bf16", "", 0, 1, 4800}, "", ""},
		{writer{"bf16", "", 700, 1, 4800}, "", ""},
		{writer{"bf16", "", 0, 1, 4800}, "bf16", gpu.BF16},
	} {
		f := c.file(t)
		f.DType = c.answer
		report := load(t, "h100-sxm", f).Reports[0]
		if c.want == "" {
			if !report.NeedsDType || report.Errors != 1 || len(report.Rows) > 0 {
				t.Errorf("%v was not asked about: %v", c.writer, report.Findings)
			}
			continue
		}
		if len(report.Findings) > 0 || report.Repairs() > 0 || report.Rows[0].Op.DType != c.want || !strings.Contains(report.Notes[0], "taken as "+string(c.want)) {
			t.Errorf("%v: got %v, %v and %d repairs; want %s", c.writer, report.Notes, report.Findings, report.Repairs(), c.want)
		}
	}
}

func TestEveryRowLeftOutHasAReason(t *testing.T) {
	for text, want := range map[string]string{
		"dtype,m,n,k,latency_us,flag\nbf16,1,4096,4096,7,\nbf16,2,64,64,3,hot\nbf16,3,64,64,3,hot":                   "[1 row left out: ran from the L2 cache, as a model's layers do not 2 rows left out: flagged hot]",
		"phase,kernel,batch,seq_len,k_heads,v_heads,head_k_dim,head_v_dim,latency_us\ndecode,conv1d,2,1,4,8,64,32,2": "[1 row left out: no row times the other kernel of its case]",
	} {
		in := load(t, "h100-sxm", file("a.csv", text))
		if _, err := in.Tables(nil); fmt.Sprint(in.Reports[0].Notes) != want || in.Summary().Used > 0 || !strings.Contains(fmt.Sprint(err), "left out") {
			t.Errorf("got %v and %v, want %s", in.Reports[0].Notes, err, want)
		}
	}
}

func TestRepairKeepsAFilePacked(t *testing.T) {
	files := []bench.File{{Name: "32-8-128.csv.gz", Data: packed("seq_len,latency_us,mfu\n4096,221.05,4.201\n")}}
	repaired, err := load(t, "h100-sxm", files...).Repair(files)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(bytes.NewReader(repaired[0].Data))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := io.ReadAll(reader); err != nil || string(text) != "seq_len,latency_us,mfu\n4096,221.05,0.628\n" {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestNoPeakIsNamedForAnMFUThatFollowsNone(t *testing.T) {
	in := load(t, "h100-sxm", file("a.csv", "dtype,m,n,k,latency_us,mfu\nbf16,1,4096,4096,30,0.9\nbf16,64,4096,4096,30,0.9\nbf16,256,4096,4096,30,0.9"))
	if got := in.Findings(); len(got) != 1 || !strings.Contains(got[0].Message, "by any one peak") {
		t.Errorf("got %v", got)
	}
}
