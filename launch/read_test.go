package launch_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/refdata"
	"github.com/ridgepoint/ridgepoint/launch"
)

// fieldsOf lists what was taken as name=value, in the order of the names.
func fieldsOf(r launch.Reading) string {
	var pairs []string
	for _, change := range r.Changes() {
		pairs = append(pairs, change.Field+"="+change.Value)
	}
	slices.Sort(pairs)
	return strings.Join(pairs, " ")
}

func TestCommandsThatUsersHavePublished(t *testing.T) {
	data, err := os.ReadFile(refdata.Path(t, "reports", "commands.jsonl"))
	if err != nil || len(data) == 0 {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c struct {
			Text string
			Want map[string]any
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		r, err := launch.Read(c.Text)
		for field := range strings.FieldsSeq("engine model tp dp pp ep weights kv_cache max_model_len max_batch_tokens max_seqs memory_utilization speculation draft_tokens") {
			want := ""
			if value, ok := c.Want[field]; ok {
				want = fmt.Sprint(value)
			}
			if err != nil || r.Get(field) != want {
				t.Errorf("%s\nwant %s %q, got %s, %v", c.Text, field, want, fieldsOf(r), err)
			}
		}
	}
}

// Each case in the file is a text, a line "=> " with the fields that it sets, and
// any lines "!! " with a part of a note. A line of equals signs ends it.
func TestCommandsHoweverTheyAreWrapped(t *testing.T) {
	data, err := os.ReadFile("testdata/wrapped.txt")
	if err != nil {
		t.Fatal(err)
	}
	for c := range strings.SplitSeq(string(data), "\n====\n") {
		text, expected, _ := strings.Cut(c, "\n=> ")
		wants := strings.Split(strings.TrimSpace(expected), "\n!! ")
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n"} {
			r, err := launch.Read(saved)
			if err != nil || fieldsOf(r) != wants[0] {
				t.Errorf("%s\n got %s, %v\nwant %s", saved, fieldsOf(r), err, wants[0])
			}
			notes := slices.Concat(r.Ignored, r.Missing)
			if len(notes) != len(wants)-1 {
				t.Errorf("%s\nhas the notes %q", saved, notes)
			}
			for _, want := range wants[1:] {
				if !strings.Contains(strings.Join(notes, "\n"), want) {
					t.Errorf("%s\nno %q in %q", saved, want, notes)
				}
			}
		}
	}
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func randomDeployment(rng *rand.Rand) calc.Scenario {
	s := calc.Scenario{
		Model: pick(rng, "llama-3.1-8b", "Qwen/Qwen3-32B-FP8", "qwen3-30b-a3b", "qwen3.5-35b-a3b", "deepseek-r1", "gpt-oss-120b"),
		GPU:   pick(rng, "h200-sxm", "b200", "gb200", "mi355x"), Engine: pick(rng, engine.IDs()...),
		TP: pick(rng, 1, 1, 2, 8), DP: pick(rng, 1, 1, 2, 16), PP: pick(rng, 1, 1, 1, 2), Replicas: pick(rng, 1, 1, 3, 40),
		Speculation: pick(rng, "", "", engine.MTP, engine.EAGLE, engine.NGram, engine.DraftModel),
		MaxSeqs:     pick(rng, 8, 64), MaxBatchTokens: pick(rng, 0, 4096), MaxModelLen: pick(rng, 4000, 32768), MemoryUtilization: pick(rng, 0.85, 0.9),
		Routing: pick(rng, calc.StickyRouting, calc.LeastLoadedRouting, calc.RoundRobinRouting),
	}
	s.EP, _ = pick(rng, 1, s.TP*s.DP), s.Set("kv_cache", pick(rng, "", "fp8"))
	if s.Speculation != "" {
		s.DraftTokens = pick(rng, 1, 4)
	}
	if s.Speculation == engine.DraftModel {
		s.DraftModel = pick(rng, "meta-llama/Llama-3.2-1B-Instruct", "Qwen/Qwen3-0.6B")
	}
	switch rng.IntN(5) {
	case 0, 1:
		s.PrefillReplicas, s.PrefillTP, s.PrefillDP, s.PrefillMaxSeqs = pick(rng, 1, 2, 7), pick(rng, 1, 4), pick(rng, 1, 4), pick(rng, 0, 16)
	case 2:
		s.OffloadGiB = pick(rng, 64.0, 200)
	case 3:
		s.Offline, s.Replicas = true, 1
	}
	if s.Replicas+s.PrefillReplicas == 1 {
		s.Routing = ""
	}
	return s
}

func TestEveryWrittenCommandIsReadBack(t *testing.T) {
	rng, c, written := rand.New(rand.NewPCG(1, 2)), new(calc.Calculator), 0
	for range 3000 {
		s := randomDeployment(rng)
		if !c.Fits(s) {
			continue
		}
		written++
		commands, err := launch.Write(c, s)
		if err != nil {
			t.Fatal(err)
		}
		var script strings.Builder
		for _, step := range commands.Steps {
			script.WriteString(step.Text + "\n")
		}
		r, err := launch.Read(script.String())
		if err != nil {
			t.Fatal(script.String(), err)
		}
		// No command names the GPU.
		read, err := calc.Scenario{GPU: s.GPU}.With(r.Changes()...)
		got, _ := c.Resolve(read)
		want, _ := c.Resolve(s)
		if gotModel, _ := c.Model(read); gotModel != nil {
			if wantModel, _ := c.Model(s); gotModel.Repository == wantModel.Repository {
				got.Model = want.Model
			}
		}
		if err != nil || got != want || len(r.Ignored) > 0 {
			t.Fatalf("%s\n got %s\nwant %s\n%q, %v", &script, got.Fragment(), want.Fragment(), r.Ignored, err)
		}
	}
	if written < 500 {
		t.Errorf("only %d deployments start", written)
	}
}

func TestSecretsNeverLeaveTheText(t *testing.T) {
	const secret = "hf_Zq9XkLmN0pQrStUvWxYz12345678"
	for _, text := range []string{
		"HF_TOKEN=%s vllm serve Qwen/Qwen3-8B",
		"vllm serve --api-key a/b %s --model Qwen/Qwen3-8B",
		"vllm serve --api-key one a/%s",
		"vllm serve Qwen/Qwen3-8B --api-key=%s --hf-token %[1]s --new-flag %[1]s --%[1]s -%[1]s",
		"vllm serve %s",
		"T=%s\nvllm serve $T --max-num-seqs $T --kv-cache-dtype $T --quantization $T --config $T --attention-backend $T",
		"vllm serve s3://user:%s@bucket/Qwen/Qwen3-8B?signature=%[1]s",
		`vllm serve Qwen/Qwen3-8B -sc '{"model": "%s", "%[1]s": 1}' --kv-transfer-config '{"kv_connector": "%[1]s", "kv_role": "%[1]s"}'`,
		"docker run -e HF_TOKEN=%s vllm/vllm-openai:%[1]s --model Qwen/Qwen3-8B -cc.%[1]s=1",
		"cat > c.yml <<E\n%s: %[1]s\nE\ntrtllm-serve Qwen/Qwen3-8B --config c.yml",
	} {
		r, err := launch.Read(fmt.Sprintf(text, secret))
		if out := strings.ToLower(fmt.Sprintf("%+v", r)); err != nil || strings.Contains(out, strings.ToLower(secret[3:12])) {
			t.Errorf("%s gives %+v, %v", text, r, err)
		}
	}
}

func TestTextThatIsNoLaunchCommand(t *testing.T) {
	doubling := "A=xxxxxxxx\n" + strings.Repeat("A=$A$A\n", 60) + "vllm serve $A"
	for text, want := range map[string]error{
		"":                                         launch.ErrNoCommand,
		"pip install vllm sglang":                  launch.ErrNoCommand,
		"vllm bench serve --model a/b":             launch.ErrNoCommand,
		"# vllm serve a/b":                         launch.ErrNoCommand,
		`echo "run vllm serve a/b" first`:          launch.ErrNoCommand,
		"docker pull vllm/vllm-openai":             launch.ErrNoCommand,
		"docker run vllm/vllm-openai bash":         launch.ErrNoCommand,
		`{"model_type": "llama"}`:                  launch.ErrNoCommand,
		doubling:                                   launch.ErrTooLong,
		strings.Repeat(" ", launch.MaxTextBytes+1): launch.ErrTooLong,
	} {
		if r, err := launch.Read(text); !errors.Is(err, want) {
			t.Errorf("%.60q gives %s, %v", text, fieldsOf(r), err)
		}
	}
}

func TestPrintedSettings(t *testing.T) {
	r := launch.ReadSettings(engine.SGLang, map[string]string{
		"model_path": "deepseek-ai/DeepSeek-R1", "tp_size": "8", "dp_size": "8", "enable_dp_attention": "True", "chunked_prefill_size": "1024",
		"max_running_requests": "None", "quantization": "modelopt_fp4", "kv_cache_dtype": "auto", "moe_a2a_backend": "none", "ep_size": "1",
		"attention_backend": "fa3", "disable_radix_cache": "true", "disable_cuda_graph": "false", "hicache_size": "0", "random_seed": "7",
		"disaggregation_mode": "null", "speculative_algorithm": "EAGLE", "speculative_draft_model_path": "deepseek-ai/DeepSeek-R1",
	})
	const want = "dp=8 engine=sglang ep=1 max_batch_tokens=1024 model=deepseek-ai/DeepSeek-R1 speculation=mtp tp=1 weights=nvfp4"
	if fieldsOf(r) != want || len(r.Ignored) != 1 || len(r.Missing) != 0 {
		t.Errorf("%s, %q, %q", fieldsOf(r), r.Ignored, r.Missing)
	}
}

func FuzzRead(f *testing.F) {
	data, err := os.ReadFile("testdata/wrapped.txt")
	if err != nil {
		f.Fatal(err)
	}
	for c := range strings.SplitSeq(string(data), "\n====\n") {
		f.Add(c)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := launch.Read(text); err == nil {
			if _, err := (calc.Scenario{}).With(r.Changes()...); err != nil {
				t.Error(err)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for name, text := range map[string]string{
		"command":    "vllm serve Qwen/Qwen3-8B -tp 2 --max-model-len 64k",
		"1MB_script": strings.Repeat("export A=\"$B c\" # d\n", 50_000) + "vllm serve Qwen/Qwen3-8B",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := launch.Read(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	c, s := new(calc.Calculator), calc.Scenario{Model: "deepseek-r1", GPU: "gb200", DP: 32, EP: 32, PrefillReplicas: 5, PrefillDP: 8}
	for b.Loop() {
		if _, err := launch.Write(c, s); err != nil {
			b.Fatal(err)
		}
	}
}
