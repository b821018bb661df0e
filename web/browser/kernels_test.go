package browser_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/ridgepoint/ridgepoint/web/browser"
)

// gemmRows makes a benchmark file of 200 sizes a shape, with noise in its times.
func gemmRows(rows int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString("dtype,m,n,k,latency_us\n")
	for i := range rows {
		m, n, k := 1+i%200*8, 6144+i/200%25*512, 4096+i/5000*512
		us := 10 + float64(n*k)*(1.2e-6+float64(m)*4e-9)
		fmt.Fprintf(&text, "bf16,%d,%d,%d,%.3f\n", m, n, k, us*(1+0.03*random.Float64()))
	}
	return text.String()
}

func TestALargeImportSurvivesAReload(t *testing.T) {
	page := browser.Open(t, "concurrency=16")
	before := page.Metric("tpot_ms")
	page.Click("Kernels")
	page.Drop(".drop-zone", map[string]string{"gemm.csv": gemmRows(100_000)})
	page.Type("import-gpu", "h100-sxm")
	page.Wants("follow 100,000 rows", "Your rows")
	page.Click("Estimate")
	after := page.Metric("tpot_ms")
	page.Reload()
	if page.Wants("follow 100,000 rows"); after <= before || page.Metric("tpot_ms") != after {
		t.Errorf("%v ms, then %v, and %v after a reload", before, after, page.Metric("tpot_ms"))
	}
	page.Click("Review or remove")
	page.Click("Remove import")
	page.Click("Estimate")
	if page.Reload(); page.Metric("tpot_ms") != before {
		t.Errorf("%v ms after removing the import, and %v before it", page.Metric("tpot_ms"), before)
	}
}

func TestAFolderIsCheckedAndRepaired(t *testing.T) {
	root := filepath.Join(t.TempDir(), "bench_data")
	folder := filepath.Join(root, "mha", "prefill", "h100")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "32-8-128.csv"), []byte("dtype,seq_len,latency_us,mfu\nbf16,4096,221.05,4.201\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	page := browser.Open(t, "view=kernels")
	page.Type("import-gpu", "h100-sxm")
	page.Pick("[webkitdirectory]", root)
	page.Wants("bench_data/mha/prefill/h100/32-8-128.csv:2 MFU 4.201 is above 1")
	if name, text := page.Download("Download repaired files"); name != "32-8-128.csv" || !strings.HasSuffix(text, "221.05,0.628\n") {
		t.Errorf("%s holds %q", name, text)
	}
}

func TestAnImportOutlivesABadFileAndANamesake(t *testing.T) {
	page := browser.Open(t, "view=kernels")
	page.Type("import-gpu", "h100-sxm")
	page.Drop(".drop-zone", map[string]string{"gemm.csv": gemmRows(20)})
	page.Drop(".drop-zone", map[string]string{"gemm.csv": "nonsense"})
	page.Wants("another file named gemm.csv")
	screenshot(page, "kernels-namesake")
	page.Click("Replace it")
	page.Wants("no header row")
	page.Click("Files")
	page.ClickOn(`[aria-label="Remove gemm.csv"]`)
	page.Reload()
	page.Wants("follow 20 rows", "The curve is fitted to: NVIDIA's AIConfigurator")
}

func TestASecondTabAddsToTheFirstOnesImport(t *testing.T) {
	first := browser.Open(t, "view=kernels")
	first.Type("import-gpu", "h100-sxm")
	first.Drop(".drop-zone", map[string]string{"first.csv": gemmRows(20)})
	first.Wants("follow 20 rows")
	saved := browser.Eval[string](first, `localStorage.getItem("ridgepoint:kernel-import")`)
	first.Click("Remove import")

	// The page now knows of no import, as a tab does that was opened before another saved one.
	first.Do(`localStorage.setItem("ridgepoint:kernel-import", %s)`, saved)
	first.Type("import-gpu", "h100-sxm")
	first.Drop(".drop-zone", map[string]string{"second.csv": gemmRows(7)})
	first.Wants("follow 27 rows")
	first.Reload()
	first.Wants("follow 27 rows")
}

func TestAMissingDTypeIsAskedForAndTheCauseComesFirst(t *testing.T) {
	untyped := strings.NewReplacer("dtype,", "", "bf16,", "", "latency_us", "latency_us,mfu").Replace(gemmRows(300))
	header, rows, _ := strings.Cut(untyped, "\n")
	page := browser.Open(t, "view=kernels")
	page.Type("import-gpu", "h100-sxm")
	page.Drop(".drop-zone", map[string]string{"gemm.csv": header + "\n" + strings.ReplaceAll(rows, "\n", ",3.5\n")})
	page.Wants("In what precision were the weights?")
	screenshot(page, "kernels-dtype")
	page.ClickOn(".statuses .notice button")
	page.Wants("follow 300 rows", "likewise 299 more rows, on lines 3-301", "taken as bf16")
	if first := page.Text(".findings li:first-child"); !strings.HasPrefix(first, "cause") || page.Count(".findings li") != 3 {
		t.Errorf("the findings are %s", page.Text(".findings"))
	}
	screenshot(page, "kernels-findings")
	page.Scheme("dark")
	page.Resize(360, 700)
	screenshot(page, "kernels-findings-phone")
}

func TestADispatchCrossesHosts(t *testing.T) {
	page := browser.Open(t, "view=kernels")
	page.Wants("Ridgepoint's collector")
	screenshot(page, "kernels-ours")
	page.Type("family", "dispatch")
	inHost := page.Metric("latency_us")
	if page.Type("gpus", "32"); page.Metric("latency_us") < 2*inHost {
		t.Errorf("%g us on four hosts, and %g on one", page.Metric("latency_us"), inHost)
	}
	screenshot(page, "kernels-dispatch")
}

func TestACurveIsWalkedByKeyboard(t *testing.T) {
	page := browser.Open(t, "view=kernels")
	page.Do("probe.one('.plot').focus()")
	page.Press(kb.ArrowRight + kb.ArrowRight + kb.Enter)
	if m := page.Value("m"); m == "" || !strings.Contains(page.Link(), "m="+m) {
		t.Errorf("M is %q at %s", m, page.Link())
	}
}

// BenchmarkImport times 100,000 rows from choosing their GPU until they are drawn and saved.
func BenchmarkImport(b *testing.B) {
	page, files := browser.Open(b, "view=kernels"), map[string]string{"gemm.csv": gemmRows(100_000)}
	for b.Loop() {
		b.StopTimer()
		page.Drop(".drop-zone", files)
		b.StartTimer()
		page.Type("import-gpu", "h100-sxm")
		b.StopTimer()
		page.Click("Remove import")
		b.StartTimer()
	}
}
