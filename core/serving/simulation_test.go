package serving

import (
	"flag"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// linearSteps is a step time that is linear in each kind of work, so a jump
// costed at its middle must equal the steps that it stands for.
type linearSteps struct{ baseMs, coldMs, tokenMs, peerMs, pairMs float64 }

func (l linearSteps) StepMs(s roofline.Step) float64 {
	ms := l.baseMs + l.tokenMs*s.Tokens() + l.peerMs*s.PeerTokens
	if s.Cold {
		ms += l.coldMs
	}
	return ms + l.pairMs*(s.Decodes*(s.ContextTokens+s.WindowedTokens)+s.PrefillTokens*s.AttendedTokens)
}

func replay(c Cluster, w traffic.Workload) Report { return new(Replayer).Replay(c, w) }

func lengths(mean int, spread float64) traffic.Lengths {
	return traffic.Lengths{Mean: mean, Spread: spread}
}

func drawLengths(t *rapid.T, name string, most int) traffic.Lengths {
	l := lengths(rapid.IntRange(1, most).Draw(t, name), rapid.SampledFrom([]float64{0, 0.2, 1}).Draw(t, name+" spread"))
	l.P99 = l.Mean * rapid.SampledFrom([]int{0, 0, 4}).Draw(t, name+" tail")
	return l
}

func drawWorkload(t *rapid.T) traffic.Workload {
	w := traffic.Workload{
		Input: drawLengths(t, "input", 900), Output: drawLengths(t, "output", 400),
		Turns: rapid.SampledFrom([]int{1, 1, 3}).Draw(t, "turns"), TurnTokens: rapid.IntRange(1, 100).Draw(t, "turnTokens"),
		ThinkMs: rapid.SampledFrom([]float64{0, 300}).Draw(t, "think"),
	}
	if w.Input.P99 == 0 {
		w.SharedTokens = rapid.IntRange(0, w.Input.Mean).Draw(t, "shared")
	}
	switch load := rapid.IntRange(1, 32).Draw(t, "load"); rapid.IntRange(0, 2).Draw(t, "kind") {
	case 0:
		w.Users = load
	case 1:
		w.RatePerS, w.Burstiness = float64(load)/math.Pi, rapid.SampledFrom([]float64{0, 0.5}).Draw(t, "burstiness")
	default:
		w.Batch = load
	}
	return w
}

// drawPool's figures are sums of powers of two, so that a jump and its steps
// agree to the last bit, and events that tie in one tie in the other.
func drawPool(t *rapid.T, w traffic.Workload, role engine.Role) Pool {
	size := scheduler.Size{
		SequenceBytes: rapid.SampledFrom([]float64{0, 16}).Draw(t, "state"), TokenBytes: 2,
		WindowTokenBytes: rapid.SampledFrom([]float64{0, 0, 1}).Draw(t, "windowed"),
	}
	cache := scheduler.Cache{
		SharedTokens: w.SharedTokens, WindowTokens: 256, Running: size,
		Retained:  rapid.SampledFrom([]scheduler.Size{size, size, {}}).Draw(t, "retained"),
		HostBytes: rapid.SampledFrom([]float64{0, 8192}).Draw(t, "host"), WritesThrough: rapid.Bool().Draw(t, "through"), ReloadMsPerByte: 1.0 / 256,
	}
	cache.Bytes = float64(rapid.IntRange(1, 24).Draw(t, "room")) * cache.SizeBytes(&size, float64(w.LongestTokens()+8))
	return Pool{
		Replicas: rapid.IntRange(1, 3).Draw(t, "replicas"), RanksInTurn: rapid.Bool().Draw(t, "inTurn"),
		Config: scheduler.Config{
			Stepper: linearSteps{baseMs: 2.75, coldMs: 1, tokenMs: 1.0 / 32, peerMs: 1.0 / 256},
			Role:    role, Cache: cache, Ranks: rapid.IntRange(1, 3).Draw(t, "ranks"),
			MaxBatchTokens: rapid.IntRange(4, 1024).Draw(t, "budget"), MaxSeqs: rapid.IntRange(1, 32).Draw(t, "seqs"),
			PrefillFirst: rapid.Bool().Draw(t, "prefillFirst"), Async: rapid.Bool().Draw(t, "async"),
			ReservedOutput: rapid.SampledFrom([]float64{0, 0.125, 1}).Draw(t, "reserved"),
		},
	}
}

func drawCluster(t *rapid.T, w traffic.Workload) Cluster {
	c := Cluster{
		FrontEnd: FrontEnd{RequestMs: 1.5, TokenMs: 1.0 / 512, TransitMs: 1, StreamMs: 1.0 / 64},
		Routing:  rapid.SampledFrom([]Routing{Sticky, LeastLoaded, RoundRobin}).Draw(t, "routing"),
	}
	if rapid.IntRange(0, 2).Draw(t, "pools") < 2 {
		c.Decode = drawPool(t, w, engine.Aggregated)
		c.Decode.BalanceSteps = rapid.SampledFrom([]int{0, 0, 12}).Draw(t, "balance")
	} else {
		c.Decode, c.Prefill = drawPool(t, w, engine.Decode), drawPool(t, w, engine.Prefill)
		c.Link = Link{
			LatencyMs: 2, Send: scheduler.Size{TokenBytes: 1.0 / 16}, Receive: scheduler.Size{SequenceBytes: 3, TokenBytes: 1.0 / 32},
			ReservesFirst: rapid.Bool().Draw(t, "reservesFirst"), Streams: rapid.Bool().Draw(t, "streams"),
		}
	}
	if rapid.IntRange(0, 3).Draw(t, "speculates") == 3 {
		c.Decode.DraftTokens, c.Decode.AcceptedTokens = 3, 2.5
	}
	return c
}

// seeded tries the same cases in every run, since two events can fall on one
// moment, and then the oracle may take them in the other order.
func seeded(t *testing.T, cases int, check func(*rapid.T)) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(cases)} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value) // Both are numbers.
			defer func() { _ = f.Value.Set(f.DefValue) }()
		}
	}
	rapid.Check(t, check)
}

