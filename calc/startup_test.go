package calc_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/internal/refdata"
)

func readReference(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(refdata.Path(t, path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestUsersStartUpReports(t *testing.T) {
	checked := 0
	for line := range bytes.Lines(readReference(t, "reports", "cases.jsonl")) {
		var report struct {
			ID, Verb  string
			Scenario  calc.Scenario
			Want      map[string]any
			Tolerance float64
		}
		if err := json.Unmarshal(line, &report); err != nil {
			t.Fatal(err)
		}
		if report.Verb != "predict" {
			continue
		}
		checked++
		if s := &report.Scenario; strings.HasSuffix(s.Model, ".json") {
			s.Model = string(readReference(t, "reports", "configs", s.Model))
		}
		r, err := calc.Predict(report.Scenario)
		if fails := report.Want["error"] == true; fails != (err != nil) {
			t.Errorf("%s: want an error: %t, got %v", report.ID, fails, err)
			continue
		}
		for name, want := range report.Want {
			if want, ok := want.(float64); ok {
				metric, _ := calc.LookupMetric(name)
				t.Logf("%s: %s %+.1f%%", report.ID, name, 100*(metric.Of(&r)/want-1))
				if math.Abs(metric.Of(&r)/want-1) > report.Tolerance {
					t.Errorf("%s: %s is %g, want %g", report.ID, name, metric.Of(&r), want)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no report was read")
	}
}

func TestEveryMeasuredRunStarts(t *testing.T) {
	c := new(calc.Calculator)
	for _, name := range []string{"cases.csv", "extended.csv"} {
		var file calibrate.File
		if err := file.Read(name, readReference(t, "measurements", "serving", name)); err != nil || len(file.Runs) == 0 {
			t.Fatal(name, err)
		}
		for _, run := range file.Runs {
			if _, err := c.GPU(run.Scenario); err != nil {
				continue // The GPU is not listed.
			}
			if _, err := c.Pools(run.Scenario); err != nil {
				t.Errorf("%s: %v", run.Scenario.Fragment(), err)
			}
		}
	}
}
