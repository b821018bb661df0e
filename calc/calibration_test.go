package calc

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// importing is a calculator with one matrix product timed on the default GPU.
func importing(t *testing.T, timeUs float64) *Calculator {
	t.Helper()
	g, _ := gpu.Lookup("h100-sxm")
	call := mfu.Call{Op: mfu.Op{Family: mfu.GEMM, DType: gpu.BF16, N: 4096, K: 4096}, Size: 64}
	tables, err := mfu.For(g).Correct([]mfu.Sample{{Call: call, TimeUs: timeUs}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return &Calculator{Tables: tables.Among}
}

func TestACalibrationAppliesOnlyOnWhatItWasMadeOn(t *testing.T) {
	const custom = `{"bf16_tflops":900,"bandwidth_gbps":3000,"memory_gib":80}`
	plain := new(Calculator)
	for name, test := range map[string]struct {
		made, used     *Calculator
		madeOn, usedOn string
		want           error
	}{
		"the same import":      {made: importing(t, 20), used: importing(t, 20)},
		"without its import":   {made: importing(t, 20), used: plain, want: ErrImportAbsent},
		"with another import":  {made: importing(t, 20), used: importing(t, 25), want: ErrImportAbsent},
		"before an import":     {made: plain, used: importing(t, 20), want: ErrImportAdded},
		"another GPU's import": {plain, importing(t, 20), "b200", "b200", nil},
		"a renamed GPU":        {plain, plain, custom, `{"name":"Mine",` + custom[1:], nil},
		"another custom GPU":   {plain, plain, custom, strings.Replace(custom, "3000", "2000", 1), ErrOtherDatasheet},
		"another GPU":          {plain, plain, "b200", "l40s", ErrOtherCluster},
	} {
		c, err := test.made.BlankCalibration(Scenario{GPU: test.madeOn})
		s := Scenario{GPU: test.usedOn, Calibration: c.String()}
		r, _ := test.used.Predict(s)
		warned := slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, "not applied") })
		if got := test.used.Mismatch(c, s); err != nil || !errors.Is(got, test.want) || r.Calibrated != (test.want == nil) || warned == r.Calibrated {
			t.Errorf("%s: %v, %v; calibrated %v with warnings %q", name, err, got, r.Calibrated, r.Warnings)
		}
	}
}

func TestEveryFormatOfCalibrationOpensWhole(t *testing.T) {
	const factors = `"gpu":"h100-sxm","engine":"vllm","runs":3,"weights":1.08,"compute":1.02,"attention":1,"network":1.1,"step":1.4,"sequence":2.1,"launch":1,"front_end":1.3`
	const first, second = `{"version":1,` + factors + `}`, `{"version":2,` + factors + `,"import":"1-41a00000","ranges":{"tpot_ms":0.5},"kinds":"32x4096-bf16"}`
	var results []Result
	for _, stored := range []string{first, second} {
		c, err := ParseCalibration(stored)
		r, _ := importing(t, 20).Predict(Scenario{Calibration: stored})
		if err != nil || c.String() != stored || !r.Calibrated {
			t.Fatalf("%s opens as %s, calibrated %v: %v", stored, c, r.Calibrated, err)
		}
		results = append(results, r)
	}
	a, b := results[0], results[1]
	if a.TPOTMs != b.TPOTMs || a.E2EHighMs != b.E2EHighMs || b.TPOTHighMs-b.TPOTLowMs > 0.6*(a.TPOTHighMs-a.TPOTLowMs) {
		t.Errorf("only the range of a token should differ:\n%+v\n%+v", a, b)
	}
}
