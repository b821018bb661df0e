package calc

import (
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/roofline"
)

// Result is how a scenario performs. [Metrics] describes its figures.
type Result struct {
	TTFTMs    float64 `json:"ttft_ms"`
	TPOTMs    float64 `json:"tpot_ms"`
	E2EMs     float64 `json:"e2e_ms"`
	OutputTPS float64 `json:"output_tps"`

	// The range in which four measurements of five should fall.
	TTFTLowMs  float64 `json:"ttft_low_ms"`
	TTFTHighMs float64 `json:"ttft_high_ms"`
	TPOTLowMs  float64 `json:"tpot_low_ms"`
	TPOTHighMs float64 `json:"tpot_high_ms"`
	E2ELowMs   float64 `json:"e2e_low_ms"`
	E2EHighMs  float64 `json:"e2e_high_ms"`
	LikeCases  string  `json:"like_cases"` // what those ranges rest on, in words

	TTFTP50Ms float64 `json:"ttft_p50_ms"`
	TTFTP90Ms float64 `json:"ttft_p90_ms"`
	TTFTP95Ms float64 `json:"ttft_p95_ms"`
	TTFTP99Ms float64 `json:"ttft_p99_ms"`
	TPOTP50Ms float64 `json:"tpot_p50_ms"`
	TPOTP90Ms float64 `json:"tpot_p90_ms"`
	TPOTP95Ms float64 `json:"tpot_p95_ms"`
	TPOTP99Ms float64 `json:"tpot_p99_ms"`
	E2EP50Ms  float64 `json:"e2e_p50_ms"`
	E2EP90Ms  float64 `json:"e2e_p90_ms"`
	E2EP95Ms  float64 `json:"e2e_p95_ms"`
	E2EP99Ms  float64 `json:"e2e_p99_ms"`
	ITLP50Ms  float64 `json:"itl_p50_ms"`
	ITLP90Ms  float64 `json:"itl_p90_ms"`
	ITLP95Ms  float64 `json:"itl_p95_ms"`
	ITLP99Ms  float64 `json:"itl_p99_ms"`
	E2EMaxMs  float64 `json:"e2e_max_ms"`

	// The parts of TTFTMs.
	FrontEndMs float64 `json:"front_end_ms"`
	QueueMs    float64 `json:"queue_ms"`
	ReloadMs   float64 `json:"reload_ms"`
	PrefillMs  float64 `json:"prefill_ms"`
	TransferMs float64 `json:"transfer_ms"`

	CacheHitRate   float64 `json:"cache_hit_rate"`
	CutShare       float64 `json:"cut_share"`
	AcceptedTokens float64 `json:"accepted_tokens,omitempty"` // with speculation only

	// How much of each part's capacity is in use, from 0 to 1.
	Busy         float64 `json:"busy"` // of the replicas that decode
	FrontEndBusy float64 `json:"front_end_busy"`
	PrefillBusy  float64 `json:"prefill_busy,omitempty"`
	LinkBusy     float64 `json:"link_busy,omitempty"`
	// Bottleneck is the busiest part. It is empty where that is the only pool of GPUs.
	Bottleneck Part `json:"bottleneck,omitempty"`

	UserTPS     float64 `json:"user_tps"`
	GPUTPS      float64 `json:"gpu_tps"`
	InputTPS    float64 `json:"input_tps"`
	RequestRate float64 `json:"request_rate"`
	MaxRate     float64 `json:"max_rate,omitempty"` // for a rate only
	MeanBatch   float64 `json:"mean_batch"`
	Requests    int     `json:"requests"`
	DurationMs  float64 `json:"duration_ms"`
	Preemptions int     `json:"preemptions"`

	GPUs             int     `json:"gpus"`
	WeightsGiB       float64 `json:"weights_gib"`
	KVCacheGiB       float64 `json:"kv_cache_gib"`
	KVCapacityTokens int     `json:"kv_capacity_tokens"`
	KVUsed           float64 `json:"kv_used"`

	// Costs are absent where the GPU has no price.
	USDPerHour          float64 `json:"usd_per_hour,omitempty"`
	USDPerMillionTokens float64 `json:"usd_per_million_tokens,omitempty"`
	PriceAssumed        bool    `json:"price_assumed,omitempty"` // the user gave none

	// These two are present where there is a set-up time.
	FirstRequestMs float64 `json:"first_request_ms,omitempty"`
	AmortiseTokens float64 `json:"amortise_tokens,omitempty"`

	// Bound is what limits most of a typical decode step, or of prefill where nothing decodes.
	Bound      mfu.Bound `json:"bound"`
	Overloaded bool      `json:"overloaded"`
	KVFull     bool      `json:"kv_full"`   // requests wait for cache, or are preempted
	SeqsFull   bool      `json:"seqs_full"` // requests wait because max_seqs are running
	Calibrated bool      `json:"calibrated"`
	// HistoriesEvicted says that many turns find their conversation gone from the cache.
	HistoriesEvicted bool `json:"histories_evicted"`

	Warnings []string `json:"warnings,omitempty"`
	Notes    []string `json:"notes,omitempty"` // what was taken or assumed
}

// Part names a part of a deployment.
type Part string

// The parts, in the order that a request passes them.
const (
	FrontEndPart Part = "front_end"
	PrefillPart  Part = "prefill"
	LinkPart     Part = "link"
	DecodePart   Part = "decode"
)

