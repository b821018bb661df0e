package roofline

import "testing"

func TestSparseAttentionSavesAtLongContexts(t *testing.T) {
	const contextTokens = 500_000
	var prefill Step
	prefill.AddChunk(contextTokens, 8192)
	attentionMs := func(preset string, s Step) (ms float64) {
		for _, k := range deploy(t, preset, "b200").Breakdown(s).Kernels {
			if k.Part == AttentionPart {
				ms += k.TotalMs
			}
		}
		return ms
	}
	for _, test := range []struct {
		sparse, other string
		least, most   float64 // of the other's time
	}{
		{"deepseek-v3.2", "deepseek-v3", 0.05, 0.4},     // 132 bytes of a key in place of 1,152
		{"glm-5.2", "glm-5.1", 0.25, 0.4},               // 21 indexers in place of 78
		{"deepseek-v4-pro", "deepseek-v3.2", 0.1, 0.35}, // half of the layers score a quarter of the keys
		{"minimax-m3", "minimax-m2.5", 0.02, 0.2},
	} {
		for phase, s := range map[string]Step{"decode": {Decodes: 16, ContextTokens: contextTokens}, "prefill": prefill} {
			if ratio := attentionMs(test.sparse, s) / attentionMs(test.other, s); ratio < test.least || ratio > test.most {
				t.Errorf("%s takes %.3f of %s's time in %s, want %g to %g", test.sparse, ratio, test.other, phase, test.least, test.most)
			}
		}
	}
}
