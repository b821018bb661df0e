package main

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/names"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type outcome struct {
	status   int
	out, err string
}

// execute runs a command line, split at spaces, with some standard input.
func execute(line, stdin string) outcome {
	var out, err strings.Builder
	status := run(console{strings.NewReader(stdin), &out, &err}, strings.Fields(line))
	return outcome{status, out.String(), err.String()}
}

// succeed is execute for a command that must work.
func succeed(t *testing.T, line, stdin string) string {
	t.Helper()
	got := execute(line, stdin)
	if got.status != exitOK || got.err != "" {
		t.Fatalf("%s: status %d: %s", line, got.status, got.err)
	}
	return got.out
}

func jsonLines[T any](t *testing.T, text string) (values []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		values = append(values, value)
	}
	return values
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func checkGolden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	if *update {
		writeFile(t, path, got)
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got; -update accepts it):\n%s", path, diff)
	}
}

// withoutFigures hides numbers and their alignment, which each refit moves.
func withoutFigures(text string) string {
	text = regexp.MustCompile(`\b\d[\d,.]*\b`).ReplaceAllString(text, "#")
	return regexp.MustCompile(` +`).ReplaceAllString(text, " ")
}

func TestGolden(t *testing.T) {
	for name, line := range map[string]string{
		"model":        "model testdata/config.json",
		"model_json":   "model testdata --format json",
		"model_config": "model --config testdata/config.json",
		"models":       "model llama-3.1-8b deepseek-v3 gpt-oss-20b",
		"models_csv":   "model --format=csv qwen3-8b qwen3-next-80b-a3b",
	} {
		checkGolden(t, name, succeed(t, line, ""))
	}
	for name, line := range map[string]string{
		"predict":      "predict --concurrency 32",
		"predict_many": "predict --input testdata/scenarios.csv",
		"kernel":       "kernel --family gemm --m 1 --n 6144 --k 4096",
	} {
		checkGolden(t, name, withoutFigures(succeed(t, line, "")))
	}
}

func TestHelp(t *testing.T) {
	overview := succeed(t, "--help", "")
	for _, cmd := range commands {
		help := succeed(t, "help "+cmd.name, "")
		if !strings.Contains(overview, cmd.summary) || !strings.Contains(help, "ridgepoint "+cmd.name) || help != succeed(t, cmd.name+" -h", "") {
			t.Errorf("%s has the help:\n%s", cmd.name, help)
		}
	}
	help := succeed(t, "predict --help", "")
	for _, field := range calc.Fields() {
		if !strings.Contains(help, "--"+names.Hyphenated(field.Name)) {
			t.Errorf("the help lacks %s", field.Name)
		}
	}
}

func TestFailures(t *testing.T) {
	for _, test := range []struct {
		line, stdin string
		status      int
		want        string
	}{
		{"", "", exitUsage, "name a command"},
		{"predcit", "", exitUsage, `did you mean "predict"`},
		{"predict --input_tokens 1", "", exitUsage, `did you mean "--input-tokens"`},
		{"predict -model qwen3-8b", "", exitUsage, "two hyphens"},
		{"kernel -heads 8", "", exitUsage, "two hyphens"},
		{"predict --input - --format json", "[]", exitFailed, "no lines to answer"},
		{"predict --format xml", "", exitUsage, "choices: table, json, csv"},
		{"predict --offline false", "", exitUsage, `"false" is not one`},
		{"predict --tp", "", exitUsage, "needs an argument"},
		{"model --config", "", exitUsage, "takes one model"},
		{"predict --tp -1", "", exitFailed, "tp: -1 is out of range"},
		{"predict --rate 1 --batch 2", "", exitFailed, "keep one"},
		{"predict --model lama-3.1-8b", "", exitFailed, `did you mean "llama-3.1-8b"`},
		{"predict --model missing.json", "", exitFailed, "model: open missing.json"},
		{"predict --input missing.csv", "", exitFailed, "open missing.csv"},
		{"predict --input -", "model,tp\n", exitFailed, "no lines to answer"},
		{"model -", `{"model_type": "bert"}`, exitFailed, "bert is an encoder"},
		{"model -", strings.Repeat(" ", 6<<20), exitFailed, "over the limit of 5 MB"},
		{"kernel --family gemm --m 1.5", "", exitFailed, `m: "1.5" is not a whole number`},
	} {
		got := execute(test.line, test.stdin)
		if got.status != test.status || got.out != "" || !strings.Contains(got.err, test.want) {
			t.Errorf("%s: got %+v, want status %d and %q", test.line, got, test.status, test.want)
		}
	}
}

func TestFigure(t *testing.T) {
	for x, want := range map[float64]string{0: "0", 0.012345: "0.0123", 9.996: "10.0", 99.96: "100", 1234567.8: "1,234,568", -123456: "-123,456"} {
		if got := figure(x); got != want {
			t.Errorf("figure(%g) = %s, want %s", x, got, want)
		}
	}
}
