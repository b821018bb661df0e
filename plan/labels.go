package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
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
	full := resolved(c, s)
	words := make([]string, len(fields))
	for i, name := range fields {
		words[i] = describeField(c, full, name)
	}
	return strings.Join(words, ", ")
}

// resolved fills in the defaults that it can, and keeps the workload's name beside its figures.
func resolved(c *calc.Calculator, s calc.Scenario) calc.Scenario {
	full, _ := c.Resolve(s)
	full.Workload = s.Workload
	return full
}

// phrases word a field's value, which stands for the %s. A "(s)" is dropped after a 1.
var phrases = map[string]string{
	"tp": "TP %s", "dp": "DP %s", "pp": "PP %s", "ep": "EP %s", "replicas": "%s replica(s)", "routing": "%s routing",
	"prefill_replicas": "%s prefill replica(s)", "weights": "%s weights", "kv_cache": "%s cache",
	"concurrency": "%s user(s)", "rate": "%s requests/s", "max_batch_tokens": "step budget %s",
	"workload": "%s workload", "turns": "%s turn(s)", "think_s": "%s s pauses", "offload_gib": "%s GiB offload",
	"engine": "%s", "speculation": "%s", "draft_tokens": "%s draft token(s)", "accepted_tokens": "%s tokens a step",
}

func describeField(c *calc.Calculator, s calc.Scenario, name string) string {
	field, _ := calc.LookupField(name)
	text := cmp.Or(s.Get(name), field.Default)
	switch name {
	case "model", "draft_model":
		if m, err := c.Model(calc.Scenario{Model: text}); err == nil && text != "" {
			return m.Name
		}
	case "gpu":
		if g, err := c.GPU(s); err == nil {
			return g.Name
		}
	case "prices":
		return "$" + numberText(s.GPUHourUSD) + " a GPU-hour"
	case "calibration":
		return unless(s.Calibration != "", "not ") + "calibrated"
	}
	if text == "" {
		return "no " + strings.ToLower(field.Label)
	}
	phrase, ok := phrases[name]
	if own, inPool := phrases[strings.TrimPrefix(name, "prefill_")]; !ok && inPool {
		phrase, ok = "prefill "+own, true
	}
	if !ok {
		return strings.TrimSpace(fmt.Sprintf("%s %.40s %s", field.Label, text, field.Unit))
	}
	return strings.Replace(strings.Replace(phrase, "(s)", unless(text == "1", "s"), 1), "%s", ValueText(name, text), 1)
}

// spellings lists the values that people write otherwise than links do.
var spellings = map[string]string{
	"vllm": "vLLM", "sglang": "SGLang", "trtllm": "TensorRT-LLM", "poisson": "Random", "fp8_block": "FP8 block",
	"mtp": "MTP", "eagle": "EAGLE", "draft": "Draft model", "ngram": "N-grams", "rag": "RAG",
}

// ValueText writes a field's value for people: vLLM, FP8, H100 SXM.
func ValueText(field, value string) string {
	if spelling, ok := spellings[value]; ok || value == "" {
		return spelling
	}
	switch field {
	case "weights", "kv_cache":
		return strings.ToUpper(value)
	case "arrivals", "routing", "workload":
		return strings.ToUpper(value[:1]) + strings.ReplaceAll(value[1:], "_", " ")
	case "gpu":
		if known, err := gpu.Lookup(value); err == nil {
			return known.Name
		}
	}
	return value
}

// statedFields are named with a sweep's figures even where they have their defaults.
var statedFields = []string{"model", "gpu", "engine", "tp", "weights", "kv_cache", "input_tokens", "output_tokens"}

// conditionFields lists what a reader must know of the lines, the varied field aside.
func (c *Curves) conditionFields() (names []string) {
	for _, field := range calc.Fields() {
		isSet := slices.ContainsFunc(c.Lines, func(l Line) bool { text := l.scenario.Get(field.Name); return text != "" && text != field.Default })
		replaced := field.Name == c.Vary || (slices.Contains(calc.LoadFields(), field.Name) && slices.Contains(calc.LoadFields(), c.Vary))
		if !replaced && field.Name != "prices" && (isSet || slices.Contains(statedFields, field.Name)) {
			names = append(names, field.Name)
		}
	}
	return names
}

// Conditions words what all lines share: the model, the layout, the lengths and so on.
func (c *Curves) Conditions() []string {
	scenarios := make([]calc.Scenario, len(c.Lines))
	for i := range c.Lines {
		scenarios[i] = resolved(c.calculator, c.Lines[i].scenario)
	}
	var words []string
	for _, name := range c.conditionFields() {
		if !slices.ContainsFunc(scenarios, func(s calc.Scenario) bool { return s.Get(name) != scenarios[0].Get(name) }) {
			words = append(words, describeField(c.calculator, scenarios[0], name))
		}
	}
	return words
}
