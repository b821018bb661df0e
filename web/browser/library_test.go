package browser_test

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ridgepoint/ridgepoint/web/browser"
	"github.com/ridgepoint/ridgepoint/web/site"
)

// exercise uses the whole library, given its load, and returns a result as JSON.
const exercise = `async function exercise(load) {
	const ridgepoint = await load();
	const check = (ok, what) => { if (!ok) throw new Error(what); };
	for (const [field, value] of [["tp", 3], ["rate", NaN], ["gpu", "tpu"]]) {
		let thrown;
		try { ridgepoint.predict({ [field]: value }); } catch (error) { thrown = error; }
		check(thrown instanceof Error && thrown.field === field && thrown.message.includes(field), field + ": " + thrown);
	}
	for (const scenario of [{ rate: 99, offline: false }, { workload: "chat", concurrency: 8, prefill_replicas: 1, speculation: "eagle" }]) {
		// A null keeps the call from being packed.
		check(JSON.stringify(ridgepoint.predict(scenario)) === JSON.stringify(ridgepoint.predict({ ...scenario, tp: null })), "packed");
	}
	const trace = "timestamp,input_tokens,output_tokens\n0,900,50\n40,900,50\n70,10,5\n";
	for (const form of [trace, new TextEncoder().encode(trace)]) check(ridgepoint.predict({ trace: form, trace_unit: "ms" }).requests === 3, "trace");
	check(ridgepoint.commands({ tp: 2 }).launch.includes("vllm serve"), "commands");
	check(ridgepoint.models().some((model) => model.id === "qwen3-32b"), "models");
	check(ridgepoint.gpus().some((gpu) => gpu.id === "b200"), "gpus");
	const [one, eight] = ridgepoint.sweep({ vary: "concurrency", values: [1, 8] }).lines[0].points;
	check(eight.output_tps > one.output_tps, "sweep");
	const [offer] = ridgepoint.plan({ gpu: "h100-sxm", max_tpot_ms: 20 }).offers;
	check(ridgepoint.predict(offer.scenario).tpot_ms <= 20, "plan");
	return JSON.stringify(ridgepoint.predict({ model: "qwen3-32b", concurrency: 32 }));
}
`

const exercised = "model=qwen3-32b&concurrency=32"

func TestLibraryInAPageAndAWorker(t *testing.T) {
	pages := hostPage("")
	pages["/docs/worker.js"] = exercise + `import { load } from "./ridgepoint/ridgepoint.js";
		exercise(load).then(postMessage, (error) => postMessage(String(error)));`
	page := browser.NewPage(t)
	page.Visit(browser.ServeSite(t, pages) + "/docs/guide.html")
	for _, expression := range []string{
		exercise + `import("/docs/ridgepoint/ridgepoint.js").then(({ load }) => exercise(load))`,
		`new Promise((done) => (new Worker("worker.js", { type: "module" }).onmessage = (event) => done(event.data)))`,
	} {
		wantTPOT(t, tpotOf(t, browser.Eval[string](page, expression)), exercised)
	}
}

func write(t *testing.T, dir string, files site.Files) {
	t.Helper()
	if err := files.Write(dir); err != nil {
		t.Fatal(err)
	}
}

// runInNode exercises the library that a script in dir imports as specifier.
func runInNode(t *testing.T, dir, specifier string) {
	t.Helper()
	write(t, dir, site.Files{"use.mjs": []byte(exercise + `import { load } from "` + specifier + `"; console.log(await exercise(load));`)})
	wantTPOT(t, tpotOf(t, run(t, dir, browser.Program(t, "node"), "use.mjs")), exercised)
}

func TestPackagesWorkOutsideTheCheckout(t *testing.T) {
	packages, err := browser.Site(t).Packages()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write(t, dir, packages)
	only := func(pattern string) string {
		matches, _ := filepath.Glob(filepath.Join(dir, pattern))
		if len(matches) != 1 {
			t.Fatalf("%s matches %q", pattern, matches)
		}
		return matches[0]
	}

	t.Run("npm", func(t *testing.T) {
		project := t.TempDir()
		write(t, project, site.Files{"package.json": []byte("{}")})
		run(t, project, browser.Program(t, "npm"), "install", "--offline", "--no-audit", "--no-fund", "--cache", t.TempDir(), only("*.tgz"))
		runInNode(t, project, "ridgepoint")
		wantPapers(t, filepath.Join(project, "node_modules", "ridgepoint"))
	})

	t.Run("archive", func(t *testing.T) {
		run(t, dir, browser.Program(t, "tar"), "xzf", only("*.tar.gz"))
		folder := filepath.Dir(only("*/site"))
		wantPapers(t, folder)
		wantTPOT(t, tpotOf(t, run(t, folder, "./ridgepoint", "predict", "--tp", "2", "--format", "json")), "tp=2")
		runInNode(t, folder, "./site/ridgepoint.js")

		page := browser.NewPage(t)
		page.Visit(startServer(t, folder) + "#tp=2")
		wantTPOT(t, page.Metric("tpot_ms"), "tp=2")
	})
}

