package study

import (
	"math"
	"os"
	"slices"

	"github.com/gocarina/gocsv"
	"gonum.org/v1/gonum/stat"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/robust"
)

// A Yield is a published mean of the tokens that a speculating step gives.
type Yield struct {
	Model       string             `csv:"model"`
	Method      engine.Speculation `csv:"method"`
	DraftTokens int                `csv:"draft_tokens"` // 0 where the source does not say
	Tokens      float64            `csv:"accepted_tokens"`
}

// ReadYields reads a CSV file of published yields.
func ReadYields(path string) (yields []Yield, err error) {
	data, err := os.ReadFile(path) //nolint:gosec // The maintainer names the file.
	if err != nil {
		return nil, err
	}
	return yields, gocsv.UnmarshalBytes(data, &yields)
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
