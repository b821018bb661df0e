package roofline

import (
	"slices"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// GiB is 2^30 bytes.
const GiB = engine.GiB

// Memory is how one GPU of a pipeline stage is filled.
type Memory struct {
	engine.Footprint
	engine.Cache
}

// Worker is what the engine is started with.
func (s *Spec) Worker() engine.Worker {
	return engine.Worker{
		Model: s.Model, GPU: s.Tables.GPU(), Parallel: s.Parallel, Weights: s.Weights, KVCache: s.KVCache,
		Role: s.Role, Offline: s.Offline, Speculation: s.Speculation.Method, DraftTokens: s.Speculation.DraftTokens,
	}
}

// Memory sizes a GPU of each pipeline stage. The last holds the drafter too.
func (s *Spec) Memory(limits engine.Limits) []Memory {
	w, stages := s.Worker(), s.Model.Stages(s.Parallel)
	memory := make([]Memory, len(stages))
	for i, stage := range stages {
		weightBytes, groups := s.weightBytes(stage), stage.Groups
		if stage.Last && s.Speculation.Drafter != nil {
			d, _ := s.Drafter()
			own := d.Model.Stages(d.Parallel)[0]
			weightBytes, groups = weightBytes+d.weightBytes(own), slices.Concat(groups, own.Groups)
		}
		f := s.Engine.Footprint(&w, limits, stage, weightBytes)
		memory[i] = Memory{f, s.Engine.Cache(&w, limits, groups, s.Engine.PoolGiB(f, limits.MemoryUtilization))}
	}
	return memory
}

func (s *Spec) weightBytes(stage model.Stage) float64 {
	bytes := s.Model.WeightBytes(stage, s.Weights)
	if rank := s.WhatIf.AttentionRank; rank > 0 {
		for _, g := range stage.Groups {
			full, reduced := s.QKVBytes(g, rank)
			bytes += float64(g.Layers) * (reduced - full)
		}
	}
	return bytes
}
