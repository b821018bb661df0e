package accuracy

import (
	"cmp"
	"errors"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const (
	field      = "calibration" // of the scenario
	storageKey = "calibration"

	actionApply  = "calibration-apply"
	actionExport = "calibration-export"
	actionForget = "calibration-forget"
)

// Start implements [ui.Starter]. The link decides what applies; the kept copy is
// only offered, for when the reader has followed a link without it.
func (v *View) Start(p *ui.Page) {
	v.kept, _ = p.Load(storageKey) // Blocked storage has kept nothing.
}

func (v *View) apply(p *ui.Page, calibration string) {
	p.Set(field, calibration)
	v.keep(p, calibration)
}

func (v *View) keep(p *ui.Page, calibration string) {
	v.kept = calibration
	_ = p.Store(storageKey, calibration) // The link holds it too.
}

// scope words what a calibration is for: "vLLM on the H100 SXM".
func scope(c calc.Calibration) string {
	chip := "the " + form.ValueText("gpu", c.GPU)
	if c.GPU == gpu.CustomID {
		chip = "a custom GPU"
	}
	return form.ValueText("engine", string(c.Engine)) + " on " + chip
}

// effect says what a calibration does, and whether it does so to the scenario.
func effect(p *ui.Page, c calc.Calibration) (tone widget.Tone, text string, buttons g.Group) {
	text = "Estimates for " + scope(c) + " are calibrated to " + format.Plural(c.Runs, "measured run") + "."
	s, _ := p.Scenario()
	mismatch := p.Calculator().Mismatch(c, s)
	switch chip := cmp.Or(c.Datasheet, c.GPU); {
	case mismatch == nil:
		return widget.Info, text, nil
	case errors.Is(mismatch, calc.ErrImportAbsent):
		buttons = g.Group{widget.Link(p.Link("view", "kernels"), h.Class("button quiet"), g.Text("Import them"))}
	case !errors.Is(mismatch, calc.ErrImportAdded) && chip != gpu.CustomID:
		buttons = g.Group{widget.QuietButton("Switch to those", widget.Set("gpu", chip, "engine", string(c.Engine)))}
	}
	return widget.Warning, "Your calibration for " + scope(c) + " is not applied: " + mismatch.Error() + ".", buttons
}

// rangeNote says what a calibration does to the likely range.
func rangeNote(c calc.Calibration) string {
	scale := cmp.Or(c.Ranges.E2E, c.Ranges.TPOT, c.Ranges.TTFT)
	if scale == 0 {
		return ""
	}
	return "For the models that ran, the likely range becomes " + strconv.FormatFloat(scale, 'f', 2, 64) + " times as wide."
}

// Banner implements [ui.Announcer].
func (*View) Banner(p *ui.Page) g.Node {
	c, err := calc.ParseCalibration(p.Get(field))
	if err != nil {
		return nil // There is none, or the form says what is wrong with it.
	}
	tone, text, buttons := effect(p, c)
	return widget.Notice(tone, text, buttons, widget.Link(p.Link("view", viewName), h.Class("button quiet"), g.Text("Details")), removeButton())
}

func removeButton() g.Node { return widget.QuietButton("Remove calibration", widget.Set(field, "")) }

func exportButton(c calc.Calibration) g.Node {
	return widget.Button("Export", widget.Do(actionExport, c.String()))
}

// applied shows the calibration of the link, or else offers the one that was kept.
func (v *View) applied(p *ui.Page) g.Node {
	text := p.Get(field)
	if text == "" {
		kept, err := calc.ParseCalibration(v.kept)
		return g.Iff(err == nil, func() g.Node {
			return widget.Notice(widget.Info, "This browser has kept your last calibration, for "+scope(kept)+". It does not apply now.",
				widget.QuietButton("Apply it again", widget.Do(actionApply, v.kept)), widget.QuietButton("Forget it", widget.Do(actionForget, "")))
		})
	}
	c, err := calc.ParseCalibration(text)
	if err != nil {
		return widget.Notice(widget.Failure, ui.Sentence("the link's calibration cannot be used: "+err.Error()), removeButton())
	}
	tone, words, buttons := effect(p, c)
	var factors g.Group
	for _, factor := range c.Factors() {
		factors = append(factors, h.Li(widget.Term(factor.Label, causes[factor.Label].what), h.B(g.Text(times(*factor.Value)))))
	}
	return widget.Card("Your calibration",
		widget.Box("row", removeButton(), exportButton(c), widget.Button("Copy link", widget.Copy(p.Site()+"#"+p.Link("view", ""))),
			widget.Link(p.Link("view", ""), h.Class("button primary"), g.Text("See the estimate"))),
		widget.Notice(tone, words, buttons...),
		h.Ul(h.Class("factors"), h.Aria("label", "Factors on each kind of time"), factors),
		widget.Note(rangeNote(c)),
		g.If(c.Import != "", widget.Note("It rests on your imported kernel timings, which a link does not carry. Without them it is not applied.")))
}

func times(factor float64) string { return "×" + strconv.FormatFloat(factor, 'f', 2, 64) }
