package mfu

import (
	"slices"
	"sync"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// Tables times the kernels of one GPU. It is safe for concurrent use.
type Tables struct {
	gpu      gpu.GPU
	library  func(Family) []*Table // of every measured GPU
	imported []*Table              // the corrections by a user's rows
	digest   string                // of those rows

	donors, linkDonors []gpu.GPU // whose tables to use, the best first

	mu     sync.Mutex
	curves map[Op]*Curve
}

// Caches are emptied at these sizes, so that a page that stays open stays small.
const (
	maxCachedGPUs   = 64
	maxCachedCurves = 2048
)

var builtIn = struct {
	sync.Mutex
	tables map[gpu.GPU]*Tables
}{tables: map[gpu.GPU]*Tables{}}

// For gives the built-in tables of a GPU. Each is parsed when it is first used.
func For(g gpu.GPU) *Tables {
	builtIn.Lock()
	defer builtIn.Unlock()
	t, ok := builtIn.tables[g]
	if !ok {
		if len(builtIn.tables) >= maxCachedGPUs {
			clear(builtIn.tables)
		}
		t = newTables(g, embeddedTables)
		builtIn.tables[g] = t
	}
	return t
}

// NewTables times a GPU by the given tables in place of the built-in ones.
func NewTables(g gpu.GPU, library []*Table) *Tables {
	library = slices.Clone(library)
	return newTables(g, func(Family) []*Table { return library })
}

func newTables(g gpu.GPU, library func(Family) []*Table) *Tables {
	nearest := donors(g)
	return &Tables{gpu: g, library: library, donors: nearest, linkDonors: linkDonors(g, nearest), curves: map[Op]*Curve{}}
}

// BuiltIn lists the embedded tables of every measured GPU.
func BuiltIn() []*Table {
	var tables []*Table
	for _, name := range Families() {
		tables = append(tables, embeddedTables(name)...)
	}
	return tables
}

// GPU is the GPU that the tables describe.
func (t *Tables) GPU() gpu.GPU { return t.gpu }

// Import identifies the timings that the tables were corrected by. It is empty for built-in tables.
func (t *Tables) Import() string { return t.digest }

// Times reports whether the family was measured on the GPU, or on the one that it is like.
func (t *Tables) Times(family Family) bool {
	return slices.ContainsFunc(t.library(family), func(table *Table) bool { return table.GPU == t.gpu.Like })
}

// Among gives t for its own GPU, and the built-in tables for any other.
func (t *Tables) Among(g gpu.GPU) *Tables {
	if g == t.gpu {
		return t
	}
	return For(g)
}

// Curve gives an op's curve, or says what is wrong with the op. Curves are cached.
func (t *Tables) Curve(op Op) (*Curve, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c, ok := t.curves[op]; ok {
		return c, nil
	}
	normal, err := op.normalize(t.gpu)
	if err != nil {
		return nil, err
	}
	m, err := t.model(normal)
	if err != nil {
		return nil, err
	}
	if len(t.curves) >= maxCachedCurves {
		clear(t.curves)
	}
	t.curves[op] = newCurve(m, m.bind(t.gpu, normal))
	return t.curves[op], nil
}
