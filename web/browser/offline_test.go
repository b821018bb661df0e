package browser_test

import (
	"bytes"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ridgepoint/ridgepoint/web/browser"
	"github.com/ridgepoint/ridgepoint/web/site"
)

const keptOffline = "navigator.serviceWorker.controller?.state === 'activated'"

func TestThePageReadsBeforeTheModuleArrives(t *testing.T) {
	const first = "workload=chat&concurrency=128"
	for link, want := range map[string]string{"": first, "#model=qwen3-32b&tp=2&weights=fp8": "model=qwen3-32b&tp=2&weights=fp8"} {
		handler, release := gate(t, browser.Static(browser.Site(t).Files, nil))
		page := browser.NewPage(t)
		page.Before(`new MutationObserver(() => (window.seen ||= document.querySelector("[data-metric]")?.checkVisibility({ visibilityProperty: true })))
			.observe(document, { childList: true, subtree: true })`)
		page.Load(browser.Serve(t, handler).URL + browser.Folder + link)
		if link == "" {
			wantTPOT(t, page.Metric("tpot_ms"), first)
		} else if page.Count("[data-metric]") > 0 || browser.Eval[bool](page, "Boolean(seen)") || page.Value("model") != "qwen3-32b" {
			t.Errorf("a link showed the default scenario:\n%s", page.Text(".rp"))
		}

		page.Do(`probe.prepare("output_tokens", "77")`)
		page.Do(`document.execCommand("insertText", false, "77")`)
		if page.Count("[data-metric]") > 0 {
			t.Error("the default figures stand beside other inputs")
		}
		release()
		page.Settle()
		page.Press("7")
		wantTPOT(t, page.Metric("tpot_ms"), want+"&output_tokens=777")
		if link != "" && (page.Value("weights") != "fp8" || page.Value("gpu") != "h100-sxm" || page.Value("concurrency") != "") {
			t.Errorf("the inputs are not those of %s", link)
		}
	}
}

// laterRelease returns the site around another module, which an empty custom section makes.
func laterRelease(t *testing.T) *site.Site {
	t.Helper()
	next, err := browser.Site(t).WithModule(slices.Concat(browser.Site(t).Module(), []byte{0, 2, 1, 'x'}))
	if err != nil {
		t.Fatal(err)
	}
	return next
}

// A host serves whichever files were last deployed. With none, the network is down.
type host struct {
	files atomic.Pointer[site.Files]
	pages map[string]string
}

func (h *host) deploy(files site.Files) { h.files.Store(&files) }

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	files := *h.files.Load()
	if files == nil {
		panic(http.ErrAbortHandler)
	}
	browser.Static(files, h.pages).ServeHTTP(w, r)
}

func withoutModule(files site.Files) site.Files {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return strings.HasSuffix(name, ".wasm") })
	return files
}

func TestThePageOpensOfflineAndUpdatesWhole(t *testing.T) {
	old, next := browser.Site(t).Files, laterRelease(t).Files
	reworded := maps.Clone(next)
	reworded["index.html"] = bytes.Replace(next["index.html"], []byte("<html "), []byte(`<html class="reworded" `), 1)
	var network host
	server := browser.Serve(t, &network)
	page := browser.NewPage(t)
	page.ExpectError("service-worker.js")
	for _, step := range []struct {
		name           string
		deployed, want site.Files
	}{
		{"the first visit", old, old},
		{"offline", nil, old},
		{"a release without its module", withoutModule(next), old},
		{"a whole release", next, next},
		{"offline again", nil, next},
		{"a change to the page alone", reworded, reworded},
		{"offline after that", nil, reworded},
	} {
		network.deploy(step.deployed)
		page.Visit(server.URL + browser.Folder + "index.html#tp=2")
		page.Until(keptOffline)
		// A slow machine shows the kept page first.
		page.Until(`(await (await caches.match("./")).text()) === %s`, string(step.want["index.html"]))
		page.Reload()
		page.Type("concurrency", "8")
		wantTPOT(t, page.Metric("tpot_ms"), "tp=2&concurrency=8")
		for _, url := range browser.Eval[[]string](page, `performance.getEntriesByType("resource").map((entry) => entry.name)`) {
			if step.want[filepath.Base(url)] == nil {
				t.Errorf("%s: %s is of another release", step.name, url)
			}
		}
		if got, want := page.Count("html.reworded") > 0, bytes.Equal(step.want["index.html"], reworded["index.html"]); got != want {
			t.Errorf("%s: reworded is %t", step.name, got)
		}
	}
}

func TestTheSingleFileHasEveryView(t *testing.T) {
	single, err := browser.Site(t).SingleFile()
	dir := t.TempDir()
	if err == nil {
		err = site.Files{"ridgepoint.html": single}.Write(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	page := browser.NewPage(t)
	page.Visit("file://" + filepath.ToSlash(dir) + "/ridgepoint.html#tp=2")
	page.Type("concurrency", "8")
	wantTPOT(t, page.Metric("tpot_ms"), page.Link())
	for _, tab := range browser.Eval[[]string](page, `probe.all(".tabs a").map((a) => a.textContent)`) {
		page.Click(tab)
		if page.Text(".tabs [aria-current]") != tab || page.Count(".plot, table") == 0 || page.Count("[role=alert]") > 0 {
			t.Errorf("%s shows:\n%s", tab, page.Text(".rp"))
		}
	}
	if n := page.Requests("") - page.Requests("ridgepoint.html") - page.Requests("about:blank"); n > 1 {
		t.Errorf("%d requests beside the file and its icon", n)
	}
}
