package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestACheckpointByItsFilesOrItsAddress(t *testing.T) {
	const revision = "ada/Toy-FP8/resolve/main"
	root := t.TempDir()
	served, cached := filepath.Join(root, revision), filepath.Join(root, "models--ada--Toy-FP8", "snapshots", "1a2b")
	for _, folder := range []string{served, cached} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			t.Fatal(err)
		}
		writeFile(t, filepath.Join(folder, "config.json"), `{"model_type": "llama"}`)
		writeFile(t, filepath.Join(folder, "hf_quant_config.json"), `{"quantization": {"quant_algo": "FP8", "kv_cache_quant_algo": "FP8"}}`)
	}
	mock := httptest.NewServer(http.FileServer(http.Dir(root)))
	defer mock.Close()
	t.Setenv("HF_ENDPOINT", mock.URL)

	for _, name := range []string{cached, filepath.Join(cached, "hf_quant_config.json"), "hf.co/ada/Toy-FP8?library=vllm"} {
		got := succeed(t, "model --config "+name, "")
		if !strings.Contains(got, `"_repository":"ada/Toy-FP8"`) || !strings.Contains(got, `"kv_cache_quant_algo":"fp8"`) {
			t.Errorf("%s: got %s", name, got)
		}
	}
	for name, want := range map[string]string{"ada/Toy-FP8": "to fetch that, pass hf.co/ada/Toy-FP8", "hf.co/ada/Other": "has none under that id"} {
		if got := execute("model "+name, ""); !strings.Contains(got.err, want) {
			t.Errorf("%s: got %q, want %q", name, got.err, want)
		}
	}
}
