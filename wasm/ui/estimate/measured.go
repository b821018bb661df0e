package estimate

import (
	"path"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/uncertainty"
	"github.com/ridgepoint/ridgepoint/internal/digits"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// measuredCard lists the published runs nearest to the estimate, and the errors made on them.
func measuredCard(p *ui.Page, x *calc.Explanation) g.Node {
	const shown = 5
	evidence, pair := uncertainty.Published(), form.ValueText("engine", string(x.Scenario.Engine))+" on "+x.GPU.Name
	var rows []widget.Row
	for _, n := range evidence.Nearest(&x.Case, shown) {
		firstToken := ""
		if n.HasTTFT {
			firstToken = signedPercent(n.TTFTBias)
		}
		rows = append(rows, widget.Row{
			g.Group{g.Text(n.Model), widget.Span("muted", describeSetup(n.Setup))},
			g.Text(signedPercent(n.SpeedBias)), g.Text(firstToken), g.Text(format.Int(n.Runs)), g.Text(n.Nearness()),
			widget.ExternalLink("https://"+n.Source, g.Text(path.Base(n.Source))),
		})
	}
	columns := []widget.Column{
		{Title: "Set-up"},
		{Title: "Per token", Numeric: true, Help: "The median error in the time per token or, where that was not published, end to end."},
		{Title: "First token", Numeric: true, Help: "The median error in the time to the first token."},
		{Title: "Runs", Numeric: true},
		{Title: "Likeness", Help: "By the GPU's figures, the model's shape, the engine, the layout and the load."},
		{Title: "Source"},
	}
	hint, unmeasured := x.LikeCases, g.Node(nil)
	if !evidence.HasRuns(&x.GPU, x.Scenario.Engine) {
		hint = pair + " was never measured"
		unmeasured = widget.Notice(widget.Info, "No published run has "+pair+". The range is wider for that, and rests on these.")
	}
	return widget.Box("measured", widget.Disclosure("Nearest measured runs", hint, false, unmeasured,
		widget.Table("Errors on the nearest measured runs", columns, rows),
		widget.Note("Each error was made with that deployment left out of the fit. Below zero, the real runs were slower than predicted."),
		g.If(x.Case.Conversations, widget.Note("None of them has conversations, so the range is widened by an assumed error.")),
		widget.Link(p.Link("view", "accuracy"), g.Text("See all errors, or calibrate to your own runs"))))
}

func signedPercent(percent float64) string {
	return strings.Replace(digits.SignedPercent(percent), "-", "−", 1)
}

func describeSetup(s *uncertainty.Setup) string {
	gpus := format.Exact(s.FewestGPUs)
	if s.MostGPUs > s.FewestGPUs {
		gpus += " to " + format.Exact(s.MostGPUs)
	}
	words := []string{gpus + " × " + form.ValueText("gpu", s.GPU), form.ValueText("engine", string(s.Engine)), form.ValueText("weights", string(s.Weights))}
	for i, has := range [...]bool{s.DataParallel, s.Pipelined, s.Disaggregated, s.Speculative} {
		if has {
			words = append(words, [...]string{"DP attention", "pipeline", "separate prefill", "speculation"}[i])
		}
	}
	return strings.Join(words, ", ")
}
