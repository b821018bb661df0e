package ui_test

import (
	"net/url"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
	"github.com/ridgepoint/ridgepoint/wasm/ui/views"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

func element(t *testing.T, attributes string) *uitest.Screen {
	t.Helper()
	return uitest.Start(t, new(uitest.Host), ui.Options{Attributes: attributes, Embedded: true}, views.All()...)
}

func TestNewAttributesKeepTheReadersOtherEdits(t *testing.T) {
	for attributes, want := range map[string]string{
		"concurrency=4&tp=2":             "concurrency=9&input-tokens=99&tp=2",
		"concurrency=4&input-tokens=7":   "concurrency=9&input-tokens=7",
		"rate=2":                         "rate=2&input-tokens=99",
		"concurrency=4&controls=gpu":     "concurrency=4&controls=gpu",
		"concurrency=4&offline&v-if=yes": "concurrency=9&input-tokens=99&offline=true",
	} {
		s := element(t, "concurrency=4")
		s.Type("concurrency", "9")
		s.Type("input_tokens", "99")
		s.Send(ui.Event{Action: ui.ActionAttributes, Arg: attributes})
		if fresh := element(t, want); s.Link() != fresh.Link() {
			t.Errorf("%s gives %s, want %s", attributes, s.Link(), fresh.Link())
		}
	}
}

func TestNoEventChangesALockedField(t *testing.T) {
	s := element(t, "tp=2&controls=concurrency")
	before := s.Link()
	s.Send(ui.Event{Action: widget.ActionSet, Arg: "tp=4"})
	s.Send(ui.Event{Action: ui.ActionInput, Name: "gpu", Value: "b200"})
	if s.Link() != before {
		t.Errorf("it went from %s to %s", before, s.Link())
	}
}

func TestEveryFieldCanBeAControl(t *testing.T) {
	for _, field := range calc.Fields() {
		s := element(t, url.Values{"controls": {field.Name}}.Encode())
		if s.Lacks("internal error", "unknown"); s.Metric("tpot_ms") == 0 {
			t.Errorf("with a control for %s there is no answer", field.Name)
		}
	}
}
