package serving

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/core/traffic"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// maxWork bounds each phase of a replay that has no end of its own. Only loads
// at the limits of a scenario reach it, and their figures are then rougher.
const maxWork = 400_000

// A simulation is the event loop. It takes no shortcut of its own: only the
// schedulers' jumps lie between it and a loop over every step.
type simulation struct {
	Cluster
	source traffic.Source
	tally  tally

	replicas        []scheduler.Replica // decode's, then prefill's
	decode, prefill router
	entry           *router        // of the pool that computes prompts
	transfers       fast.Heap[int] // flights, by the time that they arrive
	flights         []flight       // by ID, from 1
	free            []int          // IDs
	// copies is how many real replicas each one stands for, where a turn can land on any.
	copies int

	progress      func(share float64) bool // see [Replayer]
	untilProgress int                      // work

	nowMs          float64
	sent, finished int
	underWay       int
	work           int       // events, with more for those that visit many ranks
	endsMs         []float64 // of every request, unless nil
}

func (s *simulation) reset(c *Cluster, source traffic.Source) {
	s.Cluster, s.source = *c, source
	s.nowMs, s.sent, s.finished, s.underWay, s.work, s.endsMs, s.copies = 0, 0, 0, 0, 0, nil, 1
	count := c.Decode.Replicas + c.Prefill.Replicas
	if cap(s.replicas) < count {
		s.replicas = make([]scheduler.Replica, count)
	}
	s.replicas = s.replicas[:count]
	s.decode.reset(&s.Decode, c.Routing, s.replicas[:c.Decode.Replicas])
	s.prefill.reset(&s.Prefill, c.Routing, s.replicas[c.Decode.Replicas:])
	if s.entry = &s.decode; s.disaggregated() {
		s.entry = &s.prefill
	}
	s.transfers.Reset()
	s.flights, s.free = append(s.flights[:0], flight{index: -1}), s.free[:0]
	s.tally.reset()
}

// next handles the next event, and reports whether there was one. Of events at
// one moment, requests come first, then transfers, then the replicas in order.
func (s *simulation) next() bool {
	sendMs, transferMs := s.source.NextMs(), s.transfers.Least()
	dueMs, due := math.Inf(1), 0
	for i := range s.replicas {
		if ms := s.replicas[i].NextEventMs(); ms < dueMs {
			dueMs, due = ms, i
		}
	}
	work := 1
	switch {
	case dueMs < sendMs && dueMs < transferMs:
		s.nowMs = dueMs
		work = s.advance(due)
	case transferMs < sendMs:
		s.nowMs = transferMs
		s.deliver(s.transfers.Pop())
	case sendMs <= math.MaxFloat64:
		s.nowMs = sendMs
		s.send()
	default:
		return false
	}
	s.work += work
	s.passTime(work)
	return true
}

// runOut handles every event of a workload that has an end.
func (s *simulation) runOut() {
	for s.next() {
		continue
	}
}

// passTime counts work towards the next report of progress.
func (s *simulation) passTime(work int) {
	if s.untilProgress -= work; s.untilProgress < 0 {
		s.reportProgress()
	}
}

func (s *simulation) reportProgress() {
	const progressWork = 1 << 12
	s.untilProgress = progressWork
	share := 0.0
	if playback, ok := s.source.(*traffic.Playback); ok {
		share = playback.Progress() * float64(s.finished) / float64(s.sent)
	}
	if s.progress != nil && !s.progress(share) {
		panic(stopped{})
	}
}

// send takes the source's next request through the router and a front end.
func (s *simulation) send() {
	id := s.newFlight()
	f := &s.flights[id]
	s.source.Next(&f.Request)
	f.index = s.sent
	s.sent++
	j := s.place(id)
	port, replica := s.entry.port(f.from), s.entry.replica(f.from)
	workMs := s.FrontEnd.RequestMs + s.FrontEnd.TokenMs*float64(f.InputTokens)
	port.frontEndFreeMs = fast.Max(fast.Max(port.frontEndFreeMs, s.SetupMs), f.SentMs) + workMs
	j.ReadyMs = port.frontEndFreeMs + s.FrontEnd.TransitMs + s.FrontEnd.StreamMs*replica.Decoding(j.Rank)
	f.frontEndMs = j.ReadyMs - f.SentMs
	if s.tally.to > 0 {
		s.tally.send(f, workMs)
	}
	if s.Link.ReservesFirst && s.disaggregated() {
		s.askDecoder(id, j.ReadyMs)
	} else {
		replica.Submit(j)
	}
}

// place routes a new request and writes its jobs. It returns the one that computes the prompt.
func (s *simulation) place(id int) *scheduler.Job {
	s.underWay++
	f, j := &s.flights[id], &s.decode.jobs[id]
	f.from = s.entry.route(f.Conversation)
	f.at, f.transferMs = f.from, 0
	j.Renew(f.InputTokens)
	j.Rank, j.CachedTokens, j.Returns, j.History = int(f.from.rank), f.CachedTokens, f.Returns, f.Conversation
	j.Steps = decodeSteps(&s.Decode.Config, f.OutputTokens, f.index)
	if s.copies > 1 && f.Conversation > 0 {
		// The turn lands on one of the replicas that this one stands for.
		j.History = f.Conversation*s.copies + int(uint32(f.index)*2654435761>>8)%s.copies
	}
	if s.disaggregated() {
		s.prefill.jobs[id] = *j
		j = &s.prefill.jobs[id]
		j.Steps = 0
	}
	return j
}

func (s *simulation) advance(replica int) (work int) {
	p := &s.replicas[replica]
	work = p.Advance() * (1 + p.Ranks/4)
	for _, id := range p.Ended() {
		if replica < s.Decode.Replicas {
			s.finish(id)
		} else {
			s.prefilled(id)
		}
	}
	for _, id := range p.Granted() {
		s.granted(id)
	}
	return work
}

func (s *simulation) finish(id int) {
	f := &s.flights[id]
	s.finished++
	s.underWay--
	s.decode.release(f.at)
	if s.tally.covers(f) {
		s.tally.finish(f, &s.entry.jobs[id], &s.decode.jobs[id], s.nowMs)
	}
	s.source.Done(&f.Request, s.nowMs)
	if s.endsMs != nil {
		s.endsMs = append(s.endsMs, s.nowMs)
	}
	f.index = -1
	s.free = append(s.free, id)
}

// decoding counts the requests that are generating tokens.
func (s *simulation) decoding() int {
	count := 0.0
	for i := range s.Decode.Replicas {
		count += s.replicas[i].Batch()
	}
	return int(count)
}

func (s *simulation) preemptions() (count int) {
	for i := range s.replicas {
		count += s.replicas[i].Preemptions()
	}
	return count
}
