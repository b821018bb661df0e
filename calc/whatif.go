package calc

import (
	"slices"

	"github.com/ridgepoint/ridgepoint/core/roofline"
)

// A KernelStack is a preset for the fields that describe another set of kernels.
type KernelStack struct {
	Name    string
	Changes []Change
}

// KernelStacks lists the presets. Their ratios are those that
// github.com/eunomia-bpf/co-processor-demo reports for one small model: a start
// for a what-if, not a measurement of any GPU here.
func KernelStacks() []KernelStack {
	stack := func(name, speed, setupMs string) KernelStack {
		return KernelStack{name, []Change{{"matmul_speed", speed}, {"launch_overhead_us", ""}, {"setup_ms", setupMs}}}
	}
	return []KernelStack{
		stack("Vendor library", "", ""),
		stack("Hand-written kernel", "0.55", ""),
		stack("Hand-written, under a scheduling wrapper", "0.4785", "300"), // 13% less again
	}
}

// rankMultiple is the step between the ranks that [LowRank] considers.
const rankMultiple = 256

// LowRank is what projecting Q, K and V through a low-rank basis does to one
// decode step. Sizes are those of one layer on one GPU.
type LowRank struct {
	Rank          int     `json:"rank"`
	ExtraFLOPs    float64 `json:"extra_flops"` // of the projection onto the basis, for each token
	SavedKiB      float64 `json:"saved_kib"`   // negative where the two factors outweigh the matrix
	WorkingSetKiB float64 `json:"working_set_kib"`
	L2KiB         float64 `json:"l2_kib"`
	FitsL2        bool    `json:"fits_l2"`
	LargestRank   int     `json:"largest_rank"` // the largest multiple of 256 that fits, or 0

	BaselineMs float64 `json:"baseline_ms"`
	StreamedMs float64 `json:"streamed_ms"` // the prediction: the weights come from DRAM
	// ResidentMs is a best case in which every layer finds its working set in
	// L2. It is StreamedMs where the set does not fit.
	ResidentMs float64 `json:"resident_ms"`
	// The speeds are BaselineMs over each.
	StreamedSpeed float64 `json:"streamed_speed"`
	ResidentSpeed float64 `json:"resident_speed"`

	DeploymentFits bool `json:"deployment_fits"`
}

// LowRank studies the scenario's attention_rank on a decode step of its users,
// whether or not the deployment fits its GPUs.
func (c *Calculator) LowRank(s Scenario) (LowRank, error) {
	u, err := c.resolve(s)
	if err != nil {
		return LowRank{}, err
	}
	if u.AttentionRank == 0 {
		return LowRank{}, fieldErrorf("attention_rank", "give a rank to study")
	}
	m := u.spec.Model
	layer := m.Groups[slices.IndexFunc(m.Groups, hasQKV)].Share(u.spec.Parallel)
	full, reduced := u.spec.QKVBytes(layer, u.AttentionRank)
	r := LowRank{
		Rank: u.AttentionRank, ExtraFLOPs: 2 * float64(m.Hidden) * float64(u.AttentionRank),
		SavedKiB: (full - reduced) / 1024, WorkingSetKiB: reduced / 1024, L2KiB: u.gpu.L2MiB * 1024,
		DeploymentFits: u.starts(),
	}
	r.FitsL2 = r.WorkingSetKiB <= r.L2KiB
	r.LargestRank = min(int(r.L2KiB/r.WorkingSetKiB*float64(r.Rank)+1e-9), m.Hidden) / rankMultiple * rankMultiple

	step := roofline.Step{
		Decodes:       float64(min(max(u.Concurrency, u.Batch, 1), u.MaxSeqs)),
		ContextTokens: float64(u.InputTokens + u.OutputTokens/2),
	}
	for _, variant := range []struct {
		ms       *float64
		rank     int
		resident bool
	}{{&r.BaselineMs, 0, false}, {&r.StreamedMs, r.Rank, false}, {&r.ResidentMs, r.Rank, r.FitsL2}} {
		u.spec.WhatIf.AttentionRank, u.spec.WhatIf.Resident = variant.rank, variant.resident
		deployment, err := c.compile(&u.spec)
		if err != nil {
			return LowRank{}, err
		}
		*variant.ms = deployment.StepMs(step)
	}
	r.StreamedSpeed, r.ResidentSpeed = r.BaselineMs/r.StreamedMs, r.BaselineMs/r.ResidentMs
	return r, nil
}
