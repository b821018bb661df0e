package uncertainty

import (
	"testing"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
)

var llama = Traits{Architecture: Architecture{Mixer: Attention, ActiveB: 8}, Engine: engine.VLLM, Weights: gpu.BF16}

func measuredOn(gpuID string, speedBias float64) Setup {
	return Setup{
		GPU: gpuID, Traits: llama, Runs: 10, FewestGPUs: 1, MostGPUs: 2, SmallestBatch: 1, LargestBatch: 64, ShortestInput: 100, LongestInput: 4000,
		SpeedLow: speedBias - 2, SpeedBias: speedBias, SpeedHigh: speedBias + 2,
	}
}

func caseOn(t *testing.T, gpuID string) Case {
	t.Helper()
	g, err := gpu.Lookup(gpuID)
	if err != nil {
		t.Fatal(err)
	}
	return Case{GPU: g, Traits: llama, Sizes: Sizes{GPUs: 1, Batch: 16, InputTokens: 1000}}
}

func reachIn(e *Evidence, c *Case) Reach {
	around := e.Vicinity(&c.GPU, &c.Traits).Around(c.Sizes)
	return Fitted().Reach(c, &around, TPOT)
}

func TestARangeGrowsWithEachStepAwayFromWhatWasMeasured(t *testing.T) {
	evidence, c := NewEvidence([]Setup{measuredOn("h100-sxm", 0)}), caseOn(t, "h100-sxm")
	if distance := evidence.Vicinity(&c.GPU, &c.Traits).Around(c.Sizes).Distance; distance != 0 {
		t.Errorf("a case among the measured runs is %v from them", distance)
	}
	last := reachIn(evidence, &c)
	for i, step := range []func(){
		func() { c.GPU = caseOn(t, "gb200").GPU },
		func() { c.InputTokens = 100_000 },
		func() { c.Batch = 1000 },
		func() { c.Mixer = Recurrent },
		func() { c.Conversations = true },
	} {
		step()
		reach := reachIn(evidence, &c)
		if reach.Above+reach.Below <= last.Above+last.Below {
			t.Errorf("step %d takes the range from %+v to %+v", i, last, reach)
		}
		last = reach
	}
}

func TestErrorsCarryOverByAGPUsFiguresAndNotItsName(t *testing.T) {
	evidence := NewEvidence([]Setup{measuredOn("h100-sxm", 0), measuredOn("h20", -40)})
	h100, h20 := caseOn(t, "h100-sxm"), caseOn(t, "h20")
	renamed := h20
	renamed.GPU.ID, renamed.GPU.Name = gpu.CustomID, "Mine"
	fast, slow := reachIn(evidence, &h100), reachIn(evidence, &h20)
	if got := reachIn(evidence, &renamed); got != slow || !evidence.HasRuns(&renamed.GPU, engine.VLLM) {
		t.Errorf("the H20 has %+v, and its figures under another name %+v", slow, got)
	}
	if slow.Above < 3*fast.Above || slow.Above < 2*slow.Below {
		t.Errorf("runs that were slower than predicted give %+v, and exact ones %+v", slow, fast)
	}
	if nearest := evidence.Nearest(&renamed, 5); len(nearest) != 2 || nearest[0].GPU != "h20" || nearest[0].Nearness() != "very close" {
		t.Errorf("nearest: %+v", nearest)
	}
	if evidence.HasRuns(&h20.GPU, engine.SGLang) {
		t.Error("SGLang was not measured")
	}
}

func TestEachCauseHasItsRow(t *testing.T) {
	if len(Fitted()) != len(Doubts{}) {
		t.Fatalf("%d rows for %d causes", len(Fitted()), len(Doubts{}))
	}
	for name, change := range map[string]func(*Case){
		"saturation":    func(c *Case) { c.Utilization = 1 },
		"queue":         func(c *Case) { c.QueuedShare = 1 },
		"full_cache":    func(c *Case) { c.CacheFull = true },
		"amd":           func(c *Case) { c.GPU.Vendor = gpu.AMD },
		"layout":        func(c *Case) { c.Pipelined = true },
		"young_kernels": func(c *Case) { c.Mixer = Sparse },
		"datasheet_gpu": func(c *Case) { c.Datasheet = true },
		"acceptance":    func(c *Case) { c.AcceptanceReach = 1 },
		"conversations": func(c *Case) { c.Conversations = true },
	} {
		var c Case
		change(&c)
		doubts, _ := c.Doubts(&Surroundings{}, TPOT)
		for i, cause := range Fitted() {
			if applies := cause.Name == name || cause.Name == "any"; applies != (doubts[i] == 1) {
				t.Errorf("with %s, %s is %v", name, cause.Name, doubts[i])
			}
		}
	}
}

func BenchmarkAround(b *testing.B) {
	c := Case{GPU: gpu.All()[0], Traits: llama, Sizes: Sizes{GPUs: 1, Batch: 16, InputTokens: 1000}}
	for b.Loop() {
		Published().Vicinity(&c.GPU, &c.Traits).Around(c.Sizes)
	}
}
