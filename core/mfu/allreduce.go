package mfu

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

var allReduceFamily = family{
	normalize: func(op Op) (Op, []dimension) {
		return Op{GPUs: op.GPUs}, []dimension{{"gpus", op.GPUs, 2, maxCount}}
	},
	formulas:    formulaOf[allReduceFormula, *allReduceFormula]{},
	layouts:     []layout{allReduceLayout},
	local:       allReduceLayout,
	sizes:       merge([]float64{1}, octaves(1<<10, 1<<30), []float64{1 << 34}),
	lengths:     noLength,
	limitGrowth: raiseBeforeSteps,
	variants:    []string{"bf16"},
}

var allReduceLayout = layout{
	shape: []axis{{"gpus", []float64{2, 4, 8}, (*kernel).ranksInDomain}},
	size:  axis{name: "bytes", knots: merge([]float64{1 << 10, 1 << 14}, octaves(1<<16, 1<<25), []float64{1 << 27, 1 << 30})},
}

type allReduceFormula struct {
	TableID
	LaunchUs   float64 `csv:"launch_us"`
	RankUs     float64 `csv:"rank_us"`
	Bandwidth  float64 `csv:"bandwidth"`
	Contention float64 `csv:"contention"`
	RampUs     float64 `csv:"ramp_us"`
	RampKiB    float64 `csv:"ramp_kib"`
}

func (k *kernel) ranksInDomain() float64 { return float64(min(k.GPUs, k.gpu.DomainGPUs)) }

// linkGBps is the speed at which a rank can send.
func (k *kernel) linkGBps() float64 {
	switch g := &k.gpu; {
	case g.DomainGPUs == 1:
		return g.NetworkGBps
	case g.Link == gpu.InfinityFabric:
		// A mesh has no switch, so only the links to the other ranks carry data.
		return g.LinkGBps * (k.ranksInDomain() - 1) / float64(g.DomainGPUs-1)
	default:
		return g.LinkGBps
	}
}

// work counts the least that each rank sends: the buffer once, with reduction in the switch.
func (f *allReduceFormula) work(_ *kernel, bytes, _ float64) (flops, sent float64) { return 0, bytes }

// largestRing is the most ranks that were measured. Beyond it, latency grows as a tree's does.
const largestRing = 8

func (f *allReduceFormula) timeUs(k *kernel, bytes, _ float64) float64 {
	ranks := k.ranksInDomain()
	ring := min(ranks, largestRing)
	latency := f.LaunchUs + f.RankUs*ring*max(1, math.Log2(ranks)/math.Log2(largestRing))
	sending := k.memoryUs(ringShare(ranks)*bytes, f.Bandwidth) * (1 + f.Contention*max(ring-2, 0))
	return latency + sending + f.RampUs*saturate(bytes, 1024*f.RampKiB)
}

// ringShare is how many times a ring of so many ranks sends the buffer.
func ringShare(ranks float64) float64 { return 2 * (ranks - 1) / ranks }

// betweenNodesUs is the time in which each rank reduces its share of the buffer
// over the network. It is zero within a node and for other families.
func (k *kernel) betweenNodesUs(bytes float64) float64 {
	if k.Family != AllReduce || k.GPUs <= k.gpu.DomainGPUs {
		return 0
	}
	nodes := math.Ceil(float64(k.GPUs) / k.ranksInDomain())
	bytesPerUs := assumed("network_bandwidth") * k.gpu.NetworkGBps * 1e3
	return assumed("network_hop_us")*math.Log2(nodes) + ringShare(nodes)*bytes/k.ranksInDomain()/bytesPerUs
}
