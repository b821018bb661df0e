package browser_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/ridgepoint/ridgepoint/web/browser"
)

// follow changes the address, which is quicker than loading the page again.
func follow(page *browser.Page, link string) {
	page.Do("new Promise((done) => { addEventListener('hashchange', () => done(), { once: true }); location.hash = %s; scrollTo(0, 0); })", link)
	page.Settle()
}

func TestNothingIsClippedOnALaptop(t *testing.T) {
	page := browser.Open(t, "")
	page.Resize(1280, 720)
	for _, link := range []string{
		"workload=agent&model=deepseek-r1&gpu=gb200&dp=16&ep=16&replicas=40&prefill_replicas=60&prefill_dp=8&concurrency=2000&speculation=mtp",
		"view=plan&model=llama-3.3-70b&concurrency=200&max_tpot_ms=40&gpu_choices=h100-sxm",
		"view=sweep&by=gpu&by_values=l4,h100-sxm",
	} {
		follow(page, link)
		clipped := browser.Eval[[]string](page, `probe.all(".figure, .stage, .table, .card").filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.innerText.slice(0, 60))`)
		if len(clipped) > 0 {
			t.Errorf("%s clips %q", link, clipped)
		}
	}
}

func TestAPhoneOpensOnTheVerdict(t *testing.T) {
	page := browser.Open(t, "")
	page.Resize(360, 640)
	for link, selector := range map[string]string{"model=llama-3.3-70b": ".no-answer .notice", "rate=500": ".sentence .queue", "concurrency=2": ".sentence"} {
		follow(page, link)
		if top := browser.Eval[float64](page, "probe.one(%s).getBoundingClientRect().top + scrollY", selector); top > 520 {
			t.Errorf("%s: the verdict starts %g px down", link, top)
		}
	}
}

func TestNothingHidesTheFocusedInput(t *testing.T) {
	page := browser.Open(t, "concurrency=16")
	for _, size := range [][2]int64{{360, 640}, {1280, 600}} {
		page.Resize(size[0], size[1])
		page.Do(`probe.one("[name=gpu]").focus()`)
		for range 20 {
			page.Press(kb.Tab)
			hidden := browser.Eval[string](page, `(() => {
				const box = document.activeElement.getBoundingClientRect();
				const covers = (e) => e.checkVisibility() && e.getBoundingClientRect().top < box.bottom - 1;
				return document.activeElement.closest(".inputs") && probe.all(".ticker, .input-help").some(covers) ? document.activeElement.outerHTML : "";
			})()`)
			if hidden != "" {
				t.Fatalf("at %v px this is hidden: %.120s", size, hidden)
			}
		}
	}
}

func TestMarksCanBeMatchedToTheirLines(t *testing.T) {
	page := browser.Open(t, "view=sweep&by=gpu&by_values=l4,l40s,a100-sxm-80gb,h100-sxm&input_tokens=4000")
	page.Hover(".plot .c1 .marker > path")
	page.Wants("L4 KV cache full above")
	for _, width := range []int64{1440, 360} {
		page.Resize(width, 900)
		overlaps := browser.Eval[int](page, `(() => {
			const boxes = probe.all(".plot .label").map((e) => e.getBoundingClientRect()).filter((box) => box.width);
			return boxes.filter((a) => boxes.some((b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2)).length;
		})()`)
		if overlaps > 0 {
			t.Errorf("at %d px, %d labels overlap", width, overlaps)
		}
	}
}

func TestThePageOpensOnChatAndSaysSoInItsAddress(t *testing.T) {
	page := browser.Open(t, "")
	if !strings.Contains(page.Link(), "workload=chat") || page.Count(".histogram rect") < 50 {
		t.Errorf("%s has %d bars", page.Link(), page.Count(".histogram rect"))
	}
	page.Click("RAG")
	wantTPOT(t, page.Metric("tpot_ms"), page.Link())

	const stored = "model=llama-3.1-8b&gpu=h100-sxm&concurrency=16"
	follow(page, stored)
	wantTPOT(t, page.Metric("tpot_ms"), stored)
}
