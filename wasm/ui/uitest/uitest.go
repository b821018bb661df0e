// Package uitest runs a [ui.App] on a fake host and uses it as a reader would.
package uitest

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/ridgepoint/ridgepoint/wasm/ui"
)

// Site is where the app believes that it is served.
const Site = "https://example.test/ridgepoint/"

// Host is a browser in memory. The zero value is ready.
type Host struct {
	Storage   map[string]string
	Refusal   error                  // if set, storage and the clipboard fail with it
	Responses map[string]ui.Response // by URL; any other cannot be reached

	Downloads map[string][]byte
	Clipboard string
	Opened    []string

	files   [][]byte
	pending []func()
}

// Load implements [ui.Host].
func (h *Host) Load(key string) (string, error) { return h.Storage[key], h.Refusal }

// Store implements [ui.Host].
func (h *Host) Store(key, value string) error {
	if h.Refusal == nil {
		if h.Storage[key] = value; value == "" {
			delete(h.Storage, key)
		}
	}
	return h.Refusal
}

// Download implements [ui.Host].
func (h *Host) Download(name, _ string, data []byte) { h.Downloads[name] = data }

// Open implements [ui.Host].
func (h *Host) Open(url string) { h.Opened = append(h.Opened, url) }

// Copy implements [ui.Host].
func (h *Host) Copy(text string, done func(error)) {
	if h.Refusal == nil {
		h.Clipboard = text
	}
	h.pending = append(h.pending, func() { done(h.Refusal) })
}

// Fetch implements [ui.Host].
func (h *Host) Fetch(url string, _ int, done func(ui.Response, error)) {
	var err error
	response, ok := h.Responses[url]
	if !ok {
		err = errors.New("no network")
	}
	h.pending = append(h.pending, func() { done(response, err) })
}

// Read implements [ui.Host].
func (h *Host) Read(files []ui.File, done func([][]byte, error)) {
	var contents [][]byte
	for _, file := range files {
		contents = append(contents, h.files[file.Index])
	}
	h.pending = append(h.pending, func() { done(contents, nil) })
}

// A Screen is an app under test. Each action waits for all the work that it starts.
type Screen struct {
	*Host
	App   *ui.App
	Frame ui.Frame // the answer to the latest event

	tb   testing.TB
	root *html.Node
}

// Open starts the full page on a link.
func Open(tb testing.TB, link string, views ...ui.View) *Screen {
	tb.Helper()
	return Start(tb, new(Host), ui.Options{Link: link}, views...)
}

// Start is Open with a given host, such as that of an earlier visit, and options.
func Start(tb testing.TB, host *Host, options ui.Options, views ...ui.View) *Screen {
	tb.Helper()
	if host.Storage == nil {
		host.Storage = map[string]string{}
	}
	host.Downloads, options.Site = map[string][]byte{}, cmp.Or(options.Site, Site)
	s := &Screen{Host: host, App: ui.New(host, options, views...), tb: tb}
	tb.Cleanup(s.App.Close)
	s.Send(ui.Event{Action: ui.ActionTick})
	return s
}

// Send gives the app an event.
func (s *Screen) Send(e ui.Event) {
	s.Frame = s.App.Handle(e)
	text := s.App.HTML()
	for len(s.pending) > 0 {
		answer := s.pending[0]
		s.pending = s.pending[1:]
		answer()
		text = s.App.HTML()
	}
	s.root, _ = html.Parse(strings.NewReader(text)) // Any text parses.
}

// Link is the app's present link.
func (s *Screen) Link() string { return s.App.Handle(ui.Event{Action: ui.ActionTick}).Link }

// Type replaces the text of the named input, or chooses a value in a list.
func (s *Screen) Type(name, text string) {
	s.tb.Helper()
	s.input(name, ui.Event{Value: text})
}

// Press sends a key to the named input.
func (s *Screen) Press(name, key string) {
	s.tb.Helper()
	s.input(name, ui.Event{Key: key, Value: s.Value(name)})
}

