package browser_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"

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
	if got := page.Metric("tpot_ms"); math.Abs(got/tpot-1) > 0.02 {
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

const largePlan = "view=plan&model=deepseek-r1&weights=nvfp4&kv_cache=fp8&gpu_choices=gb200,b200&concurrency=4096&input_tokens=8192&output_tokens=1024" +
	"&max_tpot_ms=30&daily_load=office&api_input_usd=0.5&api_output_usd=2"

func TestPlanKeepsItsLoadThroughAnOffer(t *testing.T) {
	page := browser.Open(t, "view=plan&model=llama-3.3-70b&concurrency=200&max_tpot_ms=40&gpu_choices=h200-sxm")
	usd := page.Metric("usd_per_hour")
	page.Click("H200 SXM") // The last chip stays on.
	page.Click("Open in Estimate")
	if users := page.Value("concurrency"); users != "200" {
		t.Errorf("Estimate opens %s users", users)
	}
	page.Click("Plan")
	if got := page.Metric("usd_per_hour"); got != usd || page.Value("concurrency") != "200" || !strings.Contains(page.Link(), "gpu_choices=h200-sxm") {
		t.Errorf("$%g became $%g at %s", usd, got, page.Link())
	}
}

func TestPlanIsNotClippedOnALaptop(t *testing.T) {
	page := browser.Open(t, largePlan)
	page.Resize(1280, 800)
	page.Settle()
	const clipped = `probe.all(".results .table, .figure-value").filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.innerText)`
	if texts := browser.Eval[[]string](page, clipped); len(texts) > 0 {
		t.Errorf("%q are clipped", texts)
	}
}

func TestPlanSummaryPrintsOnOneSheet(t *testing.T) {
	for _, link := range []string{"view=plan&model=llama-3.3-70b&concurrency=200", largePlan} {
		page := browser.Open(t, link)
		page.Click("One-page summary")
		page.Do(`window.print = () => { window.printed = true; }`)
		page.Click("Print")
		page.Until(`window.printed`)
		if name, text := page.Download("Download"); name != "plan.md" || !strings.HasPrefix(text, "# Capacity plan") {
			t.Errorf("%s holds %.100s", name, text)
		}
		pdf := browser.Call(page, cdppage.PrintToPDF, cdppage.PrintToPDFParams{}).Data
		if sheets := bytes.Count(pdf, []byte("/Type /Page\n")); sheets != 1 {
			t.Errorf("%s prints on %d sheets", link, sheets)
		}
	}
}
