package accuracy

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/stable"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const (
	// A group is weak where its median error is weakRatio times that of all cases.
	// With fewer than enoughCases, it is untested rather than good or bad.
	weakRatio   = 1.5
	enoughCases = 15
)

// A report holds the scores of each figure, that of all cases first.
type report [calibrate.FigureCount][]calibrate.Score

func newReport(scores []calibrate.Score) (r report) {
	for figure, name := range calibrate.FigureNames() {
		r[figure] = slices.DeleteFunc(slices.Clone(scores), func(s calibrate.Score) bool { return s.Figure != name })
	}
	return r
}

var embedded = sync.OnceValue(func() report { return newReport(calibrate.Scores()) })

func (r report) isWeak(figure int, s calibrate.Score) bool {
	return s.Cases >= enoughCases && s.Median >= weakRatio*r[figure][0].Median
}

// percent writes a figure of the report as the report has it.
func percent(v float64) string {
	return format.Exact(v) + map[bool]string{true: ".0"}[v == math.Trunc(v)] + "%"
}

func bias(s calibrate.Score) string {
	return map[int]string{-1: "−", 1: "+"}[cmp.Compare(s.Bias, 0)] + percent(math.Abs(s.Bias))
}

var groupNames = map[string]string{
	"all": "All cases", "MoE": "Mixture of experts", "dense": "Dense models",
	"batch": "One batch", "concurrency": "A number of users", "rate": "A request rate",
	"basic runs": "Basic runs (one replica, mostly on an H100)", "extended runs": "Extended runs (all others)",
	"basic runs of a new source": "Basic runs of a new laboratory", "extended runs of a new source": "Extended runs of a new laboratory",
	"a new model family": "A new model family", "dp": "DP attention", "disagg": "Separate prefill", "spec": "Speculation",
	"multinode": "Several hosts", "ep": "Expert parallelism", "pp": "Pipelines", "tail": "Long tails", "hybrid": "Recurrent layers",
	"small-gpu": "Small and older GPUs", "new-gpu": "B300, GB200 and GB300",
}

func groupName(s calibrate.Score) string {
	name := form.ValueText(strings.ToLower(s.By), s.Group)
	if s.By == "weights" {
		name += " weights"
	}
	return cmp.Or(groupNames[s.Group], name)
}

func overall() g.Node {
	var figures []widget.Figure
	for figure, scores := range embedded() {
		m, s := metric(figure), scores[0]
		details := []g.Node{g.Text(format.Plural(s.Cases, "case")), g.Text("one in ten over " + format.Exact(math.Round(s.P90)) + "%")}
		if m.Range != nil {
			details = append(details, widget.Term(format.Exact(s.Covered)+"% in the likely range", coveredHelp))
		}
		figures = append(figures, widget.Figure{
			Label: m.Label, Help: m.Help, Metric: "median_error_" + m.Name, Value: s.Median, Details: details,
			Text: format.Quantity{Number: percent(s.Median), Unit: "off"},
		})
	}
	return g.Group{
		widget.Box("lead", h.H2(g.Text("How far predictions are from published measurements")),
			widget.Note("Each error is for a deployment (a source, model and GPU) that was left out when the engines' overheads were fitted. "+
				"The large figure is the median: half of the cases are closer. A case that gets no answer counts as 100%.")),
		widget.Figures(figures...),
	}
}

// A weakSpot is a group, and how it misses each figure for which it is weak.
type weakSpot struct {
	name   string
	misses []string
	ratio  float64 // of its worst error to that of all cases
}

// weakSpots lists the weak groups, the worst first. Sources are left to the
// table, since nobody chooses one.
func (r report) weakSpots() (spots []weakSpot) {
	for figure, scores := range r {
		for _, s := range scores {
			if s.By == "source" || s.By == "left out" || !r.isWeak(figure, s) {
				continue
			}
			i := slices.IndexFunc(spots, func(spot weakSpot) bool { return spot.name == groupName(s) })
			if i < 0 {
				i, spots = len(spots), append(spots, weakSpot{name: groupName(s)})
			}
			miss := strings.ToLower(metric(figure).Label) + " " + percent(s.Median)
			if math.Abs(s.Bias) >= s.Median/2 {
				miss += map[bool]string{true: " (optimistic)", false: " (pessimistic)"}[s.Bias > 0 == (figure == calibrate.Throughput)]
			}
			spots[i].misses, spots[i].ratio = append(spots[i].misses, miss), max(spots[i].ratio, s.Median/scores[0].Median)
		}
	}
	stable.Sort(spots, func(a, b weakSpot) int { return cmp.Compare(b.ratio, a.ratio) })
	return spots
}

