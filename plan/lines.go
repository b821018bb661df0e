package plan

import (
	"cmp"
	"errors"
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

// Pin returns the pin that keeps a scenario's set-up while the sweep's
// scenario changes. The workload and the load stay the sweep's, so that all
// lines do the same work.
func Pin(c *calc.Calculator, s calc.Scenario) calc.Scenario {
	full, _ := c.Resolve(s) // A set-up that cannot run becomes a gap that says why.
	pin := calc.Scenario{
		Model: full.Model, GPU: full.GPU, Engine: full.Engine,
		Weights: full.Weights, KVCache: full.KVCache, TP: full.TP, PP: full.PP, EP: full.EP,
	}
	for _, field := range calc.Fields() {
		if text := s.Get(field.Name); text != "" && field.Section != calc.WorkloadSection && field.Section != calc.LoadSection && field.Name != "prices" {
			_ = pin.Set(field.Name, text) // It came from a scenario.
		}
	}
	return pin
}

// lines crosses the pins with the values of By.
func (s Sweep) lines(c *calc.Calculator, most int) (lines []Line, err error) {
	variants, err := s.variants()
	if err != nil {
		return nil, err
	}
	pins := s.Pins
	if len(pins) == 0 {
		pins = Pins{{}}
	}
	if len(pins)*len(variants) > most {
		return nil, blame("values", errTooManyPoints)
	}
	if len(pins)*len(variants) > MaxLines {
		return nil, blamef("by_values", "a sweep has at most %d lines; vary the field that has many values, and compare the other", MaxLines)
	}
	var scenarios []calc.Scenario
	for _, pin := range pins {
		for _, variant := range variants {
			scenario, err := s.Scenario.With(append(pin.Changes(), variant...)...)
			if err != nil {
				return nil, blame("by_values", err)
			}
			priced := pin.GPUHourUSD > 0 || scenario.GPUHourUSD != s.Scenario.GPUHourUSD
			if !priced && !sameGPU(c, scenario, s.Scenario) {
				scenario.GPUHourUSD = 0 // The price was that of another GPU.
			}
			scenarios = append(scenarios, scenario)
		}
	}
	if err := checkNames(c, scenarios); err != nil {
		return nil, err
	}
	for i, label := range labels(c, scenarios, s.Vary) {
		line := Line{Label: label, scenario: scenarios[i]}
		if s.Vary == "tp" || s.Vary == "ep" {
			line.crossed = []Regime{CannotRun} // TP 3 cannot run and TP 4 can, so there is no edge to find.
		}
		lines = append(lines, line)
	}
	return lines, nil
}

func sameGPU(c *calc.Calculator, a, b calc.Scenario) bool {
	first, _ := c.GPU(a)
	second, _ := c.GPU(b)
	return first == second
}

// checkNames refuses a mistyped model or GPU, which no value could make run.
func checkNames(c *calc.Calculator, scenarios []calc.Scenario) error {
	for _, s := range scenarios {
		_, modelErr := c.Model(s)
		_, gpuErr := c.GPU(s)
		if err := cmp.Or(modelErr, gpuErr); err != nil {
			return err
		}
	}
	return nil
}

// variants has one change for each value of By, or a single empty one.
func (s Sweep) variants() (variants []calc.Fix, err error) {
	if s.By == "" {
		if s.ByValues != "" {
			return nil, blamef("by", "name the field that by_values belongs to")
		}
		return []calc.Fix{nil}, nil
	}
	field, err := calc.LookupField(s.By)
	if err != nil {
		return nil, blame("by", err)
	}
	if loads := calc.LoadFields(); field.Name == s.Vary || (slices.Contains(loads, field.Name) && slices.Contains(loads, s.Vary)) {
		return nil, blamef("by", "the sweep already varies %s; compare another field", s.Vary)
	}
	texts, err := textsOf(field, s.ByValues)
	for _, text := range texts {
		variants = append(variants, calc.Fix{{Field: field.Name, Value: text}})
	}
	return variants, blame("by_values", err)
}

func textsOf(field calc.Field, list string) (texts []string, err error) {
	if field.Numeric() {
		var numbers []float64
		numbers, err = numbersOf(field, list)
		for _, x := range numbers {
			texts = append(texts, numberText(x))
		}
	} else {
		texts = calc.SplitList(list)
	}
	if err == nil && len(texts) == 0 {
		err = errors.New("give the values of " + field.Name + " to compare, with commas between them")
	}
	return texts, err
}
