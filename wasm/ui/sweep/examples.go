package sweep

import "github.com/ridgepoint/ridgepoint/wasm/ui/widget"

// frontier is the plot by which deployments are usually compared.
const frontier = "&y=gpu_tps&x=user_tps"

var examples = []widget.Example{
	{Label: "H100 or H200", Link: "view=sweep&model=qwen3-235b-a22b&tp=8&input_tokens=16384&output_tokens=512&vary=concurrency&values=1:128:x2" +
		"&by=gpu&by_values=h100-sxm,h200-sxm&y=usd_per_million_tokens&x=user_tps"},
	{Label: "When speculation pays", Link: "view=sweep&model=llama-3.3-70b&gpu=h200-sxm&tp=4&input_tokens=512&output_tokens=512&vary=concurrency&values=1:512:x2" +
		"&by=speculation&by_values=none,eagle"},
	{Label: "TP or DP attention", Link: "view=sweep&model=deepseek-r1&gpu=b200&output_tokens=1024&vary=concurrency&values=8:1024:x2" +
		"&pins=tp%3D1+dp%3D8+ep%3D8&tp=8" + frontier},
	{Label: "Ratio of prefill to decode", Link: "view=sweep&model=qwen3-32b&gpu=h200-sxm&weights=fp8&replicas=4&prefill_replicas=1&input_tokens=4096&output_tokens=512" +
		"&concurrency=192&vary=prefill_replicas&values=1:8:1&y=gpu_tps"},
	{Label: "When histories stop fitting", Link: "view=sweep&model=qwen3-32b&gpu=h200-sxm&tp=2&workload=chat&vary=concurrency&values=16:2048:x2" +
		"&by=offload_gib&by_values=0,256&y=cache_hit_rate"},
	{Label: "Highest request rate", Link: "view=sweep&vary=rate&values=2:40:2&by=weights&by_values=bf16,fp8&y=ttft_ms"},
	{Label: "Longest context for 8 users", Link: "view=sweep&model=gemma-3-27b&concurrency=8&vary=input_tokens&values=2000:128000:x2" +
		"&by=gpu&by_values=h100-sxm,h200-sxm&y=ttft_ms"},
	{Label: "Regime by batch size", Link: "view=sweep&input_tokens=32&output_tokens=128&vary=batch&values=1:1024:x2"},
	{Label: "Six models at small batches", Link: "view=sweep&tp=2&input_tokens=128&output_tokens=256&vary=batch&values=1:32:x2" +
		"&by=model&by_values=llama-2-7b,llama-2-70b,llama-3.1-8b,codellama-34b,qwen3-14b,qwen2.5-7b"},
}
