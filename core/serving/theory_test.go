package serving

import (
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// One request at a time is the M/G/1 queue, whose mean wait Pollaczek and Khinchine give.
func TestPoissonArrivalsQueueAsTheoryHas(t *testing.T) {
	const stepMs = 10
	c := Cluster{Decode: Pool{Config: scheduler.Config{Stepper: linearSteps{baseMs: stepMs}, MaxBatchTokens: 1, MaxSeqs: 1, Cache: scheduler.Cache{Bytes: 1}}}}
	for _, output := range []traffic.Lengths{{Mean: 1}, {Mean: 100, Spread: 1}, {Mean: 100, P99: 400}} {
		var squareMs float64
		for i := range 256 {
			ms := stepMs * float64(output.Quantile((float64(i)+0.5)/256))
			squareMs += ms * ms / 256
		}
		serviceMs, rateTolerance := stepMs*float64(output.Mean), 0.015
		if output == (traffic.Lengths{Mean: 1}) { // Equal requests leave no sampling error.
			rateTolerance = 1e-9
		}
		for _, utilisation := range []float64{0.3, 0.5, 0.7} {
			got := replay(c, traffic.Workload{RatePerS: utilisation * 1000 / serviceMs, Input: lengths(1, 0), Output: output})
			want := utilisation / serviceMs * squareMs / (2 * (1 - utilisation))
			if !scalar.EqualWithinRel(got.E2E.MeanMs, want+serviceMs, 0.08) || !scalar.EqualWithinRel(got.MaxRatePerS, 1000/serviceMs, rateTolerance) {
				t.Errorf("%+v at %v: a wait of %.4g ms and at most %v/s, want %.4g ms and %v/s", output, utilisation, got.Wait.QueueMs, got.MaxRatePerS, want, 1000/serviceMs)
			}
		}
	}
}

func TestAnUnlimitedCacheHitsEveryHistory(t *testing.T) {
	const first, answer, turn, turns = 1000, 200, 100, 5
	// Turn k has the first prompt and k answers and turns, of which only the last turn is new.
	prompts := turns*first + turns*(turns-1)/2*(answer+turn)
	want := 1 - float64(first+(turns-1)*turn)/float64(prompts)
	for _, w := range []traffic.Workload{{Users: 20, ThinkMs: 5000}, {Users: 7}, {RatePerS: 3, ThinkMs: 5000}, {Batch: 50}} {
		w.Input, w.Output, w.Turns, w.TurnTokens = lengths(first, 0), lengths(answer, 0), turns, turn
		c := roomy()
		c.Decode.Cache.Bytes, c.Decode.Replicas = 1e12, 2
		if got := replay(c, w); !scalar.EqualWithinAbs(got.CacheHitRate, want, 0.01) || got.LostHistory != 0 {
			t.Errorf("%+v: hit rate %.3f with %v lost, want %.3f", w, got.CacheHitRate, got.LostHistory, want)
		}
	}
}

// The rate that is reported follows from Little's law, so this counts the oracle's requests instead.
func TestUsersWhoPauseObeyLittlesLaw(t *testing.T) {
	w := traffic.Workload{Users: 100, ThinkMs: 4000, Input: lengths(500, 0.5), Output: lengths(50, 0.5)}
	got := replay(roomy(), w)
	w.Requests = 5000
	if counted := runOracle(roomy(), w).figures(0.2, 0.9).ratePerS; !scalar.EqualWithinRel(counted*(got.E2E.MeanMs+w.ThinkMs)/1000, 100, 0.02) {
		t.Errorf("%v requests a second, each of %v ms and a pause", counted, got.E2E.MeanMs)
	}
}

func TestMaxRateDividesStableFromOverloaded(t *testing.T) {
	w := traffic.Workload{RatePerS: 1, Input: lengths(1000, 0.2), Output: lengths(200, 0.2)}
	maxRate := replay(roomy(), w).MaxRatePerS
	for _, share := range []float64{0.95, 1.05} {
		w.RatePerS, w.Requests = share*maxRate, maxReplayed/4
		short := replay(roomy(), w)
		w.Requests *= 4
		queueGrows := replay(roomy(), w).TTFT.MeanMs > 2*short.TTFT.MeanMs
		if want := share > 1; queueGrows != want || short.Overloaded != want {
			t.Errorf("at %v of the limit: queue grows %v, overloaded %v", share, queueGrows, short.Overloaded)
		}
	}
}

func TestAFullDecoderHoldsPrefillBack(t *testing.T) {
	for _, reservesFirst := range []bool{false, true} {
		c := withPrefillPool(roomy(), 2)
		c.Link.ReservesFirst, c.Decode.Cache.Bytes, c.Prefill.Cache.Bytes = reservesFirst, 12_000, 6000
		got := replay(c, traffic.Workload{Users: 100, Input: lengths(1000, 0.2), Output: lengths(200, 0.2)})
		if got.Busy.Decode < 0.8 || got.Busy.Prefill > 0.2 || got.Wait.QueueMs < 0.9*got.TTFT.MeanMs {
			t.Errorf("reserving first is %v: %+v, %+v", reservesFirst, got.Busy, got.Wait)
		}
	}
}

func TestATraceKeepsItsTimes(t *testing.T) {
	trace := new(traffic.Trace)
	for i := range 600 { // a minute at five a second, then ten seconds at thirty
		sentMs := 5e8 + 200*float64(min(i, 300)) + 100.0/3*float64(max(i-300, 0))
		trace.Requests = append(trace.Requests, traffic.Request{SentMs: sentMs, InputTokens: 1000 + i, OutputTokens: 50, CachedTokens: 900, Conversation: 70 + i%40})
	}
	w := traffic.Workload{Trace: trace, TraceSpeed: 2}
	got, want := (&Replayer{Detailed: true}).Replay(roomy(), w), runOracle(roomy(), w).figures(0, 1)
	quiet, busy := got.Timeline[3], got.Timeline[len(got.Timeline)-3]
	if !scalar.EqualWithinRel(got.E2E.MeanMs, mean(want.e2e), 1e-3) || got.CacheHitRate != want.hitRate ||
		!scalar.EqualWithinRel(quiet.RequestsPerS, 10, 0.2) || !scalar.EqualWithinRel(busy.RequestsPerS, 60, 0.1) || busy.E2EMs < 1.5*quiet.E2EMs {
		t.Errorf("%v ms against %v; quiet %+v, busy %+v", got.E2E.MeanMs, mean(want.e2e), quiet, busy)
	}
}

func BenchmarkReplay(b *testing.B) {
	var p Replayer
	w := traffic.Workload{Users: 256, Requests: 2560, Input: lengths(1024, 0.2), Output: lengths(1024, 0.2)}
	for b.Loop() {
		p.Replay(roomy(), w)
	}
}
