package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/names"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui/summary"
)

const planUsage = `
Usage: ridgepoint plan [flags]

Finds the cheapest set-ups that meet latency targets. It chooses the GPU, the layout, the step
budget, the replicas and whether prefill runs apart, except what you set. --concurrency, --rate or
--batch is the total load; without one, it finds the lowest cost a token.

  ridgepoint plan --model llama-3.3-70b --concurrency 200 --max-tpot-ms 40
  ridgepoint plan --model qwen3-32b --gpu h100-sxm --max-gpus 8 --max-ttft-ms 500 --max-tpot-ms 30
  ridgepoint plan --batch 1000000 --deadline-hours 8 --weights-choices bf16,fp8 --format json
  ridgepoint plan --rate 50 --daily-load office --api-input-usd 0.2 --api-output-usd 0.6 --format markdown
`

// tableOffers is how many offers a table shows, unless there are more kinds of GPU. JSON and CSV have them all.
const tableOffers = 10

const markdownFormat format = "markdown"

// planFormat is a --format that may also be Markdown.
type planFormat struct{ format }

func (f *planFormat) Set(text string) error {
	return f.choose(text, tableFormat, jsonFormat, csvFormat, markdownFormat)
}

func runPlan(c console, args []string) error {
	f := newFlags("plan", planUsage)
	chosen := planFormat{tableFormat}
	f.Var(&chosen, "format", "Print as `table|json|csv|markdown`. JSON has one offer a line, and Markdown is a summary to sign.")
	site := f.String("site", "http://127.0.0.1:8080/", "The `ADDRESS` of the calculator, for the links of a Markdown summary.")
	measured, traced := f.bench(), f.trace()
	f.options("Goal", plan.GoalOptions())
	f.scenario()
	if err := f.parseFlagsOnly(c, args); err != nil {
		return err
	}
	var w summary.Words
	load, err := traced.loader(c, "")
	if err == nil {
		w.Goal.Scenario, err = load.request(f.given, w.Goal.Set)
	}
	if err == nil {
		w.Calculator, err = measured.calculator(c)
	}
	if err == nil {
		w.Plan, err = w.Goal.Run(w.Calculator)
	}
	switch p := w.Plan; {
	case err != nil:
		return failure(c.out, chosen.format, err)
	case len(p.Offers) == 0 && chosen.format == jsonFormat:
		return errors.Join(noPlan(w), printJSON(c.out, map[string]any{"error": p.Obstacle, "closest": p.Closest, "remedies": append([]plan.Remedy{}, p.Remedies...)}))
	case len(p.Offers) == 0:
		return noPlan(w)
	case chosen.format == jsonFormat:
		return p.WriteJSON(c.out)
	case chosen.format == csvFormat:
		return p.WriteCSV(c.out)
	case chosen.format == markdownFormat:
		_, err = io.WriteString(c.out, w.Summary(p.Offers[0], *site, w.Link()).Markdown())
		return err
	}
	printOffers(c.out, w)
	printFirstOffer(c.out, w)
	return nil
}

// noPlan words the obstacle, and each remedy as flags.
func noPlan(w summary.Words) error {
	lines := []string{printable(w.Plan.Obstacle)}
	for _, remedy := range w.Plan.Remedies {
		var flags []string
		given := slices.Concat(w.Goal.Changes(), w.Goal.Scenario.Changes())
		for _, change := range remedy.Changes {
			if change.Value != "" {
				flags = append(flags, "--"+names.Hyphenated(change.Field)+" "+change.Value)
			} else if slices.ContainsFunc(given, func(c calc.Change) bool { return c.Field == change.Field }) {
				flags = append(flags, "no --"+names.Hyphenated(change.Field))
			}
		}
		lines = append(lines, printable(fmt.Sprintf("  %s (%s): %s.", remedy.Label, strings.Join(flags, " "), w.Remedy(remedy))))
	}
	return errors.New(strings.Join(lines, "\n"))
}

func printOffers(out io.Writer, w summary.Words) {
	p := w.Plan
	for _, target := range p.Targets {
		origin := map[bool]string{true: " (assumed; set --" + names.Hyphenated(target.Option) + ")"}[target.Assumed]
		fmt.Fprintf(out, "Target: %s is at most %s%s.\n", target.Label(), target.Text(), origin)
	}
	ttft, tpot := p.Latencies()
	costs := []string{"$/hour", "$/month", "$/M tok"}
	if p.Ranking == plan.ByJob {
		costs = []string{"$/hour", "$ in all", "hours"}
	}
	t := newTable(slices.Concat([]string{"", "gpus", "gpu", "replicas", "each"}, costs, []string{"output_tps", ttft.Name, tpot.Name, "headroom"})...)
	t.cellRunes = maxReplicaRunes
	offers := p.Shortlist(tableOffers)
	for _, o := range offers {
		replicas, figures := grouped(o.Replicas), []string{dollars(o.USDPerHour), dollars(o.USDPerMonth), dollars(o.USDPerMillionTokens)}
		if o.PrefillReplicas > 0 {
			replicas = grouped(o.PrefillReplicas) + " + " + replicas
		}
		if p.Ranking == plan.ByJob {
			figures[1], figures[2] = dollars(o.TotalUSD), figure(o.FinishHours)
		}
		name := plan.Describe(w.Calculator, o.Scenario, "gpu")
		if mark := w.Calibration(o); mark != "" {
			name += ", " + mark
		}
		t.addNoted(slices.Concat(
			[]string{grouped(slices.Index(p.Offers, o) + 1), grouped(o.GPUs), name, replicas, o.Replica(w.Calculator)}, figures,
			[]string{figure(o.OutputTPS), figure(ttft.Of(&o.Result)), figure(tpot.Of(&o.Result)), fmt.Sprintf("%3.0f%%", 100*o.Headroom)},
		), footnotes(o))
	}
	fmt.Fprintln(out)
	t.print(out)
	if more := len(p.Offers) - len(offers); more > 0 {
		fmt.Fprintf(out, "--format json or csv lists %d more.\n", more)
	}
	printNotes(out, p.Notes)
}

// maxReplicaRunes leaves room for the layouts of two pools.
const maxReplicaRunes = 100

func footnotes(o *plan.Offer) (notes []string) {
	if o.Result.PriceAssumed {
		notes = append(notes, "Its price is assumed; give yours with --prices.")
	}
	if !o.Safe {
		notes = append(notes, "It misses a target at the slow end of the prediction's range; --cautious leaves that room.")
	}
	return append(notes, o.Result.Warnings...)
}

func dollars(usd float64) string {
	if usd == 0 {
		return "-"
	}
	return figure(usd)
}

func printFirstOffer(out io.Writer, w summary.Words) {
	o := w.Plan.Offers[0]
	fmt.Fprintf(out, "\nThe first offer is %s.\n\n", printable(o.Setup(w.Calculator)))
	for _, cost := range w.Costs(o) {
		fmt.Fprintf(out, "  %s: %s.\n", cost.Label, cost.Text)
	}
	fmt.Fprintln(out, "  "+printable(w.Price(o)))
	printSteps(out, o.Steps)
	printNotes(out, slices.Concat(o.Result.Notes, o.Notes))
}
