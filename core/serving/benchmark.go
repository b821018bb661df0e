package serving

import (
	"cmp"
	"math"

	"github.com/ridgepoint/ridgepoint/core/traffic"
	"github.com/ridgepoint/ridgepoint/internal/fast"
)

// maxReplayed bounds the requests of a long benchmark that are replayed. Fewer are
// where a cache that thrashes makes much work of each.
const maxReplayed = 12_000

// benchmark replays a stated number of requests from idle, the opening burst included.
func (p *player) benchmark(c *Cluster, w *traffic.Workload) Report {
	underWay := cmp.Or(w.Users, w.Batch, min(w.Requests, c.capacity(w, 0.5)))
	m := sampleOf(c, w, float64(underWay))
	few := &m.workload
	requests := max(few.Batch, few.Requests)
	// The opening and the end must have room, and conversations are not alike enough to skip.
	fewest := max(3*few.Users, traffic.BlockRequests)
	if w.Converses() {
		fewest = requests
	} else if w.Users == 0 {
		fewest = max(fewest, min(4*m.cluster.capacity(few, 0.5), 8*maxReplayed))
	}
	report, finished := p.fromIdle(m, requests, max(maxReplayed, fewest), fewest)
	if finished > 0 {
		report, _ = p.fromIdle(m, requests, max(finished, fewest), math.MaxInt)
	}
	report.standFor(max(w.Batch, w.Requests))
	return report
}

// fromIdle replays up to most of a sample's requests: the opening, the end, and
// a stretch between them that stands for all the rest. If fewer would do and it is
// set to pass maxWork, it gives up early, and says how many requests had ended.
func (p *player) fromIdle(m *sample, requests, most, fewest int) (report Report, finished int) {
	short := *m
	w, replayed := &short.workload, min(requests, most)
	var skip stretch
	var gapMs float64 // between the ends of skipped requests
	lastLook := requests - 2*w.Users
	if skipped := requests - replayed; skipped > 0 {
		skip = stretch{from: replayed / 3, to: 2 * replayed / 3}
		if w.Users > 0 { // Whole rounds, since users may come in waves.
			skip.to = skip.from + (skip.to-skip.from)/w.Users*w.Users
			lastLook = skip.from
		} else {
			sendingMs := fast.Ratio(1000, w.RatePerS)
			if gapMs = sendingMs; w.Batch > 0 || w.RatePerS > p.limit(&m.cluster, w).ratePerS {
				gapMs = max(1000/p.servedRate(&m.cluster, *w, w.RatePerS), sendingMs)
			}
			skip.lateMs = float64(skipped) * (gapMs - sendingMs)
		}
		skip.each = float64(skipped) / float64(skip.to-skip.from)
		w.Batch, w.Requests = min(w.Batch, replayed), min(w.Requests, replayed)
	}
	s := p.start(&short)
	s.open(replayed, p.detailed)
	t := &s.tally
	t.stretch = skip
	p.cycle.reset(&m.cluster, w, lastLook)
	for s.next() {
		if s.sent == p.cycle.next && p.cycle.look(s) {
			replayed, fewest = p.skipRounds(w.Users, requests), math.MaxInt
		}
		if t.stretch.each > 0 {
			t.decode.Weight, _ = t.stretch.of(s.finished)
			t.prefill.Weight = t.decode.Weight
		}
		if s.work > maxWork/8 && s.finished < replayed/8 && fewest < replayed/2 {
			return report, max(s.finished, 1)
		}
	}
	if w.Users > 0 { // Little's law
		gapMs = (t.stretchMs/float64(max(t.stretch.to-t.stretch.from, 1)) + w.ThinkMs) / float64(w.Users)
	}
	return s.report(s.nowMs + gapMs*float64(requests-replayed)), 0
}
