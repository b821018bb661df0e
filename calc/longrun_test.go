package calc

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/serving"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

var census = flag.Int("census", 200, "how many random scenarios are held to their long runs")

// longRun replays every one of many requests of a rate or a batch, by way of a
// trace, for which no stretch stands in for others.
func longRun(t *testing.T, c *Calculator, s Scenario, requests int) serving.Report {
	t.Helper()
	if s.Requests = requests; s.Rate == 0 {
		s.Batch = requests
	}
	e, err := c.prepare(s)
	if err != nil {
		t.Fatal(err)
	}
	var g traffic.Generator
	g.Reset(e.workload())
	trace := &traffic.Trace{Requests: make([]traffic.Request, requests)}
	for i := range trace.Requests {
		g.Next(&trace.Requests[i])
	}
	return c.replayer.Replay(e.cluster, traffic.Workload{Trace: trace})
}

// ordinaryScenarios draws deployments that people run, each without a load.
func ordinaryScenarios(c *Calculator, seed uint64) (list []Scenario, random *rand.Rand) {
	random = rand.New(rand.NewPCG(seed, 7))
	models := []string{"llama-3.1-8b", "qwen2.5-7b", "qwen3-32b", "llama-3.3-70b", "gemma-3-27b", "qwen3-30b-a3b", "gpt-oss-120b", "glm-4.7-flash", "qwen3.5-27b"}
	gpus := []string{"h100-sxm", "h200-sxm", "b200", "a100-sxm-80gb", "l40s", "rtx-4090"}
	for len(list) < *census {
		s := Scenario{
			Model: models[random.IntN(len(models))], GPU: gpus[random.IntN(len(gpus))], Engine: engine.IDs()[random.IntN(3)],
			TP: 1 << random.IntN(3), PP: 1 + random.IntN(5)/4,
			InputTokens: int(between(random, 64, 16_000)), OutputTokens: int(between(random, 32, 2000)),
			LengthSpread: []float64{0, 0, 0, 0.05, 0.2, 0.5}[random.IntN(6)],
		}
		if random.IntN(4) == 0 {
			s.CachedTokens = random.IntN(s.InputTokens)
		}
		if c.Fits(s) {
			list = append(list, s)
		}
	}
	return list, random
}

