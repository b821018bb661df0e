package bench_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/ridgepoint/ridgepoint/bench"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

func TestOurOwnFilesPassTheCheck(t *testing.T) {
	files, err := bench.ReadFS(os.DirFS("../embed_data/collected"), ".")
	if err != nil {
		t.Fatal(err)
	}
	in := load(t, "h100-sxm", files...)
	if s := in.Summary(); s.Errors > 0 || s.Used != len(bench.Collected(in.GPU)) || s.Used == 0 {
		t.Errorf("got %s: %v", s, in.Findings())
	}
	if len(bench.Collected(lookup(t, "h100-pcie"))) > 0 {
		t.Error("another GPU has the H100 SXM's rows")
	}
}

// No fit has seen these rows. Only BF16 products run the same library as the tables' do.
func TestTheTablesPredictOurOwnH100(t *testing.T) {
	h100 := lookup(t, "h100-sxm")
	ratios, misses := map[string][]float64{}, map[string][]float64{}
	for _, s := range bench.Collected(h100) {
		curve, err := mfu.For(h100).Curve(s.Op)
		if err != nil {
			t.Fatal(err)
		}
		name, ratio := fmt.Sprint(s.Op.Family, " ", s.Op.DType), s.TimeUs/curve.TimeUs(s.Size, s.Length)
		ratios[name], misses[name] = append(ratios[name], ratio), append(misses[name], 100*math.Abs(1/ratio-1))
	}
	quantile := func(values []float64, share float64) float64 {
		return slices.Sorted(slices.Values(values))[int(share*float64(len(values)))]
	}
	for _, name := range []string{"gemm bf16", "gemm fp8", "attention_decode bf16", "attention_prefill bf16"} {
		ratio, median, p90 := quantile(ratios[name], 0.5), quantile(misses[name], 0.5), quantile(misses[name], 0.9)
		t.Logf("%s: %d rows, measured over predicted %.2f, error %.1f / %.1f%%", name, len(ratios[name]), ratio, median, p90)
		if name == "gemm bf16" && (math.Abs(ratio-1) > 0.02 || median > 4 || p90 > 12) {
			t.Errorf("%s is off", name)
		}
	}
}
