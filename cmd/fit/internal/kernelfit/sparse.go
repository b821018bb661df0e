package kernelfit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// A moduleRow times a whole module of sparse attention, its projections included.
type moduleRow struct {
	Model     string        `csv:"model"`
	DType     string        `csv:"dtype"`
	KVDType   gpu.Precision `csv:"kv_dtype"`
	Heads     int           `csv:"heads"`
	Batch     int           `csv:"batch"`
	SeqLen    int           `csv:"seq_len"`
	KVLen     int           `csv:"kv_len"`
	Cached    int           `csv:"cached"`
	LatencyUs float64       `csv:"latency_us"`
	Flag      string        `csv:"flag"`
	Source    string        `csv:"source"`
}

// The indexers of the models that were timed, from their configs.
var indexHeads = map[string]int{"DeepSeek-V3.2": 64, "GLM-5": 32}

const (
	indexTopK = 2048
	// launchUs is what attention over a few keys takes in the other families.
	launchUs = 10
	// fewKeys is as long as a sequence may be for its module to stand for the projections.
	fewKeys = 64
	// Shorter prompts leave little but noise, and no engine takes more tokens in a step.
	minPrompt, maxTokens = 512, 32768
	// hostBoundRatio is how far above the time of its calls from Python a prefill must be.
	hostBoundRatio = 1.5
)

// projections identifies the rows whose projections do the same work.
type projections struct {
	model, dtype   string
	heads, queries int
}

// key lets all prefills share their projections' time a token, since they are large.
func (r moduleRow) key(prefill bool) (key projections, units float64) {
	if prefill {
		return projections{r.Model, r.DType, r.Heads, 0}, float64(r.Batch * r.SeqLen)
	}
	return projections{r.Model, r.DType, r.Heads, r.Batch}, 1
}

// readSparse takes from each module's time that of the fastest with as many
// queries and next to no keys. What is left is the indexer and the attention,
// but for their launch and the reading and writing of the queries, which are put back.
func readSparse(path string, g gpu.GPU, prefill bool) ([]mfu.Sample, error) {
	var rows []moduleRow
	if err := readCSV(path, &rows); err != nil {
		return nil, err
	}
	baseUs, hostUs := map[projections]float64{}, []float64{0}
	for _, r := range rows {
		if key, units := r.key(prefill); r.Flag == "" && r.SeqLen+r.KVLen+r.Cached <= fewKeys {
			baseUs[key] = min(r.LatencyUs/units, cmp.Or(baseUs[key], r.LatencyUs))
		}
		if r.Batch == 1 && r.SeqLen == 1 {
			hostUs = append(hostUs, r.LatencyUs)
		}
	}
	slices.Sort(hostUs)
	var samples []mfu.Sample
	for _, r := range rows {
		if indexHeads[r.Model] == 0 {
			return nil, fmt.Errorf("the indexer of %q is not known", r.Model)
		}
		key, units := r.key(prefill)
		if baseUs[key] == 0 || !r.tells(hostUs[len(hostUs)/2]) {
			continue
		}
		call := r.call()
		queriesUs := call.Size * float64(r.Heads) * headBytes / (g.BandwidthGBps * 1e3)
		samples = append(samples, mfu.Sample{Call: call, Source: r.Source, TimeUs: max(r.LatencyUs-units*baseUs[key], 0) + launchUs + queriesUs})
	}
	return samples, nil
}

// headBytes is a head's query and output.
const headBytes = 2 * (576 + 512)

// tells reports whether attention is a large enough part of the row to be told from the rest.
func (r moduleRow) tells(hostUs float64) bool {
	return r.Flag == "" && (r.KVLen > fewKeys || r.SeqLen >= minPrompt && r.Batch*r.SeqLen <= maxTokens && r.LatencyUs > hostBoundRatio*hostUs)
}

func (r moduleRow) call() mfu.Call {
	op := mfu.Op{Family: mfu.SparseDecode, KVDType: r.KVDType, Heads: r.Heads, TopK: indexTopK, IndexHeads: indexHeads[r.Model]}
	if r.KVLen > 0 {
		return mfu.Call{Op: op, Size: float64(r.Batch), Length: float64(r.KVLen)}
	}
	op.Family = mfu.SparsePrefill
	return mfu.Call{Op: op, Size: float64(r.Batch * r.SeqLen), Length: float64(r.Cached + r.SeqLen/2)}
}
