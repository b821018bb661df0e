package browser_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/web/browser"
)

func TestEveryPresetOnEveryGPUGivesTheNativeAnswer(t *testing.T) {
	loads := []calc.Scenario{{Concurrency: 24}, {Rate: 0.5, Requests: 40, LengthSpread: 0.5}, {Batch: 30, LengthSpread: 0.2}}
	var calculator calc.Calculator
	var scenarios []calc.Scenario
	var want []calc.Result
	for i, preset := range model.Presets() {
		for j, id := range gpu.IDs() {
			s := loads[(i+j)%len(loads)]
			s.Model, s.GPU, s.Engine = preset.ID, id, engine.IDs()[j%len(engine.IDs())]
			result, err := calculator.Predict(s)
			if tooLarge, ok := errors.AsType[*calc.FieldError](err); ok && len(tooLarge.Fixes) > 0 {
				s, _ = s.With(tooLarge.Fixes[0]...)
				result, err = calculator.Predict(s)
			}
			if err == nil {
				scenarios, want = append(scenarios, s), append(want, result)
			}
		}
	}
	if pairs := len(model.Presets()) * len(gpu.IDs()); len(scenarios) < pairs*9/10 {
		t.Fatalf("only %d of %d pairs run", len(scenarios), pairs)
	}

	text, err := json.Marshal(scenarios)
	if err != nil {
		t.Fatal(err)
	}
	page := browser.NewPage(t)
	page.Visit(browser.ServeSite(t, hostPage("")) + "/docs/guide.html")
	got := browser.Eval[[]calc.Result](page, `import("/docs/ridgepoint/ridgepoint.js").then(({ load }) => load())
		.then((ridgepoint) => `+string(text)+`.map((scenario) => ridgepoint.predict(scenario)))`)
	if len(got) != len(want) {
		t.Fatalf("%d answers to %d scenarios", len(got), len(want))
	}
	for i, s := range scenarios {
		if diff := cmp.Diff(want[i], got[i], cmpopts.EquateApprox(1e-9, 0)); diff != "" {
			t.Errorf("%s:\n%s", s.Fragment(), diff)
		}
	}
	t.Logf("%d scenarios", len(scenarios))
}
