package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/traffic"
	"github.com/ridgepoint/ridgepoint/plan"
)

func predict(t *testing.T, s calc.Scenario) calc.Result {
	t.Helper()
	r, err := calc.Predict(s)
	if err != nil {
		t.Fatalf("%s: %v", s.Fragment(), err)
	}
	return r
}

// InferenceX's measured throughput of disaggregated GB200s implies about 104 for this load.
func TestKimiNeedsAboutTheGPUsThatWereMeasured(t *testing.T) {
	p := planOf(t, `{"model": "kimi-k2.5", "weights": "nvfp4", "kv_cache": "fp8", "gpu": "gb200",
		"concurrency": 4096, "input_tokens": 8192, "output_tokens": 1024, "max_tpot_ms": 27.5}`)
	o := p.Offers[0]
	if o.GPUs < 80 || o.GPUs > 140 || o.PrefillReplicas == 0 || o.Fleet.DP < 8 {
		t.Errorf("the plan is %s", o.Fleet.Fragment())
	}
	if r := predict(t, o.Fleet); r.TPOTMs > 27.5 || r.GPUs != o.GPUs || r.USDPerHour != o.USDPerHour {
		t.Errorf("the fleet has %d GPUs and takes %g ms", r.GPUs, r.TPOTMs)
	}
	wantNear(t, "the saving", o.SavingOverSimple, 1-o.USDPerHour/p.Simple().USDPerHour, 1e-9)
	if !strings.Contains(p.Notes[0], "less than the best simple set-up") {
		t.Errorf("the notes are %q", p.Notes)
	}
	for _, role := range []string{"kv_producer", "kv_consumer", "vllm-router"} {
		if !strings.Contains(o.Launch, role) {
			t.Errorf("the commands have no %s:\n%s", role, o.Launch)
		}
	}
}

func TestAComplexSetUpLeadsOnlyIfItSavesMoreThanFivePerCent(t *testing.T) {
	leads := map[bool]int{}
	for _, model := range []string{"qwen3-32b", "qwen3-30b-a3b"} {
		for _, load := range []string{`"concurrency": 40`, `"concurrency": 900`, `"concurrency": 900, "input_tokens": 200`, `"rate": 30, "input_tokens": 6000`} {
			goal := `{"model": "` + model + `", "gpu": "h100-sxm", "length_spread": 0.3, "max_tpot_ms": 30, ` + load
			first, simple := planOf(t, goal+`}`).Offers[0], planOf(t, goal+`, "simple": true}`).Offers[0]
			isComplex := first.PrefillReplicas > 0 || first.Fleet.DP > 1
			leads[isComplex]++
			if simple.PrefillReplicas > 0 || simple.Fleet.DP > 1 || isComplex != (1.05*first.USDPerHour < simple.USDPerHour) {
				t.Errorf("%s: $%g for %s, against $%g", goal, first.USDPerHour, first.Fleet.Fragment(), simple.USDPerHour)
			}
		}
	}
	if leads[true] == 0 || leads[false] == 0 {
		t.Errorf("complex set-ups lead %d times and simple ones %d: the test needs both", leads[true], leads[false])
	}
}

func TestOnePoolMayStillHaveDataParallelAttention(t *testing.T) {
	p := planOf(t, `{"model": "deepseek-r1", "gpu": "h200-sxm", "concurrency": 4000, "input_tokens": 500, "output_tokens": 2000, "max_tpot_ms": 80, "aggregated": true}`)
	if o := p.Offers[0]; o.Fleet.DP < 8 || o.Fleet.EP != o.Fleet.Parallel().GPUs() || slices.ContainsFunc(p.Offers, func(o *plan.Offer) bool { return o.PrefillReplicas > 0 }) {
		t.Errorf("the plan is %s", o.Fleet.Fragment())
	}
}

func TestFieldsOfThePrefillPoolAreHeld(t *testing.T) {
	for _, held := range []string{`"prefill_tp": 2`, `"prefill_replicas": 3`, `"prefill_replicas": 2, "replicas": 3, "tp": 2`} {
		goal := decode[plan.Goal](t, `{"model": "qwen3-32b", "gpu": "h200-sxm", "concurrency": 64, `+held+`}`)
		p, err := goal.Run(new(calc.Calculator))
		if err != nil || len(p.Offers) == 0 {
			t.Fatalf("%s: %v %s", held, err, p.Obstacle)
		}
		for _, o := range p.Offers {
			if o.PrefillReplicas == 0 || slices.ContainsFunc(goal.Scenario.Changes(), func(c calc.Change) bool { return o.Fleet.Get(c.Field) != c.Value }) {
				t.Errorf("%s: offered %s", held, o.Fleet.Fragment())
			}
		}
	}
}

func TestSpeculationIsOnlyTriedWhenAllowed(t *testing.T) {
	const goal = `{"model": "qwen3-32b", "gpu": "h100-sxm", "concurrency": 8, "max_tpot_ms": 14`
	without := planOf(t, goal+`}`).Offers
	if slices.ContainsFunc(without, func(o *plan.Offer) bool { return o.Fleet.Speculation != "" }) {
		t.Error("speculation was offered")
	}
	if with := planOf(t, goal+`, "speculation_choices": "eagle"}`).Offers[0]; with.Fleet.Speculation != "eagle" || with.GPUs >= without[0].GPUs {
		t.Errorf("with EAGLE allowed: %s, against %d GPUs", with.Fleet.Fragment(), without[0].GPUs)
	}
}

