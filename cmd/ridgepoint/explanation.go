package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/roofline"
)

// printExplanation prints a lone answer for people.
func printExplanation(w io.Writer, x *calc.Explanation) {
	s := &x.Scenario
	fmt.Fprintf(w, "%s in %s on %s × %s with %s\n", printable(x.Model.Name), s.Weights, grouped(x.GPUs), printable(x.GPU.Name), s.Engine)
	for _, line := range []string{layoutOf(s), trafficOf(s)} {
		printWrapped(w, "", line)
	}
	for _, t := range []*table{latencyTable(&x.Result), figureTable(x)} {
		fmt.Fprintln(w)
		t.print(w)
	}
	fmt.Fprintln(w)
	printWrapped(w, "", firstTokenParts(&x.Result))
	printWrapped(w, "", busyParts(x))
	if x.TPOTMs > 0 {
		printBottleneck(w, "Decode", x.DecodeBottleneck)
	}
	printBottleneck(w, "Prefill", x.PrefillBottleneck)
	printNotes(w, slices.Concat(x.Warnings, x.Notes))
}

// layoutOf words the pools and any speculation. It is empty for one plain replica.
func layoutOf(s *calc.Scenario) string {
	var parts []string
	switch {
	case s.PrefillReplicas > 0:
		parts = []string{"prefill on " + poolOf(s.PrefillPool()), "decode on " + poolOf(*s)}
	case s.Replicas > 1 || s.DP > 1 || s.PP > 1:
		parts = []string{poolOf(*s)}
	}
	if s.Speculation != "" {
		parts = append(parts, fmt.Sprintf("%s speculation of %d tokens", s.Speculation, s.DraftTokens))
	}
	return strings.Join(parts, "; ")
}

func poolOf(s calc.Scenario) string {
	words := []string{fmt.Sprintf("%s × TP %d", grouped(max(s.Replicas, 1)), max(s.TP, 1))}
	for _, name := range []string{"dp", "pp", "ep"} {
		if degree := s.Get(name); degree != "" && degree != "1" {
			words = append(words, strings.ToUpper(name)+" "+degree)
		}
	}
	return strings.Join(words, ", ")
}

func trafficOf(s *calc.Scenario) string {
	if s.Trace != nil {
		return fmt.Sprintf("a trace of %s requests, at %g times its speed", grouped(len(s.Trace.Requests)), cmp.Or(s.TraceSpeed, 1))
	}
	var parts []string
	for _, load := range calc.LoadFields() {
		if value := s.Get(load); value != "" {
			parts = append(parts, load+" "+value)
		}
	}
	tail := func(p99 int) string {
		if p99 == 0 {
			return ""
		}
		return " (p99 " + grouped(p99) + ")"
	}
	parts = append(parts, grouped(s.InputTokens)+" tokens in"+tail(s.InputP99), grouped(s.OutputTokens)+" out"+tail(s.OutputP99))
	if s.Turns > 1 {
		parts = append(parts, grouped(s.Turns)+" turns")
	}
	if s.ThinkS > 0 {
		parts = append(parts, fmt.Sprintf("pauses of %g s", s.ThinkS))
	}
	return strings.Join(parts, ", ")
}

func latencyTable(r *calc.Result) *table {
	percentiles := []string{"p50", "p90", "p95", "p99"}
	t := newTable(slices.Concat([]string{"ms", "mean"}, percentiles, []string{"the mean is likely"})...)
	for _, name := range []string{"ttft", "tpot", "e2e"} {
		mean := calc.MustMetric(name + "_ms")
		if mean.Of(r) == 0 {
			continue
		}
		cells := []string{mean.Label, figure(mean.Of(r))}
		for _, percentile := range percentiles {
			cells = append(cells, figure(calc.MustMetric(name+"_"+percentile+"_ms").Of(r)))
		}
		low, high := mean.Range(r)
		t.add(append(cells, figure(low)+" to "+figure(high))...)
	}
	return t
}

// figureTable holds the other figures that are not zero.
func figureTable(x *calc.Explanation) *table {
	t := newTable()
	for _, name := range []string{
		"output_tps", "user_tps", "request_rate", "max_rate", "first_request_ms", "accepted_tokens", "cache_hit_rate", "cut_share",
		"weights_gib", "kv_cache_gib", "kv_capacity_tokens", "usd_per_hour", "usd_per_million_tokens",
	} {
		metric := calc.MustMetric(name)
		switch value := metric.Of(&x.Result); {
		case value == 0:
		case metric.Unit == "":
			t.add(metric.Label, figure(100*value), "%")
		case metric.Unit == "$" && x.PriceAssumed:
			t.add(metric.Label, figure(value), "$, at an assumed price")
		default:
			t.add(metric.Label, figure(value), metric.Unit)
		}
	}
	if x.Scenario.Batch > 0 {
		t.add("The batch ends after", figure(x.DurationMs/1000), "s")
	}
	return t
}

func firstTokenParts(r *calc.Result) string {
	var parts []string
	for _, name := range []string{"front_end_ms", "queue_ms", "reload_ms", "prefill_ms", "transfer_ms"} {
		if metric := calc.MustMetric(name); metric.Of(r) > 0 {
			parts = append(parts, strings.ToLower(metric.Label)+" "+figure(metric.Of(r)))
		}
	}
	return "The first token, in ms: " + strings.Join(parts, ", ") + "."
}

// busyParts says how much of each part of the deployment is in use, and marks the bottleneck.
func busyParts(x *calc.Explanation) string {
	var parts []string
	add := func(part calc.Part, label string, share float64) {
		text := fmt.Sprintf("%s %.0f%%", label, 100*share)
		if part == x.Bottleneck {
			text += " (the bottleneck)"
		}
		parts = append(parts, text)
	}
	add(calc.FrontEndPart, "front end", x.FrontEndBusy)
	if x.Scenario.PrefillReplicas == 0 {
		add(calc.DecodePart, "GPUs", x.Busy)
	} else {
		add(calc.PrefillPart, "prefill", x.PrefillBusy)
		add(calc.LinkPart, "link", x.LinkBusy)
		add(calc.DecodePart, "decode", x.Busy)
	}
	return "In use: " + strings.Join(parts, ", ") + "."
}

func printBottleneck(w io.Writer, phase string, b roofline.Bottleneck) {
	fmt.Fprintf(w, "%s is %s-bound for %.0f%% of a step.\n", phase, b.Bound, 100*b.Share)
}
