package calc

import (
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/core/serving"
)

// A Calculator answers scenarios. It keeps parsed models, compiled deployments
// and buffers between calls, so keep one for many. The zero value is ready. It
// is not safe for concurrent use.
type Calculator struct {
	// Tables gives a GPU's kernel tables. Nil means the embedded ones, [mfu.For].
	Tables func(gpu.GPU) *mfu.Tables
	// Overheads replaces the embedded engine overheads, for refitting them.
	Overheads *engine.Overheads
	// Steps stands between the replay and each pool's steps, for studying them. Nil leaves them as they are.
	Steps func(*roofline.Deployment) scheduler.Stepper
	// Pause, unless nil, is called about every millisecond while Predict replays,
	// and may use the calculator. If it returns false, Predict fails.
	Pause func() bool

	models       memo[string, *model.Model]
	heads        memo[head, *model.Model]
	gpus         memo[string, gpu.GPU]
	calibrations memo[string, Calibration]
	deployments  memo[layout, *roofline.Deployment]
	evidence     memo[kind, *evidence]
	replayer     serving.Replayer
}

// Predict answers one scenario with a new [Calculator].
func Predict(s Scenario) (Result, error) { return new(Calculator).Predict(s) }

// Predict says how the scenario performs. Its error is a [*FieldError].
func (c *Calculator) Predict(s Scenario) (Result, error) {
	var progress func(float64) bool
	if pause := c.Pause; pause != nil {
		progress = func(float64) bool { return pause() }
	}
	e, err := c.replay(s, false, progress)
	if err != nil {
		return Result{}, err
	}
	return e.result(), nil
}

var errStopped = fieldErrorf("", "the replay was stopped")

// replay takes detailed and progress as a [serving.Replayer] does.
func (c *Calculator) replay(s Scenario, detailed bool, progress func(share float64) bool) (*estimate, error) {
	e, err := c.prepare(s)
	if err != nil {
		return nil, err
	}
	c.replayer.Detailed, c.replayer.Progress = detailed, progress
	if e.report = c.replayer.Replay(e.cluster, e.workload()); e.report.Requests == 0 {
		return nil, errStopped
	}
	return e, nil
}

// An estimate is a scenario with its replay.
type estimate struct {
	*setup
	deployment *roofline.Deployment // of the replicas that decode
	prefiller  *roofline.Deployment // of those that prefill, which may be the same
	first      *roofline.Memory     // of the first pipeline stage
	tightest   *roofline.Memory     // of the stage whose cache fills first
	evidence   *evidence
	cluster    serving.Cluster
	report     serving.Report
}

// prepare does all that comes before the replay, and finds every error.
func (c *Calculator) prepare(s Scenario) (*estimate, error) {
	u, err := c.resolve(s)
	if err == nil {
		err = c.checkStart(s, u)
	}
	if err != nil {
		return nil, err
	}
	e := &estimate{setup: u, evidence: c.evidenceFor(u)}
	e.first, e.tightest = u.memory()
	return e, c.cluster(e)
}

// A layout is the part of a spec that tells most deployments apart. The whole
// takes half as long to hash as to compile.
type layout struct {
	model, drafter *model.Model
	tables         *mfu.Tables
	parallel       model.Parallel
	engine         engine.ID
	weights, cache gpu.Precision
	role           engine.Role

	maxBatchTokens, draftTokens, attentionRank int
}

func (c *Calculator) compile(spec *roofline.Spec) (*roofline.Deployment, error) {
	key := layout{
		spec.Model, spec.Speculation.Drafter, spec.Tables, spec.Parallel, spec.Engine.ID, spec.Weights, spec.KVCache, spec.Role,
		spec.MaxBatchTokens, spec.Speculation.DraftTokens, spec.WhatIf.AttentionRank,
	}
	if known := c.deployments[key]; known != nil && known.Spec == *spec {
		return known, nil
	}
	deployment, err := roofline.Compile(*spec)
	if err != nil {
		return nil, Blame("model", err)
	}
	c.deployments.put(key, deployment)
	return deployment, nil
}

// maxMemoEntries keeps a long session's memory flat.
const maxMemoEntries = 256

// A memo keeps the successful results of a function.
type memo[K comparable, V any] map[K]V

func (m *memo[K, V]) get(key K, compute func(K) (V, error)) (V, error) {
	if value, ok := (*m)[key]; ok {
		return value, nil
	}
	value, err := compute(key)
	if err == nil {
		m.put(key, value)
	}
	return value, err
}

func (m *memo[K, V]) put(key K, value V) {
	if *m == nil || len(*m) >= maxMemoEntries {
		*m = memo[K, V]{}
	}
	(*m)[key] = value
}
