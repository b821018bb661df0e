package browser_test

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/web/browser"
)

const smallConfig = `{"model_type": "llama", "num_hidden_layers": 4, "hidden_size": 512, "num_attention_heads": 8,
	"intermediate_size": 2048, "vocab_size": 1000}`

// run returns the output of a command that must succeed.
func run(t *testing.T, dir string, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	var stderr strings.Builder
	command.Dir, command.Stderr = dir, &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &stderr)
	}
	return string(out)
}

// wantTPOT fails the test unless got is what the native calculator gives for a link.
// Some processors fuse a multiplication and an addition, so the last digits may differ.
func wantTPOT(t *testing.T, got float64, link string) {
	t.Helper()
	scenario, err := calc.ParseFragment(link)
	if err != nil {
		t.Fatal(err)
	}
	want, err := calc.Predict(scenario)
	if ratio := got / want.TPOTMs; err != nil || !(ratio > 1-1e-6 && ratio < 1+1e-6) {
		t.Errorf("TPOT is %g ms, and %g for %s (%v)", got, want.TPOTMs, link, err)
	}
}

func tpotOf(t *testing.T, resultJSON string) float64 {
	t.Helper()
	var result calc.Result
	if err := json.Unmarshal([]byte(resultJSON), &result); err != nil {
		t.Fatalf("%v: %s", err, resultJSON)
	}
	return result.TPOTMs
}

func TestAnEditGivesTheCommandLinesFigure(t *testing.T) {
	page := browser.Open(t, "model=qwen3-32b")
	page.Type("concurrency", "32")
	want := tpotOf(t, run(t, "", "go", "run", "../../cmd/ridgepoint", "predict", "--model", "qwen3-32b", "--concurrency", "32", "--format", "json"))
	wantTPOT(t, want, page.Link())
	wantTPOT(t, page.Metric("tpot_ms"), page.Link())
	if !strings.Contains(page.Link(), "concurrency=32") {
		t.Errorf("the link is %s", page.Link())
	}
}

func TestFiguresFollowAKeystrokeBeforeTheCurves(t *testing.T) {
	page := browser.Open(t, "concurrency=1")
	changed := browser.Eval[[2]bool](page, `(() => {
		const read = () => [probe.one("[data-metric=tpot_ms]").dataset.value, probe.one(".bar").innerHTML];
		window.before = read();
		probe.one("[name=concurrency]").value = "64";
		probe.one("[name=concurrency]").dispatchEvent(new Event("input", { bubbles: true }));
		return read().map((now, i) => now !== before[i]);
	})()`)
	if changed != [2]bool{true, false} {
		t.Errorf("within the event, the figure and the bar changed: %v", changed)
	}
	page.Until(`probe.one(".bar").innerHTML !== before[1]`)
}

func TestInputsAreNeverReplaced(t *testing.T) {
	page := browser.Open(t, "input_tokens=1024")
	page.Do(`(window.typed = probe.one("[name=input_tokens]"), typed.focus(), typed.setSelectionRange(2, 2))`)
	page.Press("x")
	page.Wants(`"10x24" is not a number`)
	page.Press(kb.Backspace + "5")
	if got := browser.Eval[string](page, "`${document.activeElement === typed} ${typed.value} ${typed.selectionStart}`"); got != "true 10524 3" {
		t.Errorf("focus, text and caret are %s", got)
	}
	wantTPOT(t, page.Metric("tpot_ms"), "input_tokens=10524")
}

func TestBackAndForward(t *testing.T) {
	page := browser.Open(t, "model=llama-3.1-70b")
	page.Click("Use FP8")
	page.Type("tp", "2")
	page.Back()
	if page.Value("tp") != "" || page.Value("weights") != "fp8" {
		t.Errorf("Back led to %s", page.Link())
	}
	page.Back()
	page.Wants("does not fit")
	page.Forward()
	page.Forward()
	wantTPOT(t, page.Metric("tpot_ms"), "model=llama-3.1-70b&weights=fp8&tp=2")
}

func TestKeyboard(t *testing.T) {
	page := browser.Open(t, "concurrency=16")
	page.Do(`probe.labelled("Embed").focus()`)
	page.Press(kb.Enter)
	page.Wants("<ridgepoint-calculator")
	page.Press(kb.Escape)
	page.Until(`probe.all("dialog").length === 0`)

	page.Press(kb.Tab + "qwen3 32" + kb.Enter)
	page.Do(`probe.one("[name=concurrency-slider]").focus()`)
	page.Press(kb.ArrowRight)
	wantTPOT(t, page.Metric("tpot_ms"), "model=qwen3-32b&concurrency=20")

	page.Do(`probe.labelled("Per GPU").focus()`)
	page.Press(kb.Tab + strings.Repeat(kb.ArrowLeft, 30) + kb.ArrowRight)
	if got := page.Text(".readout"); !strings.HasPrefix(got, "2 users") {
		t.Errorf("the read-out is %q", got)
	}
	page.Press(kb.Enter)
	wantTPOT(t, page.Metric("tpot_ms"), "model=qwen3-32b&concurrency=2")
}

func TestPointer(t *testing.T) {
	page := browser.Open(t, "concurrency=16")
	page.ClickOn("[name=model]")
	page.Click("Qwen3 32B")
	page.Hover(`[data-tip^="4 users"]`)
	if got := page.Text(".readout"); !strings.HasPrefix(got, "4 users") {
		t.Errorf("the read-out is %q", got)
	}
	page.ClickOn(`[data-tip^="4 users"]`)
	wantTPOT(t, page.Metric("tpot_ms"), "model=qwen3-32b&concurrency=4")

	page.Do(`void (navigator.clipboard.writeText = async (text) => (window.copied = text))`)
	page.Click("Share")
	page.Wants("Link copied")
	page.Until(`copied === location.href`)
}

func TestAConfigIsDroppedOrPicked(t *testing.T) {
	page := browser.Open(t, "")
	page.Drop(".figures", map[string]string{"config.json": smallConfig})
	page.Reload()
	page.Wants("4 layers")

	path := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(path, []byte(strings.Replace(smallConfig, "4,", "6,", 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	page.Pick("[type=file]", path)
	page.Wants("6 layers")
}

func TestFetchFromAMockOfHuggingFace(t *testing.T) {
	mock := browser.Serve(t, browser.WithHeader("Access-Control-Allow-Origin", "*", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/me/small/resolve/main/config.json" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = w.Write([]byte(smallConfig))
	})))
	page := browser.NewPage(t)
	page.Allow(mock.URL)
	page.ExpectError(mock.URL)
	page.Before(`{ const real = fetch; fetch = (url, init) => real(String(url).replace("https://huggingface.co", "` + mock.URL + `"), init); }`)
	page.Visit(browser.Serve(t, browser.Static(browser.Site(t).Files, nil)).URL + browser.Folder)

	page.Type("repo", "me/small")
	if n := page.Requests("config.json"); n != 0 {
		t.Errorf("%d requests before Fetch was pressed", n)
	}
	page.Click("Fetch")
	page.Wants("4 layers")
	page.Type("repo", "me/gated")
	page.Press(kb.Enter)
	page.Wants("gated", "Paste or drop")
	mock.Close()
	page.Click("Fetch")
	page.Wants("could not be reached", "4 layers")
}
