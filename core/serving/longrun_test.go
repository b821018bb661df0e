package serving

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// These hold each shortcut to the oracle's long run, on seeded random cases.

// The three engines' rules: vLLM, SGLang and TensorRT-LLM.
var rules = []scheduler.Config{{Async: true}, {Async: true, PrefillFirst: true, ReservedOutput: 0.1}, {Async: true, ReservedOutput: 1}}

func roomy() Cluster {
	size := scheduler.Size{TokenBytes: 1}
	return Cluster{
		Decode: Pool{Replicas: 1, Config: scheduler.Config{
			Stepper:        linearSteps{baseMs: 6, tokenMs: 0.02, peerMs: 0.004, pairMs: 2e-5},
			MaxBatchTokens: 2048, MaxSeqs: 256, Cache: scheduler.Cache{Bytes: 1e6, Running: size, Retained: size, ReloadMsPerByte: 0.002},
		}},
		FrontEnd: FrontEnd{RequestMs: 0.5, TransitMs: 2},
	}
}

func withPrefillPool(c Cluster, replicas int) Cluster {
	c.Prefill = c.Decode
	c.Decode.Role, c.Prefill.Role, c.Prefill.Replicas = engine.Decode, engine.Prefill, replicas
	c.Link = Link{LatencyMs: 1, Send: scheduler.Size{TokenBytes: 0.002}, Receive: scheduler.Size{TokenBytes: 0.002}, ReservesFirst: c.Decode.PrefillFirst}
	return c
}

// A trial is a random cluster, and lengths without a load. Answers are short, to keep the oracle quick.
type trial struct {
	*rand.Rand
	seed int
	c    Cluster
	w    traffic.Workload
}

func newTrial(seed int) *trial {
	x := &trial{Rand: rand.New(rand.NewPCG(uint64(seed), 11)), seed: seed, c: roomy()}
	d, rule := &x.c.Decode, rules[seed%len(rules)]
	d.Async, d.PrefillFirst, d.ReservedOutput = rule.Async, rule.PrefillFirst, rule.ReservedOutput
	spread := []float64{0, 0, 0.05, 0.2, 1}[x.IntN(5)]
	x.w.Input, x.w.Output = lengths(100+x.IntN(1500), spread), lengths(10+x.IntN(50), spread)
	if x.IntN(4) == 0 {
		x.w.SharedTokens = x.IntN(x.w.Input.Mean / 2)
		d.Cache.SharedTokens = x.w.SharedTokens
	}
	if x.IntN(3) == 0 { // It fills.
		d.Cache.Bytes = float64((3 + x.IntN(10)) * x.w.LongestTokens())
	}
	return x
}

func (x *trial) addTails() {
	x.w.Input.P99, x.w.Output.P99 = x.w.Input.Mean*(2+x.IntN(4)), x.w.Output.Mean*(2+x.IntN(7))
	x.c.Decode.Cache.Bytes = max(x.c.Decode.Cache.Bytes, float64(2*x.w.LongestTokens()))
}

func (x *trial) addTurns() {
	x.w.Turns, x.w.TurnTokens, x.w.ThinkMs = 2+x.IntN(10), 50+x.IntN(200), 100+900*x.Float64()
	x.c.Decode.Cache.Bytes = float64((4 + x.IntN(40)) * x.w.LongestTokens())
	x.c.Decode.Cache.HostBytes = float64(x.IntN(2)) * x.c.Decode.Cache.Bytes
	x.c.Decode.Replicas, x.c.Routing = 1+x.IntN(2), Routing(x.IntN(5)%3)
}

// addLoad gives it users, or a rate that it can keep up with.
func (x *trial) addLoad() {
	if x.IntN(2) == 0 {
		x.w.Users = 2 + x.IntN(24*x.c.Decode.Replicas)
		return
	}
	x.w.RatePerS = 1
	x.w.RatePerS = replay(x.c, x.w).MaxRatePerS * (0.1 + 0.6*x.Float64())
}

