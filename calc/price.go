package calc

import (
	"sync"

	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// A Price is what renting a GPU on demand is assumed to cost. It is a
// figure to start from, not a quote.
type Price struct {
	GPU        string  `csv:"gpu"`
	GPUHourUSD float64 `csv:"gpu_hour_usd"`
	Assumed    string  `csv:"assumed"` // the month, or the day on which Source was read
	// Source published the offers of which this is the median. A round guess has none.
	Source string `csv:"source"`
}

var prices = sync.OnceValue(func() []Price { return embeddata.Rows[Price]("prices.csv") })

// PriceOf returns a GPU's assumed price, or the zero Price for one that is not for rent.
func PriceOf(gpuID string) Price {
	for _, price := range prices() {
		if price.GPU == gpuID {
			return price
		}
	}
	return Price{}
}
