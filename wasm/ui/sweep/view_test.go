package sweep

import (
	"bytes"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/wasm/ui/estimate"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
)

func open(tb testing.TB, link string) *uitest.Screen {
	tb.Helper()
	return uitest.Open(tb, "view=sweep&"+link, new(estimate.View), new(View))
}

func wantInLink(t *testing.T, s *uitest.Screen, part string) {
	t.Helper()
	if !strings.Contains(s.Link(), part) {
		t.Errorf("the link lacks %q: %s", part, s.Link())
	}
}

func TestEveryExampleRunsWithoutGaps(t *testing.T) {
	shows := map[string]string{"Regime by batch size": "Compute-bound above", "Six models at small batches": "36 points"}
	for _, example := range examples {
		s := open(t, "concurrency=1")
		s.Click(example.Label)
		s.Wants("Download", shows[example.Label])
		s.Lacks("No sweep", "cannot run", "damaged", "The rest is shown", "context limit")
	}
}

func TestTheRangeKeepsWhatIsTyped(t *testing.T) {
	s := open(t, "")
	s.Type("to", "")
	s.Wants("No sweep", "is not a range")
	s.Type("to", "64")
	wantInLink(t, s, "values=1:64:x2")
	s.Wants("7 points")
	s.Click("Even steps")
	wantInLink(t, s, "values=1:64:3")
	s.Type("step", "9")
	s.Click("Doubling")
	wantInLink(t, s, "values=1:64:x2")
	s.Click("Even steps")
	wantInLink(t, s, "values=1:64:9")
	if s.Type("to", "1,000"); s.Value("to") != "1,000" {
		t.Errorf("the end became %q", s.Value("to"))
	}
	wantInLink(t, s, "values=1:1000:9")
	s.Click("List")
	for _, text := range []string{"", "1:8:2", "3,5"} {
		if s.Type("values", text); s.Value("values") != text {
			t.Errorf("typed %q, and the input holds %q", text, s.Value("values"))
		}
	}
	s.Wants("2 points")
	s.Type("vary", "input_tokens")
	s.Wants("11 points")
	s.Type("vary", "concurrency")
	wantInLink(t, s, "values=3,5")
}

func TestComparingAField(t *testing.T) {
	s := open(t, "gpu=l40s&values=1,2")
	s.Type("by", "gpu")
	wantInLink(t, s, "by=gpu&by_values=l40s,h100-sxm")
	s.Click("L40S")
	s.Type("by_values", "h100-sxm,b200")
	s.Wants("B200", "4 points")
	s.Type("by", "tp")
	s.Type("vary", "tp")
	s.Lacks("No sweep")
}

func TestAPinnedLineStaysBesideTheLiveOne(t *testing.T) {
	s := open(t, "values=1,2")
	s.Click("Pin set-up")
	s.Click("Pin set-up")
	s.Wants("2 points", "Pinned.")
	s.Type("weights", "fp8")
	s.Wants("4 points", "BF16 weights", "FP8 weights")
	s.Type("max_seqs", "7")
	s.Wants("4 points")
	again := uitest.Open(t, s.Link(), new(estimate.View), new(View))
	if again.Text() != s.Text() {
		t.Errorf("%s opens another sweep", s.Link())
	}
	s.Click("Remove")
	s.Wants("2 points")
}

func TestALineThatQueuesShowsItsWait(t *testing.T) {
	s := open(t, "by=gpu&by_values=l4,h100-sxm")
	s.Wants("Requests queue", "waits ", "At 1,024 users, the first token takes")
	s.Click("First token")
	s.Lacks("waits ")
	s.Click("GPU against user speed")
	wantInLink(t, s, "y=gpu_tps&x=user_tps")
}

func TestEachComparedGPUHasItsPrice(t *testing.T) {
	s := open(t, "values=1&by=gpu&by_values=h100,b200&y=usd_per_hour")
	s.Wants("Prices that you have not entered are assumed")
	s.Type("price-b200", "$7.25")
	s.Type("price-h100-sxm", "1.75")
	s.Wants("$7.25", "$1.75")
	s.Lacks("are assumed")
}

func TestGapsSayWhy(t *testing.T) {
	open(t, "model=llama-3.3-70b&vary=tp&values=1:4").Wants("A cross is a point that cannot run", "At 1 GPU, the model does not fit")
	s := open(t, "model=llama-3.3-70b&x=user_tps")
	s.Click("Use TP 2")
	s.Lacks("does not fit")
}

func TestAnInputThatIsLeftOutCanStillBeMended(t *testing.T) {
	s := open(t, "concurrency=many")
	s.Click("Reset concurrency")
	s.Lacks("No sweep")
}

func TestALargeSweepIsDrawnInPartAndExportedWhole(t *testing.T) {
	s := open(t, "output_tokens=2&vary=input_tokens&values=1:50&by=cached_tokens&by_values=0:19")
	s.Wants("The first 16 of 20 lines", "64 of 1,000 points")
	const name = "sweep-llama-3.1-8b-h100-sxm-tp-1-bf16-weights-bf16-cache-output-2-vllm"
	for button, want := range map[string]struct {
		file  string
		lines int
	}{"CSV": {name + ".csv", 1001}, "JSON": {name + ".jsonl", 1000}} {
		if s.Click(button); bytes.Count(s.Downloads[want.file], []byte("\n")) != want.lines {
			t.Errorf("%s has %d lines", want.file, bytes.Count(s.Downloads[want.file], []byte("\n")))
		}
	}
	open(t, "values=1:10001:1").Wants("at most 10000 points")
}

// BenchmarkFrame times the longest that the view holds the page: rendering all of it.
func BenchmarkFrame(b *testing.B) {
	for name, link := range map[string]string{
		"most_marks": "vary=concurrency&by=input_tokens&by_values=2000:32000:2000",
		"200_rates":  "vary=rate&values=0.1:20:0.1", "usual": "by=gpu&by_values=h100-sxm,b200", "most_points": "output_tokens=2&vary=input_tokens&values=1:10000:1",
		"most_lines": "vary=input_tokens&values=1:40:1&by=output_tokens&by_values=1:250",
	} {
		b.Run(name, func(b *testing.B) {
			s := open(b, link)
			for b.Loop() {
				s.App.HTML()
			}
		})
	}
}

// The first release wrote such links. Their pins take what they lack from the scenario.
func TestAStoredSweepOpensWhole(t *testing.T) {
	const link = "model=qwen3-8b&gpu=h100-sxm&input_tokens=512&concurrency=16&max_seqs=4&vary=concurrency&values=2,64,128" +
		"&pins=model%3Dqwen3-8b+gpu%3Db200+tp%3D1+pp%3D1+ep%3D1+weights%3Dbf16+kv_cache%3Dbf16+engine%3Dvllm&y=ttft_ms&scale=log"
	s := open(t, link)
	wantInLink(t, s, link)
	s.Wants("6 points", "B200 At the running limit above 4 users", "H100 SXM At the running limit above 4 users")
}
