package trace

import (
	"cmp"
	"fmt"
	"sort"

	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// answerMsPerToken stands for the time of an answer, which a log does not give,
// where a pause is counted from its end.
const answerMsPerToken = 20

// A delay is the pause before a request that has no time of its own.
type delay struct {
	request int
	ms      float64
}

// unit is that of the times, or empty if nothing settles it.
func (r *reader) unit() Unit {
	_, usual := r.layout.format()
	if usual == Milliseconds && r.fractional && r.layout[delayColumn] == "" {
		usual = "" // Others write seconds under Mooncake's names.
	}
	if r.dates > 0 || r.earliest == r.latest {
		return Milliseconds
	}
	return cmp.Or(r.Unit, headings()[r.layout[timeColumn]].unit, epochUnit(r.earliest), usual)
}

// finish puts the requests in order of time, and finds what each has cached.
func (r *reader) finish() (*Log, error) {
	unit := r.unit()
	if unit == "" {
		return nil, &UnitError{r}
	}
	log := new(Log)
	log.Format, _ = r.layout.format()
	if spanMs := (r.latest - r.earliest) * unit.ms(); spanMs > maxSpanMs {
		return nil, fmt.Errorf("the times span %s, over the limit of ten years; check %s and its unit", Duration(spanMs), r.layout[timeColumn])
	}
	r.setTimes(unit)
	r.sort()
	added := r.linkSessions(log.Format == "AIPerf")
	r.prefixes.match(r.requests, len(r.sessions), r.pause)
	log.Trace = &traffic.Trace{Requests: r.requests, Notes: r.notes(added)}
	log.Summary = summarise(r.requests, r.pause)
	log.Notes = log.Trace.Notes
	if r.err != nil {
		return nil, r.err
	}
	return log, nil
}

func (r *reader) setTimes(unit Unit) {
	unitMs, delays := unit.ms(), r.delays
	endMs := make([]float64, len(r.sessions)+1) // of each session's last answer
	for i := range r.requests {
		request := &r.requests[i]
		request.SentMs = (request.SentMs - r.earliest) * unitMs
		if len(delays) > 0 && delays[0].request == i {
			request.SentMs, delays = endMs[request.Conversation]+delays[0].ms, delays[1:]
		}
		endMs[request.Conversation] = request.SentMs + answerMsPerToken*float64(request.OutputTokens)
	}
}

// sort keeps the file's order among requests of one time.
func (r *reader) sort() {
	if ends := &r.prefixes.ends; len(*ends) > 0 {
		*ends = append(*ends, make([]place, len(r.requests)-len(*ends))...)
	}
	requests := r.requests
	if sort.SliceIsSorted(requests, func(i, j int) bool { return requests[i].SentMs < requests[j].SentMs }) {
		return
	}
	order := make([]int32, len(requests))
	timesMs := make([]float64, len(requests))
	for i := range order {
		order[i], timesMs[i] = int32(i), requests[i].SentMs
	}
	comparisons := 0
	sort.Slice(order, func(i, j int) bool {
		const perRow = 16
		if comparisons++; comparisons%perRow == 0 {
			r.pause(1)
		}
		a, b := order[i], order[j]
		return r.err == nil && (timesMs[a] < timesMs[b] || timesMs[a] == timesMs[b] && a < b)
	})
	// Each cycle of the order is turned in place, since a copy may not fit.
	for start := range order {
		for to := start; int(order[to]) != to && r.pause(1); {
			from := int(order[to])
			if order[to] = int32(to); from == start {
				break
			}
			requests[to], requests[from] = requests[from], requests[to]
			if ends := r.prefixes.ends; len(ends) > 0 {
				ends[to], ends[from] = ends[from], ends[to]
			}
			to = from
		}
	}
}

// linkSessions lets each later turn of a session find the one before it cached.
// AIPerf gives only what a turn adds, and its client resends the rest. So if
// mayAdd, and the prompts do not grow as whole ones would, the history is added.
func (r *reader) linkSessions(mayAdd bool) (added bool) {
	if len(r.sessions) == 0 {
		return false
	}
	type turn struct{ input, output int32 }
	last := make([]turn, len(r.sessions)+1)
	later, shrunk := 0, 0
	for _, request := range r.requests {
		if before := last[request.Conversation]; request.Conversation > 0 && before.input > 0 {
			if later++; request.InputTokens <= int(before.input) {
				shrunk++
			}
		}
		last[request.Conversation].input = int32(request.InputTokens)
	}
	added = mayAdd && (r.layout[delayColumn] != "" || 4*shrunk > later) && later > 0 && len(r.prefixes.ends) == 0
	clear(last)
	for i := range r.requests {
		request := &r.requests[i]
		if request.Conversation == 0 || !r.pause(1) {
			continue
		}
		before := &last[request.Conversation]
		history := int(before.input + before.output)
		if added {
			request.InputTokens = min(request.InputTokens+history, maxTokens)
		}
		if r.layout[cachedColumn] == "" && request.InputTokens > int(before.input) { // A shorter one has been rewritten.
			request.CachedTokens = min(history, request.InputTokens-1)
		}
		*before = turn{int32(request.InputTokens), int32(request.OutputTokens)}
	}
	return added
}

func (r *reader) notes(addedHistory bool) (notes []string) {
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	note(r.bad > 0, "%d of the trace's %d rows cannot be read and are left out. The first is at %v.", r.bad, r.rows, r.firstBad)
	note(r.unanswered > 0, "%d of the trace's %d rows have no output and are left out as failed.", r.unanswered, r.rows)
	note(r.estimated > 0, "%d of the trace's prompts are given as text alone, and are taken as a token for every 4 bytes.", r.estimated)
	note(len(r.delays) > 0, "A turn with a delay is sent as if the answer before it took %d ms a token.", answerMsPerToken)
	note(addedHistory, "A session's input_length is taken as what each turn adds to its history, as AIPerf sends it.")
	note(r.nested > 1, "The times of each of the %d conversations count from its own start, so all start together.", r.nested)
	note(r.prefixes.blockTokens() != mooncakeBlockTokens, "Each of hash_ids is taken to stand for %d tokens.", r.prefixes.blockTokens())
	return notes
}
