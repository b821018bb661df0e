package scheduler

import (
	"math"

	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// decoders is the set of a rank's jobs that are generating tokens. They all
// advance together, so a step changes only sums. Each is filed under the step in
// which it ends or, if that is sooner, fills its sliding window.
type decoders struct {
	filed []filing // sorted, from first on
	first int
	step  int64 // decode steps so far

	count          float64
	belowWindow    float64 // how many have yet to fill it
	contextTokens  float64 // the sum of their lengths
	windowedTokens float64 // and of those lengths, each cut to the window
}

// A filing's key is the step, and then the order of admission, so that jobs which
// end together do so in the order that an engine would list them.
type filing struct {
	key int64
	job *Job
}

const orderBits = 16

// tokens is a job's length: its prompt and what it has generated.
func (c *Config) tokens(j *Job) float64 {
	if !j.started {
		return float64(j.InputTokens)
	}
	return float64(j.InputTokens+1) + c.AcceptedTokens*float64(j.stepsDone)
}

func (d *decoders) add(c *Config, j *Job) {
	tokens := c.tokens(j)
	j.lastStep = d.step + int64(j.Steps-j.stepsDone)
	dueStep := j.lastStep
	d.count++
	d.contextTokens += tokens
	d.windowedTokens += fast.Min(tokens, c.Cache.WindowTokens)
	if room := c.Cache.WindowTokens - tokens; room > 0 {
		d.belowWindow++
		dueStep = min(dueStep, d.step+int64(math.Ceil(room/c.AcceptedTokens)))
	}
	j.key = dueStep<<orderBits | int64(j.order)

	if d.first > len(d.filed)/2 && len(d.filed) == cap(d.filed) {
		d.filed, d.first = d.filed[:copy(d.filed, d.filed[d.first:])], 0
	}
	at := d.after(j.key)
	d.filed = append(d.filed, filing{})
	if at < len(d.filed)-1 {
		copy(d.filed[at+1:], d.filed[at:])
	}
	d.filed[at] = filing{j.key, j}
}

// after is the index of the first job that is filed under a greater key.
func (d *decoders) after(key int64) int {
	low, high := d.first, len(d.filed)
	if low == high || d.filed[high-1].key <= key {
		return high
	}
	for low < high {
		if middle := (low + high) / 2; d.filed[middle].key <= key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// remove takes a job out and brings its count of steps up to date.
func (d *decoders) remove(c *Config, j *Job) {
	wasBelow := c.tokens(j) < c.Cache.WindowTokens
	j.stepsDone = j.Steps - int(j.lastStep-d.step)
	tokens := c.tokens(j)
	d.count--
	d.contextTokens -= tokens
	if wasBelow {
		d.belowWindow--
		d.windowedTokens -= tokens
	} else {
		d.windowedTokens -= c.Cache.WindowTokens
	}

	if d.filed[d.first].job == j {
		d.first++
	} else {
		at := d.after(j.key) - 1
		for d.filed[at].job != j {
			at--
		}
		d.filed = append(d.filed[:at], d.filed[at+1:]...)
	}
	j.key = 0
}

// stepsUntilDue counts the steps until a job needs attention.
func (d *decoders) stepsUntilDue() float64 { return float64(d.filed[d.first].key>>orderBits - d.step) }

// due is a job that is filed under the current step, or nil.
func (d *decoders) due() *Job {
	if d.count == 0 || d.filed[d.first].key>>orderBits > d.step {
		return nil
	}
	return d.filed[d.first].job
}

func (d *decoders) advance(c *Config, steps float64) {
	d.step += int64(steps)
	d.contextTokens += steps * c.AcceptedTokens * d.count
	d.windowedTokens += steps * c.AcceptedTokens * d.belowWindow
}
