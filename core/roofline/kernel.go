package roofline

import (
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// Part is a share of a step, in the terms that people reason in.
type Part string

// The parts of a step.
const (
	MatrixPart    Part = "matrices"
	ExpertPart    Part = "experts"
	AttentionPart Part = "attention"
	NetworkPart   Part = "network"
	DispatchPart  Part = "dispatch"
	WaitPart      Part = "wait"
	DraftPart     Part = "draft"
	SmallPart     Part = "small_kernels"
	OutputPart    Part = "output"
	HostPart      Part = "host"
)

// parts is the order in which a breakdown lists them.
var parts = []Part{MatrixPart, ExpertPart, AttentionPart, NetworkPart, DispatchPart, WaitPart, SmallPart, OutputPart, DraftPart, HostPart}

// Label names the part for people.
func (p Part) Label() string {
	return map[Part]string{
		MatrixPart: "Weight matrices", ExpertPart: "Experts", AttentionPart: "Attention", NetworkPart: "Between GPUs",
		SmallPart: "Norms and activations", OutputPart: "Output and sampling", HostPart: "Host",
		DispatchPart: "Dispatch and combine", WaitPart: "Waiting for other ranks", DraftPart: "Drafting",
	}[p]
}

// axis is the count in a step that sets a kernel's work.
type axis uint8

// The time of a kernel on one of the first four depends on a single count.
const (
	tokenAxis    axis = iota // every row of one attention rank
	sequenceAxis             // its rows that need logits
	replicaAxis              // the rows of all ranks
	paddedAxis               // the same, where graphs make each rank as large as the busiest
	decodeAxis               // the decodes and their context
	prefillAxis              // the chunks of prompts

	countAxes = paddedAxis + 1
)

// A curve times one call for a size and a length; see [mfu.Family].
type curve interface {
	At(size, length float64) mfu.Point
}

// A kernel is one row of a step: like calls, one a layer as a rule.
type kernel struct {
	name  string
	part  Part
	calls int
	// launchUs is what a call costs the host outside a graph, beyond what any kernel does.
	launchUs float64
	axis     axis
	curve    curve
	// cursor, unless nil, gives the curve's times sooner, for a share of the length.
	cursor      *mfu.Cursor
	lengthShare float64
	// unit is the curve's size for each of its axis's count, where that has a single one. Zero means 1.
	unit float64
	// work, on the other axes, turns a step into the curve's arguments. Nil passes its tokens and their context.
	work func(*Step) (size, length float64)
	// op is what the breakdown prints as the shape; zero for a kernel without a table.
	op     mfu.Op
	tuning tuning
}

// tuning turns a time from a table into the time inside a running engine. The
// scale moves from small to large as the size passes crossover.
type tuning struct {
	savedUs      float64
	small, large float64
	crossover    float64
}

func scaled(scale float64) tuning { return tuning{small: scale, large: scale} }

// timeUs is never below the roofline.
func (t *tuning) timeUs(tableUs, floorUs, size float64) float64 {
	scale := t.small + (t.large-t.small)*size/(size+t.crossover)
	return fast.Max((tableUs-t.savedUs)*scale, floorUs)
}

// arguments are the curve's, in a step with the given counts.
func (k *kernel) arguments(s *Step, c *counts) (size, length float64) {
	if k.axis < countAxes {
		return k.unit * c[k.axis], 0
	}
	return k.work(s)
}

func decodeWork(s *Step) (size, length float64)  { return s.Decodes, s.ContextTokens }
func prefillWork(s *Step) (size, length float64) { return s.PrefillTokens, s.AttendedTokens }

// call describes one call, with the launch time that a what-if adds.
func (k *kernel) call(size, length, launchUs float64) mfu.Point {
	if size <= 0 {
		return mfu.Point{}
	}
	p := k.curve.At(size, length)
	return retimed(p, k.tuning.timeUs(p.TimeUs, p.FloorUs, size)+launchUs)
}

// callUs is the time of [kernel.call].
func (k *kernel) callUs(size, length, launchUs float64) float64 {
	if k.cursor == nil || size <= 0 {
		return k.call(size, length, launchUs).TimeUs
	}
	timeUs, floorUs := k.cursor.Times(size, length*k.lengthShare)
	return k.tuning.timeUs(timeUs, floorUs, size) + launchUs
}

// retimed is the same work in another time.
func retimed(p mfu.Point, timeUs float64) mfu.Point {
	slowdown := p.TimeUs / timeUs
	p.TimeUs, p.MFU, p.BandwidthGBps = timeUs, p.MFU*slowdown, p.BandwidthGBps*slowdown
	return p
}

// ideal is the curve of a kernel that has no table: a fixed cost and its
// roofline, at a stated efficiency.
type ideal struct {
	work                   func(size, length float64) (flops, bytes float64)
	launchUs               float64
	flopsPerUs, bytesPerUs float64
	slowdown               float64 // over the roofline
}

func newIdeal(g gpu.GPU, launchUs, slowdown float64, work func(size, length float64) (flops, bytes float64)) *ideal {
	return &ideal{work, launchUs, g.Peak(gpu.BF16) * 1e6, g.BandwidthGBps * 1e3, slowdown}
}

func (c *ideal) At(size, length float64) mfu.Point {
	p := mfu.Point{Origin: mfu.Roofline, Bound: mfu.MemoryBound}
	p.FLOPs, p.Bytes = c.work(size, length)
	computeUs, memoryUs := p.FLOPs/c.flopsPerUs, p.Bytes/c.bytesPerUs
	p.FloorUs = max(computeUs, memoryUs)
	p.TimeUs = c.launchUs + c.slowdown*p.FloorUs
	p.MFU, p.BandwidthGBps = computeUs/p.TimeUs, p.Bytes/p.TimeUs/1e3
	if c.launchUs > p.TimeUs/2 {
		p.Bound = mfu.LaunchBound
	} else if computeUs > memoryUs {
		p.Bound = mfu.ComputeBound
	}
	return p
}
