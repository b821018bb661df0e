package study

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/robust"
	"github.com/ridgepoint/ridgepoint/internal/sheet"
)

// A Yield is a published mean of the tokens that a speculating step gives.
type Yield struct {
	Model       string
	Method      engine.Speculation
	DraftTokens int // 0 where the source does not say
	Tokens      float64
}

// ReadYields reads acceptance.csv in a folder.
func ReadYields(dir string) (yields []Yield, err error) {
	data, err := os.ReadFile(filepath.Join(dir, "acceptance.csv")) //nolint:gosec // The maintainer names the folder.
	if err != nil {
		return nil, err
	}
	table, err := sheet.Read(data, "model", "method", "draft_tokens", "accepted_tokens")
	if err != nil {
		return nil, err
	}
	for _, row := range table.Rows {
		if row.Err != nil {
			return nil, fmt.Errorf("acceptance.csv:%d: %w", row.Line, row.Err)
		}
		cell := func(name string) string { return row.Cells[slices.Index(table.Header, name)] }
		y := Yield{Model: cell("model"), Method: engine.Speculation(cell("method"))}
		if _, err := fmt.Sscan(cmp.Or(cell("draft_tokens"), "0")+" "+cell("accepted_tokens"), &y.DraftTokens, &y.Tokens); err != nil {
			return nil, fmt.Errorf("acceptance.csv:%d: %w", row.Line, err)
		}
		yields = append(yields, y)
	}
	return yields, nil
}

// longestFittedDraft leaves out long drafts, which are published mostly for the drafters that do best.
const longestFittedDraft = 3

// Acceptances fits each method's chances of acceptance. A model with n figures
// counts for √n.
func Acceptances(yields []Yield) (list []calc.Acceptance) {
	for _, method := range engine.Speculations() {
		list = append(list, acceptanceOf(slices.DeleteFunc(slices.Clone(yields), func(y Yield) bool {
			return y.Method != method || y.DraftTokens == 0 || y.DraftTokens > longestFittedDraft
		})))
	}
	return list
}

func acceptanceOf(yields []Yield) calc.Acceptance {
	// The second parameter is Later as a share of First: a draft that builds on drafts does no better.
	chance := robust.Parameter{Low: 0, Prior: 0.6, High: 1, Freedom: 2}
	problem := robust.Problem{Parameters: []robust.Parameter{chance, chance}, Weights: make([]float64, len(yields)), Scale: outlierScale}
	for _, indices := range partition(yields, func(y Yield) string { return y.Model }) {
		for _, i := range indices {
			problem.Weights[i] = 1 / math.Sqrt(float64(len(indices)))
		}
	}
	problem.Residuals = func(chances []float64) (residuals []float64) {
		a := calc.Acceptance{First: chances[0], Later: chances[0] * chances[1]}
		for _, y := range yields {
			residuals = append(residuals, math.Log((a.Tokens(y.DraftTokens)-1)/(y.Tokens-1)))
		}
		return residuals
	}
	const rounds = 12
	chances := problem.Solve(rounds)
	distances := problem.Residuals(chances)
	for i, d := range distances {
		distances[i] = math.Abs(d)
	}
	stat.SortWeighted(distances, problem.Weights)
	return calc.Acceptance{
		Method: yields[0].Method, Cases: len(yields), First: rounded(chances[0], 2), Later: rounded(chances[0]*chances[1], 2),
		Reach: rounded(stat.Quantile(0.8, stat.Empirical, distances, problem.Weights), 2),
	}
}
