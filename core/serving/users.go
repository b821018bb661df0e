package serving

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// A rhythm is how a closed loop's users lie against each other. With equal
// lengths they keep the one that they start with, so there is no single steady
// state, and laboratories land at both ends.
type rhythm struct {
	// groupPower is the size of a group that moves together, as a power of a
	// replica's users: 1 is all of them in step, and 0 each alone.
	groupPower float64
}

var (
	inStep    = rhythm{1}
	staggered = rhythm{0}
)

// usualGroupPower is a little past midway between the two ends, where the first
// tokens of the published closed loops lie.
const usualGroupPower = 0.58

// assumedRhythm is the central case. A scheduler that runs prompts first holds
// everyone in step. Unequal lengths draw users apart.
func assumedRhythm(c *Cluster, w *traffic.Workload) rhythm {
	if c.Decode.PrefillFirst && !c.disaggregated() {
		return rhythm{1 - mixing(c, w)}
	}
	return rhythm{usualGroupPower * (1 - mixing(c, w))}
}

// mixing is from 0, where users keep their rhythm for good, to 1, where they soon forget it.
func mixing(c *Cluster, w *traffic.Workload) float64 {
	const spreadThatMixes, typicalStepMs = 0.1, 20
	mean := float64(w.Output.Mean)
	spread := w.Output.Spread
	if w.Output.P99 > 0 {
		spread = float64(w.Output.P99)/mean - 1
	}
	spread += w.ThinkMs / typicalStepMs / mean
	if d := &c.Decode; d.AcceptedTokens > 1 && d.AcceptedTokens < float64(d.DraftTokens+1) {
		spread += 1 / math.Sqrt(mean)
	}
	return min(spread/spreadThatMixes, 1)
}

// closedLoop reports on users who have been at it for long.
func (p *player) closedLoop(c *Cluster, w *traffic.Workload) Report {
	m := sampleOf(c, w, float64(w.Users))
	// Users past those who keep every queue filled only make the queue longer.
	surplus := 0.0
	if few := &m.workload; w.ThinkMs == 0 && !w.Converses() {
		if enough := 2*m.cluster.capacity(few, 0) + 2*m.cluster.intake(few) + traffic.BlockRequests; few.Users > enough {
			surplus, few.Users = float64(few.Users)/float64(enough)-1, enough
		}
	}
	replay := func(r rhythm) Report {
		report := p.usersIn(m, r)
		report.delay(surplus * report.E2E.MeanMs)
		return report
	}
	assumed := assumedRhythm(c, w)
	report := replay(assumed)
	report.setRate(1000*float64(w.Users)/(report.E2E.MeanMs+w.ThinkMs), w) // Little's law
	// A prefill pool spaces a crowd out by its own pace, however it starts.
	if m.workload.Users == 1 || mixing(c, w) == 1 || (c.disaggregated() && m.workload.Users > traffic.BlockRequests) {
		return report
	}
	central := report.means()
	report.Lowest, report.Highest = central, central
	for _, end := range []rhythm{inStep, staggered} {
		if end != assumed {
			other := replay(end)
			report.include(other.means())
		}
	}
	return report
}

func (r *Report) means() Means { return Means{r.TTFT.MeanMs, r.TPOT.MeanMs, r.E2E.MeanMs} }

func (r *Report) include(m Means) {
	low, high := &r.Lowest, &r.Highest
	*low = Means{min(low.TTFTMs, m.TTFTMs), min(low.TPOTMs, m.TPOTMs), min(low.E2EMs, m.E2EMs)}
	*high = Means{max(high.TTFTMs, m.TTFTMs), max(high.TPOTMs, m.TPOTMs), max(high.E2EMs, m.E2EMs)}
}

// usersIn replays a closed loop in one rhythm. A round is one request for each user.
func (p *player) usersIn(m *sample, r rhythm) Report {
	const fewestVaried = 384
	s, w := p.start(m), &m.workload
	users, seeded := w.Users, 0
	if r != inStep {
		p.generator.StartMidway()
		seeded = p.seed(s, w, r)
	}
	warmUp, reported := 2*users, 2*users
	switch {
	case w.Converses():
		warmUp, reported = users*m.historyRounds(), max(users, traffic.BlockRequests)
	case w.HasTail():
		reported = max(users, 2*traffic.BlockRequests)
	case w.ThinkMs > 0:
		reported = max(users, traffic.BlockRequests)
	case w.Input.Spread > 0 || w.Output.Spread > 0 || m.cluster.Decode.AcceptedTokens > 1:
		reported = users * max((fewestVaried+users-1)/users, 2)
	}
	if r == staggered && mixing(&m.cluster, w) < 1 { // It only bounds the range.
		warmUp, reported = users, users
	}
	if users > traffic.BlockRequests && !w.Converses() {
		// Among very many users a part of a round is a large sample, unless they come in waves.
		warmUp, reported = users, users
		if r.groupPower <= 0.5 && seeded < m.cluster.capacity(w, 1) {
			warmUp, reported = min(users-seeded+traffic.BlockRequests/2, users), traffic.BlockRequests
		}
	}
	for s.sent < warmUp && s.work < maxWork {
		s.next()
	}
	return p.measure(s, reported)
}

// historyRounds is how many turns it takes the caches to hold what they would in the long run.
func (m *sample) historyRounds() int {
	const sticky = 3
	if m.cluster.Routing == Sticky {
		return sticky
	}
	return max(min(2*m.cluster.Entry().ranks()*m.copies(), m.workload.Turns), sticky)
}

// seed starts a closed loop with the answers under way that a long run would
// have, so that it need not run for long to forget its start.
func (p *player) seed(s *simulation, w *traffic.Workload, r rhythm) (seeded int) {
	replicas := float64(s.Decode.Replicas)
	count := s.decoders(w, 0.5)
	groupSize := replicas * math.Pow(max(float64(count)/replicas, 1), r.groupPower)
	for i := range count {
		s.passTime(1)
		id := s.newFlight()
		f, j := &s.flights[id], &s.decode.jobs[id]
		p.generator.UnderWay(&f.Request, i)
		f.index = -1 - i
		s.place(id)
		if s.disaggregated() {
			s.prefill.release(f.from)
			f.at = s.decode.route(0)
			j.Rank = int(f.at.rank)
		}
		progress := 1 - math.Floor(float64(i)/groupSize)*groupSize/float64(count)
		if !s.decode.replica(f.at).Resume(j, min(int(progress*float64(j.Steps)), j.Steps-1)) {
			s.finish(id) // Its user sends the next request, which waits.
		} else {
			seeded++
		}
	}
	return seeded
}
