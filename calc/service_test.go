package calc

import (
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// Each of these was once answered wrongly. The right figure is the long run's,
// which moves as the step model is refitted, so each is compared with that.
func TestAnOpenLoopAgreesWithItsLongRun(t *testing.T) {
	var c Calculator
	for _, fragment := range []string{
		"model=llama-3.3-70b&tp=4&input_tokens=4000&output_tokens=500&rate=1.8",
		"model=qwen3-32b&gpu=h200-sxm&input_tokens=2000&output_tokens=400&rate=3",
		"input_tokens=8192&cached_tokens=8000&output_tokens=64&rate=26",
		"model=glm-4.7-flash&gpu=b200&weights=fp8&engine=sglang&engine_version=0.5.9&input_tokens=72&output_tokens=548&rate=60",
		"model=qwen2.5-7b&gpu=b200&tp=2&input_tokens=143&output_tokens=1173&rate=15.2",
	} {
		s := link(t, fragment)
		got, long := must(t, &c, s), longRun(t, &c, s, 60_000)
		switch {
		case got.Overloaded != (long.RequestsPerS < 0.98*s.Rate):
			t.Errorf("%s: overloaded is %v, and the long run is served at %.3g", fragment, got.Overloaded, long.RequestsPerS)
		case got.Overloaded && got.RequestRate != got.MaxRate:
			t.Errorf("%s: at most %v, beside a request_rate of %v", fragment, got.MaxRate, got.RequestRate)
		case !got.Overloaded && !scalar.EqualWithinRel(got.TPOTMs, long.TPOT.MeanMs, 0.15):
			t.Errorf("%s: %.3g ms a token, and %.3g in the long run", fragment, got.TPOTMs, long.TPOT.MeanMs)
		}
	}
}

func TestTheRangeHoldsUsersInStep(t *testing.T) {
	steady, inStep := predict(t, "concurrency=32"), predict(t, "concurrency=32&requests=100000")
	if inStep.TTFTMs < 2*steady.TTFTMs || inStep.TTFTMs > steady.TTFTHighMs || !strings.Contains(strings.Join(steady.Notes, ""), "rhythm") {
		t.Errorf("%.0f ms up to %.0f, and %.0f in step: %q", steady.TTFTMs, steady.TTFTHighMs, inStep.TTFTMs, steady.Notes)
	}
}

func TestALongBatchThrashesAsAShortOneDoes(t *testing.T) {
	const thrashing = "model=gemma-2-9b&gpu=rtx-4090&input_tokens=103&output_tokens=3570&batch="
	short := predict(t, thrashing+"1000")
	for _, batch := range []string{"12000", "1000000000"} {
		if long := predict(t, thrashing+batch); short.Preemptions < 1000 || !scalar.EqualWithinRel(long.RequestRate, short.RequestRate, 0.03) {
			t.Errorf("a batch of %s is served at %v, and one of 1000 at %v", batch, long.RequestRate, short.RequestRate)
		}
	}
}

// Users who start under way are preempted here, and so go back to the queue.
func TestAReplayForgetsTheOneBefore(t *testing.T) {
	const full = "model=qwen3-32b&input_tokens=99&output_tokens=1646&length_spread=0.05&concurrency=250"
	var used Calculator
	must(t, &used, link(t, "rate=0.01"))
	if got, want := must(t, &used, link(t, full)), predict(t, full); got.E2EMs != want.E2EMs || want.Preemptions == 0 {
		t.Errorf("%v ms after another scenario, and %v with %d preemptions alone", got.E2EMs, want.E2EMs, want.Preemptions)
	}
}

func TestStarvedDecodeIsExplained(t *testing.T) {
	r := predict(t, "engine=sglang&engine_version=0.5.9&input_tokens=128&output_tokens=32&rate=150")
	if !strings.Contains(strings.Join(r.Warnings, ""), "answers stand still") {
		t.Errorf("%.0f ms a token: %q", r.TPOTMs, r.Warnings)
	}
}

func TestReplicasShareTheLoad(t *testing.T) {
	one := predict(t, "concurrency=32&length_spread=0.5")
	for _, test := range []string{"replicas=3&concurrency=96", "replicas=1000&concurrency=32000"} {
		r := predict(t, test+"&length_spread=0.5")
		if !scalar.EqualWithinRel(r.GPUTPS, one.GPUTPS, 0.03) || !scalar.EqualWithinRel(r.USDPerHour, float64(r.GPUs)*one.USDPerHour, 1e-9) {
			t.Errorf("%s: %.0f tokens a second a GPU for $%v, and %.0f for one replica", test, r.GPUTPS, r.USDPerHour, one.GPUTPS)
		}
	}
}

func TestTheBottleneckIsThePoolThatIsShort(t *testing.T) {
	const load = "input_tokens=4000&output_tokens=400&length_spread=0.2&concurrency=600&"
	for fragment, want := range map[string]Part{"prefill_replicas=1&replicas=8": PrefillPart, "prefill_replicas=8&replicas=1": DecodePart} {
		if r := predict(t, load+fragment); r.Bottleneck != want || r.GPUs != 9 || r.TransferMs <= 0 || r.QueueMs < r.TTFTMs/2 {
			t.Errorf("%s: %+v", fragment, r)
		}
	}
}

func TestHistoriesDecideWhatAgentsCost(t *testing.T) {
	const agents = "model=minimax-m2.5&gpu=h200-sxm&tp=4&replicas=2&workload=agent&concurrency="
	few, many := predict(t, agents+"24"), predict(t, agents+"160")
	offloaded, scattered := predict(t, agents+"160&offload_gib=400"), predict(t, agents+"24&routing=round_robin")
	if few.CacheHitRate < 0.93 || few.HistoriesEvicted || many.CacheHitRate > 0.2 || !many.HistoriesEvicted {
		t.Errorf("hit rates of %.2f and %.2f", few.CacheHitRate, many.CacheHitRate)
	}
	if offloaded.CacheHitRate < 0.9 || offloaded.ReloadMs <= 0 || offloaded.OutputTPS < 2*many.OutputTPS {
		t.Errorf("with host memory: %+v", offloaded)
	}
	if scattered.CacheHitRate > few.CacheHitRate-0.02 || scattered.HistoriesEvicted {
		t.Errorf("round robin hits %.2f, and sticky routing %.2f", scattered.CacheHitRate, few.CacheHitRate)
	}
}

func TestConversationsThatPileUpAreOverloaded(t *testing.T) {
	for _, fragment := range []string{"workload=agent", "workload=agent&model=gemma-4-31b&gpu=a10g&engine=trtllm&tp=8&replicas=2"} {
		s := link(t, fragment+"&rate=0.001")
		var c Calculator
		limit, light := must(t, &c, s).MaxRate, must(t, &c, s).E2EMs
		for _, share := range []float64{0.5, 0.75, 1.2, 1.5, 3} {
			s.Rate = share * limit
			r := must(t, &c, s)
			if piled := r.QueueMs > 10*light; (piled && !r.Overloaded) || (share == 3 && !piled) {
				t.Errorf("%s: overloaded is %v, with %.0f ms in the queue", s.Fragment(), r.Overloaded, r.QueueMs)
			}
		}
	}
}

func TestAWorkloadFillsOnlyWhatIsNotSet(t *testing.T) {
	var c Calculator
	for fragment, want := range map[string]Scenario{
		"workload=chat": {InputTokens: 690, InputP99: 2470, Turns: 4, ThinkS: 30},
		"workload=chat&input_tokens=1380&think_s=0&turns=2": {InputTokens: 1380, InputP99: 4940, Turns: 2},
		"workload=chat&cached_tokens=5000":                  {InputTokens: 5690, InputP99: 7470, Turns: 4, ThinkS: 30},
		"workload=chat&length_spread=0.1&batch=10":          {InputTokens: 690, Turns: 1},
		"": {InputTokens: 1024, Turns: 1},
	} {
		s, err := c.Resolve(link(t, fragment))
		if got := (Scenario{InputTokens: s.InputTokens, InputP99: s.InputP99, Turns: s.Turns, ThinkS: s.ThinkS}); err != nil || got != want {
			t.Errorf("%s: %s, %v", fragment, got.Fragment(), err)
		}
		if direct, resolved := predict(t, fragment), must(t, &c, s); direct.E2EMs != resolved.E2EMs {
			t.Errorf("%s takes %v ms, and %v once resolved", fragment, direct.E2EMs, resolved.E2EMs)
		}
	}
}

func TestATailStopsAtTheContextLimit(t *testing.T) {
	const tail = "model=llama-2-7b&input_tokens=1000&input_p99=6000&concurrency=4"
	cut, whole := predict(t, tail), predict(t, tail+"&max_model_len=20000")
	if cut.CutShare < 0.02 || cut.CutShare > 0.05 || whole.CutShare != 0 || whole.TTFTP99Ms < 3*whole.TTFTP50Ms || cut.TTFTP99Ms >= whole.TTFTP99Ms {
		t.Errorf("%.3f are cut, for a p99 of %.0f ms; uncut it is %.0f, and the median %.0f", cut.CutShare, cut.TTFTP99Ms, whole.TTFTP99Ms, whole.TTFTP50Ms)
	}
}

func TestTrafficThatCannotExistNamesItsField(t *testing.T) {
	for fragment, want := range map[string]string{
		"input_p99=500":                       "input_p99",
		"output_p99=7000":                     "output_p99",
		"cached_tokens=1000&input_p99=4000":   "input_p99",
		"turn_tokens=50":                      "turn_tokens",
		"rate=1&arrivals=even&burstiness=0.5": "burstiness",
		"trace_speed=2":                       "trace_speed",
		"concurrency=200000&think_s=60":       "concurrency",
		"batch=1000000&turns=2":               "batch",
		"prefill_tp=2":                        "prefill_tp",
		"prefill_replicas=1&prefill_tp=3":     "prefill_tp",
		"prefill_replicas=1&offline=true":     "offline",
		"prefill_replicas=1&replicas=300":     "prefill_replicas",
	} {
		s := link(t, fragment)
		_, err := Predict(s)
		fieldErr, ok := errors.AsType[*FieldError](err)
		if !ok || fieldErr.Field != want || len(fieldErr.Fixes) == 0 {
			t.Errorf("%s: %v", fragment, err)
			continue
		}
		for _, fix := range fieldErr.Fixes {
			if fixed, _ := s.With(fix...); !new(Calculator).Fits(fixed) {
				t.Errorf("%s: %s is no way out", fragment, fix)
			}
		}
	}
}

func TestExplainingATraceReportsProgressAndCanStop(t *testing.T) {
	s := Scenario{Trace: new(traffic.Trace), TraceSpeed: 2, Concurrency: 9}
	for i := range 10_000 {
		s.Trace.Requests = append(s.Trace.Requests, traffic.Request{SentMs: 400 * float64(i), InputTokens: 100 + i%900, OutputTokens: 40})
	}
	var c Calculator
	var last Progress
	slices := 0
	for p, err := range c.Explaining(s) {
		if slices++; err != nil || p.Share < last.Share-0.01 {
			t.Fatalf("from %v to %v: %v", last.Share, p.Share, err)
		}
		last = p
		must(t, &c, Scenario{}) // Other questions do not disturb it.
	}
	if x := last.Explanation; slices < 5 || x == nil || x.E2EMs != must(t, &c, s).E2EMs || math.Abs(x.RequestRate-5) > 0.01 || len(x.Timeline) == 0 {
		t.Errorf("%d slices end in %+v", slices, last)
	}
	for range c.Explaining(s) {
		break // Going on would panic.
	}
}

func TestASettingThatChangesNothingIsNoted(t *testing.T) {
	var c Calculator
	for fragment, noted := range map[string]bool{
		"concurrency=4&burstiness=0.5": true, "rate=4&burstiness=0.5": false, "concurrency=4": false,
		"stream_interval=5": true, "stream_interval=5&engine=trtllm": false,
	} {
		if notes := must(t, &c, link(t, fragment)).Notes; strings.Contains(strings.Join(notes, ""), "changes nothing") != noted {
			t.Errorf("%s: %q", fragment, notes)
		}
	}
}

func TestALoneUserNeverQueues(t *testing.T) {
	var c Calculator
	for _, fragment := range []string{"model=glm-4.6&gpu=t4&weights=int4&speculation=ngram&tp=4&pp=16", "pp=2", "tp=2&engine=trtllm", "gpu=l4&input_tokens=3000"} {
		if r := must(t, &c, link(t, fragment)); r.QueueMs != 0 {
			t.Errorf("%s: the queue takes %g ms", fragment, r.QueueMs)
		}
	}
}
