package ui

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/names"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// The parameters of the app itself.
const (
	viewParam     = "view"
	controlsParam = "controls"
	themeParam    = "theme"
)

var (
	themes     = []string{"light", "dark", "auto"}
	fields     = calc.Fields()
	fieldNames = namesOf(fields)
)

func namesOf(fields []calc.Field) (names []string) {
	for i := range fields {
		names = append(names, fields[i].Name)
	}
	return names
}

// state holds text as it was typed, valid or not, so that no input is lost.
type state struct {
	views  []Info
	home   string            // the view that a link need not name
	values map[string]string // by name, or by view and name for a view's parameter
	detour *detour
	memory memory // shared by every state of one app

	trace    *Trace
	traceOff bool // the reader has chosen its summary
}

func (s *state) view() Info {
	name := cmp.Or(s.values[viewParam], s.home)
	return s.views[slices.IndexFunc(s.views, func(v Info) bool { return v.Name == name })]
}

// keyOf is where values holds a name, as the given view means it.
func keyOf(view Info, name string) string {
	if slices.Contains(view.Params, name) {
		return view.Name + " " + name
	}
	return name
}

// linkNames lists what a link to a view may hold, in the order that it is written.
func linkNames(view Info) []string {
	return slices.Concat([]string{viewParam}, fieldNames, view.Params, []string{controlsParam, themeParam})
}

// entries yields each name of the view that has a text, with that text, in a link's order.
func (s *state) entries(yield func(name, text string) bool) {
	view := s.view()
	for _, name := range linkNames(view) {
		if text := s.values[keyOf(view, name)]; text != "" && !yield(name, text) {
			return
		}
	}
}

// readable leaves alone the punctuation that a fragment may hold as it is.
var readable = strings.NewReplacer("%2C", ",", "%2F", "/", "%3A", ":")

// link writes the state as a URL fragment, without its "#".
func (s *state) link() string {
	var pairs []string
	for name, text := range s.entries {
		if name != viewParam || text != s.home {
			pairs = append(pairs, name+"="+readable.Replace(url.QueryEscape(text)))
		}
	}
	return strings.Join(pairs, "&")
}

func (s *state) clone() *state {
	next := *s
	next.values = maps.Clone(s.values)
	return &next
}

// with returns a copy of the state after changes, less any that are in error,
// and changes nothing else. For what the reader does, see [state.edited].
func (s *state) with(changes url.Values) (*state, error) {
	next := s.clone()
	var err error
	if changes.Has(viewParam) {
		err = next.set(viewParam, changes.Get(viewParam))
	}
	if slices.ContainsFunc(calc.LoadFields(), func(name string) bool { return changes.Get(name) != "" }) {
		for _, name := range calc.LoadFields() {
			delete(next.values, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		err = cmp.Or(err, next.set(name, changes.Get(name)))
	}
	// A link names its model and GPU, so that it outlives a change of default.
	for i := range fields {
		if f := &fields[i]; f.Kind == calc.Object {
			next.values[f.Name] = cmp.Or(next.values[f.Name], f.Default)
		}
	}
	next.reprice(s, changes)
	next.foldSpeed(changes)
	return next, err
}

func (s *state) set(name, text string) error {
	name = names.Canonical(name)
	if known := linkNames(s.view()); !slices.Contains(known, name) {
		return suggest.Unknown("field", name, known)
	}
	if err := s.check(name, text); err != nil {
		return err
	}
	s.values[keyOf(s.view(), name)] = text
	return nil
}

// check validates the app's own parameters. Fields are checked when they are read.
func (s *state) check(name, text string) error {
	var choices []string
	switch name {
	case viewParam:
		for _, view := range s.views {
			choices = append(choices, view.Name)
		}
	case themeParam:
		choices = themes
	case controlsParam:
		for _, control := range splitControls(text) {
			if _, err := calc.LookupField(control); err != nil {
				return fmt.Errorf("controls: %w", err)
			}
		}
	}
	if text != "" && choices != nil && !slices.Contains(choices, text) {
		return suggest.Unknown(name, text, choices)
	}
	return nil
}

func splitControls(text string) []string {
	list := strings.Fields(strings.ReplaceAll(text, ",", " "))
	for i, name := range list {
		list[i] = names.Canonical(name)
	}
	return slices.DeleteFunc(list, func(name string) bool { return name == "none" })
}

// offers reports whether an embedding page, if there is one, lets the reader change a field.
func (s *state) offers(name string) bool {
	controls := s.values[controlsParam]
	return controls == "" || slices.Contains(splitControls(controls), name)
}

// opened returns the state that a link describes. Other views keep their parameters.
func (s *state) opened(link string) (*state, error) {
	changes, err := parseLink(link)
	blank, _ := s.with(url.Values{viewParam: {""}})
	blank, _ = blank.with(url.Values{viewParam: {changes.Get(viewParam)}})
	blank.detour = nil
	view := blank.view()
	for _, name := range linkNames(view) {
		delete(blank.values, keyOf(view, name))
	}
	next, invalid := blank.with(changes)
	return next, cmp.Or(err, invalid)
}

var errDamagedLink = errors.New("the link is damaged or cut short")

// parseLink returns what it can read, beside any error.
func parseLink(link string) (url.Values, error) {
	values, err := url.ParseQuery(link)
	last := link[strings.LastIndex(link, "&")+1:]
	if err != nil || (last != "" && !strings.Contains(last, "=")) {
		delete(values, last)
		return values, errDamagedLink
	}
	return values, nil
}

func pairValues(pairs []string) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		values.Set(pair[0], pair[1])
	}
	return values
}

// scenario reads the fields. Beside an error it returns those that are valid.
func (s *state) scenario() (scenario calc.Scenario, err error) {
	for _, name := range fieldNames {
		if text := s.values[name]; text != "" {
			if name == pricesField {
				text = readablePrices(text)
			}
			err = cmp.Or(err, scenario.Set(name, text))
		}
	}
	if s.replaysTrace() {
		scenario.Trace = s.trace.Trace
	}
	return scenario, err
}
