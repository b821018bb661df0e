package plan

import "math"

// HoursPerMonth is the month that clouds bill by.
const HoursPerMonth = 730

// Costs are in dollars, and absent where the GPU has no price.
type Costs struct {
	USDPerHour float64 `json:"usd_per_hour,omitempty"`
	// USDPerMillionTokens sets the whole cost against output tokens, at full load.
	USDPerMillionTokens float64 `json:"usd_per_million_tokens,omitempty"`
	// USDPerMonth keeps all GPUs all month. ScaledUSDPerMonth, which is present where
	// the daily load varies, keeps only the replicas that each hour needs.
	USDPerMonth       float64 `json:"usd_per_month,omitempty"`
	ScaledUSDPerMonth float64 `json:"scaled_usd_per_month,omitempty"`
	// TotalUSD is the cost of a batch.
	TotalUSD float64 `json:"total_usd,omitempty"`

	// These share the fixed fleet's cost between input and output by the GPU time
	// that each takes, over the tokens that the daily load really brings.
	USDPerMillionInputTokens  float64 `json:"usd_per_million_input_tokens,omitempty"`
	USDPerMillionOutputTokens float64 `json:"usd_per_million_output_tokens,omitempty"`

	API *APIComparison `json:"api,omitempty"`
}

// An APIComparison holds an offer against the prices of an API, over a month or a batch.
type APIComparison struct {
	// Tokens is the volume, input and output together, and USD what the API charges for it.
	Tokens float64 `json:"tokens"`
	USD    float64 `json:"usd"`
	// SavingUSD is what the fixed fleet saves. It is negative where the API is cheaper.
	SavingUSD float64 `json:"saving_usd"`
	// BreakEvenTokens is the volume at which both cost the same, and PeakTokens
	// the volume if the load were always at its peak.
	BreakEvenTokens float64 `json:"break_even_tokens"`
	PeakTokens      float64 `json:"peak_tokens"`
}

// WithoutPricing is the goal without the options that price offers but do not
// choose them. Goals that differ in those alone can share a search; see [Search.Reprice].
func (g Goal) WithoutPricing() Goal {
	g.DailyLoad, g.APIInputUSD, g.APIOutputUSD = "", 0, 0
	return g
}

// Reprice gives the search's plans the daily load and the API's prices of another.
func (s *Search) Reprice(as *Search) {
	s.dailyLoad, s.goal.APIInputUSD, s.goal.APIOutputUSD = as.dailyLoad, as.goal.APIInputUSD, as.goal.APIOutputUSD
}

// exactDollars drops the error of floating point, so that equal costs compare as equal.
func exactDollars(usd float64) float64 { return math.Round(usd*1e6) / 1e6 }

// price sets the costs that rank offers.
func (o *Offer) price() {
	o.USDPerHour = exactDollars(float64(o.GPUs) * o.layout.gpu.usdPerHour)
	o.USDPerMonth = exactDollars(o.USDPerHour * HoursPerMonth)
	o.USDPerMillionTokens = o.USDPerHour / 3600 / o.OutputTPS * 1e6
	o.TotalUSD = o.USDPerHour * o.FinishHours
}

// priceOverAMonth sets the other costs. A batch has them over its own time.
func (o *Offer) priceOverAMonth() {
	if o.USDPerHour == 0 {
		return
	}
	s := o.layout.search
	usd, hours, share := o.USDPerMonth, float64(HoursPerMonth), s.dailyLoad.Mean()
	if o.FinishHours > 0 {
		usd, hours = o.TotalUSD, o.FinishHours
	}
	if o.ScaledUSDPerMonth, o.API = 0, nil; share < 1 {
		gpuHours := 0
		for _, share := range s.dailyLoad {
			gpuHours += o.GPUsAt(share)
		}
		o.ScaledUSDPerMonth = usd * float64(gpuHours) / float64(len(s.dailyLoad)*o.GPUs)
	}
	seconds := 3600 * hours * share
	input, output := o.copies()*o.Result.InputTPS*seconds, o.OutputTPS*seconds
	if s.goal.Scenario.Trace != s.wholeTrace { // The replay of its peak ends with the last answer, which dilutes the throughput.
		input, output = s.traceRate(0)*s.request.InputTokens*seconds, s.traceRate(0)*s.request.OutputTokens*seconds
	}
	prefill := o.prefillShare()
	o.USDPerMillionInputTokens, o.USDPerMillionOutputTokens = 1e6*usd*prefill/input, 1e6*usd*(1-prefill)/output
	if charge := (input*s.goal.APIInputUSD + output*s.goal.APIOutputUSD) / 1e6; charge > 0 {
		tokens := input + output
		o.API = &APIComparison{Tokens: tokens, USD: charge, SavingUSD: charge - usd, BreakEvenTokens: tokens * usd / charge, PeakTokens: tokens / share}
	}
}

// GPUsAt is how many GPUs serve a share of the peak, if no replica is to have
// more load than it has then. The spares stay, and one replica in each pool.
func (o *Offer) GPUsAt(share float64) int {
	scaled := func(replicas int) int { return max(int(math.Ceil(share*float64(replicas)-1e-9)), min(replicas, 1)) }
	return o.layout.rentedGPUs(size{replicas: scaled(o.size.replicas), prefillReplicas: scaled(o.size.prefillReplicas)})
}

// prefillShare is the share of the GPUs' time that prompts take.
func (o *Offer) prefillShare() float64 {
	l := o.layout
	if prefillGPUs := float64(o.PrefillReplicas * l.prefillGPUs); prefillGPUs > 0 {
		return prefillGPUs / (prefillGPUs + float64(o.Replicas*l.replicaGPUs))
	}
	if o.Result.MeanBatch == 0 {
		return 1
	}
	// By Little's law, from the time that each request decodes.
	running := o.OutputTPS / float64(o.size.replicas) * o.Result.TPOTMs / 1000
	return l.decode.At(running).PrefillShare
}
