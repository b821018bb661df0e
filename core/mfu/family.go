package mfu

import (
	"slices"
	"sync"

	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// A family holds all that differs between kinds of kernel.
type family struct {
	// normalize keeps the fields that the family uses and lists their limits.
	normalize func(Op) (Op, []dimension)
	formulas  formulaType
	// layouts are the grids that are summed to correct the formula everywhere.
	// local is the one grid that corrects a table near a few rows.
	layouts []layout
	local   layout
	// sizes and lengths are the knots of the family's curves.
	sizes, lengths []float64
	// limitGrowth changes the knots of a rising curve so that each is at most so
	// many times the one before it.
	limitGrowth func(c *Curve, bySize, byLength []float64)
	// variants lists what tables may exist, and standIns what may replace a missing one.
	variants []string
	standIns map[string][]string

	parse  sync.Once
	tables []*Table // the embedded ones
}

var families = map[Family]*family{
	GEMM:             &gemmFamily,
	AttentionPrefill: &prefillFamily,
	AttentionDecode:  &decodeFamily,
	MLAPrefill:       &mlaPrefillFamily,
	MLADecode:        &mlaDecodeFamily,
	MoE:              &moeFamily,
	WideMoE:          &wideMoEFamily,
	GDNPrefill:       &gdnPrefillFamily,
	GDNDecode:        &gdnDecodeFamily,
	AllReduce:        &allReduceFamily,
	Send:             &sendFamily,
	Dispatch:         &dispatchFamily,
	Combine:          &combineFamily,
	SparsePrefill:    &sparsePrefillFamily,
	SparseDecode:     &sparseDecodeFamily,
}

// A formula is the physical model of a family with one table's constants. The
// constants are the exported float64 fields of the type that implements it.
type formula interface {
	id() *TableID
	// work is what the kernel must compute and move, whatever its efficiency.
	work(k *kernel, size, length float64) (flops, bytes float64)
	timeUs(k *kernel, size, length float64) float64
}

// A formulaType makes the formulas of one family.
type formulaType interface {
	create() formula
	parse(Family) []formula
}

type formulaOf[F any, P interface {
	*F
	formula
}] struct{}

func (formulaOf[F, P]) create() formula { return P(new(F)) }

func (formulaOf[F, P]) parse(name Family) []formula {
	rows := embeddata.Rows[F](name.FormulaFile())
	formulas := make([]formula, len(rows))
	for i := range rows {
		formulas[i] = P(&rows[i])
	}
	return formulas
}

// overlap is the time of two activities that run at once: the longer one, plus
// a share of the shorter that fades as they grow apart. It stands in for a
// p-norm, whose powers are slow in WebAssembly.
func overlap(a, b, exposed float64) float64 {
	if a < b {
		a, b = b, a
	}
	return a + exposed*b*b/a
}

// saturate rises from 0 to 1, and is 1/2 where x is half.
func saturate(x, half float64) float64 { return x / (x + half) }

// octaves lists from, twice that, and so on up to to. A copy in each of its
// sixty callers would only add to the download.
func octaves(from, to float64) []float64 { return powers(from, to, 2) }

// powers lists from, ratio times that, and so on up to to.
//
//go:noinline
func powers(from, to, ratio float64) []float64 {
	var knots []float64
	for x := from; x <= to; x *= ratio {
		knots = append(knots, x)
	}
	return knots
}

// halfOctaves is octaves with a knot half way between each two.
func halfOctaves(from, to float64) []float64 {
	return merge(octaves(from, to), octaves(1.5*from, to))
}

// merge sorts lists of knots into one.
func merge(lists ...[]float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// noLength is the length axis of a family that has none.
var noLength = []float64{1}
