package main

import (
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/calibrate/study"
	"github.com/ridgepoint/ridgepoint/core/uncertainty"
)

// printServingReport writes the cross-validated errors as Markdown.
func printServingReport(w io.Writer, v study.Validation) error {
	outcomes := v[study.ByDeployment]
	gains, err := study.Gains(outcomes)
	if err != nil {
		return err
	}
	scores := v.Scores()
	headlines := slices.IndexFunc(scores, func(s calibrate.Score) bool { return s.By == "feature" })
	printHeadlines(w, scores[:headlines])
	printGroups(w, scores[headlines:])
	printTailsAndSpeedups(w, append(v.Tails(), v.Speedups()))
	printRanges(w, study.Ranges(outcomes))
	printSuspects(w, study.Setups(outcomes))
	printGains(w, gains)
	return nil
}

// printHead starts a section with a table, whose columns from the given one on hold numbers.
func printHead(w io.Writer, title, note string, firstNumber int, columns ...string) {
	fmt.Fprintf(w, "### %s\n\n%s\n\n| %s |\n|%s%s\n", title, note, strings.Join(columns, " | "),
		strings.Repeat(" --- |", firstNumber), strings.Repeat(" --: |", len(columns)-firstNumber))
}

var figureTitles = []string{"First token", "Per token", "End to end", "Throughput"}

// printByFigure writes a row for each group of scores, with a cell for each figure.
func printByFigure(w io.Writer, scores []calibrate.Score, cell func(calibrate.Score) string) {
	for len(scores) > 0 {
		first := scores[0]
		fmt.Fprintf(w, "| %s | %s |", first.By, first.Group)
		for _, figure := range calibrate.FigureNames() {
			if len(scores) > 0 && scores[0].Group == first.Group && scores[0].Figure == figure {
				fmt.Fprint(w, " ", cell(scores[0]))
				if figure != "output_tps" {
					fmt.Fprintf(w, "; %.0f", scores[0].Covered)
				}
				scores = scores[1:]
			}
			fmt.Fprint(w, " |")
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w)
}

func printHeadlines(w io.Writer, scores []calibrate.Score) {
	printHead(w, "Overall", "Each cell has the **median** error, the mean and the 90th percentile in per cent, the number of runs, and the per cent inside the 80% range.",
		2, append([]string{"By", "Runs"}, figureTitles...)...)
	printByFigure(w, scores, func(s calibrate.Score) string {
		return fmt.Sprintf("**%.1f**, %.1f, %.0f (%d)", s.Median, s.Mean, s.P90, s.Cases)
	})
}

func printGroups(w io.Writer, scores []calibrate.Score) {
	printHead(w, "By group", "Each deployment is left out. A cell has the **median** error, the mean and the bias in per cent, the number of runs, and the per cent inside the 80% range.",
		2, append([]string{"By", "Group"}, figureTitles...)...)
	printByFigure(w, scores, func(s calibrate.Score) string {
		return fmt.Sprintf("**%.1f**, %.0f, %+.0f (%d)", s.Median, s.Mean, s.Bias, s.Cases)
	})
}

func printTailsAndSpeedups(w io.Writer, scores []calibrate.Score) {
	printHead(w, "Tails and speculation", "The 99th percentiles of the `tail` runs, and the ratio of throughput with speculation to that without, where acceptance was measured.",
		1, "Figure", "Runs", "Median error", "Bias")
	for _, s := range scores {
		fmt.Fprintf(w, "| `%s` | %d | %.1f%% | %+.1f%% |\n", s.Figure, s.Cases, s.Median, s.Bias)
	}
	fmt.Fprintln(w)
}

func printRanges(w io.Writer, causes uncertainty.Causes) {
	printHead(w, "The causes of a range", "How far each alone takes the range below and above a prediction, as logarithms of ratios.",
		1, append([]string{"Cause"}, figureTitles[:uncertainty.Latencies]...)...)
	for _, cause := range causes {
		fmt.Fprintf(w, "| %s%s |", cause.Meaning, map[bool]string{true: " (assumed)"}[cause.Assumed])
		for latency := range uncertainty.Latencies {
			below, above := cause.Reaches(latency)
			fmt.Fprintf(w, " %.2f, %.2f |", *below, *above)
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w)
}

func printSuspects(w io.Writer, setups []uncertainty.Setup) {
	const suspect = 1.5
	printHead(w, "Suspect runs", "Set-ups whose median speed is 1.5 times the prediction or under two thirds of it. They stay in every figure above. Below zero, the prediction is too fast.",
		5, "Source", "Model", "GPU", "Engine", "Weights", "Runs", "Bias")
	for _, s := range setups {
		if math.Abs(math.Log1p(s.SpeedBias/100)) >= math.Log(suspect) {
			fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %d | %+.0f%% |\n", path.Base(s.Source), s.Model, s.GPU, s.Engine, s.Weights, s.Runs, s.SpeedBias)
		}
	}
	fmt.Fprintln(w)
}

func printGains(w io.Writer, gains []study.Gain) {
	count := func(holds func(study.Gain) bool) int {
		return len(slices.DeleteFunc(slices.Clone(gains), func(g study.Gain) bool { return !holds(g) }))
	}
	const large = 10
	printHead(w, "After calibrating on three runs", "Judged by the median error on a deployment's other runs, end to end where that was measured.", 1, "Deployments", "Count")
	fmt.Fprintf(w, "| With six runs or more | %d |\n", len(gains))
	fmt.Fprintf(w, "| Helped, or within half a point | %d |\n", count(study.Gain.Harmless))
	fmt.Fprintf(w, "| Refused as a bad fit | %d |\n", count(func(g study.Gain) bool { return g.Refused }))
	fmt.Fprintf(w, "| Over %d%% before | %d |\n", large, count(func(g study.Gain) bool { return g.Before > large }))
	fmt.Fprintf(w, "| Of those, halved | %d |\n", count(func(g study.Gain) bool { return g.Before > large && g.After <= g.Before/2 }))
}
