package roofline

import (
	"cmp"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// activationBytes is the size of a value between kernels.
const activationBytes = 2

// usualKernels is room for those of a dense model.
const usualKernels = 12

// compiler gathers a deployment's kernels. It keeps the first error, so that
// the code that lists them reads like the model.
type compiler struct {
	*Spec
	gpu     gpu.GPU
	kernels []kernel
	err     error

	// The elementwise kernels of all layers, which make one row.
	smallCalls    int
	quantizeCalls int     // of those, the ones that quantise, which are lighter
	smallValues   float64 // read or written for each token
}

// Compile lists the kernels of one GPU in each pipeline stage.
func Compile(spec Spec) (*Deployment, error) {
	d := &Deployment{Spec: spec}
	c := compiler{Spec: &d.Spec, gpu: spec.Tables.GPU(), kernels: make([]kernel, 0, usualKernels)}
	blocks := 1 // each ends in a norm and, across GPUs, an all-reduce; the first is the embedding
	for _, whole := range spec.Model.Groups {
		blocks += whole.Layers * c.addLayers(whole.Share(spec.Parallel))
	}
	c.addSmallIf(!c.fusesAllReduce(), blocks, 4*spec.Model.Hidden) // a norm reads and writes its input and the residual
	c.addSmallRow()
	c.addNetwork(blocks)
	c.addOutput()
	d.setKernels(c.kernels)
	d.host = c.host(blocks / 2)
	if drafter, ok := spec.Drafter(); ok && c.err == nil {
		d.drafter, c.err = Compile(drafter)
	}
	return d, c.err
}

// add appends a kernel, timed by the table of its op unless it brings a curve.
// A tabled kernel that is already listed only gains calls.
func (c *compiler) add(k kernel) {
	for i := range c.kernels {
		if same := &c.kernels[i]; k.curve == nil && same.name == k.name && same.op == k.op {
			same.calls += k.calls
			return
		}
	}
	switch {
	case k.axis < countAxes:
		k.unit = cmp.Or(k.unit, 1)
	case k.work != nil:
	case k.axis == decodeAxis:
		k.work = decodeWork
	default:
		k.work = prefillWork
	}
	if k.axis == decodeAxis {
		c.verifyDrafts(&k)
	}
	if k.curve == nil {
		k.curve = c.table(k.op)
	}
	if k.tuning == (tuning{}) {
		k.tuning = scaled(1)
	}
	if c.gpu.Vendor == gpu.AMD {
		c.onAMD(&k)
	}
	switch table := k.curve.(type) {
	case *mfu.Curve:
		k.cursor, k.lengthShare = table.Cursor(), 1
	case narrowed:
		k.cursor, k.lengthShare = table.Cursor(), table.lengthShare
	}
	c.kernels = append(c.kernels, k)
}

func (c *compiler) table(op mfu.Op) *mfu.Curve {
	if sharesKeys(op.Family) {
		op.Heads *= int(c.Speculation.rows())
	}
	curve, err := c.Tables.Curve(op)
	if c.err == nil {
		c.err = err
	}
	return curve
}

// onBlackwell reports whether the GPU is a data-centre Blackwell, whose kernels the workstation chips lack.
func (c *compiler) onBlackwell() bool {
	return c.gpu.ComputeCapability >= gpu.Blackwell && c.gpu.ComputeCapability < gpu.BlackwellRTX
}

// addLayers adds one GPU's share of a group, and returns how many blocks a layer has.
func (c *compiler) addLayers(g model.Group) (blocks int) {
	for _, x := range c.matrices(g) {
		if x.Module != model.ExpertsModule {
			c.addMatrix(x, g.Layers)
		}
	}
	if c.addMixer(g) {
		blocks++
	}
	if g.MLP != nil || g.Experts != nil {
		blocks++
	}
	if f := g.MLP; f != nil {
		c.addSmallIf(g.Experts == nil, g.Layers, f.Width*matrixCount(f.Gated))
	}
	if g.Experts != nil {
		c.addExperts(g)
	}
	return blocks
}

// matrixCount is the matrices of an MLP, and so the vectors that its activation touches.
func matrixCount(gated bool) int {
	if gated {
		return 3
	}
	return 2
}

// addSmall counts calls of an elementwise kernel that moves so many values a token.
func (c *compiler) addSmall(calls, values int) { c.addSmallIf(true, calls, values) }

// addSmallIf is addSmall for work that may ride in or beside another kernel: it
// then moves its bytes, but costs no launch.
func (c *compiler) addSmallIf(launched bool, calls, values int) {
	if launched {
		c.smallCalls += calls
	}
	c.smallValues += float64(calls) * float64(values)
}

func (c *compiler) addSmallRow() {
	c.smallCalls++ // the embedding look-up
	calls := float64(c.smallCalls + c.quantizeCalls)
	curve := c.stream(activationBytes * c.smallValues / calls)
	curve.launchUs += float64(c.quantizeCalls) / calls * (c.Overheads[engine.QuantizeUs] - curve.launchUs)
	c.add(kernel{name: "Norms, RoPE, activations", part: SmallPart, calls: int(calls), curve: curve})
}

// stream is the curve of a kernel that only moves so many bytes for each unit of size.
func (c *compiler) stream(bytes float64) *ideal {
	return c.untabled(func(size, _ float64) (float64, float64) { return 0, size * bytes })
}

// untabled gives a kernel without a table the efficiency of the elementwise ones.
func (c *compiler) untabled(work func(size, length float64) (flops, bytes float64)) *ideal {
	return newIdeal(c.gpu, c.Overheads[engine.SmallKernelUs], c.Overheads[engine.SmallKernelBytes], work)
}

func (c *compiler) addOutput() {
	head := c.gemm(c.Model.Head(c.Parallel, c.Weights), 1)
	head.part, head.axis = OutputPart, sequenceAxis
	c.add(head)
	logitBytes := float64(c.Model.Vocab) * gpu.FP32.ValueBytes()
	sampling := c.stream(logitBytes * c.Overheads[engine.SamplingPasses])
	sampling.slowdown = 1
	c.add(kernel{name: "Sampling", part: OutputPart, calls: 1, axis: sequenceAxis, curve: sampling})
}
