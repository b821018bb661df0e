package calc

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// extremeScenarios draws scenarios that fit, with each number anywhere in its
// range on a logarithmic scale, and often at one end.
func extremeScenarios(c *Calculator, count int) (list []Scenario) {
	random := rand.New(rand.NewPCG(5, 6))
	presets, gpus := model.Presets(), gpu.IDs()
	for len(list) < count {
		s := Scenario{Model: presets[random.IntN(len(presets))].ID, GPU: gpus[random.IntN(len(gpus))], TP: 1 << random.IntN(5), PP: 1 << random.IntN(3)}
		if !c.Fits(s) {
			continue
		}
		for _, i := range random.Perm(len(fields)) {
			f := &fields[i]
			var value string
			low := max(f.Min, f.Max/1e7)
			x := []float64{f.Min, f.Max, low * math.Pow(f.Max/low, random.Float64())}[min(random.IntN(6), 2)]
			switch {
			case random.IntN(2) == 0:
				continue
			case f.Kind == Choice:
				value = f.Choices[random.IntN(len(f.Choices))]
			case f.Kind == Integer:
				value = formatNumber(math.Round(x))
			case f.Kind == Number:
				value = formatNumber(x)
			default:
				continue
			}
			// Few draws would be valid together, so each is kept only if it fits with the others.
			if changed, err := s.With(Change{f.Name, value}); err == nil && c.Fits(changed) {
				s = changed
			}
		}
		list = append(list, s)
	}
	return list
}

func TestScenariosAtTheLimitsGetSaneAnswers(t *testing.T) {
	var c Calculator
	for _, s := range extremeScenarios(&c, 1000) {
		result, err := c.Predict(s)
		if err != nil {
			t.Fatalf("%s: %v", s.Fragment(), err)
		}
		checkSane(t, s, result)
	}
}

func TestAFloodThatEndsInFewWavesHasARate(t *testing.T) {
	s := link(t, "model=llama-3.1-405b&gpu=gb200&tp=8&pp=34&engine=sglang&max_batch_tokens=10000000&max_seqs=22177&rate=1")
	batch := s
	batch.Rate, batch.Batch = 0, 10*s.MaxSeqs
	var c Calculator
	if got, want := must(t, &c, s).MaxRate, must(t, &c, batch).RequestRate; !(math.Abs(got/want-1) < 0.1) {
		t.Errorf("max_rate is %v, and a batch is served at %v", got, want)
	}
}

func TestTooManyRunningRequestsAreRefusedWithAWayOut(t *testing.T) {
	var c Calculator
	const unlimited = "model=qwen3-30b-a3b&gpu=b200&dp=128&ep=128&max_seqs=8192&"
	for _, fewer := range []string{"rate=10", "batch=100", "concurrency=100&input_tokens=1&output_tokens=2"} {
		must(t, &c, link(t, unlimited+fewer))
	}
	s := link(t, unlimited+"rate=10&input_tokens=1&output_tokens=2")
	_, err := c.Predict(s)
	refusal, ok := errors.AsType[*FieldError](err)
	if !ok || refusal.Field != "max_seqs" || len(refusal.Fixes) != 1 {
		t.Fatalf("got %v", err)
	}
	if fixed, _ := s.With(refusal.Fixes[0]...); !c.Fits(fixed) {
		t.Errorf("the way out is %v", refusal.Fixes[0])
	}
}

func BenchmarkScenariosAtTheLimits(b *testing.B) {
	var c Calculator
	scenarios := extremeScenarios(&c, 2000)
	fastestMs := slices.Repeat([]float64{math.Inf(1)}, len(scenarios))
	for b.Loop() {
		for i, s := range scenarios {
			start := time.Now()
			_, _ = c.Predict(s)
			fastestMs[i] = min(fastestMs[i], time.Since(start).Seconds()*1000)
		}
	}
	slices.Sort(fastestMs)
	b.ReportMetric(fastestMs[len(fastestMs)*99/100], "p99-ms")
	b.ReportMetric(fastestMs[len(fastestMs)-1], "worst-ms")
}
