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
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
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

func TestSGLangsReportedCapacity(t *testing.T) {
	for file, s := range map[string]calc.Scenario{
		"qwen3.5-27b-tp8.jsonl":       {Model: "qwen3.5-27b"},
		"qwen3.5-122b-tp4.jsonl":      {Model: "qwen3.5-122b-a10b"},
		"gpt-oss-120b-bf16-tp4.jsonl": {Model: "gpt-oss-120b", Weights: "bf16", MaxSeqs: 4096},
	} {
		var run struct {
			Server struct {
				Version string  `json:"version"`
				TP      int     `json:"tp_size"`
				Share   float64 `json:"mem_fraction_static"`
				Tokens  float64 `json:"max_total_num_tokens"`
				States  []struct {
					Seqs float64 `json:"effective_max_running_requests_per_dp"`
				} `json:"internal_states"`
			} `json:"server_info"`
		}
		first, _, _ := bytes.Cut(readReference(t, "reports", "results", "sglang-capacity", file), []byte("\n"))
		if err := jsontext.Unmarshal(first, &run); err != nil {
			t.Fatal(err)
		}
		s.Engine, s.EngineVersion, s.TP, s.MemoryUtilization = "sglang", run.Server.Version, run.Server.TP, run.Server.Share
		x, err := new(calc.Calculator).Explain(s)
		tokens, seqs := float64(x.KVCapacityTokens)/run.Server.Tokens-1, float64(x.Scenario.MaxSeqs)/run.Server.States[0].Seqs-1
		t.Logf("%s: tokens %+.1f%%, running limit %+.1f%%", file, 100*tokens, 100*seqs)
		if err != nil || math.Abs(tokens) > 0.1 || math.Abs(seqs) > 0.1 {
			t.Errorf("%s: %d tokens and %d requests, %v", file, x.KVCapacityTokens, x.Scenario.MaxSeqs, err)
		}
	}
}

// These are SGLang 0.5.9's own figures on H100s, from Scicom AI Enterprise's llm-benchmaq.
func TestSGLangsStatesCapTheRunningLimit(t *testing.T) {
	for _, want := range []struct {
		model    string
		tp, seqs int
	}{{"qwen3.5-122b-a10b", 4, 54}, {"qwen3.5-122b-a10b", 8, 360}, {"qwen3.5-27b", 4, 248}, {"qwen3.5-27b", 8, 552}} {
		s, err := new(calc.Calculator).Resolve(calc.Scenario{Model: want.model, TP: want.tp, Engine: "sglang", EngineVersion: "0.5.9", MemoryUtilization: 0.9})
		t.Logf("%+v: %d", want, s.MaxSeqs)
		if err != nil || math.Abs(float64(s.MaxSeqs)/float64(want.seqs)-1) > 0.1 {
			t.Errorf("%+v: %d, %v", want, s.MaxSeqs, err)
		}
	}
}
