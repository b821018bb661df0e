package browser_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/memory"
	"github.com/chromedp/chromedp/kb"

	"github.com/ridgepoint/ridgepoint/web/browser"
)

const libraryTag = `<script type="module" src="/docs/ridgepoint/ridgepoint.js"></script>`

// hostPage is a documentation page with the given body.
func hostPage(body string) map[string]string {
	return map[string]string{"/docs/guide.html": `<!doctype html><html lang="en"><title>Guide</title><body>` + body}
}

func openHost(t *testing.T, body string) *browser.Page {
	t.Helper()
	page := browser.NewPage(t)
	page.Before(watchModule)
	page.Visit(browser.ServeSite(t, hostPage(libraryTag+body)) + "/docs/guide.html")
	return page
}

// gate holds requests for the module until the returned function is called.
func gate(t *testing.T, next http.Handler) (http.Handler, func()) {
	opened := make(chan struct{})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".wasm") {
			select {
			case <-opened:
			case <-t.Context().Done():
			}
		}
		next.ServeHTTP(w, r)
	}), func() { close(opened) }
}

func TestAnEmbeddedPlanTakesItsGPU(t *testing.T) {
	page := openHost(t, `<ridgepoint-calculator id="a" view="plan" gpu="b200" concurrency="4">`)
	for _, step := range [][2]string{
		{`a.title = "unchanged"`, "1 × B200"},
		{`a.setAttribute("gpu", "h200-sxm")`, "1 × H200 SXM"},
		{`a.setAttribute("gpu-choices", "l40s,b200")`, "1 × L40S"},
	} {
		page.Do(step[0])
		if page.Settle(); !strings.HasPrefix(page.Text(".offer h2"), step[1]) {
			t.Errorf("after %s the plan is %s", step[0], page.Text(".offer h2"))
		}
	}
}

func TestElementFollowsItsAttributesAndFiresEvents(t *testing.T) {
	page := openHost(t, `<ridgepoint-calculator id="a" class="b" model="qwen3-32b" input-tokens="2000" concurrency="32" controls="gpu concurrency">`)
	wantTPOT(t, page.Metric("tpot_ms"), "model=qwen3-32b&input_tokens=2000&concurrency=32")
	if n := page.Count("input, select"); n != 2 {
		t.Errorf("the reader has %d inputs", n)
	}
	page.Do(`void (window.heard = [], ["ridgepoint-result", "ridgepoint-error"].forEach((type) => addEventListener(type, (e) => heard.push(e.detail))))`)
	page.Type("concurrency", "8")
	page.Do(`a.setAttribute("tp", "3")`)
	page.Do(`a.setAttribute("tp", "2")`)
	page.Do(`a.removeAttribute("input-tokens")`)
	if got := browser.Eval[string](page, `heard.map((d) => d.field ?? d.scenario.concurrency).join()`); got != "8,tp,8,8" {
		t.Errorf("the events were %s", got)
	}
	const final = "model=qwen3-32b&tp=2&concurrency=8"
	wantTPOT(t, browser.Eval[float64](page, "heard.at(-1).result.tpot_ms"), final)
	wantTPOT(t, browser.Eval[float64](page, "a.result.tpot_ms"), final)

	if got := browser.Eval[string](page, `navigator.serviceWorker.getRegistrations().then((workers) =>
		[location.hash, document.title, localStorage.length, workers.length, typeof Go, typeof fs, typeof process].join())`); got != ",Guide,0,0,undefined,undefined,undefined" {
		t.Errorf("the host's address, title, storage, workers and globals are %s", got)
	}
	page.Do(`a.setAttribute("concurency", "4")`)
	page.Wants(`did you mean "concurrency"?`)

	page.Visit(browser.Eval[string](page, `probe.labelled("Open in Ridgepoint").href`))
	wantTPOT(t, page.Metric("tpot_ms"), final)
}

