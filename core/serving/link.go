package serving

import "github.com/ridgepoint/ridgepoint/internal/fast"

// Between two pools a request needs its prefill and room on a decoder, in the
// order that the engine has them, and then the transfer.

func (s *simulation) askDecoder(id int, atMs float64) {
	f, j := &s.flights[id], &s.decode.jobs[id]
	f.at = s.decode.route(0)
	j.Rank, j.ReadyMs = int(f.at.rank), atMs
	s.decode.replica(f.at).Reserve(j)
}

func (s *simulation) granted(id int) {
	if s.Link.ReservesFirst {
		s.submit(&s.prefill, s.flights[id].from, id)
	} else {
		s.transfer(id)
	}
}

func (s *simulation) prefilled(id int) {
	s.prefill.release(s.flights[id].from)
	if s.Link.ReservesFirst {
		s.transfer(id)
	} else {
		s.askDecoder(id, s.nowMs)
	}
}

// transfer books the sender's link and the receiver's.
func (s *simulation) transfer(id int) {
	f := &s.flights[id]
	tokens, exposed := float64(f.InputTokens), 1.0
	if s.Link.Streams {
		exposed = fast.Min(float64(s.Prefill.MaxBatchTokens)/tokens, 1)
	}
	windowed := fast.Min(tokens, s.Decode.Cache.WindowTokens)
	sendMs, receiveMs := s.Link.Send.Bytes(tokens, windowed), s.Link.Receive.Bytes(tokens, windowed)
	book := func(p *port, ms float64) float64 {
		p.linkFreeMs = fast.Max(p.linkFreeMs, s.nowMs-(1-exposed)*ms) + ms
		return p.linkFreeMs
	}
	endMs := fast.Max(book(s.prefill.port(f.from), sendMs), book(s.decode.port(f.at), receiveMs)) + s.Link.LatencyMs
	f.transferMs = endMs - s.nowMs
	s.tally.transfer(sendMs, receiveMs)
	s.transfers.Push(endMs, id)
}

func (s *simulation) deliver(id int) {
	f := &s.flights[id]
	s.prefill.replica(f.from).Release(&s.prefill.jobs[id], s.nowMs)
	s.submit(&s.decode, f.at, id)
}

func (s *simulation) submit(r *router, at place, id int) {
	r.jobs[id].ReadyMs = s.nowMs
	r.replica(at).Submit(&r.jobs[id])
}
