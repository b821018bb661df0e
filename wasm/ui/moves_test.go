package ui_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

func TestWhatAMoveKeeps(t *testing.T) {
	const offer = "open concurrency=40&tp=2&weights=fp8"
	for _, c := range []struct {
		name, link string
		steps      []string // an action and its argument
		want       string   // with an empty value for a field that must be absent
	}{
		{"a link keeps the calibration", "calibration=c&tp=2", []string{"open view=two&rate=3"}, "calibration=c&tp=&rate=3"},
		{"unless it has its own", "calibration=c", []string{"open calibration=d"}, "calibration=d"},
		{"the address is the whole truth", "calibration=c", []string{"visit tp=2"}, "calibration=&tp=2"},
		{"a tab ends a detour", "view=two&concurrency=200", []string{offer, "set view=two"}, "concurrency=200&tp=&weights="},
		{"even one from no load", "view=two", []string{offer, "set view=two"}, "concurrency="},
		{"edits on the way are kept", "view=two&concurrency=200", []string{offer, "set rate=7&input_tokens=9", "set view=two"}, "concurrency=&rate=7&input_tokens=9&tp="},
		{"a third view sees the detour", "view=two&concurrency=200", []string{offer, "set view=three"}, "concurrency=40&tp=2"},
		{"and does not end it", "view=two&concurrency=200", []string{offer, "set view=three", "set view=two"}, "concurrency=200"},
		{"a detour ends once", "view=two&tp=4", []string{offer, "set view=two", "set tp=2", "set view=one", "set view=two"}, "tp=2"},
		{"a new address ends it", "view=two&concurrency=200", []string{offer, "visit concurrency=40", "set view=two"}, "concurrency=40"},
		{"a precision stays behind", "weights=bf16&kv_cache=fp8", []string{"set model=qwen3-8b"}, "weights=&kv_cache="},
		{"and comes back", "model=qwen3-8b&weights=fp8", []string{"set model=llama-3.1-8b", "set model=Qwen/Qwen3-8B"}, "weights=fp8"},
		{"unless it was cleared", "model=qwen3-8b&weights=fp8", []string{"set weights=", "set model=llama-3.1-8b", "set model=qwen3-8b"}, "weights="},
		{"or comes with the model", "weights=bf16", []string{"set model=qwen3-8b&weights=int4"}, "weights=int4"},
		{"or is locked", "weights=fp8&controls=model", []string{"set model=qwen3-8b"}, "weights=fp8"},
		{"a link's model has no memory", "model=qwen3-8b&weights=fp8", []string{"open tp=2", "open model=qwen3-8b"}, "weights="},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := uitest.Open(t, c.link, echo("one"), echo("two"), echo("three"))
			for _, step := range c.steps {
				action, arg, _ := strings.Cut(step, " ")
				s.Send(ui.Event{Action: action, Arg: arg})
			}
			got, _ := url.ParseQuery(s.Link())
			want, _ := url.ParseQuery(c.want)
			for name := range want {
				if got.Get(name) != want.Get(name) {
					t.Errorf("%s is %q, want %q, in %s", name, got.Get(name), want.Get(name), s.Link())
				}
			}
		})
	}
}

func TestAPrecisionThatMovesIsAnnounced(t *testing.T) {
	s := uitest.Open(t, "weights=fp8", echo("one"))
	s.Send(ui.Event{Action: widget.ActionSet, Arg: "model=qwen3-8b"})
	s.Wants("Precision is on Auto")
	s.Send(ui.Event{Action: widget.ActionSet, Arg: "model=qwen3-32b"})
	s.Lacks("Precision")
}
