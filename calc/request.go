package calc

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/jsontext"
	"github.com/ridgepoint/ridgepoint/internal/names"
)

// An Option is a field that a command adds to those of a scenario.
type Option struct {
	Field
	// Variable holds its value: a *string, *[]string, *float64, *int, *bool or [Value].
	Variable any
}

// A Request is a scenario with a command's options. Flags, links and JSON all
// give it as one flat set of names and values.
type Request struct {
	Scenario *Scenario
	Options  []Option
}

// Fields describes the options.
func (r Request) Fields() []Field {
	list := make([]Field, len(r.Options))
	for i := range r.Options {
		list[i] = r.Options[i].Field
	}
	return list
}

// find returns the option or the scenario's field of that name, and its variable.
func (r Request) find(name string) (*Field, any, error) {
	want := names.Canonical(name)
	for i := range r.Options {
		if o := &r.Options[i]; o.Name == want {
			return &o.Field, o.Variable, nil
		}
	}
	if f := findField(want); f != nil {
		return f, f.in(r.Scenario), nil
	}
	return nil, nil, unknownField(name, append(r.Fields(), fields...))
}

// Set reads text into an option or a field, as [Scenario.Set] does.
func (r Request) Set(name, text string) error {
	f, variable, err := r.find(name)
	if err != nil {
		return err
	}
	return f.parse(variable, text)
}

// Changes lists the options that are set, without the scenario's fields.
func (r Request) Changes() (changes []Change) {
	for i := range r.Options {
		if text := r.Options[i].textOf(r.Options[i].Variable); text != "" {
			changes = append(changes, Change{r.Options[i].Name, text})
		}
	}
	return changes
}

// Check validates options that a Go program may have set directly.
func (r Request) Check() error {
	for i := range r.Options {
		if err := r.Options[i].validate(r.Options[i].Variable); err != nil {
			return err
		}
	}
	return nil
}

// MarshalJSON writes the fields that are set: a bare scenario's in the order
// of [Fields], and by name where there are options.
func (r Request) MarshalJSON() ([]byte, error) {
	var members []string
	for i := range fields {
		members = fields[i].appendMember(members, fields[i].in(r.Scenario))
	}
	for i := range r.Options {
		members = r.Options[i].appendMember(members, r.Options[i].Variable)
	}
	if len(r.Options) > 0 {
		slices.Sort(members)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func (f *Field) appendMember(members []string, variable any) []string {
	text := f.textOf(variable)
	if text == "" {
		return members
	}
	if literal := f.Numeric() || (f.Kind == Object && isObject(text)); !literal || !json.Valid([]byte(text)) {
		encoded, err := json.Marshal(variable)
		if err != nil { // JSON has no NaN. As text it is refused by name when it is read.
			encoded, _ = json.Marshal(text)
		}
		text = string(encoded)
	}
	return append(members, `"`+f.Name+`":`+text)
}

// UnmarshalJSON sets the fields that an object names, and leaves the others.
// A null restores a default, and an unknown name is an error.
func (r Request) UnmarshalJSON(data []byte) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return errors.New(`a scenario is a JSON object, such as {"model": "llama-3.1-8b"}`)
		}
		return fmt.Errorf("a scenario is a JSON object: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		f, variable, err := r.find(name)
		if err == nil {
			err = f.parseJSON(variable, members[name])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *Field) parseJSON(variable any, value json.RawMessage) error {
	if _, ok := variable.(Value); ok && (value[0] == '[' || value[0] == '{') {
		return Blame(f.Name, json.Unmarshal(value, variable))
	}
	var items []json.RawMessage
	if f.Kind != List || json.Unmarshal(value, &items) != nil {
		return f.parse(variable, jsontext.Text(value))
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = jsontext.Text(item)
	}
	return f.parse(variable, strings.Join(texts, ","))
}
