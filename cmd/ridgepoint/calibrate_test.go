package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
)

func TestCalibrateThenPredict(t *testing.T) {
	const runs = "model,concurrency,input_tokens,output_tokens,tpot_ms\n" +
		"llama-3.1-8b,1,100,200,8.2\nllama-3.1-8b,4,100,200,8.4\nllama-3.1-8b,16,100,200,9\nllama-3.1-8b,8,100,200,\n"
	saved := filepath.Join(t.TempDir(), "cluster.json")
	if got := execute("calibrate -", runs); got.status != exitFailed || !strings.Contains(got.err, "give --gpu and --tp") {
		t.Errorf("without the hardware: %+v", got)
	}

	calibrate := "calibrate --gpu h100-sxm --tp 1 --out " + saved + " -"
	if got := execute(calibrate, runs); got.status != exitOK || !strings.Contains(got.out, "8.40") || !strings.Contains(got.err, "Left out -:5") {
		t.Fatalf("%+v", got)
	}
	var result calc.Result
	line := succeed(t, "predict --format json --concurrency 4 --input-tokens 100 --output-tokens 200 --calibration "+saved, "")
	if err := json.Unmarshal([]byte(line), &result); err != nil || !result.Calibrated || math.Abs(result.TPOTMs/8.4-1) > 0.03 {
		t.Errorf("%v: %s", err, line)
	}

	before, _ := os.ReadFile(saved)
	got := execute(calibrate, strings.ReplaceAll(runs, ",8.", ",9."))
	if after, _ := os.ReadFile(saved); got.status != exitFailed || string(after) != string(before) {
		t.Errorf("an earlier calibration was replaced: %+v", got)
	}
}

func TestAFolderStandsForItsResultFiles(t *testing.T) {
	const header, calibrate = "model,concurrency,input_tokens,output_tokens,tpot_ms\n", "calibrate --gpu h100-sxm --tp 1 --format json "
	t.Chdir(t.TempDir())
	writeFile(t, "a.csv", header+"llama-3.1-8b,1,100,200,8.2\n")
	writeFile(t, "b.CSV", header+"llama-3.1-8b,16,100,200,9\n")
	writeFile(t, "server.log", "no result")
	if got, want := succeed(t, calibrate+".", ""), succeed(t, calibrate+"a.csv b.CSV", ""); got != want {
		t.Errorf("the folder gives %s, and its files %s", got, want)
	}
}
