package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
)

func TestPredictConfirmsEveryOffer(t *testing.T) {
	const line = "plan --model qwen3-32b --gpu h100-sxm --max-gpus 8 --max-ttft-ms 400 --max-tpot-ms 25 --format "
	offers := jsonLines[struct{ Scenario json.RawMessage }](t, succeed(t, line+"json", ""))
	var scenarios strings.Builder
	for _, offer := range offers {
		scenarios.WriteString(string(offer.Scenario) + "\n")
	}
	results := jsonLines[calc.Result](t, succeed(t, "predict --input - --format json", scenarios.String()))
	for i, r := range results {
		if r.TTFTMs > 400 || r.TPOTMs > 25 || r.GPUs > 8 {
			t.Errorf("%s gives %g and %g ms", offers[i].Scenario, r.TTFTMs, r.TPOTMs)
		}
	}
	if rows := strings.Count(succeed(t, line+"csv", ""), "\nh100-sxm,"); len(results) < 3 || rows != len(results) {
		t.Errorf("%d offers in JSON and %d in CSV", len(results), rows)
	}
}

func TestPlanAndSweepTables(t *testing.T) {
	for name, line := range map[string]string{
		"plan":  "plan --model qwen3-8b --gpu h100-sxm --tp 2 --pp 1 --max-batch-tokens 4096 --concurrency 8 --max-tpot-ms 40",
		"sweep": "sweep --model llama-3.3-70b --vary tp --values 2:4 --by gpu --by-values h200-sxm,b200 --y gpu_tps",
	} {
		checkGolden(t, name, withoutFigures(succeed(t, line, "")))
	}
}

func TestAPlanWithoutOffersSaysWhatComesClosest(t *testing.T) {
	got := execute("plan --gpu l40s --max-tpot-ms 0.5 --format json", "")
	lines := jsonLines[struct {
		Error   string
		Closest *plan.Offer
	}](t, got.out)
	if got.status != exitFailed || len(lines) != 1 || !strings.Contains(lines[0].Error, "Nothing meets") || lines[0].Closest.Headroom >= 0 {
		t.Errorf("got %+v", got)
	}
}

func TestAPlanAsMarkdown(t *testing.T) {
	got := succeed(t, "plan --gpu h100-sxm --batch 50000 --deadline-hours 1 --site https://docs.example/ --format markdown", "")
	for _, want := range []string{"# Capacity plan for", "a batch of 50,000 requests", "- The batch: $", "(https://docs.example/#view=plan&"} {
		if !strings.Contains(got, want) {
			t.Errorf("it lacks %q:\n%s", want, got)
		}
	}
}

func TestRemediesAreGivenAsFlags(t *testing.T) {
	got := execute("plan --model llama-3.3-70b --gpu h200-sxm --max-gpus 1 --concurrency 2", "")
	if !strings.Contains(got.err, "(no --max-gpus): 2 × H200") || !strings.Contains(got.err, "(--weights-choices bf16,fp8") {
		t.Errorf("got %+v", got)
	}
}

func TestSweepReadsAPinnedConfig(t *testing.T) {
	points := jsonLines[plan.Point](t, succeed(t, "sweep --values 1,2 --pins model=testdata/config.json;tp=2 --format json", ""))
	if len(points) != 4 || !strings.HasPrefix(points[0].Scenario.Model, "{") || points[3].Scenario.TP != 2 || points[3].TPOTMs <= 0 {
		t.Errorf("got %+v", points)
	}
}

func TestPlanAndSweepFailures(t *testing.T) {
	for line, want := range map[string]string{
		"sweep --values 1:10001":                     "at most 10000 points",
		"sweep --model llama-3.1-405b":               "no point can run",
		"sweep --vary users --format json":           `unknown field "users"`,
		"plan --max-tpot-ms 40ms":                    `max_tpot_ms: "40ms" is not a number`,
		"plan --model kimi-k2 --max-gpus 1":          "Nothing can run",
		"plan --concurrency 10 --rate 2":             "keep one",
		"plan --gpu-choices h100-sxn --format json ": `did you mean "h100-sxm"`,
	} {
		got := execute(line, "")
		if got.status != exitFailed || !strings.Contains(got.err, want) || strings.Contains(line, "json") != strings.HasPrefix(got.out, `{"error":`) {
			t.Errorf("%s: got %+v, want %q", line, got, want)
		}
	}
}
