package browser_test

import (
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/web/browser"
	"github.com/ridgepoint/ridgepoint/web/site"
)

// listening records the types of the elements' events in heard.
const listening = `window.heard = []; for (const type of ["result", "error"]) addEventListener("ridgepoint-" + type, () => heard.push(type))`

func TestAPlanElementReadsItsAttributesAndReportsItsOffer(t *testing.T) {
	page := browser.NewPage(t)
	page.Before(listening)
	page.Visit(browser.ServeSite(t, hostPage(libraryTag+`<ridgepoint-calculator id="a" view="plan" model="llama-3.3-70b" gpu="h100-sxm"
		concurrency="20" cautious name="sizing" width="600" v-cloak unheard-of>`)) + "/docs/guide.html")
	if page.Count("[role=alert]") > 0 || page.Count("[name=cautious]:checked") != 1 {
		t.Errorf("the element shows:\n%s", page.Text(".rp"))
	}
	if got := browser.Eval[string](page, "`${heard} ${a.result.gpus > 1}`"); got != "result true" {
		t.Errorf("the events, and whether the result has several GPUs: %s", got)
	}
	page.Do(`a.setAttribute("tp", "8")`)
	if page.Settle(); !strings.HasPrefix(page.Text(".offer h2"), "8 × H100") {
		t.Errorf("held to TP 8, the plan is %s", page.Text(".offer h2"))
	}
}

func TestAChangedElementIsTheSameAsAFreshOne(t *testing.T) {
	page := openHost(t, `<ridgepoint-calculator id="a" gpu="b200" max-tpot-ms="9" concurency="4"></ridgepoint-calculator>
		<ridgepoint-calculator id="b" gpu="b200" max-tpot-ms="9" view="plan"></ridgepoint-calculator>`)
	page.Wants(`did you mean "concurrency"?`)
	page.Do(`a.setAttribute("view", "plan")`)
	page.Do(`a.removeAttribute("concurency")`)
	page.Settle()
	if texts := browser.Eval[[2]string](page, `probe.all(".rp").map((root) => root.innerText)`); texts[0] != texts[1] {
		t.Errorf("the changed one shows\n%s\nand the fresh one\n%s", texts[0], texts[1])
	}
}

func TestLockedFieldsStayLockedAndTheReaderCanReset(t *testing.T) {
	const link = "model=qwen3-32b&concurrency=16"
	for _, view := range []string{"card", "estimate"} {
		page := openHost(t, `<ridgepoint-calculator view="`+view+`" model="qwen3-32b" concurrency="16" controls="gpu">`)
		const offered = `probe.all("button").filter((e) => e.checkVisibility()).map((e) => e.ariaLabel ?? e.textContent).join()`
		before := browser.Eval[string](page, offered)
		page.Type("gpu", "l40s")
		if buttons := before + browser.Eval[string](page, offered); page.Count("[role=alert]") == 0 || strings.Contains(buttons, "TP") || strings.Contains(buttons, "FP8") {
			t.Errorf("%s offers %s", view, buttons)
		}
		screenshot(page, "locked-"+view)
		page.Click("Reset")
		wantTPOT(t, page.Metric("tpot_ms"), link)
	}
}

func TestLinksLeadToTheCalculatorOrAreGone(t *testing.T) {
	const body = `<ridgepoint-calculator view="plan" gpu-choices="b200,h200-sxm" concurrency="4" theme="dark"></ridgepoint-calculator><ridgepoint-calculator id="a">`
	const addresses = `probe.all("a[href]").map((a) => a.href)`
	page := openHost(t, body)
	links := browser.Eval[[]string](page, addresses)
	for _, address := range links {
		if !strings.Contains(address, browser.Folder+"index.html#") || strings.Contains(address, "theme=") {
			t.Errorf("a link leads to %s", address)
		}
	}

	// A bundler renames the script and brings the module along, but not the page.
	files := site.Files{"index-Bx1.js": browser.Site(t).Files["ridgepoint.js"]}
	for name, content := range browser.Site(t).Files {
		if strings.HasSuffix(name, ".wasm") {
			files[name] = content
		}
	}
	page = browser.NewPage(t)
	page.Visit(browser.Serve(t, browser.Static(files, hostPage(strings.Replace(libraryTag, "ridgepoint.js", "index-Bx1.js", 1)+body))).URL + "/docs/guide.html")
	if bundled := browser.Eval[[]string](page, addresses); len(links) < 3 || len(bundled) > 0 {
		t.Errorf("the site's script gives %d links, and a bundled one %q", len(links), bundled)
	}
	first := page.Text(".offer h2")
	page.Do(`probe.all("table a[role=button]").at(-1).focus()`)
	if page.Press("\r"); page.Text(".offer h2") == first {
		t.Error("Enter does not choose an offer")
	}
}

