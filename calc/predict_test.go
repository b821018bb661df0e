package calc

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
	"pgregory.net/rapid"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/core/roofline"
)

func link(t rapid.TB, fragment string) Scenario {
	t.Helper()
	s, err := ParseFragment(fragment)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func predict(t rapid.TB, fragment string) Result {
	t.Helper()
	result, err := Predict(link(t, fragment))
	if err != nil {
		t.Fatalf("%s: %v", fragment, err)
	}
	return result
}

func TestAnImpossibleScenarioNamesTheFieldAndTheWayOut(t *testing.T) {
	for fragment, want := range map[string]string{
		"model=llama-3.1-70b":                       "tp: the model does not fit: its weights need 131.4 GiB on each GPU",
		"model=deepseek-v3":                         "it fits with tp 8 and pp 2",
		"input_tokens=600000":                       "it fits with kv_cache fp8, or tp 2",
		"max_model_len=900000":                      "max_model_len: one sequence of 900000 tokens does not fit",
		"max_model_len=100":                         "max_model_len: the engine would reject the longest request, of 1280 tokens",
		"tp=3":                                      "tp: 3 does not divide the 32 attention heads",
		"ep=2&tp=2":                                 "ep: the model has no experts",
		"gpu=h100-sxn":                              `gpu: unknown GPU "h100-sxn"; did you mean "h100-sxm"?`,
		"model=lama-3.1-8b":                         `did you mean "llama-3.1-8b"`,
		"concurrency=4&rate=2":                      "rate: the load is one of",
		"batch=4&requests=40":                       "requests: a batch is sent once",
		"cached_tokens=2000":                        "cached_tokens: the cached prefix is part of the input",
		"engine_version=new":                        "engine_version:",
		"attention_rank=9000":                       "attention_rank: a rank is at most the model's width",
		"model=deepseek-v2-lite&attention_rank=256": "attention_rank: the model has no plain QKV projection",
		`calibration={"version":3,"novel":1}`:       "calibration: format 3 comes from a newer Ridgepoint",
	} {
		s := link(t, fragment)
		_, err := Predict(s)
		fieldErr, ok := errors.AsType[*FieldError](err)
		if !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", fragment, err, want)
			continue
		}
		for _, fix := range fieldErr.Fixes {
			fixed, _ := s.With(fix...)
			if _, err := Predict(fixed); err != nil {
				t.Errorf("%s: after %s: %v", fragment, fix, err)
			}
		}
	}
	if _, err := Predict(Scenario{Concurrency: -1}); err == nil || !strings.HasPrefix(err.Error(), "concurrency:") {
		t.Errorf("a negative count set in Go: %v", err)
	}
}

func TestWarnings(t *testing.T) {
	for fragment, want := range map[string]string{
		"model=llama-2-7b&input_tokens=5000": "context limit of 4096",
		"gpu=a100-sxm-80gb&weights=fp8":      "multiplied in 16 bits",
		"gpu=rtx-4090":                       "borrows the efficiencies",
		"pp=2":                               "stages are taken to be evenly loaded",
		"rate=500":                           "sustains at most",
		`calibration={"version":1,"gpu":"b200","engine":"vllm","weights":2}`: "not applied",
	} {
		if got := predict(t, fragment).Warnings; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s: got %q, want %q", fragment, got, want)
		}
	}
	if got := predict(t, "").Warnings; got != nil {
		t.Errorf("the default scenario warns: %q", got)
	}
}

// Each of these is a mistake that users have reported in other calculators.
func TestKnownMistakes(t *testing.T) {
	if got := predict(t, "weights=int4").WeightsGiB; got > 6 {
		t.Errorf("4-bit weights take %v GiB", got)
	}
	if got := predict(t, "model=deepseek-v3&gpu=h200-sxm&tp=8&ep=8").WeightsGiB; got > 82 {
		t.Errorf("experts spread over 8 GPUs take %v GiB on each", got)
	}
	if moe, dense := predict(t, "model=qwen3-30b-a3b").TPOTMs, predict(t, "model=qwen3-32b").TPOTMs; moe > dense/3 {
		t.Errorf("one user of a MoE waits %v ms a token, and of a dense model of its size %v", moe, dense)
	}
	// vLLM charges 10 full layers every token, and 52 sliding ones, padded to 60, a window and a chunk.
	const gemmaGiB = 8192 * (10*100_256 + 60*(1024+8192)) / float64(1<<30)
	if got := predict(t, "model=gemma-3-27b&input_tokens=100000"); got.KVCapacityTokens != int(got.KVCacheGiB/gemmaGiB*100_256) {
		t.Errorf("with sliding layers, %v GiB hold %d tokens", got.KVCacheGiB, got.KVCapacityTokens)
	}
	fitting, crowded := predict(t, "input_tokens=20000&concurrency=20"), predict(t, "input_tokens=20000&concurrency=200")
	if fitting.KVFull || !crowded.KVFull || crowded.OutputTPS > 1.1*fitting.OutputTPS || crowded.TTFTMs < 10*fitting.TTFTMs {
		t.Errorf("users past the cache do not queue:\n%+v\n%+v", fitting, crowded)
	}
}

