package browser_test

import (
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/web/browser"
)

func TestPlanFromQuestionToCommand(t *testing.T) {
	page := browser.Open(t, "model=llama-3.3-70b&concurrency=16")
	page.Click("Plan")
	page.Type("concurrency", "200")
	page.Type("max_tpot_ms", "40")
	page.Wants("Cheapest", "vllm serve meta-llama/Llama-3.3-70B-Instruct", "Pareto front")
	full := page.Metric("usd_per_hour")

	page.Click("FP8")
	page.Wants("--quantization fp8")
	cost, tpot := page.Metric("usd_per_hour"), page.Metric("tpot_ms")
	if cost >= full || tpot > 40 {
		t.Errorf("with FP8: $%g an hour against $%g, at %g ms", cost, full, tpot)
	}
	if _, offers := page.Download("JSON"); !strings.HasPrefix(offers, `{"scenario":{"model":"llama-3.3-70b"`) {
		t.Errorf("the download holds %.200s", offers)
	}
	page.Click("Open in Estimate")
	if got := page.Metric("tpot_ms"); got != tpot {
		t.Errorf("Estimate gives %g ms for an offer of %g ms", got, tpot)
	}
}

func TestPlanRowChoosesItsOffer(t *testing.T) {
	page := browser.Open(t, "view=plan&concurrency=4&gpu_choices=h100-sxm")
	page.ClickOn(".offers tbody tr:nth-child(2) td:nth-child(5)")
	page.Reload()
	page.Wants("Offer 2", "parallel-size 2")
}

func TestPlanWithoutAnOffer(t *testing.T) {
	page := browser.Open(t, "view=plan&model=llama-3.3-70b&concurrency=200&max_tpot_ms=30&max_gpus=2")
	page.Wants("Nothing meets the targets. Closest is 2 ×")
	page.Click("Lift the budget")
	page.Wants("Cheapest")
}

func TestLongPlanShowsOffersSoFarAndStopsOnAnEdit(t *testing.T) {
	page := browser.NewPage(t)
	page.Load(browser.ServeSite(t, nil) + browser.Folder +
		"#view=plan&model=qwen3-0.6b&length_spread=0.5&gpu_choices=all&weights_choices=bf16,fp8,int4,nvfp4&kv_cache_choices=bf16,fp8")
	page.Until(`probe.all("progress").length > 0 && probe.all(".offer").some((card) => card.innerText.includes("so far"))`)
	page.Type("max_tpot_ms", "soon")
	if page.Wants(`"soon" is not a number`); page.Count("progress") != 0 {
		t.Error("the search goes on")
	}
}
