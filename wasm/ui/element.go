package ui

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/names"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// This file is about an app in someone else's page: what that page's author has
// set, what its reader may change, and what its scripts are told.

const actionReset = "reset"

// authoredState returns the state of a fresh element with these attributes.
func (s *state) authoredState(attributes string) (*state, error) {
	written, _ := url.ParseQuery(attributes) // The element wrote it.
	changes := url.Values{}
	for name := range written {
		changes.Set(names.Canonical(name), written.Get(name))
	}
	blank := &state{views: s.views, home: s.home, values: map[string]string{}, memory: s.memory}
	chosen, _ := blank.with(url.Values{viewParam: {changes.Get(viewParam)}}) // The whole is checked below.
	known := linkNames(chosen.view())
	for name := range changes {
		switch {
		case !slices.Contains(known, name) && !suggest.Misspelt(name, known):
			delete(changes, name) // It is the page's own, or another view's.
		case changes.Get(name) == "":
			changes.Set(name, bareValue(name))
		}
	}
	// A plan's gpu, which a link shares with other views, is here the one to plan for.
	if gpu := changes.Get("gpu"); slices.Contains(known, "gpu_choices") && !changes.Has("gpu_choices") && !strings.HasPrefix(strings.TrimSpace(gpu), "{") {
		changes.Set("gpu_choices", gpu)
	}
	return blank.with(changes)
}

// bareValue is what an attribute without a value stands for.
func bareValue(name string) string {
	if name == controlsParam {
		return "none"
	}
	for _, field := range slices.Concat(fields, plan.GoalOptions(), plan.SweepOptions()) {
		if field.Name == name && field.Kind == calc.Switch {
			return "true"
		}
	}
	return ""
}

// reauthor follows a change of attributes. It keeps those of the reader's edits
// that the page has neither changed nor locked since.
func (a *App) reauthor(attributes string) {
	before := a.authored
	after, err := a.state.authoredState(attributes)
	edits, view := url.Values{}, after.view()
	for _, name := range linkNames(view) {
		key := keyOf(view, name)
		together := []string{key}
		if slices.Contains(calc.LoadFields(), name) {
			together = calc.LoadFields()
		}
		if a.state.values[key] != before.values[key] && sameTexts(before.values, after.values, together...) && after.allows(name) {
			edits.Set(name, a.state.values[key])
		}
	}
	next, _ := after.with(edits) // They were in a state before.
	a.authored, a.shown = after, nil
	a.adopt(next, err)
}

// allows reports whether the reader may change a field or a parameter.
func (s *state) allows(name string) bool {
	if name == pricesField {
		name = priceField
	}
	return !slices.Contains(fieldNames, name) || s.offers(name)
}

// unlocked returns the changes that the reader may make, and whether the rest would have changed nothing.
func (s *state) unlocked(changes url.Values) (allowed url.Values, whole bool) {
	allowed, whole = url.Values{}, true
	for name, texts := range changes {
		if s.allows(name) {
			allowed[name] = texts
		} else if changes.Get(name) != s.values[name] {
			whole = false
		}
	}
	return allowed, whole
}

// A canvas is what a frame is rendered on. It implements [widget.Guard].
type canvas struct {
	strings.Builder
	state *state
}

func (c *canvas) Allows(action widget.Action) bool {
	if action.Name != widget.ActionSet || c.state.values[controlsParam] == "" {
		return true
	}
	changes, _ := url.ParseQuery(action.Arg) // A button wrote it.
	_, whole := c.state.unlocked(changes)
	return whole
}

// Reset is the action that goes back to what an embedding page has set. Edited
// reports whether that would change anything.
func (p *Page) Reset() (action widget.Action, edited bool) {
	a := p.app
	return widget.Do(actionReset, ""), a.authored != nil && a.state.link() != a.authored.link()
}

// outcome is the result for an embedding page, unless it has heard it already.
func (a *App) outcome() string {
	if !a.options.Embedded {
		return ""
	}
	subject := a.state.link() + fmt.Sprint(a.linkError)
	if a.told == subject {
		return ""
	}
	var result calc.Result
	scenario, p := a.scenario, a.page()
	x, err := a.explain()
	// A view that varies the scenario may well answer where the scenario itself cannot run.
	switch chooser, chooses := p.view.(Chooser); {
	case err == nil:
		result = x.Result
	case a.replaying(), chooses && (a.stale || a.working()):
		return ""
	case chooses:
		if scenario, err = chooser.Chosen(p); err == nil {
			result, err = a.calculator.Predict(scenario)
		}
	}
	a.told = subject
	var outcome any = map[string]any{"scenario": scenario, "result": result}
	if err = cmp.Or(a.linkError, err); err != nil {
		outcome = FailureOf(err)
	}
	text, _ := json.Marshal(outcome) // Results are finite.
	return string(text)
}
