package estimate

import (
	"math"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/serving"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// waitCard divides the time to the first token.
func waitCard(x *calc.Explanation) g.Node {
	bar := chart.Bar{Title: "Parts of the wait for the first token"}
	colors := []chart.Color{chart.Grey, chart.Red, chart.Green, chart.Blue, chart.Pink}
	for i, name := range []string{"front_end_ms", "queue_ms", "reload_ms", "prefill_ms", "transfer_ms"} {
		m := calc.MustMetric(name)
		bar.Parts = append(bar.Parts, chart.Part{Name: m.Label, Value: m.Of(&x.Result), Text: format.Millis(m.Of(&x.Result)).String(), Color: colors[i], Help: m.Help})
	}
	hits := "Every prompt is computed in full."
	if x.CacheHitRate > 0 {
		hits = "The cache spares " + format.Percent(x.CacheHitRate) + " of prompt tokens from being computed."
	}
	return widget.Card("Before the first token", widget.Note(format.Millis(x.TTFTMs).String()), bar,
		h.P(h.Class("note"), widget.Metric("cache_hit_rate", x.CacheHitRate), g.Text(hits)))
}

// distributionCard shows how the lengths and the latencies are spread over the requests.
func distributionCard(x *calc.Explanation) g.Node {
	tokens := func(n float64) format.Quantity { return format.Quantity{Number: format.Short(math.Round(n))} }
	histogram := func(title, note string, bins []serving.Bin, color chart.Color, text func(float64) format.Quantity) g.Node {
		c := chart.Histogram{Title: title, Note: note, Color: color, Text: text}
		for _, bin := range bins {
			c.Bins = append(c.Bins, chart.Bin(bin))
		}
		return c
	}
	d, prompts := &x.Distributions, "tokens"
	if x.Scenario.Turns > 1 {
		prompts = "tokens, with history"
	}
	median := func(ms float64) string { return "median " + format.Millis(ms).String() }
	cut := ""
	if x.CutShare > 0 {
		cut = format.Percent(x.CutShare) + " are cut at the context limit"
	}
	return widget.Card("How requests differ", widget.Note(cut), widget.Box("histograms",
		histogram("Prompts", prompts, d.InputTokens, chart.Grey, tokens),
		histogram("Answers", "tokens", d.OutputTokens, chart.Grey, tokens),
		histogram("First token", median(x.TTFTP50Ms), d.TTFTMs, chart.Blue, format.Millis),
		g.If(x.TPOTMs > 0, histogram("Per token", median(x.TPOTP50Ms), d.TPOTMs, chart.Blue, format.Millis)),
		histogram("End to end", median(x.E2EP50Ms), d.E2EMs, chart.Blue, format.Millis)))
}

func percentileCard(x *calc.Explanation) g.Node {
	columns := []widget.Column{{Title: "Latency"}, {Title: "Mean", Numeric: true}}
	percentiles := []string{"p50", "p90", "p95", "p99"}
	for _, name := range percentiles {
		columns = append(columns, widget.Column{Title: name, Numeric: true, Help: name[1:] + "% take at most this long."})
	}
	var rows []widget.Row
	for _, name := range []string{"ttft", "tpot", "itl", "e2e"} {
		mean := calc.MustMetric(strings.Replace(name, "itl", "tpot", 1) + "_ms")
		if mean.Of(&x.Result) == 0 {
			continue
		}
		row := widget.Row{widget.Term(mean.Label, mean.Help), g.Text(format.Millis(mean.Of(&x.Result)).String())}
		if name == "itl" {
			row = widget.Row{widget.Term("Token gap", "Inter-token latency (ITL): each single gap between tokens, stalls behind prefills included."), nil}
		}
		for _, percentile := range percentiles {
			row = append(row, g.Text(format.Millis(calc.MustMetric(name+"_"+percentile+"_ms").Of(&x.Result)).String()))
		}
		rows = append(rows, row)
	}
	covered := "From " + format.Plural(x.Requests, "request") + " in " + format.Millis(x.DurationMs).String()
	if x.Preemptions > 0 {
		covered += ", with " + format.Plural(x.Preemptions, "preemption")
	}
	return widget.Card("Percentiles", h.P(h.Class("note"), widget.Metric("duration_ms", x.DurationMs), g.Text(covered)),
		widget.Table("Percentiles of latency", columns, rows))
}