// between is even on a logarithmic scale.
func between(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

func must(t *testing.T, c *Calculator, s Scenario) Result {
	t.Helper()
	r, err := c.Predict(s)
	if err != nil {
		t.Fatalf("%s: %v", s.Fragment(), err)
	}
	checkSane(t, s, r)
	return r
}

// share fails a test in which fewer than a share of the cases held.
type share struct{ cases, misses int }

func (s *share) add(t *testing.T, held bool, format string, args ...any) {
	t.Helper()
	if s.cases++; !held {
		s.misses++
		t.Logf(format, args...)
	}
}

func (s *share) atLeast(t *testing.T, want float64, what string) {
	t.Helper()
	got := 1 - float64(s.misses)/float64(s.cases)
	if t.Logf("%s in %.1f%% of %d", what, 100*got, s.cases); got < want {
		t.Errorf("%s in %.1f%% of the cases, want %.0f%%", what, 100*got, 100*want)
	}
}

// A flood of equal requests can run in waves that no open loop falls into. There
// max_rate is lower on purpose, and the open loop must bear that out.
func TestMaxRateIsThatOfALongFlood(t *testing.T) {
	var c Calculator
	var near, right, typed share
	list, _ := ordinaryScenarios(&c, 1)
	for _, s := range list {
		requests := 12_000
		flood := longRun(t, &c, s, requests)
		if rounds := 40 * int(flood.MeanBatch); rounds > requests {
			requests = rounds
			flood = longRun(t, &c, s, requests)
		}
		flooded := flood.RequestsPerS
		s.Rate = 0.01
		maxRate := must(t, &c, s).MaxRate
		held := math.Abs(maxRate/flooded-1) <= 0.03
		near.add(t, held, "%s: max_rate is %v, and a flood is served at %.4g", s.Fragment(), maxRate, flooded)
		if s.Rate = 1.1 * maxRate; !held && s.Rate < flooded {
			held = longRun(t, &c, s, requests).RequestsPerS < 0.98*s.Rate
		}
		right.add(t, held, "%s: nor does an open loop fall short of that", s.Fragment())
		s.Rate = maxRate
		typed.add(t, !must(t, &c, s).Overloaded, "%s is overloaded", s.Fragment())
	}
	near.atLeast(t, 0.92, "max_rate is within 3% of a flood")
	right.atLeast(t, 0.95, "max_rate is that, or lower where an open loop cannot sustain it,")
	typed.atLeast(t, 1, "max_rate is not overloaded")
}

func TestTheLongRunLiesInTheSteadyRange(t *testing.T) {
	var c Calculator
	var inside share
	list, random := ordinaryScenarios(&c, 2)
	for i, s := range list {
		var long [3]float64
		if i%2 == 0 {
			s.Concurrency = int(between(random, 2, 256))
			benchmark := s
			benchmark.Requests = 100_000
			r := must(t, &c, benchmark)
			long = [...]float64{r.TTFTMs, r.TPOTMs, r.E2EMs}
		} else {
			s.Rate = 0.01
			s.Rate = must(t, &c, s).MaxRate * (0.05 + 0.9*random.Float64())
			r := longRun(t, &c, s, 12_000)
			long = [...]float64{r.TTFT.MeanMs, r.TPOT.MeanMs, r.E2E.MeanMs}
		}
		steady, missed := must(t, &c, s), ""
		for k, m := range metrics[:3] {
			if low, high := m.Range(&steady); long[k] < low || long[k] > high {
				missed += fmt.Sprintf(" %s is %.4g, outside %.4g to %.4g", m.Name, long[k], low, high)
			}
		}
		inside.add(t, missed == "", "%s (max_rate %v):%s", s.Fragment(), steady.MaxRate, missed)
	}
	inside.atLeast(t, 0.99, "the long run is inside the range")
}

func TestADefaultReplayHasTheLongRunsP99(t *testing.T) {
	var c Calculator
	var ttft, tpot, e2e share
	list, random := ordinaryScenarios(&c, 3)
	for i, s := range list[:len(list)/2] {
		s.InputTokens, s.OutputTokens, s.CachedTokens, s.LengthSpread, s.PP = 0, 0, 0, 0, 1
		s.Workload, s.Rate = Workloads()[i%len(Workloads())].ID, 0.01
		if !c.Fits(s) {
			continue
		}
		benchmark := s
		if i/len(Workloads())%2 == 0 {
			s.Rate, s.Concurrency = 0, int(between(random, 4, 64))
		} else {
			s.Rate = must(t, &c, s).MaxRate * (0.1 + 0.6*random.Float64())
		}
		benchmark.Rate, benchmark.Concurrency, benchmark.Requests = s.Rate, s.Concurrency, 12_000
		got, want := must(t, &c, s), must(t, &c, benchmark)
		near := func(into *share, name string, got, want float64) {
			into.add(t, math.Abs(got/want-1) <= 0.1, "%s: the p99 of %s is %.4g, and %.4g in the long run", s.Fragment(), name, got, want)
		}
		near(&ttft, "TTFT", got.TTFTP99Ms, want.TTFTP99Ms)
		near(&tpot, "TPOT", got.TPOTP99Ms, want.TPOTP99Ms)
		near(&e2e, "E2E", got.E2EP99Ms, want.E2EP99Ms)
	}
	ttft.atLeast(t, 0.8, "the p99 of TTFT is within 10%")
	tpot.atLeast(t, 0.85, "the p99 of TPOT is within 10%")
	e2e.atLeast(t, 0.9, "the p99 of E2E is within 10%")
}
