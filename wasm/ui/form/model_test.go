package form_test

import (
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/model"
)

const quantisation = `{"quantization": {"quant_algo": "FP8", "kv_cache_quant_algo": "FP8"}}`

func TestEnterChoosesWhatWasTyped(t *testing.T) {
	typed := map[string]string{
		"llama3.3": "llama-3.3-70b", "llama 70": "llama-3.3-70b", "gptoss 120": "gpt-oss-120b", "r1": "deepseek-r1", "kimi": "kimi-k3",
		"qwen3 coder 480": "qwen3-coder-480b-a35b", "Qwen/Qwen3-32B-FP8": "Qwen/Qwen3-32B-FP8", "deepseek-ai/DeepSeek-V3.1": "deepseek-ai/DeepSeek-V3.1",
	}
	for _, info := range model.Presets() {
		typed[info.Name] = info.ID
	}
	s := open(t, "")
	for text, want := range typed {
		s.Type("model", text)
		s.Press("model", "Enter")
		if got := field(t, s, "model"); got != want {
			t.Errorf("%q chose %s, want %s", text, got, want)
		}
	}
}

func TestBothFilesOfACheckpoint(t *testing.T) {
	type files = map[string]string
	config, second := files{"config.json": tinyConfig}, files{"hf_quant_config.json": quantisation}
	for name, test := range map[string]struct {
		drops     []files
		quantised bool
	}{
		"together":      {[]files{{"config (1).json": tinyConfig, "hf_quant_config (1).json": quantisation}}, true},
		"in a folder":   {[]files{{"m/a/config.json": "{}", "m/config.json": tinyConfig, "m/hf_quant_config.json": quantisation, "m/x.json": ""}}, true},
		"config first":  {[]files{config, second}, true},
		"config second": {[]files{second, config}, true},
		"then another":  {[]files{second, config, config}, false},
		"in another":    {[]files{{"m/config.json": tinyConfig, "m/draft/hf_quant_config.json": quantisation}}, false},
	} {
		s := open(t, "")
		for _, drop := range test.drops {
			s.Drop("model-drop", drop)
		}
		s.Wants("4 layers")
		if got := field(t, s, "model"); strings.Contains(got, "kv_cache_quant_algo") != test.quantised {
			t.Errorf("%s: the model is %s", name, got)
		}
	}
	s := open(t, "")
	s.Drop("model-drop", second)
	s.Wants("its config.json is needed too")
}