func TestElementShowsWholeViews(t *testing.T) {
	page := openHost(t, `<ridgepoint-calculator view="estimate" controls="tp"></ridgepoint-calculator>`)
	page.Wants("Roofline")
	if n := page.Count("input, select"); n != 1 {
		t.Errorf("the reader has %d inputs", n)
	}
	for _, view := range []string{"sweep", "plan"} {
		page.Do(`probe.one("ridgepoint-calculator").setAttribute("view", %s)`, view)
		page.Settle()
		if page.Count(`[data-key="`+view+`"] .plot`) == 0 {
			t.Errorf("the %s view has no plot:\n%s", view, page.Text(".rp"))
		}
	}
}

func TestElementKeepsStylesApart(t *testing.T) {
	pages := hostPage(libraryTag + `<link rel="stylesheet" href="host.css"><p class="notice">Host</p>
		<ridgepoint-calculator id="narrow" theme="dark"></ridgepoint-calculator><ridgepoint-calculator id="wide"></ridgepoint-calculator>`)
	pages["/docs/host.css"] = `* { color: red; font-size: 40px; letter-spacing: 5px } input { display: none }
		#narrow { width: 320px } #wide { --ridgepoint-accent: rgb(1, 2, 3) }`
	page := browser.NewPage(t)
	page.Visit(browser.ServeSite(t, pages) + "/docs/guide.html")
	for expression, want := range map[string]string{
		`style(wide, "input").color`:                                  "rgb(23, 27, 33)",
		`style(wide, "input").display`:                                "block",
		`style(wide, "label").letterSpacing`:                          "normal",
		`style(wide, "a").color`:                                      "rgb(1, 2, 3)",
		`style(narrow, "input").color`:                                "rgb(231, 234, 238)",
		`getComputedStyle(document.querySelector(".notice")).padding`: "0px",
		`String(narrow.offsetHeight > 1.4 * wide.offsetHeight)`:       "true",
	} {
		got := browser.Eval[string](page, `((style) => `+expression+`)((e, selector) => getComputedStyle(e.shadowRoot.querySelector(selector)))`)
		if got != want {
			t.Errorf("%s is %s, want %s", expression, got, want)
		}
	}
}

func TestElementsShareOneLazyDownloadAndMoveNothing(t *testing.T) {
	const body = libraryTag + `<div style="height: 3000px"></div>
		<ridgepoint-calculator></ridgepoint-calculator>
		<ridgepoint-calculator controls="model tp offline"></ridgepoint-calculator>
		<ridgepoint-calculator controls style="width: 330px"></ridgepoint-calculator>
		<ridgepoint-calculator tp="3" style="width: 500px"></ridgepoint-calculator>
		<ridgepoint-calculator view="estimate"></ridgepoint-calculator>`
	handler, release := gate(t, browser.Static(browser.Site(t).Files, hostPage(body)))
	page := browser.NewPage(t)
	page.Before(watchModule)
	page.Resize(900, 2400)
	page.Visit(browser.Serve(t, handler).URL + "/docs/guide.html")
	if n := page.Requests(".wasm"); n != 0 {
		t.Errorf("%d downloads with nothing in view", n)
	}
	const heights = `probe.all("ridgepoint-calculator").map((e) => e.offsetHeight).join()`
	before := browser.Eval[string](page, heights)
	page.Do("scrollTo(0, 9000)")
	page.Until(`probe.all("[data-state=loading]").length === 5`)
	release()
	page.Settle()
	if after := browser.Eval[string](page, heights); after != before {
		t.Errorf("heights went from %s to %s", before, after)
	}
	if downloads, runtimes := page.Requests(".wasm"), browser.Eval[int](page, "instances.length"); downloads != 1 || runtimes != 1 {
		t.Errorf("%d downloads and %d runtimes", downloads, runtimes)
	}
}

