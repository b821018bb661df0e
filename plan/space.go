package plan

import (
	"cmp"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

// This file says what a search may choose from.

const (
	// A replica without data-parallel attention has up to usualReplicaGPUs, or
	// twice the fewest that fit if that is more.
	usualReplicaGPUs = 8
	maxTP, maxPP     = 8, 16
	// One with it has up to maxWideGPUs, in ranks of up to maxRankTP.
	maxWideGPUs, maxRankTP = 64, 4
)

// AllGPUs is the choice that means every GPU that has a price.
const AllGPUs = "all"

// GPUs lists the ids that the goal tries. Unless asked, it leaves out GPUs that
// are hard to rent or were never measured: a search for the cheapest would
// otherwise favour whichever inference is most hopeful.
func (g Goal) GPUs() (ids []string) {
	all := slices.Contains(g.GPUChoices, AllGPUs)
	if !all && (len(g.GPUChoices) > 0 || g.Scenario.GPU != "") {
		return distinctOr(g.GPUChoices, g.Scenario.GPU)
	}
	prices, _ := g.Scenario.Prices.Table() // Start reports a bad one.
	for _, chip := range gpu.All() {
		usual := chip.CommonlyRented && calc.HasServingRuns(chip)
		if (all || usual) && cmp.Or(prices[chip.ID], calc.PriceOf(chip.ID).GPUHourUSD) > 0 {
			ids = append(ids, chip.ID)
		}
	}
	return ids
}

// A gpuChoice is one kind of GPU, with all that may run on it.
type gpuChoice struct {
	gpu.GPU
	usdPerHour float64         // zero if it has no price
	variants   []calc.Scenario // each precision and speculation, with no layout
}

func (g *Goal) gpuChoices(c *calc.Calculator) (choices []*gpuChoice, err error) {
	base, ids := g.Scenario, g.GPUs()
	if base.GPUHourUSD > 0 && base.GPU == "" && len(ids) > 1 {
		return nil, blamef("gpu_hour_usd", "name the GPU that has this price, or give prices such as h100-sxm=2.1,b200=4.9")
	}
	prices, err := base.Prices.Table()
	if err != nil {
		return nil, calc.Blame("prices", err)
	}
	for _, id := range ids {
		s := base
		s.GPU, s.Prices = id, ""
		chip, err := c.GPU(s)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(choices, func(other *gpuChoice) bool { return other.GPU == chip }) {
			continue // It has two names.
		}
		if base.GPU != "" && !sameGPU(c, s, base) {
			s.GPUHourUSD = 0
		}
		if chip.ID != gpu.CustomID {
			s.GPU = chip.ID
		}
		s.GPUHourUSD = cmp.Or(prices[chip.ID], s.GPUHourUSD)
		choice := &gpuChoice{GPU: chip, usdPerHour: cmp.Or(s.GPUHourUSD, calc.PriceOf(chip.ID).GPUHourUSD)}
		if choice.usdPerHour == 0 && (len(ids) > 1 || g.MaxUSDPerMonth > 0) {
			return nil, blamef("prices", "the %s has no price to compare; give one, as in %s=0.5", chip.Name, chip.ID)
		}
		if choice.variants, err = g.variants(s); err != nil {
			return nil, err
		}
		choices = append(choices, choice)
	}
	return choices, nil
}

// variants lists a scenario in each precision, and with each speculation, that the goal allows.
func (g *Goal) variants(s calc.Scenario) (list []calc.Scenario, err error) {
	speculating, err := g.speculations(s)
	if err != nil {
		return nil, err
	}
	for _, s := range speculating {
		for _, weights := range distinctOr(g.WeightsChoices, string(s.Weights)) {
			for _, cache := range distinctOr(g.KVCacheChoices, string(s.KVCache)) {
				if err := cmp.Or(calc.Blame("weights_choices", s.Set("weights", weights)), calc.Blame("kv_cache_choices", s.Set("kv_cache", cache))); err != nil {
					return nil, err
				}
				list = append(list, s)
			}
		}
	}
	return list, nil
}

// draftLengths are tried unless the length or its yield is given. A large batch favours a short draft.
var draftLengths = []int{1, 3}

func (g *Goal) speculations(given calc.Scenario) ([]calc.Scenario, error) {
	own := given
	if len(g.SpeculationChoices) > 0 && own.Speculation == "" {
		own.DraftTokens, own.DraftModel, own.AcceptedTokens = 0, "", 0 // They describe the choices.
	}
	list := []calc.Scenario{own}
	for _, method := range distinctOr(g.SpeculationChoices) {
		s := given
		if method == "none" {
			s.Speculation, s.DraftTokens, s.DraftModel, s.AcceptedTokens = "", 0, "", 0
		} else if err := s.Set("speculation", method); err != nil {
			return nil, calc.Blame("speculation_choices", err)
		}
		if s.Speculation == own.Speculation {
			continue
		}
		if s.Speculation == engine.MTP || s.Speculation == engine.NGram {
			s.DraftModel = ""
		}
		if s.Speculation == "" || s.DraftTokens > 0 || s.AcceptedTokens > 0 {
			list = append(list, s)
			continue
		}
		for _, s.DraftTokens = range draftLengths {
			list = append(list, s)
		}
	}
	return list, nil
}

// distinctOr returns each choice once, or the fallback if there are none.
func distinctOr(choices []string, fallback ...string) []string {
	if len(choices) == 0 {
		return fallback
	}
	return slices.Compact(slices.Sorted(slices.Values(choices)))
}

// splits lists the ways to split the model that keep the held degrees, the
// smallest first, whether or not they fit.
func (s *Search) splits(held model.Parallel, chip *gpuChoice) (list []model.Parallel) {
	add := func(p model.Parallel) {
		if p.GPUs() <= s.mostGPUs(chip) && s.model.Check(p) == nil {
			list = append(list, p)
		}
	}
	for _, tp := range heldOr(held.TP, powersOfTwo(min(chip.DomainGPUs, maxTP))...) {
		for _, dp := range s.attentionRanks(held, tp) {
			stages, sets := powersOfTwo(maxPP), slices.Compact([]int{1, tp})
			if dp > 1 {
				stages, sets = []int{1}, []int{tp * dp}
			}
			for _, pp := range heldOr(held.PP, stages...) {
				for _, ep := range heldOr(held.EP, sets...) {
					add(model.Parallel{TP: tp, DP: dp, PP: pp, EP: ep})
				}
			}
		}
	}
	stable.Sort(list, func(a, b model.Parallel) int {
		return cmp.Or(cmp.Compare(a.GPUs(), b.GPUs()), cmp.Compare(a.DP, b.DP), cmp.Compare(a.PP, b.PP))
	})
	return list
}

func (s *Search) attentionRanks(held model.Parallel, tp int) []int {
	if s.goal.Simple || s.model.Experts() == nil || (tp > maxRankTP && held.TP == 0) {
		return heldOr(held.DP, 1)
	}
	return heldOr(held.DP, powersOfTwo(max(maxWideGPUs/tp, 1))...)
}

func heldOr(held int, choices ...int) []int {
	if held > 0 {
		return []int{held}
	}
	return choices
}

func powersOfTwo(limit int) (degrees []int) {
	for degree := 1; degree <= limit; degree *= 2 {
		degrees = append(degrees, degree)
	}
	return degrees
}

// withSplit leaves dp unset where it is 1, as most set-ups have no use for it.
func withSplit(s calc.Scenario, p model.Parallel) calc.Scenario {
	s.TP, s.DP, s.PP, s.EP = p.TP, p.DP, p.PP, p.EP
	if p.DP == 1 {
		s.DP = 0
	}
	return s
}

// tunings lists a layout's scenario under other limits than the engine's own.
func (s *Search) tunings(l *layout) (list []calc.Scenario) {
	const promptsInAStep = 8 // A budget for more than this changes next to nothing.
	given, own := l.scenario, l.decode.Scenario
	// Nothing else keeps a batch from filling the cache, however slow that makes each token.
	if s.goal.Ranking() == ByJob && given.MaxSeqs == 0 && s.goal.MaxTPOTMs+s.goal.MaxITLMs > 0 {
		for _, share := range []float64{0.95, 0.75, 0.5} {
			limited := given
			limited.MaxSeqs = max(int(share*l.point.Running)/own.DP, 1)
			list = append(list, limited)
		}
	}
	if given.MaxBatchTokens > 0 || l.prefill != nil {
		return list
	}
	budgets := []int{1024, 2048, 8192, 16384}
	if s.goal.MaxITLMs > 0 {
		budgets = append(budgets, 512, 256) // A prompt stalls every answer for one step.
	}
	for _, tokens := range budgets {
		idle := tokens > max(own.MaxBatchTokens, promptsInAStep*int(s.request.NewTokens))
		// Engines refuse a budget that cannot give each running request a token.
		if tokens != own.MaxBatchTokens && tokens >= given.MaxSeqs && !idle {
			list = append(list, given)
			list[len(list)-1].MaxBatchTokens = tokens
		}
	}
	return list
}