// longRun is the oracle's figures, less the opening and the end.
func (x *trial) longRun(requests int) plainFigures {
	w := x.w
	w.Requests = requests
	return runOracle(x.c, w).figures(0.2, 0.9)
}

// agreement counts the trials in which each figure is near the oracle's.
type agreement struct {
	t      *testing.T
	trials int
	near   map[string]int
}

func agree(t *testing.T, trials int, least float64, try func(*trial, *agreement)) {
	t.Parallel()
	a := &agreement{t, trials, map[string]int{}}
	for seed := range trials {
		try(newTrial(seed), a)
	}
	for name, count := range a.near {
		if t.Logf("%s: %d of %d", name, count, trials); float64(count) < least*float64(trials) {
			t.Errorf("%s in only %d of %d trials", name, count, trials)
		}
	}
}

func (a *agreement) note(x *trial, name string, held bool, detail ...any) {
	if a.near[name] += 0; held {
		a.near[name]++
	} else {
		a.t.Logf("not %s: %.4g for %+v", name, detail, x.w)
	}
}

func (a *agreement) within(x *trial, name string, got, want, tolerance float64) {
	a.note(x, fmt.Sprintf("%s within %g%%", name, 100*tolerance), scalar.EqualWithinRel(got, want, tolerance), got, want)
}

func mean(samples []float64) float64 { return stat.Mean(samples, nil) }

func (a *agreement) compare(x *trial, got Report, want plainFigures) {
	a.within(x, "TTFT", got.TTFT.MeanMs, mean(want.ttft), 0.15)
	a.within(x, "TPOT", got.TPOT.MeanMs, mean(want.tpot), 0.05)
	a.within(x, "E2E", got.E2E.MeanMs, mean(want.e2e), 0.05)
}

func TestASteadyStateIsWhatALongRunSees(t *testing.T) {
	agree(t, 30, 0.9, func(x *trial, a *agreement) {
		x.w.Input.Spread, x.w.Output.Spread = 0.5, 0.5
		x.c.Decode.Ranks = 1 + x.IntN(2)
		if x.IntN(3) == 0 {
			x.c.Decode.DraftTokens, x.c.Decode.AcceptedTokens = 3, 2.2
		}
		if x.IntN(3) == 0 {
			x.c = withPrefillPool(x.c, 1)
		}
		x.addLoad()
		a.compare(x, replay(x.c, x.w), x.longRun(3000))
	})
}

func TestASteadyStateOfLongerAnswersIsWhatALongRunSees(t *testing.T) {
	for name, w := range map[string]traffic.Workload{
		"few users":    {Users: 4, Input: lengths(1000, 0.3), Output: lengths(200, 0.3)},
		"many users":   {Users: 200, Input: lengths(1000, 1), Output: lengths(200, 1)},
		"queued users": {Users: 600, Input: lengths(500, 0.3), Output: lengths(300, 0.3)},
		"a crowd":      {Users: 4000, Input: lengths(500, 1), Output: lengths(300, 1)},
		"cache full":   {Users: 100, Input: lengths(20_000, 0.3), Output: lengths(2000, 0.3)},
		"light rate":   {RatePerS: 2, Input: lengths(1000, 0), Output: lengths(200, 0)},
		"heavy rate":   {RatePerS: 24, Input: lengths(1000, 0.5), Output: lengths(200, 0.5)},
	} {
		c := roomy()
		c.Decode.Stepper, c.Decode.MaxBatchTokens = linearSteps{baseMs: 6, tokenMs: 0.02, pairMs: 4e-6}, 8192
		steady := replay(c, w)
		w.Requests = 400_000
		long := replay(c, w)
		if !scalar.EqualWithinRel(steady.E2E.MeanMs, long.E2E.MeanMs, 0.03) || !scalar.EqualWithinRel(steady.OutputTPS, long.OutputTPS, 0.03) {
			t.Errorf("%s: steady state has %.0f ms and %.0f tokens/s; a long run, %.0f and %.0f",
				name, steady.E2E.MeanMs, steady.OutputTPS, long.E2E.MeanMs, long.OutputTPS)
		}
	}
}

