package serving

import "github.com/ridgepoint/ridgepoint/core/traffic"

// measure reports on the next so many requests of a simulation that has settled.
// Others go on being sent until those have ended.
func (p *player) measure(s *simulation, requests int) Report {
	p.generator.Settle(requests)
	s.open(requests, p.detailed)
	t, preemptions := &s.tally, s.preemptions()
	for until := s.work + maxWork; s.sent < t.to; {
		if s.next(); s.work > until && s.sent > t.from {
			t.to = s.sent
		}
	}
	// Requests far behind the reported ones change nothing, however many a rate would send.
	s.source = &flood{&p.generator, s, 2*s.underWay + 8*traffic.BlockRequests}
	patience := max(requests/8, traffic.BlockRequests/4)
	for t.pending > 0 {
		// Preemptions and long stalls come in waves, so the pace so far says little.
		if s.preemptions() > preemptions || t.decode.StalledMs > t.decode.DecoderMs/3 {
			patience = max(patience, s.underWay)
		}
		for until := s.finished + patience; t.pending > 0 && s.finished < until; {
			s.next()
		}
		s.finishAtPace()
	}
	return s.report(s.nowMs - t.openedMs)
}

// finishAtPace ends the reported requests as though the rest of their steps came
// at the mean pace so far, if all of them are decoding. The longest answers
// would otherwise cost many times the replay of the others.
func (s *simulation) finishAtPace() {
	t := &s.tally
	if t.pending == 0 {
		return
	}
	jobs := s.decode.jobs
	for id := range s.flights {
		if t.covers(&s.flights[id]) && !jobs[id].Decoding() {
			return
		}
	}
	paceMs := t.decode.Gaps.Summary(nil)
	for id := range s.flights {
		if f := &s.flights[id]; t.covers(f) {
			atMs, steps := s.decode.replica(f.at).Progress(&jobs[id])
			t.finish(f, &s.entry.jobs[id], &jobs[id], atMs+steps*paceMs)
		}
	}
}
