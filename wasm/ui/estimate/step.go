package estimate

import (
	"cmp"
	"math"
	"slices"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/internal/stable"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// A part of a step has one colour in the bar, the roofline and the table.
var partColors = map[roofline.Part]chart.Color{
	roofline.MatrixPart: chart.Blue, roofline.ExpertPart: chart.Purple, roofline.AttentionPart: chart.Orange,
	roofline.NetworkPart: chart.Pink, roofline.SmallPart: chart.Green, roofline.OutputPart: chart.Sky, roofline.HostPart: chart.Grey,
	roofline.DispatchPart: chart.Red, roofline.WaitPart: chart.Pale, roofline.DraftPart: chart.Olive,
}

// shownStep is the step that the reader chose, or else the one that the verdict names.
func shownStep(p *ui.Page, x *calc.Explanation) (string, *roofline.Breakdown) {
	chosen := p.Get(stepParam)
	if len(x.Decode.Kernels) == 0 || chosen == "prefill" || (chosen != "decode" && prefillLeads(x)) {
		return "prefill", &x.Prefill
	}
	return "decode", &x.Decode
}

func stepCard(p *ui.Page, x *calc.Explanation) g.Node {
	name, step := shownStep(p, x)
	bar := chart.Bar{Title: "Parts of a " + name + " step"}
	for _, part := range step.Parts {
		bar.Parts = append(bar.Parts, chart.Part{Name: part.Part.Label(), Value: part.Ms, Text: format.Millis(part.Ms).String(), Color: partColors[part.Part]})
	}
	choices := []widget.Choice{{Value: "decode", Label: "Decode"}, {Value: "prefill", Label: "Prefill"}}
	chooser := widget.Segmented("Kind of step", name, choices, func(name string) widget.Action { return widget.Set(stepParam, name) })
	return widget.Card("Where a step goes", g.If(len(x.Decode.Kernels) > 0, chooser), bar, widget.Note(describeStep(step)+stepScope(x, name)))
}

// stepScope says what a step yields and whose it is, where that is not plain.
func stepScope(x *calc.Explanation, name string) (text string) {
	s := x.Scenario
	if name == "prefill" && s.PrefillReplicas > 0 {
		s = s.PrefillPool()
	} else if x.AcceptedTokens > 0 {
		text = " It checks " + format.Plural(s.DraftTokens, "draft token") + " for each, and yields " + format.Number(x.AcceptedTokens) + "."
	}
	if s.DP > 1 {
		text += " That is the busiest of " + format.Int(s.DP) + " ranks, which step together."
	}
	return text
}

func describeStep(b *roofline.Breakdown) string {
	count := func(mean float64, noun string) string { return format.Plural(int(math.Round(mean)), noun) }
	text := "A typical step takes " + format.Millis(b.TotalMs).String()
	if s := b.Step; s.PrefillTokens == 0 {
		return text + " for " + count(s.Decodes, "sequence") + " of about " + count(s.ContextTokens, "token") + "."
	}
	text += ", and reads " + count(b.Step.PrefillTokens, "prompt token")
	if b.Step.Decodes >= 0.5 {
		text += " beside " + count(b.Step.Decodes, "decoding sequence")
	}
	return text + "."
}

var kernelColumns = []widget.Column{
	{Title: "Kernel"},
	{Title: "Share", Numeric: true, Help: "All its calls, as a share of the step."},
	{Title: "Each call", Numeric: true},
	{Title: "Calls", Numeric: true},
	{Title: "MFU", Numeric: true, Help: "Model FLOPs utilisation: arithmetic done, as a share of the GPU's peak at this precision."},
	{Title: "GB/s", Numeric: true, Help: "The bandwidth that the kernel reaches."},
	{Title: "Bound", Help: "What limits it: compute, memory bandwidth, the cost of a launch, or the network."},
	{Title: "Shape", Help: "One GPU's share. For a matrix product: rows × inputs × outputs."},
	{Title: "Origin", Help: "Measured: from rows that you imported. Fitted: to public measurements of this GPU. " +
		"Datasheet: efficiencies borrowed from a like GPU. Roofline: no measurements of this kernel."},
}

func kernelCard(p *ui.Page, x *calc.Explanation) g.Node {
	name, step := shownStep(p, x)
	kernels := slices.Clone(step.Kernels)
	stable.Sort(kernels, func(a, b roofline.Kernel) int { return cmp.Compare(b.TotalMs, a.TotalMs) })
	var rows []widget.Row
	for _, k := range kernels {
		used, tone := format.Missing, widget.Warning
		if k.FLOPs > 0 {
			used = format.Percent(k.MFU)
		}
		if k.Origin == mfu.Measured || k.Origin == mfu.Fitted {
			tone = widget.Good
		}
		rows = append(rows, slices.Concat(
			widget.Row{g.Group{partColors[k.Part].Swatch(), g.Text(k.Name)}},
			widget.Cells(format.Percent(k.TotalMs/step.TotalMs), format.Micros(k.TimeUs).String(), format.Int(k.Calls), used,
				format.Number(k.BandwidthGBps), string(k.Bound)),
			widget.Row{widget.Span("muted", k.Shape), widget.Badge(tone, string(k.Origin))}))
	}
	return widget.Card("Kernels of a "+name+" step", nil, widget.Table("Kernels", kernelColumns, rows))
}
