package describe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

// ErrNothing is the error for sources in which nothing was recognised.
var ErrNothing = errors.New("found no launch command, start-up log, metrics, config, trace or benchmark result")

var cutShortReason = fmt.Sprintf("only the first %d KiB were searched for commands", maxScriptBytes>>10)

// Options are what the user says beside the sources.
type Options struct {
	Given     []calc.Change // fields that overrule the sources
	IntervalS float64       // between two scrapes that do not say when they were taken
}

// A kind of finding overrules those before it. What a server did outranks what
// it was told, and real traffic outranks a benchmark's.
type kind int

const (
	hint kind = iota // such as a served name, which need not be the model's own
	result
	metrics
	command
	log
	config
	requestLog
	given
)

const givenSource = "your settings"

// A finding is what one part of a source says.
type finding struct {
	kind    kind
	source  string
	changes []calc.Change
	from    []*Source // where it draws on several

	wholeServer, needsInterval bool

	observed         []Observation
	remarks, ignored []string
}

func (f *finding) set(field string, value any) {
	if text := fmt.Sprint(value); text != "" {
		f.changes = append(f.changes, calc.Change{Field: field, Value: text})
	}
}

func (f *finding) observe(metric string, value float64) {
	if value > 0 && value < 1e15 {
		f.observed = append(f.observed, Observation{Metric: metric, Source: f.source, Measured: value})
	}
}

func (f *finding) remark(format string, args ...any) {
	f.remarks = append(f.remarks, fmt.Sprintf(format, args...))
}

// Describe merges sources into one scenario, and predicts what they measured.
func Describe(c *calc.Calculator, sources []*Source, options Options) (*Description, error) {
	findings := slices.Concat(commandFindings(sources), metricFindings(sources, options.IntervalS), configFindings(sources))
	for _, source := range sources {
		findings = append(findings, source.findings...)
	}
	d := &Description{hinted: map[string]bool{}}
	for _, source := range sources {
		if !source.recognised(findings) {
			d.Remarks = append(d.Remarks, Remark{source.name, "Nothing was recognised" + source.reason() + "."})
		}
		if source.cutShort {
			d.Remarks = append(d.Remarks, Remark{source.name, "The text is long, so " + cutShortReason + "."})
		}
	}
	if len(findings) == 0 {
		return d, nothingIn(sources)
	}
	stable.Sort(findings, func(a, b finding) int { return cmp.Compare(a.kind, b.kind) })
	findings = append(findings, finding{kind: given, source: givenSource, changes: options.Given})
	for i := range findings {
		if err := d.take(&findings[i]); err != nil {
			return d, err
		}
	}
	d.keepBlockScales(c)
	if i := slices.IndexFunc(findings, func(f finding) bool { return f.kind == metrics }); i >= 0 && d.Scenario.Replicas > 1 {
		d.Remarks = append(d.Remarks, Remark{findings[i].source, fmt.Sprintf(
			"The load is taken as the whole deployment's. If this is one of its %d replicas, multiply the load by that.", d.Scenario.Replicas)})
	}
	d.findGaps(c)
	d.predict(c)
	return d, nil
}

func nothingIn(sources []*Source) error {
	for _, source := range sources {
		if source.failure != nil {
			return fmt.Errorf("%s: %w", source.name, source.failure)
		}
		if source.cutShort {
			return fmt.Errorf("%w; of %s, %s", ErrNothing, source.name, cutShortReason)
		}
	}
	return ErrNothing
}

// take fails only for what the user has given.
func (d *Description) take(f *finding) error {
	for _, text := range f.remarks {
		d.Remarks = append(d.Remarks, Remark{f.source, text})
	}
	for _, text := range f.ignored {
		if !slices.ContainsFunc(d.Ignored, func(r Remark) bool { return r.Text == text }) {
			d.Ignored = append(d.Ignored, Remark{f.source, text})
		}
	}
	d.WholeServer, d.NeedsInterval = d.WholeServer || f.wholeServer, d.NeedsInterval || f.needsInterval
	if slices.ContainsFunc(f.changes, func(c calc.Change) bool { return slices.Contains(calc.LoadFields(), c.Field) }) && f.kind != given {
		d.dropTraffic(f.source)
	}
	d.Observed = append(d.Observed, f.observed...)
	for _, change := range f.changes {
		next, err := d.Scenario.With(change)
		switch {
		case err != nil && f.kind == given:
			return err
		case err != nil:
			d.Remarks = append(d.Remarks, Remark{f.source, "Left out " + err.Error() + "."})
		case change.Value != "":
			d.adopt(next, change.Field, f)
		}
	}
	return nil
}

// adopt records who gave a field, and whom that overrules.
func (d *Description) adopt(next calc.Scenario, field string, f *finding) {
	fact := Fact{calc.Change{Field: field, Value: next.Get(field)}, f.source}
	if fact.Value != "" && fact.Value == d.Scenario.Get(field) && !d.hinted[field] {
		return
	}
	d.Taken = slices.DeleteFunc(d.Taken, func(old Fact) bool {
		replaced := old.Field == field || next.Get(old.Field) != old.Value
		if replaced && old.Source != f.source && f.kind != config && f.kind != given && !d.hinted[old.Field] {
			d.Remarks = append(d.Remarks, Remark{old.Source, fmt.Sprintf("Its %s of %s gives way to %s.", old.Field, brief(old.Value), f.source)})
		}
		return replaced
	})
	if d.Scenario = next; fact.Value != "" {
		d.Taken, d.hinted[field] = append(d.Taken, fact), f.kind == hint
	}
}

// dropTraffic forgets the lengths and load of earlier sources, so that two kinds of traffic are never mixed.
func (d *Description) dropTraffic(successor string) {
	dropped := ""
	d.Taken = slices.DeleteFunc(d.Taken, func(fact Fact) bool {
		field, _ := calc.LookupField(fact.Field) // It has been set.
		isTraffic := field.Section == calc.WorkloadSection || field.Section == calc.LoadSection
		if isTraffic {
			dropped, _ = fact.Source, d.Scenario.Set(fact.Field, "")
		}
		return isTraffic
	})
	if dropped != "" {
		d.Remarks = append(d.Remarks, Remark{dropped, "Its lengths and load give way to " + successor + "."})
		d.Observed = slices.DeleteFunc(d.Observed, func(o Observation) bool { return o.Source == dropped && !o.ofMemory() })
	}
}

// keepBlockScales undoes the "fp8" by which engines also call a checkpoint with block scales.
func (d *Description) keepBlockScales(c *calc.Calculator) {
	i := slices.IndexFunc(d.Taken, func(fact Fact) bool { return fact.Field == "weights" && fact.Value == string(gpu.FP8) })
	if m, err := c.Model(d.Scenario); i >= 0 && d.Taken[i].Source != givenSource && err == nil && m.Weights == gpu.FP8Block {
		d.Scenario.Weights, d.Taken[i].Value = gpu.FP8Block, string(gpu.FP8Block)
	}
}
