package ui_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	g "maragu.dev/gomponents"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
	"github.com/ridgepoint/ridgepoint/wasm/ui/views"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// stub is a view made of functions.
type stub struct {
	info   ui.Info
	render func(*ui.Page) g.Node
	handle func(*ui.Page, ui.Event)
}

func (s *stub) Info() ui.Info                 { return s.info }
func (s *stub) Render(p *ui.Page) g.Node      { return s.render(p) }
func (s *stub) Handle(p *ui.Page, e ui.Event) { s.handle(p, e) }

// echo is a view with an input for one parameter, size, and one field, tp.
func echo(name string) *stub {
	return &stub{info: ui.Info{Name: name, Title: name, Params: []string{"size"}}, render: func(p *ui.Page) g.Node {
		return g.Map([]string{"size", "tp"}, func(name string) g.Node { return widget.Input{Name: name, Value: p.Get(name)}.Text() })
	}}
}

const defaults = "model=llama-3.1-8b&gpu=h100-sxm"

func input(name, text string) ui.Event {
	return ui.Event{Action: ui.ActionInput, Name: name, Value: text}
}

func TestLinks(t *testing.T) {
	for _, c := range []struct{ link, want, message string }{
		{"", defaults + "&workload=chat&concurrency=128", ""},
		{"rate=2.5&model=Qwen/Qwen3-8B", "model=Qwen/Qwen3-8B&gpu=h100-sxm&rate=2.5", ""},
		{"size=1,2:3&view=two&Input-Tokens=9", "view=two&" + defaults + "&input_tokens=9&size=1,2:3", ""},
		{"tp=a%26b", defaults + "&tp=a%26b", ""},
		{"tp=2&concurency=8", defaults + "&tp=2", `did you mean "concurrency"?`},
		{"tp=2&concurr", defaults + "&tp=2", "cut short"},
		{"tp=2&model=%7B%2", defaults + "&tp=2", "cut short"},
		{"view=three&tp=2", defaults + "&tp=2", `Unknown view "three"`},
		{"theme=pink", defaults, `Unknown theme "pink"`},
		{"controls=gpu+users", defaults, `unknown field "users"`},
	} {
		s := uitest.Open(t, c.link, echo("one"), echo("two"))
		if got := s.Link(); got != c.want {
			t.Errorf("%q became %q, want %q", c.link, got, c.want)
		}
		if s.Wants(c.message); c.message == "" {
			s.Lacks("Dismiss")
		}
	}
}

func FuzzLink(f *testing.F) {
	f.Add("view=card&controls=gpu+tp&tp=2")
	f.Add(`model={"model_type":"llama"}&gpu={"a":`)
	f.Add("concurrency=4&rate=1&%zz")
	f.Fuzz(func(t *testing.T, link string) {
		first := uitest.Open(t, link, views.All()...)
		first.Lacks("internal error")
		if again := uitest.Open(t, first.Link(), views.All()...); again.Link() != first.Link() {
			t.Errorf("%q reopens as %q", first.Link(), again.Link())
		}
	})
}

func TestViewsShareFieldsAndKeepTheirOwnParameters(t *testing.T) {
	s := uitest.Open(t, "size=1&tp=2", echo("one"), echo("two"))
	s.Click("two")
	if s.Value("size") != "" || s.Value("tp") != "2" {
		t.Errorf("the second view opened on %s", s.Link())
	}
	s.Click("one")
	if s.Value("size") != "1" {
		t.Errorf("the first view came back as %s", s.Link())
	}
}

func TestHistoryHasOneStepForEachEditOrClick(t *testing.T) {
	app := uitest.Open(t, "tp=1", echo("one")).App
	for i, c := range []struct {
		event ui.Event
		push  bool
	}{
		{input("tp", "2"), true},
		{ui.Event{Action: ui.ActionInput, Name: "tp", Value: "24", Continues: true}, false},
		{input("tp", "6"), true},
		{input("tp", "6"), false},
		{ui.Event{Action: ui.ActionInput, Name: "tp", Value: "64", Continues: true}, true},
		{input("size", "3"), true},
		{ui.Event{Action: widget.ActionSet, Arg: "tp=4"}, true},
		{ui.Event{Action: widget.ActionSet, Arg: "tp=8"}, true},
		{ui.Event{Action: ui.ActionVisit, Arg: "tp=4"}, false},
		{input("size", "5"), true},
	} {
		if got := app.Handle(c.event).Push; got != c.push {
			t.Errorf("event %d: Push = %v", i, got)
		}
	}
}

