package plan

import (
	"cmp"
	"iter"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
)

// A Sweep varies one numeric field of a scenario. The zero Sweep is valid.
// [SweepOptions] describes each part.
type Sweep struct {
	Scenario     calc.Scenario
	Vary, Values string
	By, ByValues string
	Pins         Pins
	WholePins    bool
	X, Y         string
}

func (s *Sweep) request() calc.Request {
	return calc.Request{Scenario: &s.Scenario, Options: []calc.Option{
		{Variable: &s.Vary, Field: calc.Field{
			Name: "vary", Placeholder: "FIELD", Label: "Vary", Kind: calc.Text,
			Help: "The numeric field to vary; by default the load.",
		}},
		{Variable: &s.Values, Field: calc.Field{
			Name: "values", Placeholder: "LIST", Label: "Values", Kind: calc.List,
			Help: "Its values: a list (1,8,64), even steps (512:4096:512) or doubling (1:256:x2).",
		}},
		{Variable: &s.By, Field: calc.Field{
			Name: "by", Placeholder: "FIELD", Label: "Compare", Kind: calc.Text,
			Help: "A second field, with a line for each of its values.",
		}},
		{Variable: &s.ByValues, Field: calc.Field{
			Name: "by_values", Placeholder: "LIST", Label: "Lines", Kind: calc.List,
			Help: "The values of that field, such as h100-sxm,h200-sxm; none leaves it empty.",
		}},
		{Variable: &s.Pins, Field: calc.Field{
			Name: "pins", Placeholder: "SET-UPS", Label: "Pinned", Kind: calc.List,
			Help: `Set-ups with a line each, such as "gpu=h100-sxm tp=8; gpu=h200-sxm tp=4".`,
		}},
		{Variable: &s.WholePins, Field: calc.Field{
			Name: "whole_pins", Label: "Whole pins", Kind: calc.Switch,
			Help: "Each pin is a whole set-up, and takes only the workload and the load from the scenario.",
		}},
		{Variable: &s.Y, Field: calc.Field{
			Name: "y", Placeholder: "RESULT", Label: "Plot", Kind: calc.Text,
			Help: "The result to plot; by default tpot_ms.",
		}},
		{Variable: &s.X, Field: calc.Field{
			Name: "x", Placeholder: "RESULT", Label: "Against", Kind: calc.Text,
			Help: "A result to plot it against, in place of the varied field.",
		}},
	}}
}

// SweepOptions lists the names that a [Sweep] adds to a scenario's.
func SweepOptions() []calc.Field { return new(Sweep).request().Fields() }

// Set reads text into an option or a field of the scenario, as [calc.Scenario.Set] does.
func (s *Sweep) Set(name, text string) error { return s.request().Set(name, text) }

// Changes lists the options that are set, without the scenario's fields.
func (s Sweep) Changes() []calc.Change { return s.request().Changes() }

// MarshalJSON writes one flat object of the fields and options that are set.
func (s Sweep) MarshalJSON() ([]byte, error) { return s.request().MarshalJSON() }

// UnmarshalJSON reads such an object. A list may be an array or text.
func (s *Sweep) UnmarshalJSON(data []byte) error { return s.request().UnmarshalJSON(data) }

// Resolved returns the sweep with the defaults of Vary, Values and Y filled in.
func (s Sweep) Resolved() Sweep {
	if s.Scenario.Trace != nil {
		s.Vary = cmp.Or(s.Vary, "trace_speed")
	}
	s.Vary = cmp.Or(s.Vary, loadField(s.Scenario))
	if field, err := calc.LookupField(s.Vary); err == nil {
		s.Vary, s.Values = field.Name, cmp.Or(s.Values, usualValues(field.Name, s.Scenario))
	}
	s.Y = cmp.Or(s.Y, "tpot_ms")
	return s
}

// loadField names the kind of load that a scenario has.
func loadField(s calc.Scenario) string {
	switch {
	case s.Rate > 0:
		return "rate"
	case s.Batch > 0:
		return "batch"
	default:
		return "concurrency"
	}
}

// Curves are the results of a sweep.
type Curves struct {
	Vary  string `json:"vary"`
	Lines []Line `json:"lines"`

	// Field is the varied field. X, with no name where the sweep has none, and Y are the results to plot.
	Field calc.Field  `json:"-"`
	X, Y  calc.Metric `json:"-"`
	// Values are those of Field that every line will have.
	Values []float64 `json:"-"`

	calculator *calc.Calculator
	known      map[calc.Scenario]*calc.Result
}

// A Line is one set-up over the values of the varied field.
type Line struct {
	Label  string  `json:"label"`
	Points []Point `json:"points"`

	scenario calc.Scenario
	crossed  []Regime
}

