package study

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/core/scheduler"
)

// A kind is a share of a run's time whose effect on its figures is found by replay.
type kind int

const (
	decodeSteps kind = iota
	prefillSteps
	frontEndWork
	kinds
)

func kindOf(s *roofline.Step) kind {
	if s.Prefills+s.PeerPrefills > 0 {
		return prefillSteps
	}
	return decodeSteps
}

// A bin stands for a replay's like steps by their mean.
type bin struct {
	deployment *roofline.Deployment
	step       roofline.Step
	count      float64
	totalMs    float64
}

// add keeps the running mean of each count.
func (b *bin) add(s *roofline.Step, ms float64) {
	b.count, b.totalMs, b.step.Cold = b.count+1, b.totalMs+ms, s.Cold
	m, share := &b.step, 1/b.count
	for _, pair := range [...][2]*float64{
		{&m.Decodes, &s.Decodes}, {&m.ContextTokens, &s.ContextTokens}, {&m.SharedTokens, &s.SharedTokens}, {&m.WindowedTokens, &s.WindowedTokens},
		{&m.Prefills, &s.Prefills}, {&m.PrefillTokens, &s.PrefillTokens}, {&m.AttendedTokens, &s.AttendedTokens},
		{&m.PeerTokens, &s.PeerTokens}, {&m.PeerPrefills, &s.PeerPrefills},
	} {
		*pair[0] += share * (*pair[1] - *pair[0])
	}
}

// sizeClasses of steps with prefill are a factor of four apart.
const sizeClasses = 10

// A recorder stretches one kind of a deployment's steps, and bins those of that kind.
type recorder struct {
	*roofline.Deployment
	kind    kind
	stretch float64
	// largest keeps out the full steps by which a replay finds what it could serve at most.
	largest roofline.Step
	bins    [2 * sizeClasses]bin // warm, then cold
}

func (r *recorder) StepMs(s roofline.Step) float64 {
	ms := r.Deployment.StepMs(s)
	if kindOf(&s) != r.kind {
		return ms
	}
	// A call for decodes stands for many steps, among which the first after a pause is nothing.
	if s.Decodes <= r.largest.Decodes && s.PrefillTokens <= r.largest.PrefillTokens && (!s.Cold || r.kind != decodeSteps) {
		_, octave := math.Frexp(s.PrefillTokens)
		class := min(max(octave/2, 0), sizeClasses-1)
		if s.Cold {
			class += sizeClasses
		}
		r.bins[class].deployment = r.Deployment
		r.bins[class].add(&s, ms)
	}
	return r.stretch * ms
}

// A recording gathers the recorders of a replay, one for each pool.
type recording struct {
	like      recorder
	recorders []*recorder
}

func (r *recording) wrap(d *roofline.Deployment) scheduler.Stepper {
	one := r.like
	one.Deployment = d
	r.recorders = append(r.recorders, &one)
	return &one
}

// mix is the few bins that hold most of the recorded time.
func (r *recording) mix() (bins []bin) {
	const most, smallest = 3, 0.1 // of the largest
	for _, one := range r.recorders {
		bins = append(bins, one.bins[:]...)
	}
	slices.SortStableFunc(bins, func(a, b bin) int { return cmp.Compare(b.totalMs, a.totalMs) })
	bins = slices.Clone(bins[:min(most, len(bins))])
	largestMs := 0.0
	if len(bins) > 0 {
		largestMs = bins[0].totalMs
	}
	return slices.DeleteFunc(bins, func(b bin) bool { return b.totalMs <= smallest*largestMs })
}
