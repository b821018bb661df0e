package describe

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

// Where two names are given, the first is vLLM's and the second SGLang's or an older one.

func (w window) requests() float64 {
	return w.sum("request_success_total", "num_requests_total", "e2e_request_latency_seconds_count", "request_prompt_tokens_count")
}

// metricFindings describes the traffic between the first scrape and the last.
func metricFindings(sources []*Source, intervalS float64) []finding {
	var scrapes []*scrape
	var names []string
	for _, source := range sources {
		if len(source.scrapes) > 0 {
			scrapes, names = append(scrapes, source.scrapes...), append(names, source.name)
		}
	}
	if len(scrapes) == 0 {
		return nil
	}
	f := finding{kind: metrics, source: strings.Join(names, ", ") + " (metrics)"}
	w := f.chooseWindow(scrapes)
	label := finding{kind: hint, source: f.source}
	label.takeSettings(w.last.engine, map[string]string{"model": w.last.model})
	f.takeCacheConfig(w.last.cache)
	if w.requests() <= 0 {
		f.remark("No request has ended, so there are no lengths, load or latencies.")
		return []finding{label, f}
	}
	inputTokens := f.takeLengths(w, "input", "prompt")
	f.takeLengths(w, "output", "generation")
	f.takeCacheHits(w, inputTokens)
	accepted := f.takeAcceptance(w)
	if w.first.timeS > 0 && w.last.timeS > w.first.timeS {
		intervalS = cmp.Or(intervalS, w.last.timeS-w.first.timeS)
	}
	f.takeLoad(w, intervalS)

	stepMs := 1000 * w.mean("inter_token_latency_seconds", "time_per_output_token_seconds")
	if w.last.engine == engine.VLLM {
		stepMs /= max(accepted, 1) // It times steps, where SGLang times tokens.
	}
	f.observe("ttft_ms", 1000*w.mean("time_to_first_token_seconds"))
	f.observe("tpot_ms", cmp.Or(1000*w.mean("request_time_per_output_token_seconds"), stepMs))
	f.observe("e2e_ms", 1000*w.mean("e2e_request_latency_seconds"))
	return []finding{label, f}
}

// chooseWindow orders scrapes by their times if all have one, and else by their counters.
func (f *finding) chooseWindow(scrapes []*scrape) window {
	start := new(scrape)
	timed := !slices.ContainsFunc(scrapes, func(s *scrape) bool { return s.timeS == 0 })
	stable.Sort(scrapes, func(a, b *scrape) int {
		if timed {
			return cmp.Compare(a.timeS, b.timeS)
		}
		return cmp.Or(cmp.Compare(a.startS, b.startS), cmp.Compare(window{start, a}.requests(), window{start, b}.requests()))
	})
	w := window{scrapes[0], scrapes[len(scrapes)-1]}
	restarted := w.first.startS != w.last.startS && w.first.startS > 0 && w.last.startS > 0
	switch {
	case len(scrapes) == 1:
		f.remark("One scrape gives means since the server started. A second gives recent ones, and the rate.")
	case restarted || w.first.engine != w.last.engine || w.first.model != w.last.model || min(w.requests(), w.sum("prompt_tokens_total"), w.sum("generation_tokens_total")) < 0:
		f.remark("The scrapes are not of one running server, so only the last is used.")
	case w.requests() == 0:
		f.remark("No request ended between the scrapes, so the means are since the server started.")
	default:
		return w
	}
	return window{start, w.last}
}

func (f *finding) takeCacheConfig(labels map[string]string) {
	if labels == nil {
		return
	}
	f.takeSettings(engine.VLLM, map[string]string{
		"kv_cache_dtype": labels["cache_dtype"], "gpu_memory_utilization": labels["gpu_memory_utilization"],
		"enable_prefix_caching": strings.ToLower(labels["enable_prefix_caching"]),
	})
	tokens, _ := strconv.ParseFloat(labels["kv_cache_size_tokens"], 64) // Older versions count blocks, which hybrid models split.
	f.observe("kv_capacity_tokens", tokens)
}

// takeLengths reads the side of the requests that the scenario and the engines name so, and returns its mean.
func (f *finding) takeLengths(w window, side, counted string) float64 {
	histogram := "request_" + counted + "_tokens"
	if w.last.engine == engine.SGLang {
		histogram = counted + "_tokens_histogram"
	}
	mean := math.Round(cmp.Or(w.mean(histogram), w.sum(counted+"_tokens_total")/w.requests()))
	if mean < 1 {
		return 0
	}
	f.set(side+"_tokens", mean)
	// Buckets are too coarse to show a tail that ends in the mean's own.
	if p99, low, high := w.p99(histogram); low >= mean && math.Round(p99) > mean {
		f.set(side+"_p99", math.Round(p99))
		f.remark("The %s's 99th percentile is estimated within its bucket, from %.0f to %.0f tokens.", side, low, high)
	}
	return mean
}

func (f *finding) takeCacheHits(w window, inputTokens float64) {
	share := w.sum("prefix_cache_hits_total", "gpu_prefix_cache_hits_total", "cached_tokens_total") /
		w.sum("prefix_cache_queries_total", "gpu_prefix_cache_queries_total", "prompt_tokens_total")
	if _, counted := w.last.sums["cached_tokens_total"]; !counted && !(share > 0) {
		share = w.last.gauge("cache_hit_rate", "gpu_prefix_cache_hit_rate")
	}
	if tokens := math.Round(min(share, 1) * inputTokens); tokens > 0 {
		f.set("cached_tokens", tokens)
		f.remark("A cache hit rate of %.1f%% is taken as a prefix that all requests share. If it comes from conversations, set turns in its place.", 100*share)
	}
}

// gauge is the mean over the ranks of the first of the named gauges that the server has.
func (c *scrape) gauge(names ...string) float64 {
	for _, name := range names {
		if c.counts[name] > 0 {
			return c.sums[name] / c.counts[name]
		}
	}
	return 0
}

func (f *finding) takeAcceptance(w window) float64 {
	accepted := w.last.gauge("spec_accept_length")
	if drafts := w.sum("spec_decode_num_drafts_total"); drafts > 0 {
		accepted = 1 + w.sum("spec_decode_num_accepted_tokens_total")/drafts
		if proposed := w.sum("spec_decode_num_draft_tokens_total"); proposed > 0 {
			f.set("draft_tokens", math.Ceil(proposed/drafts-0.05)) // A draft may be cut short.
		}
	}
	if accepted > 1 {
		f.set("accepted_tokens", math.Round(1000*accepted)/1000)
	}
	return accepted
}

func (f *finding) takeLoad(w window, intervalS float64) {
	isPair := w.first.sums != nil
	if isPair && intervalS > 0 {
		f.set("rate", strconv.FormatFloat(w.requests()/intervalS, 'g', 4, 64))
		f.remark("The rate is %.0f requests in %.4g s.", w.requests(), intervalS)
		f.observe("output_tps", w.sum("generation_tokens_total")/intervalS)
		return
	}
	if isPair {
		f.needsInterval = true
		f.remark("The scrapes do not say when they were taken. Give the seconds between them to get the rate.")
	}
	inFlight := func(s *scrape) float64 {
		return s.sums["num_requests_running"] + s.sums["num_requests_waiting"] + s.sums["num_running_reqs"] + s.sums["num_queue_reqs"]
	}
	users := inFlight(w.last)
	if isPair {
		users = (users + inFlight(w.first)) / 2
	}
	if users = math.Round(users); users >= 1 {
		f.set("concurrency", users)
		f.remark("With no rate, the load is the %.0f requests that were running or waiting at that moment.", users)
	}
}