func TestUsersPastTheCacheQueue(t *testing.T) {
	w := traffic.Workload{Users: 40, Input: lengths(20_000, 0), Output: lengths(2000, 0)}
	c := roomy()
	c.Decode.Stepper, c.Decode.MaxBatchTokens = linearSteps{baseMs: 6, tokenMs: 0.02, pairMs: 4e-6}, 8192
	fitting := replay(c, w)
	w.Users = 400
	crowded := replay(c, w)
	if fitting.CacheFull || !crowded.CacheFull || crowded.OutputTPS > 1.2*fitting.OutputTPS || crowded.TTFT.MeanMs < 20*fitting.TTFT.MeanMs {
		t.Errorf("40 users: %+v\n400 users: %+v", fitting, crowded)
	}
}

func TestTheRhythmsHoldALongRunOfEqualRequests(t *testing.T) {
	agree(t, 60, 0.95, func(x *trial, a *agreement) {
		x.w.Input.Spread, x.w.Output.Spread, x.w.Users = 0.05*float64(x.IntN(2)), 0.05*float64(x.IntN(2)), 2+x.IntN(40)
		got, want := replay(x.c, x.w), x.longRun(40*x.w.Users)
		between := func(name string, ms, low, high, margin float64) {
			a.note(x, name+" between the rhythms", ms > low/margin && ms < high*margin, ms, low, high)
		}
		between("TTFT", mean(want.ttft), got.Lowest.TTFTMs, got.Highest.TTFTMs, 1.15)
		between("TPOT", mean(want.tpot), got.Lowest.TPOTMs, got.Highest.TPOTMs, 1.05)
		between("E2E", mean(want.e2e), got.Lowest.E2EMs, got.Highest.E2EMs, 1.05)
	})
}

func TestAShortReplayHasTheLongRunsTail(t *testing.T) {
	agree(t, 30, 0.9, func(x *trial, a *agreement) {
		x.addTails()
		x.addLoad()
		got, want := replay(x.c, x.w), x.longRun(8000)
		a.compare(x, got, want)
		a.within(x, "p99 of TTFT", got.TTFT.P99Ms, quantile(0.99, want.ttft), 0.1)
		a.within(x, "p99 of TPOT", got.TPOT.P99Ms, quantile(0.99, want.tpot), 0.1)
		a.within(x, "p99 of E2E", got.E2E.P99Ms, quantile(0.99, want.e2e), 0.1)
	})
}

func TestConversationsThatStartMidwayMatchALongRun(t *testing.T) {
	agree(t, 30, 0.9, func(x *trial, a *agreement) {
		x.addTurns()
		x.addLoad()
		got, want := replay(x.c, x.w), x.longRun(4000)
		a.compare(x, got, want)
		a.note(x, "hit rate within 0.03", math.Abs(got.CacheHitRate-want.hitRate) < 0.03, got.CacheHitRate, want.hitRate)
		a.within(x, "rate", got.RequestsPerS, want.ratePerS, 0.05)
	})
}

func TestConversationsPileUpNearTheirMaxRate(t *testing.T) {
	agree(t, 20, 0.9, func(x *trial, a *agreement) {
		x.addTurns()
		x.w.RatePerS = 1
		maxRatePerS := replay(x.c, x.w).MaxRatePerS
		served := func(share float64) float64 {
			w := x.w
			w.RatePerS, w.Requests = share*maxRatePerS, 3000
			return 1000 * float64(w.Requests) / runOracle(x.c, w).nowMs / w.RatePerS
		}
		below, above := served(0.85), served(1.5)
		a.note(x, "keeps up at 85%", below > 0.8, below)
		a.note(x, "falls behind at 150%", above < 0.9*below, above, below)
	})
}

