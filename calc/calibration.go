package calc

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/roofline"
)

// CalibrationVersion is the format that this release writes.
const CalibrationVersion = 2

// MaxFactor bounds a calibration's factors, and its inverse bounds them from below.
const MaxFactor = 20

// A Calibration scales kinds of time to match runs on one cluster. It applies
// to scenarios with its GPU, engine and kernel tables: see [Calculator.Mismatch].
type Calibration struct {
	Version int       `json:"version"`
	GPU     string    `json:"gpu"`
	Engine  engine.ID `json:"engine"`
	Runs    int       `json:"runs"` // how many it was fitted to
	roofline.Scales
	FrontEnd float64 `json:"front_end"`

	// The rest is absent from format 1.
	Datasheet string `json:"datasheet,omitempty"` // of a custom GPU, as [Scenario.GPU] holds it
	Import    string `json:"import,omitempty"`    // the kernel timings beneath it; see mfu.Tables.Import
	// Ranges apply to the kinds of deployment that ran, which Kinds lists between spaces.
	Ranges RangeScales `json:"ranges,omitzero"`
	Kinds  string      `json:"kinds,omitempty"`
}

// RangeScales multiply the widths of the likely ranges. Zero leaves one as it is.
type RangeScales struct {
	TTFT float64 `json:"ttft_ms,omitempty"`
	TPOT float64 `json:"tpot_ms,omitempty"`
	E2E  float64 `json:"e2e_ms,omitempty"`
}

// NewCalibration returns a calibration that changes nothing.
func NewCalibration(gpuID string, id engine.ID) Calibration {
	return Calibration{Version: CalibrationVersion, GPU: gpuID, Engine: id, Scales: roofline.Unscaled(), FrontEnd: 1}
}

// A Factor is one of a calibration's multipliers.
type Factor struct {
	Label string
	Value *float64
	Host  bool // it scales the host's time, which varies far more between clusters than the GPU's
}

// Factors points at each multiplier of c.
func (c *Calibration) Factors() []Factor {
	return []Factor{
		{"Reading weights", &c.Weights, false},
		{"Prefill arithmetic", &c.Compute, false},
		{"Decode attention", &c.Attention, false},
		{"Between GPUs", &c.Network, false},
		{"Host, each step", &c.Step, true},
		{"Host, each sequence", &c.Sequence, true},
		{"Launching a prefill", &c.Launch, true},
		{"Front end", &c.FrontEnd, true},
	}
}

// String is the calibration as JSON, as [Scenario.Calibration] holds it.
func (c Calibration) String() string {
	text, _ := json.Marshal(c) // Its numbers are finite.
	return string(text)
}

// ParseCalibration reads what [Calibration.String] writes.
func ParseCalibration(text string) (Calibration, error) {
	c := NewCalibration("", "")
	c.Version = 0
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&c)
	switch {
	case c.Version > CalibrationVersion:
		return c, fmt.Errorf("format %d comes from a newer Ridgepoint; this one reads up to %d", c.Version, CalibrationVersion)
	case err != nil:
		return c, fmt.Errorf("not a calibration: %w", err)
	case c.Version < 1 || c.GPU == "" || c.Engine == "":
		return c, errors.New("not a calibration: it needs a version, a gpu and an engine")
	}
	for _, factor := range c.Factors() {
		if *factor.Value < 1.0/MaxFactor || *factor.Value > MaxFactor {
			return c, fmt.Errorf("the factor for %q is %g; it must be within %d times of 1", factor.Label, *factor.Value, MaxFactor)
		}
	}
	if r := c.Ranges; min(r.TTFT, r.TPOT, r.E2E) < 0 || max(r.TTFT, r.TPOT, r.E2E) > MaxFactor {
		return c, fmt.Errorf("the scale of a range must be from 0 to %d", MaxFactor)
	}
	return c, nil
}

// BlankCalibration returns a calibration that changes nothing, for what the scenario runs on.
func (c *Calculator) BlankCalibration(s Scenario) (Calibration, error) {
	g, err := c.GPU(s)
	blank := NewCalibration(g.ID, cmp.Or(s.Engine, defaults().Engine))
	if err != nil {
		return blank, err
	}
	if g.ID == gpu.CustomID {
		blank.Datasheet = s.GPU
	}
	blank.Import = c.TablesOf(g).Import()
	return blank, nil
}