func wantPapers(t *testing.T, folder string) {
	t.Helper()
	for _, name := range []string{"README.md", "NOTICE", "LICENSES/Apache-2.0.txt", "LICENSES/go.txt"} {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			t.Error(err)
		}
	}
}

func TestAFreshCloneBuildsTheSite(t *testing.T) {
	git, origin, dir := browser.Program(t, "git"), t.TempDir(), t.TempDir()
	// The origin holds the working tree as it is, committed or not.
	tree := []string{"--git-dir", origin, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.test"}
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}, {"commit", "-q", "--no-verify", "--no-gpg-sign", "-m", "Test"}} {
		run(t, "../..", git, slices.Concat(tree, args)...)
	}
	run(t, dir, git, "clone", "-q", "file://"+origin, ".")
	run(t, dir, browser.Program(t, "make"), "site")
	runInNode(t, dir, "./dist/site/ridgepoint.js")
}

// startServer runs the archive's server until the test ends, and returns its URL.
func startServer(t *testing.T, folder string) string {
	t.Helper()
	server := exec.CommandContext(t.Context(), "./serve", "-addr", "127.0.0.1:0", "-dir", "site")
	server.Dir = folder
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // It is killed, so it always reports an error.
	line, err := bufio.NewReader(out).ReadString('\n')
	_, address, found := strings.Cut(line, "http://")
	if !found {
		t.Fatalf("the server said %q: %v", line, err)
	}
	return "http://" + strings.TrimSuffix(strings.Fields(address)[0], "/") + "/"
}

// firefoxPreferences turn off background networking, and send what is left of it nowhere.
const firefoxPreferences = `
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.trr.mode", 5);
user_pref("app.update.enabled", false);
user_pref("app.normandy.enabled", false);
user_pref("browser.region.network.url", "");
user_pref("browser.safebrowsing.malware.enabled", false);
user_pref("browser.safebrowsing.phishing.enabled", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("extensions.update.enabled", false);
user_pref("extensions.getAddons.cache.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("toolkit.telemetry.enabled", false);
`

// The page under test reports by a request, since chromedp does not drive Firefox.
func TestFirefox(t *testing.T) {
	firefox, profile := browser.Program(t, "firefox-esr", "firefox"), t.TempDir()
	pages := hostPage(libraryTag + `<ridgepoint-calculator tp="2"></ridgepoint-calculator><iframe src="ridgepoint/#tp=2"></iframe><iframe src="single.html#tp=2"></iframe><script src="drive.js"></script>`)
	pages["/docs/drive.js"] = `const edit = async (root) => {
			while (!root()?.querySelector("[data-state=idle]")) await new Promise((done) => setTimeout(done, 20));
			const input = root().querySelector("[name=concurrency]");
			input.value = "8";
			input.dispatchEvent(new Event("input", { bubbles: true }));
			return '{"tpot_ms": ' + root().querySelector("[data-metric=tpot_ms]").dataset.value + "}";
		};
		for (const root of [() => document.querySelector("ridgepoint-calculator").shadowRoot, () => frames[0].document, () => frames[1].document]) {
			edit(root).catch(String).then((body) => fetch("/report", { method: "POST", body }));
		}`
	reports := make(chan string, 3)
	mux := http.NewServeMux()
	mux.Handle("/", browser.WithHeader("Content-Security-Policy", browser.Policy, browser.Static(browser.Site(t).Files, pages)))
	single, err := browser.Site(t).SingleFile()
	if err != nil {
		t.Fatal(err)
	}
	mux.Handle("/docs/single.html", browser.Static(nil, map[string]string{"/docs/single.html": string(single)}))
	mux.HandleFunc("/report", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reports <- string(body)
	})
	write(t, profile, site.Files{"user.js": []byte(firefoxPreferences)})
	command := exec.CommandContext(t.Context(), firefox, "--headless", "--no-remote", "--profile", profile, browser.Serve(t, mux).URL+"/docs/guide.html")
	command.Env = append(os.Environ(), "HOME="+profile)
	// Wait then lasts until Firefox's own processes have closed the pipe, and left the profile alone.
	command.Stderr, command.WaitDelay = io.Discard, time.Minute
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() }) // It is killed, so it always reports an error.
	for range cap(reports) {
		select {
		case report := <-reports:
			wantTPOT(t, tpotOf(t, report), "tp=2&concurrency=8")
		case <-time.After(2 * time.Minute):
			t.Fatal("Firefox did not report")
		}
	}
}