func TestRangesWidenWithDoubt(t *testing.T) {
	width := func(fragment string) float64 {
		r := predict(t, fragment)
		return r.TPOTHighMs / r.TPOTLowMs
	}
	for doubtful, plain := range map[string]string{
		"gpu=h100-pcie": "", "gpu=h20": "", "model=qwen3.5-27b": "model=qwen3-14b", "pp=2": "tp=2", "rate=22": "rate=5",
	} {
		if width(doubtful) < 1.1*width(plain) {
			t.Errorf("%s spans %.2f times, and %q %.2f", doubtful, width(doubtful), plain, width(plain))
		}
	}
}

func TestASharedPrefixIsHeldOnce(t *testing.T) {
	const long = "input_tokens=20000&concurrency=200"
	if own, shared := predict(t, long), predict(t, long+"&cached_tokens=19500"); shared.KVFull || shared.TTFTMs > own.TTFTMs/20 {
		t.Errorf("%+v", shared)
	}
}

func TestWhatIfs(t *testing.T) {
	vendor := predict(t, "")
	var speeds []float64
	for _, stack := range KernelStacks() {
		s, _ := Scenario{}.With(stack.Changes...)
		r := predict(t, s.Fragment())
		speeds = append(speeds, vendor.TPOTMs/r.TPOTMs)
		if s.SetupMs > 0 && (math.Abs(r.FirstRequestMs-s.SetupMs-r.TTFTMs) > 1 || !scalar.EqualWithinRel(r.AmortiseTokens/r.OutputTPS, 29.7, 1e-6)) {
			t.Errorf("%s: %+v", stack.Name, r)
		}
	}
	if speeds[0] != 1 || speeds[1] < 0.55 || speeds[1] > 0.65 || speeds[2] > 0.9*speeds[1] {
		t.Errorf("the stacks run at %v of the vendor's speed", speeds)
	}
	if added := predict(t, "launch_overhead_us=10").TPOTMs - vendor.TPOTMs; added < 2.5 || added > 3.5 {
		t.Errorf("10 us on each of about 300 launches adds %v ms", added)
	}
}

func TestLowRankWorkingSetIgnoresTheWeightsPrecision(t *testing.T) {
	for _, weights := range gpu.Precisions() {
		r, err := new(Calculator).LowRank(Scenario{GPU: "rtx-4070-laptop", Weights: weights, AttentionRank: 1024})
		if err != nil || r.WorkingSetKiB != 28_672 || r.LargestRank != 1024 || !r.FitsL2 || r.ResidentMs >= r.StreamedMs {
			t.Errorf("%s: %+v, %v", weights, r, err)
		}
	}
	r, _ := new(Calculator).LowRank(Scenario{GPU: "rtx-4070-laptop", AttentionRank: 1280})
	if r.FitsL2 || r.DeploymentFits || r.ResidentMs != r.StreamedMs || r.SavedKiB != 49_152-35_840 {
		t.Errorf("past L2: %+v", r)
	}
}

func checkSane(t rapid.TB, s Scenario, r Result) {
	t.Helper()
	for _, m := range metrics {
		if x := m.Of(&r); !(x >= 0) || math.IsInf(x, 0) {
			t.Errorf("%s: %s is %v", s.Fragment(), m.Name, x)
		}
		if m.Range != nil {
			if low, high := m.Range(&r); !(low <= m.Of(&r) && m.Of(&r) <= high) {
				t.Errorf("%s: %s is outside its range", s.Fragment(), m.Name)
			}
		}
	}
	if r.TTFTHighMs > r.E2EHighMs || r.TTFTLowMs > r.E2ELowMs || r.TTFTP99Ms > 1.02*r.E2EP99Ms || r.E2EMs > 1.000001*r.E2EMaxMs {
		t.Errorf("%s: a first token comes after the last: %+v", s.Fragment(), r)
	}
	if s.Rate > 0 && (r.RequestRate > 1.000001*min(s.Rate, r.MaxRate) || r.Overloaded != (s.Rate > r.MaxRate)) {
		t.Errorf("%s: %v are served of at most %v, and overloaded is %v", s.Fragment(), r.RequestRate, r.MaxRate, r.Overloaded)
	}
	if r.TTFTMs <= 0 || r.E2EMs < r.TTFTMs || r.TTFTP50Ms > r.TTFTP99Ms || r.OutputTPS <= 0 {
		t.Errorf("%s: %+v", s.Fragment(), r)
	}
}