func TestAFewReplicasStandForMany(t *testing.T) {
	agree(t, 15, 0.9, func(x *trial, a *agreement) {
		x.w.Input.Spread, x.w.Output.Spread = 0.5, 0.5
		if x.IntN(3) == 0 {
			x.addTurns()
		}
		x.c.Decode.Replicas = 12 + x.IntN(20)
		if !x.w.Converses() && x.IntN(2) == 0 {
			x.c = withPrefillPool(x.c, 5+x.IntN(20))
		}
		x.w.Users = x.c.Decode.Replicas * (3 + x.IntN(8))
		got, want := replay(x.c, x.w), x.longRun(30*x.w.Users)
		a.compare(x, got, want)
		a.within(x, "rate", got.RequestsPerS, want.ratePerS, 0.05)
	})
}

func TestAFloodIsWhatALongBatchIsServedAt(t *testing.T) {
	agree(t, 45, 0.97, func(x *trial, a *agreement) {
		x.c.Decode.MaxSeqs = 8 + x.IntN(24)
		batch := x.w
		batch.Batch, x.w.RatePerS = 1500, 1
		a.within(x, "max_rate", replay(x.c, x.w).MaxRatePerS, 1000*float64(batch.Batch)/runOracle(x.c, batch).nowMs, 0.03)
	})
}

func TestAStretchStandsForTheRestOfALongBenchmark(t *testing.T) {
	agree(t, 8, 1, func(x *trial, a *agreement) {
		const requests = 3 * maxReplayed
		x.w.Output.Mean, x.c.Decode.MaxSeqs, x.w.RatePerS = 4, 8, 1
		maxRatePerS := replay(x.c, x.w).MaxRatePerS
		switch x.w.Requests = requests; x.seed % 4 {
		case 0:
			x.w.RatePerS, x.w.Requests, x.w.Batch = 0, 0, requests
		case 1:
			x.w.RatePerS, x.w.Users = 0, 40
		case 2:
			x.w.RatePerS = 0.6 * maxRatePerS
		default:
			x.w.RatePerS = 1.5 * maxRatePerS
		}
		got, o := replay(x.c, x.w), runOracle(x.c, x.w)
		want := o.figures(0, 1)
		a.within(x, "duration", got.DurationMs, o.nowMs, 0.02)
		a.within(x, "TTFT", got.TTFT.MeanMs, mean(want.ttft), 0.02)
		a.within(x, "p90 of TTFT", got.TTFT.P90Ms, quantile(0.9, want.ttft), 0.02)
		a.note(x, "all requests, and no more served than sent", got.Requests == requests && (x.w.RatePerS == 0 || got.RequestsPerS <= x.w.RatePerS))
	})
}

// A crowd is replayed for a part of a round, and a longer queue is only added on.
func TestACrowdIsWhatItsLongRunSees(t *testing.T) {
	agree(t, 6, 1, func(x *trial, a *agreement) {
		x.w.Input, x.w.Output, x.w.SharedTokens, x.w.Users = lengths(20, 0.5), lengths(30, 0.5), 0, 1100+x.IntN(500)
		x.c.Decode.Cache, x.c.Decode.MaxSeqs, x.c.FrontEnd.RequestMs = roomy().Decode.Cache, 8, 0.05
		if x.IntN(2) == 0 {
			x.c.Decode.MaxSeqs, x.c.Decode.MaxBatchTokens = 2048, 8192
		}
		a.compare(x, replay(x.c, x.w), x.longRun(10*x.w.Users))
	})
}

func TestJumpsFollowAGrowingContext(t *testing.T) {
	for name, w := range map[string]traffic.Workload{
		"long prompts": {Batch: 6, Input: lengths(90_000, 0.5), Output: lengths(900, 0.5)},
		"users":        {Users: 16, Requests: 64, Input: lengths(2000, 0.3), Output: lengths(1500, 0.3)},
		"arrivals":     {RatePerS: 1.5, Requests: 60, Input: lengths(300, 1), Output: lengths(700, 0)},
	} {
		c := roomy()
		c.Decode.Ranks, c.Decode.Cache.WindowTokens = 2, 512
		if got, want := replay(c, w).E2E.MeanMs, mean(runOracle(c, w).figures(0, 1).e2e); !scalar.EqualWithinRel(got, want, 1e-3) {
			t.Errorf("%s: %v ms end to end, want %v", name, got, want)
		}
	}
}