// untested names the groups with few cases, and the GPUs with none.
func (r report) untested() (few, none []string) {
	cases := map[string]int{}
	scores := slices.Concat(r[:]...)
	for _, s := range scores {
		cases[s.Group] = max(cases[s.Group], s.Cases)
	}
	for _, s := range scores {
		if name := groupName(s) + " (" + format.Int(cases[s.Group]) + ")"; s.By != "source" && cases[s.Group] < enoughCases && !slices.Contains(few, name) {
			few = append(few, name)
		}
	}
	for _, chip := range gpu.All() {
		if cases[chip.ID] == 0 {
			none = append(none, chip.Name)
		}
	}
	return few, none
}

func weakSpots() g.Node {
	item := func(name string, parts []string) g.Node {
		return g.If(len(parts) > 0, h.Li(h.B(g.Text(name)), h.Span(g.Text(strings.Join(parts, ", ")))))
	}
	const worst = 8
	few, none := embedded().untested()
	spots := g.Map(embedded().weakSpots(), func(spot weakSpot) g.Node { return item(spot.name, spot.misses) })
	shown := min(worst, len(spots))
	return widget.Card("Weak spots", widget.Note("Median errors of at least "+format.Exact(weakRatio)+" times the overall one. Optimistic: real runs were mostly slower."),
		h.Ul(h.Class("spots"), spots[:shown]),
		widget.Disclosure("More, and what was not measured", "", false,
			h.Ul(h.Class("spots"), spots[shown:], item("Too few cases to tell", few), item("No published case", none))))
}

const coveredHelp = "How often the measurement fell inside the likely range that Estimate shows. The aim is 80%."

func groupCard(figure int) g.Node {
	r := embedded()
	columns := []widget.Column{
		{Title: "Group"},
		{Title: "Cases", Numeric: true},
		{Title: "Median", Numeric: true, Help: "The median of the errors, whatever their sign."},
		{Title: "Bias", Numeric: true, Help: "The median error with its sign. Below zero, predictions are too low."},
		{Title: "In range", Numeric: true, Help: coveredHelp},
	}
	if metric(figure).Range == nil {
		columns = columns[:len(columns)-1]
	}
	var groups, gpus, sources []widget.Row
	for i, s := range r[figure] {
		class := map[bool]string{true: "first"}[i > 0 && s.By != r[figure][i-1].By]
		name := g.Group{widget.Span(class, groupName(s)+" "), g.If(r.isWeak(figure, s), widget.Badge(widget.Warning, "weak"))}
		row := append(widget.Row{name}, widget.Cells(format.Int(s.Cases), percent(s.Median), bias(s), format.Exact(s.Covered)+"%")...)[:len(columns)]
		switch s.By {
		case "source":
			sources = append(sources, row)
		case "GPU", "weights":
			gpus = append(gpus, row)
		default:
			groups = append(groups, row)
		}
	}
	bySource := slices.Clone(columns)
	bySource[0].Title = "Source"
	return widget.Box("card groups", widget.Box("card-head", h.H2(g.Text("Error by group")), widget.Note(metric(figure).Label)),
		widget.Table("Error by group", columns, groups),
		widget.Note("A new laboratory or family is left out of the fit whole. The H20's cases count only in all cases, the basic runs, the families and their own rows."),
		widget.Disclosure("By GPU and precision", "", false, widget.Table("Error by GPU and precision", columns, gpus)),
		widget.Disclosure("By source", format.Plural(len(sources), "source"), false, widget.Table("Error by source", bySource, sources)))
}
