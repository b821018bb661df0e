package model

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/refdata"
)

func loadedBytes(m *Model) float64 { return m.WeightBytes(m.Stages(Parallel{})[0], m.ServedWeights()) }

// The sizes are those of vllm-project/recipes, InferenceX and users' reports. A
// checkpoint on disk holds its prediction layers, and no rotary table.
func TestPublishedSizes(t *testing.T) {
	const gib = 1 << 30
	for _, want := range []struct {
		model         string
		params, bytes float64
	}{
		{"deepseek-v4-flash", 284e9, 160e9},
		{"deepseek-v4-pro", 1573e9, 865e9}, // summed from its matrices; the card rounds it to 1.6T
		{"MiniMaxAI/MiniMax-M3-MXFP8", 427e9, 444e9},
		{"nvidia/MiniMax-M3-NVFP4", 427e9, 250e9},
		{"kimi-k3", 2.8e12, 1561e9},
		{"mimo-v2-flash", 309e9, 0},
		{"step-3.5-flash", 196e9, 0},
		{"nvidia/GLM-5.2-NVFP4", 743e9, 465e9},
		{"qwen3-coder-480b-a35b", 480e9, 0},
		{"nvidia/Gemma-4-31B-IT-NVFP4", 30.7e9, 31.18 * gib},
		{"nvidia/Qwen3.6-27B-NVFP4", 27e9, 20.41 * gib},
	} {
		m := preset(t, want.model)
		within(t, want.model+"'s parameters", float64(m.TotalParams()), want.params, 0.01)
		onDisk := loadedBytes(m)
		if d := m.MTP(); d != nil {
			onDisk += loadedBytes(d)
		}
		t.Logf("%s: %.4g parameters, %.4g active; %.4g bytes loaded, %.4g on disk", want.model, float64(m.TotalParams()), float64(m.ActiveParams()), loadedBytes(m), onDisk)
		if want.bytes > 0 {
			within(t, want.model+"'s bytes", onDisk, want.bytes, 0.03)
		}
	}
}

func TestReportedSizes(t *testing.T) {
	checked := 0
	for line := range bytes.Lines(referenceFile(t, "reports", "cases.jsonl")) {
		var report struct {
			ID, Verb  string
			Scenario  struct{ Model string }
			Want      map[string]any
			Tolerance float64
		}
		if err := json.Unmarshal(line, &report); err != nil {
			t.Fatal(err)
		}
		if report.Verb != "model" || !strings.HasSuffix(report.Scenario.Model, ".json") {
			continue
		}
		m := parse(t, string(referenceFile(t, "reports", "configs", report.Scenario.Model)))
		got := map[string]float64{"weights_gib": loadedBytes(m) / (1 << 30), "total_params": float64(m.TotalParams())}
		for figure, want := range report.Want {
			wanted, _ := want.(float64)
			within(t, report.ID, got[figure], wanted, report.Tolerance)
			checked++
		}
	}
	if checked == 0 {
		t.Error("no report gives a size")
	}
}

func TestCachesOfRecentDesigns(t *testing.T) {
	const mib, long = 1 << 20, 1 << 16
	for _, want := range []struct {
		model              string
		cache              gpu.Precision
		perToken, fixedMiB float64
	}{
		{"deepseek-v4-flash", gpu.BF16, 6880, 16.2},
		{"deepseek-v4-flash", gpu.FP8, 3850, 14},
		{"deepseek-v4-flash", gpu.MXFP4, 3514, 14},
		{"deepseek-v4-pro", gpu.BF16, 9848, 24.3},
		{"deepseek-v4-pro", gpu.FP8, 5511, 21},
		{"minimax-m3", gpu.BF16, 122880 + 14592, 0},
		{"kimi-k3", gpu.BF16, 27648, 429},
		{"mimo-v2-flash", gpu.BF16, 23040, 24.4},
		{"step-3.7-flash", gpu.BF16, 49152, 66},
		{"glm-5.2", gpu.FP8, 53940, 0},
	} {
		m := preset(t, want.model)
		perToken := m.KVBytes(long+1, want.cache) - m.KVBytes(long, want.cache)
		within(t, want.model+"'s bytes a token", perToken, want.perToken, 1e-4)
		within(t, want.model+"'s fixed MiB", (m.KVBytes(long, want.cache)-long*perToken+m.StateBytes())/mib, want.fixedMiB, 0.01)
	}
}

func TestEveryRecentCheckpointIsReadAndHasAPreset(t *testing.T) {
	configs, _ := filepath.Glob(filepath.Join(refdata.Path(t, "models", "recent"), "*", ConfigFile))
	if len(configs) == 0 {
		t.Fatal("no configs")
	}
	for _, config := range configs {
		folder := filepath.Dir(config)
		c := Checkpoint{Repository: strings.Replace(filepath.Base(folder), "--", "/", 1)}
		c.Config, _ = os.ReadFile(config)
		c.Quantisation, _ = os.ReadFile(filepath.Join(folder, QuantisationFile))
		t.Run(c.Repository, func(t *testing.T) {
			m, err := c.Parse()
			if err != nil {
				t.Fatal(err)
			}
			if notes := strings.Join(m.Notes, " "); containsAny(notes, "understood", "not known", "does not match") {
				t.Errorf("needless note: %s", notes)
			}
			checkRoundTrip(t, m)
			named := preset(t, c.Repository)
			if named.Weights != m.Weights || named.Repository != m.Repository || named.RemoteCode != m.RemoteCode {
				t.Errorf("by name it is %s of %s, and by its files %s", named.Weights, named.Repository, m.Weights)
			}
			within(t, "parameters", float64(named.TotalParams()), float64(m.TotalParams()), 1e-4)
			within(t, "KV bytes", named.KVBytes(16384, gpu.BF16)+named.StateBytes(), m.KVBytes(16384, gpu.BF16)+m.StateBytes(), 0)
			within(t, "weight bytes", loadedBytes(named)-2*float64(named.VisionParams), loadedBytes(m)-2*float64(m.VisionParams), 0.005)
			if m.KVCache != named.KVCache && !strings.Contains(c.Repository, "PerTensor") { // only NVIDIA's own are known by name
				t.Errorf("by name its cache is %s, and by its files %s", named.KVCache, m.KVCache)
			}
		})
	}
}

