package study

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/engine"
	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
	"github.com/ridgepoint/ridgepoint/internal/refdata"
)

func publishedRuns(t *testing.T) []calibrate.Run {
	t.Helper()
	runs, err := ReadCases(refdata.Path(t, "measurements", "serving"))
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

var shared struct {
	sync.Once
	Validation
}

// validated cross-validates the published runs, once for all tests.
func validated(t *testing.T) Validation {
	t.Helper()
	runs := publishedRuns(t)
	shared.Do(func() { shared.Validation = New(runs).Validate() })
	return shared.Validation
}

func TestEveryRunIsAnsweredAndTheEmbeddedFitIsCurrent(t *testing.T) {
	outcomes := Predict(publishedRuns(t), engine.Fitted())
	for _, o := range outcomes {
		if o.Err != nil {
			t.Errorf("%s: %v", o.Name, o.Err)
		}
	}
	for _, figure := range []int{calibrate.TPOT, calibrate.E2E} {
		if seen, unseen := score(outcomes, figure), score(validated(t)[ByDeployment], figure); seen.Median > unseen.Median {
			t.Errorf("on runs that it saw the embedded fit has %+v, and a fit without them %+v; run `make fit`", seen, unseen)
		}
	}
}

func TestTheEmbeddedReportIsCurrent(t *testing.T) {
	reported := calibrate.Scores()
	for i, s := range validated(t).Scores() {
		// Other processors round differently, and a replay can turn that into a step more or less.
		if (s.By == "all" || s.By == "set") && math.Abs(s.Median-reported[i].Median) > 0.05*s.Median {
			t.Errorf("the published report says %+v, but now it is %+v; run `make fit`", reported[i], s)
		}
	}
	quoted := calibrate.Published()
	for i, quote := range Quotes(publishedRuns(t)) {
		if i >= len(quoted) || quoted[i].Scenario.Fragment() != quote.Scenario || quoted[i].Measured != quote.Figures {
			t.Fatalf("the embedded quotes lack %+v", quote)
		}
	}
	yields, err := ReadYields(refdata.Path(t, "measurements", "serving"))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(Acceptances(yields), embeddata.Rows[calc.Acceptance]("acceptance.csv"), cmpopts.EquateApprox(0, 0.011)); diff != "" {
		t.Errorf("the embedded acceptance is stale:\n%s", diff)
	}
}

// The ceilings guard what is reached. Those of the tail runs are far from good.
func TestErrorsOnRunsLeftOut(t *testing.T) {
	ceilings := map[string][calibrate.FigureCount]float64{ // medians: first token, per token, end to end, throughput
		Basic:                         {12.5, 4.2, 3.9, 5.5},
		Extended:                      {32, 10.2, 10.5, 9},
		Basic + " of a new source":    {14, 5.6, 5.3, 5.2},
		Extended + " of a new source": {34, 14.5, 13, 11},
		"a new model family":          {23, 8.7, 8.3, 10},
		"dp":                          {29, 10, 10.5, 11},
		"disagg":                      {32, 10, 10, 11},
		"multinode":                   {26, 11, 10, 11},
		"spec":                        {25, 13, 14, 13.5},
		"hybrid":                      {41, 13, 13.5, 6},
		"tail":                        {45, 52, 52, 3},
		"AMD":                         {44, 11, 11, 10},
	}
	meanTPOT := map[string]float64{Basic: 7, "inferencex (extended)": 13}
	v, names, checked := validated(t), calibrate.FigureNames(), 0
	for _, s := range v.Scores() {
		if ceiling, ok := ceilings[s.Group]; ok {
			if checked++; s.Median > ceiling[slices.Index(names[:], s.Figure)] {
				t.Errorf("the median has passed %v: %+v", ceiling, s)
			}
		}
		if ceiling, ok := meanTPOT[s.Group]; ok && s.Figure == "tpot_ms" && s.Mean > ceiling {
			t.Errorf("the mean has passed %v: %+v", ceiling, s)
		}
	}
	if checked != len(ceilings)*calibrate.FigureCount {
		t.Errorf("only %d ceilings have a score", checked)
	}
	if s := v.Speedups(); s.Cases < 20 || s.Median > 10.5 {
		t.Errorf("speculation on against off: %+v", s)
	}
}

func TestNoGroupIsBiased(t *testing.T) {
	all := validated(t)[ByDeployment]
	basic := slices.DeleteFunc(slices.Clone(all), func(o Outcome) bool { return isExtended(o.Run) })
	for _, s := range (Validation{ByDeployment: basic}).Scores() {
		limit := 8.0
		if s.Group == string(engine.TRTLLM) { // Two thirds of these runs are of one deployment: see docs/accuracy.md.
			limit = 11.5
		}
		if s.Figure == "e2e_ms" && s.Cases >= 15 && s.By != "source" && s.Group != "h20" && math.Abs(s.Bias) > limit {
			t.Errorf("among the basic runs: %+v", s)
		}
	}
	for _, s := range (Validation{ByDeployment: all}).Scores() {
		limit := 8.0
		if s.Group == "tail" || s.Group == "pp" { // Few deployments, and errors of both signs.
			limit = 13
		}
		if isKind(s) && s.Figure != "ttft_ms" && math.Abs(s.Bias) > limit {
			t.Errorf("among all runs: %+v", s)
		}
	}
}

// isKind reports whether a score is of a feature, engine, vendor or precision with enough runs to judge.
func isKind(s calibrate.Score) bool {
	return s.Cases >= 20 && slices.Contains([]string{"feature", "engine", "vendor", "weights"}, s.By)
}

func TestRangesHoldFourInFive(t *testing.T) {
	kinds, held := 0, 0
	for _, s := range validated(t).Scores() {
		switch {
		case s.Figure == "output_tps":
		case s.By == "all" && (s.Covered < 76 || s.Covered > 84), s.By == "set" && (s.Covered < 72 || s.Covered > 88), isKind(s) && s.Covered < 50:
			t.Errorf("the range covers %+v", s)
		case isKind(s):
			if kinds++; s.Covered >= 72 && s.Covered <= 88 {
				held++
			}
		}
	}
	if 5*held < 4*kinds {
		t.Errorf("the range covers 72 to 88%% in only %d groups of %d", held, kinds)
	}
}
