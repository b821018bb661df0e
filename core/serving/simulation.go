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
	transfers       fast.Heap[*flight] // by the time that they arrive
	flights         flights
	// copies is how many real replicas each one stands for, where a turn can land on any.
	copies int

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
	for i := range s.replicas {
		if i < c.Decode.Replicas {
			s.replicas[i].Reset(c.Decode.Config)
		} else {
			s.replicas[i].Reset(c.Prefill.Config)
		}
	}
	s.decode.reset(&s.Decode, c.Routing, 0)
	s.prefill.reset(&s.Prefill, c.Routing, c.Decode.Replicas)
	s.transfers.Reset()
	s.flights.reset()
	s.tally.reset()
}

func (s *simulation) replica(r *router, at place) *scheduler.Replica {
	return &s.replicas[r.first+int(at.replica)]
}

// entryRouter is that of the pool which computes prompts.
func (s *simulation) entryRouter() *router {
	if s.disaggregated() {
		return &s.prefill
	}
	return &s.decode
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
	switch {
	case dueMs < sendMs && dueMs < transferMs:
		s.nowMs = dueMs
		s.advance(due)
	case transferMs < sendMs:
		s.nowMs = transferMs
		s.deliver(s.transfers.Pop())
	case sendMs <= math.MaxFloat64:
		s.nowMs = sendMs
		s.send()
	default:
		return false
	}
	s.work++
	return true
}

// send takes the source's next request through the router and a front end.
func (s *simulation) send() {
	f := s.flights.get()
	s.source.Next(&f.Request)
	f.index = s.sent
	s.sent++
	s.place(f)
	entry := s.entryRouter()
	port, j := entry.port(f.from), f.prefill
	workMs := s.FrontEnd.RequestMs + s.FrontEnd.TokenMs*float64(f.InputTokens)
	port.frontEndFreeMs = fast.Max(fast.Max(port.frontEndFreeMs, s.SetupMs), f.SentMs) + workMs
	j.ReadyMs = port.frontEndFreeMs + s.FrontEnd.TransitMs + s.FrontEnd.StreamMs*s.replica(entry, f.from).Decoding(j.Rank)
	f.frontEndMs = j.ReadyMs - f.SentMs
	s.tally.send(f, workMs)
	if s.disaggregated() && s.Link.ReservesFirst {
		s.askDecoder(f, j.ReadyMs)
	} else {
		s.replica(entry, f.from).Submit(j)
	}
}

// place routes a new request, and writes its jobs.
func (s *simulation) place(f *flight) {
	s.underWay++
	f.from, f.transferMs = s.entryRouter().route(f.Conversation), 0
	f.at, f.prefill = f.from, &f.job
	j := &f.job
	j.Renew()
	j.Rank, j.InputTokens, j.CachedTokens, j.Returns, j.History = int(f.from.rank), f.InputTokens, f.CachedTokens, f.Returns, f.Conversation
	j.Steps = decodeSteps(&s.Decode.Config, f.OutputTokens, f.index)
	if s.copies > 1 && f.Conversation > 0 {
		// The turn lands on one of the replicas that this one stands for.
		j.History = f.Conversation*s.copies + int(uint32(f.index)*2654435761>>8)%s.copies
	}
	if s.disaggregated() {
		if f.apart == nil {
			f.apart = new(scheduler.Job)
		}
		f.prefill, *f.apart = f.apart, f.job
		f.prefill.Steps = 0
	}
}

func (s *simulation) advance(replica int) {
	s.work += s.replicas[replica].Ranks / 4
	ended, granted := s.replicas[replica].Advance()
	for _, j := range ended {
		if f := s.flights.all[j.ID]; replica < s.Decode.Replicas {
			s.finish(f)
		} else {
			s.prefilled(f)
		}
	}
	for _, j := range granted {
		s.granted(s.flights.all[j.ID])
	}
}

func (s *simulation) finish(f *flight) {
	s.finished++
	s.underWay--
	s.decode.count(f.at, -1)
	s.tally.finish(f, s.nowMs)
	s.source.Done(&f.Request, s.nowMs)
	if s.endsMs != nil {
		s.endsMs = append(s.endsMs, s.nowMs)
	}
	s.flights.put(f)
}

// decoding counts the requests that are generating tokens.
func (s *simulation) decoding() int {
	count := 0.0
	for i := range s.Decode.Replicas {
		for rank := range s.Decode.Ranks {
			count += s.replicas[i].Decoding(rank)
		}
	}
	return int(count)
}

func (s *simulation) preemptions() (count int) {
	for i := range s.replicas {
		count += s.replicas[i].Preemptions()
	}
	return count
}
