package estimate

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const rangeHelp = "Four measurements of five should fall in this range, judged by the errors on like deployments."

// headline lists the main figures. Without a result they keep their places, so
// that nothing moves while a mistake is being typed.
func headline(x *calc.Explanation) []widget.Figure {
	ttft, tpot, e2e := figure("ttft_ms", "TTFT"), figure("tpot_ms", "TPOT"), figure("e2e_ms", "")
	throughput, memory, cost := figure("output_tps", ""), figure("kv_used", ""), figure("usd_per_million_tokens", "")
	memory.Label, memory.Help = "Memory", "The most of the KV cache that this load fills. The cache gets what the weights leave."
	cost.Label = "Cost"
	if x != nil {
		r := &x.Result
		fillLatency(&ttft, r, detail("ttft_p99_ms", r, "p99 "+format.Millis(r.TTFTP99Ms).String()))
		fillLatency(&e2e, r, detail("e2e_p99_ms", r, "p99 "+format.Millis(r.E2EP99Ms).String()))
		if r.TPOTMs > 0 {
			fillLatency(&tpot, r, detail("user_tps", r, format.Number(r.UserTPS)+" tok/s a user"))
		}
		fill(&throughput, r, format.Quantity{Number: format.Number(r.OutputTPS), Unit: "tok/s"},
			detail("request_rate", r, format.Number(r.RequestRate)+" requests/s"), capacity(r))
		fill(&memory, r, format.Quantity{Number: format.Percent(r.KVUsed), Unit: "of cache"},
			detail("weights_gib", r, "weights "+format.GiB(r.WeightsGiB).String()),
			detail("kv_cache_gib", r, "cache "+format.GiB(r.KVCacheGiB).String()))
		memory.Badge = widget.Badge(widget.Good, "fits")
		if r.KVFull {
			memory.Badge = widget.Badge(widget.Warning, "full")
		} else if r.HistoriesEvicted {
			memory.Badge = widget.Badge(widget.Warning, "evicts")
		}
		cost.Details[0] = g.Text("Enter a price")
		if r.USDPerHour > 0 {
			fill(&cost, r, format.Quantity{Number: format.Dollars(r.USDPerMillionTokens), Unit: "/M"},
				g.Text("output tokens"), detail("usd_per_hour", r, format.Dollars(r.USDPerHour)+"/h, "+format.Plural(r.GPUs, "GPU")))
			cost.Badge = g.If(r.PriceAssumed, h.Span(widget.Tip("The price of a GPU is ours. Enter your own under Hardware."), widget.Badge(widget.Neutral, "assumed")))
		}
	}
	figures := []widget.Figure{ttft, tpot, e2e, throughput, memory, cost}
	for i := range figures {
		if figures[i].Text.Number == format.Missing {
			figures[i].Metric = ""
		}
	}
	return figures
}

func figure(name, acronym string) widget.Figure {
	m, blank := calc.MustMetric(name), g.Text("\u00a0")
	return widget.Figure{
		Label: m.Label, Acronym: acronym, Help: m.Help, Metric: name,
		Text: format.Quantity{Number: format.Missing}, Details: []g.Node{blank, blank},
	}
}

func fill(f *widget.Figure, r *calc.Result, text format.Quantity, details ...g.Node) {
	f.Value, f.Text, f.Details = calc.MustMetric(f.Metric).Of(r), text, details
}

func fillLatency(f *widget.Figure, r *calc.Result, second g.Node) {
	m := calc.MustMetric(f.Metric)
	low, high := m.Range(r)
	likely := h.Span(widget.Tip(rangeHelp), g.Text("likely "+format.Range(format.Millis(low), format.Millis(high))))
	fill(f, r, format.Millis(m.Of(r)), likely, second)
}

func detail(name string, r *calc.Result, text string) g.Node {
	m := calc.MustMetric(name)
	return h.Span(widget.Metric(name, m.Of(r)), widget.Tip(m.Help), g.Text(text))
}

func capacity(r *calc.Result) g.Node {
	if r.MaxRate > 0 {
		return detail("max_rate", r, "of at most "+format.Number(r.MaxRate))
	}
	return detail("gpu_tps", r, format.Number(r.GPUTPS)+" tok/s a GPU")
}