func TestJumpsEqualTheOracle(t *testing.T) {
	var reused Replayer
	seeded(t, 600, func(t *rapid.T) {
		w := drawWorkload(t)
		if w.Batch == 0 {
			w.Requests = rapid.IntRange(1, 60).Draw(t, "requests")
		}
		equalsTheOracle(t, &reused, drawCluster(t, w), w)
	})
}

func TestPreemptionsWhilePromptsAreHeldEqualTheOracle(t *testing.T) {
	var reused Replayer
	seeded(t, 1000, func(t *rapid.T) {
		w := traffic.Workload{Batch: rapid.IntRange(8, 32).Draw(t, "batch"), Input: drawLengths(t, "input", 20), Output: drawLengths(t, "output", 60)}
		c := drawCluster(t, w)
		d := &c.Decode
		d.Role, d.Ranks, d.BalanceSteps, d.ReservedOutput, c.Prefill = engine.Aggregated, 2, 12, 0, Pool{}
		d.Cache.Bytes = d.Cache.SizeBytes(&d.Cache.Running, float64(w.LongestTokens()+8))
		equalsTheOracle(t, &reused, c, w)
	})
}

func TestRoundsThatRepeatEqualTheOracle(t *testing.T) {
	var reused Replayer
	skipping := 0
	seeded(t, 1000, func(t *rapid.T) {
		w := traffic.Workload{
			Users: rapid.IntRange(1, 12).Draw(t, "users"),
			Input: lengths(rapid.IntRange(1, 900).Draw(t, "input"), 0), Output: lengths(rapid.IntRange(1, 60).Draw(t, "output"), 0),
		}
		w.Requests = rapid.IntRange(4*w.Users, 30*w.Users).Draw(t, "requests")
		c := drawCluster(t, w)
		c.Decode.Role, c.Decode.DraftTokens, c.Decode.AcceptedTokens, c.Prefill = engine.Aggregated, 0, 0, Pool{}
		equalsTheOracle(t, &reused, c, w)
		if reused.idle[0].simulation.sent < w.Requests {
			skipping++
		}
	})
	if t.Logf("rounds were skipped in %d cases", skipping); skipping < 100 {
		t.Error("that is too few to check the shortcut")
	}
}