func (s *Screen) input(name string, e ui.Event) {
	s.tb.Helper()
	input := s.find("input "+name, having("name", name))
	e.Action, e.Arg, e.Name = attribute(input, "data-action"), attribute(input, "data-arg"), name
	if e.Action == "" {
		e.Action = ui.ActionInput
	}
	s.Send(e)
}

// Click uses the first button, link or mark whose text or read-out starts with label.
func (s *Screen) Click(label string) {
	s.tb.Helper()
	target := s.find("button "+label, func(n *html.Node) bool {
		active := attribute(n, "data-action") != "" || attribute(n, "data-link") != ""
		return active && (strings.HasPrefix(text(n), label) || strings.HasPrefix(attribute(n, "data-tip"), label))
	})
	if link := attribute(target, "data-link"); link != "" {
		s.Send(ui.Event{Action: ui.ActionOpen, Arg: link})
		return
	}
	s.Send(ui.Event{Action: attribute(target, "data-action"), Arg: attribute(target, "data-arg")})
}

// Drop gives files, by path, to the drop zone with that action.
func (s *Screen) Drop(action string, files map[string]string) {
	s.tb.Helper()
	s.find("drop zone "+action, having("data-drop", action))
	e := ui.Event{Action: action}
	s.files = nil
	for i, path := range slices.Sorted(maps.Keys(files)) {
		s.files = append(s.files, []byte(files[path]))
		e.Files = append(e.Files, ui.File{Path: path, Size: int64(len(files[path])), Index: i})
	}
	s.Send(e)
}

// Value is what the named input or list shows.
func (s *Screen) Value(name string) string {
	s.tb.Helper()
	input := s.find("input "+name, having("name", name))
	for option := range input.Descendants() {
		if having("selected", "")(option) {
			input = option
		}
	}
	return attribute(input, "value")
}

// Shows reports whether the named input is not hidden. It may be in a closed section.
func (s *Screen) Shows(name string) bool {
	s.tb.Helper()
	for n := range s.find("input "+name, having("name", name)).Ancestors() {
		if having("hidden", "")(n) {
			return false
		}
	}
	return true
}

// Metric is the exact value of the first figure of that name.
func (s *Screen) Metric(name string) float64 {
	s.tb.Helper()
	value, err := strconv.ParseFloat(attribute(s.find("figure "+name, having("data-metric", name)), "data-value"), 64)
	if err != nil {
		s.tb.Fatal(err)
	}
	return value
}

// Text is all the text on the screen, with single plain spaces.
func (s *Screen) Text() string { return text(s.root) }

// Wants fails the test unless the screen has each of the texts.
func (s *Screen) Wants(texts ...string) {
	s.tb.Helper()
	for _, want := range texts {
		if !strings.Contains(s.Text(), want) {
			s.tb.Errorf("the screen lacks %q:\n%s", want, s.Text())
		}
	}
}

// Lacks fails the test if the screen has any of the texts.
func (s *Screen) Lacks(texts ...string) {
	s.tb.Helper()
	for _, unwanted := range texts {
		if strings.Contains(s.Text(), unwanted) {
			s.tb.Errorf("the screen has %q:\n%s", unwanted, s.Text())
		}
	}
}

func (s *Screen) find(what string, match func(*html.Node) bool) *html.Node {
	s.tb.Helper()
	for n := range s.root.Descendants() {
		if match(n) {
			return n
		}
	}
	s.tb.Fatalf("the screen has no %s:\n%s", what, s.Text())
	return nil
}

func having(name, value string) func(*html.Node) bool {
	return func(n *html.Node) bool { return slices.Contains(n.Attr, html.Attribute{Key: name, Val: value}) }
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func text(n *html.Node) string {
	var words []string
	for child := range n.Descendants() {
		if child.Type == html.TextNode {
			words = append(words, strings.Fields(child.Data)...)
		}
	}
	return strings.Join(words, " ")
}
