package bench_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/ridgepoint/ridgepoint/bench"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

func Example() {
	h100, _ := gpu.Lookup("h100-sxm")
	files := []bench.File{{Name: "32-8-128.csv", Data: []byte("dtype,seq_len,latency_us,mfu\nbf16,4096,221.05,4.201\n")}}
	in, err := bench.Load(h100, files, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range in.Findings() {
		fmt.Println(finding)
	}
	repaired, err := in.Repair(files)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", repaired[0].Data)
	// Output:
	// 32-8-128.csv:2: warning: the mfu of 1 of its rows implies a peak of 148 TFLOP/s (the bf16 peak of H20), not the 989.5 TFLOP/s of this kernel on H100 SXM; repair recomputes it
	// 32-8-128.csv:2: error: MFU 4.201 is above 1; the latency gives 0.628
	// dtype,seq_len,latency_us,mfu
	// bf16,4096,221.05,0.628
}

func lookup(tb testing.TB, id string) gpu.GPU {
	tb.Helper()
	g, err := gpu.Lookup(id)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

func file(name, text string) bench.File { return bench.File{Name: name, Data: []byte(text)} }

func load(tb testing.TB, id string, files ...bench.File) *bench.Import {
	tb.Helper()
	in, err := bench.Load(lookup(tb, id), files, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return in
}

const (
	gemmHeader   = "dtype,m,n,k,latency_us\n"
	decodeHeader = "dtype,kv_dtype,batch_size,kv_len,latency_us,mfu\n"
)

func TestFindings(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       string // the only finding, or none
		used       int
	}{
		{"a.csv", gemmHeader + "bf16,1,4096,4096,15", "", 1},
		{"a.csv", gemmHeader + "bf16,8192,8192,8192,700", "a.csv:2: error: 700 us beats the hardware: it needs 1571 TFLOP/s, and the bf16 peak", 0},
		{"a.csv", gemmHeader + "fp8,8192,8192,8192,700", "", 1},
		{"a.csv", gemmHeader + "bf16,1,16384,16384,100", "and the memory of H100 SXM gives 3350", 0},
		{"a.csv", gemmHeader + "bf16,1,4096,4096,7", "", 0}, // from L2
		{"a.csv", gemmHeader + "bf16,1,64,64,", "a.csv:2: error: latency_us is missing", 0},
		{"a.csv", gemmHeader + "bf16,1,64,64,0", "error: latency_us is 0, and must be positive", 0},
		{"a.csv", gemmHeader + "bf16,1,64,64,NaN", "no usable number", 0},
		{"a.csv", gemmHeader + "bf16,-1,64,64,3", "m is -1", 0},
		{"a.csv", gemmHeader + "bf16,1.5,64,64,3", "whole number", 0},
		{"a.csv", gemmHeader + "bf17,1,64,64,3", `did you mean "bf16"`, 0},
		{"a.csv", gemmHeader + "bf16,1,64,64,3\n\nbf16,1,64,64,3.1", "a.csv:4: warning: duplicate of line 2", 2},
		{"a.csv", gemmHeader + "bf16,1,64,64,3\nbf16,2,64,64,9\nbf16,4,64,64,3", "a.csv:3: warning: outlier", 2},
		{"a.csv", gemmHeader, "no rows", 0},
		{"a.csv", "m,n,k,latency_us\n1,64,64,3", "the column dtype is missing", 0},
		{"a.csv", "dtype,m,n,k,latency_ms\nbf16,1,64,64,3", "the column latency_us is missing", 0},
		{"a.csv", "m,k,n,latency_us,mfu\n4096,4096,4096,100,0.694", "", 1},
		{"a.csv", "dtype,m,k,n,latency_us,mfu\nfp8,4096,4096,4096,200,0.694", "warning: the mfu of 1 of its rows implies a peak of 989.5 TFLOP/s (the bf16 peak of H100 SXM), not the 1979", 1},
		{"gemm/h100/a.csv", "m,k,n,latency_us,mfu\n4096,4096,4096,200,", "error: mfu is", 1},
		{"32-8-128.csv", decodeHeader + "bf16,bf16,1,64,22,0.0", "", 1},
		{"32-8-128.csv", decodeHeader + "bf16,bf16,1,64,44,0.0\nbf16,bf16,1,128,22,0.0", "32-8-128.csv:2: warning: warm-up outlier", 1},
		{"32-8-128.csv", "bf16,bf16,1,64,22,0.0", "no header row", 0},
		{"decode.csv", decodeHeader + "bf16,bf16,1,64,22,0.0", "the file's name must be heads-kv_heads-head_dim", 0},
		{"grouped_gemm/decode/h100/data.csv", "num_experts,up_mfu\n8,0.1", "warning: skipped", 0},
	} {
		in := load(t, "h100-sxm", file(c.name, c.text))
		findings := in.Findings()
		if len(findings) != min(len(c.want), 1) || !strings.Contains(fmt.Sprint(findings), c.want) || in.Summary().Used != c.used {
			t.Errorf("%q: got %v and %s; want %q and %d used", c.text, findings, in.Summary(), c.want, c.used)
		}
	}
}

func TestEveryKindBecomesItsCall(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       mfu.Sample
	}{
		{
			"mha/decode/h100/28-4-128-tp4.csv", decodeHeader + "bf16,fp8,2,512,90,0",
			mfu.Sample{Call: mfu.Call{Op: mfu.Op{Family: mfu.AttentionDecode, DType: gpu.BF16, KVDType: gpu.FP8, Heads: 7, KVHeads: 1, HeadDim: 128, Warm: true}, Size: 2, Length: 512}, TimeUs: 90},
		},
		{
			"mla/prefill/h100/16-128-64.csv", "dtype,seq_len,latency_us\nbf16,512,90",
			mfu.Sample{Call: mfu.Call{Op: mfu.Op{Family: mfu.MLAPrefill, DType: gpu.BF16, Heads: 16, KVHeads: 128, HeadDim: 192, ValueDim: 128, Warm: true}, Size: 1, Length: 512}, TimeUs: 90},
		},
		{
			"gemm/h100/data.csv", "m,k,n,latency_us,mfu\n8,128,256,5,0",
			mfu.Sample{Call: mfu.Call{Op: mfu.Op{Family: mfu.GEMM, DType: gpu.FP8Block, N: 256, K: 128, Prequantized: true}, Size: 8}, TimeUs: 5},
		},
		{
			"x.csv", "dtype,tokens,hidden,inter,experts,topk,tp,ep,distribution,latency_us\nint4_wo,4,1024,512,16,2,4,2,balanced,50",
			mfu.Sample{Call: mfu.Call{Op: mfu.Op{Family: mfu.MoE, DType: gpu.INT4, Compute: gpu.BF16, Hidden: 1024, Inter: 128, Experts: 16, TopK: 2, EP: 2, Balanced: true, Warm: true}, Size: 4}, TimeUs: 50},
		},
		{
			"x.csv", "phase,kernel,batch,seq_len,k_heads,v_heads,head_k_dim,head_v_dim,latency_us\ndecode,conv1d,2,1,4,8,64,32,2\ndecode,delta_rule,2,1,4,8,64,32,5",
			mfu.Sample{Call: mfu.Call{Op: mfu.Op{Family: mfu.GDNDecode, DType: gpu.BF16, Heads: 8, KVHeads: 4, HeadDim: 64, ValueDim: 32, Warm: true}, Size: 2}, TimeUs: 7},
		},
		{
			"x.csv", "op,implementation,gpus,bytes,latency_us\nall_reduce,vllm_graph,4,1024,6\nall_reduce,nccl,4,1024,12",
			mfu.Sample{Call: mfu.Call{Op: mfu.Op{Family: mfu.AllReduce, DType: gpu.BF16, GPUs: 4, Warm: true}, Size: 1024}, TimeUs: 6},
		},
		{
			"x.csv", "dtype,tokens,hidden,inter,experts,slots,topk,ep,latency_us\nfp8,4,1024,512,16,16,2,2,50",
			mfu.Sample{Call: mfu.Call{Op: mfu.Op{Family: mfu.WideMoE, DType: gpu.FP8, Hidden: 1024, Inter: 512, Experts: 16, TopK: 2, EP: 2, Warm: true}, Size: 4}, TimeUs: 50},
		},
		{
			"x.csv", "op,implementation,nodes,gpus,bytes,latency_us\nsend_recv,nccl,2,2,1024,20",
			mfu.Sample{Call: mfu.Call{Op: mfu.Op{Family: mfu.Send, DType: gpu.BF16, GPUs: 2, Network: true, Warm: true}, Size: 1024}, TimeUs: 20},
		},
		{
			"x.csv", "op,implementation,dtype,gpus,tokens,hidden,experts,topk,latency_us\nprepare,two_sided,fp8,4,8,1024,16,2,6\ndispatch,two_sided,fp8,4,8,1024,16,2,9",
			mfu.Sample{Call: mfu.Call{Op: mfu.Op{Family: mfu.Dispatch, Backend: mfu.TwoSided, DType: gpu.FP8, GPUs: 4, Hidden: 1024, Experts: 16, TopK: 2, Warm: true}, Size: 8}, TimeUs: 15},
		},
		{
			"x.csv", "dtype,kv_dtype,batch,kv_len,heads,kv_heads,head_dim,latency_us\ntorch.float16,bfloat16,1,64,8,2,64,9",
			mfu.Sample{Call: mfu.Call{Op: mfu.Op{Family: mfu.AttentionDecode, DType: gpu.BF16, KVDType: gpu.BF16, Heads: 8, KVHeads: 2, HeadDim: 64, Warm: true}, Size: 1, Length: 64}, TimeUs: 9},
		},
	} {
		in := load(t, "h100-sxm", file(c.name, c.text))
		got := in.Samples()
		for i := range got {
			got[i].Source = ""
		}
		if !slices.Equal(got, []mfu.Sample{c.want}) {
			t.Errorf("%s:\n got %+v %v\nwant %+v", c.text, got, in.Findings(), c.want)
		}
	}
}

func TestTheGPUSelectsItsFolder(t *testing.T) {
	text := []byte(gemmHeader + "bf16,1,64,64,3")
	files, err := bench.ReadFS(fstest.MapFS{
		"gemm/h100/data.csv": {Data: text}, "gemm/h20/data.csv": {Data: text}, "gemm/a800/data.csv": {Data: text},
		"gemm/h20/data.csv.bak": {}, "gemm/h20/._data.csv": {}, ".git/x.csv": {}, "README.md": {},
	}, ".")
	if err != nil || len(files) != 3 {
		t.Fatalf("got %d files, %v", len(files), err)
	}
	if in := load(t, "h20", files...); in.Summary().Skipped != 2 || in.Reports[0].Name != "gemm/h20/data.csv" {
		t.Errorf("got %+v", in)
	}
	if _, err := bench.Load(lookup(t, "h200-sxm"), files, nil); err == nil || !strings.Contains(err.Error(), "a800, h100, h20") {
		t.Errorf("got %v", err)
	}
	if in := load(t, "h100-sxm", bench.File{Name: "dgx/a.csv", Data: text}); in.Summary().Warnings > 0 {
		t.Errorf("a server's name was taken for a GPU's: %v", in.Findings())
	}
	if _, err := load(t, "b200", files[1]).Tables(nil); err == nil || !strings.Contains(err.Error(), "named h100") {
		t.Errorf("an H100's rows corrected a B200: %v", err)
	}
}

// The files in testdata/collect are the output of the collector's CPU mode.
func TestCollectorOutput(t *testing.T) {
	files, err := bench.ReadFS(os.DirFS("testdata"), "collect")
	if err != nil {
		t.Fatal(err)
	}
	if s := load(t, "h100-sxm", files...).Summary(); s != (bench.Summary{Files: 9, Rows: 31}) {
		t.Errorf("a CPU's rows: %s", s)
	}
	for i := range files {
		files[i].Data = bytes.ReplaceAll(files[i].Data, []byte(",cpu,"), []byte(",,"))
	}
	families := map[mfu.Family]bool{}
	for _, s := range load(t, "h100-sxm", files...).Samples() {
		if families[s.Op.Family] = true; s.Op.Warm || s.AtMost || s.Op.Prequantized != (s.Op.Family == mfu.GEMM) {
			t.Errorf("timed in another way than the collector's: %+v", s)
		}
	}
	if len(families) != 3 {
		t.Errorf("got samples of %v", families)
	}
}

func packed(text string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.Bytes()
}

func TestLimitsAndProgress(t *testing.T) {
	g := lookup(t, "h100-sxm")
	for name, data := range map[string][]byte{
		"rows":  []byte(gemmHeader + strings.Repeat("x\n", bench.MaxRows+1)),
		"bytes": packed(strings.Repeat("x", bench.MaxBytes+1)),
	} {
		if _, err := bench.Load(g, []bench.File{{Name: "a.csv", Data: data}}, nil); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("too many %s: got %v", name, err)
		}
	}

	files := []bench.File{{Name: "a.csv.gz", Data: packed(manyRows(5000))}}
	var shares []float64
	in, err := bench.Load(g, files, func(done float64) error {
		shares = append(shares, done)
		return nil
	})
	if err != nil || in.Summary().Rows != 5000 || len(shares) < 5 || !slices.IsSorted(shares) || shares[len(shares)-1] > 1 {
		t.Errorf("got progress %v, %v", shares, err)
	}
	stop := errors.New("stop")
	if _, err := bench.Load(g, files, func(float64) error { return stop }); !errors.Is(err, stop) {
		t.Errorf("progress did not stop the load: %v", err)
	}
}