func equalsTheOracle(t *rapid.T, p *Replayer, c Cluster, w traffic.Workload) {
	o := runOracle(c, w)
	got, want := p.Replay(c, w), o.figures(0, 1)
	checkLatency(t, "TTFT", got.TTFT, want.ttft)
	checkLatency(t, "TPOT", got.TPOT, want.tpot)
	checkLatency(t, "E2E", got.E2E, want.e2e)
	checkLatency(t, "ITL", got.ITL, want.itl)
	if got.Preemptions != want.preemptions || got.CacheHitRate != want.hitRate || !scalar.EqualWithinRel(got.DurationMs, o.nowMs, 1e-9) {
		t.Fatalf("%d preemptions and %v hit in %v ms, want %d and %v in %v", got.Preemptions, got.CacheHitRate, got.DurationMs, want.preemptions, want.hitRate, o.nowMs)
	}
}

func quantile(p float64, samples []float64) float64 {
	slices.Sort(samples)
	return stat.Quantile(p, stat.Empirical, samples, nil)
}

func checkLatency(t *rapid.T, name string, got Latency, samples []float64) {
	if len(samples) == 0 {
		samples = []float64{0}
	}
	if want := stat.Mean(samples, nil); !scalar.EqualWithinRel(got.MeanMs, want, 1e-9) {
		t.Fatalf("mean %s is %v, want %v", name, got.MeanMs, want)
	}
	for p, ms := range map[float64]float64{0.5: got.P50Ms, 0.9: got.P90Ms, 0.95: got.P95Ms, 0.99: got.P99Ms} {
		if want := quantile(p, samples); !scalar.EqualWithinRel(ms, want, 1.0/64) {
			t.Fatalf("quantile %v of %s is %v, want %v", p, name, ms, want)
		}
	}
}

func TestEveryReplayAnswersAndRepeats(t *testing.T) {
	var reused Replayer
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorkload(t)
		c := drawCluster(t, w)
		got := reused.Replay(c, w)
		if !reflect.DeepEqual(got, replay(c, w)) {
			t.Fatal("a second replay differs")
		}
		parts := got.Wait.FrontEndMs + got.Wait.QueueMs + got.Wait.ReloadMs + got.Wait.PrefillMs + got.Wait.TransferMs
		if !(got.TTFT.MeanMs > 0 && got.E2E.MeanMs >= got.TTFT.MeanMs && got.OutputTPS > 0 && got.OutputTPS < math.Inf(1)) ||
			!scalar.EqualWithinRel(parts, got.TTFT.MeanMs, 1e-9) {
			t.Fatalf("%+v", got)
		}
	})
}

func TestAReplayMayBePausedForAnotherOrStoppedAnywhere(t *testing.T) {
	c, w := roomy(), traffic.Workload{RatePerS: 20, Input: lengths(1000, 0.5), Output: lengths(200, 0.5)}
	other := traffic.Workload{Users: 3, Input: lengths(50, 0), Output: lengths(9, 0)}
	want, wantOther := replay(c, w), replay(c, other)
	for stopAt := 1; ; stopAt++ {
		var p Replayer
		calls := 0
		p.Progress = func(float64) bool {
			p.Progress = nil // for later replays
			if !reflect.DeepEqual(p.Replay(c, other), wantOther) {
				t.Error("a replay within another differs")
			}
			calls++
			return calls < stopAt
		}
		got := p.Replay(c, w)
		if calls == stopAt {
			if got.Requests != 0 {
				t.Errorf("a stopped replay reports %+v", got)
			}
			got = p.Replay(c, w)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("after a stop at call %d, it reports %+v", stopAt, got)
		}
		if calls < stopAt {
			if calls < 2 {
				t.Errorf("there were only %d calls", calls)
			}
			return
		}
	}
}