// Client-side navigation is this: the page's script swaps content in and out.
func TestAThousandMountsLeaveMemoryFlat(t *testing.T) {
	page := openHost(t, `<main></main>`)
	type usage struct{ moduleMiB, nodes, listeners float64 }
	churn := func(rounds int) usage {
		page.Do(`(async (main) => {
			for (let round = 0; round < %s; round++) {
				main.innerHTML = "<ridgepoint-calculator></ridgepoint-calculator>".repeat(50);
				for (const element of main.children) element.style.height = 0; // all are in view
				await probe.until(() => probe.all("[data-state=idle]").length === 50);
			}
			main.replaceChildren();
			await probe.settle();
		})(probe.one("main"))`, rounds)
		for range 2 {
			browser.Call(page, heapprofiler.CollectGarbage, cdp.Empty{})
		}
		counts := browser.Call(page, memory.GetDOMCounters, cdp.Empty{})
		return usage{browser.Eval[float64](page, "instances[0].mem.buffer.byteLength / 2 ** 20"), float64(counts.Nodes), float64(counts.JsEventListeners)}
	}
	// Chromium holds on to the last one to three rounds, by chance. A leak would raise the least that it holds.
	least := func(rounds int) usage {
		u := churn(rounds)
		for range 12 {
			next := churn(1)
			u = usage{next.moduleMiB, min(u.nodes, next.nodes), min(u.listeners, next.listeners)}
		}
		return u
	}
	warm, later := least(12), least(8)
	if later.moduleMiB > warm.moduleMiB+6 || later.nodes > warm.nodes+1000 || later.listeners > warm.listeners+100 { // An element has 330 to 340 nodes.
		t.Errorf("usage went from %+v to %+v", warm, later)
	}
}

func TestAMovedElementKeepsTheReadersEdits(t *testing.T) {
	page := openHost(t, `<ridgepoint-calculator></ridgepoint-calculator><main></main>`)
	page.Type("concurrency", "8")
	page.Do(`probe.one("main").append(probe.one("ridgepoint-calculator"))`)
	page.Settle()
	page.Type("input_tokens", "99")
	wantTPOT(t, page.Metric("tpot_ms"), "concurrency=8&input_tokens=99")
}

func TestElementFromAnotherOriginWithTheWrongType(t *testing.T) {
	files := browser.Static(browser.Site(t).Files, nil)
	library := browser.Serve(t, browser.WithHeader("Access-Control-Allow-Origin", "*", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".wasm") {
			w.Header().Set("Content-Type", "text/plain")
		}
		files.ServeHTTP(w, r)
	})))
	host := hostPage(strings.Replace(libraryTag, "/docs", library.URL+"/docs", 1) + `<ridgepoint-calculator tp="2">`)
	page := browser.NewPage(t)
	page.Allow(library.URL)
	page.Visit(browser.Serve(t, browser.Static(nil, host)).URL + "/docs/guide.html")
	wantTPOT(t, page.Metric("tpot_ms"), "tp=2")
}

func TestElementBesideAnotherGoProgram(t *testing.T) {
	dir := t.TempDir()
	source := `package main
		import "syscall/js"
		func main() {
			js.Global().Set("other", js.FuncOf(func(js.Value, []js.Value) any { return "alive" }))
			select {}
		}`
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-o", filepath.Join(dir, "other.wasm"), filepath.Join(dir, "main.go"))
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	pages := hostPage(`<script src="wasm_exec.js"></script><script src="other.js"></script>` + libraryTag + `<ridgepoint-calculator tp="2">`)
	pages["/docs/other.js"] = `const theirs = Go, go = new Go();
		WebAssembly.instantiateStreaming(fetch("other.wasm"), go.importObject).then(({ instance }) => go.run(instance));`
	glue := filepath.Join(strings.TrimSpace(run(t, "", "go", "env", "GOROOT")), "lib", "wasm", "wasm_exec.js")
	for _, path := range []string{filepath.Join(dir, "other.wasm"), glue} {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages["/docs/"+filepath.Base(path)] = string(content)
	}
	page := browser.NewPage(t)
	page.Visit(browser.ServeSite(t, pages) + "/docs/guide.html")
	page.Until(`window.other?.() === "alive" && Go === theirs`)
	page.Type("concurrency", "8")
	wantTPOT(t, page.Metric("tpot_ms"), "tp=2&concurrency=8")
}

