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
		if (s.By == "all" || s.By == "set") && math.Abs(s.Median-reported[i].Median) > max(0.03*s.Median, 0.2) {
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

var _ = slices.Clone[[]int]
