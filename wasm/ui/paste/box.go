// Package paste is the box that turns what the reader has into the scenario.
// Its text and files stay in memory: only the scenario's fields reach the link.
package paste

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/describe"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
)

const (
	job      = "describe"
	textName = "the pasted text"

	actionText     = "paste-text"
	actionInterval = "paste-interval"
	actionFiles    = "paste-files"
	actionRemove   = "paste-remove" // the file that Arg names
	actionUndo     = "paste-undo"
)

// A Box holds what the reader has given. The zero value is ready.
type Box struct {
	text, interval string
	items          []*item // the files, and the text
	edition        int     // counts changes to all that is shown

	description *describe.Description
	failure     error
	// applied holds the fields that the box has set, and before what each had been.
	applied, before map[string]string
}

// An item keeps its data until it has been read.
type item struct {
	name   string
	data   []byte
	source *describe.Source
}

// Handle acts on an event if it is the box's, and reports whether it was.
func (b *Box) Handle(p *ui.Page, e ui.Event) bool {
	switch e.Action {
	case actionText:
		if b.text = e.Value; strings.TrimSpace(b.text) == "" {
			b.remove(textName)
		} else {
			b.add(p, textName, []byte(b.text))
		}
	case actionInterval:
		b.interval = e.Value
	case actionRemove:
		b.remove(e.Arg)
	case actionUndo:
		b.text, b.interval, b.items = "", "", nil
	case actionFiles:
		if form.IsCheckpoint(e.Files) {
			if b.description == nil {
				return false // With nothing to complete, it is simply the form's model.
			}
			// Its folder may hold the weights too.
			e.Files = slices.DeleteFunc(slices.Clone(e.Files), func(f ui.File) bool {
				return !slices.Contains([]string{model.ConfigFile, model.QuantisationFile, "params.json"}, path.Base(f.Path))
			})
		}
		p.Read(e.Files, describe.MaxBytes, func(contents [][]byte, err error) {
			for i, data := range contents {
				b.add(p, e.Files[i].Path, data)
			}
			if b.failure, b.edition = err, b.edition+1; err == nil {
				b.refresh(p)
			}
		})
		return true
	default:
		return false
	}
	b.refresh(p)
	return true
}

// add hands a trace to the page, which replays it and has a place of its own for it.
func (b *Box) add(p *ui.Page, name string, data []byte) {
	if describe.IsTrace(name, data) {
		b.remove(name)
		p.OpenTrace(name, data)
		return
	}
	// Two scrapes may well have one name, so only the text replaces itself.
	for name != textName && slices.ContainsFunc(b.items, func(i *item) bool { return i.name == name }) {
		name += " (another)"
	}
	b.remove(name)
	b.items = append(b.items, &item{name: name, data: data})
}

func (b *Box) remove(name string) {
	b.items = slices.DeleteFunc(b.items, func(i *item) bool { return i.name == name })
}

// refresh reads what is new, and describes it all again.
func (b *Box) refresh(p *ui.Page) {
	b.edition++
	items := slices.Clone(b.items)
	p.Go(job, func(yield func(float64) bool) {
		going := true
		var sources []*describe.Source
		for i, it := range items {
			if it.source == nil {
				source := describe.Reader{Pause: func(done float64) bool {
					going = yield((float64(i) + done) / float64(len(items)))
					return going
				}}.Read(it.name, it.data)
				if !going {
					return
				}
				it.source, it.data = source, nil
			}
			sources = append(sources, it.source)
		}
		b.description, b.failure = nil, nil
		if len(sources) > 0 {
			seconds, _ := b.intervalS()
			if b.description, b.failure = describe.Describe(p.Calculator(), sources, describe.Options{IntervalS: seconds}); b.failure != nil {
				b.description = nil
			}
		}
		b.apply(p)
		b.edition++
	})
}

func (b *Box) intervalS() (float64, error) {
	if strings.TrimSpace(b.interval) == "" {
		return 0, nil
	}
	const year = 365 * 86_400
	field := calc.Field{Name: "interval_s", Kind: calc.Number, Min: 0.001, Max: year}
	seconds, err := field.ParseNumber(b.interval)
	if err != nil {
		return 0, err
	}
	return seconds, nil
}

// apply sets only the fields whose description has changed, so that what the
// reader has edited since stays. A field that is no longer described goes back.
func (b *Box) apply(p *ui.Page) {
	s, _ := p.Scenario()
	wanted := b.wanted(s.Trace != nil)
	if b.before == nil {
		b.before = map[string]string{}
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(b.applied)) {
		if _, still := wanted[name]; !still {
			if p.Get(name) == b.applied[name] {
				pairs = append(pairs, name, b.before[name])
			}
			delete(b.before, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		old, had := b.applied[name]
		if !had {
			b.before[name] = p.Get(name)
		}
		if !had || old != wanted[name] {
			pairs = append(pairs, name, wanted[name])
		}
	}
	if b.applied = wanted; len(pairs) > 0 {
		// A new model would otherwise clear the precisions that are not named with it.
		p.Set(append([]string{"weights", p.Get("weights"), "kv_cache", p.Get("kv_cache")}, pairs...)...)
	}
}

// wanted is the described fields, and as empty those that would otherwise stay from another deployment or traffic.
func (b *Box) wanted(hasTrace bool) map[string]string {
	wanted, d := map[string]string{}, b.description
	if d == nil {
		return wanted
	}
	s := &d.Scenario
	hasLoad := s.Concurrency+s.Batch > 0 || s.Rate > 0
	for _, field := range calc.Fields() {
		if hasTrace && (field.Section == calc.WorkloadSection || field.Section == calc.LoadSection) {
			continue
		}
		replaced := false
		switch field.Section {
		case calc.HardwareSection, calc.DisaggregationSection, calc.EngineSection, calc.SpeculationSection:
			replaced = d.WholeServer && !slices.Contains([]string{"gpu", "gpu_hour_usd", "prices"}, field.Name)
		case calc.PrecisionSection:
			replaced = d.WholeServer || s.Model != ""
		case calc.WorkloadSection:
			replaced = s.InputTokens > 0
		case calc.LoadSection:
			replaced = hasLoad
		}
		if text := s.Get(field.Name); text != "" || replaced {
			wanted[field.Name] = text
		}
	}
	return wanted
}
