package estimate

import (
	"cmp"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

func memoryCard(p *ui.Page, x *calc.Explanation) g.Node {
	m := x.Memory
	part := func(name string, gib float64, color chart.Color, help string) chart.Part {
		return chart.Part{Name: name, Value: gib, Text: format.GiB(gib).String(), Color: color, Help: help}
	}
	runtime := m.RuntimeGiB + m.GraphsGiB
	spare := part("KV cache free", m.CacheGiB*(1-x.KVUsed), chart.Pale, "Room for more users or longer requests.")
	if x.Scenario.Turns > 1 && x.Scenario.PrefillReplicas == 0 {
		spare.Name, spare.Help = "KV cache for histories", "It keeps conversations between their turns, and gives way to running requests."
	}
	bar := chart.Bar{Title: "Uses of one GPU's memory", Parts: []chart.Part{
		part("Weights", m.WeightsGiB, chart.Blue, ""),
		part("KV cache in use", m.CacheGiB*x.KVUsed, chart.Orange, "By running requests, at this load's peak."),
		spare,
		part("Recurrent states", m.StatesGiB, chart.Purple, "Set aside for as many requests as may run."),
		part("Activations", m.ActivationsGiB, chart.Green, "At the peak of a full step."),
		part("Runtime", runtime, chart.Grey, "The CUDA context, graphs and communication buffers."),
		part("Not claimed", m.TotalGiB-m.WeightsGiB-m.CacheGiB-m.StatesGiB-m.ActivationsGiB-runtime, chart.Faint, "Left alone by the engine's memory share."),
	}}
	title, whose := "Memory of each GPU", "The cache"
	if x.Scenario.PrefillReplicas > 0 {
		title = "Memory of each decode GPU"
	}
	if x.Scenario.DP*x.Scenario.Replicas > 1 {
		whose = "Each cache"
	}
	room := whose + " holds " + format.Short(float64(x.KVCapacityTokens)) + " tokens, enough for " +
		format.Plural(x.KVCapacityTokens/x.Scenario.MaxModelLen, "request") + " of " + format.Plural(x.Scenario.MaxModelLen, "token") + "."
	return widget.Card(title, widget.Note(format.GiB(m.TotalGiB).String()), bar,
		h.P(h.Class("note"), widget.Metric("kv_capacity_tokens", float64(x.KVCapacityTokens)), g.Text(room+" "), longestInput(p, x)))
}

// longestInput leads to the sweep that finds where this load fills the cache. Dividing
// the cache among the users would be wrong for sliding windows and recurrent layers.
func longestInput(p *ui.Page, x *calc.Explanation) g.Node {
	const shortest, usualLimit = 256, 1 << 17
	scenario, _ := p.Scenario()
	scenario.MaxModelLen = 0
	longest := cmp.Or(x.Model.ContextTokens, usualLimit) - x.Scenario.OutputTokens
	var lengths []string
	for n := shortest; n < longest*3/4; n *= 2 {
		if n > scenario.CachedTokens {
			lengths = append(lengths, strconv.Itoa(n))
		}
	}
	values := strings.Join(append(lengths, strconv.Itoa(longest)), ",")
	return g.If(len(lengths) > 0 && scenario.Trace == nil && scenario.InputP99 == 0, widget.Link("view=sweep&"+scenario.Fragment()+"&vary=input_tokens&values="+values+"&y=ttft_ms",
		g.Text("How long can inputs be?")))
}
