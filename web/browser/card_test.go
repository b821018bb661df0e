package browser_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/views"
	"github.com/ridgepoint/ridgepoint/web/browser"
)

const cardLink = "model=qwen3-32b&tp=2&concurrency=32"

// written returns an element with its answer inside, as `ridgepoint embed` writes it.
func written(t *testing.T, attributes, folder string) string {
	t.Helper()
	snippets, err := ui.Embed(attributes, folder, false, views.All()...)
	if err != nil {
		t.Fatal(err)
	}
	return snippets.Element
}

func screenshot(page *browser.Page, name string) {
	if *screenshots != "" {
		page.Screenshot(filepath.Join(*screenshots, name+".png"))
	}
}

func TestACardCostsLittleUntilAControlIsReachedFor(t *testing.T) {
	const limit = 30_000
	card := written(t, cardLink, "ridgepoint/")
	var load bytes.Buffer
	for _, file := range []string{card, string(browser.Site(t).Files["ridgepoint.js"])} {
		writer := gzip.NewWriter(&load)
		if _, err := writer.Write([]byte(file)); err != nil || writer.Close() != nil {
			t.Fatal(err)
		}
	}
	if t.Logf("the card and its script are %d bytes with gzip", load.Len()); load.Len() > limit {
		t.Errorf("the limit is %d", limit)
	}

	handler, release := gate(t, browser.Static(browser.Site(t).Files, hostPage(card)))
	page := browser.NewPage(t)
	page.Visit(browser.Serve(t, handler).URL + "/docs/guide.html")
	page.Hover(".rp .figure")
	page.Wants("Qwen3 32B", "TP 2", "First token", "Open in Ridgepoint")
	wantTPOT(t, page.Metric("tpot_ms"), cardLink)
	if others := page.Requests("") - page.Requests("guide.html") - page.Requests("favicon.ico") - page.Requests("about:blank"); others != 1 {
		t.Errorf("%d requests beside the page, where the script should do", others)
	}

	const boxes = `JSON.stringify(probe.all(".rp .mini, .rp .field, .rp .figure, .rp a").map((e) => e.getBoundingClientRect()))`
	before := browser.Eval[string](page, boxes)
	page.Do(`probe.prepare("concurrency", "8") && document.execCommand("insertText", false, "8")`)
	page.Until(`probe.all(".outdated[data-state=loading]").length`)
	release()
	page.Settle()
	page.Press("0") // The input has kept the focus.
	wantTPOT(t, page.Metric("tpot_ms"), "model=qwen3-32b&tp=2&concurrency=80")
	page.Click("Reset")
	if after := browser.Eval[string](page, boxes); after != before {
		t.Errorf("the live card is laid out as\n%s, and the written one as\n%s", after, before)
	}
}

func TestACardReadsWithoutScriptsOrTheModule(t *testing.T) {
	pages := hostPage(written(t, cardLink, "ridgepoint/") + written(t, "view=plan&gpu=b200&concurrency=4", "ridgepoint/"))
	url := browser.Serve(t, browser.Static(withoutModule(browser.Site(t).Files), pages)).URL + "/docs/guide.html"

	page := browser.NewPage(t)
	page.ExpectError("404")
	page.Visit(url)
	page.Type("concurrency", "8")
	page.Wants("could not start", "First token", "32 users", "B200")
	wantTPOT(t, page.Metric("tpot_ms"), cardLink)
	screenshot(page, "card-failed")

	browser.Call(page, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	page.Load(url)
	text := browser.Eval[string](page, "document.body.innerText")
	for _, want := range []string{"Qwen3 32B", "TP 2", "H100 SXM", "32 users", "1,024 in", "Per token TPOT", "B200"} {
		if !strings.Contains(text, want) {
			t.Errorf("without scripts the page lacks %q:\n%s", want, text)
		}
	}
	screenshot(page, "card-plain")
}

func TestAnAnswerToOtherAttributesIsNotShown(t *testing.T) {
	card := written(t, cardLink, "ridgepoint/")
	page := openHost(t, strings.Replace(card, `tp="2"`, `tp="4"`, 1))
	wantTPOT(t, page.Metric("tpot_ms"), "model=qwen3-32b&tp=4&concurrency=32")

	page = openHost(t, strings.Replace(card, `tp="2"`, `tp="2" id="a" theme="dark"`, 1))
	if page.Count("[data-state=still] [data-theme=dark]") != 1 {
		t.Error("a theme has cost the card its answer")
	}
	page.Do(`a.setAttribute("concurrency", "4")`)
	page.Until("a.result")
	wantTPOT(t, page.Metric("tpot_ms"), "model=qwen3-32b&tp=2&concurrency=4")
}

func TestAnElementIsUsableWhereTheLayoutFitsItsContent(t *testing.T) {
	const card = `<ridgepoint-calculator></ridgepoint-calculator>`
	pages := hostPage(libraryTag + `<link rel="stylesheet" href="host.css"><div class="flex">` + card + `</div><div class="grid">` + card +
		`</div><table><tr><td>` + card + `</table><div class="flex">` + written(t, cardLink, "ridgepoint/") + `</div>`)
	pages["/docs/host.css"] = `.flex { display: flex } .grid { display: grid; place-items: center }`
	page := browser.NewPage(t)
	page.Visit(browser.ServeSite(t, pages) + "/docs/guide.html")
	for window, least := range map[int64]int{1200: 600, 360: 320} {
		page.Resize(window, 2400)
		page.Settle()
		for _, width := range browser.Eval[[]int](page, `probe.all("ridgepoint-calculator").map((e) => e.offsetWidth)`) {
			if width < least || width > int(window)-16 {
				t.Errorf("in %d px an element is %d px wide", window, width)
			}
		}
	}
}

func TestNothingInAnElementIsCutOrHidden(t *testing.T) {
	const long = `model="qwen3-235b-a22b" gpu="rtx-pro-6000" tp="8" engine="sglang" weights="fp8" input-tokens="16000" rate="90"`
	page := openHost(t, `<ridgepoint-calculator `+long+` controls="rate"></ridgepoint-calculator><br>
		<ridgepoint-calculator model="llama-3.3-70b"></ridgepoint-calculator><br>`+written(t, cardLink, "ridgepoint/")+`<br>
		<ridgepoint-calculator view="estimate" `+long+` controls="rate"></ridgepoint-calculator>`)
	for _, width := range []int64{900, 360} {
		page.Resize(width, 2600)
		page.Settle()
		cut := browser.Eval[[]string](page, `probe.all(".rp .mini :not(input, select, option, optgroup, [data-region])")
			.filter((e) => e.clientWidth && (e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 4)).map((e) => e.className)`)
		if len(cut) > 0 {
			t.Errorf("at %d px, %q are cut", width, cut)
		}
		for _, part := range []string{".mini-head", ".inputs"} {
			if text := page.Text(part); !strings.Contains(text, "Qwen3 235B") || !strings.Contains(text, "RTX PRO 6000") || !strings.Contains(text, "TP 8") {
				t.Errorf("at %d px, %s says %s", width, part, text)
			}
		}
		screenshot(page, fmt.Sprint("cards-", width))
	}
	page.Do(`probe.all("ridgepoint-calculator").forEach((e) => e.setAttribute("theme", "dark"))`)
	page.Resize(700, 2000)
	page.Settle()
	screenshot(page, "cards-dark")
}
