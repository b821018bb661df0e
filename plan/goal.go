package plan

import "github.com/ridgepoint/ridgepoint/calc"

// MaxGPUs is the most GPUs that a plan may use.
const MaxGPUs = 65_536

// A Goal is what a deployment must do. The zero Goal is valid. [GoalOptions]
// describes each part.
type Goal struct {
	// Scenario gives the model, the workload, the engine and the prices. Its load,
	// if it has one, is the total that the replicas share; without one, each takes
	// all the users that it can. Any of [SearchedFields] that it sets is held.
	Scenario calc.Scenario

	MaxTTFTMs, MaxTPOTMs, MaxITLMs, MaxE2EMs float64
	DeadlineHours                            float64
	Percentile                               int
	Cautious                                 bool

	MaxGPUs        int
	MaxUSDPerMonth float64
	SpareReplicas  int
	WholeNodes     bool

	GPUChoices, WeightsChoices, KVCacheChoices, SpeculationChoices []string
	Simple, Aggregated                                             bool

	DailyLoad                 string
	APIInputUSD, APIOutputUSD float64
}

// HasTotal reports whether the goal has a load to serve.
func (g *Goal) HasTotal() bool {
	s := &g.Scenario
	return s.Concurrency > 0 || s.Rate > 0 || s.Batch > 0 || s.Trace != nil
}

// A Ranking is the cost by which offers are ordered.
type Ranking string

// The rankings.
const (
	ByHour   Ranking = "hour"   // users, a rate or a trace: dollars an hour
	ByJob    Ranking = "job"    // a batch: dollars in all
	ByToken  Ranking = "token"  // no load: dollars an output token
	ByBudget Ranking = "budget" // no load, but a monthly budget: the most output first
)

// Ranking says how the goal's offers are ordered.
func (g *Goal) Ranking() Ranking {
	switch {
	case g.Scenario.Batch > 0 && g.Scenario.Trace == nil:
		return ByJob
	case g.HasTotal():
		return ByHour
	case g.MaxUSDPerMonth > 0:
		return ByBudget
	}
	return ByToken
}

// SearchedFields names the fields that the planner chooses unless they are set.
func SearchedFields() []string {
	return []string{
		"gpu", "tp", "dp", "pp", "ep", "replicas", "max_batch_tokens",
		"prefill_replicas", "prefill_tp", "prefill_dp", "prefill_pp", "prefill_ep",
	}
}

