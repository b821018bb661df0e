package browser_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/ridgepoint/ridgepoint/web/browser"
)

const nvfp4Quantisation = `{"quantization": {"quant_algo": "NVFP4", "kv_cache_quant_algo": "FP8"}}`

// openWithHub opens the page with its requests for Hugging Face going to a mock.
func openWithHub(t *testing.T, link string, hub http.HandlerFunc) *browser.Page {
	t.Helper()
	mock := browser.Serve(t, browser.WithHeader("Access-Control-Allow-Origin", "*", hub))
	page := browser.NewPage(t)
	page.Allow(mock.URL)
	page.Before(`{ const real = fetch; fetch = (url, init) => real(String(url).replace("https://huggingface.co", "` + mock.URL + `"), init); }`)
	page.Visit(browser.Serve(t, browser.Static(browser.Site(t).Files, nil)).URL + browser.Folder + "#" + link)
	return page
}

func serveCheckpoint(w http.ResponseWriter, r *http.Request) {
	_, _ = w.Write([]byte(map[string]string{
		"/me/small-NVFP4/resolve/v2/config.json":          smallConfig,
		"/me/small-NVFP4/resolve/v2/hf_quant_config.json": nvfp4Quantisation,
	}[r.URL.Path]))
}

func TestFetchReadsBothFilesOfABranch(t *testing.T) {
	page := openWithHub(t, "gpu=b200", serveCheckpoint)
	page.Type("repo", "huggingface.co/me/small-NVFP4/tree/v2?library=vllm")
	page.Click("Fetch")
	page.Reload()
	wantValue(t, page, "model", "small-NVFP4")
	page.Wants("4 layers", "Auto: NVFP4", "Auto: FP8")
	if !strings.Contains(page.Link(), "me/small-NVFP4") {
		t.Errorf("the link has lost the repository: %s", page.Link())
	}
}

func TestALateFetchLeavesALaterChoice(t *testing.T) {
	chosen := make(chan struct{})
	page := openWithHub(t, "", func(w http.ResponseWriter, r *http.Request) {
		<-chosen
		serveCheckpoint(w, r)
	})
	page.Type("repo", "me/small-NVFP4@v2")
	// The page's own actions would wait for the answer.
	page.Do(`document.querySelector("[data-action=model-fetch]").click();
		const input = document.querySelector("[name=model]");
		input.value = "qwen3-8b";
		input.dispatchEvent(new Event("input", { bubbles: true }))`)
	page.Until(`document.querySelector("[data-action=model-fetch]").textContent === "Fetching…"`)
	close(chosen)
	page.Until(`document.querySelector("[data-action=model-fetch]").textContent === "Fetch"`)
	page.Wants("36 layers")
}

func TestADroppedConfigOutlastsAPastedOne(t *testing.T) {
	page := browser.Open(t, "gpu=b200")
	page.Type("config", smallConfig)
	page.Drop(".figures", map[string]string{"config.json": strings.Replace(smallConfig, "4,", "6,", 1), "hf_quant_config.json": nvfp4Quantisation})
	page.ClickOn("[name=gpu_hour_usd], [name=input_tokens]")
	page.Wants("6 layers", "Auto: NVFP4")
	page.Back()
	page.ClickOn("[name=config]")
	page.Back()
	page.ClickOn("[name=output_tokens]")
	page.Wants("32 layers")
}

func TestEveryBadDropIsSeen(t *testing.T) {
	page := browser.Open(t, "")
	for range 2 {
		page.Drop(".figures", map[string]string{"config.json": `{"model_type": "bert"}`})
		if !browser.Eval[bool](page, `document.querySelector(".model-editor .notice").checkVisibility()`) {
			t.Fatal("the failure is hidden")
		}
		page.Wants("Could not use config.json: bert is an encoder")
		page.ClickOn(".model-editor summary")
	}
}

func TestThePickerByKeyboard(t *testing.T) {
	page := browser.Open(t, "")
	for text, want := range map[string]string{"DeepSeek V3": "deepseek-v3", "Llama 3 70B": "llama-3-70b", "llama3.3": "llama-3.3-70b"} {
		page.Type("model", text)
		page.Press(kb.Enter)
		wantValue(t, page, "model", want)
	}
	page.Type("model", "gpt oss")
	page.Press(kb.ArrowDown)
	page.Press(kb.Tab)
	wantValue(t, page, "model", "gpt-oss-120b")

	page.Drop(".figures", map[string]string{"config.json": smallConfig})
	page.ClickOn("[name=model]")
	page.Press(kb.Enter)
	page.Wants("4 layers")
}

func TestAPrecisionStaysWithItsModel(t *testing.T) {
	page := browser.Open(t, "weights=bf16&kv_cache=fp8")
	page.Type("model", "gpt-oss 120")
	page.Press(kb.Enter)
	wantValue(t, page, "weights", "")
	page.Wants("Auto: MXFP4")

	page.Type("weights", "bf16")
	page.Click("Use Auto precision")
	wantValue(t, page, "weights", "")
}
