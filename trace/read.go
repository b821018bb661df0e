package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync/atomic"

	"github.com/ridgepoint/ridgepoint/core/traffic"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
)

// Limits on a log. A week of Azure's conversations has 27 million requests in 1.1 GB.
const (
	MaxRequests = 30_000_000
	MaxBytes    = 4 << 30 // of its text, after any gzip

	maxTokens = 10_000_000 // of a prompt or an answer, as in a scenario
	maxSpanMs = 10 * 365 * 86_400_000
	// maxBadShare of the rows may be unreadable, as the last of a log that is still being written is.
	maxBadShare = 0.01
)

// ErrStopped is the error of a reading that [Options.Progress] has stopped.
var ErrStopped = errors.New("the reading was stopped")

// Options say how a log is read. The zero value is ready.
type Options struct {
	// Unit is that of times which are numbers. Without it, a log that does not
	// settle its unit gives a [*UnitError].
	Unit Unit
	// MaxRequests lowers the limit of that name, where memory is short.
	MaxRequests int
	// SizeBytes is the file's size, if it is known. It gives Progress its share, and
	// lets a log that is far too long be refused at its start.
	SizeBytes int64
	// Progress, unless nil, is called every few milliseconds with the share that
	// has been read. Returning false stops the reading.
	Progress func(share float64) bool
}

// A Log is a trace, with what is known of how it was read.
type Log struct {
	Trace   *traffic.Trace // its times start at 0
	Format  string         // such as "Mooncake"; empty for a plain table
	Notes   []string       // the trace's, which a prediction repeats
	Summary Summary
}

// Read reads a log, which may be compressed with gzip. Its name tells CSV from JSON.
func Read(name string, file io.Reader, options Options) (*Log, error) {
	r := &reader{Options: options, earliest: math.Inf(1), latest: math.Inf(-1)}
	r.file = &countingReader{Reader: file}
	text, isJSON, err := open(name, r.file)
	if err != nil {
		return nil, err
	}
	limited := &io.LimitedReader{R: text, N: MaxBytes + 1}
	if isJSON {
		err = r.readJSON(limited)
	} else {
		err = r.readTable(limited)
	}
	if limited.N == 0 {
		err = fmt.Errorf("the trace is over the limit of %d GiB; cut it to its busiest days", MaxBytes>>30)
	}
	if err = cmp.Or(err, r.err, r.check()); err != nil {
		return nil, err
	}
	return r.finish()
}

// Recognise reports whether the start of a file is that of a log.
func Recognise(name string, head []byte) bool {
	r := &reader{file: &countingReader{Reader: bytes.NewReader(head)}}
	text, isJSON, err := open(name, r.file)
	if err != nil {
		return false
	}
	// The head ends anywhere, so errors say nothing.
	if text = io.LimitReader(text, int64(len(head))+headBytes); isJSON {
		_ = r.readJSON(text)
	} else {
		_ = r.readTable(text)
	}
	return len(r.requests) > 0
}

const headBytes = 64 << 10

func open(name string, file io.Reader) (text io.Reader, isJSON bool, err error) {
	buffered := bufio.NewReaderSize(file, headBytes)
	head, _ := buffered.Peek(headBytes) // A failure comes again with the first read.
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, false, err
		}
		buffered = bufio.NewReaderSize(unzipped, headBytes)
		head, _ = buffered.Peek(headBytes)
	}
	return buffered, jsontext.IsJSON(strings.TrimSuffix(name, ".gz"), head), nil
}

type countingReader struct {
	io.Reader
	bytes atomic.Int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes.Add(int64(n))
	return n, err
}

// A reader gathers requests in the file's order, with their times in the file's unit.
type reader struct {
	Options
	file   *countingReader
	layout layout
	err    error // that ends the reading
	work   int   // since Progress was last called

	requests []traffic.Request
	delays   []delay
	sessions map[string]int // each one's Conversation
	prefixes prefixTree

	calendar
	dates, numbers   int // rows whose time is such
	fractional       bool
	earliest, latest float64

	rows, unanswered, estimated, bad int
	firstBad                         error
	nested                           int // conversations that have their own clock
}