func (g *Goal) request() calc.Request {
	const maxMs, maxUSD, maxSpares = 1e10, 1e10, 1000
	return calc.Request{Scenario: &g.Scenario, Options: []calc.Option{
		{Variable: &g.MaxTPOTMs, Field: calc.Field{
			Name: "max_tpot_ms", Placeholder: "MS", Label: "Per token", Unit: "ms", Kind: calc.Number, Max: maxMs,
			Help: "The longest time per output token (TPOT) to accept. For users or a rate with no other target on tokens, 50 ms.",
		}},
		{Variable: &g.MaxTTFTMs, Field: calc.Field{
			Name: "max_ttft_ms", Placeholder: "MS", Label: "First token", Unit: "ms", Kind: calc.Number, Max: maxMs,
			Help: "The longest time to first token (TTFT) to accept; by default 2 s, and 0.5 ms more for each prompt token.",
		}},
		{Variable: &g.MaxITLMs, Field: calc.Field{
			Name: "max_itl_ms", Placeholder: "MS", Label: "Token gap", Unit: "ms", Kind: calc.Number, Max: maxMs,
			Help: "The longest gap between two tokens (ITL) to accept, stalls included. It holds at the percentile, or else at p99.",
		}},
		{Variable: &g.MaxE2EMs, Field: calc.Field{
			Name: "max_e2e_ms", Placeholder: "MS", Label: "End to end", Unit: "ms", Kind: calc.Number, Max: maxMs,
			Help: "The longest time for a whole answer to accept. For a batch it bounds the last request.",
		}},
		{Variable: &g.DeadlineHours, Field: calc.Field{
			Name: "deadline_hours", Placeholder: "HOURS", Label: "Deadline", Unit: "hours", Kind: calc.Number, Max: 100_000,
			Help: "The time in which a batch must finish.",
		}},
		{Variable: &g.Percentile, Field: calc.Field{
			Name: "percentile", Placeholder: "50|90|95|99", Label: "Met by", Kind: calc.Integer, Choices: []string{"50", "90", "95", "99"},
			Help: "The per cent of requests that must meet the targets. By default their mean must.",
		}},
		{Variable: &g.Cautious, Field: calc.Field{
			Name: "cautious", Label: "Leave room for error", Kind: calc.Switch,
			Help: "Meet the targets even at the slow end of the prediction's range.",
		}},
		{Variable: &g.MaxGPUs, Field: calc.Field{
			Name: "max_gpus", Placeholder: "N", Label: "GPU budget", Unit: "GPUs", Kind: calc.Integer, Max: MaxGPUs,
			Help: "The most GPUs to use, in all replicas together.",
		}},
		{Variable: &g.MaxUSDPerMonth, Field: calc.Field{
			Name: "max_usd_per_month", Placeholder: "USD", Label: "Monthly budget", Unit: "$", Kind: calc.Number, Max: maxUSD,
			Help: "The most to spend in a month of 730 hours. With no load given, the plan is the most load that this buys.",
		}},
		{Variable: &g.SpareReplicas, Field: calc.Field{
			Name: "spare_replicas", Placeholder: "N", Label: "Spare replicas", Kind: calc.Integer, Max: maxSpares,
			Help: "Replicas to add to each pool, so that the targets hold while that many are down.",
		}},
		{Variable: &g.WholeNodes, Field: calc.Field{
			Name: "whole_nodes", Label: "Rent whole nodes", Kind: calc.Switch,
			Help: "Pay for whole hosts, usually of 8 GPUs, and fill them with replicas.",
		}},
		{Variable: &g.GPUChoices, Field: calc.Field{
			Name: "gpu_choices", Placeholder: "LIST", Label: "GPUs to try", Kind: calc.List,
			Help: `GPU ids with commas between, or "all"; by default the one in gpu, or else the commonly rented ones with measured serving runs.`,
		}},
		{Variable: &g.WeightsChoices, Field: calc.Field{
			Name: "weights_choices", Placeholder: "LIST", Label: "Weights to try", Kind: calc.List,
			Help: "Precisions that you accept, such as bf16,fp8; by default only that of weights. Output quality is not modelled.",
		}},
		{Variable: &g.KVCacheChoices, Field: calc.Field{
			Name: "kv_cache_choices", Placeholder: "LIST", Label: "KV caches to try", Kind: calc.List,
			Help: "The same for the KV cache.",
		}},
		{Variable: &g.SpeculationChoices, Field: calc.Field{
			Name: "speculation_choices", Placeholder: "LIST", Label: "Speculation to try", Kind: calc.List,
			Help: "Methods that you accept, such as mtp,eagle. Each is tried against the scenario's own, which by default is none.",
		}},
		{Variable: &g.Simple, Field: calc.Field{
			Name: "simple", Label: "Simple set-ups only", Kind: calc.Switch,
			Help: "Do not try data-parallel attention, or separate prefill and decode.",
		}},
		{Variable: &g.Aggregated, Field: calc.Field{
			Name: "aggregated", Label: "No separate prefill", Kind: calc.Switch,
			Help: "Keep prefill and decode on the same GPUs, as where hosts have no fast network.",
		}},
		{Variable: &g.DailyLoad, Field: calc.Field{
			Name: "daily_load", Placeholder: "SHAPE", Label: "Daily load", Kind: calc.List,
			Help: "The load of each hour as 24 shares of the peak, or flat, office, evening or global. By default a trace's, or else flat.",
		}},
		{Variable: &g.APIInputUSD, Field: calc.Field{
			Name: "api_input_usd", Placeholder: "USD", Label: "API input", Unit: "$/M tok", Kind: calc.Number, Max: 10_000,
			Help: "What an API charges for a million input tokens, to compare with.",
		}},
		{Variable: &g.APIOutputUSD, Field: calc.Field{
			Name: "api_output_usd", Placeholder: "USD", Label: "API output", Unit: "$/M tok", Kind: calc.Number, Max: 10_000,
			Help: "What it charges for a million output tokens.",
		}},
	}}
}

// GoalOptions lists the names that a [Goal] adds to a scenario's.
func GoalOptions() []calc.Field { return new(Goal).request().Fields() }

// Set reads text into an option or a field of the scenario, as [calc.Scenario.Set] does.
func (g *Goal) Set(name, text string) error { return g.request().Set(name, text) }

// Changes lists the options that are set, without the scenario's fields.
func (g Goal) Changes() []calc.Change { return g.request().Changes() }

// MarshalJSON writes one flat object of the fields and options that are set.
func (g Goal) MarshalJSON() ([]byte, error) { return g.request().MarshalJSON() }

// UnmarshalJSON reads such an object. A list may be an array or text.
func (g *Goal) UnmarshalJSON(data []byte) error { return g.request().UnmarshalJSON(data) }