func TestALongFileKeepsItsLineNumbers(t *testing.T) {
	text := manyRows(5000) + "\nbf16,1,64,64,0\nbf16,1,256,512,4"
	for _, text := range []string{text, strings.ReplaceAll(text, ",", "\t")} {
		got := fmt.Sprint(load(t, "h100-sxm", file("a.csv", text)).Findings())
		if want := "[a.csv:5003: error: latency_us is 0, and must be positive a.csv:5004: warning: duplicate of line 2; both are used]"; got != want {
			t.Errorf("got %s", got)
		}
	}
}

// manyRows is a GEMM file of a GPU at 500 TFLOP/s and 2,000 GB/s.
func manyRows(count int) string {
	var text strings.Builder
	text.WriteString(gemmHeader)
	for i := range count {
		m, n, k := 1+i%100*40, 256*(1+i/100%40), 512*(1+i/4000)
		fmt.Fprintf(&text, "bf16,%d,%d,%d,%.2f\n", m, n, k, 4+float64(n*k)/1e6+float64(m*n*k)/2.5e8+float64(m*(n+k))/1e6)
	}
	return text.String()
}

func BenchmarkImport100000Rows(b *testing.B) {
	rows := file("a.csv", manyRows(100_000))
	for b.Loop() {
		if _, err := load(b, "h100-sxm", rows).Tables(nil); err != nil {
			b.Fatal(err)
		}
	}
}

