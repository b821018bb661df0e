package model

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// Users have reported each of these in other calculators.
func TestCommonMistakes(t *testing.T) {
	deepSeek, gemma, kimi := preset(t, "deepseek-v3"), preset(t, "gemma-3-27b"), preset(t, "kimi-k2.5")
	within(t, "DeepSeek-V3's parameters", float64(deepSeek.TotalParams()), 671e9, 0.001)
	within(t, "those that a token reads", float64(deepSeek.ActiveParams()), 37.5e9, 0.01)
	within(t, "a GPU's share under expert parallelism", deepSeek.WeightBytes(deepSeek.Stages(Parallel{TP: 8, EP: 8})[0], gpu.FP8Block), 671e9/8, 0.02)
	within(t, "a 4-bit checkpoint", kimi.WeightBytes(kimi.Stages(Parallel{})[0], kimi.Weights)/float64(kimi.TotalParams()), 0.58, 0.01)
	within(t, "Gemma 3's cache", gemma.KVBytes(131072, gpu.BF16), (10*131072+52*1024)*2*16*128*2, 0)
	within(t, "Mistral Small's head size", float64(preset(t, "mistral-small-3.1-24b").Groups[0].Attention.HeadDim), 128, 0)
}

// The totals are those of the models built in transformers 5.9, and of Kimi's checkpoint.
func TestDesignsWithoutAPreset(t *testing.T) {
	const gemma = "num_attention_heads=8 vocab_size=262144 hidden_size_per_layer_input=256 "
	for _, test := range []struct {
		name, config    string
		params, kvBytes float64
	}{
		{"Gemma 4 E2B", gemma + "model_type=gemma4 num_hidden_layers=35 hidden_size=1536 intermediate_size=6144 num_key_value_heads=1 " +
			"sliding_window_pattern=5 num_kv_shared_layers=20 use_double_wide_mlp=true", 4_628_569_344, (12*256 + 3*512) * 4},
		{"Gemma 3n E4B", gemma + "model_type=gemma3n num_hidden_layers=35 hidden_size=2048 intermediate_size=16384 num_key_value_heads=2 " +
			"vocab_size=262400", 6_835_235_568, 20 * 2 * 256 * 4},
		{"LFM2 1.2B", "model_type=lfm2 num_hidden_layers=16 hidden_size=2048 block_ff_dim=12288 num_attention_heads=32 num_key_value_heads=8 " +
			"vocab_size=65536 full_attn_idxs=2|5|8|10|12|14", 1_170_340_608, 6 * 8 * 64 * 4},
		{"Kimi Linear", "model_type=kimi_linear num_hidden_layers=27 hidden_size=2304 intermediate_size=9216 num_attention_heads=32 vocab_size=163840 " +
			"kv_lora_rank=512 qk_nope_head_dim=128 qk_rope_head_dim=64 v_head_dim=128 mla_use_nope=true first_k_dense_replace=1 " +
			"num_experts=256 num_experts_per_token=8 num_shared_experts=1 moe_intermediate_size=1024 linear_attn_config.num_heads=32 " +
			"linear_attn_config.head_dim=128 linear_attn_config.full_attn_layers=4|8|12|16|20|24|27", 49_122_681_728, 7 * 576 * 2},
	} {
		m, err := fromObject(settings(test.config))
		if err != nil {
			t.Fatalf("%s: %v", test.name, err)
		}
		within(t, test.name+"'s parameters", float64(m.TotalParams()), test.params, 1e-4)
		within(t, test.name+"'s cache", m.KVBytesPerToken(gpu.BF16), test.kvBytes, 0)
		checkRoundTrip(t, m)
	}
}

