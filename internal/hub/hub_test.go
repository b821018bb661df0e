package hub

import (
	"errors"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"Qwen/Qwen3-8B":                                                               "main",
		"huggingface.co/Qwen/Qwen3-8B/":                                               "main",
		"HTTP://www.HuggingFace.co/Qwen/Qwen3-8B#usage":                               "main",
		"https://hf.co/Qwen/Qwen3-8B?library=vllm&a=b/c":                              "main",
		"https://huggingface.co/Qwen/Qwen3-8B.git":                                    "main",
		"https://huggingface.co/Qwen/Qwen3-8B/discussions/3":                          "main",
		"Qwen/Qwen3-8B@v1.0":                                                          "v1.0",
		"https://huggingface.co/Qwen/Qwen3-8B/tree/gptq-4bit":                         "gptq-4bit",
		"https://huggingface.co/Qwen/Qwen3-8B/resolve/1a2b/config.json?download=true": "1a2b",
		"https://huggingface.co/Qwen/Qwen3-8B/blob/refs%2Fpr%2F7/config.json":         "refs%2Fpr%2F7",
		"huggingface.co/Qwen/Qwen3-8B/tree/refs/pr/7":                                 "refs%2Fpr%2F7",
		"huggingface.co/Qwen/Qwen3-8B/tree/..":                                        "main",
	} {
		if a, err := Parse(" " + text + "\n"); err != nil || a.Path("f") != "/Qwen/Qwen3-8B/resolve/"+want+"/f" {
			t.Errorf("%s: got %s, %v", text, a.Path("f"), err)
		}
	}
	for _, text := range []string{"", "Qwen3-8B", "../x", "a b/c", "https://example.com/Qwen/Qwen3-8B", "hf.co/datasets/a/b", "huggingface.co/Qwen"} {
		if a, err := Parse(text); err == nil {
			t.Errorf("%q is read as %+v", text, a)
		}
	}
}

func TestReplies(t *testing.T) {
	a := Address{"ada/Toy", "main"}
	config := Reply{Status: 200, Body: []byte(`{"model_type": "llama"}`)}
	for want, second := range map[gpu.Precision]Reply{
		gpu.BF16: {Status: 404, Body: []byte("Entry not found")},
		gpu.FP8:  {Status: 200, Body: []byte(`{"quantization": {"quant_algo": "FP8"}}`)},
	} {
		if m, err := a.Model(config, second); err != nil || m.Weights != want || m.Repository != "ada/Toy" {
			t.Errorf("got %+v, %v; want %s", m, err, want)
		}
	}
	for want, replies := range map[string][2]Reply{
		"gated": {{Status: 401}, {Status: 401}},
		"hf_quant_config.json could not be fetched: Hugging Face answered with status 429": {config, {Status: 429}},
		"could not be reached": {config, {Err: errors.New("offline")}},
	} {
		if _, err := a.Model(replies[0], replies[1]); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
