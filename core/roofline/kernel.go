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
	// work turns a step into the curve's arguments. Nil passes the axis's count.
	// A kernel with a single count is given a step of so many decodes.
	work func(Step) (size, length float64)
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

func (k *kernel) arguments(s Step) (size, length float64) {
	switch {
	case k.work != nil:
		return k.work(s)
	case k.axis < countAxes:
		return s.Decodes, 0
	case k.axis == decodeAxis:
		return s.Decodes, s.ContextTokens
	default:
		return s.PrefillTokens, s.AttendedTokens
	}
}

// call describes one call in the step.
func (k *kernel) call(s Step, launchUs float64) mfu.Point {
	size, length := k.arguments(s)
	if size <= 0 {
		return mfu.Point{}
	}
	p := k.curve.At(size, length)
	return retimed(p, k.tuning.timeUs(p.TimeUs, p.FloorUs, size)+launchUs)
}

// callUs is the time of [kernel.call].
func (k *kernel) callUs(s *Step, launchUs float64) float64 {
	size, length := k.arguments(*s)
	if size <= 0 {
		return 0
	}
	if table, ok := k.curve.(*mfu.Curve); ok {
		timeUs, floorUs := table.Times(size, length)
		return k.tuning.timeUs(timeUs, floorUs, size) + launchUs
	}
	p := k.curve.At(size, length)
	return k.tuning.timeUs(p.TimeUs, p.FloorUs, size) + launchUs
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
