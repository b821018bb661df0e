package ui

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// This file says what becomes of the reader's other inputs when they edit one,
// follow a link or change the view.

// lasting lists what is the reader's or the embedding page's, and no part of a
// question. The table of prices lasts too, row by row.
var lasting = []string{"calibration", controlsParam, themeParam}

// precisionFields belong to the model that they were chosen for. Another
// checkpoint has precisions of its own, and may not fit in these.
var precisionFields = []string{"weights", "kv_cache"}

// memory holds text that a later choice may displace: the loads and custom
// objects by their fields, and precisions by field and model.
type memory map[string]string

// A detour is a link that one view had to its own scenario in another, such as
// an offer's. It ends when the reader goes back by the tab.
type detour struct {
	from          string            // the view
	before, after map[string]string // the values on each side of the link
}

// edited is [state.with] for changes that the reader makes.
func (s *state) edited(changes url.Values) (*state, error) {
	from := s
	if s.detour != nil && changes.Has(viewParam) && cmp.Or(changes.Get(viewParam), s.home) == s.detour.from {
		from = s.returned()
	}
	next, err := from.with(changes)
	if next.values["model"] != from.values["model"] {
		for _, name := range precisionFields {
			if !changes.Has(name) && s.offers(name) {
				next.values[name] = s.memory[next.precisionKey(name)]
			}
		}
	}
	return next, err
}

// followed is [state.opened] for a link inside the app.
func (s *state) followed(link string) (*state, error) {
	next, err := s.opened(link)
	for _, name := range lasting {
		next.values[name] = cmp.Or(next.values[name], s.values[name])
	}
	prices := s.prices()
	maps.Copy(prices, next.prices())
	next.setPrices(prices)
	switch view := next.view().Name; {
	case view != s.view().Name && !sameTexts(s.values, next.values, fieldNames...):
		next.detour = &detour{s.view().Name, s.values, next.values}
	case s.detour != nil && view != s.detour.from:
		next.detour = s.detour
	}
	return next, err
}

// returned ends the detour. It restores each field that the reader has left as
// the link set it. The kinds of load exclude one another, so they go together.
func (s *state) returned() *state {
	next, d := s.clone(), s.detour
	next.detour = nil
	for _, name := range fieldNames {
		together := []string{name}
		switch {
		case slices.Contains(calc.LoadFields(), name):
			together = calc.LoadFields()
		case slices.Contains(precisionFields, name):
			together = append(together, "model")
		}
		if sameTexts(s.values, d.after, together...) {
			next.values[name] = d.before[name]
		}
	}
	next.setPrices(s.prices())
	return next
}

func sameTexts(a, b map[string]string, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return a[name] != b[name] })
}

// withoutEmbedding is the state as the full calculator should show it.
func (s *state) withoutEmbedding() *state {
	next, _ := s.with(url.Values{controlsParam: {""}, themeParam: {""}})
	return next
}

// remember notes what a later state may displace.
func (s *state) remember() {
	for i := range fields {
		f := &fields[i]
		text := s.values[f.Name]
		if (text != "" && slices.Contains(calc.LoadFields(), f.Name)) || (f.Kind == calc.Object && strings.HasPrefix(text, "{")) {
			s.memory[f.Name] = text
		}
	}
	for _, name := range precisionFields {
		if key, text := s.precisionKey(name), s.values[name]; text != "" {
			s.memory[key] = text
		} else {
			delete(s.memory, key)
		}
	}
}

// precisionKey is the same for every way to write a preset's id.
func (s *state) precisionKey(name string) string {
	text := s.values["model"]
	if !strings.HasPrefix(text, "{") {
		if m, err := model.Preset(text); err == nil {
			text = m.Name
		}
	}
	return name + " " + text
}

// precisionNews tells of precisions that next has changed with its model, if it has.
func (s *state) precisionNews(next *state, changes url.Values) string {
	moved := slices.ContainsFunc(precisionFields, func(name string) bool { return !changes.Has(name) && s.values[name] != next.values[name] })
	switch {
	case !moved || !changes.Has("model"):
		return ""
	case next.values["weights"]+next.values["kv_cache"] == "":
		return "Precision is on Auto for this model. Your choice stays with the last one."
	}
	return "Precision is as you last had it for this model."
}
