package launch

import (
	"fmt"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// These stand in a command for what the user must name.
const (
	unknownCheckpoint = "YOUR_CHECKPOINT"
	unknownDrafter    = "YOUR_DRAFTER"
	firstHost         = "HOST_1"
)

// Commands are what to run, in a POSIX shell, to try a scenario on real GPUs.
type Commands struct {
	// Launch starts one replica, on port 8000. Where that takes several commands, or
	// prefill is separate, it has them all, each under its title as a comment.
	Launch string `json:"launch,omitempty"`
	// Benchmark loads the deployment as the scenario does, and saves a file to
	// calibrate with. Offline, it is the same as Launch.
	Benchmark string `json:"benchmark,omitempty"`
	// Steps are all the commands in order: every role and host, the router and the benchmarks.
	Steps []Step `json:"steps,omitempty"`
	// Notes say what the commands cannot do by themselves.
	Notes []string `json:"notes,omitempty"`
}

// A Step is what to run in one shell. It first saves any config file that it needs.
type Step struct {
	Title string `json:"title"`
	Text  string `json:"text"`
	// Host counts from 1 the hosts of a replica that has a step for each.
	Host int `json:"host,omitempty"`
	// Measures is true for a benchmark of servers that earlier steps have started.
	Measures bool `json:"measures,omitempty"`
}

// A writer is a whole deployment, with its defaults, on its way to commands.
type writer struct {
	calc.Scenario
	Commands
	checkpoint, drafter string
	quantise            bool // the engine turns a 16-bit checkpoint into FP8 as it loads
}

// Write gives the commands of a whole deployment, or the error that predicting it
// would. They state every limit that the prediction assumed, since the engines'
// defaults change between releases.
func Write(c *calc.Calculator, s calc.Scenario) (Commands, error) {
	pools, err := c.Pools(s)
	if err != nil {
		return Commands{}, err
	}
	last := &pools[len(pools)-1]
	w := &writer{}
	w.Scenario, _ = c.Resolve(s) // Pools has done so.
	if t := w.Trace; t != nil {  // The nearest that a benchmark comes to it is its mean rate.
		const leastMs = 1000
		spanMs := max((t.Requests[len(t.Requests)-1].SentMs-t.Requests[0].SentMs)/w.TraceSpeed, leastMs)
		w.Rate = max(thousandths(1000*float64(len(t.Requests))/spanMs), 0.001)
	}
	w.chooseCheckpoint(&last.Worker)
	w.chooseDrafter(c)
	if s.MaxModelLen == 0 {
		w.MaxModelLen = roomyLength(pools, w.MaxModelLen)
		w.notef("The server will refuse requests of more than %d tokens, prompt and answer together.", w.MaxModelLen)
	}
	if m := last.Worker.Model; m.ContextTokens > 0 && w.MaxModelLen > m.ContextTokens {
		w.notef("The model's context is %d tokens: extend it, or the engine will not start.", m.ContextTokens)
	}
	for i := range pools {
		w.start(newReplica(w, &pools[i], &s))
	}
	if w.Launch = w.script(); w.Offline {
		w.Benchmark = w.Launch
		return w.Commands, nil
	}
	if w.routed() {
		if w.route(); w.PrefillReplicas > 0 {
			w.Launch = w.script()
		}
	}
	w.measure(&s)
	return w.Commands, nil
}

func (w *writer) routed() bool { return !w.Offline && w.Replicas+w.PrefillReplicas > 1 }

func (w *writer) notef(format string, args ...any) {
	w.Notes = noted(w.Notes, fmt.Sprintf(format, args...))
}

// script joins the steps so far.
func (w *writer) script() string {
	if len(w.Steps) == 1 {
		return w.Steps[0].Text
	}
	texts := make([]string, len(w.Steps))
	for i, step := range w.Steps {
		texts[i] = "# " + step.Title + "\n" + step.Text
	}
	return strings.Join(texts, "\n\n")
}

func (w *writer) chooseCheckpoint(worker *engine.Worker) {
	m := worker.Model
	w.checkpoint = repository(w.Model, m)
	w.quantise = w.Weights == gpu.FP8 && m.ServedWeights() == gpu.BF16 && dialectOf(w.Engine).quantises
	converted := w.quantise || w.Weights == gpu.FP32 && m.ServedWeights() == gpu.BF16
	if w.checkpoint == "" || w.Weights != m.ServedWeights() && !converted {
		held := w.Weights
		if converted {
			held = m.Weights
		}
		w.checkpoint = unknownCheckpoint
		w.notef("Replace %s with the id or path of this model in %s.", unknownCheckpoint, strings.ToUpper(string(held)))
	}
	if m.RemoteCode {
		spelling := program(w.Engine).flag("trust").name()
		w.notef("This checkpoint runs code of its own. Read that, then add %s, or the engine and the benchmark will not start.", spelling)
	}
}

func (w *writer) chooseDrafter(c *calc.Calculator) {
	switch w.Speculation {
	case engine.EAGLE:
		w.drafter = repository(w.DraftModel, new(model.Model))
	case engine.DraftModel:
		m, _ := c.Model(calc.Scenario{Model: w.DraftModel}) // It has been resolved.
		w.drafter = repository(w.DraftModel, m)
	default:
		return
	}
	if w.drafter == "" {
		w.drafter = unknownDrafter
		kind := "the draft model"
		if w.Speculation == engine.EAGLE {
			kind = "an EAGLE-3 head for this model"
		}
		w.notef("Replace %s with the id or path of %s.", unknownDrafter, kind)
	}
}

// repository is the Hugging Face id or the path of a model as the user named it,
// or empty. It can never be taken for a flag.
func repository(name string, m *model.Model) string {
	for _, id := range [...]string{strings.TrimSpace(name), m.Repository} {
		if strings.Contains(id, "/") && id[0] != '-' && madeOf(id, "_-./") {
			return id
		}
	}
	return ""
}

// roomyLength leaves real requests room above the longest of the scenario, as
// far as the model's context and the caches allow. It changes no latency.
func roomyLength(pools []calc.Pool, longest int) int {
	tokens := 8192
	for tokens < 2*longest {
		tokens *= 2
	}
	for i := range pools {
		if limit := pools[i].Worker.Model.ContextTokens; limit > 0 {
			tokens = min(tokens, limit)
		}
		for tokens > longest && !pools[i].SurelyHolds(tokens) {
			tokens /= 2
		}
	}
	return max(tokens, longest)
}
