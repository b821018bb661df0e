package plan

import (
	"math/bits"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
)

// usualRanges are the values of a sweep that names none.
var usualRanges = map[string]string{
	"concurrency": "1:1024:x2", "rate": "0.25:128:x2", "batch": "1:1024:x2", "requests": "1:1024:x2",
	"burstiness": "0.125:4:x2", "trace_speed": "0.25:16:x2",
	"tp": "1:8:x2", "dp": "1:16:x2", "pp": "1:8:x2", "ep": "1:8:x2", "replicas": "1:8:1", "gpu_hour_usd": "1:8:1",
	"input_tokens": "128:131072:x2", "output_tokens": "16:8192:x2", "cached_tokens": "0:1024:128", "length_spread": "0:1:0.1",
	"turns": "1:32:x2", "turn_tokens": "32:8192:x2", "think_s": "0:60:5",
	"max_batch_tokens": "256:32768:x2", "max_seqs": "1:1024:x2", "memory_utilization": "0.5:0.95:0.05", "max_model_len": "2048:131072:x2",
	"stream_interval": "1:64:x2", "offload_gib": "0:256:32", "draft_tokens": "1:8:1", "accepted_tokens": "1:4:0.25",
	"attention_rank": "256:4096:256", "matmul_speed": "0.2:1:0.1", "launch_overhead_us": "0:20:2", "setup_ms": "0:1000:100",
}

// usualValues follows the scenario where the field's useful values do: a larger
// deployment takes more load, and a tail starts at its mean.
func usualValues(name string, s calc.Scenario) string {
	text := usualRanges[strings.TrimPrefix(name, "prefill_")]
	r, _ := ParseRange(text) // A field without a range gets none below.
	switch name {
	case "concurrency", "rate", "batch":
		ranks := uint(max(s.Replicas, 1) * max(s.DP, 1))
		scale := float64(int(1) << (bits.Len(min(ranks, 256)) - 1))
		r.From, r.To = r.From*scale, r.To*scale
		if name == "concurrency" && (s.ThinkS > 0 || s.Workload != "") {
			r.To *= 2 // Users who pause ask less of a server.
		}
		return r.String()
	case "input_p99", "output_p99":
		full, _ := new(calc.Calculator).Resolve(s) // The lengths are filled in whatever else is wrong.
		mean := float64(max(full.OutputTokens, 1))
		if name == "input_p99" {
			mean = float64(max(full.InputTokens, 1))
		}
		return Range{From: 2 * mean, To: 24 * mean, Step: 2 * mean}.String()
	}
	return text
}
