package summary

import (
	"fmt"
	"math"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
)

// Dollars writes a cost, which is missing where it is zero. A large sum has all its dollars, as a bill does.
func Dollars(usd float64) string {
	switch {
	case usd == 0:
		return format.Missing
	case usd >= 1000:
		return "$" + format.Int(int64(math.Round(usd)))
	}
	return format.Dollars(usd)
}

// Cost words what ranks an offer.
func (w Words) Cost(o *plan.Offer) string {
	switch {
	case o.USDPerHour == 0:
		return format.Plural(o.GPUs, "GPU")
	case w.Plan.Ranking == plan.ByJob:
		return Dollars(o.TotalUSD) + " in " + format.Millis(o.PaceMs()).String()
	case w.Plan.Ranking == plan.ByToken:
		return Dollars(o.USDPerMillionTokens) + " a million tokens"
	case w.Plan.Ranking == plan.ByBudget:
		return Dollars(o.USDPerMonth) + " a month for " + format.Number(o.OutputTPS) + " tokens a second"
	}
	return Dollars(o.USDPerMonth) + " a month"
}

// Remedy says what a remedy would give.
func (w Words) Remedy(r plan.Remedy) string {
	return r.Offer.Setup(w.Calculator) + ", for " + w.Cost(r.Offer) + w.marks(r.Offer)
}

// Price says where the price of an offer's GPU comes from.
func (w Words) Price(o *plan.Offer) string {
	chip, _ := w.Calculator.GPU(o.Fleet) // It has been predicted.
	if o.USDPerHour == 0 {
		return "The " + chip.Name + " has no price, so GPUs are counted instead."
	}
	text := fmt.Sprintf("One %s costs %s an hour", chip.Name, format.Dollars(o.USDPerHour/float64(o.GPUs)))
	switch price := calc.PriceOf(chip.ID); {
	case !o.Result.PriceAssumed:
		return text + ", at your own price."
	case price.Source != "":
		return fmt.Sprintf("%s. That is assumed: the median on %s at %s, not a quote.", text, price.Assumed, price.Source)
	default:
		return fmt.Sprintf("%s. That is assumed: a round figure of %s, not a quote.", text, price.Assumed)
	}
}

// Costs lists what an offer costs. It is empty where the GPU has no price.
func (w Words) Costs(o *plan.Offer) (items []Item) {
	if o.USDPerHour == 0 {
		return nil
	}
	busy := ""
	if o.FinishHours > 0 {
		items = []Item{{"The batch", fmt.Sprintf("%s, for %s at %s an hour", Dollars(o.TotalUSD), format.Millis(o.PaceMs()), Dollars(o.USDPerHour))}}
	} else {
		items = []Item{{"A month", fmt.Sprintf("%s for a fixed fleet: %d hours at %s", Dollars(o.USDPerMonth), plan.HoursPerMonth, Dollars(o.USDPerHour))}}
		busy = ", if the load is always at its peak"
	}
	if o.ScaledUSDPerMonth > 0 {
		items = append(items, Item{"Following the day", Dollars(o.ScaledUSDPerMonth) + " a month, with only the replicas that each hour needs"})
		busy = ", with the fixed fleet at " + format.Percent(w.Plan.DailyLoad().Mean()) + " of its peak on average"
	}
	items = append(items, Item{"A million tokens", fmt.Sprintf("%s for input and %s for output%s",
		format.Dollars(o.USDPerMillionInputTokens), format.Dollars(o.USDPerMillionOutputTokens), busy)})
	if o.API != nil {
		items = append(items, w.apiItems(o)...)
	}
	return items
}

func (w Words) apiItems(o *plan.Offer) []Item {
	api, period, direction := o.API, " a month", "more"
	if o.FinishHours > 0 {
		period = ""
	}
	if api.SavingUSD < 0 {
		direction = "less"
	}
	items := []Item{{"The API", fmt.Sprintf("%s%s for these %s tokens, which is %s %s",
		Dollars(api.USD), period, format.Short(api.Tokens), Dollars(math.Abs(api.SavingUSD)), direction)}}
	if w.Goal.APIInputUSD == 0 {
		items[0].Text += ", if its input is free: no price was given"
	} else if w.Goal.APIOutputUSD == 0 {
		items[0].Text += ", if its output is free: no price was given"
	}
	if o.FinishHours > 0 {
		return items // A larger batch costs more too.
	}
	even := format.Short(api.BreakEvenTokens) + " tokens a month, " + format.Percent(api.BreakEvenTokens/api.Tokens) + " of your volume"
	if api.BreakEvenTokens > api.PeakTokens {
		even += ", and more than your peak load would bring"
	}
	return append(items, Item{"Break-even", even})
}

func (w Words) costLines(o *plan.Offer) (lines []string) {
	for _, item := range w.Costs(o) {
		lines = append(lines, item.Label+": "+item.Text+".")
	}
	return lines
}
