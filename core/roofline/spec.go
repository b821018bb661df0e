package roofline

import (
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// Spec is a model on its GPUs under an engine. It is comparable.
type Spec struct {
	Model            *model.Model
	Tables           *mfu.Tables
	Engine           engine.Engine
	Overheads        engine.Overheads
	Parallel         model.Parallel // every degree at least 1, and valid for the model
	Weights, KVCache gpu.Precision
	Offline          bool // no server streams the tokens
	MaxBatchTokens   int  // of a step in one pipeline stage
	StreamInterval   int  // tokens in each response that the step loop makes; 0 where it makes none
	Role             engine.Role
	Speculation      Speculation

	WhatIf WhatIf
	Scales Scales
}

// WhatIf departs from the stock model and kernels.
type WhatIf struct {
	// AttentionRank projects the input of Q, K and V through a basis of this
	// rank. Zero leaves attention as it is.
	AttentionRank int
	// Resident takes those low-rank weights to stay in L2, as a best case.
	Resident bool
	// MatmulSpeed is the speed of matrix kernels relative to the vendor's: 1 is stock.
	MatmulSpeed float64
	// LaunchUs is added to every kernel call.
	LaunchUs float64
}

// Scales multiply kinds of time, to match one cluster. All are 1 by default.
type Scales struct {
	Weights   float64 `json:"weights"`   // matrices with few rows, which wait for their weights
	Compute   float64 `json:"compute"`   // matrices with many rows, and prefill attention
	Attention float64 `json:"attention"` // decode attention
	Network   float64 `json:"network"`
	Step      float64 `json:"step"`     // host time a step
	Sequence  float64 `json:"sequence"` // host time a sequence
	Launch    float64 `json:"launch"`   // host time to launch a step with prefill
}

// Unscaled leaves every time as it is.
func Unscaled() Scales { return Scales{1, 1, 1, 1, 1, 1, 1} }
