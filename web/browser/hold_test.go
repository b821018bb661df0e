package browser_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/web/browser"
	"github.com/ridgepoint/ridgepoint/web/site"
)

// detailedResult is a result of vllm bench serve with every token's gap and every answer's text.
func detailedResult(requests int) string {
	list := func(item string) string { return "[" + strings.Repeat(item+",", requests-1) + item + "]" }
	return fmt.Sprintf(`{"backend": "vllm", "model_id": "meta-llama/Llama-3.1-8B", "num_prompts": %d, "completed": %[1]d, "request_rate": "inf",
		"max_concurrency": 16, "total_input_tokens": %d, "total_output_tokens": %d, "mean_ttft_ms": 120, "mean_tpot_ms": 9, "output_throughput": 1700,
		"input_lens": %s, "output_lens": %s, "itls": %s, "generated_texts": %s}`, requests, 1024*requests, 256*requests,
		list("1024"), list("256"), list("["+strings.Repeat("0.009012345678901234,", 254)+"0.009]"), list(`"`+strings.Repeat("word ", 256)+`"`))
}

// BenchmarkHold gives the longest that a large file keeps the page from answering.
func BenchmarkHold(b *testing.B) {
	const (
		kernels, runs = "view=kernels", "view=accuracy"
		paste, trace  = ".paste [type=file]", "[data-drop=trace-drop] [type=file]"
		zone          = ".drop-zone [type=file]"
	)
	for _, c := range []struct {
		link, input, name string
		content           func() string
	}{
		{kernels, zone, "gemm.csv", func() string { return gemmRows(100_000) }},
		{kernels, zone, "gemm-most.csv", func() string { return gemmRows(490_000) }},
		{kernels, zone, "gemm-german.csv", func() string { return strings.NewReplacer(",", ";", ".", ",").Replace(gemmRows(100_000)) }},
		{runs, zone, "result.json", func() string { return detailedResult(10_000) }},
		{"", trace, "million.csv", func() string { return burstyLog("time_s", 1_000_000) }},
		{"", trace, "prompts.csv", func() string {
			return strings.ReplaceAll(burstyLog("time_s", 50_000), "a secret", strings.Repeat("word ", 800))
		}},
		{"", paste, "pasted-result.json", func() string { return detailedResult(10_000) }},
		{"", paste, "server.log", func() string {
			return "vllm serve Qwen/Qwen3-8B\n" + strings.Repeat(`INFO:     127.0.0.1:51234 - "POST /v1/completions HTTP/1.1" 200 OK`+"\n", 500_000)
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir := b.TempDir()
			if err := (site.Files{c.name: []byte(c.content())}).Write(dir); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				page := browser.Open(b, c.link)
				if c.link == kernels {
					page.Type("import-gpu", "h100-sxm")
				}
				b.ReportMetric(page.LongestHoldMs(func() { page.Pick(c.input, filepath.Join(dir, c.name)) }), "ms/hold")
				if page.Count("[role=alert]") > 0 {
					b.Errorf("the file was refused: %s", page.Text("[role=alert]"))
				}
				if c.link == kernels {
					b.ReportMetric(page.LongestHoldMs(page.Reload), "ms/hold-on-reload")
				}
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func TestFilesThatAreCopiedInPiecesArriveWhole(t *testing.T) {
	dir := t.TempDir()
	files := site.Files{"a.json": []byte(detailedResult(1500)), "b.json": []byte(detailedResult(20)), "c.json": []byte(detailedResult(1400))}
	if err := files.Write(dir); err != nil {
		t.Fatal(err)
	}
	page := browser.Open(t, "view=accuracy")
	page.Pick(".drop-zone [type=file]", filepath.Join(dir, "a.json"), filepath.Join(dir, "b.json"), filepath.Join(dir, "c.json"))
	if page.Wants("a.json", "b.json", "c.json"); strings.Contains(page.Text(".rp"), "not valid JSON") {
		t.Errorf("a file was damaged: %s", page.Text(".rp"))
	}
}

// BenchmarkHoldOfEdits is the same for an edit of a scenario that takes long to replay.
func BenchmarkHoldOfEdits(b *testing.B) {
	for name, link := range map[string]string{
		"thrashing": "batch=100000&output_tokens=20000&length_spread=1&input_tokens=16",
		"ranks":     "model=gpt-oss-120b&gpu=b200&dp=128&ep=128&workload=chat&rate=500&input_tokens=500",
		"crowd":     "model=qwen3-30b-a3b&gpu=b200&dp=32&ep=32&concurrency=60000&input_tokens=100&output_tokens=2000&think_s=5",
		"plan":      "view=plan&model=kimi-k2&max_tpot_ms=60&input_tokens=1024",
	} {
		b.Run(name, func(b *testing.B) {
			page := browser.Open(b, link)
			for b.Loop() {
				b.ReportMetric(page.LongestHoldMs(func() { page.Do(timedEdit) }), "ms/hold")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
