package roofline

import (
	"fmt"

	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// Breakdown says where the time of a step goes.
type Breakdown struct {
	Step    Step       `json:"step"` // under pipeline parallelism, one microbatch
	TotalMs float64    `json:"total_ms"`
	Parts   []PartTime `json:"parts"` // those that take any time, in a fixed order
	Kernels []Kernel   `json:"kernels"`
}

// PartTime is the time of one part of a step.
type PartTime struct {
	Part Part    `json:"part"`
	Ms   float64 `json:"ms"`
}

// Kernel is the like calls of a step. Its Point describes one call on one GPU.
type Kernel struct {
	Name    string  `json:"name"`
	Part    Part    `json:"part"`
	Shape   string  `json:"shape"`
	Calls   int     `json:"calls"`
	TotalMs float64 `json:"total_ms"`
	mfu.Point

	// Op is the kernel's table entry, zero if it has none.
	Op mfu.Op `json:"-"`
}

// Breakdown lists the kernels of a step. Among several attention ranks it
// describes the mean one, which spends the rest of the step waiting for the busiest.
func (d *Deployment) Breakdown(s Step) Breakdown {
	d.microbatch(&s)
	b := Breakdown{Step: s, Kernels: d.rows(s)}
	partMs := map[Part]float64{}
	for _, k := range b.Kernels {
		partMs[k.Part] += k.TotalMs
		b.TotalMs += k.TotalMs
	}
	bubbleMs := d.bubbleUs(&s, 1000*b.TotalMs) / 1000
	partMs[WaitPart], b.TotalMs = partMs[WaitPart]+bubbleMs, b.TotalMs+bubbleMs
	partMs[HostPart] = d.host.exposedUs(&s, 1000*b.TotalMs) / 1000
	b.TotalMs += partMs[HostPart]
	for _, part := range parts {
		if partMs[part] > 0 {
			b.Parts = append(b.Parts, PartTime{part, partMs[part]})
		}
	}
	return b
}

// rows lists all that takes the GPU's time in a microbatch.
func (d *Deployment) rows(s Step) (rows []Kernel) {
	var busiest counts
	d.count(&s, &busiest)
	mean, meanCounts := d.meanRank(s, busiest)
	waitUs := 0.0
	for i := range d.kernels {
		k := &d.kernels[i]
		call, step, counts := d.call(k, &s, &busiest), &s, &busiest
		if d.Parallel.DP > 1 && k.part != DispatchPart {
			if own := d.call(k, &mean, &meanCounts); own.TimeUs < call.TimeUs {
				waitUs += float64(k.calls) * (call.TimeUs - own.TimeUs)
				call, step, counts = own, &mean, &meanCounts
			}
		}
		if call.TimeUs > 0 {
			rows = append(rows, Kernel{k.name, k.part, k.shape(k.arguments(step, counts)), k.calls, float64(k.calls) * call.TimeUs / 1000, call, k.op})
		}
	}
	if waitUs > 0 {
		wait := mfu.Point{TimeUs: waitUs, Bound: mfu.NetworkBound, Origin: mfu.Roofline}
		shape := fmt.Sprintf("%.0f tokens against %.0f", meanCounts[tokenAxis], busiest[tokenAxis])
		rows = append(rows, Kernel{Name: "Waiting for the busiest rank", Part: WaitPart, Shape: shape, Calls: 1, TotalMs: waitUs / 1000, Point: wait})
	}
	if d.drafter != nil {
		rows = append(rows, d.draftRow(s, busiest))
	}
	return rows
}

// meanRank spreads a step's work evenly over the attention ranks. The others'
// rows are taken for decodes, up to as many as the busiest rank has.
func (d *Deployment) meanRank(s Step, c counts) (Step, counts) {
	ranks := float64(d.Parallel.DP)
	if ranks <= 1 {
		return s, c
	}
	rows := d.Speculation.rows()
	peerDecodes := min(s.PeerTokens/rows, (ranks-1)*s.Decodes)
	s.Decodes = (s.Decodes + peerDecodes) / ranks
	s.PrefillTokens = (s.PrefillTokens + s.PeerTokens - peerDecodes*rows) / ranks
	s.Prefills = (s.Prefills + s.PeerPrefills) / ranks
	var own counts
	d.count(&s, &own)
	c[tokenAxis], c[sequenceAxis] = own[tokenAxis], own[sequenceAxis]
	return s, c
}

func (k *kernel) shape(size, length float64) string {
	switch op := k.op; {
	case op.Family == mfu.GEMM:
		return fmt.Sprintf("%.0f × %d × %d, %s", size, op.K, op.N, op.DType)
	case k.part == ExpertPart:
		return fmt.Sprintf("%.0f tokens, %d of %d × %d × %d, %s", size, op.TopK, op.Experts, op.Hidden, op.Inter, op.DType)
	case k.part == NetworkPart, op.Family == mfu.AllReduce:
		return fmt.Sprintf("%.0f KiB", size/1024)
	case op.Family.HasLength():
		return fmt.Sprintf("%.0f × %.0f tokens, %d heads", size, length, op.Heads)
	default:
		return fmt.Sprintf("%.0f tokens", size)
	}
}

// Bottleneck is what takes the largest share of a step.
type Bottleneck struct {
	Bound mfu.Bound `json:"bound"` // the host counts as launch
	Share float64   `json:"share"` // of the step that has this bound
	// Part is the largest part with that bound, and PartShare its share of the step.
	Part      Part    `json:"part"`
	PartShare float64 `json:"part_share"`
}

// Bottleneck finds the bound that holds for most of a step's time.
func (d *Deployment) Bottleneck(s Step) Bottleneck {
	d.microbatch(&s)
	var counts counts
	d.count(&s, &counts)
	type share struct {
		bound mfu.Bound
		part  Part
		us    float64
	}
	shares := make([]share, 0, 32)
	totalUs := 0.0
	for i := range d.kernels {
		k := &d.kernels[i]
		size, length := k.arguments(&s, &counts)
		call := k.call(size, length, d.WhatIf.LaunchUs)
		shares = append(shares, share{call.Bound, k.part, float64(k.calls) * call.TimeUs})
		totalUs += shares[i].us
	}
	if d.drafter != nil {
		draft := share{draftBound(s), DraftPart, d.draftUs(&s, counts)}
		shares, totalUs = append(shares, draft), totalUs+draft.us
	}
	if bubbleUs := d.bubbleUs(&s, totalUs); bubbleUs > 0 {
		shares, totalUs = append(shares, share{mfu.NetworkBound, WaitPart, bubbleUs}), totalUs+bubbleUs
	}
	hostUs := d.host.exposedUs(&s, totalUs)
	shares, totalUs = append(shares, share{mfu.LaunchBound, HostPart, hostUs}), totalUs+hostUs

	var largest Bottleneck
	for _, candidate := range shares {
		b := Bottleneck{Bound: candidate.bound, Part: candidate.part}
		for _, other := range shares {
			if other.bound == b.Bound {
				b.Share += other.us / totalUs
				if other.part == b.Part {
					b.PartShare += other.us / totalUs
				}
			}
		}
		if b.Share > largest.Share || (b.Bound == largest.Bound && b.PartShare > largest.PartShare) {
			largest = b
		}
	}
	return largest
}
