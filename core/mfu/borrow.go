package mfu

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
	"github.com/ridgepoint/ridgepoint/internal/stable"
)

// A model is all that times one variant on one GPU.
type model struct {
	formula     formula
	corrections []correction
	donor       gpu.GPU // the GPU to which the formula was fitted
	origin      Origin
	tables      []*Table // the built-in ones behind it
}

var measuredGPUs = sync.OnceValue(func() []gpu.GPU {
	return slices.DeleteFunc(gpu.All(), func(g gpu.GPU) bool { return !g.Measured() })
})

// model finds the best table for an op, and adds the corrections of a GPU that
// has too few measurements for its own formula, then those of the user.
func (t *Tables) model(op Op) (model, error) {
	library := t.library(op.Family)
	table, donor := t.nearestTable(library, op)
	if table == nil {
		return model{}, fmt.Errorf("no table stands in for %s in %s", op.Family, op.variant())
	}
	m := model{formula: table.formula, corrections: table.content().corrections, donor: donor, origin: Datasheet, tables: []*Table{table}}
	own := find(library, TableID{t.gpu.Like, op.Family, op.variant()})
	if own != nil && own != table {
		m.corrections, m.tables = slices.Concat(m.corrections, own.content().corrections), append(m.tables, own)
	}
	imported := find(t.imported, TableID{t.gpu.ID, op.Family, op.variant()})
	switch {
	case imported != nil:
		m.corrections, m.origin = slices.Concat(m.corrections, imported.content().corrections), Measured
	case op.Family == AllReduce && op.GPUs > t.gpu.DomainGPUs, own == nil && table.Variant != op.variant():
		m.origin = Roofline
	case own != nil && t.gpu.Measured():
		m.origin = Fitted
	}
	return m, nil
}

// nearestTable searches the measured GPUs, nearest first, for a formula of the
// op's variant or of one that can stand in for it.
func (t *Tables) nearestTable(library []*Table, op Op) (*Table, gpu.GPU) {
	donors := t.donors
	if op.Family.IsCollective() {
		donors = t.linkDonors
	}
	variants := append([]string{op.variant()}, families[op.Family].standIns[op.variant()]...)
	for _, donor := range donors {
		for _, variant := range variants {
			if table := find(library, TableID{donor.ID, op.Family, variant}); table != nil && table.formula != nil {
				return table, donor
			}
		}
	}
	return nil, gpu.GPU{}
}

// donors orders the measured GPUs by how well their tables suit g: the one that
// it is like, then the others of that one's architecture, then the rest.
func donors(g gpu.GPU) []gpu.GPU {
	const otherGPU, otherArchitecture = 1, 10
	like, err := gpu.Lookup(g.Like)
	if err != nil {
		like = g
	}
	return sortedBy(measuredGPUs(), func(m gpu.GPU) float64 {
		d := like.Distance(m)
		if m.ID != like.ID {
			d += otherGPU
		}
		if m.Architecture != like.Architecture {
			d += otherArchitecture
		}
		return d
	})
}

// linkDonors reorders donors for a collective, which needs the same kind of link.
// PCIe hosts differ by the link's generation more than by the GPU.
func linkDonors(g gpu.GPU, donors []gpu.GPU) []gpu.GPU {
	return sortedBy(donors, func(m gpu.GPU) float64 {
		switch {
		case (m.Link == gpu.PCIe) != (g.Link == gpu.PCIe):
			return math.Inf(1)
		case g.Link == gpu.PCIe:
			return math.Abs(math.Log2(m.LinkGBps / g.LinkGBps))
		}
		return 0
	})
}

func sortedBy(gpus []gpu.GPU, distance func(gpu.GPU) float64) []gpu.GPU {
	sorted := slices.Clone(gpus)
	stable.Sort(sorted, func(a, b gpu.GPU) int { return cmp.Compare(distance(a), distance(b)) })
	return sorted
}

// maxLossScale bounds how far a compute efficiency is carried from its GPU.
const maxLossScale = 32

// bind makes the kernel that the model times.
//
// What a kernel loses against the peak (to power limits, softmax, loads) takes
// about the same time on an SM whatever its tensor cores' speed. So the loss is
// carried over in time, and a chip with slow cores comes closer to its peak.
func (m model) bind(g gpu.GPU, op Op) kernel {
	k := newKernel(g, op)
	donorCompute := gpu.BF16
	if op.Compute != "" {
		weights, compute, _ := ParseDType(m.formula.id().Variant) // a table's variant is always known
		donorCompute = cmp.Or(compute, weights)
	}
	scale := g.Peak(op.arithmetic()) / float64(g.SMs) / (m.donor.Peak(donorCompute) / float64(m.donor.SMs))
	k.lossScale = min(max(scale, 1.0/maxLossScale), maxLossScale)
	if op.Compute == gpu.BF16 && op.DType != gpu.BF16 && m.formula.id().Variant == string(gpu.BF16) {
		k.widening = assumed("widening")
	}
	return k
}

var assumptions = sync.OnceValue(func() map[string]float64 {
	values := map[string]float64{}
	for _, row := range embeddata.Rows[struct {
		Name  string  `csv:"name"`
		Value float64 `csv:"value"`
	}]("kernels/assumptions.csv") {
		values[row.Name] = row.Value
	}
	return values
})

// assumed gives a figure that no table stands behind.
func assumed(name string) float64 { return assumptions()[name] }
