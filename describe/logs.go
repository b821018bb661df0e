package describe

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// A logReader gathers what an engine printed as it started. Every GPU of a
// replica prints its own figures; the first is kept.
type logReader struct {
	engine   engine.ID
	gpuID    string
	gpuTries int
	values   map[string]string // by the name in logLines
	settings map[string]string // by the engine's own names
}

// logLines says what follows each phrase: a word for values, or with no name, settings as Python prints them.
var logLines = []struct {
	engine       engine.ID
	phrase, name string
}{
	{engine.VLLM, "non-default args: {", ""},
	{engine.VLLM, "args: Namespace(", ""},
	{engine.VLLM, "vLLM API server version ", "version"},
	{engine.VLLM, "vLLM server version ", "version"},
	{engine.VLLM, "█  version ", "version"}, // beside its logo
	{engine.VLLM, "LLM engine (v", "version"},
	{engine.VLLM, ") with config: ", ""},
	{engine.VLLM, "Using max model len ", "max_model_len"},
	{engine.VLLM, "Chunked prefill is enabled with max_num_batched_tokens=", "max_batch_tokens"},
	{engine.VLLM, "Model loading took ", "weights_gib"},
	{engine.VLLM, "Loading model weights took ", "weights_gib"},
	{engine.VLLM, "Available KV cache memory: ", "kv_cache_gib"},
	{engine.VLLM, "memory reserved for KV Cache is ", "kv_cache_gib"},
	{engine.VLLM, "GPU KV cache size: ", "kv_capacity_tokens"},
	{engine.VLLM, "Maximum concurrency for ", "max_model_len"},

	{engine.SGLang, "server_args=ServerArgs(", ""},
	{engine.SGLang, "server_args={", ""},
	{engine.SGLang, "Load weight end.", "loaded"},
	{engine.SGLang, ", K size: ", "k_gib"},
	{engine.SGLang, ", V size: ", "v_gib"},
	{engine.SGLang, ", KV size: ", "kv_cache_gib"},
	{engine.SGLang, "#tokens: ", "kv_capacity_tokens"},
	{engine.SGLang, "max_total_num_tokens=", "limits"},

	{engine.TRTLLM, "TensorRT-LLM version: ", "version"},
	{engine.TRTLLM, "TensorRT LLM version: ", "version"},
	{engine.TRTLLM, "(inside torch) in memory usage profiling: ", "weights_gib"},
	{engine.TRTLLM, "[MemUsageChange] Allocated ", "allocated"},
}

// read reports whether the line is a log's, and so is no part of a command.
func (l *logReader) read(line string) bool {
	l.findGPU(line)
	isLog := false
	for _, known := range logLines {
		_, rest, found := strings.Cut(line, known.phrase)
		if !found || (l.engine != "" && l.engine != known.engine) {
			continue
		}
		if l.values == nil {
			l.values, l.settings = map[string]string{}, map[string]string{}
		}
		l.engine, isLog = known.engine, true
		l.readRest(known.name, rest)
	}
	return isLog || hasTimeStamp(line[:min(len(line), 120)])
}

// hasTimeStamp knows SGLang's "[2026-" and vLLM's "INFO 03-02".
func hasTimeStamp(head string) bool {
	for _, level := range [...]string{"INFO ", "WARNING ", "ERROR ", "DEBUG "} {
		if _, date, found := strings.Cut(head, level); found && len(date) > 2 && date[0] <= '1' && date[2] == '-' && date[0] >= '0' {
			return true
		}
	}
	return strings.HasPrefix(head, "[20") || strings.Contains(head, "INFO:  ")
}

func (l *logReader) readRest(name, rest string) {
	keep := func(name, phrase string) {
		if _, after, found := strings.Cut(rest, phrase); found && l.values[name] == "" {
			l.values[name] = firstWord(after)
		}
	}
	switch name {
	case "":
		for key, value := range pythonSettings(rest) {
			l.settings[key] = cmp.Or(l.settings[key], value)
		}
	case "loaded":
		keep("weights_gib", "mem usage=")
	case "limits":
		keep("kv_capacity_tokens", "")
		keep("max_batch_tokens", "chunked_prefill_size=")
		keep("max_seqs", "max_running_requests=")
		keep("max_model_len", "context_len=")
	case "allocated": // The first is only for profiling, so the last counts.
		if _, tokens, found := strings.Cut(rest, "paged KV cache ("); found {
			l.values["kv_cache_gib"], l.values["kv_capacity_tokens"] = firstWord(rest), firstWord(tokens)
		}
	default:
		keep(name, "")
	}
}

// firstWord is a number or a version, without the commas in it or the unit after it.
func firstWord(text string) string {
	if end := strings.IndexAny(text, " )\\\"\x1b"); end >= 0 {
		text = text[:end]
	}
	return strings.TrimSuffix(strings.TrimRight(strings.ReplaceAll(text, ",", ""), "."), "GiB")
}

// findGPU looks for a name as nvidia-smi, a tuned kernel's file or a node's label has it.
func (l *logReader) findGPU(line string) {
	const longestName, mostTries = 60, 200
	for _, maker := range [...]string{"NVIDIA", "Tesla", "AMD_Instinct", "AMD Instinct"} {
		at := strings.Index(line, maker)
		if at < 0 || l.gpuID != "" || l.gpuTries >= mostTries {
			continue
		}
		l.gpuTries++
		name := line[at:min(at+longestName, len(line))]
		if end := strings.IndexAny(name, `,.|()'"`); end >= 0 {
			name = name[:end]
		}
		for end := len(name); end > len(maker)+1 && l.gpuID == ""; end = strings.LastIndexAny(name[:end], " _-") {
			found, _ := gpu.Lookup(name[:end]) // Most words after the maker's name are no GPU.
			l.gpuID = found.ID
		}
	}
}

func (l *logReader) findings(name string) []finding {
	var list []finding
	if l.gpuID != "" {
		f := finding{kind: log, source: name + " (device name)"}
		f.set("gpu", l.gpuID)
		list = append(list, f)
	}
	if l.engine == "" {
		return list
	}
	f := finding{kind: log, source: name + " (log)", wholeServer: len(l.settings) > 0}
	f.set("engine", l.engine)
	f.set("engine_version", strings.TrimPrefix(l.values["version"], "v"))
	role := f.takeSettings(l.engine, l.settings)
	number := func(name string) float64 {
		x, _ := strconv.ParseFloat(l.values[name], 64) // What is absent is zero.
		return x
	}
	for _, field := range []string{"max_model_len", "max_batch_tokens", "max_seqs"} {
		if number(field) > 0 { // SGLang writes -1 for no chunking.
			f.set(field, l.values[field])
		}
	}
	f.observe("weights_gib", number("weights_gib"))
	f.observe("kv_cache_gib", cmp.Or(number("kv_cache_gib"), number("k_gib")+number("v_gib")))
	f.observe("kv_capacity_tokens", number("kv_capacity_tokens"))
	if role == engine.Prefill {
		f.ofPrefillPool()
		list = append(list, finding{kind: hint, source: f.source, changes: []calc.Change{{Field: "prefill_replicas", Value: "1"}}})
	}
	return append(list, f)
}
