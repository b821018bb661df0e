package calc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
)

func TestTheResultSaysWhatStandsBehindItsGPU(t *testing.T) {
	const taken, secondHand, borrowed = "is taken as", "second hand", "were not timed"
	for name, want := range map[string]string{
		"H100-SXM": "", "A100 40GB": `"A100 40GB" is taken as the A100 SXM 40GB (a100-sxm-40gb)`, "b300": secondHand, "mi300x": borrowed,
	} {
		result, err := new(calc.Calculator).Predict(calc.Scenario{GPU: name})
		said := fmt.Sprint(result.Notes, result.Warnings)
		if err != nil || !strings.Contains(said, want) || result.USDPerHour == 0 {
			t.Errorf("%s: got %s at $%g, %v; want %q", name, said, result.USDPerHour, err, want)
		}
		for _, other := range []string{taken, secondHand, borrowed} {
			if strings.Contains(said, other) && !strings.Contains(want, other) {
				t.Errorf("%s: got %s", name, said)
			}
		}
	}
}
