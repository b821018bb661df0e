package calibrate

import (
	"errors"
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
	"github.com/ridgepoint/ridgepoint/launch"
)

// readServerInfo reads what an SGLang server said of itself. A router in front of
// separate prefill lists the servers of both pools.
func (r *Run) readServerInfo(info jsontext.Value) (changes []calc.Change, modelID string, err error) {
	servers := slices.Concat(info.At("decode").Elements(), info.At("prefill").Elements())
	if len(servers) == 0 {
		servers = []jsontext.Value{info}
	}
	first := servers[0]
	if !first.At("tp_size").Exists() {
		return nil, "", nil
	}
	var readings []launch.Reading
	for _, server := range servers {
		reading := launch.ReadSettings(engine.SGLang, server.Texts())
		// The flag may be absent, or more than the server's memory allows.
		if limit := server.At("internal_states.0.effective_max_running_requests_per_dp").Number(); limit >= 1 {
			reading.Taken = slices.DeleteFunc(reading.Taken, func(t launch.Taken) bool { return t.Field == "max_seqs" })
			reading.Taken = append(reading.Taken, launch.Taken{Change: number("max_seqs", limit)})
		}
		readings = append(readings, reading)
	}
	whole := launch.Merge(readings...)
	if whole.Role != engine.Aggregated {
		return nil, "", errors.New("its server_info is of one side of separate prefill and decode; describe the run in a CSV file")
	}
	r.Assumed = append(r.Assumed, whole.Ignored...)
	if whole.Get("speculation") == "" { // A drafter's weights are counted apart.
		r.WeightsGiB = first.At("internal_states.0.memory_usage.weight").Number()
	}
	// The model is the caller's to look up, a drafter that is no preset the user's to give, and a context limit changes no time.
	_, notPreset := model.Preset(whole.Get("draft_model"))
	changes = slices.DeleteFunc(whole.Changes(), func(c calc.Change) bool {
		return c.Field == "model" || c.Field == "max_model_len" || (c.Field == "draft_model" && notPreset != nil)
	})
	return append(changes, calc.Change{Field: "engine_version", Value: first.At("version").Text()}), whole.Get("model"), nil
}
