package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/wasm/api"
)

func TestCall(t *testing.T) {
	var library api.API
	for _, c := range []struct{ method, argument, want string }{
		{"predict", `{"concurrency": 8}`, `{"value":{"ttft_ms":`},
		{"predict", `{"tp": 3}`, `"field":"tp","fixes":[[{"field":"tp","value":"2"}]`},
		{"predict", `{"concurency": 8}`, `did you mean \"concurrency\"?`},
		{"predict", `[1]`, `{"failure":{"error":"a scenario is a JSON object`},
		{"sweep", `{"vary": "concurrency", "values": [1, 8]}`, `"value":8,"scenario":{"concurrency":8}`},
		{"plan", `{"gpu": "h100-sxm", "max_tpot_ms": 20}`, `"offers":[{"scenario":`},
		{"plan", `{"max_tpot_ms": "soon"}`, `"field":"max_tpot_ms"`},
		{"commands", `{"tp": 2}`, `--tensor-parallel-size 2`},
		{"describe", `{"sources": ["vllm serve qwen3-8b -tp 2", {"name": "smi", "text": "NVIDIA L40S"}], "scenario": {"rate": 2}}`, `"gpu":"l40s","tp":2,"rate":2,`},
		{"describe", `{"sources": [7]}`, `found no launch command`},
		{"models", `{}`, `{"id":"llama-3.1-8b",`},
		{"gpus", `{}`, `{"id":"h100-sxm",`},
		{"rent", `{}`, `no method is named`},
	} {
		if got := library.Call(c.method, c.argument, nil); !strings.Contains(got, c.want) {
			t.Errorf("%s(%s) lacks %s: %.300s", c.method, c.argument, c.want, got)
		}
	}
}

// The declarations promise arrays, and Go would write an empty one as null.
func TestEmptyListsAreArrays(t *testing.T) {
	got := new(api.API).Call("plan", `{"gpu": "h100-sxm", "max_tpot_ms": 0.01}`, nil)
	if !strings.Contains(got, `"offers":[]`) || strings.Contains(got, "null") {
		t.Errorf("a plan without offers: %.400s", got)
	}
}

func TestALogIsReplayed(t *testing.T) {
	var text strings.Builder
	text.WriteString("timestamp,input_tokens,output_tokens\n")
	for i := range 37 {
		fmt.Fprintf(&text, "%d,900,50\n", 40*i)
	}
	var library api.API
	for _, c := range []struct{ method, argument, unit, want string }{
		{"predict", `{}`, "ms", `"requests":37,`},
		{"sweep", `{"vary": "trace_speed", "values": [1, 2]}`, "ms", `"requests":37,`},
		{"plan", `{"gpu": "h100-sxm"}`, "ms", `"offers":[{`},
		{"predict", `{}`, "", `"field":"trace_unit"`},
	} {
		if got := library.Call(c.method, c.argument, &api.Log{Data: []byte(text.String()), Unit: c.unit}); !strings.Contains(got, c.want) {
			t.Errorf("%s(%s) in %q lacks %s: %.300s", c.method, c.argument, c.unit, c.want, got)
		}
	}
}
