package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/names"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

const helpWidth = 100

// flags is a pflag.FlagSet whose help is in sections, and whose errors suggest the nearest name.
type flags struct {
	*pflag.FlagSet
	usage string // the head of the help

	// given holds the fields that flags set, as text. They are read later, so
	// that a bad value is reported as it would be in a file.
	given    []calc.Change
	sections []flagSection
}

type flagSection struct {
	title string
	names []string
}

func newFlags(command, usage string) *flags {
	set := pflag.NewFlagSet(command, pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.BoolP("help", "h", false, "Print this.")
	return &flags{FlagSet: set, usage: usage}
}

// format adds --format.
func (f *flags) format() *format {
	chosen := tableFormat
	f.Var(&chosen, "format", "Print as `table|json|csv`. JSON has one object a line.")
	return &chosen
}

// input adds --input, for a file of the named things.
func (f *flags) input(things string) *string {
	return f.String("input", "", "Read "+things+" from a `FILE` of JSON Lines or CSV, or - for standard input. Other flags fill what a line leaves out.")
}

// scenario adds a flag for each field of a scenario, except those named.
func (f *flags) scenario(except ...string) {
	for _, field := range calc.Fields() {
		if slices.Contains(except, field.Name) {
			continue
		}
		placeholder := map[calc.Kind]string{
			calc.Integer: "N", calc.Number: "X", calc.Text: "TEXT", calc.List: "LIST", calc.Object: "NAME|JSON|FILE", calc.Choice: strings.Join(field.Choices, "|"),
		}[field.Kind]
		help := field.Help
		if field.Default != "" && field.Kind != calc.Switch {
			help += " Default: " + field.Default + "."
		}
		f.field(string(field.Section), field.Name, placeholder, help)
	}
}

// field adds a flag whose text goes to f.given. One without a placeholder is a switch.
func (f *flags) field(section, name, placeholder, help string) {
	added := f.VarPF(&fieldFlag{f, name, placeholder}, names.Hyphenated(name), "", help)
	if placeholder == "" {
		added.NoOptDefVal = "true"
	}
	if last := len(f.sections) - 1; last < 0 || f.sections[last].title != section {
		f.sections = append(f.sections, flagSection{title: section})
	}
	last := &f.sections[len(f.sections)-1]
	last.names = append(last.names, names.Hyphenated(name))
}

type fieldFlag struct {
	flags             *flags
	name, placeholder string
}

func (*fieldFlag) String() string { return "" }
func (v *fieldFlag) Type() string { return v.placeholder }

func (v *fieldFlag) Set(text string) error {
	f := v.flags
	f.given = slices.DeleteFunc(f.given, func(c calc.Change) bool { return c.Field == v.name })
	f.given = append(f.given, calc.Change{Field: v.name, Value: text})
	return nil
}

// parse returns the arguments that are not flags. Asked for help, it prints
// that and returns pflag.ErrHelp.
func (f *flags) parse(c console, args []string) (operands []string, err error) {
	args, engineFlags := f.setEngineFlagsAside(args)
	if err := f.Parse(args); err != nil {
		return nil, usageError{f.explain(err)}
	}
	if err := f.takeEngineFlags(engineFlags); err != nil {
		return nil, usageError{err}
	}
	if f.Changed("help") {
		f.printHelp(c.out)
		return nil, pflag.ErrHelp
	}
	return f.Args(), nil
}

// parseFlagsOnly is parse for a command that takes no other arguments.
func (f *flags) parseFlagsOnly(c console, args []string) error {
	operands, err := f.parse(c, args)
	if err == nil && len(operands) > 0 {
		return usageErrorf("%s takes only flags, and %q is not one; see --help", f.Name(), operands[0])
	}
	return err
}

func (f *flags) explain(err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	if unknown.GetSpecifiedShortnames() != "" {
		return fmt.Errorf("%w; a flag takes two hyphens, as in --format", err)
	}
	var names []string
	f.VisitAll(func(known *pflag.Flag) { names = append(names, "--"+known.Name) })
	return suggest.Unknown("flag", "--"+unknown.GetSpecifiedName(), names)
}

func (f *flags) printHelp(w io.Writer) {
	own := flagSection{title: "Flags"}
	f.VisitAll(func(known *pflag.Flag) {
		if _, isField := known.Value.(*fieldFlag); !isField {
			own.names = append(own.names, known.Name)
		}
	})
	fmt.Fprintln(w, strings.TrimSpace(f.usage))
	for _, section := range append([]flagSection{own}, f.sections...) {
		fmt.Fprintf(w, "\n%s:\n", section.title)
		for _, name := range section.names {
			placeholder, help := pflag.UnquoteUsage(f.Lookup(name))
			fmt.Fprintln(w, "  "+strings.TrimSpace("--"+name+" "+placeholder))
			printWrapped(w, "        ", help)
		}
	}
}

func printWrapped(w io.Writer, indent, text string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && len(indent)+len(line)+len(word) >= helpWidth {
			fmt.Fprintln(w, indent+line[1:])
			line = ""
		}
		line += " " + word
	}
	if line != "" {
		fmt.Fprintln(w, indent+line[1:])
	}
}
