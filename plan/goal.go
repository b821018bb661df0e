package plan

import "github.com/ridgepoint/ridgepoint/calc"

// MaxGPUs is the most GPUs that a plan may use.
const MaxGPUs = 65_536

const maxTargetMs = 1e10

// A Goal is what a deployment must do. The zero Goal is valid. [GoalOptions]
// describes each part.
type Goal struct {
	// Scenario gives the model, the workload and the engine. Its load, if it has
	// one, is the total that the replicas share; without one, each replica takes
	// all the users that it can. Any of [SearchedFields] that it sets is held.
	Scenario calc.Scenario

	MaxTTFTMs, MaxTPOTMs, MaxE2EMs float64
	Percentile                     int
	Cautious                       bool

	MaxGPUs                                    int
	GPUChoices, WeightsChoices, KVCacheChoices []string
}

// HasTotal reports whether the goal has a load to serve. Its offers are then
// ranked by their cost an hour, and otherwise by their cost a token.
func (g *Goal) HasTotal() bool {
	return g.Scenario.Concurrency > 0 || g.Scenario.Rate > 0 || g.Scenario.Batch > 0
}

// SearchedFields names the fields that the planner chooses unless they are set.
func SearchedFields() []string { return []string{"gpu", "tp", "pp", "ep", "max_batch_tokens"} }

func (g *Goal) request() calc.Request {
	return calc.Request{Scenario: &g.Scenario, Options: []calc.Option{
		{Variable: &g.MaxTPOTMs, Field: calc.Field{
			Name: "max_tpot_ms", Placeholder: "MS", Label: "Per token", Unit: "ms", Kind: calc.Number, Max: maxTargetMs,
			Help: "The longest time per output token (TPOT) to accept.",
		}},
		{Variable: &g.MaxTTFTMs, Field: calc.Field{
			Name: "max_ttft_ms", Placeholder: "MS", Label: "First token", Unit: "ms", Kind: calc.Number, Max: maxTargetMs,
			Help: "The longest time to first token (TTFT) to accept; by default 2 s, and 0.5 ms more for each prompt token.",
		}},
		{Variable: &g.MaxE2EMs, Field: calc.Field{
			Name: "max_e2e_ms", Placeholder: "MS", Label: "End to end", Unit: "ms", Kind: calc.Number, Max: maxTargetMs,
			Help: "The longest time for a whole answer to accept.",
		}},
		{Variable: &g.Percentile, Field: calc.Field{
			Name: "percentile", Placeholder: "50|90|99", Label: "Met by", Kind: calc.Integer, Choices: []string{"50", "90", "99"},
			Help: "50, 90 or 99: the per cent of requests that must meet the targets. By default their mean must.",
		}},
		{Variable: &g.Cautious, Field: calc.Field{
			Name: "cautious", Label: "Leave room for error", Kind: calc.Switch,
			Help: "Meet the targets even at the slow end of the prediction's range.",
		}},
		{Variable: &g.MaxGPUs, Field: calc.Field{
			Name: "max_gpus", Placeholder: "N", Label: "GPU budget", Unit: "GPUs", Kind: calc.Integer, Max: MaxGPUs,
			Help: "The most GPUs to use, in all replicas together.",
		}},
		{Variable: &g.GPUChoices, Field: calc.Field{
			Name: "gpu_choices", Placeholder: "LIST", Label: "GPUs to try", Kind: calc.List,
			Help: `GPU ids with commas between, or "all"; by default the one in gpu, or else those whose kernels were measured.`,
		}},
		{Variable: &g.WeightsChoices, Field: calc.Field{
			Name: "weights_choices", Placeholder: "LIST", Label: "Weights to try", Kind: calc.List,
			Help: "Precisions that you accept, such as bf16,fp8; by default only that of weights. Output quality is not modelled.",
		}},
		{Variable: &g.KVCacheChoices, Field: calc.Field{
			Name: "kv_cache_choices", Placeholder: "LIST", Label: "KV caches to try", Kind: calc.List,
			Help: "The same for the KV cache.",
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
