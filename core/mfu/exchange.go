package mfu

import (
	"cmp"
	"math"

	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// Backend is a way to carry tokens to their experts and back.
type Backend string

// The back ends. Between domains the last two give way to DeepEP's, as they do in TensorRT-LLM.
const (
	LowLatency     Backend = "low_latency"     // DeepEP's for decode: a copy of a token for each of its experts
	HighThroughput Backend = "high_throughput" // DeepEP's for prefill: a copy for each host, then for each rank
	OneSided       Backend = "one_sided"       // TensorRT-LLM's over NVLink: a copy for each rank, written in place
	TwoSided       Backend = "two_sided"       // its older one, which first exchanges counts
)

// Backends lists every back end.
func Backends() []Backend { return []Backend{LowLatency, HighThroughput, OneSided, TwoSided} }

// networkSuffix ends the variant of a collective that leaves the domain.
const networkSuffix = "_network"

var (
	exchangeSizes = merge([]float64{1}, octaves(8, 4096), []float64{16384, 1 << 17})
	// No more ranks were measured, and each already sends nearly all of its tokens away.
	exchangeRankAxis = axis{"gpus", octaves(2, 64), func(k *kernel) float64 { return float64(k.GPUs) }}
	exchangeSizeAxis = axis{name: "tokens", knots: []float64{1, 32, 256, 2048, 32768}}

	dispatchFamily = exchangeFamily(func(op Op) Op { return Op{DType: op.DType} })
	combineFamily  = exchangeFamily(func(Op) Op { return Op{} }) // the experts' outputs stay in BF16
)

func exchangeFamily(precision func(Op) Op) family {
	var variants []string
	for _, backend := range Backends() {
		variants = append(variants, string(backend), string(backend)+networkSuffix)
	}
	return family{
		normalize: func(op Op) (Op, []dimension) {
			normal := precision(op)
			normal.Hidden, normal.Experts, normal.TopK, normal.GPUs = op.Hidden, op.Experts, op.TopK, op.GPUs
			normal.Backend, normal.Network = cmp.Or(op.Backend, LowLatency), op.Network
			if op.Network && op.Backend != HighThroughput {
				normal.Backend = LowLatency
			}
			return normal, []dimension{
				{"hidden", op.Hidden, 1, maxWidth}, {"experts", op.Experts, 1, maxCount},
				{"topk", op.TopK, 1, op.Experts}, {"gpus", op.GPUs, 2, maxCount},
			}
		},
		formulas: formulaOf[exchangeFormula, *exchangeFormula]{},
		layouts: []layout{
			{shape: []axis{exchangeRankAxis}, size: exchangeSizeAxis},
			{shape: []axis{{"topk", []float64{1, 2, 8, 32}, topK}}, size: exchangeSizeAxis},
		},
		local:       layout{shape: []axis{exchangeRankAxis}, size: exchangeSizeAxis},
		sizes:       exchangeSizes,
		lengths:     noLength,
		limitGrowth: raiseBeforeSteps,
		variants:    variants,
	}
}

func topK(k *kernel) float64 { return float64(k.TopK) }

// routeCopies sets how many copies of a token a rank sends over its link and
// over the network, when a token's experts are drawn evenly.
func (k *kernel) routeCopies() {
	ranks := float64(k.GPUs)
	inDomain := k.ranksInDomain()
	// reached is how many of so many places a token has an expert in.
	reached := func(places float64) float64 { return places * (1 - math.Pow(1-1/places, topK(k))) }
	k.linkCopies, k.networkCopies = reached(ranks)*(1-1/inDomain), reached(ranks/inDomain)*(1-inDomain/ranks)
	if k.leastCopies = k.linkCopies; k.Network {
		k.leastCopies = k.networkCopies
	}
	if k.Backend == LowLatency {
		k.linkCopies, k.networkCopies = topK(k)*(inDomain-1)/ranks, topK(k)*(1-inDomain/ranks)
	}
}

type exchangeFormula struct {
	TableID
	LaunchUs         float64 `csv:"launch_us"`
	RankUs           float64 `csv:"rank_us"`
	ExpertNs         float64 `csv:"expert_ns"`
	CopyNs           float64 `csv:"copy_ns"`
	HotExpertNs      float64 `csv:"hot_expert_ns"`
	TokenPasses      float64 `csv:"token_passes"`
	Bandwidth        float64 `csv:"bandwidth"`
	NetworkBandwidth float64 `csv:"network_bandwidth"`
	Exposed          float64 `csv:"exposed"`
}

// work counts the least that a rank sends over the slowest way that it uses.
func (f *exchangeFormula) work(k *kernel, tokens, _ float64) (flops, sent float64) {
	return 0, tokens * k.leastCopies * hidden(k) * k.valueBytes
}

// timeUs sends over the link and the network at once. Copies for one expert
// take their places in its buffer in turn, which slows a layer of few experts.
func (f *exchangeFormula) timeUs(k *kernel, tokens, _ float64) float64 {
	bytes := tokens * hidden(k) * k.valueBytes
	link := bytes * k.linkCopies / (f.Bandwidth * k.linkGBps() * 1e3)
	network := bytes * k.networkCopies / (f.NetworkBandwidth * k.gpu.NetworkGBps * 1e3)
	local := tokens * (f.CopyNs/1e3*(k.linkCopies+k.networkCopies) + f.TokenPasses*hidden(k)*activationBytes/(k.gpu.BandwidthGBps*1e3))
	queue := f.HotExpertNs / 1e3 * tokens * topK(k) / float64(k.Experts)
	latency := f.LaunchUs + f.RankUs*math.Log2(float64(k.GPUs)) + f.ExpertNs/1e3*float64(k.Experts)
	return overlap(latency, overlap(fast.Max(link, network)+local, queue, 0.5), f.Exposed)
}
