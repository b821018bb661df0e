package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestDescribeThenPredict(t *testing.T) {
	const pasted = "vllm serve Qwen/Qwen3-32B -tp 2 --api-key SECRET --enforce-eager\nModel loading took 30.59 GiB and 12.2 seconds\n"
	var got struct {
		Scenario map[string]any
		Notes    []string
	}
	line := succeed(t, "describe --gpu h200-sxm --format json -", pasted)
	if err := json.Unmarshal([]byte(line), &got); err != nil || got.Scenario["tp"] != 2.0 || got.Scenario["gpu"] != "h200-sxm" || len(got.Notes) == 0 || strings.Contains(line, "SECRET") {
		t.Errorf("%v: %s", err, line)
	}
	table := succeed(t, "describe --gpu h200-sxm -", pasted)
	for _, want := range []string{"standard input (command)", "weights_gib", "--enforce-eager", "--rate: Nothing gives the load"} {
		if !strings.Contains(table, want) {
			t.Errorf("no %q in\n%s", want, table)
		}
	}
	row := execute("describe --format csv -", pasted).out
	if got, want := succeed(t, "predict --format json --input -", row), succeed(t, "predict --format json --model Qwen/Qwen3-32B --tp 2", ""); got != want {
		t.Errorf("%s gives %s", row, got)
	}
	if got := execute("describe -", "hello"); got.status != exitFailed || !strings.Contains(got.err, "found no launch command") {
		t.Errorf("%+v", got)
	}
}