func TestRegionsAreSentOnlyWhenTheyChange(t *testing.T) {
	renders := 0
	view := echo("one")
	view.render = func(p *ui.Page) g.Node {
		return g.Group{
			p.Memo("fixed", p.Get("size"), func() g.Node { return g.Text("always") }),
			p.Memo("now", p.Get("size"), func() g.Node { return g.Text("now " + p.Get("size")) }),
			p.Memo("memo", p.Get("tp"), func() g.Node { renders++; return g.Text("memo " + p.Get("tp")) }),
			p.Later("later", func() g.Node { return g.Text("later " + p.Get("size")) }),
		}
	}
	app := uitest.Open(t, "size=1", view).App
	renders = 0
	sent := func(frame ui.Frame) (names string) {
		for _, name := range []string{"always", "now 2", "memo ", "later 2"} {
			if strings.Contains(frame.HTML, ">"+name) {
				names += name + ";"
			}
		}
		return names + strconv.FormatBool(frame.More)
	}
	if got := sent(app.Handle(input("size", "2"))); got != "now 2;true" {
		t.Errorf("the keystroke's frame has %s", got)
	}
	if got := sent(app.Handle(ui.Event{Action: ui.ActionTick})); got != "later 2;false" || renders != 0 {
		t.Errorf("the next frame has %s, after %d renders of the memo", got, renders)
	}
	if got := sent(app.Handle(input("tp", "2"))); got != "memo ;true" {
		t.Errorf("a new key's frame has %s", got)
	}
}

func TestWorkShowsProgressAndStopsWhenItsKeyChanges(t *testing.T) {
	var stopped []string
	view := echo("one")
	view.render = func(p *ui.Page) g.Node {
		key := p.Get("size")
		job := ui.Work(p, "count", key, func(text *string, yield func(float64) bool) {
			for *text = "partial " + key; key == "endless"; {
				if !yield(0.5) {
					stopped = append(stopped, key)
					return
				}
			}
			*text = "whole " + key
		})
		if !job.Done && job.Previous != nil {
			return g.Textf("%s, %g, after %s", job.Value, job.Progress, *job.Previous)
		}
		return g.Text(job.Value)
	}
	s := uitest.Open(t, "size=1", view, echo("two"))
	for _, leave := range []ui.Event{input("size", "1"), {Action: widget.ActionSet, Arg: "view=two"}} {
		stopped = nil
		frame := s.App.Handle(input("size", "endless"))
		for !strings.Contains(frame.HTML, "partial endless, 0.5, after whole 1") {
			if !frame.More {
				t.Fatal("endless work ended")
			}
			frame = s.App.Handle(ui.Event{Action: ui.ActionTick})
		}
		if s.Send(leave); len(stopped) != 1 {
			t.Errorf("after %v the work was stopped %d times", leave, len(stopped))
		}
	}
}

func TestWorkOfAHandlerOutlivesItsView(t *testing.T) {
	view := echo("one")
	view.handle = func(p *ui.Page, _ ui.Event) {
		p.Go("import", func(yield func(float64) bool) {
			if yield(0.5) {
				p.SetCalculator(new(calc.Calculator))
				p.Notify(widget.Good, "Imported.")
			}
		})
	}
	s := uitest.Open(t, "", view, echo("two"))
	s.App.Handle(ui.Event{Action: "import"})
	s.Click("two")
	s.Wants("Imported.")
}

func TestAPanicShowsAnErrorAndKeepsTheInputs(t *testing.T) {
	for name, fault := range map[string]func(*ui.Page) g.Node{
		"view":   func(*ui.Page) g.Node { panic("oops") },
		"region": func(p *ui.Page) g.Node { return p.Later("r", func() g.Node { panic("oops") }) },
		"work": func(p *ui.Page) g.Node {
			ui.Work(p, "w", 0, func(*int, func(float64) bool) { panic("oops") })
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			view := echo("one")
			inputs := view.render
			view.render = func(p *ui.Page) g.Node {
				return g.Group{inputs(p), g.Iff(p.Get("size") == "13", func() g.Node { return fault(p) })}
			}
			s := uitest.Open(t, "tp=4", view)
			s.Type("size", "13")
			s.Wants("internal error", "oops")
			s.Send(input("size", "14"))
			if s.Value("size") != "14" || s.Value("tp") != "4" {
				t.Errorf("the page came back as %s", s.Link())
			}
		})
	}
}