// pause counts work, of which a row is one unit, and reports whether to go on.
func (r *reader) pause(work int) bool {
	const workBetween = 512
	if r.work += work; r.work >= workBetween && r.Progress != nil && r.err == nil {
		if r.work = 0; !r.Progress(r.share()) {
			r.err = ErrStopped
		}
	}
	return r.err == nil
}

// share is how much of the file has been read, or 1 if its size is not known.
func (r *reader) share() float64 {
	bytes := max(r.file.bytes.Load(), 1)
	return float64(bytes) / float64(max(r.SizeBytes, bytes))
}

// reject counts a row that cannot be read, and gives up early on a file of them.
func (r *reader) reject(line int, err error) {
	const enough = 1000
	r.rows++
	if r.bad++; r.firstBad == nil {
		r.firstBad = fmt.Errorf("line %d: %w", line, err)
	}
	if r.bad >= enough && 2*r.bad > r.rows {
		r.err = r.firstBad
	}
}

func (r *reader) add(line int, row *row) {
	request, err := r.parse(row)
	if err != nil {
		r.reject(line, err)
		return
	}
	if r.rows++; request.OutputTokens == 0 {
		r.unanswered++
		return
	}
	if request.Conversation = row.session; row.cells[sessionColumn] != "" {
		request.Conversation = r.session(row.cells[sessionColumn])
	}
	if row.cells[timeColumn] == "" {
		r.delays = append(r.delays, delay{len(r.requests), request.SentMs})
		request.SentMs = 0
	} else {
		r.earliest, r.latest = min(r.earliest, request.SentMs), max(r.latest, request.SentMs)
	}
	r.prefixes.add(len(r.requests), row.hashes, request.InputTokens)
	r.requests = append(r.grown(), request)
}

// grown returns the requests with room for another. The file's size tells how
// many will come, which spares copies and shows early if they are too many.
func (r *reader) grown() []traffic.Request {
	const sample, slack = 20_000, 1.25
	count, limit := len(r.requests), min(cmp.Or(r.MaxRequests, MaxRequests), MaxRequests)
	if count < cap(r.requests) && count < limit {
		return r.requests
	}
	expected := float64(count)
	if count >= sample {
		expected /= r.share()
	}
	if count >= limit || expected > slack*float64(limit) {
		r.err = fmt.Errorf("the trace has more than the limit of %s million requests; cut it to its busiest days", figure(float64(limit)/1e6))
		return r.requests
	}
	room := min(max(int(1.15*expected), 2*min(count, sample), count+count/4, 16), limit)
	return append(make([]traffic.Request, 0, room), r.requests...)
}

func (r *reader) session(id string) int {
	number, known := r.sessions[id]
	if !known {
		if r.sessions == nil {
			r.sessions = map[string]int{}
		}
		number = len(r.sessions) + 1
		r.sessions[strings.Clone(id)] = number
	}
	return number
}

// check says why what has been read is no trace, or is nil.
func (r *reader) check() error {
	switch lack := r.layout.lack(); {
	case lack != "" && r.layout != layout{}:
		return fmt.Errorf("the trace has no column for %s", lack)
	case float64(r.bad) > maxBadShare*float64(r.rows) && r.bad > 1:
		return fmt.Errorf("%w (%d of %d rows cannot be read)", r.firstBad, r.bad, r.rows)
	case float64(r.bad) > maxBadShare*float64(r.rows):
		return r.firstBad
	case len(r.requests) == 0 && r.unanswered > 0:
		return fmt.Errorf("no request has an answer: %s is always 0", r.layout[outputColumn])
	case len(r.requests) == 0:
		return errors.New("the trace has no requests")
	}
	return nil
}
