package calc

import (
	"cmp"
	"math"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// Limits on what a replay must follow one by one.
const (
	maxUsersEach  = 65_536 // for a replica, of those who pause, converse or run a benchmark
	maxTurnsInAll = 200_000
	maxRunning    = 1 << 19 // in a replica
)

func (u *setup) workload() traffic.Workload {
	return traffic.Workload{
		Users: u.Concurrency, RatePerS: u.Rate, Batch: u.Batch, Requests: u.Requests, Trace: u.Trace, TraceSpeed: u.TraceSpeed,
		Input:        traffic.Lengths{Mean: u.InputTokens, P99: u.InputP99, Spread: u.LengthSpread},
		Output:       traffic.Lengths{Mean: u.OutputTokens, P99: u.OutputP99, Spread: u.LengthSpread},
		SharedTokens: u.CachedTokens, LimitTokens: u.MaxModelLen,
		EvenArrivals: u.Arrivals == EvenArrivals, Burstiness: u.Burstiness,
		Turns: u.Turns, TurnTokens: u.TurnTokens, ThinkMs: 1000 * u.ThinkS,
	}
}

// converses reports whether any request follows on from an earlier one.
func (u *setup) converses() bool { return u.Turns > 1 || (u.Trace != nil && u.Trace.Converses()) }

// takeTrace puts the trace in the place of the fields that describe traffic.
func (u *setup) takeTrace() error {
	if len(u.Trace.Requests) == 0 {
		return fieldErrorf("", "the trace has no requests")
	}
	for _, note := range u.Trace.Notes {
		u.note("%s", note)
	}
	u.InputTokens, u.OutputTokens = u.Trace.MeanTokens()
	u.Concurrency, u.Rate, u.Batch, u.Requests = 0, 0, 0, 0
	u.InputP99, u.OutputP99, u.LengthSpread, u.CachedTokens, u.Turns, u.TurnTokens, u.ThinkS = 0, 0, 0, 0, 1, 0, 0
	u.TraceSpeed = cmp.Or(u.TraceSpeed, 1)
	return nil
}

func (u *setup) checkLoad() error {
	if u.Trace != nil {
		return u.takeTrace()
	}
	if u.ThinkS = max(u.ThinkS, 0); u.Turns > 1 {
		u.TurnTokens = cmp.Or(u.TurnTokens, u.OutputTokens)
	}
	var given []string
	for i, load := range []float64{float64(u.Concurrency), u.Rate, float64(u.Batch)} {
		if load > 0 {
			given = append(given, LoadFields()[i])
		}
	}
	switch {
	case len(given) == 0:
		u.Concurrency = 1
	case len(given) > 1:
		return fieldErrorf(given[1], "the load is one of concurrency, rate and batch, but %s are set; keep one", strings.Join(given, " and "))
	case u.Batch > 0 && u.Requests > 0 && u.Requests != u.Batch:
		return fieldErrorf("requests", "a batch is sent once, so it has %d requests, not %d; leave requests empty", u.Batch, u.Requests).
			offer("requests", u.Batch)
	}
	switch {
	case u.TraceSpeed > 0:
		return fieldErrorf("trace_speed", "there is no trace to speed up; give one, or leave this empty").clear("trace_speed")
	case u.Arrivals == EvenArrivals && u.Burstiness != 1:
		return fieldErrorf("burstiness", "even arrivals have no bursts; leave burstiness or arrivals empty").clear("burstiness").clear("arrivals")
	case u.Burstiness != 1 && u.Rate == 0:
		u.note("Burstiness changes nothing here: it shapes the gaps of a rate.")
	case u.ThinkS > 0 && u.Turns == 1 && u.Concurrency == 0:
		u.note("The pause changes nothing here: with one turn, nobody waits for an answer before sending.")
	}
	return u.checkSize()
}

// checkSize refuses the loads that no shortcut stands for.
func (u *setup) checkSize() error {
	field, users := "concurrency", float64(u.Concurrency)
	switch {
	case u.Rate > 0 && u.Turns > 1:
		field, users = "rate", u.Rate*u.ThinkS
	case u.ThinkS == 0 && u.Turns == 1 && u.Requests == 0:
		users = 0
	}
	if replicas := math.Ceil(users / maxUsersEach); replicas > float64(u.Replicas) && u.role != engine.Prefill {
		err := fieldErrorf(field, "%.0f users are too many to follow one by one: the limit is %d for each replica; add replicas", users, maxUsersEach)
		if replicas <= maxReplicas {
			err = err.offer("replicas", int(replicas))
		}
		return err
	}
	if u.Turns > 1 && max(u.Batch, u.Requests) > maxTurnsInAll {
		field = "requests"
		if u.Batch > 0 {
			field = "batch"
		}
		return fieldErrorf(field, "at most %d requests of conversations are replayed; ask for a part, and scale its time", maxTurnsInAll).offer(field, maxTurnsInAll)
	}
	return nil
}

// checkRunning refuses a replica that would run too many requests at once. A rate
// or a batch is replayed as a flood, so only users and traces can leave it short of full.
func (u *setup) checkRunning() error {
	if u.MaxSeqs*u.DP <= maxRunning || u.Trace != nil || (u.Concurrency > 0 && u.Concurrency/u.Replicas <= maxRunning) {
		return nil
	}
	cache := u.cache()
	running := float64(u.DP) * min(float64(u.MaxSeqs), cache.Bytes/max(cache.SizeBytes(&cache.Running, float64(u.InputTokens)), 1))
	if running <= maxRunning {
		return nil
	}
	return fieldErrorf("max_seqs", "a replica could run %.0f requests at once, too many to follow one by one: the limit is %d", running, maxRunning).
		offer("max_seqs", maxRunning/u.DP)
}

func (u *setup) checkLengths() error {
	if u.CachedTokens > u.InputTokens {
		return fieldErrorf("cached_tokens", "the cached prefix is part of the input, so it can be at most %d tokens", u.InputTokens).
			offer("cached_tokens", u.InputTokens)
	}
	if err := cmp.Or(checkTail("input_p99", u.InputP99, u.InputTokens, u.CachedTokens), checkTail("output_p99", u.OutputP99, u.OutputTokens, 0)); err != nil {
		return err
	}
	// Requests that are longer than the typical one by chance are cut. Any other is an error.
	w := u.workload()
	longest := w.LongestTokens()
	needed := longest
	if u.Trace != nil {
		needed = 2
	} else if w.HasTail() || w.Converses() {
		needed = u.InputTokens + u.OutputTokens
	}
	if limit := u.spec.Model.ContextTokens; limit >= needed {
		longest = min(longest, limit)
	}
	if u.MaxModelLen = cmp.Or(u.MaxModelLen, min(longest, maxModelLen)); u.MaxModelLen < needed {
		return fieldErrorf("max_model_len", "the engine would reject the longest request, of %d tokens; raise it to that", longest).
			offer("max_model_len", longest)
	}
	return nil
}

// checkTail holds a 99th percentile to what a length with its mean can have, after a start that is fixed.
func checkTail(field string, p99, mean, fixed int) error {
	most := mean
	if own := mean - fixed; own > 1 {
		most = fixed + traffic.MaxTailRatio*own
	}
	switch {
	case p99 == 0:
	case p99 < mean:
		return fieldErrorf(field, "the 99th percentile cannot be below the mean of %d tokens", mean).offer(field, mean).clear(field)
	case p99 > most && mean-fixed > 1:
		return fieldErrorf(field, "with a mean of %d tokens it can be at most %d, which is %d times the part that varies", mean, most, traffic.MaxTailRatio).offer(field, most)
	case p99 > most:
		return fieldErrorf(field, "with a mean of %d tokens no length can be shorter, so none is longer; leave it empty", mean).clear(field)
	}
	return nil
}
