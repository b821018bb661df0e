package calc

import (
	"cmp"
	"slices"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// A Scenario is a deployment and its load. A zero field takes its default, so
// the zero Scenario is valid. It is comparable. [Fields] describes each field.
type Scenario struct {
	Model          string // a preset, its Hugging Face id, or the text of a config.json
	GPU            string // an id, or the text of a JSON object of datasheet figures
	Engine         engine.ID
	EngineVersion  string
	Weights        gpu.Precision
	KVCache        gpu.Precision
	TP, DP, PP, EP int

	Replicas int
	Routing  string

	// With prefill replicas, the fields without the prefix describe decode.
	PrefillReplicas                            int
	PrefillTP, PrefillDP, PrefillPP, PrefillEP int
	PrefillMaxBatchTokens, PrefillMaxSeqs      int

	Speculation    engine.Speculation
	DraftTokens    int
	DraftModel     string // as Model
	AcceptedTokens float64

	// The load is one of these three.
	Concurrency int
	Rate        float64
	Batch       int

	Offline                                 bool
	InputTokens, OutputTokens, CachedTokens int
	LengthSpread                            float64
	Requests                                int
	Arrivals                                string
	Burstiness                              float64
	InputP99, OutputP99                     int
	Turns, TurnTokens                       int
	ThinkS                                  float64
	Workload                                string

	// Trace replaces the load and the lengths by a log of requests. It is no
	// field, so JSON and links leave it out.
	Trace      *traffic.Trace
	TraceSpeed float64

	MaxBatchTokens, MaxSeqs int
	MemoryUtilization       float64
	OffloadGiB              float64
	StreamInterval          int
	MaxModelLen             int

	GPUHourUSD float64
	Prices     Prices

	AttentionRank    int
	MatmulSpeed      float64
	LaunchOverheadUs float64
	SetupMs          float64

	Calibration string // the JSON text of a [Calibration]
}

// The kinds of arrivals.
const (
	PoissonArrivals = "poisson"
	EvenArrivals    = "even"
)

// The kinds of routing.
const (
	StickyRouting      = "sticky"
	LeastLoadedRouting = "least_loaded"
	RoundRobinRouting  = "round_robin"
)

// Parallel is how one replica is split; a decode replica, if there are two pools.
func (s Scenario) Parallel() model.Parallel {
	return model.Parallel{TP: s.TP, DP: s.DP, PP: s.PP, EP: s.EP}
}

// GPUs counts the GPUs of the whole deployment.
func (s Scenario) GPUs() int {
	return max(s.Replicas, 1)*s.Parallel().GPUs() + s.PrefillReplicas*s.PrefillPool().Parallel().GPUs()
}

// PrefillPool describes the prefill replicas by the fields without the prefix.
// Their layout is by default decode's, and their limits the engine's.
func (s Scenario) PrefillPool() Scenario {
	p := s
	p.TP, p.DP, p.PP = cmp.Or(s.PrefillTP, s.TP), cmp.Or(s.PrefillDP, s.DP), cmp.Or(s.PrefillPP, s.PP)
	p.EP = s.PrefillEP
	if p.EP == 0 {
		// Decode's sets of experts, as far as they divide a stage of this pool.
		p.EP = gcd(max(s.EP, 1), p.Parallel().StageGPUs())
	}
	p.Replicas, p.MaxBatchTokens, p.MaxSeqs = s.PrefillReplicas, s.PrefillMaxBatchTokens, s.PrefillMaxSeqs
	return p.DecodePool()
}

// DecodePool is the scenario without its prefill replicas.
func (s Scenario) DecodePool() Scenario {
	s.PrefillReplicas, s.PrefillTP, s.PrefillDP, s.PrefillPP, s.PrefillEP = 0, 0, 0, 0, 0
	s.PrefillMaxBatchTokens, s.PrefillMaxSeqs = 0, 0
	return s
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// LoadFields names the fields of which a scenario sets at most one.
func LoadFields() []string { return []string{"concurrency", "rate", "batch"} }

// Set reads text into the named field; empty text restores its default. The
// name may have hyphens for underscores, and any letter case. On an error, a
// [*FieldError], s is unchanged.
func (s *Scenario) Set(name, text string) error {
	field, err := LookupField(name)
	if err != nil {
		return err
	}
	return field.set(s, text)
}

// Get returns the named field as text, empty if it has its default or is unknown.
func (s Scenario) Get(name string) string {
	field, err := LookupField(name)
	if err != nil {
		return ""
	}
	return field.get(&s)
}

// A Change gives one field a new value, as [Scenario.Set] reads it.
type Change struct {
	Field string `json:"field"`
	Value string `json:"value"`
}

// With returns s after the changes. A new load replaces the old one, of whatever kind.
func (s Scenario) With(changes ...Change) (Scenario, error) {
	for _, change := range changes {
		field, err := LookupField(change.Field)
		if err != nil {
			return s, err
		}
		if change.Value != "" && slices.Contains(LoadFields(), field.Name) {
			s.Concurrency, s.Rate, s.Batch = 0, 0, 0
		}
		if err := field.set(&s, change.Value); err != nil {
			return s, err
		}
	}
	return s, nil
}
