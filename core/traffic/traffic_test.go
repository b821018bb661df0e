package traffic

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/gocarina/gocsv"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/ridgepoint/ridgepoint/internal/refdata"
)

// take answers each request at once.
func take(source Source, count int) []Request {
	list := make([]Request, count)
	for i := range list {
		source.Next(&list[i])
		source.Done(&list[i], list[i].SentMs)
	}
	return list
}

func generate(w Workload, count int) []Request {
	g := new(Generator)
	g.Reset(w)
	return take(g, count)
}

func TestATailKeepsItsMeanAndItsP99(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shared, own := rapid.SampledFrom([]int{0, 500}).Draw(t, "shared"), rapid.IntRange(20, 100_000).Draw(t, "mean")
		l := Lengths{Mean: shared + own, P99: shared + int(float64(own)*rapid.Float64Range(1, MaxTailRatio).Draw(t, "ratio"))}
		w := Workload{Batch: BlockRequests, Input: l, Output: Lengths{Mean: 1}, SharedTokens: shared}
		var tokens []float64
		for _, r := range generate(w, BlockRequests) {
			tokens = append(tokens, float64(r.InputTokens))
		}
		slices.Sort(tokens)
		mean, p99 := stat.Mean(tokens, nil), stat.Quantile(0.99, stat.Empirical, tokens, nil)
		if math.Abs(mean-float64(l.Mean)) > 0.5+0.001*float64(own) || p99 != float64(l.P99) || tokens[0] <= float64(shared) || slices.Max(tokens) >= float64(w.LongestTokens()) {
			t.Errorf("mean %v, p99 %v, from %v to %v", mean, p99, tokens[0], slices.Max(tokens))
		}
	})
}

func TestTailsHaveTheShapeOfPublicTraffic(t *testing.T) {
	file, err := os.Open(refdata.Path(t, "measurements", "serving", "lengths.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var rows []struct {
		Name       string `csv:"workload"`
		InputMean  int    `csv:"input_mean"`
		InputP50   int    `csv:"input_p50"`
		InputP90   int    `csv:"input_p90"`
		InputP99   int    `csv:"input_p99"`
		OutputMean int    `csv:"output_mean"`
		OutputP50  int    `csv:"output_p50"`
		OutputP90  int    `csv:"output_p90"`
		OutputP99  int    `csv:"output_p99"`
	}
	if err := gocsv.Unmarshal(file, &rows); err != nil {
		t.Fatal(err)
	}
	var all int
	var missed []string
	for _, r := range rows {
		for side, n := range map[string][4]int{" in": {r.InputMean, r.InputP50, r.InputP90, r.InputP99}, " out": {r.OutputMean, r.OutputP50, r.OutputP90, r.OutputP99}} {
			if n[0] == 0 {
				continue
			}
			l := Lengths{Mean: n[0], P99: n[3]}
			off := func(p float64, want int) bool { return math.Abs(float64(l.Quantile(p))/float64(want)-1) > 0.25 }
			if all++; off(0.5, n[1]) || off(0.9, n[2]) {
				missed = append(missed, r.Name+side)
			}
		}
	}
	// Each of these has about the ratio of another whose median lies far off, so two numbers cannot give both.
	slices.Sort(missed)
	if want := []string{"arxiv-summarization out", "azure-2023-conv out", "mooncake-synthetic out"}; all != 25 || !slices.Equal(missed, want) {
		t.Errorf("of %d, these have a median or p90 over 25%% off: %q", all, missed)
	}
}

func TestGapsAreGamma(t *testing.T) {
	for _, shape := range []float64{0.01, 0.1, 0.7, 1, 5, 100} {
		var gaps []float64
		lastMs := 0.0
		for _, r := range generate(Workload{RatePerS: 1000, Burstiness: shape, Input: Lengths{Mean: 1}, Output: Lengths{Mean: 1}}, BlockRequests) {
			gaps, lastMs = append(gaps, r.SentMs-lastMs), r.SentMs
		}
		slices.Sort(gaps)
		if !scalar.EqualWithinRel(lastMs, BlockRequests, 1e-9) {
			t.Errorf("shape %v: a block takes %v ms", shape, lastMs)
		}
		for _, i := range []int{130, 514, 922, 1010} {
			want := distuv.Gamma{Alpha: shape, Beta: shape}.Quantile((float64(i/4) + 0.5) / quantiles)
			if !scalar.EqualWithinAbsOrRel(gaps[i], want, 1e-4, 0.02) {
				t.Errorf("shape %v: gap %d is %v, want %v", shape, i, gaps[i], want)
			}
		}
	}
}

func TestABenchmarkSendsAtItsRate(t *testing.T) {
	for _, requests := range []int{1, 7, 1500} {
		list := generate(Workload{RatePerS: 4, Requests: requests, Input: Lengths{Mean: 1}, Output: Lengths{Mean: 1}}, requests)
		if got := list[requests-1].SentMs; !scalar.EqualWithinRel(got, 250*float64(requests), 1e-9) {
			t.Errorf("the last of %d is sent at %v ms", requests, got)
		}
	}
}

func TestAConversationGrowsUntilItIsCut(t *testing.T) {
	w := Workload{Users: 1, Input: Lengths{Mean: 100}, Output: Lengths{Mean: 20}, SharedTokens: 30, Turns: 4, TurnTokens: 5, LimitTokens: 180}
	var got [][4]int
	for _, r := range generate(w, 5) {
		got = append(got, [4]int{r.Conversation, r.InputTokens, r.CachedTokens, r.OutputTokens})
	}
	if want := [][4]int{{1, 100, 30, 20}, {1, 125, 120, 20}, {1, 150, 145, 20}, {1, 160, 155, 20}, {2, 100, 30, 20}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAShareOfATraceKeepsConversationsWhole(t *testing.T) {
	trace := new(Trace)
	for i := range 30_000 {
		trace.Requests = append(trace.Requests, Request{SentMs: float64(i), InputTokens: 1, OutputTokens: 1, Conversation: 500 + i%10_000})
	}
	p, turns := Play(Workload{Trace: trace}, 0.25), map[int]int{}
	for !math.IsInf(p.NextMs(), 1) {
		r := take(p, 1)[0]
		if turns[r.Conversation]++; r.Returns != (turns[r.Conversation] > 1) || r.Conversation > len(turns) {
			t.Fatalf("%+v after %d conversations", r, len(turns))
		}
	}
	delete(turns, 1) // The first request is always sent.
	for conversation, count := range turns {
		if count != 3 {
			t.Fatalf("conversation %d has %d of its 3 turns", conversation, count)
		}
	}
	if len(turns) < 2400 || len(turns) > 2600 {
		t.Errorf("%d of 10,000 conversations were sent", len(turns))
	}
}
