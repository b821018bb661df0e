package calc

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Changes lists the fields that are set, in the order of [Fields].
func (s Scenario) Changes() (changes []Change) {
	for i := range fields {
		if text := fields[i].get(&s); text != "" {
			changes = append(changes, Change{fields[i].Name, text})
		}
	}
	return changes
}

// MarshalJSON writes the fields that are set.
func (s Scenario) MarshalJSON() ([]byte, error) { return Request{Scenario: &s}.MarshalJSON() }

// UnmarshalJSON sets the fields that an object names, and leaves the others.
// A null restores a default, and an unknown name is an error.
func (s *Scenario) UnmarshalJSON(data []byte) error { return Request{Scenario: s}.UnmarshalJSON(data) }

// Fragment writes the scenario as the part of a link after its "#".
func (s Scenario) Fragment() string {
	var pairs []string
	for _, change := range s.Changes() {
		pairs = append(pairs, change.Field+"="+url.QueryEscape(change.Value))
	}
	return strings.Join(pairs, "&")
}

// ParseFragment reads what [Scenario.Fragment] writes, with or without the "#".
// Beside an error it returns the fields that it could read.
func ParseFragment(fragment string) (Scenario, error) {
	var s Scenario
	values, err := url.ParseQuery(strings.TrimPrefix(fragment, "#"))
	if err != nil {
		err = fmt.Errorf("the link is damaged or cut short: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		err = errors.Join(err, s.Set(name, values.Get(name)))
	}
	return s, err
}