// The reasons why a calibration does not apply to a scenario.
var (
	ErrOtherCluster   = errors.New("it is for another GPU or engine")
	ErrOtherDatasheet = errors.New("it was made on a custom GPU with other figures")
	ErrImportAbsent   = errors.New("it was made on top of imported kernel timings, which are not in use here")
	ErrImportAdded    = errors.New("it was made without the kernel timings that are now imported, and would count their difference twice")
)

// Mismatch says why the calibration does not apply to the scenario, or is nil if it does.
func (c *Calculator) Mismatch(given Calibration, s Scenario) error {
	here, err := c.BlankCalibration(s)
	switch {
	case err != nil || given.GPU != here.GPU || given.Engine != here.Engine:
		return ErrOtherCluster
	case given.Version == 1: // It records no more.
		return nil
	case !c.sameFigures(given.Datasheet, here.Datasheet):
		return ErrOtherDatasheet
	case given.Import == here.Import:
		return nil
	case given.Import == "":
		return ErrImportAdded
	default:
		return ErrImportAbsent
	}
}

// sameFigures reports whether two custom GPUs differ in their labels at most.
func (c *Calculator) sameFigures(a, b string) bool {
	if a == b {
		return true
	}
	first, errFirst := c.GPU(Scenario{GPU: a})
	second, errSecond := c.GPU(Scenario{GPU: b})
	first.Name, first.Source = second.Name, second.Source
	return errFirst == nil && errSecond == nil && first == second
}

// calibrate applies the scenario's calibration, if it was made on what the scenario runs on.
func (c *Calculator) calibrate(u *setup) error {
	u.calibration = NewCalibration(u.gpu.ID, u.Engine)
	if u.Calibration != "" {
		given, err := c.calibrations.get(u.Calibration, ParseCalibration)
		if err != nil {
			return Blame("calibration", err)
		}
		if err := c.Mismatch(given, u.Scenario); err != nil {
			u.warn("The calibration is not applied: %v.", err)
		} else {
			u.calibration, u.calibrated = given, true
		}
		if u.calibrated && given.Version == 1 && (u.gpu.ID == gpu.CustomID || u.spec.Tables.Import() != "") {
			u.warn("This calibration's format does not record the custom GPU or kernel import that it was made on. Calibrate again if they have changed.")
		}
	}
	u.spec.Scales = u.calibration.Scales
	return nil
}

// DeploymentKind is the word for the scenario in [Calibration.Kinds].
func (c *Calculator) DeploymentKind(s Scenario) (string, error) {
	u, err := c.resolve(s)
	if err != nil {
		return "", err
	}
	return u.deploymentKind(), nil
}

// deploymentKind names a model by its shape, which a preset and its config share.
func (u *setup) deploymentKind() string {
	kind := fmt.Sprintf("%dx%d-%s", u.spec.Model.Layers(), u.spec.Model.Hidden, u.Weights)
	if u.DP > 1 {
		kind += "-dp"
	}
	if u.PrefillReplicas > 0 {
		kind += "-disaggregated"
	}
	if u.Speculation != "" {
		kind += "-" + string(u.Speculation)
	}
	return kind
}

// calibratedReach changes how far a metric's range reaches below and above its figure, as
// logarithms of ratios. A calibration has taken out any bias, so the two become equal.
func (u *setup) calibratedReach(metric string, below, above float64) (float64, float64) {
	c := &u.calibration
	if c.Kinds == "" || !slices.Contains(strings.Fields(c.Kinds), u.deploymentKind()) {
		return below, above
	}
	scale := c.Ranges.E2E
	switch metric {
	case "ttft_ms":
		scale = c.Ranges.TTFT
	case "tpot_ms":
		scale = c.Ranges.TPOT
	}
	if scale == 0 {
		return below, above
	}
	reach := scale * (below + above) / 2
	return reach, reach
}
