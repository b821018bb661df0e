package calc

import (
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/core/roofline"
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
	e, err := c.estimate(s)
	if err != nil {
		return Result{}, err
	}
	return e.result(), nil
}

// An estimate is a scenario that has been replayed.
type estimate struct {
	*setup
	deployment *roofline.Deployment
	first      *roofline.Memory // of the first pipeline stage
	tightest   *roofline.Memory // of the stage whose cache fills first
	server     serving.Server
	report     serving.Report
}

func (c *Calculator) estimate(s Scenario) (estimate, error) {
	var e estimate
	var err error
	if e.setup, err = c.resolve(s); err != nil {
		return e, err
	}
	if err = c.checkStart(s, e.setup); err != nil {
		return e, err
	}
	e.first, e.tightest = e.memory()
	if e.deployment, err = c.compile(e.spec); err != nil {
		return e, err
	}
	e.server = e.newServer(e.deployment, e.tightest)
	e.report = c.replayer.Replay(e.server, e.workload())
	return e, nil
}

func (c *Calculator) compile(spec roofline.Spec) (*roofline.Deployment, error) {
	deployment, err := c.deployments.get(spec, roofline.Compile)
	return deployment, blame("model", err)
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
