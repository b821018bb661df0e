// Ridgepoint predicts the latency, throughput and memory of LLM inference.
//
// Run it with --help for its commands; docs/cli.md is the manual.
package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// A command is one row of the help, and one file of this package.
type command struct {
	name, summary string
	run           func(c console, args []string) error
}

var commands = []command{
	{"predict", "latency, throughput and memory of a deployment", runPredict},
	{"sweep", "the same over the values of a field, for several set-ups", runSweep},
	{"plan", "the cheapest set-ups that meet latency targets", runPlan},
	{"commands", "the commands that start and benchmark a deployment", runCommands},
	{"describe", "a scenario from your launch commands, logs, metrics and files", runDescribe},
	{"calibrate", "fit the overheads to your own benchmark runs", runCalibrate},
	{"embed", "a calculator for your own page, with its answer inside", runEmbed},
	{"model", "parameters and cache size of a preset or a config.json", runModel},
	{"kernel", "time and MFU of one kernel", runKernel},
	{"bench", "check or repair kernel benchmark files", runBench},
}

// A console is a command's three streams.
type console struct {
	in       io.Reader
	out, err io.Writer
}

// The exit statuses.
const (
	exitOK     = 0
	exitFailed = 1 // some input has no answer
	exitUsage  = 2 // the command line itself is wrong
)

// A usageError is a fault in the command line.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() { os.Exit(run(console{os.Stdin, os.Stdout, os.Stderr}, os.Args[1:])) }

func run(c console, args []string) int {
	c.out = bufio.NewWriter(c.out)
	err := dispatch(c, args)
	if errors.Is(err, pflag.ErrHelp) {
		err = nil
	}
	if err = cmp.Or(flush(c.out), err); err == nil {
		return exitOK
	}
	fmt.Fprintln(c.err, "ridgepoint:", err)
	if errors.As(err, new(usageError)) {
		return exitUsage
	}
	return exitFailed
}

// flush sends what a console's output holds back, and reports any write that has failed.
func flush(out io.Writer) error {
	if buffered, ok := out.(*bufio.Writer); ok {
		return buffered.Flush()
	}
	return nil
}

func dispatch(c console, args []string) error {
	if len(args) == 0 {
		printCommands(c.err)
		return usageErrorf("name a command")
	}
	if slices.Contains([]string{"help", "--help", "-help", "-h"}, args[0]) {
		if len(args) == 1 {
			printCommands(c.out)
			return nil
		}
		args = append(slices.Clone(args[1:]), "--help")
	}
	var names []string
	for _, cmd := range commands {
		if cmd.name == args[0] {
			return cmd.run(c, args[1:])
		}
		names = append(names, cmd.name)
	}
	return usageError{suggest.Unknown("command", args[0], names)}
}

func printCommands(w io.Writer) {
	fmt.Fprint(w, "Ridgepoint predicts LLM inference latency before you rent a GPU.\n\nUsage: ridgepoint COMMAND [flags]\n\n")
	for _, cmd := range commands {
		fmt.Fprintf(w, "  %-10s %s\n", cmd.name, cmd.summary)
	}
	fmt.Fprint(w, "\nRun `ridgepoint COMMAND --help` for a command's flags.\n")
}