// A Point is one prediction, or a gap with its reason.
type Point struct {
	Line     string        `json:"line"`
	Value    float64       `json:"value"`
	Scenario calc.Scenario `json:"scenario"`
	*calc.Result
	// PastContext is true where requests are longer than the model was made for.
	PastContext bool   `json:"past_context,omitempty"`
	Error       string `json:"error,omitempty"`
	// Marks are the edges between the point before and this one.
	Marks []Mark `json:"marks,omitempty"`
}

// Start checks the sweep and returns its curves, as yet without points. Its
// error is a [*calc.FieldError].
func (s Sweep) Start(c *calc.Calculator) (*Curves, error) {
	s = s.Resolved()
	curves := &Curves{Vary: s.Vary, calculator: c}
	var err error
	if curves.Field, curves.Values, err = s.Axis(); err != nil {
		return nil, err
	}
	if curves.Y, err = calc.LookupMetric(s.Y); err != nil {
		return nil, calc.Blame("y", err)
	}
	if s.X != "" {
		if curves.X, err = calc.LookupMetric(s.X); err != nil {
			return nil, calc.Blame("x", err)
		}
	}
	if curves.Lines, err = s.lines(c, MaxPoints/len(curves.Values)); err != nil {
		return nil, err
	}
	return curves, nil
}

// Axis returns the varied field and its values, in rising order.
func (s Sweep) Axis() (calc.Field, []float64, error) {
	s = s.Resolved()
	field, err := calc.LookupField(s.Vary)
	if err != nil {
		return field, nil, calc.Blame("vary", err)
	}
	if !field.Numeric() {
		return field, nil, blamef("vary", "%s is not a number; to compare its values, name it in by", field.Name)
	}
	values, err := numbersOf(field, s.Values)
	if err == nil && len(values) == 0 {
		return field, nil, blamef("values", "give the values of %s, such as 1,2,4 or 1:256:x2", field.Name)
	}
	return field, values, calc.Blame("values", err)
}

// Steps adds the points that are missing, line by line.
func (c *Curves) Steps() iter.Seq[float64] {
	const maxHalvings = 24
	return func(yield func(float64) bool) {
		for i := range c.Lines {
			for line := &c.Lines[i]; len(line.Points) < len(c.Values); {
				line.add(c.predict(line, c.Values[len(line.Points)]))
				done := float64(i*len(c.Values)+len(line.Points)) / float64(len(c.Lines)*len(c.Values))
				if !yield(done) {
					return
				}
				marks := line.Points[len(line.Points)-1].Marks
				for j := range marks {
					for halvings := 0; halvings < maxHalvings && c.narrow(line, &marks[j]); halvings++ {
						if !yield(done) {
							return
						}
					}
				}
			}
		}
	}
}

// Reuse spares c the predictions that earlier curves of the same calculator have
// made, so that adding a line costs that line alone.
func (c *Curves) Reuse(earlier *Curves) {
	if earlier == nil || earlier.calculator != c.calculator {
		return
	}
	if c.known == nil {
		c.known = map[calc.Scenario]*calc.Result{}
	}
	for _, line := range earlier.Lines {
		for i := range line.Points {
			c.known[line.Points[i].Scenario] = line.Points[i].Result
		}
	}
}

func (c *Curves) predict(line *Line, value float64) Point {
	p := Point{Line: line.Label, Value: value}
	var err error
	p.Scenario, err = changed(c.calculator, line.scenario, calc.Fix{{Field: c.Vary, Value: numberText(value)}})
	result := c.known[p.Scenario]
	if err == nil && result == nil {
		result = new(calc.Result)
		*result, err = c.calculator.Predict(p.Scenario)
	}
	if err != nil {
		p.Error = err.Error()
		return p
	}
	if p.Result = result; len(result.Warnings) > 0 { // Passing the limit is one.
		full, _ := c.calculator.Resolve(p.Scenario) // It has been predicted.
		m, _ := c.calculator.Model(full)
		p.PastContext = m.ContextTokens > 0 && full.MaxModelLen > m.ContextTokens
	}
	return p
}

// Notes lists what was taken or assumed all along some line. A note on one point stays with that point.
func (c *Curves) Notes() (notes []string) {
	for _, line := range c.Lines {
		i := slices.IndexFunc(line.Points, func(p Point) bool { return p.Result != nil })
		if i < 0 {
			continue
		}
		for _, note := range line.Points[i].Notes {
			lacks := func(p Point) bool { return p.Result != nil && !slices.Contains(p.Notes, note) }
			if !slices.Contains(notes, note) && !slices.ContainsFunc(line.Points, lacks) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// AnyRan reports whether some point is no gap.
func (c *Curves) AnyRan() bool {
	return slices.ContainsFunc(c.Lines, func(line Line) bool {
		return slices.ContainsFunc(line.Points, func(p Point) bool { return p.Result != nil })
	})
}

// Run does the whole sweep.
func (s Sweep) Run(c *calc.Calculator) (*Curves, error) {
	curves, err := s.Start(c)
	if err == nil {
		finish(curves.Steps())
	}
	return curves, err
}

func finish(steps iter.Seq[float64]) { steps(func(float64) bool { return true }) }
