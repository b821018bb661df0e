package summary

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
)

func wordsOf(t *testing.T, goal string) Words {
	t.Helper()
	w := Words{Calculator: new(calc.Calculator)}
	err := json.Unmarshal([]byte(goal), &w.Goal)
	if err == nil {
		w.Plan, err = w.Goal.Run(w.Calculator)
	}
	if err != nil || len(w.Plan.Offers) == 0 {
		t.Fatal(err, w.Plan.Obstacle)
	}
	return w
}

func markdownOf(w Words) string {
	return w.Summary(w.Plan.Offers[0], "https://docs.example/rp/", w.Link()).Markdown()
}

func TestASummaryHasAllThatASignatureNeeds(t *testing.T) {
	w := wordsOf(t, `{"model": "qwen3-32b", "concurrency": 200, "gpu_choices": "h100-sxm,h200-sxm,b200", "prices": "h100-sxm=1", "simple": true,
		"daily_load": "office", "api_input_usd": 0.2, "api_output_usd": 0.6}`)
	text, first := markdownOf(w), w.Plan.Offers[0]
	for _, want := range []string{
		"# Capacity plan for Qwen3 32B", "serve 200 users?", first.Setup(w.Calculator), Dollars(first.USDPerMonth) + " for a fixed fleet", "Following the day", "Break-even",
		"| Likely range |", "H200 SXM", "B200", "(assumed price)", "at your own price", "50.0 ms is assumed", "```sh\nvllm serve Qwen/Qwen3-32B", "(https://docs.example/rp/#view=plan&",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("it lacks %q:\n%s", want, text)
		}
	}
}

func TestAnAPIPriceThatIsLeftOutIsNotSilentlyFree(t *testing.T) {
	for prices, want := range map[string]string{
		`"api_input_usd": 1`: "its output is free", `"api_output_usd": 1`: "its input is free", `"api_input_usd": 1, "api_output_usd": 1`: " more.\n",
	} {
		if text := markdownOf(wordsOf(t, `{"gpu": "h100-sxm", "tp": 1, "simple": true, "rate": 10, `+prices+"}")); !strings.Contains(text, want) {
			t.Errorf("with %s it lacks %q:\n%s", prices, want, text)
		}
	}
}

func TestTheLinkAsksTheSameQuestion(t *testing.T) {
	w := wordsOf(t, `{"gpu": "l40s", "batch": 5000, "deadline_hours": 0.5, "prices": "l40s=1", "spare_replicas": 1}`)
	values, err := url.ParseQuery(w.Link())
	if err != nil || values.Get("gpu_choices") != "l40s" {
		t.Fatal(err, w.Link())
	}
	var again plan.Goal
	for name := range values {
		if err := again.Set(name, values.Get(name)); err != nil && name != "view" {
			t.Fatal(err)
		}
	}
	if p, err := again.Run(w.Calculator); err != nil || p.Offers[0].TotalUSD != w.Plan.Offers[0].TotalUSD {
		t.Errorf("%s gives another plan (%v)", w.Link(), err)
	}
}

func TestAUsersTextStaysText(t *testing.T) {
	w := wordsOf(t, `{"concurrency": 2, "gpu": {"name": "<b>A|B</b> [x](y)", "bf16_tflops": 500, "bandwidth_gbps": 2000, "memory_gib": 48}}`)
	prose, _, _ := strings.Cut(markdownOf(w), "```")
	if !strings.Contains(prose, `\<b\>A\|B\</b\> \[x\](y)`) || strings.Contains(prose, "<b>") {
		t.Error(prose)
	}
	if got := fenced("a\n```\nb"); got != "````sh\na\n```\nb\n````" {
		t.Error(got)
	}
	if got := destination("https://a/b (c)#d=e"); got != "https://a/b%20%28c%29#d=e" {
		t.Error(got)
	}
}
