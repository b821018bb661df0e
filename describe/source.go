package describe

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/internal/pausing"
	"github.com/ridgepoint/ridgepoint/trace"
)

// MaxBytes is the size of the largest source.
const MaxBytes = calibrate.MaxFileBytes

const (
	// maxLineBytes holds the longest line of settings that an engine logs. The rest of a line is dropped.
	maxLineBytes = 64 << 10
	// maxScriptBytes of a source's lines that are neither log nor metrics are searched for commands.
	maxScriptBytes = 256 << 10
	// Once a log has begun, the other lines are mostly its progress bars, and fewer are kept.
	maxLoggedScriptBytes = 32 << 10
)

// A Source is one file or pasted text that has been read. It may hold several
// things, such as a command, its log and two scrapes.
type Source struct {
	name         string
	findings     []finding
	scrapes      []*scrape
	checkpoint   model.Checkpoint
	cutShort     bool   // it is no log, and has more lines than script holds
	script       string // may hold commands, or a file that one names
	startsServer bool
	failure      error // why it is not what it looked like
}

// A Reader reads sources. The zero value is ready.
type Reader struct {
	// TraceUnit is that of a trace's times, where the trace does not settle it.
	TraceUnit trace.Unit
	// Pause, unless nil, is called with the share done every few milliseconds. False stops the reading.
	Pause func(done float64) bool
}

// Read reads a file or a pasted text. What it cannot use, [Describe] reports.
func (r Reader) Read(name string, data []byte) *Source {
	s, going := &Source{name: name}, true
	pause := func(done float64) bool {
		going = going && (r.Pause == nil || r.Pause(done))
		return going
	}
	switch {
	case len(data) > MaxBytes:
		s.failure = fmt.Errorf("the file is over the limit of %d MiB", MaxBytes>>20)
	case !s.readTrace(data, r.TraceUnit, pause) && !s.readDocument(data, pause):
		s.readLines(pausing.NewReader(data, pause))
		s.findCommand()
	}
	return s
}

// Ambiguity is the error of a trace that must be read again with a [Reader.TraceUnit], or nil.
func (s *Source) Ambiguity() *trace.UnitError {
	ambiguity, _ := errors.AsType[*trace.UnitError](s.failure)
	return ambiguity
}

// readLines sorts the lines of a text among the readers.
func (s *Source) readLines(file io.Reader) {
	lines := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxLineBytes)
	var logs logReader
	var scrapes scrapeReader
	var script strings.Builder
	for continued := false; ; {
		text, isCut, err := lines.ReadLine()
		if err != nil {
			break
		}
		for line := range strings.SplitSeq(string(text), "\r") { // A progress bar ends with a bare return.
			hasRoom := script.Len() < maxLoggedScriptBytes || (logs.engine == "" && script.Len() < maxScriptBytes)
			switch {
			case continued || scrapes.read(line) || logs.read(line):
			case hasRoom:
				script.WriteString(line + "\n")
			default:
				s.cutShort = true
			}
		}
		continued = isCut
	}
	s.scrapes, s.cutShort = scrapes.scrapes, s.cutShort && logs.engine == ""
	s.script = s.takeObjects(script.String())
	s.findings = append(s.findings, logs.findings(s.name)...)
}

// takeObjects reads the configs and results that were pasted among other text, and returns that text.
func (s *Source) takeObjects(text string) string {
	var rest, object strings.Builder
	depth := 0
	for line := range strings.Lines(text) {
		if object.Len() == 0 && !strings.HasPrefix(line, "{") {
			rest.WriteString(line)
			continue
		}
		object.WriteString(line)
		if depth += strings.Count(line, "{") - strings.Count(line, "}"); depth <= 0 {
			if !s.readObject([]byte(object.String())) {
				rest.WriteString(object.String())
			}
			depth = 0
			object.Reset()
		}
	}
	return rest.String() + object.String()
}

// label names a part of the source.
func (s *Source) label(part string) string { return s.name + " (" + part + ")" }

func (s *Source) recognised(findings []finding) bool {
	return len(s.scrapes) > 0 || slices.ContainsFunc(findings, func(f finding) bool { return slices.Contains(f.from, s) }) || len(s.findings) > 0
}

func (s *Source) reason() string {
	if s.failure == nil {
		return ""
	}
	return ": " + s.failure.Error()
}

func (s *Source) fail(err error) { s.failure = cmp.Or(s.failure, err) }
