package mfu

import "github.com/ridgepoint/ridgepoint/core/gpu"

// Origin says what stands behind a curve.
type Origin string

// The origins, from the most to the least trustworthy.
const (
	Measured  Origin = "measured"  // corrected by rows that were timed on this GPU and imported
	Fitted    Origin = "fitted"    // fitted to public measurements of this GPU
	Datasheet Origin = "datasheet" // efficiencies borrowed from the nearest measured GPU
	Roofline  Origin = "roofline"  // no table of this precision: another's efficiencies on this one's roofline
)

// Bound names what limits a kernel.
type Bound string

// The bounds.
const (
	ComputeBound Bound = "compute"
	MemoryBound  Bound = "memory"
	LaunchBound  Bound = "launch"
	NetworkBound Bound = "network"
)

// Point describes one call of a kernel.
type Point struct {
	TimeUs        float64 `json:"latency_us" csv:"latency_us"`
	MFU           float64 `json:"mfu" csv:"mfu"` // of the peak of the kernel's own arithmetic; 0 for a collective
	FLOPs         float64 `json:"flops" csv:"flops"`
	Bytes         float64 `json:"bytes_moved" csv:"bytes_moved"`
	BandwidthGBps float64 `json:"bandwidth_gbps" csv:"bandwidth_gbps"`
	FloorUs       float64 `json:"floor_us" csv:"floor_us"` // the roofline
	Bound         Bound   `json:"bound" csv:"bound"`
	Origin        Origin  `json:"origin" csv:"origin"`
}

// Curve is an op's time as a function of its work. It is immutable.
type Curve struct {
	kernel   kernel
	formula  formula
	origin   Origin
	tables   []*Table
	launchUs float64

	// Time is bilinear between knots. Spans are lengths in units of work.
	sizes, spans []float64
	timesUs      []float64 // a row for each size
}

// Op is the curve's op, with its defaults filled in.
func (c *Curve) Op() Op { return c.kernel.Op }

// Origin says what stands behind the curve.
func (c *Curve) Origin() Origin { return c.origin }

// Source is a collection of measurements to which a built-in table was fitted.
type Source struct {
	TableID
	Name string // as in the source column of its files
}

// Sources lists the collections behind the curve, those of its formula first.
func (c *Curve) Sources() (sources []Source) {
	for _, t := range c.tables {
		for _, name := range t.content().sources {
			sources = append(sources, Source{t.TableID, name})
		}
	}
	return sources
}

// Compute is the precision of the arithmetic, whose peak MFU is a share of.
func (c *Curve) Compute() gpu.Precision { return c.kernel.arithmetic() }

// LaunchUs is the fixed cost of a call, which no smaller amount of work avoids.
func (c *Curve) LaunchUs() float64 { return c.launchUs }

// TimeUs is the time of one call; see [Family] for the meaning of size and
// length. Both may be fractional and count as at least 1, but a size of zero
// takes no time. It does not allocate.
func (c *Curve) TimeUs(size, length float64) float64 { return c.At(size, length).TimeUs }

// At describes one call.
func (c *Curve) At(size, length float64) Point {
	if !(size > 0) {
		return Point{Bound: LaunchBound, Origin: c.origin}
	}
	k, cursor := &c.kernel, Cursor{curve: c}
	p := Point{Origin: c.origin}
	p.TimeUs, p.FloorUs = cursor.Times(size, length)
	p.FLOPs, p.Bytes = cursor.flops, cursor.bytes
	p.MFU = p.FLOPs / k.flopsPerUs / p.TimeUs
	p.BandwidthGBps = p.Bytes / p.TimeUs / 1e3
	switch {
	case c.LaunchUs() > p.TimeUs/2:
		p.Bound = LaunchBound
	case k.Family.IsCollective():
		p.Bound = NetworkBound
	case p.FLOPs/k.flopsPerUs > p.Bytes/k.bytesPerUs:
		p.Bound = ComputeBound
	default:
		p.Bound = MemoryBound
	}
	return p
}
