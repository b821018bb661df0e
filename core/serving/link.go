package serving

import (
	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// Between two pools a request needs its prefill and room on a decoder, in the
// order that the engine has them, and then the transfer.

func (s *simulation) askDecoder(f *flight, atMs float64) {
	f.at = s.decode.route(0)
	f.job.Rank, f.job.ReadyMs = int(f.at.rank), atMs
	s.replica(&s.decode, f.at).Reserve(&f.job)
}

func (s *simulation) granted(f *flight) {
	if s.Link.ReservesFirst {
		f.prefill.ReadyMs = s.nowMs
		s.replica(&s.prefill, f.from).Submit(f.prefill)
	} else {
		s.transfer(f)
	}
}

func (s *simulation) prefilled(f *flight) {
	s.prefill.count(f.from, -1)
	if s.Link.ReservesFirst {
		s.transfer(f)
	} else {
		s.askDecoder(f, s.nowMs)
	}
}

// transfer books the sender's link and the receiver's.
func (s *simulation) transfer(f *flight) {
	tokens, exposed := float64(f.InputTokens), 1.0
	if s.Link.Streams {
		exposed = fast.Min(float64(s.Prefill.MaxBatchTokens)/tokens, 1)
	}
	whole := scheduler.Cache{WindowTokens: s.Decode.Cache.WindowTokens}
	sendMs, receiveMs := whole.SizeBytes(&s.Link.Send, tokens), whole.SizeBytes(&s.Link.Receive, tokens)
	book := func(p *port, ms float64) float64 {
		p.linkFreeMs = fast.Max(p.linkFreeMs, s.nowMs-(1-exposed)*ms) + ms
		return p.linkFreeMs
	}
	endMs := fast.Max(book(s.prefill.port(f.from), sendMs), book(s.decode.port(f.at), receiveMs)) + s.Link.LatencyMs
	f.transferMs = endMs - s.nowMs
	s.tally.transfer(sendMs, receiveMs)
	s.transfers.Push(endMs, f)
}

func (s *simulation) deliver(f *flight) {
	s.replica(&s.prefill, f.from).Release(f.prefill, s.nowMs)
	f.job.ReadyMs = s.nowMs
	s.replica(&s.decode, f.at).Submit(&f.job)
}
