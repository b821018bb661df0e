package main

import (
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/launch"
)

// setEngineFlagsAside takes the engines' own flags out of the arguments of a command
// that has a scenario, each as one word.
func (f *flags) setEngineFlagsAside(args []string) (own, engines []string) {
	if f.Lookup("engine") == nil {
		return args, nil
	}
	for i := 0; i < len(args); i++ {
		word := args[i]
		if word == "--" {
			return append(own, args[i:]...), engines
		}
		name, _, hasValue := strings.Cut(word, "=")
		if !strings.HasPrefix(name, "--") || f.Lookup(name[2:]) != nil {
			own = append(own, word)
			continue
		}
		switch known, isSwitch := launch.IsEngineFlag(name); {
		case known && (hasValue || isSwitch):
			engines = append(engines, word)
		case known && i+1 < len(args):
			i++
			engines = append(engines, word+"="+args[i])
		default:
			own = append(own, word)
		}
	}
	return own, engines
}

// takeEngineFlags adds the fields that they set to f.given.
func (f *flags) takeEngineFlags(engines []string) error {
	if len(engines) == 0 {
		return nil
	}
	var given calc.Scenario
	for _, change := range f.given {
		_ = given.Set(change.Field, change.Value) // A bad value is reported later.
	}
	changes, err := launch.ReadFlags(engines, &given)
	for _, change := range changes {
		_ = (&fieldFlag{flags: f, name: change.Field}).Set(change.Value) // It only records the text.
	}
	return err
}