// amortisedShare is the share of all time at which a set-up cost counts as paid off.
const amortisedShare = 0.01

func (e *estimate) result() Result {
	p, gpus := &e.report, e.GPUs()
	e.cluster.Decode.Stepper = e.deployment // The step that this asks for is no step of the run.
	p.Busy.Decode = e.cluster.DecodeBusy(e.workload(), p)
	r := Result{
		TTFTMs: p.TTFT.MeanMs, TTFTP50Ms: p.TTFT.P50Ms, TTFTP90Ms: p.TTFT.P90Ms, TTFTP95Ms: p.TTFT.P95Ms, TTFTP99Ms: p.TTFT.P99Ms,
		TPOTMs: p.TPOT.MeanMs, TPOTP50Ms: p.TPOT.P50Ms, TPOTP90Ms: p.TPOT.P90Ms, TPOTP95Ms: p.TPOT.P95Ms, TPOTP99Ms: p.TPOT.P99Ms,
		E2EMs: p.E2E.MeanMs, E2EP50Ms: p.E2E.P50Ms, E2EP90Ms: p.E2E.P90Ms, E2EP95Ms: p.E2E.P95Ms, E2EP99Ms: p.E2E.P99Ms,
		ITLP50Ms: p.ITL.P50Ms, ITLP90Ms: p.ITL.P90Ms, ITLP95Ms: p.ITL.P95Ms, ITLP99Ms: p.ITL.P99Ms,
		E2EMaxMs: p.E2EMaxMs,

		FrontEndMs: p.Wait.FrontEndMs, QueueMs: p.Wait.QueueMs, ReloadMs: p.Wait.ReloadMs, PrefillMs: p.Wait.PrefillMs, TransferMs: p.Wait.TransferMs,
		Busy: p.Busy.Decode, FrontEndBusy: p.Busy.FrontEnd, PrefillBusy: p.Busy.Prefill, LinkBusy: p.Busy.Link,
		CacheHitRate: p.CacheHitRate, CutShare: p.CutShare, AcceptedTokens: e.AcceptedTokens,

		OutputTPS: p.OutputTPS, GPUTPS: p.OutputTPS / float64(gpus), RequestRate: p.RequestsPerS, MaxRate: p.MaxRatePerS,
		InputTPS: p.InputTPS, MeanBatch: p.MeanBatch, Requests: p.Requests, DurationMs: p.DurationMs, Preemptions: p.Preemptions,

		GPUs: gpus, WeightsGiB: e.first.WeightsGiB, KVCacheGiB: e.first.CacheGiB,
		KVCapacityTokens: int(e.tightest.CapacityTokens(e.MaxModelLen)),
		KVUsed:           min(1-(e.cluster.Decode.Cache.Bytes-p.PeakCacheBytes)/(e.tightest.CacheGiB*roofline.GiB), 1),

		USDPerHour: e.GPUHourUSD * float64(gpus), PriceAssumed: e.priceAssumed,
		Bound: e.bound(), Bottleneck: e.bottleneck(), HistoriesEvicted: e.historiesEvicted(),
		Overloaded: p.Overloaded, KVFull: p.CacheFull, SeqsFull: p.SeqsFull, Calibrated: e.calibrated,
	}
	if r.QueueMs < 1e-9*r.TTFTMs { // It is a difference of times, which rounding can leave just off zero.
		r.QueueMs = 0
	}
	if r.TPOTMs > 0 {
		r.UserTPS = 1000 / r.TPOTMs
	}
	r.USDPerMillionTokens = r.USDPerHour / 3600 / r.OutputTPS * 1e6
	if e.SetupMs > 0 {
		r.FirstRequestMs = p.FirstTTFTMs
		r.AmortiseTokens = e.SetupMs / 1000 * r.OutputTPS * (1/amortisedShare - 1)
	}
	e.addRanges(&r)
	e.addWarnings()
	r.Notes, r.Warnings = e.notes, e.warnings
	return r
}

func (e *estimate) bound() mfu.Bound {
	if e.report.Decode.Decodes > 0 {
		return e.deployment.Bottleneck(e.report.Decode).Bound
	}
	return e.prefiller.Bottleneck(e.report.Prefill).Bound
}

func (e *estimate) bottleneck() (part Part) {
	const saturated = 0.9
	busy := &e.report.Busy
	most := busy.Decode
	if e.prefill != nil {
		part = DecodePart
	}
	if busy.Prefill > most {
		part, most = PrefillPart, busy.Prefill
	}
	if busy.Link > most {
		part, most = LinkPart, busy.Link
	}
	if busy.FrontEnd > most && (e.prefill != nil || busy.FrontEnd > saturated) {
		part = FrontEndPart
	}
	return part
}

// lostShare of the histories is where computing them again starts to show.
const lostShare = 0.1

func (e *estimate) historiesEvicted() bool {
	return e.report.LostHistory > lostShare && !e.scatters() && e.cluster.Entry().Cache.Retained.Reuses()
}

// scatters reports whether the router sends a conversation's turns to different caches.
func (e *estimate) scatters() bool {
	entry := e.cluster.Entry()
	return e.Routing != StickyRouting && entry.Replicas*entry.Ranks > 1
}
