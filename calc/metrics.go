package calc

import (
	"slices"

	"github.com/ridgepoint/ridgepoint/internal/names"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// A Metric describes one figure of a [Result].
type Metric struct {
	Name, Label, Unit, Help string
	Of                      func(*Result) float64
	// Range gives the 80% range. It is nil for a figure that has none.
	Range func(*Result) (low, high float64)
}

// Metrics lists the figures of a result, the headline ones first.
func Metrics() []Metric { return slices.Clone(metrics) }

// LookupMetric finds a metric by name. Its error suggests the nearest.
func LookupMetric(name string) (Metric, error) {
	canonical := names.Canonical(name)
	for _, m := range metrics {
		if m.Name == canonical {
			return m, nil
		}
	}
	var known []string
	for _, m := range metrics {
		known = append(known, m.Name)
	}
	return Metric{}, suggest.Unknown("result", name, known)
}

// MustMetric is [LookupMetric] for a name that the program itself wrote. It panics if there is none.
func MustMetric(name string) Metric {
	m, err := LookupMetric(name)
	if err != nil {
		panic(err)
	}
	return m
}

var metrics = slices.Concat([]Metric{
	{"ttft_ms", "First token", "ms", "Time to first token (TTFT): the mean wait from sending a request to its first token, queueing included.",
		func(r *Result) float64 { return r.TTFTMs }, func(r *Result) (float64, float64) { return r.TTFTLowMs, r.TTFTHighMs }},
	{"tpot_ms", "Per token", "ms", "Time per output token (TPOT): the mean gap between a request's tokens after the first.",
		func(r *Result) float64 { return r.TPOTMs }, func(r *Result) (float64, float64) { return r.TPOTLowMs, r.TPOTHighMs }},
	{"e2e_ms", "End to end", "ms", "The mean time from sending a request to its last token.",
		func(r *Result) float64 { return r.E2EMs }, func(r *Result) (float64, float64) { return r.E2ELowMs, r.E2EHighMs }},
	plain("output_tps", "Throughput", "tok/s", "Output tokens a second, from the whole deployment.", func(r *Result) float64 { return r.OutputTPS }),
	plain("user_tps", "Speed for a user", "tok/s", "Output tokens a second in one answer.", func(r *Result) float64 { return r.UserTPS }),
	plain("gpu_tps", "Throughput a GPU", "tok/s", "Output tokens a second for each GPU.", func(r *Result) float64 { return r.GPUTPS }),
	plain("input_tps", "Prompt throughput", "tok/s", "Prompt tokens a second, cached ones included.", func(r *Result) float64 { return r.InputTPS }),
	plain("request_rate", "Requests served", "requests/s", "Requests that end each second.", func(r *Result) float64 { return r.RequestRate }),
	plain("max_rate", "Highest rate", "requests/s", "The most requests a second that the deployment sustains, rounded down. Given when the load is a rate.", func(r *Result) float64 { return r.MaxRate }),
	plain("usd_per_hour", "Cost an hour", "$", "The price of all the GPUs.", func(r *Result) float64 { return r.USDPerHour }),
	plain("usd_per_million_tokens", "Cost a million tokens", "$", "The whole cost, set against output tokens alone.", func(r *Result) float64 { return r.USDPerMillionTokens }),
	plain("gpus", "GPUs", "", "GPUs in the whole deployment.", func(r *Result) float64 { return float64(r.GPUs) }),
	plain("weights_gib", "Weights", "GiB", "Weights on one GPU, of the first stage in a pipeline.", func(r *Result) float64 { return r.WeightsGiB }),
	plain("kv_cache_gib", "KV cache", "GiB", "Memory left for the KV cache on that GPU.", func(r *Result) float64 { return r.KVCacheGiB }),
	plain("kv_capacity_tokens", "KV capacity", "tokens", "Tokens that one attention rank's cache holds, in sequences of the longest length.", func(r *Result) float64 { return float64(r.KVCapacityTokens) }),
	plain("kv_used", "KV cache used", "", "The largest share of the cache in use, from 0 to 1.", func(r *Result) float64 { return r.KVUsed }),
	plain("mean_batch", "Mean batch", "requests", "Requests that decode together in a step of one attention rank.", func(r *Result) float64 { return r.MeanBatch }),
	plain("requests", "Requests replayed", "", "The requests that the figures cover.", func(r *Result) float64 { return float64(r.Requests) }),
	plain("duration_ms", "Duration", "ms", "The time that those requests take together.", func(r *Result) float64 { return r.DurationMs }),
	plain("preemptions", "Preemptions", "", "How often one of them lost its cache and was computed again.", func(r *Result) float64 { return float64(r.Preemptions) }),
	plain("cache_hit_rate", "Cache hit rate", "", "The share of prompt tokens that were not computed, from 0 to 1.", func(r *Result) float64 { return r.CacheHitRate }),
	plain("cut_share", "Requests cut", "", "The share of requests that were cut at the context limit.", func(r *Result) float64 { return r.CutShare }),
	plain("accepted_tokens", "Tokens a step", "tokens", "The mean tokens that a step yields for each request. Given with speculation.", func(r *Result) float64 { return r.AcceptedTokens }),
	plain("e2e_max_ms", "End to end, slowest", "ms", "The longest time from sending a request to its last token, among those replayed.", func(r *Result) float64 { return r.E2EMaxMs }),
	plain("front_end_ms", "Front end", "ms", "The part of the first token's wait spent before the engine: tokenising, and the way there and back.", func(r *Result) float64 { return r.FrontEndMs }),
	plain("queue_ms", "Queue", "ms", "The part spent waiting to be admitted, in either pool.", func(r *Result) float64 { return r.QueueMs }),
	plain("reload_ms", "Reload", "ms", "The part spent copying a history back from host memory.", func(r *Result) float64 { return r.ReloadMs }),
	plain("prefill_ms", "Prefill", "ms", "The part spent in the steps that compute the prompt.", func(r *Result) float64 { return r.PrefillMs }),
	plain("transfer_ms", "Transfer", "ms", "The part spent sending the cache from prefill to decode.", func(r *Result) float64 { return r.TransferMs }),
	plain("busy", "GPUs busy", "", "How much of the capacity of the replicas that decode is in use, from 0 to 1.", func(r *Result) float64 { return r.Busy }),
	plain("front_end_busy", "Front end busy", "", "The same for the front ends.", func(r *Result) float64 { return r.FrontEndBusy }),
	plain("prefill_busy", "Prefill busy", "", "The same for the prefill replicas.", func(r *Result) float64 { return r.PrefillBusy }),
	plain("link_busy", "Link busy", "", "The same for the links between the two pools.", func(r *Result) float64 { return r.LinkBusy }),
	plain("first_request_ms", "Very first token", "ms", "The first request's wait, with the set-up time. Given when there is one.", func(r *Result) float64 { return r.FirstRequestMs }),
	plain("amortise_tokens", "Set-up paid off after", "tokens", "Output tokens after which the set-up is 1% of all time.", func(r *Result) float64 { return r.AmortiseTokens }),
},
	percentiles("ttft", "First token", "requests", func(r *Result) [4]float64 { return [4]float64{r.TTFTP50Ms, r.TTFTP90Ms, r.TTFTP95Ms, r.TTFTP99Ms} }),
	percentiles("tpot", "Per token", "requests", func(r *Result) [4]float64 { return [4]float64{r.TPOTP50Ms, r.TPOTP90Ms, r.TPOTP95Ms, r.TPOTP99Ms} }),
	percentiles("e2e", "End to end", "requests", func(r *Result) [4]float64 { return [4]float64{r.E2EP50Ms, r.E2EP90Ms, r.E2EP95Ms, r.E2EP99Ms} }),
	percentiles("itl", "Gap between tokens", "gaps, stalls included,", func(r *Result) [4]float64 { return [4]float64{r.ITLP50Ms, r.ITLP90Ms, r.ITLP95Ms, r.ITLP99Ms} }),
)

func plain(name, label, unit, help string, of func(*Result) float64) Metric {
	return Metric{Name: name, Label: label, Unit: unit, Help: help, Of: of}
}

func percentiles(name, label, samples string, of func(*Result) [4]float64) (list []Metric) {
	for i, percent := range []string{"50", "90", "95", "99"} {
		list = append(list, plain(name+"_p"+percent+"_ms", label+", p"+percent, "ms",
			percent+"% of "+samples+" take at most this long.", func(r *Result) float64 { return of(r)[i] }))
	}
	return list
}
