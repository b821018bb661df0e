package browser_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ridgepoint/ridgepoint/web/browser"
)

func wantValue(t *testing.T, page *browser.Page, name, want string) {
	t.Helper()
	if got := page.Value(name); got != want {
		t.Errorf("%s is %q, want %q, at %s", name, got, want, page.Link())
	}
}

func wantFocus(t *testing.T, page *browser.Page, selector string) {
	t.Helper()
	if !browser.Eval[bool](page, "document.activeElement.matches(%s)", selector) {
		t.Errorf("the focus is on %s, want %s", browser.Eval[string](page, "document.activeElement.cloneNode().outerHTML"), selector)
	}
}

func TestAPlanIsAsItWasAfterAnOffer(t *testing.T) {
	page := browser.Open(t, "view=plan&model=qwen3-32b&concurrency=200&max_tpot_ms=30&gpu_choices=h200-sxm")
	link := page.Link()
	page.ClickOn(`.offer a[data-link]:not([data-link*="view="])`)
	wantValue(t, page, "gpu", "h200-sxm")
	page.Click("Plan")
	wantValue(t, page, "concurrency", "200")
	if got := page.Link(); got != strings.Replace(link, "&concurrency", "&gpu=h100-sxm&concurrency", 1) {
		t.Errorf("the plan was %s, and is now %s", link, got)
	}
}

func TestDisplacedInputsComeBack(t *testing.T) {
	page := browser.Open(t, "concurrency=37&weights=fp8")
	page.Click("Request rate")
	page.Type("rate", "2.5")
	page.Click("Users")
	wantValue(t, page, "concurrency", "37")
	page.Click("Request rate")
	wantValue(t, page, "rate", "2.5")

	page.Type("gpu", "custom")
	page.Type("bandwidth_gbps", "1792")
	page.Type("gpu", "b200")
	page.Type("gpu", "custom")
	wantValue(t, page, "bandwidth_gbps", "1792")

	page.Type("model", "qwen3-8b")
	wantValue(t, page, "weights", "")
	page.Wants("Precision is on Auto")
	page.Type("model", "llama-3.1-8b")
	wantValue(t, page, "weights", "fp8")
}

func TestBackStopsAtEachValueOfAnInput(t *testing.T) {
	page := browser.Open(t, "concurrency=4")
	page.Type("concurrency", "8")
	page.Type("concurrency", "32")
	page.Press(kb.Backspace)
	page.Type("gpu", "b200")
	page.Type("gpu", "l40s")
	page.Back()
	wantValue(t, page, "gpu", "b200")
	page.Back()
	for _, want := range []string{"32", "8", "4"} {
		page.Back()
		wantValue(t, page, "concurrency", want)
	}
}

func TestADragIsOneStepOfBack(t *testing.T) {
	page := browser.Open(t, "concurrency=4")
	page.Do(`for (const stop of [8, 9, 10]) probe.prepare("concurrency-slider", String(stop))`)
	page.Back()
	wantValue(t, page, "concurrency", "4")
}

func TestLeavingAnInputDoesNotSendItAgain(t *testing.T) {
	page := browser.Open(t, "concurrency=4")
	page.Type("config", smallConfig)
	page.Drop(".drop-zone[data-drop^=model]", map[string]string{"config.json": strings.Replace(smallConfig, "4,", "6,", 1)})
	page.ClickOn(".figure-value")
	page.Wants("6 layers")
}

func TestADoubleClickActsOnce(t *testing.T) {
	page := browser.Open(t, "concurrency=16")
	at := browser.Eval[[2]float64](page, `probe.centre(probe.labelled("Try it"))`)
	page.Click("Try it")
	once := page.Link()
	page.Do(`probe.labelled("Try it").dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 2 }))`)
	browser.Run(page, chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
	if page.Settle(); page.Link() != once {
		t.Errorf("one click gave %s, and the second %s", once, page.Link())
	}
}

func TestTheLastChipStaysOn(t *testing.T) {
	page := browser.Open(t, "view=plan&concurrency=1&gpu_choices=h200-sxm")
	page.ClickOn(`.chip[data-key="h200-sxm"]`)
	if !strings.Contains(page.Link(), "gpu_choices=h200-sxm") {
		t.Errorf("the link is %s", page.Link())
	}
}

func TestFocusReturnsAfterADialogOrAFix(t *testing.T) {
	page := browser.Open(t, "model=llama-3.1-70b")
	page.Do(`probe.labelled("Embed").focus()`)
	page.Press(kb.Enter)
	page.Click("Close")
	wantFocus(t, page, `[data-action="embed"]`)

	page.Do(`probe.one(".problem button").focus()`)
	page.Press(kb.Enter)
	wantFocus(t, page, `[name="tp"]`)

	page.Do(`probe.labelled("Try it").focus()`)
	page.Press(kb.Enter)
	wantFocus(t, page, ".results *")
}

func TestASweepKeepsItsEndsItsListAndItsPins(t *testing.T) {
	page := browser.Open(t, "view=sweep&vary=input_tokens&values=100:6400:x2&y=usd_per_million_tokens")
	page.Click("Even steps")
	wantValue(t, page, "from", "100")
	wantValue(t, page, "to", "6400")
	page.Click("List")
	page.Type("values", "1,000, 8,000")
	page.Click("Pin set-up")
	pinned := func() []string {
		return browser.Eval[[]string](page, `probe.all(".plot .c1 .dot").map((dot) => dot.dataset.tip.split("\n").slice(1).join())`)
	}
	before := pinned()
	if len(before) != 2 || !strings.HasPrefix(before[1], "8,000") {
		t.Fatalf("the points are %q", before)
	}
	for name, text := range map[string]string{"max_batch_tokens": "256", "matmul_speed": "0.5", "gpu_hour_usd": "9"} {
		if page.Type(name, text); !slices.Equal(pinned(), before) {
			t.Errorf("%s moved the pinned line from %q to %q", name, before, pinned())
		}
	}
}

func TestACustomGPUShowsItsLinkAndBlamesTheRightFigure(t *testing.T) {
	page := browser.Open(t, "tp=2&concurrency=8")
	page.Type("gpu", "custom")
	wantValue(t, page, "link", "nvlink")
	fast := page.Metric("output_tps")
	if page.Type("link", "pcie"); page.Metric("output_tps") >= fast {
		t.Errorf("PCIe gives %g tokens a second, and NVLink %g", page.Metric("output_tps"), fast)
	}
	page.Type("bandwidth_gbps", "1792 ")
	page.Type("l2_mib", ".5")
	if page.Count(".problem") > 0 {
		t.Errorf("the form says %s", page.Text(".problem"))
	}
	page.Type("memory_gib", "lots")
	if page.Count(`[name="memory_gib"][aria-invalid]`) != 1 || page.Count(`[name="gpu"][aria-invalid]`) != 0 {
		t.Errorf("the problem is not beside the memory: %s", page.Text(".problem"))
	}
}

func TestAutoIsOfferedWhereAPrecisionDoesNotFit(t *testing.T) {
	page := browser.Open(t, "model=gpt-oss-120b&weights=bf16")
	page.Click("Use Auto precision")
	if page.Metric("tpot_ms") <= 0 || page.Value("weights") != "" {
		t.Errorf("the fix led to %s", page.Link())
	}
}
