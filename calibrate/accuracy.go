package calibrate

import (
	"fmt"

	"github.com/ridgepoint/ridgepoint/calc"
	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// A Score is the cross-validated error of one figure over a group of published
// cases, in per cent. A case that gets no answer counts as 100%.
type Score struct {
	By     string `csv:"by"` // what the cases are grouped by: "all", "engine", "GPU" and so on
	Group  string `csv:"group"`
	Figure string `csv:"figure"` // one of [FigureNames]
	Cases  int    `csv:"cases"`

	Median float64 `csv:"median"` // of the absolute errors
	Mean   float64 `csv:"mean"`
	P90    float64 `csv:"p90"`
	Bias   float64 `csv:"bias"` // the median signed error: above 0, predictions are too high
	// Covered is the share of cases inside an 80% range made without their deployment.
	Covered float64 `csv:"covered"`
}

// Scores is the accuracy report that cmd/fit last wrote.
func Scores() []Score { return embeddata.Rows[Score]("accuracy.csv") }

// A Quote is a published result as embed_data holds it.
type Quote struct {
	Source   string `csv:"source"`
	Scenario string `csv:"scenario"` // as in a link
	Figures
}

// Published quotes one result for each GPU of each source: the middle one in
// the source's order, whatever its error. Source is where it was published. The
// embedded fit saw these runs, those on the H20 aside.
func Published() (runs []Run) {
	for _, quote := range embeddata.Rows[Quote]("published.csv") {
		s, err := calc.ParseFragment(quote.Scenario)
		if err != nil {
			panic(err)
		}
		runs = append(runs, Run{Name: fmt.Sprintf("%s on %s", s.Model, s.GPU), Source: quote.Source, Scenario: s, Measured: quote.Figures})
	}
	return runs
}