func TestShares(t *testing.T) {
	for _, test := range []struct {
		model string
		p     Parallel
		cache float64
		want  []string
	}{
		{"llama-3.1-8b", Parallel{TP: 2}, 2048, []string{"1 x 4096>3072", "1 x 2048>4096", "1 x 4096>14336", "1 x 7168>4096"}},
		{"llama-3.1-8b", Parallel{TP: 16}, 512, []string{"1 x 4096>512", "1 x 256>4096", "1 x 4096>1792", "1 x 896>4096"}},
		{"deepseek-v3", Parallel{TP: 8, EP: 4}, 1152, []string{
			"1 x 7168>2112", "1 x 1536>3072", "1 x 512>4096", "1 x 2048>7168",
			"1 x 7168>512", "1 x 256>7168", "1 x 7168>256", "64 x 7168>2048", "64 x 1024>7168",
		}},
		{"deepseek-v3", Parallel{DP: 48, EP: 24}, 1152, []string{
			"1 x 7168>2112", "1 x 1536>24576", "1 x 512>32768", "1 x 16384>7168",
			"1 x 7168>4096", "1 x 2048>7168", "1 x 7168>256", "11 x 7168>2048", "11 x 1024>7168",
		}},
	} {
		m := preset(t, test.model)
		share := m.Groups[len(m.Groups)-1].Share(test.p)
		var got []string
		for _, x := range m.Matrices(share, gpu.BF16) {
			got = append(got, fmt.Sprintf("%d x %d>%d", x.Copies, x.In, x.Out))
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s %+v: (-want +got)\n%s", test.model, test.p, diff)
		}
		within(t, "cache bytes a token", share.CacheBytes(gpu.BF16), test.cache, 0)
	}
}

func TestRecurrentState(t *testing.T) {
	within(t, "DeltaNet", preset(t, "qwen3-next-80b-a3b").StateBytes(), 36*(3*8192*2+32*128*128*2), 0)
	within(t, "Mamba", preset(t, "nemotron-3-nano-30b-a3b").StateBytes(), 23*(3*6144*2+64*64*128*4), 0)
}

func TestCheck(t *testing.T) {
	for _, test := range []struct {
		model string
		p     Parallel
		want  string
	}{
		{"llama-3.1-8b", Parallel{TP: 3}, "tp: 3 does not divide the 32 attention heads; use 1, 2, 4, 8, 16 or 32"},
		{"phi-4", Parallel{TP: 4}, "tp: 4 neither divides the 10 KV heads nor is a multiple of them; use 1, 2, 5, 10, 20 or 40"},
		{"llama-3.1-8b", Parallel{TP: 2, EP: 2}, "ep: the model has no experts to spread; use 1"},
		{"mixtral-8x7b", Parallel{TP: 2, EP: 4}, "ep: 4 does not divide the 2 GPUs of tp; use 1 or 2"},
		{"mixtral-8x7b", Parallel{TP: 16, EP: 16}, "ep: 16 does not divide the 8 experts; use 1, 2, 4 or 8"},
		{"llama-3.1-8b", Parallel{DP: 2}, "dp: the model has no experts for attention ranks to share (independent copies are replicas); use 1"},
		{"deepseek-v3", Parallel{TP: 2, DP: 3, EP: 4}, "ep: 4 does not divide the 6 GPUs of tp x dp; use 1, 2, 3 or 6"},
		{"mixtral-8x7b", Parallel{DP: 16, EP: 16}, "ep: 16 does not divide the 8 experts; use 1, 2, 4 or 8"},
		{"llama-3.2-1b", Parallel{PP: 17}, "pp: 17 stages are more than the layers; use 16 or fewer"},
	} {
		split, ok := errors.AsType[*SplitError](preset(t, test.model).Check(test.p))
		if !ok || split.Field+": "+split.Error() != test.want {
			t.Errorf("got  %v\nwant %s", split, test.want)
		}
	}
}

func TestStagesFollowVLLM(t *testing.T) {
	var got []int
	for _, stage := range preset(t, "qwen3-235b-a22b").Stages(Parallel{PP: 4}) {
		got = append(got, stage.Groups[0].Layers)
	}
	if want := []int{23, 24, 24, 23}; !slices.Equal(got, want) {
		t.Errorf("got %v layers, want %v", got, want)
	}
}

func TestSplittingLosesNothing(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		m := preset(t, rapid.SampledFrom(Presets()).Draw(r, "model").ID)
		p := Parallel{TP: 1 << rapid.IntRange(0, 4).Draw(r, "log tp"), PP: rapid.IntRange(1, 8).Draw(r, "pp")}
		if m.Experts() != nil && rapid.Bool().Draw(r, "spread") {
			p.EP = p.TP
		}
		if m.Check(p) != nil {
			p.TP, p.EP = 1, 1
		}
		var layers int
		var bytes float64
		for _, stage := range m.Stages(p) {
			bytes += float64(p.TP) * m.WeightBytes(stage, gpu.BF16)
			for _, g := range stage.Groups {
				layers += g.Layers
			}
		}
		if whole := 2 * float64(m.TotalParams()+m.VisionParams); layers != m.Layers() || bytes < whole {
			r.Errorf("%d of %d layers, %g of %g bytes", layers, m.Layers(), bytes, whole)
		}
	})
}
