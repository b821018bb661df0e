package uncertainty

import (
	"math"
	"sync"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// A Case is a prediction, as far as its errors depend on it.
type Case struct {
	GPU gpu.GPU
	Traits
	Sizes

	Utilization float64 // a rate's share of the highest that can be served; 0 for other loads
	QueuedShare float64 // of the wait for the first token
	CacheFull   bool
	Datasheet   bool // no kernel was timed on the GPU
	// AcceptanceReach is the doubt in an assumed yield of speculation, as the logarithm of a ratio.
	AcceptanceReach float64
	Conversations   bool
}

// Reach is how far a range extends from a prediction, as logarithms of ratios.
type Reach struct{ Below, Above float64 }

func (r Reach) plus(weight float64, other Reach) Reach {
	return Reach{r.Below + weight*other.Below, r.Above + weight*other.Above}
}

// Latency is a figure that has a range.
type Latency int

// The latencies.
const (
	TTFT Latency = iota
	TPOT
	E2E
	Latencies
)

// Doubts says how strongly each cause of error applies, in the order of ranges.csv.
type Doubts [13]float64

// Doubts gives the causes of a latency being lower than predicted, and higher.
func (c *Case) Doubts(around *Surroundings, latency Latency) (below, above Doubts) {
	utilization := min(c.Utilization, 1) // A queue magnifies errors ever more up to its limit.
	nearby := around.Speed
	if latency == TTFT {
		nearby = around.TTFT
	}
	below = Doubts{
		nearby.Below,
		(nearby.Below + nearby.Above) / 2,
		1,
		around.Distance,
		utilization * utilization,
		c.QueuedShare,
		when(c.CacheFull, 1),
		when(c.GPU.Vendor == gpu.AMD, 1),
		when(c.DataParallel || c.Disaggregated || c.Pipelined, 1),
		when(c.Mixer == Recurrent || c.Mixer == Sparse, 1),
		when(c.Datasheet, 1),
		c.AcceptanceReach,
		when(c.Conversations, 1),
	}
	above = below
	above[0] = nearby.Above
	return below, above
}

// A Cause is a row of ranges.csv: the reach that one cause of error has alone, at full strength.
type Cause struct {
	Name      string  `csv:"cause"`
	TTFTBelow float64 `csv:"ttft_below"`
	TTFTAbove float64 `csv:"ttft_above"`
	TPOTBelow float64 `csv:"tpot_below"`
	TPOTAbove float64 `csv:"tpot_above"`
	E2EBelow  float64 `csv:"e2e_below"`
	E2EAbove  float64 `csv:"e2e_above"`
	Assumed   bool    `csv:"assumed"` // no fit moves it
	Meaning   string  `csv:"meaning"`
}

// Reaches points at a latency's two figures.
func (c *Cause) Reaches(latency Latency) (below, above *float64) {
	switch latency {
	case TTFT:
		return &c.TTFTBelow, &c.TTFTAbove
	case TPOT:
		return &c.TPOTBelow, &c.TPOTAbove
	default:
		return &c.E2EBelow, &c.E2EAbove
	}
}

// Causes has a row for each of [Doubts].
type Causes []Cause

// Fitted is the causes as cmd/fit last wrote them. Treat it as read-only.
var Fitted = sync.OnceValue(func() Causes { return embeddata.Rows[Cause]("ranges.csv") })

// Reach is the range that should hold four in five measurements of a case's latency.
func (causes Causes) Reach(c *Case, around *Surroundings, latency Latency) Reach {
	below, above := c.Doubts(around, latency)
	var variance Reach
	for i := range causes {
		low, high := causes[i].Reaches(latency)
		variance.Below += *low * *low * below[i] * below[i]
		variance.Above += *high * *high * above[i] * above[i]
	}
	return Reach{math.Sqrt(variance.Below), math.Sqrt(variance.Above)}
}
