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
	// Pause, unless nil, is called every few milliseconds while Predict replays a
	// trace, and may use the calculator. If it returns false, Predict fails.
	Pause func() bool

	models       memo[string, *model.Model]
	heads        memo[head, *model.Model]
	gpus         memo[string, gpu.GPU]
	calibrations memo[string, Calibration]
	deployments  memo[roofline.Spec, *roofline.Deployment]
	replayer     serving.Replayer
}

// Predict answers one scenario with a new [Calculator].
func Predict(s Scenario) (Result, error) { return new(Calculator).Predict(s) }

// Predict says how the scenario performs. Its error is a [*FieldError].
func (c *Calculator) Predict(s Scenario) (Result, error) {
	e, err := c.prepare(s)
	if err != nil {
		return Result{}, err
	}
	replayer, going := &c.replayer, true
	if pause := c.Pause; pause != nil && s.Trace != nil {
		replayer = &serving.Replayer{Progress: func(float64) bool {
			going = pause()
			return going
		}}
	}
	replayer.Detailed = false
	if e.report = replayer.Replay(e.cluster, e.workload()); !going {
		return Result{}, fieldErrorf("", "the replay was stopped")
	}
	return e.result(), nil
}

// An estimate is a scenario with its replay.
type estimate struct {
	*setup
	deployment *roofline.Deployment // of the replicas that decode
	prefiller  *roofline.Deployment // of those that prefill, which may be the same
	first      *roofline.Memory     // of the first pipeline stage
	tightest   *roofline.Memory     // of the stage whose cache fills first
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
	e := &estimate{setup: u}
	e.first, e.tightest = u.memory()
	return e, c.cluster(e)
}

func (c *Calculator) compile(spec roofline.Spec) (*roofline.Deployment, error) {
	deployment, err := c.deployments.get(spec, roofline.Compile)
	return deployment, Blame("model", err)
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
	if err != nil {
		return value, err
	}
	if *m == nil || len(*m) >= maxMemoEntries {
		*m = memo[K, V]{}
	}
	(*m)[key] = value
	return value, nil
}
