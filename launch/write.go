package launch

import (
	"fmt"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// unknownCheckpoint stands in a command for a checkpoint that the user must name.
const unknownCheckpoint = "YOUR_CHECKPOINT"

// Commands are what to run, in a POSIX shell, to try a scenario on real GPUs.
type Commands struct {
	// Launch starts one replica, on port 8000.
	Launch string `json:"launch,omitempty"`
	// Benchmark loads it as the scenario does, and saves a file to calibrate with.
	Benchmark string `json:"benchmark,omitempty"`
	// Notes say what the commands cannot do by themselves.
	Notes []string `json:"notes,omitempty"`
}

// A writer is a scenario, with its defaults, on its way to a command line.
type writer struct {
	calc.Scenario
	checkpoint string
	quantise   bool // the engine turns a 16-bit checkpoint into FP8 as it loads
	notes      []string
}

// Write writes the commands of a scenario. They state every limit that
// the prediction assumed, since the engines' defaults change between releases.
func Write(c *calc.Calculator, s calc.Scenario) (Commands, error) {
	full, err := c.Resolve(s)
	if err != nil {
		return Commands{}, err
	}
	m, _ := c.Model(s) // Resolve has read both.
	chip, _ := c.GPU(s)
	l := writer{Scenario: full}
	l.chooseCheckpoint(m)
	if s.MaxModelLen == 0 {
		l.MaxModelLen = roomyLength(c, full, m)
		l.notef("The server will refuse requests of more than %d tokens, prompt and answer together.", l.MaxModelLen)
	}
	l.noteLimits(m, chip)
	serve := map[engine.ID]func() command{engine.VLLM: l.vllm, engine.SGLang: l.sglang, engine.TRTLLM: l.trtllm}[l.Engine]
	return Commands{serve().String(), l.benchmark(s).String(), l.notes}, nil
}

func (l *writer) notef(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

func (l *writer) chooseCheckpoint(m *model.Model) {
	l.checkpoint = huggingFaceID(l.Model, m)
	l.quantise = l.Weights == gpu.FP8 && m.ServedWeights() == gpu.BF16 && l.Engine != engine.TRTLLM
	widened := l.Weights == gpu.FP32 && m.ServedWeights() == gpu.BF16
	if l.checkpoint == "" || (l.Weights != m.ServedWeights() && !l.quantise && !widened) {
		held := l.Weights
		if l.quantise || widened {
			held = m.Weights
		}
		l.checkpoint = unknownCheckpoint
		l.notef("Replace %s with the id or path of this model in %s.", unknownCheckpoint, strings.ToUpper(string(held)))
	}
}

// huggingFaceID is empty for a model that is no preset.
func huggingFaceID(name string, m *model.Model) string {
	if _, err := model.Preset(name); err != nil {
		return ""
	}
	if strings.Contains(name, "/") {
		return name
	}
	for _, preset := range model.Presets() {
		if preset.Name == m.Name {
			return preset.HuggingFaceID
		}
	}
	return ""
}

// roomyLength leaves real requests room above the longest of the scenario, as
// far as the model's context and the cache allow. It changes no latency.
func roomyLength(c *calc.Calculator, s calc.Scenario, m *model.Model) int {
	longest := s.MaxModelLen
	s.MaxModelLen = 8192
	for s.MaxModelLen < 2*longest {
		s.MaxModelLen *= 2
	}
	if m.ContextTokens > 0 {
		s.MaxModelLen = min(s.MaxModelLen, m.ContextTokens)
	}
	for s.MaxModelLen > longest && !c.Fits(s) {
		s.MaxModelLen /= 2
	}
	return max(s.MaxModelLen, longest)
}

func (l *writer) noteLimits(m *model.Model, chip gpu.GPU) {
	if gpus := l.TP * l.PP; gpus > chip.GPUsPerNode {
		l.notef("The replica spans %d nodes: add the engine's multi-node settings.", (gpus+chip.GPUsPerNode-1)/chip.GPUsPerNode)
	}
	if m.ContextTokens > 0 && l.MaxModelLen > m.ContextTokens {
		l.notef("The model's context is %d tokens: extend it, or the engine will not start.", m.ContextTokens)
	}
	if l.KVCache != gpu.BF16 && l.KVCache != gpu.FP8 {
		l.notef("Add your engine's flag for a KV cache in %s, if it has one.", strings.ToUpper(string(l.KVCache)))
	}
	if l.Engine == engine.VLLM && l.EP > 1 && l.EP < l.TP {
		l.notef("vLLM spreads experts over all %d GPUs of TP, not over %d.", l.TP, l.EP)
	}
	if l.Engine == engine.TRTLLM && l.Weights == gpu.FP32 {
		l.notef("Set dtype to float32 in the engine's configuration file.")
	}
}

func (l *writer) vllm() (c command) {
	c.add("vllm", "serve", l.checkpoint)
	c.addIf(l.TP > 1, "--tensor-parallel-size", l.TP)
	c.addIf(l.PP > 1, "--pipeline-parallel-size", l.PP)
	c.addIf(l.EP > 1, "--enable-expert-parallel")
	c.addIf(l.quantise, "--quantization", "fp8")
	c.addIf(l.Weights == gpu.FP32, "--dtype", "float32")
	c.addIf(l.KVCache == gpu.FP8, "--kv-cache-dtype", "fp8")
	c.add("--max-model-len", l.MaxModelLen)
	c.add("--max-num-batched-tokens", l.MaxBatchTokens)
	c.add("--max-num-seqs", min(l.MaxSeqs, l.MaxBatchTokens))
	c.add("--gpu-memory-utilization", l.MemoryUtilization)
	return c
}

func (l *writer) sglang() (c command) {
	c.add("python", "-m", "sglang.launch_server")
	c.add("--model-path", l.checkpoint)
	c.add("--port", 8000)
	c.addIf(l.TP > 1, "--tp-size", l.TP)
	c.addIf(l.PP > 1, "--pp-size", l.PP)
	c.addIf(l.EP > 1, "--ep-size", l.EP)
	c.addIf(l.quantise, "--quantization", "fp8")
	c.addIf(l.Weights == gpu.FP32, "--dtype", "float32")
	c.addIf(l.KVCache == gpu.FP8, "--kv-cache-dtype", "fp8_e4m3")
	c.add("--context-length", l.MaxModelLen)
	c.add("--chunked-prefill-size", l.MaxBatchTokens)
	c.add("--max-running-requests", l.MaxSeqs)
	c.add("--mem-fraction-static", l.MemoryUtilization)
	return c
}

func (l *writer) trtllm() (c command) {
	c.add("trtllm-serve", l.checkpoint)
	c.addIf(l.TP > 1, "--tp_size", l.TP)
	c.addIf(l.PP > 1, "--pp_size", l.PP)
	c.addIf(l.EP > 1, "--ep_size", l.EP)
	c.addIf(l.KVCache == gpu.FP8, "--kv_cache_dtype", "fp8")
	c.add("--max_seq_len", l.MaxModelLen)
	c.add("--max_num_tokens", l.MaxBatchTokens)
	c.add("--enable_chunked_prefill")
	c.add("--max_batch_size", l.MaxSeqs)
	c.add("--kv_cache_free_gpu_memory_fraction", l.MemoryUtilization)
	return c
}
