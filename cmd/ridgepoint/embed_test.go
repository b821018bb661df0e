package main

import (
	"html"
	"strconv"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
)

func TestEmbedHoldsTheAnswer(t *testing.T) {
	want := predicted(t, calc.Scenario{Model: toyConfig(t), Concurrency: 8})[0]
	got := succeed(t, "embed --model testdata/config.json --concurrency 8 --controls gpu --site /assets/rp", "")
	for _, part := range []string{
		`<script type="module" src="/assets/rp/ridgepoint.js">`, ` controls="gpu"`, ` model="` + html.EscapeString(`{"`),
		`data-metric="tpot_ms" data-value="` + strconv.FormatFloat(want.TPOTMs, 'f', -1, 64),
	} {
		if !strings.Contains(got, part) || strings.Count(got, "\n") != 2 {
			t.Errorf("two lines should hold %s:\n%s", part, got)
		}
	}
}

func TestEmbedForms(t *testing.T) {
	const goal = "embed --view plan --model llama-3.3-70b --gpu h100-sxm --concurrency 8"
	for line, want := range map[string]string{
		"embed --frame --tp 2":          `<iframe src="ridgepoint/index.html#view=card&amp;`,
		goal + " --cautious":            `<ridgepoint-calculator view="plan" `,
		goal + " --compact":             `<ridgepoint-calculator model="llama-3.3-70b" gpu="h100-sxm" tp="`,
		"embed --model llama-3.3-70b":   "does not fit",
		"embed --max-tpot-ms 9":         "--max-tpot-ms needs --view plan",
		"embed --controls concurency":   `did you mean "concurrency"`,
		"embed --view sweep --vary tpp": `did you mean "tp"`,
	} {
		got := execute(line, "")
		if written := strings.HasPrefix(want, "<"); written != (got.status == exitOK) || !strings.Contains(got.out+got.err, want) {
			t.Errorf("%s: got %+v, want %s", line, got, want)
		}
	}
}