// drawRunnable draws any preset on any GPU, on as many GPUs as it takes.
func drawRunnable(t *rapid.T, c *Calculator) Scenario {
	s := Scenario{
		Model:        rapid.SampledFrom(model.Presets()).Draw(t, "model").ID,
		GPU:          rapid.SampledFrom(gpu.IDs()).Draw(t, "gpu"),
		Engine:       rapid.SampledFrom(engine.IDs()).Draw(t, "engine"),
		Weights:      rapid.SampledFrom(append(gpu.Precisions(), "")).Draw(t, "weights"),
		InputTokens:  rapid.IntRange(1, 30_000).Draw(t, "input"),
		OutputTokens: rapid.IntRange(1, 4000).Draw(t, "output"),
		LengthSpread: rapid.SampledFrom([]float64{0, 0.05, 0.5, 1}).Draw(t, "spread"),
	}
	_, err := c.Predict(s)
	if fieldErr, ok := errors.AsType[*FieldError](err); ok {
		if len(fieldErr.Fixes) == 0 {
			t.Skip()
		}
		s, _ = s.With(fieldErr.Fixes[0]...)
	}
	return s
}

func TestEveryScenarioObeysTheLaws(t *testing.T) {
	var c Calculator
	rapid.Check(t, func(t *rapid.T) {
		s := drawRunnable(t, &c)
		s.CachedTokens = rapid.IntRange(0, s.InputTokens).Draw(t, "cached")
		load := Change{rapid.SampledFrom(LoadFields()).Draw(t, "load"), formatNumber(float64(rapid.IntRange(1, 600).Draw(t, "value")))}
		s, _ = s.With(load)
		x, err := c.Explain(s)
		if err != nil {
			t.Fatal(err)
		}
		checkSane(t, s, x.Result)
		if fresh, _ := Predict(s); fresh.E2EMs != x.E2EMs {
			t.Errorf("a used calculator says %v ms, and a new one %v", x.E2EMs, fresh.E2EMs)
		}
		// Little's law: those who decode are among those in the system, and their tokens are the throughput.
		if inSystem := x.RequestRate * x.E2EMs / 1000; s.Concurrency > 0 && (!scalar.EqualWithinRel(inSystem, float64(s.Concurrency), 1e-6) || x.MeanBatch > inSystem+1e-3) {
			t.Errorf("%v in the system and %v decoding, of %d users", inSystem, x.MeanBatch, s.Concurrency)
		}
		// No token comes faster than its dense weights can be read, the embedding table aside.
		readMs := 0.0
		for _, k := range x.Decode.Kernels {
			if k.Part == roofline.MatrixPart {
				readMs += float64(k.Calls*k.Op.N*k.Op.K) * k.Op.DType.ValueBytes() / x.GPU.BandwidthGBps / 1e6
			}
		}
		if x.TPOTMs < readMs {
			t.Errorf("%v ms a token, and %v to read the weights", x.TPOTMs, readMs)
		}
	})
}

// A replay is made of whole steps, so it has a little noise. Where short answers
// meet a launch-bound prefill, users can also fall into step or out of it, which
// is a rare real jump. The sample is seeded so that its tail repeats.
func TestNoCliffAsASliderMoves(t *testing.T) {
	var c Calculator
	nudged := rapid.Custom(func(t *rapid.T) [2]Scenario {
		s := drawRunnable(t, &c)
		s.OutputTokens, s.Concurrency = max(s.OutputTokens, 100), rapid.IntRange(1, 300).Draw(t, "users")
		next := s
		slider := rapid.SampledFrom([]*int{&next.Concurrency, &next.InputTokens, &next.OutputTokens}).Draw(t, "slider")
		*slider += 1 + *slider/100
		return [2]Scenario{s, next}
	})
	work := func(s Scenario) float64 { return float64(s.Concurrency * s.InputTokens * s.OutputTokens) }
	var jumps []float64
	for seed := range 5 * *census {
		pair := nudged.Example(seed)
		before, errBefore := c.Predict(pair[0])
		after, errAfter := c.Predict(pair[1])
		if errBefore == nil && errAfter == nil && !before.KVFull && !after.KVFull {
			ratio, growth := after.E2EMs/before.E2EMs, work(pair[1])/work(pair[0])
			if jumps = append(jumps, max(1/ratio, ratio/growth)-1); jumps[len(jumps)-1] > 0.05 {
				t.Logf("%.3f times as long from %s to %s", ratio, pair[0].Fragment(), pair[1].Fragment())
			}
		}
	}
	slices.Sort(jumps)
	for percentile, limit := range map[int]float64{95: 0.015, 99: 0.05, 100: 0.12} {
		jump := jumps[(len(jumps)-1)*percentile/100]
		if t.Logf("p%d: %.3f", percentile, jump); jump > limit {
			t.Errorf("the end-to-end time falls, or outgrows the work, by %.3f at p%d", jump, percentile)
		}
	}
}
