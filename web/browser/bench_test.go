package browser_test

import (
	"slices"
	"testing"

	"github.com/ridgepoint/ridgepoint/web/browser"
)

func reportP95(b *testing.B, samples []float64, unit string) {
	slices.Sort(samples)
	b.ReportMetric(samples[len(samples)*95/100], unit)
	b.ReportMetric(0, "ns/op") // It would count the test's own round trips.
}

// timedEdit lengthens the input by a token. It gives the milliseconds until these are
// laid out: the figures of the first frame, a plan's first offers, and all.
const timedEdit = `new Promise((done) => {
	const input = probe.one("[name=input_tokens]"), root = probe.one(".rp"), start = performance.now();
	const laidOut = () => (root.offsetHeight, performance.now() - start);
	input.value = Number(input.value) + 1;
	input.dispatchEvent(new Event("input", { bubbles: true }));
	const figures = laidOut();
	probe.one("[data-metric], .plot");
	let offers = 0;
	new MutationObserver((_, observer) => {
		if (!offers && root.querySelector(".offer progress")) offers = laidOut();
		if (root.dataset.state !== "idle") return;
		observer.disconnect();
		const all = laidOut();
		done({ figures, offers: offers || all, all });
	}).observe(root, { attributes: true, childList: true, subtree: true });
})`

// timeEdits opens each link in a benchmark of its own, and reports some of timedEdit's stages.
func timeEdits(b *testing.B, links map[string]string, stages ...string) {
	for name, link := range links {
		b.Run(name, func(b *testing.B) {
			page := browser.Open(b, link)
			samples := map[string][]float64{}
			for b.Loop() {
				for stage, ms := range browser.Eval[map[string]float64](page, timedEdit) {
					samples[stage] = append(samples[stage], ms)
				}
			}
			for _, stage := range stages {
				reportP95(b, samples[stage], "p95-ms/"+stage)
			}
		})
	}
}

// BenchmarkEdit times a keystroke until the figures are laid out, and until the
// curves and suggestions are.
func BenchmarkEdit(b *testing.B) {
	timeEdits(b, map[string]string{
		"small":   "model=qwen3-0.6b&input_tokens=128",
		"usual":   "input_tokens=1024&concurrency=32",
		"experts": "model=kimi-k2&gpu=b200&tp=8&input_tokens=4000&concurrency=256",
		"crowd":   "input_tokens=1024&concurrency=4096",
		"long":    "input_tokens=1000000&gpu=b200&tp=2",
		"chat":    "workload=chat&input_tokens=500&concurrency=64",
		"rate":    "workload=rag&input_tokens=3000&replicas=3&rate=12",
		"agents":  "workload=agent&model=minimax-m2.5&gpu=h200-sxm&tp=4&replicas=4&input_tokens=12000&concurrency=200&offload_gib=128",
		"pools":   "model=deepseek-r1&gpu=gb200&dp=32&ep=32&prefill_replicas=5&prefill_dp=8&speculation=mtp&input_tokens=8000&concurrency=4096",
		"fleet":   "workload=chat&replicas=1000&input_tokens=500&concurrency=200000",
	}, "figures", "all")
}

// BenchmarkSweep times a sweep of 200 rates, from a keystroke until it is laid out.
func BenchmarkSweep(b *testing.B) {
	const sweep = "view=sweep&vary=rate&values=0.2:40:0.2&"
	timeEdits(b, map[string]string{"fixed": sweep + "input_tokens=1024", "chat": sweep + "workload=chat&input_tokens=500"}, "all")
}

// BenchmarkPlan times a plan for a rate, from a keystroke until its first offers are laid out, and until all are.
func BenchmarkPlan(b *testing.B) {
	timeEdits(b, map[string]string{
		"default":  "view=plan&rate=20&input_tokens=1024",
		"all-gpus": "view=plan&rate=20&input_tokens=1024&gpu_choices=all",
		"chat":     "view=plan&rate=20&workload=chat&input_tokens=500&model=llama-3.3-70b",
		"experts":  "view=plan&rate=100&workload=rag&input_tokens=3000&model=deepseek-r1",
	}, "offers", "all")
}

// BenchmarkStart times a first visit from the module's last byte to a live page.
func BenchmarkStart(b *testing.B) {
	origin := browser.ServeSite(b, nil)
	var samples []float64
	for b.Loop() {
		page := browser.NewPage(b)
		page.Before(`new MutationObserver(() => document.querySelector("[data-state=idle], [data-state=busy]") && (window.live ??= performance.now()))
			.observe(document, { attributes: true, subtree: true })`)
		page.Visit(origin + browser.Folder)
		samples = append(samples, browser.Eval[float64](page,
			`live - performance.getEntriesByType("resource").find((entry) => entry.name.endsWith(".wasm")).responseEnd`))
	}
	reportP95(b, samples, "p95-ms/start")
}

// BenchmarkMemory reports the module's memory after 10,000 edits.
func BenchmarkMemory(b *testing.B) {
	page := browser.NewPage(b)
	page.Before(watchModule)
	page.Visit(browser.ServeSite(b, nil) + browser.Folder)
	for b.Loop() {
		for range 9 {
			page.Do(thousandEdits)
		}
		b.ReportMetric(browser.Eval[float64](page, thousandEdits), "MiB")
	}
}
