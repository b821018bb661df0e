package study

import (
	"os"
	"testing"

	"github.com/ridgepoint/ridgepoint/bench"
	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/refdata"
)

// Those samples time eager calls and bare products, which a serving step does not run as such.
func TestImportingInferSimSamplesKeepsTheServingError(t *testing.T) {
	h100, _ := gpu.Lookup("h100-sxm")
	files, err := bench.ReadFS(os.DirFS(refdata.Path(t, "measurements", "kernels", "infersim-format")), ".")
	if err != nil {
		t.Fatal(err)
	}
	in, err := bench.Load(h100, files, nil)
	if err != nil {
		t.Fatal(err)
	}
	tables, err := in.Tables(nil)
	if err != nil {
		t.Fatal(err)
	}
	runs := publishedRuns(t)
	predict := func(c *calc.Calculator) (outcomes []Outcome) {
		for _, run := range runs {
			if run.Scenario.GPU == h100.ID && !isExtended(run) {
				result, err := c.Predict(run.Scenario)
				outcomes = append(outcomes, Outcome{Run: run, Result: result, Err: err})
			}
		}
		return outcomes
	}
	builtIn, imported := predict(new(calc.Calculator)), predict(&calc.Calculator{Tables: tables.Among})
	if builtIn[0].Result.E2EMs == imported[0].Result.E2EMs {
		t.Error("the import changed nothing")
	}
	for figure := range calibrate.FigureCount {
		before, after := score(builtIn, figure), score(imported, figure)
		t.Logf("%s: median %v%% to %v%%, mean %v%% to %v%%", before.Figure, before.Median, after.Median, before.Mean, after.Mean)
		if after.Median > before.Median+1 || after.Mean > before.Mean+1 {
			t.Errorf("%s is over a point worse", before.Figure)
		}
	}
}
