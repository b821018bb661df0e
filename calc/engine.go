package calc

import "github.com/ridgepoint/ridgepoint/core/engine"

// startEngine finds the engine's rules, and the limits that it would start with.
func (u *setup) startEngine() error {
	e, err := engine.Lookup(u.Engine, u.EngineVersion)
	if err != nil {
		return blame("engine_version", err)
	}
	given := engine.Limits{MaxBatchTokens: u.MaxBatchTokens, MaxSeqs: u.MaxSeqs, MemoryUtilization: u.MemoryUtilization}
	u.limits = e.Defaults(given, u.gpu, u.Parallel().GPUs(), u.Offline)
	u.MaxBatchTokens, u.MaxSeqs, u.MemoryUtilization = u.limits.MaxBatchTokens, u.limits.MaxSeqs, u.limits.MemoryUtilization
	u.spec.Engine, u.spec.KVCache, u.spec.MaxBatchTokens = e, u.KVCache, u.MaxBatchTokens
	return nil
}
