package browser_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/web/browser"
)

func TestStartFromACommandAndItsLog(t *testing.T) {
	log, err := os.ReadFile("../../describe/testdata/vllm.log")
	if err != nil {
		t.Fatal(err)
	}
	page := browser.Open(t, "concurrency=8")
	page.ClickOn(`[data-key="Paste or drop what you have"] > summary`)
	page.Type("pasted", "vllm serve Qwen/Qwen3-32B -tp 2 --api-key SECRET")
	if page.Value("tp") != "2" || !strings.HasSuffix(page.Value("pasted"), "SECRET") {
		t.Errorf("the box holds %q, and the link is %s", page.Value("pasted"), page.Link())
	}
	page.Drop(".figures", map[string]string{"server.log": string(log)})
	page.Wants("H200 SXM", "Measured, beside our estimate", "30.6 GiB", "--enforce-eager")
	if kept := browser.Eval[string](page, `location.href + JSON.stringify([localStorage, sessionStorage, history.state])`); strings.Contains(kept, "SECRET") {
		t.Errorf("a key is kept in %s", kept)
	}
}