func TestReadRefusesTooMuchAtOnce(t *testing.T) {
	view := echo("one")
	view.handle = func(p *ui.Page, e ui.Event) {
		p.Read(e.Files, 1<<20, func(_ [][]byte, err error) { p.Notify(widget.Failure, err.Error()) })
	}
	s := uitest.Open(t, "", view)
	s.Send(ui.Event{Action: "drop", Files: []ui.File{{Size: 1 << 20}, {Size: 1 << 19}}})
	s.Wants("1.50 MiB is more than the limit of 1.00 MiB")
	s.Send(ui.Event{Action: "drop", Files: make([]ui.File, ui.MaxFiles+1)})
	s.Wants("limit of 5,000 files")
}

func TestShareCopiesTheLinkOrShowsIt(t *testing.T) {
	s := uitest.Open(t, "tp=2", views.All()...)
	want := uitest.Site + "#" + defaults + "&tp=2"
	if s.Click("Share"); s.Clipboard != want {
		t.Errorf("copied %q, want %q", s.Clipboard, want)
	}
	s.Wants("Link copied")
	s.Refusal = errors.New("denied")
	s.Click("Share")
	s.Wants("copy it yourself", want)
}

func TestEmbedDialogQuotesWhatIsOnScreen(t *testing.T) {
	s := uitest.Open(t, `input_tokens=99&engine_version="><b>`, views.All()...)
	s.Click("Embed")
	s.Wants(`<script type="module" src="`+uitest.Site+`ridgepoint.js"></script>`,
		`<ridgepoint-calculator model="llama-3.1-8b" gpu="h100-sxm" input-tokens="99" engine-version="&#34;&gt;&lt;b&gt;">`,
		`<iframe src="`+uitest.Site+`index.html#view=card&amp;model=`)
	s.Click("Whole Estimate view")
	s.Wants(`<ridgepoint-calculator view="estimate" model=`)
}

func TestEmbedDialogKeepsAPlansGPUs(t *testing.T) {
	s := uitest.Open(t, "view=plan&concurrency=1", views.All()...)
	s.Click("Embed")
	s.Wants(`gpu-choices="h100-sxm,`)
}

func TestEmbedDialogSaysWhenOthersCannotReachTheSite(t *testing.T) {
	s := uitest.Start(t, new(uitest.Host), ui.Options{Site: "http://127.0.0.1:8080/"}, views.All()...)
	s.Click("Embed")
	s.Wants("Only this computer can open http://127.0.0.1:8080/")
}

func TestAnEmbeddedAppKeepsToItself(t *testing.T) {
	var loaded string
	var stored error
	card := echo("card")
	card.info.Bare = true
	card.handle = func(p *ui.Page, _ ui.Event) {
		loaded, _ = p.Load("key")
		stored = p.Store("key", "new")
		p.Open("view=one&tp=8")
	}
	host := &uitest.Host{Storage: map[string]string{"key": "old"}}
	s := uitest.Start(t, host, ui.Options{Embedded: true}, echo("one"), card)
	s.Send(ui.Event{Action: "go"})
	if loaded != "" || stored == nil || host.Storage["key"] != "old" {
		t.Errorf("it loaded %q and left %q", loaded, host.Storage["key"])
	}
	if len(host.Opened) != 1 || s.Link() != defaults {
		t.Errorf("it opened %q and shows %s", host.Opened, s.Link())
	}
}

func TestParametersAreNotFields(t *testing.T) {
	for _, view := range views.All() {
		for _, name := range view.Info().Params {
			if _, err := calc.LookupField(name); err == nil {
				t.Errorf("%s of the %s view is a field of the scenario", name, view.Info().Name)
			}
		}
	}
}

func BenchmarkKeystroke(b *testing.B) {
	app := uitest.Open(b, "", views.All()...).App
	for i := 0; b.Loop(); i++ {
		app.Handle(input("concurrency", strconv.Itoa(1+i%200)))
	}
}
