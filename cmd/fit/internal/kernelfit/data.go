package kernelfit

import (
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gocarina/gocsv"

	"github.com/ridgepoint/ridgepoint/bench"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// Data holds one GPU's measurements.
type Data struct {
	GPU gpu.GPU
	// Dense groups get formulas of their own. Few are too small for that, and
	// correct another GPU's table.
	Dense, Few []mfu.Group
}

// Groups lists the groups of both sorts.
func (d Data) Groups() []mfu.Group { return slices.Concat(d.Dense, d.Few) }

// minDenseRows is what a formula needs. Collectives and wide experts have few shapes,
// and DeltaNet's formula few constants.
func minDenseRows(family mfu.Family) int {
	if family.IsCollective() || family == mfu.GDNDecode || family == mfu.GDNPrefill || family == mfu.WideMoE {
		return 40
	}
	return 500
}

// Load reads a GPU's public measurements from the folders kernels and kernels-extended in dir.
func Load(dir string, g gpu.GPU) (Data, error) {
	paths, _ := filepath.Glob(filepath.Join(dir, "kernels*", g.ID, "*.csv.gz"))
	if len(paths) == 0 {
		return Data{}, fmt.Errorf("no measurements of %s in %s", g.ID, dir)
	}
	var samples []mfu.Sample
	for _, path := range paths {
		more, err := readSamples(path, g)
		if err != nil {
			return Data{}, fmt.Errorf("%s: %w", path, err)
		}
		samples = append(samples, more...)
	}
	// A row that beats the memory's bandwidth ran from L2, which no table follows.
	samples = slices.DeleteFunc(samples, func(s mfu.Sample) bool {
		limit, err := s.Limit(g)
		return err == nil && s.TimeUs < limit.MemoryUs
	})
	for i := range samples {
		samples[i].Weight = importance(samples[i])
	}
	groups, err := mfu.GroupSamples(g, samples)
	data := Data{GPU: g}
	for _, group := range groups {
		if len(group.Samples) >= minDenseRows(group.Family) {
			data.Dense = append(data.Dense, group)
		} else {
			data.Few = append(data.Few, group)
		}
	}
	return data, err
}

func readSamples(path string, g gpu.GPU) ([]mfu.Sample, error) {
	kind := strings.TrimSuffix(filepath.Base(path), ".csv.gz")
	switch kind {
	case "dsa_decode", "dsa_prefill":
		return readSparse(path, g, kind == "dsa_prefill")
	case "dsa_kernels": // kept back, to check the tables
		return nil, nil
	case "mamba2_conv": // without the scan, it says little of a layer
		return nil, nil
	case "moe_rank", "collectives_multinode":
		kind, _, _ = strings.Cut(kind, "_")
	}
	var records []bench.Record
	if err := readCSV(path, &records); err != nil {
		return nil, err
	}
	var rows []bench.Row
	for _, record := range records {
		row, err := record.Row(kind)
		if err != nil {
			return nil, err
		}
		if kind == string(mfu.WideMoE) {
			interpretWide(record, &row)
		}
		if !describesItsCluster(record, g) {
			rows = append(rows, row)
		}
	}
	return bench.AppendSamples(nil, rows), nil
}

// interpretWide keeps DeepGEMM's rows for block FP8 and TensorRT-LLM's for NVFP4.
// Even routing and routing after a load balancer both count as balanced.
func interpretWide(r bench.Record, row *bench.Row) {
	const minEagerPairs = 8192 // on a rank; with fewer, a prefill timed its calls from Python
	row.Op.Balanced = r.Distribution == "uniform" || r.Distribution == "power_law_1.01_eplb"
	if row.Op.Balanced && r.Flag == "" {
		row.Unused = ""
	}
	deepGEMM := r.Implementation == "deepepmoe"
	if deepGEMM != (r.DType == "fp8_block") || r.Slots != r.Experts || r.Tokens < r.EP || r.Phase == "prefill" && r.Tokens*r.TopK < minEagerPairs*r.EP {
		row.Unused = "another kernel than the table's"
	}
}

// describesItsCluster reports whether a row timed a network that is far slower than the datasheet's.
func describesItsCluster(r bench.Record, g gpu.GPU) bool {
	// Vidur's A100 hosts reach about 10 GB/s between them whatever the number of ranks, as with one adapter each.
	sharedAdapter := r.Source == "vidur" && r.Nodes > 1 && g.ComputeCapability < gpu.Hopper
	// Eight hosts take 3.5 times as long as four, where DeepEP publishes 1.1 times.
	congested := r.Implementation == "deepep_normal" && r.Nodes > 4
	return sharedAdapter || congested
}

func readCSV(path string, rows any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	return gocsv.Unmarshal(text, rows)
}

// importance favours the shapes that deployments run over a sweep's far corners.
func importance(s mfu.Sample) float64 {
	const corner = 0.3
	op, weight := s.Op, 1.0
	for _, rare := range []bool{
		op.Family == mfu.GEMM && min(op.N, op.K) < 512,
		op.Family == mfu.GEMM && s.Size > 17 && int(s.Size)%2 == 1,
		op.Family == mfu.MoE && (op.Inter < 128 || op.EP > 16),
		op.Family == mfu.MoE && op.EP > 1,
		op.Balanced,
		op.Family != mfu.MLADecode && op.Heads > 16*op.KVHeads && op.KVHeads > 0,
		op.Window > 0 && op.HeadDim > 64 && op.Window < 512,
		op.Family.HasLength() && s.Length < 64,
		op.IndexHeads > 0 && op.Heads < 8,
	} {
		if rare {
			weight *= corner
		}
	}
	return weight
}
