package serving

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// A cycleFinder watches a benchmark of users whose requests are all alike. They
// often fall into a cycle: once a round starts as the one before it did, so will every other.
type cycleFinder struct {
	users          int
	next, last     int // the counts of requests sent at which it looks
	latest, before roundStart
}

// reset has it look up to so many requests, if only the cluster's state tells one round from another.
func (f *cycleFinder) reset(c *Cluster, w *traffic.Workload, last int) {
	f.users, f.next, f.last, f.latest = w.Users, math.MaxInt, last, f.latest[:0]
	if w.Users > 0 && 3*w.Users <= last && w.Uniform() && c.Decode.AcceptedTokens == 1 && !c.disaggregated() {
		f.next = 2 * w.Users // The first round, which is sent at once, is like no other.
	}
}

// look reports whether the round that has just been sent starts as the last one did.
func (f *cycleFinder) look(s *simulation) (found bool) {
	f.latest, f.before = f.before.read(s, f.users), f.latest
	found = f.latest.equals(f.before, s.nowMs)
	if f.next += f.users; found || f.next > f.last {
		f.next = math.MaxInt
	}
	return found
}

// A roundStart is the state of a closed loop when its users have all sent the
// same number of requests. Times count from that moment.
type roundStart []float64

// read replaces it by the simulation's, which has just sent the last request of a
// round. It is empty if one of an earlier round is still under way.
func (r roundStart) read(s *simulation, users int) roundStart {
	const perRequest = 4
	if s.underWay < users {
		return r[:0]
	}
	r = append(r[:0], make([]float64, perRequest*users)...)
	for id := range s.flights {
		f, j := &s.flights[id], &s.decode.jobs[id]
		if f.index < 0 {
			continue
		}
		if f.index < s.sent-users {
			return r[:0]
		}
		state := r[perRequest*(f.index-s.sent+users):]
		state[0], state[1], state[2] = f.SentMs-s.nowMs, j.ReadyMs-s.nowMs, float64(s.decode.portIndex(f.at))
		if state[3] = float64(-j.Preemptions); j.Decoding() {
			_, state[3] = s.decode.replica(f.at).Progress(j)
		}
	}
	r = append(r, float64(s.decode.replicas.next))
	for i := range s.replicas {
		r = s.replicas[i].AppendState(append(r, float64(s.decode.ranks[i].next)), s.nowMs)
	}
	return r
}

// equals allows for the rounding of times as late as nowMs.
func (r roundStart) equals(other roundStart, nowMs float64) bool {
	if len(r) == 0 || len(r) != len(other) {
		return false
	}
	for i := range r {
		if math.Abs(r[i]-other[i]) > 1e-12*nowMs {
			return false
		}
	}
	return true
}

// skipRounds has the round that has just been sent stand for all of a benchmark's
// but the last, which ends otherwise. It returns how many requests are then replayed.
func (p *player) skipRounds(users, requests int) (replayed int) {
	s := &p.simulation
	skipped := ((requests-s.sent)/users - 1) * users
	s.tally.stretch = stretch{from: s.sent - users, to: s.sent, each: float64(skipped / users)}
	s.tally.frontEndMs *= 1 + float64(skipped)/float64(s.sent)
	p.generator.Limit(requests - skipped - s.sent)
	return requests - skipped
}
