package model

import (
	"testing"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

func TestDrafters(t *testing.T) {
	deepSeek, llama := preset(t, "deepseek-r1"), preset(t, "llama-3.1-8b")
	// DeepSeek's README_WEIGHTS.md: 11.5B, without the shared embedding and head.
	within(t, "DeepSeek's MTP", float64(deepSeek.MTP().TotalParams()), 11.5e9, 0.02)
	within(t, "its cache", deepSeek.MTP().KVBytesPerToken(gpu.BF16), deepSeek.KVBytesPerToken(gpu.BF16)/61, 0)
	// yuhuili/EAGLE3-LLaMA3.1-Instruct-8B is 850 MB.
	eagle := llama.EAGLE()
	within(t, "EAGLE-3 for Llama", eagle.WeightBytes(eagle.Stages(Parallel{})[0], gpu.BF16), 850e6, 0.01)
	if llama.MTP() != nil {
		t.Error("Llama has an MTP module")
	}
	for _, hybrid := range []string{"qwen3.5-35b-a3b", "nemotron-3-super-120b-a12b"} {
		if got := sketch(preset(t, hybrid).MTP()); got != "Fme" {
			t.Errorf("%s drafts with %q, want full attention and experts", hybrid, got)
		}
	}
}

func TestDraftersSplitAsTheirTargetDoes(t *testing.T) {
	for _, info := range Presets() {
		m := preset(t, info.ID)
		for _, d := range []*Model{m.MTP(), m.EAGLE()} {
			for p := (Parallel{TP: 1}); d != nil && p.TP <= 16; p.TP++ {
				if err := d.Check(p); err != nil && m.Check(p) == nil {
					t.Errorf("%s: %v", d.Name, err)
				}
			}
		}
	}
}
