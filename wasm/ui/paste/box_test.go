package paste_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/estimate"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
)

const command = "HF_TOKEN=hf_SECRETabcdefghijklmnopqrstuvwx vllm serve Qwen/Qwen3-32B -tp 2 --api-key SECRET --enforce-eager"

func scrape(requests int) string {
	return fmt.Sprintf("vllm:request_success_total %d\nvllm:prompt_tokens_total %d\nvllm:generation_tokens_total %d\n"+
		"vllm:time_to_first_token_seconds_count %[1]d\nvllm:time_to_first_token_seconds_sum %[4]g\n", requests, 700*requests, 90*requests, 0.2*float64(requests))
}

func TestWhatIsPastedBecomesTheScenarioAndCanBeUndone(t *testing.T) {
	host := new(uitest.Host)
	s := uitest.Start(t, host, ui.Options{Link: "gpu=b200&pp=2&weights=fp8&concurrency=16"}, new(estimate.View))
	before := s.Link()
	s.Type("pasted", command)
	s.Wants("the pasted text (command) vLLM Qwen3 32B TP 2", "--enforce-eager", "Nothing names the GPU.", "The estimate uses B200.")
	if link := s.Link(); link != "model=Qwen/Qwen3-32B&gpu=b200&tp=2&concurrency=16&engine=vllm" || strings.Contains(fmt.Sprint(host.Storage), "SECRET") {
		t.Errorf("the link is %s, and storage holds %v", link, host.Storage)
	}
	if s.Click("Undo and clear"); s.Link() != before {
		t.Errorf("%s became %s", before, s.Link())
	}
}

func TestLaterEditsStayAndScrapesGiveTheLoad(t *testing.T) {
	s := uitest.Open(t, "concurrency=16", new(estimate.View))
	s.Type("pasted", command)
	s.Type("tp", "4")
	s.Drop("paste-files", map[string]string{"metrics": scrape(100)})
	s.Drop("paste-files", map[string]string{"metrics": scrape(400)})
	s.Wants("Give the seconds between them", "First token 200 ms")
	s.Type("scrape-interval", "60")
	if link := s.Link(); !strings.Contains(link, "tp=4&input_tokens=700&output_tokens=90&rate=5") {
		t.Errorf("the link is %s", link)
	}
	s.Wants("Throughput 450 tok/s")
}

func TestAPathOffersItsPreset(t *testing.T) {
	s := uitest.Open(t, "", new(estimate.View))
	s.Type("pasted", "vllm serve /models/Qwen3-8B --kv-cache-dtype fp8")
	s.Click("Use Qwen3-8B")
	if s.Wants("You have chosen Qwen3 8B for it."); !strings.Contains(s.Link(), "kv_cache=fp8") || s.Metric("tpot_ms") <= 0 {
		t.Errorf("the link is %s", s.Link())
	}
}

func TestAConfigCompletesACommand(t *testing.T) {
	preset, _ := model.Preset("qwen3-8b")
	s := uitest.Open(t, "", new(estimate.View))
	s.Type("pasted", "vllm serve /models/mine --kv-cache-dtype fp8")
	s.Wants("Add its config.json")
	s.Drop("paste-files", map[string]string{"mine/config.json": string(preset.Config()), "mine/model.safetensors": "weights"})
	if s.Lacks("Add its config.json", "safetensors"); !strings.Contains(s.Link(), "kv_cache=fp8") || s.Metric("tpot_ms") <= 0 {
		t.Errorf("the link is %s", s.Link())
	}
}

func TestWhatIsNotUnderstoodChangesNothing(t *testing.T) {
	s := uitest.Open(t, "tp=2", new(estimate.View))
	before := s.Link()
	s.Type("pasted", "<b>hello")
	s.Wants("Found no launch command")
	s.Drop("paste-files", map[string]string{"t.csv": "timestamp,input_length,output_length\n0,500,50\n2000,500,50\n4000,500,50\n"})
	if s.Wants("seconds or milliseconds?"); s.Link() != before {
		t.Errorf("the link is %s", s.Link())
	}
	if s.Click("Milliseconds"); !strings.Contains(s.Link(), "rate=0.5") {
		t.Errorf("the link is %s", s.Link())
	}
	s.Type("pasted", command+"\n"+scrape(100))
	if link := s.Link(); !strings.Contains(link, "input_tokens=500") || !strings.Contains(link, "Qwen3-32B") {
		t.Errorf("a trace outranks a scrape, but the link is %s", link)
	}
}
