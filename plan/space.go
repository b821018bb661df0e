package plan

import (
	"cmp"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// The sizes of replica that are tried: up to usualReplicaGPUs, or twice the
// smallest that fits if that is more.
const (
	usualReplicaGPUs = 8
	maxTP, maxPP     = 8, 16
)

// stepBudgets are tried after the engine's own.
var stepBudgets = []int{1024, 2048, 8192, 16384}

// AllGPUs is the choice that means every GPU that has a price.
const AllGPUs = "all"

// GPUs lists the ids that the goal tries. Unless asked, it leaves out GPUs
// whose speed is only inferred from a datasheet: a search for the cheapest
// would otherwise favour whichever inference is most hopeful.
func (g Goal) GPUs() (ids []string) {
	all := slices.Contains(g.GPUChoices, AllGPUs)
	if !all && (len(g.GPUChoices) > 0 || g.Scenario.GPU != "") {
		return distinctOr(g.GPUChoices, g.Scenario.GPU)
	}
	prices, _ := g.Scenario.Prices.Table() // Start reports a bad one.
	for _, chip := range gpu.All() {
		if (all || chip.Measured()) && cmp.Or(prices[chip.ID], calc.PriceOf(chip.ID).GPUHourUSD) > 0 {
			ids = append(ids, chip.ID)
		}
	}
	return ids
}

// stocks lists each GPU in each precision, with no load and no layout.
func (g *Goal) stocks(c *calc.Calculator) (stocks []calc.Scenario, err error) {
	priced, err := g.pricedGPUs(c)
	if err != nil {
		return nil, err
	}
	for _, s := range priced {
		for _, weights := range distinctOr(g.WeightsChoices, string(s.Weights)) {
			for _, cache := range distinctOr(g.KVCacheChoices, string(s.KVCache)) {
				if err := cmp.Or(blame("weights_choices", s.Set("weights", weights)), blame("kv_cache_choices", s.Set("kv_cache", cache))); err != nil {
					return nil, err
				}
				stocks = append(stocks, s)
			}
		}
	}
	return stocks, nil
}

// distinctOr returns each choice once, or the fallback if there are none.
func distinctOr(choices []string, fallback ...string) []string {
	if len(choices) == 0 {
		return fallback
	}
	return slices.Compact(slices.Sorted(slices.Values(choices)))
}

func (g *Goal) pricedGPUs(c *calc.Calculator) (list []calc.Scenario, err error) {
	base, ids := g.Scenario, g.GPUs()
	if base.GPUHourUSD > 0 && base.GPU == "" && len(ids) > 1 {
		return nil, blamef("gpu_hour_usd", "name the GPU that has this price, or give prices such as h100-sxm=2.1,b200=4.9")
	}
	prices, err := base.Prices.Table()
	if err != nil {
		return nil, blame("prices", err)
	}
	for _, id := range ids {
		s := base
		s.GPU, s.Prices = id, ""
		chip, err := c.GPU(s)
		if err != nil {
			return nil, err
		}
		if base.GPU != "" && !sameGPU(c, s, base) {
			s.GPUHourUSD = 0
		}
		s.GPUHourUSD = cmp.Or(prices[chip.ID], s.GPUHourUSD)
		if len(ids) > 1 && cmp.Or(s.GPUHourUSD, calc.PriceOf(chip.ID).GPUHourUSD) == 0 {
			return nil, blamef("prices", "the %s has no price to compare; give one, as in %s=0.5", chip.Name, chip.ID)
		}
		list = append(list, s)
	}
	return list, nil
}

// splits lists the ways to split the model over a stock's GPUs, smallest
// first, whether or not they fit.
func splits(stock calc.Scenario, m *model.Model, chip gpu.GPU, mostGPUs int) (list []calc.Scenario) {
	for _, tp := range heldOr(stock.TP, upTo(min(chip.GPUsPerNode, maxTP))...) {
		for _, pp := range heldOr(stock.PP, upTo(maxPP)...) {
			for _, ep := range heldOr(stock.EP, slices.Compact([]int{1, tp})...) {
				if tp*pp <= mostGPUs && m.Check(model.Parallel{TP: tp, PP: pp, EP: ep}) == nil {
					s := stock
					s.TP, s.PP, s.EP = tp, pp, ep
					list = append(list, s)
				}
			}
		}
	}
	slices.SortStableFunc(list, func(a, b calc.Scenario) int {
		return cmp.Or(cmp.Compare(a.TP*a.PP, b.TP*b.PP), cmp.Compare(a.PP, b.PP))
	})
	return list
}

func heldOr(held int, choices ...int) []int {
	if held > 0 {
		return []int{held}
	}
	return choices
}

// upTo lists the powers of two.
func upTo(limit int) (degrees []int) {
	for degree := 1; degree <= limit; degree *= 2 {
		degrees = append(degrees, degree)
	}
	return degrees
}

// budgets lists a layout with each step budget under which it fits, the engine's own first.
func budgets(c *calc.Calculator, layout calc.Scenario) []calc.Scenario {
	const promptsInAStep = 8 // A budget for more than this changes next to nothing.
	list := []calc.Scenario{layout}
	full, _ := c.Resolve(layout) // Fits is false of whatever is invalid.
	for _, tokens := range stepBudgets {
		idle := tokens > max(full.MaxBatchTokens, promptsInAStep*(full.InputTokens-full.CachedTokens))
		// Engines refuse a budget that cannot give each running request a token.
		if layout.MaxBatchTokens == 0 && tokens != full.MaxBatchTokens && tokens >= layout.MaxSeqs && !idle {
			list = append(list, layout)
			list[len(list)-1].MaxBatchTokens = tokens
		}
	}
	return slices.DeleteFunc(list, func(s calc.Scenario) bool { return !c.Fits(s) })
}
