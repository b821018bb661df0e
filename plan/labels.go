package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
)

// labels names each scenario by the fields in which they differ, the varied one aside.
func labels(c *calc.Calculator, scenarios []calc.Scenario, varied string) []string {
	given := map[string][]string{} // by field, the values of those that set it
	for _, s := range scenarios {
		for _, change := range s.Changes() {
			given[change.Field] = append(given[change.Field], change.Value)
		}
	}
	var differing []string
	for _, field := range calc.Fields() {
		values := given[field.Name]
		if len(values) < len(scenarios) {
			values = append(values, field.Default)
		}
		if field.Name != varied && len(slices.Compact(values)) > 1 {
			differing = append(differing, field.Name)
		}
	}
	if len(differing) == 0 {
		differing = []string{"model", "gpu"}
	}
	list := make([]string, len(scenarios))
	for i, s := range scenarios {
		list[i] = Describe(c, s, differing...)
	}
	return list
}

// Describe words the named fields of a scenario: "H100 SXM, TP 2, FP8 weights".
func Describe(c *calc.Calculator, s calc.Scenario, fields ...string) string {
	full, _ := c.Resolve(s) // What it could not fill in is shown as given.
	words := make([]string, len(fields))
	for i, name := range fields {
		words[i] = describeField(c, full, name)
	}
	return strings.Join(words, ", ")
}

func describeField(c *calc.Calculator, s calc.Scenario, name string) string {
	field, _ := calc.LookupField(name)
	text := cmp.Or(s.Get(name), field.Default, "none")
	switch name {
	case "model":
		if m, err := c.Model(s); err == nil {
			return m.Name
		}
	case "gpu":
		if g, err := c.GPU(s); err == nil {
			return g.Name
		}
	case "engine":
		if e, err := engine.Lookup(s.Engine, ""); err == nil {
			return e.Name
		}
	case "tp", "pp", "ep":
		return strings.ToUpper(name) + " " + text
	case "weights":
		return strings.ToUpper(text) + " weights"
	case "kv_cache":
		return strings.ToUpper(text) + " cache"
	case "concurrency":
		return text + " user" + unless(text == "1", "s")
	case "rate":
		return text + " requests/s"
	case "max_batch_tokens":
		return "step budget " + text
	case "calibration":
		return unless(s.Calibration != "", "not ") + "calibrated"
	}
	return strings.TrimSpace(fmt.Sprintf("%s %.40s %s", field.Label, text, field.Unit))
}
