package describe

import (
	"fmt"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/internal/digits"
)

// A Description is a scenario, and how it follows from its sources.
type Description struct {
	Scenario calc.Scenario
	// WholeServer is set if a source gives all of a server's settings, so that those it omits have their defaults.
	WholeServer bool
	// NeedsInterval is set if two scrapes would give a rate with [Options.IntervalS].
	NeedsInterval bool

	Taken    []Fact
	Observed []Observation
	Remarks  []Remark // on what was derived, overruled or unreadable
	Ignored  []Remark // settings that affect speed and are not modelled
	Missing  []Gap

	hinted map[string]bool // the fields that give way without a remark
}

// A Fact is a field of the scenario and the source that gave it.
type Fact struct {
	calc.Change
	Source string
}

// Brief is the value, but not the whole of a config.
func (f Fact) Brief() string { return brief(f.Value) }

// An Observation is a figure that the server reported, by its name among [calc.Metrics].
type Observation struct {
	Metric, Source string
	Measured       float64
	Predicted      float64 // zero unless the scenario is complete enough
}

// A Remark is a sentence about one source.
type Remark struct{ Source, Text string }

// A Gap is something that no source gives.
type Gap struct {
	Field, Text string
	Fix         calc.Fix // a likely answer, if there is one
}

// Notes is all but the scenario, as sentences.
func (d *Description) Notes() []string {
	notes := []string{}
	var sources []string
	taken := map[string][]string{}
	for _, fact := range d.Taken {
		if taken[fact.Source] == nil {
			sources = append(sources, fact.Source)
		}
		taken[fact.Source] = append(taken[fact.Source], fact.Field+" "+brief(fact.Value))
	}
	for _, source := range sources {
		notes = append(notes, fmt.Sprintf("From %s: %s.", source, strings.Join(taken[source], ", ")))
	}
	for _, remark := range d.Remarks {
		notes = append(notes, fmt.Sprintf("In %s: %s", remark.Source, remark.Text))
	}
	for _, remark := range d.Ignored {
		notes = append(notes, fmt.Sprintf("Ignored in %s: %s", remark.Source, remark.Text))
	}
	for _, o := range d.Observed {
		note := fmt.Sprintf("Measured in %s: %s %s", o.Source, o.Metric, figure(o.Measured))
		if o.Predicted > 0 {
			note += fmt.Sprintf(", predicted %s (%s)", figure(o.Predicted), digits.SignedPercent(100*(o.Predicted/o.Measured-1)))
		}
		notes = append(notes, note+".")
	}
	for _, gap := range d.Missing {
		notes = append(notes, fmt.Sprintf("Missing %s: %s", gap.Field, gap.Text))
	}
	return notes
}

// A Summary is a description as programs get it.
type Summary struct {
	Scenario calc.Scenario `json:"scenario"`
	Notes    []string      `json:"notes"`
}

// Summary gives the scenario with its [Description.Notes].
func (d *Description) Summary() Summary { return Summary{d.Scenario, d.Notes()} }

// brief keeps a config out of a sentence.
func brief(value string) string {
	if strings.HasPrefix(value, "{") {
		return "(as JSON)"
	}
	return fmt.Sprintf("%.120s", value)
}

func figure(x float64) string {
	if x >= 1000 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.4g", x)
}
