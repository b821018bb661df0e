package estimate

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// waitCard divides the time to the first token.
func waitCard(x *calc.Explanation) g.Node {
	bar := chart.Bar{Title: "Parts of the wait for the first token"}
	colors := []chart.Color{chart.Grey, chart.Red, chart.Green, chart.Blue, chart.Pink}
	for i, name := range []string{"front_end_ms", "queue_ms", "reload_ms", "prefill_ms", "transfer_ms"} {
		m := metric(name)
		bar.Parts = append(bar.Parts, chart.Part{Name: m.Label, Value: m.Of(&x.Result), Text: format.Millis(m.Of(&x.Result)).String(), Color: colors[i], Help: m.Help})
	}
	hits := "Every prompt is computed in full."
	if x.CacheHitRate > 0 {
		hits = "The cache spares " + format.Percent(x.CacheHitRate) + " of prompt tokens from being computed."
	}
	return widget.Card("Before the first token", widget.Note(format.Millis(x.TTFTMs).String()), bar,
		h.P(h.Class("note"), widget.Metric("cache_hit_rate", x.CacheHitRate), g.Text(hits)))
}

func percentileCard(x *calc.Explanation) g.Node {
	columns := []widget.Column{{Title: "Latency"}, {Title: "Mean", Numeric: true}}
	percentiles := []string{"p50", "p90", "p95", "p99"}
	for _, name := range percentiles {
		columns = append(columns, widget.Column{Title: name, Numeric: true, Help: name[1:] + "% take at most this long."})
	}
	var rows []widget.Row
	for _, name := range []string{"ttft", "tpot", "itl", "e2e"} {
		mean := metric(strings.Replace(name, "itl", "tpot", 1) + "_ms")
		if mean.Of(&x.Result) == 0 {
			continue
		}
		row := widget.Row{widget.Term(mean.Label, mean.Help), g.Text(format.Millis(mean.Of(&x.Result)).String())}
		if name == "itl" {
			row = widget.Row{widget.Term("Token gap", "Inter-token latency (ITL): each single gap between tokens, stalls behind prefills included."), nil}
		}
		for _, percentile := range percentiles {
			row = append(row, g.Text(format.Millis(metric(name+"_"+percentile+"_ms").Of(&x.Result)).String()))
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
