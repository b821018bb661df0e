package trace

import (
	"math"
	"strconv"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// A Summary is the steady traffic that is most like a trace. It has the trace's
// mean rate, and so none of its peaks. A figure of 0 is one that does not apply.
type Summary struct {
	Requests   int
	RatePerS   float64 // 0 if all were sent at once
	Burstiness float64

	Input, Output traffic.Lengths // Input is that of first turns
	CachedTokens  int             // of a first turn

	Turns, TurnTokens int
	ThinkS            float64
}

// Changes gives every field that describes traffic, for the trace at a speed.
// Those that do not apply are empty.
func (s Summary) Changes(speed float64) []calc.Change {
	within := func(name string, x float64) calc.Change {
		field, _ := calc.LookupField(name) // The names are those below.
		switch {
		case x == 0:
			return calc.Change{Field: name}
		case field.Kind == calc.Integer:
			return calc.Change{Field: name, Value: strconv.Itoa(int(min(max(x, field.Min), field.Max)))}
		}
		return calc.Change{Field: name, Value: figure(min(max(x, field.Min), field.Max))}
	}
	batch := 0
	if s.RatePerS == 0 {
		batch = s.Requests
	}
	return []calc.Change{
		{Field: "workload"}, {Field: "length_spread"}, {Field: "concurrency"}, {Field: "arrivals"}, {Field: "requests"},
		within("batch", float64(batch)), within("rate", s.RatePerS*speed), within("burstiness", s.Burstiness),
		within("input_tokens", float64(s.Input.Mean)), within("input_p99", float64(s.Input.P99)),
		within("output_tokens", float64(s.Output.Mean)), within("output_p99", float64(s.Output.P99)),
		within("cached_tokens", float64(s.CachedTokens)),
		within("turns", float64(s.Turns)), within("turn_tokens", float64(s.TurnTokens)), within("think_s", s.ThinkS/speed),
	}
}

func summarise(requests []traffic.Request, pause func(int) bool) Summary {
	s := Summary{Requests: len(requests)}
	if spanMs := requests[len(requests)-1].SentMs - requests[0].SentMs; spanMs > 0 {
		s.RatePerS, s.Burstiness = 1000*float64(len(requests)-1)/spanMs, burstiness(requests, spanMs)
	}
	var all, firsts, answers tally
	var endMs []float64 // of each conversation's last answer
	var sharedTokens, laterTokens, thinkMs float64
	for i := range requests {
		r := &requests[i]
		endMs = append(endMs, make([]float64, max(r.Conversation+1-len(endMs), 0))...)
		all.add(r.InputTokens)
		answers.add(r.OutputTokens)
		if lastMs := endMs[r.Conversation]; r.Conversation == 0 || lastMs == 0 {
			firsts.add(r.InputTokens)
			sharedTokens += float64(r.CachedTokens)
		} else {
			laterTokens += float64(r.InputTokens - r.CachedTokens)
			thinkMs += r.SentMs - lastMs
		}
		if endMs[r.Conversation] = r.SentMs + answerMsPerToken*float64(r.OutputTokens); i%16 == 0 && !pause(1) {
			return s
		}
	}
	prompts := &all
	if turns := int(math.Round(all.count / firsts.count)); turns > 1 {
		later := all.count - firsts.count
		s.Turns, s.TurnTokens, s.ThinkS = turns, max(int(math.Round(laterTokens/later)), 1), max(thinkMs/later/1000, 0)
		prompts = &firsts
	}
	s.CachedTokens = min(int(sharedTokens/firsts.count), prompts.mean()-1)
	s.Input, s.Output = prompts.lengths(s.CachedTokens), answers.lengths(0)
	return s
}

// A tally counts lengths, exactly up to exactTokens and in steps beyond.
type tally struct {
	counts        []int32
	count, tokens float64
}

const exactTokens, stepTokens = 1 << 15, 128

func (t *tally) add(tokens int) {
	bin := min(tokens, exactTokens+(tokens-exactTokens+stepTokens/2)/stepTokens)
	t.counts = append(t.counts, make([]int32, max(bin+1-len(t.counts), 0))...)
	t.counts[bin]++
	t.count, t.tokens = t.count+1, t.tokens+float64(tokens)
}

func (t *tally) mean() int { return int(math.Round(t.tokens / t.count)) }

// lengths has a tail if the 99th percentile is over the mean. Only what follows
// the shared tokens varies, which bounds it, and a single token cannot vary.
func (t *tally) lengths(sharedTokens int) traffic.Lengths {
	bin := len(t.counts) - 1
	for above := float64(t.counts[bin]); above <= t.count/100; above += float64(t.counts[bin]) {
		bin--
	}
	l := traffic.Lengths{Mean: t.mean()}
	if p99 := max(bin, exactTokens+(bin-exactTokens)*stepTokens); p99 > l.Mean && l.Mean-sharedTokens > 1 {
		l.P99 = min(p99, sharedTokens+traffic.MaxTailRatio*(l.Mean-sharedTokens))
	}
	return l
}

// burstiness is the shape of the gamma gaps whose counts would vary as much from
// one window to the next (the inverse of the Allan factor). Unlike the variance
// of the gaps, it is blind to a daily rhythm and to times in whole seconds. It
// is 0 where the trace is too short to tell it from Poisson's 1.
func burstiness(requests []traffic.Request, spanMs float64) float64 {
	const gapsPerWindow, leastWindows = 30, 8
	gaps, tickMs := 0.0, spanMs
	for i := 1; i < len(requests); i++ {
		if gapMs := requests[i].SentMs - requests[i-1].SentMs; gapMs > 0 {
			gaps, tickMs = gaps+1, min(tickMs, gapMs)
		}
	}
	windowMs := tickMs * math.Round(gapsPerWindow*spanMs/gaps/tickMs)
	counts := make([]float64, int(spanMs/windowMs))
	if len(counts) < leastWindows {
		return 0
	}
	for i := range requests {
		if window := int((requests[i].SentMs - requests[0].SentMs + tickMs/2) / windowMs); window < len(counts) {
			counts[window]++
		}
	}
	var sum, squares float64
	for i := 1; i < len(counts); i++ {
		step := counts[i] - counts[i-1]
		sum, squares = sum+counts[i]+counts[i-1], squares+step*step
	}
	shape := sum / max(squares, 1)
	if standardError := math.Sqrt(3 / float64(len(counts))); math.Abs(math.Log(shape)) < 2*standardError {
		return 0
	}
	return shape
}
