package browser_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/ridgepoint/ridgepoint/web/browser"
)

const slowRuns = `model,concurrency,input_tokens,output_tokens,ttft_ms,tpot_ms
llama-3.1-8b,1,1024,256,44,8.6
llama-3.1-8b,8,1024,256,150,9.8
llama-3.1-8b,32,1024,256,290,13.4
llama-3.1-8b,64,1024,256,,
`

func TestFindOutWhyARunIsSlow(t *testing.T) {
	page := browser.Open(t, "concurrency=8")
	before := page.Metric("tpot_ms")
	page.Click("Accuracy")
	page.Drop(".lead", map[string]string{"runs.csv": slowRuns})
	page.Click("Use H100 SXM, TP 1")
	page.Wants("slower than predicted", "Check ", "runs.csv:5 It has no measured latency")
	page.Click("Apply calibration")
	name, exported := page.Download("Export")
	for _, tab := range []string{"Kernels", "Plan", "Sweep", "Estimate"} {
		page.Click(tab)
		page.Wants("calibrated to 3 measured runs")
	}
	page.Reload()
	calibrated := page.Metric("tpot_ms")
	if page.Click("Remove calibration"); calibrated <= before || page.Metric("tpot_ms") != before {
		t.Errorf("%v ms, then %v, then %v", before, calibrated, page.Metric("tpot_ms"))
	}

	other := browser.Open(t, "view=accuracy&concurrency=8")
	other.Drop(".drop-zone", map[string]string{name: exported})
	if other.Click("See the estimate"); other.Metric("tpot_ms") != calibrated {
		t.Errorf("the exported file gives %v ms, not %v", other.Metric("tpot_ms"), calibrated)
	}
}

func TestRunsAndTheirCalibrationOutlastLinksAndAReload(t *testing.T) {
	page := browser.Open(t, "view=accuracy")
	page.Drop(".lead", map[string]string{"runs.csv": slowRuns})
	page.Click("Use H100 SXM, TP 1")
	page.Click("Apply calibration")
	page.Reload()
	page.Wants("runs.csv", "slower than predicted", "Applied")
	at := browser.Eval[[2]float64](page, `probe.centre(probe.labelled("See the estimate"))`)
	page.Click("See the estimate")
	page.Do(`probe.labelled("Remove calibration").dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 2 }))`)
	browser.Run(page, chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
	page.Settle()
	page.Wants("calibrated to 3 measured runs")
	for _, visit := range [][2]string{{"Accuracy", ".published .dot"}, {"Accuracy", ".comparisons a"}, {"Plan", ".examples a"}, {"Sweep", ".examples a"}} {
		page.Click(visit[0])
		if page.ClickOn(visit[1]); !strings.Contains(page.Link(), "calibration=") {
			t.Fatalf("%s in %s leads to %s", visit[1], visit[0], page.Link())
		}
	}
}

func TestAPublishedPointOpensItsScenario(t *testing.T) {
	page := browser.Open(t, "view=accuracy")
	page.Hover(".published .dot")
	tip := page.Text(".readout")
	page.ClickOn(".published .dot")
	if !strings.Contains(tip, "github.com/") || !strings.Contains(page.Link(), "engine=") || page.Metric("tpot_ms") <= 0 {
		t.Errorf("the point reads %q and opens %s", tip, page.Link())
	}
	page.Back()
	page.Wants("Weak spots")
}
