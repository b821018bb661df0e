package study

import (
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/internal/robust"
)

// A Validation holds every run's outcome under each kind of fold.
type Validation map[Fold][]Outcome

// Validate cross-validates the predictions and their ranges.
func (s *Study) Validate() Validation {
	v := Validation{}
	for _, by := range []Fold{ByDeployment, BySource, ByFamily} {
		v[by] = s.CrossValidate(by)
		cover(v[by], v[ByDeployment], by)
	}
	return v
}

// The two sets of runs.
const (
	Basic    = "basic runs"
	Extended = "extended runs"
)

func setOf(o *Outcome) string {
	if isExtended(o.Run) {
		return Extended
	}
	return Basic
}

// groupings name the groups of an outcome, between plus signs. A GPU whose runs are
// outliers stays out of most groups, whose bias it would hide or invent.
var groupings = []struct {
	by           string
	fold         Fold
	withOutliers bool
	groups       func(*Outcome) string
}{
	{"all", ByDeployment, true, func(*Outcome) string { return "all" }},
	{"set", ByDeployment, true, setOf},
	{"left out", BySource, false, func(o *Outcome) string { return setOf(o) + " of a new source" }},
	{"left out", ByFamily, true, func(*Outcome) string { return "a new model family" }},
	{"feature", ByDeployment, false, func(o *Outcome) string { return strings.Replace(o.Group, "amd", "", 1) }}, // It is a vendor.
	{"engine", ByDeployment, false, func(o *Outcome) string { return string(o.Scenario.Engine) }},
	{"vendor", ByDeployment, false, func(o *Outcome) string { return strings.ToUpper(string(gpuOf(o.Run).Vendor)) }},
	{"GPU", ByDeployment, true, func(o *Outcome) string { return o.Scenario.GPU }},
	{"weights", ByDeployment, false, func(o *Outcome) string { return string(o.Scenario.Weights) }},
	{"model", ByDeployment, false, func(o *Outcome) string { return map[bool]string{false: "dense", true: "MoE"}[o.Case.Experts > 0] }},
	{"load", ByDeployment, false, func(o *Outcome) string {
		loads := calc.LoadFields()
		return loads[max(slices.IndexFunc(loads, func(load string) bool { return o.Scenario.Get(load) != "" }), 0)]
	}},
	{"source", ByDeployment, true, func(o *Outcome) string { return o.Source + map[bool]string{true: " (extended)"}[isExtended(o.Run)] }},
}

// Scores summarises the outcomes by group, all of them first.
func (v Validation) Scores() (scores []calibrate.Score) {
	for _, grouping := range groupings {
		groups := map[string][]Outcome{}
		for _, o := range v[grouping.fold] {
			for name := range strings.SplitSeq(grouping.groups(&o), "+") {
				if name != "" && (grouping.withOutliers || !o.Case.GPU.OutlierRuns) {
					groups[name] = append(groups[name], o)
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(groups)) {
			for figure := range calibrate.FigureCount {
				if s := score(groups[name], figure); s.Cases > 0 {
					s.By, s.Group = grouping.by, name
					scores = append(scores, s)
				}
			}
		}
	}
	return scores
}

func score(outcomes []Outcome, figure int) calibrate.Score {
	var errors []float64
	covered := 0.0
	for i := range outcomes {
		errors = append(errors, outcomes[i].Errors()[figure])
		if outcomes[i].Covered[figure] {
			covered++
		}
	}
	s := summarise(calibrate.FigureNames()[figure], errors)
	if s.Cases > 0 {
		s.Covered = rounded(100*covered/float64(s.Cases), 0)
	}
	return s
}

// summarise scores errors, of which it skips those that are NaN.
func summarise(figure string, errors []float64) calibrate.Score {
	var signed, absolute []float64
	for _, e := range errors {
		if !math.IsNaN(e) {
			signed, absolute = append(signed, 100*e), append(absolute, 100*math.Abs(e))
		}
	}
	if len(signed) == 0 {
		return calibrate.Score{}
	}
	slices.Sort(absolute)
	return calibrate.Score{
		Figure: figure, Cases: len(signed), Median: rounded(robust.Median(absolute), 1), Mean: rounded(stat.Mean(absolute, nil), 1),
		P90: rounded(stat.Quantile(0.9, stat.Empirical, absolute, nil), 1), Bias: rounded(robust.Median(signed), 1),
	}
}

// Tails scores the 99th percentiles of the runs with long tails, where they were measured.
func (v Validation) Tails() (scores []calibrate.Score) {
	errors := map[int][]float64{}
	for _, o := range v[ByDeployment] {
		if slices.Contains(strings.Split(o.Group, "+"), "tail") {
			p99 := calibrate.Run{Measured: o.P99}
			for figure, e := range p99.Errors(calibrate.Figures{TTFTMs: o.Result.TTFTP99Ms, TPOTMs: o.Result.TPOTP99Ms, E2EMs: o.Result.E2EP99Ms}) {
				errors[figure] = append(errors[figure], e)
			}
		}
	}
	for _, figure := range figureOf {
		scores = append(scores, summarise(strings.Replace(calibrate.FigureNames()[figure], "_ms", "_p99_ms", 1), errors[figure]))
	}
	return scores
}

// Speedups scores the ratio of throughput with speculation to that without, over
// the pairs of runs that differ in nothing else and whose acceptance was measured.
func (v Validation) Speedups() calibrate.Score {
	var errors []float64
	for _, on := range v[ByDeployment] {
		if on.Scenario.AcceptedTokens == 0 {
			continue
		}
		if i := slices.IndexFunc(v[ByDeployment], on.isWithout); i >= 0 {
			errors = append(errors, (1+on.Errors()[calibrate.Throughput])/(1+v[ByDeployment][i].Errors()[calibrate.Throughput])-1)
		}
	}
	return summarise("speedup", errors)
}

// isWithout reports whether off is the same run without speculation. Its answers,
// and so its mean lengths, may differ a little.
func (o *Outcome) isWithout(off Outcome) bool {
	const tolerance = 0.02
	a, b := &o.Scenario, &off.Scenario
	return b.Speculation == "" && DeploymentOf(o.Run) == DeploymentOf(off.Run) &&
		a.Weights == b.Weights && a.Parallel() == b.Parallel() && a.Concurrency == b.Concurrency && a.Rate == b.Rate &&
		math.Abs(float64(a.InputTokens)/float64(b.InputTokens)-1) < tolerance
}