func TestPrecisionSuffixes(t *testing.T) {
	for name, want := range map[string]string{
		"Qwen/Qwen3-32B-FP8":                                 "qwen3-32b with fp8_block",
		"qwen3-32b-fp8":                                      "qwen3-32b with fp8_block",
		"Qwen/Qwen3-32B-AWQ":                                 "qwen3-32b with int4",
		"Qwen/Qwen2.5-72B-Instruct-GPTQ-Int8":                "qwen2.5-72b with int8",
		"nvidia/Llama-3.3-70B-Instruct-NVFP4":                "llama-3.3-70b with nvfp4",
		"nvidia/DeepSeek-R1-0528-FP4-v2":                     "deepseek-r1 with nvfp4",
		"amd/Llama-3.3-70B-Instruct-MXFP4-Preview":           "llama-3.3-70b with mxfp4",
		"RedHatAI/Meta-Llama-3.1-8B-Instruct-FP8-dynamic":    "llama-3.1-8b with fp8 ",
		"RedHatAI/Llama-3.3-70B-Instruct-quantized.w4a16":    "llama-3.3-70b with int4",
		"hugging-quants/Meta-Llama-3.1-8B-Instruct-AWQ-INT4": "llama-3.1-8b with int4",
		"lmsys/gpt-oss-120b-bf16":                            "gpt-oss-120b with bf16",
	} {
		m := preset(t, name)
		if notes := strings.Join(m.Notes, " "); !strings.Contains(notes, name+" is taken as the preset "+want) || (m.Repository == name) != IsRepository(name) {
			t.Errorf("%s: got %q of %q, want %s", name, notes, m.Repository, want)
		}
	}
	for _, name := range []string{"Qwen/Qwen3-32B-GGUF", "Qwen/Qwen3-33B-FP8", "Qwen/Qwen3-32B-preview", "-fp8"} {
		if m, err := Preset(name); err == nil {
			t.Errorf("%s is %s", name, m.Name)
		}
	}
}

func TestMetaParams(t *testing.T) {
	for config, want := range map[string]int{
		`{"dim": 4096, "n_layers": 32, "n_heads": 32, "n_kv_heads": 8, "vocab_size": 128256, "multiple_of": 1024, "ffn_dim_multiplier": 1.3}`: 8_030_261_248,
		`{"dim": 4096, "n_layers": 32, "n_heads": 32, "vocab_size": -1, "multiple_of": 256}`:                                                  6_738_415_616,
	} {
		if m := parse(t, config); m.TotalParams() != want || m.ContextTokens != 0 {
			t.Errorf("%s: got %d parameters and a limit of %d tokens", config, m.TotalParams(), m.ContextTokens)
		} else {
			checkRoundTrip(t, m)
		}
	}
}

func TestCheckpointFiles(t *testing.T) {
	second := []byte(`{"producer": {}, "quantization": {"quant_algo": "NVFP4", "kv_cache_quant_algo": "FP8"}}`)
	wrapped := []byte(`{"model_type": "llava", "text_config": ` + toy("") + "}")
	m, err := Checkpoint{Config: wrapped, Quantisation: second, Repository: "ada/Toy-NVFP4"}.Parse()
	if err != nil || m.Weights != gpu.NVFP4 || m.KVCache != gpu.FP8 || m.Name != "Toy-NVFP4" || m.Repository != "ada/Toy-NVFP4" {
		t.Fatalf("got %+v, %v", m, err)
	}
	if edited, _ := m.With(map[string]int{"num_hidden_layers": 2}); edited.Repository != "" {
		t.Errorf("an edited model is still %s", edited.Repository)
	}
	if m := parse(t, toy(`"_repository": "a/b; rm -rf ~"`)); m.Repository != "" {
		t.Errorf("got the repository %q", m.Repository)
	}
	for want, c := range map[string]Checkpoint{
		"its config.json is needed too":                {Config: second},
		"give that too":                                {Config: []byte(quantised(`"quant_method": "modelopt", "quant_algo": "MIXED_PRECISION"`))},
		"hf_quant_config.json: it names no quant_algo": {Config: wrapped, Quantisation: wrapped},
	} {
		if _, err := c.Parse(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAMixtureInFP4IsSizedAsItsPublishedCheckpoint(t *testing.T) {
	for _, id := range []string{"DeepSeek-V3.1", "Qwen3.5-397B-A17B", "MiniMax-M2.5", "GLM-5", "Gemma-4-26B-A4B", "Qwen3-235B-A22B"} {
		rank := func(m *Model) float64 { return m.WeightBytes(m.Stages(Parallel{DP: 64, EP: 64})[0], gpu.NVFP4) }
		within(t, id, rank(preset(t, id)), rank(preset(t, "nvidia/"+id+"-NVFP4")), 1e-9)
	}
}
