package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/launch"
)

const commandsUsage = `
Usage: ridgepoint commands [flags]

Prints the commands that start a deployment as it is predicted, and that benchmark it. It runs none of them.

  ridgepoint commands --model qwen3-32b --tp 2 --concurrency 64
  ridgepoint commands --model deepseek-r1 --gpu h200-sxm --engine sglang --dp 16 --ep 16 --format json
`

func runCommands(c console, args []string) error {
	f := newFlags("commands", commandsUsage)
	format, traced := f.format(), f.trace()
	f.scenario()
	if err := f.parseFlagsOnly(c, args); err != nil {
		return err
	}
	if *format == csvFormat {
		return usageErrorf("commands are no table; use --format table or json")
	}
	load, err := traced.loader(c, "")
	if err != nil {
		return failure(c.out, *format, err)
	}
	s, err := load.scenario(f.given)
	if err != nil {
		return failure(c.out, *format, err)
	}
	written, err := launch.Write(new(calc.Calculator), s)
	if err != nil {
		return failure(c.out, *format, err)
	}
	if *format == jsonFormat {
		return printJSON(c.out, written)
	}
	printSteps(c.out, written.Steps)
	printNotes(c.out, written.Notes)
	return nil
}

func printSteps(w io.Writer, steps []launch.Step) {
	for _, step := range steps {
		fmt.Fprintf(w, "\n%s:\n\n", step.Title)
		for line := range strings.SplitSeq(step.Text, "\n") {
			fmt.Fprintln(w, printable(line)) // An indent would break a here-document.
		}
	}
}
