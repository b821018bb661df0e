package traffic

import (
	"math"
	"sync"
)

// MaxTailRatio is the most that a 99th percentile can be over its mean.
const MaxTailRatio = 25

// Lengths is a distribution of token counts.
type Lengths struct {
	Mean int
	// P99 gives it a long tail. It is 0, or from Mean to MaxTailRatio times Mean.
	P99 int
	// Spread makes it uniform within this fraction of the mean, if it has no P99.
	Spread float64

	shared int // tokens that every length has, and one more
}

// Quantile is the length that the share p of all lengths do not pass.
func (l Lengths) Quantile(p float64) int {
	var s sampler
	s.reset(l)
	return s.quantile(p)
}

// reach is how far a uniform length lies from the mean at most. It narrows
// where it would pass the shortest length, so the mean holds.
func (l Lengths) reach() float64 {
	return min(l.Spread*float64(l.Mean), float64(max(l.Mean-l.shared-1, 0)))
}

func (l Lengths) longest() int {
	if l.P99 > 0 {
		return 2*l.P99 - l.Mean
	}
	return l.Mean + int(math.RoundToEven(l.reach()))
}

// A sampler draws from Lengths.
type sampler struct {
	Lengths
	varies      bool
	reachTokens float64
	tail        [quantiles]float64 // with a P99, the equally likely lengths in rising order
	below       [quantiles]float64 // and the share of all tokens in the shorter ones
}

// reset keeps the table of a distribution that has not changed.
func (s *sampler) reset(l Lengths) {
	if l == s.Lengths {
		return
	}
	s.Lengths, s.reachTokens = l, l.reach()
	if s.varies = l.P99 > 0 || s.reachTokens > 0; l.P99 > 0 {
		s.fitTail()
	}
}

func (s *sampler) quantile(p float64) int {
	if s.P99 > 0 {
		return int(s.tail[min(int(p*quantiles), quantiles-1)] + 0.5)
	}
	return s.Mean + int(math.RoundToEven(s.reachTokens*(2*p-1)))
}

// tokenQuantile is the length of the request that a random token belongs to,
// which is how the requests under way at one moment are distributed.
func (s *sampler) tokenQuantile(p float64) int {
	if s.P99 == 0 {
		low, high := float64(s.Mean)-s.reachTokens, float64(s.Mean)+s.reachTokens
		return int(math.Sqrt(low*low+p*(high*high-low*low)) + 0.5)
	}
	i := 0
	for step := quantiles / 2; step > 0; step /= 2 {
		if s.below[i+step] <= p {
			i += step
		}
	}
	return int(s.tail[i] + 0.5)
}

// normalFromP99 is the standard normal quantiles, less the one that holds the 99th percentile.
var normalFromP99 = sync.OnceValue(func() *[quantiles]float64 {
	const p99 = 99 * quantiles / 100
	at := func(i int) float64 { return math.Sqrt2 * math.Erfinv(2*(float64(i)+0.5)/quantiles-1) }
	var z [quantiles]float64
	for i := range z {
		z[i] = at(i) - at(p99)
	}
	return &z
})

// fitTail finds the Box-Cox normal distribution with the stated mean and p99.
// In public traces, lengths with a short tail are nearly gamma and those with a
// long one a little heavier than log-normal, so the power follows the ratio.
func (s *sampler) fitTail() {
	shared := float64(min(s.shared, s.Mean-1))
	mean, p99 := float64(s.Mean)-shared, float64(s.P99)-shared
	power := 1.5*mean/p99 - 0.15
	if math.Abs(power) < 1e-6 {
		power = 1e-6
	}
	// excess fills the table for one width, and says by how much its mean is too high.
	excess := func(width float64) float64 {
		sum := 0.0
		for i, z := range normalFromP99() {
			length := p99 * math.Exp(math.Log(max(1+power*width*z, 0))/power)
			s.tail[i] = min(max(length, 1), 2*p99-mean)
			sum += s.tail[i]
		}
		return math.Log(sum / quantiles / mean)
	}
	// The secant method, from a width of zero. The excess is convex, so no step overshoots far.
	width, last := 0.0, math.Log(p99/mean)
	step := last / 2
	for range 20 {
		width += step
		now := excess(width)
		if math.Abs(now) < 1e-4 || now == last {
			break
		}
		step, last = step*now/(last-now), now
	}
	total := 0.0
	for i := range s.tail {
		s.tail[i] += shared
		s.below[i] = total
		total += s.tail[i]
	}
	for i := range s.below {
		s.below[i] /= total
	}
}
