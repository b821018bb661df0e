package roofline

import (
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// ranks spreads attention and the experts over so many GPUs.
func ranks(dp int) func(*Spec) {
	return func(s *Spec) { s.Parallel = model.Parallel{TP: 1, DP: dp, PP: 1, EP: dp} }
}

func mtp(drafts int) func(*Spec) {
	return func(s *Spec) { s.Speculation = Speculation{engine.MTP, drafts, s.Model.MTP()} }
}

func partMs(b Breakdown, part Part) float64 {
	for _, p := range b.Parts {
		if p.Part == part {
			return p.Ms
		}
	}
	return 0
}

func TestRanksWaitOnlyIfTheirWorkIsUneven(t *testing.T) {
	d := deploy(t, "deepseek-v3", "b200", ranks(8))
	even := Step{Decodes: 64, ContextTokens: 2000, PeerTokens: 7 * 64}
	onePrompt := even
	onePrompt.AddChunk(0, 8000)
	if b := d.Breakdown(even); partMs(b, WaitPart) != 0 || partMs(b, DispatchPart) == 0 || partMs(b, NetworkPart) != 0 {
		t.Errorf("even ranks: %+v", b.Parts)
	}
	if b := d.Breakdown(onePrompt); partMs(b, WaitPart) < 0.2*b.TotalMs {
		t.Errorf("one rank has a prompt: %+v", b.Parts)
	}
}

func TestAttentionSeesOneRankAndExpertsSeeAll(t *testing.T) {
	b := deploy(t, "deepseek-v3", "b200", ranks(8)).Breakdown(Step{Decodes: 32, ContextTokens: 1000, PeerTokens: 7 * 32})
	for name, want := range map[string]string{
		"Attention output":         "32 × 16384 × 7168, fp8_block",
		"Latent attention, decode": "32 × 1000 tokens, 128 heads",
		"Routed experts":           "256 tokens, 8 of 256 × 7168 × 2048, fp8_block",
	} {
		if got := kernelNamed(t, b, name).Shape; got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestAPeersPromptTakesEveryRankOutOfItsGraph(t *testing.T) {
	d := deploy(t, "qwen3-30b-a3b", "b200", ranks(4))
	decodes := Step{Decodes: 16, ContextTokens: 1000, PeerTokens: 48}
	withPrompt := decodes
	withPrompt.PeerPrefills = 1
	if graphed, eager := partMs(d.Breakdown(decodes), HostPart), partMs(d.Breakdown(withPrompt), HostPart); eager < 2*graphed {
		t.Errorf("the host takes %v ms, and %v beside a peer's prompt", graphed, eager)
	}
}

func TestLeavingTheNVLinkDomainCosts(t *testing.T) {
	step := Step{Decodes: 128, ContextTokens: 1000, PeerTokens: 31 * 128}
	inRack, overNetwork := deploy(t, "deepseek-v3", "gb200", ranks(32)), deploy(t, "deepseek-v3", "b200", ranks(32))
	if near, far := partMs(inRack.Breakdown(step), DispatchPart), partMs(overNetwork.Breakdown(step), DispatchPart); far < 1.5*near {
		t.Errorf("dispatch takes %v ms in a rack and %v over the network", near, far)
	}
	const gib = 1 << 30
	if near, far := inRack.TransferMs(gib)-inRack.TransferMs(0), overNetwork.TransferMs(gib)-overNetwork.TransferMs(0); !scalar.EqualWithinRel(far/near, 900.0/50, 1e-6) {
		t.Errorf("a cache takes %v ms in a rack and %v over the network", near, far)
	}
}

func TestAnH100ReloadsFiftyGigabytesASecond(t *testing.T) {
	if ms := deploy(t, "llama-3.1-8b", "h100-sxm").ReloadMs(50e9); !scalar.EqualWithinRel(ms, 1000, 1e-9) {
		t.Errorf("%v ms", ms)
	}
}

func TestVerificationIsCheapOnlyWhileWeightsSetTheTime(t *testing.T) {
	plain := deploy(t, "llama-3.1-8b", "h100-sxm")
	drafting := deploy(t, "llama-3.1-8b", "h100-sxm", func(s *Spec) { s.Speculation = Speculation{engine.EAGLE, 3, s.Model.EAGLE()} })
	cost := func(decodes float64) float64 {
		step := Step{Decodes: decodes, ContextTokens: 200}
		return drafting.StepMs(step) / plain.StepMs(step)
	}
	if one, many := cost(1), cost(512); one < 1.05 || one > 1.6 || many < 2 {
		t.Errorf("three drafts make a step %v times as long for one request, and %v for 512", one, many)
	}
	b := drafting.Breakdown(Step{Decodes: 8, ContextTokens: 200})
	if got := kernelNamed(t, b, "Output projection").Shape; got != "32 × 4096 × 128256, bf16" || kernelNamed(t, b, "Drafter").Calls != 3 {
		t.Errorf("the logits are %s in %+v", got, b.Kernels)
	}
}

func TestAWindowTakesEachRequestsOwnLength(t *testing.T) {
	d := deploy(t, "gemma-3-27b", "h100-sxm")
	equal := Step{Decodes: 64, ContextTokens: 2000}
	mostlyShort := equal
	mostlyShort.WindowedTokens = 300
	if d.StepMs(mostlyShort) > 0.9*d.StepMs(equal) {
		t.Errorf("%v ms with equal lengths, and %v where most are short", d.StepMs(equal), d.StepMs(mostlyShort))
	}
}

func TestTheBusiestGPUReadsMoreThanItsShareOfExperts(t *testing.T) {
	const expertBytes = 3 * 7168 * 2048
	d := deploy(t, "deepseek-v3", "b200", func(s *Spec) { s.Parallel.TP, s.Parallel.EP = 8, 8 })
	for tokens, want := range map[float64][2]float64{1: {2, 3.5}, 2048: {31, 34}} { // Its mean is 1 for a token, and it holds 32.
		k := kernelNamed(t, d.Breakdown(Step{Decodes: tokens, ContextTokens: 1}), "Routed experts")
		if got := k.Bytes / expertBytes; got < want[0] || got > want[1] {
			t.Errorf("%v tokens read %.1f experts, want %v", tokens, got, want)
		}
	}
}

func TestStreamingCostsByTheResponse(t *testing.T) {
	hostMs := func(interval int) float64 {
		d := deploy(t, "llama-3.1-8b", "h100-sxm", func(s *Spec) { s.StreamInterval = interval })
		return partMs(d.Breakdown(Step{Decodes: 256, ContextTokens: 500}), HostPart)
	}
	if each, tenth := hostMs(1)-hostMs(0), hostMs(10)-hostMs(0); each < 1 || !scalar.EqualWithinRel(each, 10*tenth, 1e-9) {
		t.Errorf("streaming every token adds %v ms, and every tenth %v", each, tenth)
	}
}

func BenchmarkStep(b *testing.B) {
	step := Step{Decodes: 37, ContextTokens: 5000, PeerTokens: 900}
	for name, d := range map[string]*Deployment{
		"dense": deploy(b, "llama-3.1-8b", "h100-sxm"), "ranksAndDrafts": deploy(b, "deepseek-v3", "b200", ranks(8), mtp(3)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				d.StepMs(step)
			}
		})
	}
}
