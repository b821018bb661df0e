package planner

import (
	"cmp"
	"errors"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
)

// Embed implements [ui.Embedder]. An element would otherwise try only the GPU, and
// hold the layout, that the other views have left in the scenario.
func (*View) Embed(p *ui.Page) []string {
	goal, _ := read(p) // The element reports the same error.
	pairs := []string{"gpu_choices", cmp.Or(p.Get("gpu_choices"), strings.Join(gpuIDs(goal), ","))}
	scenario, _ := p.Scenario()
	for _, change := range scenario.Changes() {
		if goal.Scenario.Get(change.Field) == "" {
			pairs = append(pairs, change.Field, "")
		}
	}
	return pairs
}

// Chosen implements [ui.Chooser]: it is the offer in view.
func (v *View) Chosen(p *ui.Page) (calc.Scenario, error) {
	goal, err := read(p)
	if err == nil {
		_, err = v.check(p, goal)
	}
	if err != nil || len(v.shown.Plan.Offers) == 0 {
		return calc.Scenario{}, cmp.Or(err, errors.New(cmp.Or(v.shown.Plan.Obstacle, "the search has found no offer")))
	}
	return v.shown.chosen().Fleet, nil
}