func TestRepairChangesOnlyTheMFU(t *testing.T) {
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for _, c := range [][2]string{
		{"\ufeffRun 3\r\n\r\nseq_len, MFU ,latency_us,note\r\n4096, 4.201 ,221.05,caf\xe9\r\n64,0.0,400,\"a,\r\nb\"", "\ufeffRun 3\r\n\r\nseq_len, MFU ,latency_us,note\r\n4096, 0.628 ,221.05,caf\xe9\r\n64,0.0,400,\"a,\r\nb\""},
		{"seq_len;latency_us;mfu\r4096;221,05;4,201\r", "seq_len;latency_us;mfu\r4096;221,05;0,628\r"},
		{`"seq_len","latency_us","mfu"` + "\n" + `"4096","221.05","4.20100"`, `"seq_len","latency_us","mfu"` + "\n" + `"4096","221.05","0.62835"`},
		{"seq_len,latency_us,mfu\n4096,221.05,\n4096,221.05,\"\"", "seq_len,latency_us,mfu\n4096,221.05,0.628\n4096,221.05,\"0.628\""},
		{utf16("seq_len\tlatency_us\tmfu\n4096\t221.05\t4.201\n"), utf16("seq_len\tlatency_us\tmfu\n4096\t221.05\t0.628\n")},
	} {
		files := []bench.File{file("32-8-128.csv", c[0])}
		repaired, err := load(t, "h100-sxm", files...).Repair(files)
		if err != nil || len(repaired) != 1 || string(repaired[0].Data) != c[1] {
			t.Errorf("%q: got %v, %v", c[0], repaired, err)
		}
	}
}

func FuzzLoadAndRepair(f *testing.F) {
	f.Add("32-8-128.csv", decodeHeader+"bf16,bf16,64,4096,400,2\n")
	f.Add("a.csv", "m;k;n;latency_us;mfu\r\n4096;4096;4096;200,5;\"9\"\r\n")
	f.Add("a.csv", "dtype,tokens,hidden,inter,experts,topk,tp,latency_us\nfp8,4,1024,512,16,2,4,50")
	g := lookup(f, "h100-sxm")
	f.Fuzz(func(t *testing.T, name, text string) {
		files := []bench.File{file(name, text)}
		in, err := bench.Load(g, files, nil)
		if err != nil {
			return
		}
		if _, err := mfu.GroupSamples(g, in.Samples()); err != nil {
			t.Errorf("a used row cannot be fitted: %v", err)
		}
		repaired, _ := in.Repair(files)
		for _, r := range repaired {
			if again := load(t, g.ID, r.File); again.Summary().Rows < in.Summary().Rows {
				t.Errorf("the repair lost rows: %q", r.Data)
			}
		}
	})
}