func TestElementsRecoverTogether(t *testing.T) {
	const elements = `<ridgepoint-calculator tp="2"></ridgepoint-calculator><ridgepoint-calculator tp="4"></ridgepoint-calculator>`
	old, next := browser.Site(t).Files, laterRelease(t).Files
	for name, deployed := range map[string]site.Files{"by themselves, after a deployment": next, "at one press, after a failure": withoutModule(old)} {
		network := &host{pages: hostPage(libraryTag + `<div style="height: 3000px"></div>` + elements + written(t, cardLink, "ridgepoint/"))}
		network.deploy(old)
		page := browser.NewPage(t)
		page.ExpectError("404")
		page.Resize(900, 1400)
		page.Visit(browser.Serve(t, network).URL + "/docs/guide.html")
		network.deploy(deployed)
		page.Do("scrollTo(0, 9000)")
		if page.Settle(); strings.Contains(name, "press") {
			network.deploy(old)
			page.Click("Try again")
		}
		page.Do(`probe.all("[name=concurrency]").at(-1).focus()`)
		if page.Settle(); page.Count("[data-state=idle]") != 3 || page.Count(".load-failure") > 0 {
			t.Errorf("%s, they show:\n%s", name, page.Text(".rp"))
		}
	}
}

func TestLoadRecoversAfterADeployment(t *testing.T) {
	network := &host{pages: hostPage("")}
	network.deploy(browser.Site(t).Files)
	page := browser.NewPage(t)
	page.ExpectError("404")
	page.Visit(browser.Serve(t, network).URL + "/docs/guide.html")
	page.Do(`import("./ridgepoint/ridgepoint.js").then((library) => void (window.load = library.load))`)
	network.deploy(laterRelease(t).Files)
	wantTPOT(t, browser.Eval[float64](page, `load().then((ridgepoint) => ridgepoint.predict({ tp: 2 }).tpot_ms)`), "tp=2")
}

// embedded presses Embed, and returns the element and the frame.
func embedded(page *browser.Page, form string) []string {
	page.Click("Embed")
	page.Click(form)
	return browser.Eval[[]string](page, `probe.all("dialog code").map((code) => code.textContent)`)
}

func TestTheCompactCardOfAPlanIsItsOffer(t *testing.T) {
	page := browser.Open(t, "view=plan&model=llama-3.3-70b&concurrency=200&max_tpot_ms=40&gpu_choices=h100-sxm,h200-sxm")
	offer := page.Text(".offer h2")
	element := embedded(page, "Compact card")[0]
	screenshot(page, "embed-dialog")
	_, element, _ = strings.Cut(element, "\n")
	host := openHost(t, element)
	host.Hover("[name=gpu]")
	shown := browser.Eval[string](host, `probe.one("ridgepoint-calculator").result?.gpus + " × "`) + host.Text("[name=gpu] [selected]")
	if !strings.HasPrefix(offer, shown) || host.Value("concurrency") != "200" || !browser.Eval[bool](host, `probe.one("ridgepoint-calculator").result?.tpot_ms <= 40`) {
		t.Errorf("the offer is %s, and its card:\n%s", offer, host.Text(".rp"))
	}
}

func TestEmbedsIgnoreAKernelImportAndSaySo(t *testing.T) {
	const link = "concurrency=16"
	origin := browser.ServeSite(t, hostPage(""))
	page := browser.NewPage(t)
	page.Visit(origin + browser.Folder + "#view=kernels&" + link)
	page.Drop(".drop-zone", map[string]string{"gemm.csv": gemmRows(1000)})
	page.Type("import-gpu", "h100-sxm")
	page.Click("Estimate")
	own := page.Metric("tpot_ms")
	element := embedded(page, "Compact card")[0]
	page.Wants("imported kernel benchmarks stay in this browser")
	page.Click("Whole Estimate view")
	frame := browser.Eval[string](page, `probe.all("dialog code")[1].textContent`)

	page.Visit(origin + "/docs/guide.html") // which shares the site's storage
	page.Do(`document.body.innerHTML = %s`, element+frame)
	page.Until(`frames[0].document.querySelector("[data-state=idle]")`)
	for _, document := range []string{"document", "frames[0].document"} {
		got := browser.Eval[float64](page, "Number("+document+`.querySelector("[data-metric=tpot_ms]").dataset.value)`)
		if wantTPOT(t, got, link); got == own {
			t.Error("the import has changed nothing, so this tests nothing")
		}
	}
}
