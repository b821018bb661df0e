package scheduler

import (
	"math"

	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// decoders is the set of a rank's jobs that are generating tokens. They all
// advance together, so a step changes only sums. Each is filed under the step in
// which it ends or, if that is sooner, fills its sliding window.
type decoders struct {
	filed  []filing // sorted, from first on
	first  int
	step   int64 // decode steps so far
	newest int   // the last of them in the order of admission, which their links follow

	count          float64
	belowWindow    float64 // how many have yet to fill it
	contextTokens  float64 // the sum of their lengths
	windowedTokens float64 // and of those lengths, each cut to the window
}

// A filing's key is the step, and then the order of admission, so that jobs which
// end together do so in the order that an engine would list them.
type filing struct {
	key int64
	job int
}

const orderBits = 16

// setProgress notes that a job has had its first token, and so many steps after it.
func (c *Config) setProgress(j *Job, stepsDone int) {
	j.started, j.stepsDone, j.tokens = true, stepsDone, c.tokensAfter(j, stepsDone)
}

func (c *Config) tokensAfter(j *Job, steps int) float64 {
	return float64(j.InputTokens+1) + c.AcceptedTokens*float64(steps)
}

func (d *decoders) link(jobs Jobs, j *Job) {
	j.prev, j.next, jobs[d.newest].next = d.newest, 0, j.ID
	d.newest = j.ID
}

func (d *decoders) unlink(jobs Jobs, j *Job) {
	jobs[j.prev].next, jobs[j.next].prev = j.next, j.prev
	if j.next == 0 {
		d.newest = j.prev
	}
}

// file counts a job in the sums, and files it.
func (d *decoders) file(c *Config, j *Job) {
	j.lastStep = d.step + int64(j.Steps-j.stepsDone)
	dueStep := j.lastStep
	d.count++
	d.contextTokens += j.tokens
	d.windowedTokens += fast.Min(j.tokens, c.Cache.WindowTokens)
	if room := c.Cache.WindowTokens - j.tokens; room > 0 {
		d.belowWindow++
		dueStep = min(dueStep, d.step+int64(math.Ceil(room/c.AcceptedTokens)))
	}
	j.key = dueStep<<orderBits | int64(j.order)

	if len(d.filed) == cap(d.filed) && d.first > len(d.filed)/2 {
		d.filed = d.filed[:copy(d.filed, d.filed[d.first:])]
		d.first = 0
	}
	at := len(d.filed)
	d.filed = append(d.filed, filing{j.key, j.ID})
	if at > d.first && d.filed[at-1].key > j.key {
		at = d.after(j.key, at-1)
		copy(d.filed[at+1:], d.filed[at:])
		d.filed[at] = filing{j.key, j.ID}
	}
}

// after is the index of the first job that is filed under a greater key, or high if none before it is.
func (d *decoders) after(key int64, high int) int {
	filed, low := d.filed, d.first
	for low < high {
		if middle := (low + high) >> 1; filed[middle].key <= key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// unfile takes a job out of the sums and the file, and brings its progress up to date.
func (d *decoders) unfile(c *Config, j *Job) {
	wasBelow := j.tokens < c.Cache.WindowTokens
	c.setProgress(j, j.Steps-int(j.lastStep-d.step))
	d.count--
	d.contextTokens -= j.tokens
	if wasBelow {
		d.belowWindow--
		d.windowedTokens -= j.tokens
	} else {
		d.windowedTokens -= c.Cache.WindowTokens
	}

	if d.filed[d.first].job == j.ID {
		d.first++
	} else {
		at := d.after(j.key, len(d.filed)) - 1
		for d.filed[at].job != j.ID {
			at--
		}
		d.filed = d.filed[:at+copy(d.filed[at:], d.filed[at+1:])]
	}
	j.key = 0
}

// stepsUntilDue counts the steps until a job needs attention. There must be one.
func (d *decoders) stepsUntilDue() int64 { return d.filed[d.first].key>>orderBits - d.step }

func (d *decoders) advance(c *Config, steps float64) {
	d.step += int64(steps)
	d.contextTokens += steps * c.AcceptedTokens * d.count
	d.windowedTokens += steps * c.AcceptedTokens * d.belowWindow
}
