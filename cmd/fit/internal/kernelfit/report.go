package kernelfit

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// Score holds the absolute relative errors of one table's predictions.
type Score struct {
	mfu.TableID
	Errors []float64
}

// Pool joins the errors of several scores.
func Pool(scores []Score, keep func(Score) bool) Score {
	var pooled Score
	for _, s := range scores {
		if keep == nil || keep(s) {
			pooled.Errors = append(pooled.Errors, s.Errors...)
		}
	}
	return pooled
}

// Percent is a quantile of the errors, in per cent.
func (s Score) Percent(quantile float64) float64 {
	return 100 * stat.Quantile(quantile, stat.Empirical, slices.Sorted(slices.Values(s.Errors)), nil)
}

// Folds is the number of parts into which shapes are dealt.
const Folds = 4

// fold deals a sample by its shape, so that all sizes, lengths, precisions and
// routings of a shape are left out together. Only three rank counts of
// all-reduce were measured, and a send has no shape, so these are dealt by size.
func fold(s mfu.Sample) int {
	op := s.Op
	key := []int{op.N, op.K, op.Heads, op.KVHeads, op.HeadDim, op.Hidden, op.Inter, op.Experts, op.GPUs}
	if op.Family == mfu.AllReduce || op.Family == mfu.Send {
		key = append(key, int(s.Size))
	}
	if op.Family == mfu.WideMoE {
		key = append(key, op.EP) // DeepGEMM was timed on one layer only
	}
	hash := fnv.New32a()
	_, _ = fmt.Fprint(hash, key)
	return int(hash.Sum32()>>8) % Folds
}

// HeldOut scores each of the first so many folds by a fit of the other folds.
// A table whose shapes all fall into one fold gets no score.
func HeldOut(data Data, folds int) ([]Score, error) {
	var scores []Score
	for n, group := range data.Groups() {
		library := slices.DeleteFunc(mfu.BuiltIn(), func(t *mfu.Table) bool { return t.TableID == group.TableID })
		score := Score{TableID: group.TableID}
		for out := range folds {
			var train, test []mfu.Sample
			for _, s := range group.Samples {
				if fold(s) == out {
					test = append(test, s)
				} else {
					train = append(train, s)
				}
			}
			if len(train) == 0 || len(test) == 0 {
				continue
			}
			var tables []*mfu.Table
			var err error
			if part := (mfu.Group{TableID: group.TableID, Samples: train}); n < len(data.Dense) {
				tables, err = FitDense(data.GPU, part)
			} else {
				tables, err = FitFew(data.GPU, library, part)
			}
			if err != nil {
				return nil, err
			}
			if err := score.add(mfu.NewTables(data.GPU, slices.Concat(tables, library)), test); err != nil {
				return nil, err
			}
		}
		if len(score.Errors) > 0 {
			scores = append(scores, score)
		}
	}
	return scores, nil
}

// FromDatasheet scores a GPU as if it had never been measured: as a custom GPU
// with its datasheet, and without its tables.
func FromDatasheet(data Data) (like gpu.GPU, scores []Score, err error) {
	like = data.GPU.Nearest()
	g := data.GPU
	g.ID, g.Like = gpu.CustomID, like.ID
	library := without(data.GPU)
	// Some kernels were timed on one GPU only, so that none is left to borrow from.
	alone := func(group mfu.Group) bool {
		return !slices.ContainsFunc(library, func(t *mfu.Table) bool {
			return t.Family == group.Family && t.Constants() != nil && (t.Variant == group.Variant || !t.Family.IsCollective())
		})
	}
	scores, err = ScoreTables(mfu.NewTables(g, library), Data{Dense: slices.DeleteFunc(data.Groups(), alone)})
	return like, scores, err
}

// ScoreTables scores tables on all of a GPU's measurements.
func ScoreTables(tables *mfu.Tables, data Data) ([]Score, error) {
	scores := make([]Score, len(data.Groups()))
	for i, group := range data.Groups() {
		scores[i].TableID = group.TableID
		if err := scores[i].add(tables, group.Samples); err != nil {
			return nil, err
		}
	}
	return scores, nil
}

func without(g gpu.GPU) []*mfu.Table {
	return slices.DeleteFunc(mfu.BuiltIn(), func(t *mfu.Table) bool { return t.GPU == g.ID })
}

func (s *Score) add(tables *mfu.Tables, samples []mfu.Sample) error {
	for _, sample := range samples {
		if sample.AtMost {
			continue
		}
		curve, err := tables.Curve(sample.Op)
		if err != nil {
			return err
		}
		s.Errors = append(s.Errors, math.Abs(curve.TimeUs(sample.Size, sample.Length)/sample.TimeUs-1))
	}
	return nil
}