func TestNoOfferIsOneThatItsEngineRefuses(t *testing.T) {
	c := new(calc.Calculator)
	for _, engine := range []string{"vllm", "sglang", "trtllm"} {
		p := planOf(t, `{"model": "qwen3-30b-a3b", "engine": "`+engine+`", "concurrency": 256, "length_spread": 0.3, "gpu_choices": "a100-sxm-80gb,mi300x,b200",
			"weights_choices": "fp8_block,nvfp4", "kv_cache_choices": "fp8,int4", "speculation_choices": "eagle"}`)
		for _, o := range slices.Concat(p.Offers, p.Front) {
			if !c.Fits(o.Fleet) {
				t.Errorf("%s would not start", o.Fleet.Fragment())
			}
		}
		if len(p.Offers) == 0 || p.Offers[0].Launch == "" {
			t.Errorf("%s has no offer with a command: %s", engine, p.Obstacle)
		}
	}
}

func TestTheFrontEndLimitsAReplicaOfCachedPrompts(t *testing.T) {
	for _, o := range planOf(t, `{"gpu": "h100-sxm", "input_tokens": 8192, "cached_tokens": 8000, "output_tokens": 64, "rate": 260}`).Offers {
		long := o.Scenario
		long.Requests = 20_000
		if r := predict(t, long); r.TTFTMs > o.Checks[1].Limit || o.Result.FrontEndBusy >= 1 {
			t.Errorf("%s waits %g ms over a long run", long.Fragment(), r.TTFTMs)
		}
	}
}

func TestACautiousOfferHoldsInALongBenchmark(t *testing.T) {
	for _, o := range planOf(t, `{"gpu": "h100-sxm", "concurrency": 32, "max_ttft_ms": 200, "cautious": true}`).Offers {
		long := o.Scenario
		long.Requests = 100_000
		if r := predict(t, long); r.TTFTMs > 200 {
			t.Errorf("%s waits %g ms over a long run", long.Fragment(), r.TTFTMs)
		}
	}
}

func TestAgentsNeedFewerGPUsWhereTheirHistoriesStayCached(t *testing.T) {
	const goal = `{"model": "qwen3-32b", "gpu": "h200-sxm", "tp": 2, "pp": 1, "simple": true, "concurrency": 120,
		"input_tokens": 12000, "output_tokens": 150, "turns": 12, "turn_tokens": 500, "think_s": 20`
	sticky, scattered, offloaded := planOf(t, goal+`}`).Offers[0], planOf(t, goal+`, "routing": "round_robin"}`).Offers[0], planOf(t, goal+`, "offload_gib": 400}`).Offers[0]
	if offloaded.GPUs >= sticky.GPUs || sticky.GPUs >= scattered.GPUs {
		t.Errorf("%d GPUs with offload, %d without, and %d with round robin", offloaded.GPUs, sticky.GPUs, scattered.GPUs)
	}
	for _, o := range []*plan.Offer{sticky, scattered, offloaded} {
		if r := predict(t, o.Fleet); r.TPOTMs > 1.05*o.Checks[0].Limit || r.TTFTMs > 1.05*o.Checks[1].Limit {
			t.Errorf("%s takes %g and %g ms as a whole", o.Fleet.Fragment(), r.TTFTMs, r.TPOTMs)
		}
	}
}

func TestABurstInAShortTraceIsNoSustainedRate(t *testing.T) {
	for _, count := range []int{1, 20} {
		trace := &traffic.Trace{Requests: slices.Repeat([]traffic.Request{{InputTokens: 1000, OutputTokens: 200}}, count)}
		p, err := plan.Goal{Scenario: calc.Scenario{GPU: "h100-sxm", Trace: trace}}.Run(new(calc.Calculator))
		if err != nil || len(p.Offers) == 0 || p.Offers[0].GPUs != 1 {
			t.Errorf("%d requests at once do not get one GPU (%v)", count, err)
		}
	}
}

func TestATraceIsSizedForItsPeakAndPricedByItsDay(t *testing.T) {
	trace := new(traffic.Trace)
	for ms := 0.0; ms < 24*3.6e6; {
		trace.Requests = append(trace.Requests, traffic.Request{SentMs: ms, InputTokens: 2000, OutputTokens: 200})
		if ms += 50; ms < 13*3.6e6 || ms > 13.1*3.6e6 { // Six minutes at 20 a second, and else one in ten seconds.
			ms += 9950
		}
	}
	goal := plan.Goal{Scenario: calc.Scenario{Model: "qwen3-32b", GPU: "h100-sxm", TP: 2, PP: 1, Trace: trace}, Simple: true}
	p, err := goal.Run(new(calc.Calculator))
	if err != nil {
		t.Fatal(err)
	}
	goal.Scenario.Trace, goal.Scenario.Rate, goal.Scenario.Arrivals, goal.Scenario.InputTokens, goal.Scenario.OutputTokens = nil, 20, calc.EvenArrivals, 2000, 200
	steady, err := goal.Run(new(calc.Calculator))
	if err != nil {
		t.Fatal(err)
	}
	o, day := p.Offers[0], p.DailyLoad()
	wantNear(t, "the fleet", float64(o.GPUs), float64(steady.Offers[0].GPUs), 0.2)
	if r := predict(t, o.Fleet); r.TPOTMs > 50 || o.Fleet.Trace != trace || !strings.Contains(p.Notes[0], "busiest") {
		t.Errorf("over the whole trace it takes %g ms; the notes are %q", r.TPOTMs, p.Notes)
	}
	wantNear(t, "a month's input", o.USDPerMonth*1e6/(o.USDPerMillionInputTokens*2000+o.USDPerMillionOutputTokens*200), float64(len(trace.Requests))*730/24, 0.03)
	if slices.Max(day[:]) != day[13] || o.ScaledUSDPerMonth > o.USDPerMonth/2 {
		t.Errorf("the day is %.2f, and costs $%g of $%g", day, o.ScaledUSDPerMonth, o.USDPerMonth)
	}
}
