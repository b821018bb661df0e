package launch

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/internal/names"
)

// ownerOf finds the program that has a flag, trying one engine before the others.
// Of a benchmark's flags, only those count that are a scenario's field by another name.
func ownerOf(name string, first program) (program, *flag) {
	canonical, _, _ := strings.Cut(names.Canonical(name), ".")
	if f := vocabularies()[bench].byName[canonical]; f != nil {
		if _, err := calc.LookupField(f.Setting); err == nil {
			return bench, f
		}
		return "", nil
	}
	for _, p := range [...]program{first, vllm, sglang, trtllm} {
		if f := vocabularies()[p].byName[canonical]; f != nil && f.Setting != "harmless" && f.Setting != "config" {
			return p, f
		} else if f == nil && newSettings(p).hasObject(canonical) {
			return p, &flag{}
		}
	}
	return "", nil
}

// IsEngineFlag reports whether [ReadFlags] takes a flag, and whether it stands without a value.
func IsEngineFlag(name string) (known, isSwitch bool) {
	_, f := ownerOf(name, vllm)
	return f != nil, f != nil && f.isSwitch()
}

// ReadFlags gives the fields that engines' flags set, beside a scenario's own
// fields. Each flag is "--name=value", or "--name" for a switch. The flags may be
// any engine's, and do not choose one. What a scenario cannot state is an error.
func ReadFlags(flags []string, given *calc.Scenario) (changes []calc.Change, err error) {
	var notes []string
	for _, p := range [...]program{vllm, sglang, trtllm, bench} {
		s := newSettings(p)
		for _, word := range flags {
			name, value, _ := strings.Cut(word, "=")
			switch owner, f := ownerOf(name, program(given.Engine)); {
			case owner != p:
			case p == bench:
				changes = append(changes, calc.Change{Field: f.Setting, Value: value})
			default:
				s.takeFlags([]string{word})
			}
		}
		if p != bench {
			changes = append(changes, s.beside(given)...)
			notes = slices.Concat(notes, s.Ignored, s.Missing)
		}
	}
	if len(notes) > 0 {
		return nil, errors.New(strings.Join(notes, " "))
	}
	return changes, nil
}

// beside understands flags whose meaning may depend on the scenario's model and degrees.
func (s *settings) beside(given *calc.Scenario) []calc.Change {
	if s.has("expert_parallel") || s.has("dp_attention") || s.has("all_to_all") || s.has("offload") {
		for _, degree := range [...]string{"tp", "dp"} {
			if f := vocabularies()[s.program].bySetting[degree]; f != nil && !s.has(degree) && given.Get(degree) != "" {
				s.values[degree], s.flags[degree] = given.Get(degree), f
			}
		}
	}
	s.add("model", s.checkpoint("model"), "")
	m, _ := model.Preset(cmp.Or(s.Get("model"), given.Model)) // It is nil for any other.
	if given.Model == "" && !s.has("model") {
		m, _ = new(calc.Calculator).Model(calc.Scenario{})
	}
	s.understandFor(m)
	return s.Changes()
}
