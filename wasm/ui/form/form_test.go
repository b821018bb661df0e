package form_test

import (
	"cmp"
	"net/url"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/estimate"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
)

const tinyConfig = `{"model_type": "llama", "num_hidden_layers": 4, "hidden_size": 512, "num_attention_heads": 8,
	"intermediate_size": 2048, "vocab_size": 1000}`

// open takes an empty link for one with fixed lengths, which is quicker than the page's own.
func open(t *testing.T, link string) *uitest.Screen {
	return uitest.Open(t, cmp.Or(link, "concurrency=16"), new(estimate.View))
}

func field(t *testing.T, s *uitest.Screen, name string) string {
	t.Helper()
	values, err := url.ParseQuery(s.Link())
	if err != nil {
		t.Fatal(err)
	}
	return values.Get(name)
}

func TestEveryFieldHasAnInput(t *testing.T) {
	s := open(t, "")
	for _, f := range calc.Fields() {
		if f.Section != calc.CalibrationSection && f.Name != "workload" && f.Name != "prices" { // One has buttons, and Plan has the other.
			s.Value(f.Name) // It fails the test if there is none.
		}
	}
}

func TestOneLoadReplacesAnother(t *testing.T) {
	s := open(t, "concurrency=8")
	s.Click("Request rate")
	s.Type("rate", "2.5")
	if field(t, s, "concurrency") != "" || field(t, s, "rate") != "2.5" {
		t.Errorf("the link is %s", s.Link())
	}
}

func TestSliderFollowsItsField(t *testing.T) {
	s := open(t, "concurrency=64")
	at64 := s.Value("concurrency-slider")
	s.Type("concurrency-slider", "0")
	if got := s.Value("concurrency"); got != "1" {
		t.Errorf("the first stop is %s users", got)
	}
	s.Type("concurrency-slider", at64)
	if got := s.Value("concurrency"); got != "64" {
		t.Errorf("the stop for 64 gives %s", got)
	}
}

func TestModelPicker(t *testing.T) {
	s := open(t, "")
	s.Type("model", "qwen3 32")
	s.Lacks("Llama 3.1 70B")
	if got := field(t, s, "model"); got != "llama-3.1-8b" {
		t.Errorf("a search changed the model to %s", got)
	}
	s.Press("model", "Enter")
	if got := s.Value("model"); got != "qwen3-32b" {
		t.Errorf("Enter chose %s", got)
	}

	s.Type("model", "lla")
	s.Press("model", "Escape")
	if got := s.Value("model"); got != "qwen3-32b" {
		t.Errorf("Escape left %s", got)
	}

	s.Type("model", "lama-3.1-8x")
	s.Wants("No preset matches")
	s.Press("model", "ArrowDown")
	s.Press("model", "blur")
	s.Wants(`did you mean "llama-3.1-8b"?`)
}

func TestACustomModelSurvivesInTheLink(t *testing.T) {
	for name, give := range map[string]func(*uitest.Screen){
		"pasted":             func(s *uitest.Screen) { s.Type("config", tinyConfig) },
		"pasted in a search": func(s *uitest.Screen) { s.Type("model", tinyConfig) },
		"dropped in a folder": func(s *uitest.Screen) {
			s.Drop("model-drop", map[string]string{"m/config.json": "\ufeff" + tinyConfig, "m/a_config.json": "{}"})
		},
		"fetched": func(s *uitest.Screen) {
			s.Responses = map[string]ui.Response{"https://huggingface.co/me/tiny/resolve/main/config.json": {Status: 200, Body: []byte(tinyConfig)},
				"https://huggingface.co/me/tiny/resolve/main/hf_quant_config.json": {Status: 404}}
			s.Type("repo", " https://huggingface.co/me/tiny/tree/main")
			s.Click("Fetch")
			s.Wants("me/tiny")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, "")
			give(s)
			open(t, s.Link()).Wants("4 layers")
		})
	}
}

func TestAFailedConfigKeepsTheModel(t *testing.T) {
	s := open(t, "")
	s.Responses = map[string]ui.Response{
		"https://huggingface.co/a/gated/resolve/main/config.json":   {Status: 401},
		"https://huggingface.co/a/missing/resolve/main/config.json": {Status: 404},
	}
	for repo, want := range map[string]string{
		"a/gated": "gated, private or unknown. Paste", "a/missing": "has none under that id", "a/offline": "could not be reached. Paste",
		"../api": "not a model's Hugging Face id", "a/b c": "not a model's Hugging Face id",
	} {
		s.Type("repo", repo)
		s.Press("repo", "Enter")
		s.Wants(want)
	}
	s.Type("config", `{"model_type": "bert"}`)
	s.Wants("is an encoder")
	s.Drop("model-drop", map[string]string{"config.json": strings.Repeat(" ", 6<<20)})
	s.Wants("more than the limit of 5.00 MiB")
	if got := field(t, s, "model"); got != "llama-3.1-8b" {
		t.Errorf("the model is now %.80s", got)
	}
}

func TestDimensionsMayBeWrongOnTheWay(t *testing.T) {
	s := open(t, "")
	s.Type("num_hidden_layers", "16")
	s.Wants("16 layers")
	s.Type("num_key_value_heads", "5")
	s.Wants("as it last was", "16 layers")
	s.Type("num_attention_heads", "40")
	s.Lacks("as it last was")
	open(t, s.Link()).Wants("16 layers", "40.0 KiB/token")
}

func TestCustomGPU(t *testing.T) {
	s := open(t, "")
	before := s.Metric("tpot_ms")
	s.Type("gpu", "custom")
	s.Wants("borrows the efficiencies")
	if s.Value("link") != "nvlink" || s.Value("vendor") != "nvidia" {
		t.Errorf("the form does not show what the GPU inherits: %s", s.Link())
	}
	s.Type("bandwidth_gbps", "1.")
	if s.Wants("bandwidth_gbps"); s.Value("bandwidth_gbps") != "1." {
		t.Errorf("the input became %q", s.Value("bandwidth_gbps"))
	}
	s.Type("bandwidth_gbps", "1675")
	if after := open(t, s.Link()).Metric("tpot_ms"); after < 1.5*before {
		t.Errorf("half the bandwidth takes TPOT from %g to %g ms", before, after)
	}
}

func TestABrokenCalibrationCanBeRemoved(t *testing.T) {
	s := open(t, "calibration=%7B%22vers")
	s.Wants("No estimate")
	s.Click("Remove")
	s.Lacks("No estimate")
}
