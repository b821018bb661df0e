package plan

import (
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
)

// Pins are set-ups to compare. Each replaces the fields that it sets in the
// sweep's scenario.
type Pins []calc.Scenario

// String writes the pins as "gpu=h100-sxm tp=8;gpu=h200-sxm tp=4".
func (p Pins) String() string {
	texts := make([]string, len(p))
	for i, pin := range p {
		texts[i] = strings.ReplaceAll(pin.Fragment(), "&", " ")
	}
	return strings.Join(texts, ";")
}

// Set reads what [Pins.String] writes.
func (p *Pins) Set(text string) error {
	var pins Pins
	for item := range strings.SplitSeq(text, ";") {
		pin, err := calc.ParseFragment(strings.Join(strings.Fields(item), "&"))
		if err != nil {
			return err
		}
		if pin != (calc.Scenario{}) {
			pins = append(pins, pin)
		}
	}
	*p = pins
	return nil
}

// Pin returns a scenario's set-up: all but its workload and its load, which stay
// the sweep's, so that all lines do the same work.
func Pin(c *calc.Calculator, s calc.Scenario) calc.Scenario {
	full, _ := c.Resolve(s) // A set-up that cannot run becomes a gap that says why.
	pin := calc.Scenario{
		Model: full.Model, GPU: full.GPU, Engine: full.Engine,
		Weights: full.Weights, KVCache: full.KVCache, TP: full.TP, PP: full.PP, EP: full.EP,
	}
	for _, name := range setUpFields() {
		if text := s.Get(name); text != "" {
			_ = pin.Set(name, text) // It came from a scenario.
		}
	}
	return pin
}

func setUpFields() (names []string) {
	for _, field := range calc.Fields() {
		if field.Section != calc.WorkloadSection && field.Section != calc.LoadSection {
			names = append(names, field.Name)
		}
	}
	return names
}

// WithPin pins the scenario's set-up, unless it is pinned already. Its pins are
// whole, so no later change to the set-up moves their lines.
func (s Sweep) WithPin(c *calc.Calculator) Sweep {
	var pins Pins
	for _, pin := range s.Pins {
		pins = append(pins, Pin(c, s.pinned(c, pin)))
	}
	now, _ := c.Resolve(s.Scenario) // One that cannot run still compares.
	if !slices.ContainsFunc(s.Pins, func(pin calc.Scenario) bool { full, _ := c.Resolve(s.pinned(c, pin)); return full == now }) {
		pins = append(pins, Pin(c, s.Scenario))
	}
	s.Pins, s.WholePins = pins, true
	return s
}

// pinned is the sweep's scenario with a pin's set-up.
func (s Sweep) pinned(c *calc.Calculator, pin calc.Scenario) calc.Scenario {
	scenario := s.Scenario
	if s.WholePins && len(s.Pins) > 0 {
		for _, name := range setUpFields() {
			_ = scenario.Set(name, "") // Every field has a default.
		}
	}
	scenario, _ = changed(c, scenario, pin.Changes()) // The changes came from a scenario.
	return scenario
}
