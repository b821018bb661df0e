package plan

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
)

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
		return nil, calc.Blame("values", errTooManyPoints)
	}
	if len(pins)*len(variants) > MaxLines {
		return nil, blamef("by_values", "a sweep has at most %d lines; vary the field that has many values, and compare the other", MaxLines)
	}
	var scenarios, named []calc.Scenario // named keeps what changed drops, which is no difference worth a word
	for _, pin := range pins {
		base := s.pinned(c, pin)
		for _, variant := range variants {
			scenario, err := changed(c, base, variant)
			if err != nil {
				return nil, calc.Blame("by_values", err)
			}
			plain, _ := base.With(variant...) // changed has checked it.
			scenarios, named = append(scenarios, scenario), append(named, plain)
		}
	}
	if err := checkNames(c, scenarios); err != nil {
		return nil, err
	}
	for i, label := range labels(c, named, s.Vary) {
		line := Line{Label: label, scenario: scenarios[i]}
		if slices.Contains([]string{"tp", "dp", "ep"}, strings.TrimPrefix(s.Vary, "prefill_")) {
			line.crossed = []Regime{CannotRun} // TP 3 cannot run and TP 4 can, so there is no edge to find.
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// changed is the scenario after changes, less the settings that they leave without
// a meaning: another GPU's price, a pool's layout without its replicas, or a draft
// without its speculation. A line can then turn a feature off. Experts that were
// dealt to every GPU still are when DP changes.
func changed(c *calc.Calculator, s calc.Scenario, changes []calc.Change) (calc.Scenario, error) {
	next, err := s.With(changes...)
	if err != nil {
		return s, err
	}
	sets := func(name string) bool {
		return slices.ContainsFunc(changes, func(change calc.Change) bool { return change.Field == name })
	}
	if sets("gpu") && !sets("gpu_hour_usd") && !sameGPU(c, next, s) {
		next.GPUHourUSD = 0
	}
	if sets("dp") && !sets("ep") && s.EP > 1 && s.EP == s.Parallel().StageGPUs() {
		next.EP = next.Parallel().StageGPUs()
	}
	if sets("prefill_replicas") && next.PrefillReplicas == 0 {
		next = next.DecodePool()
	}
	if sets("speculation") && next.Speculation != engine.DraftModel {
		next.DraftModel = ""
	}
	if sets("speculation") && next.Speculation == "" {
		next.DraftTokens, next.AcceptedTokens = 0, 0
	}
	return next, nil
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

// Unset stands in by_values for a field that is left empty, as speculation is when it is off.
const Unset = "none"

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
		return nil, calc.Blame("by", err)
	}
	if loads := calc.LoadFields(); field.Name == s.Vary || (slices.Contains(loads, field.Name) && slices.Contains(loads, s.Vary)) {
		return nil, blamef("by", "the sweep already varies %s; compare another field", s.Vary)
	}
	texts, err := textsOf(field, s.ByValues)
	for _, text := range texts {
		if strings.EqualFold(text, Unset) {
			text = ""
		}
		variants = append(variants, calc.Fix{{Field: field.Name, Value: text}})
	}
	return variants, calc.Blame("by_values", err)
}

func textsOf(field calc.Field, list string) (texts []string, err error) {
	if field.Numeric() {
		if before, after, found := strings.Cut(strings.ToLower(list), Unset); found {
			texts, list = []string{Unset}, before+strings.TrimLeft(after, ",; ")
		}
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