func TestAFailedLoadOffersARetry(t *testing.T) {
	var mended atomic.Bool
	files := browser.Static(browser.Site(t).Files, hostPage(libraryTag+`<ridgepoint-calculator tp="2">`))
	server := browser.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".wasm") && !mended.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		files.ServeHTTP(w, r)
	}))
	for _, path := range []string{"/docs/guide.html", browser.Folder + "#tp=2"} {
		mended.Store(false)
		page := browser.NewPage(t)
		page.ExpectError("503")
		page.Visit(server.URL + path)
		page.Wants("could not start", "status 503")
		mended.Store(true)
		page.Click("Try again")
		wantTPOT(t, page.Metric("tpot_ms"), "tp=2")
	}
}

func TestTheEmbedButtonsSnippetsWork(t *testing.T) {
	pages := hostPage("")
	origin := browser.ServeSite(t, pages)
	page := browser.NewPage(t)
	page.Visit(origin + browser.Folder + "#model=qwen3-32b&rate=2")
	page.Click("Embed")
	snippets := browser.Eval[[]string](page, `probe.all("dialog code").map((code) => code.textContent)`)
	page.Allow(origin)

	host := browser.Serve(t, browser.Static(nil, hostPage(snippets[1])))
	page.Load(host.URL + "/docs/guide.html")
	page.Visit(browser.Eval[string](page, `probe.one("iframe").src`))
	wantTPOT(t, page.Metric("tpot_ms"), "model=qwen3-32b&rate=2")
	page.Wants("Open in Ridgepoint")

	page.Visit(origin + "/docs/guide.html")
	page.Do(`document.body.append(document.createRange().createContextualFragment(%s))`, snippets[0])
	page.Until(`probe.all("[data-state=still]").length`)
	wantTPOT(t, page.Metric("tpot_ms"), "model=qwen3-32b&rate=2")
	page.Type("rate", "1")
	wantTPOT(t, page.Metric("tpot_ms"), "model=qwen3-32b&rate=1")
}

func TestElementInMkDocs(t *testing.T) {
	mkdocs, dir := browser.Program(t, "mkdocs"), t.TempDir()
	if err := browser.Site(t).Files.Write(filepath.Join(dir, "docs", "ridgepoint")); err != nil {
		t.Fatal(err)
	}
	// The default theme would fetch its highlighter from another origin.
	for name, content := range map[string]string{
		"mkdocs.yml":      "site_name: Guide\ntheme: {name: mkdocs, highlightjs: false}\n",
		"docs/index.md":   "# Home\n",
		"docs/sizing.md":  "# Sizing\n\n<script type=\"module\" src=\"../ridgepoint/ridgepoint.js\"></script>\n<ridgepoint-calculator model=\"qwen3-32b\" concurrency=\"32\" controls=\"model gpu concurrency\"></ridgepoint-calculator>\n",
		"docs/written.md": "# Written\n\nBefore *this*:\n\n" + written(t, "input_tokens=99&output_tokens=77", "../ridgepoint/") + "\n\nAfter.\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	run(t, dir, mkdocs, "build", "--quiet")
	page := browser.NewPage(t)
	origin := browser.Serve(t, http.FileServer(http.Dir(filepath.Join(dir, "site")))).URL
	page.Visit(origin + "/written/")
	if page.Count("[data-state=still] input") != 3 {
		t.Errorf("Markdown has changed the card: %s", page.Text("ridgepoint-calculator"))
	}
	page.Visit(origin + "/sizing/")
	page.ClickOn("[name=model]")
	page.Press("gpt-oss-20b" + kb.Enter) // The theme has shortcuts on p and s.
	wantTPOT(t, page.Metric("tpot_ms"), "model=gpt-oss-20b&concurrency=32")
	if *screenshots != "" {
		page.Screenshot(filepath.Join(*screenshots, "mkdocs.png"))
	}
}
