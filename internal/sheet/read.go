package sheet

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/ridgepoint/ridgepoint/internal/names"
)

// The header is among a file's first rows.
const (
	maxTitleRows  = 50
	maxTitleBytes = 64 << 10
)

// Columns names the columns that a caller reads. The header is the row that
// holds most of them. Their numbers are rewritten as Go reads them; other
// columns are kept as they are.
type Columns struct {
	Known []string
	Whole []string // those of Known that hold whole numbers, in which 1,024 is no fraction
}

// A Row has a trimmed cell for each column of the header, or else an error.
type Row struct {
	Line  int // in the file, from 1
	Cells []string
	Err   error // does not repeat the line
}

// A Table is a file's header and the rows below it.
type Table struct {
	Header []string // each as [names.Canonical] gives it
	Rows   []Row
}

// Read parses a whole file. A bad row does not fail it.
func Read(data []byte, known ...string) (*Table, error) { return Columns{Known: known}.Read(data) }

// Read parses a whole file. A bad row does not fail it.
func (c Columns) Read(data []byte) (*Table, error) {
	reader, err := c.Open(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return &Table{reader.Header, slices.Collect(reader.Rows())}, reader.Err()
}

// A Reader gives the rows of a file as it reads them, in constant memory.
type Reader struct {
	Header []string // each as [names.Canonical] gives it

	source  *splitter
	heading []string // the header's cells as they are written
	named   []bool   // for each of those, whether it has a name
	numbers numbers
}

// Open reads a file as far as its header.
func (c Columns) Open(file io.Reader) (*Reader, error) {
	text, head, err := decode(file)
	if err != nil {
		return nil, err
	}
	known := canonical(c.Known)
	delimiter, titles, found := findHeader(head, known)
	if !found {
		return nil, fmt.Errorf("no header row: expected columns such as %s", strings.Join(c.Known[:min(len(c.Known), 6)], ", "))
	}
	r := &Reader{source: newSplitter(text, delimiter)}
	for range titles {
		r.source.next()
	}
	header, _ := r.source.next()
	r.heading = header.Cells
	for _, name := range canonical(header.Cells) {
		if slices.Contains(r.Header, name) {
			return nil, fmt.Errorf("line %d: the column %.60q appears twice", header.Line, name)
		}
		if r.named = append(r.named, name != ""); name != "" {
			r.Header = append(r.Header, name)
		}
	}
	r.numbers = newNumbers(r.Header, known, canonical(c.Whole), delimiter)
	return r, r.Err()
}

// Rows yields the rows below the header, once. Check [Reader.Err] after the last.
func (r *Reader) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		var ahead []Row
		for more := true; more || len(ahead) > 0; {
			for more && len(ahead) < evidenceRows {
				var row Row
				if row, more = r.next(); more {
					r.numbers.observe(row.Cells)
					ahead = append(ahead, row)
				}
			}
			for _, row := range ahead {
				if err := r.numbers.rewrite(row.Cells); err != nil {
					row.Cells, row.Err = nil, err
				}
				if !yield(row) {
					return
				}
			}
			ahead = ahead[:0]
		}
	}
}

// Err is the failure of the file itself, if reading it failed.
func (r *Reader) Err() error { return r.source.err }

func (r *Reader) next() (Row, bool) {
	row, ok := r.source.next()
	for ok && slices.Equal(row.Cells, r.heading) { // files were joined
		row, ok = r.source.next()
	}
	if ok && row.Err == nil {
		row.Cells, row.Err = r.namedCells(row.Cells)
	}
	return row, ok
}

// namedCells keeps the named columns. A first column without a name is an index,
// as pandas and R write; anything else outside the named columns is an error.
func (r *Reader) namedCells(cells []string) ([]string, error) {
	if slices.Contains(r.named[min(len(cells), len(r.named)):], true) {
		return nil, fmt.Errorf("the row has %d cells and the header has %d", len(cells), len(r.named))
	}
	kept := cells[:0]
	for i, cell := range cells {
		if i < len(r.named) && r.named[i] {
			kept = append(kept, cell)
		} else if i > 0 && cell != "" {
			return nil, fmt.Errorf("%.60q is in column %d, which has no name; quote any cell that holds the separator", cell, i+1)
		}
	}
	return kept, nil
}

// decode returns a file as UTF-8 with line feeds, and a copy of how that starts.
func decode(file io.Reader) (text io.Reader, head []byte, err error) {
	buffered := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxTitleBytes)
	head, err = buffered.Peek(maxTitleBytes)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, nil, err
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return nil, nil, errors.New("this is a workbook or an archive; save it as CSV")
	case len(bytes.TrimSpace(head)) == 0:
		return nil, nil, errors.New("the file is empty")
	case bytes.Contains(head, []byte("\n")):
		return buffered, bytes.Clone(head), nil
	}
	lineFeeds := runes.Map(func(c rune) rune {
		if c == '\r' {
			return '\n'
		}
		return c
	})
	return transform.NewReader(buffered, lineFeeds), lineFeeds.Bytes(head), nil
}

func canonical(written []string) []string {
	list := make([]string, len(written))
	for i, name := range written {
		list[i] = names.Canonical(name)
	}
	return list
}

// findHeader returns the file's delimiter, and how many rows come before its header.
func findHeader(head []byte, known []string) (delimiter rune, titles int, found bool) {
	best := 0
	for _, candidate := range ",;\t|" {
		rows := newSplitter(bytes.NewReader(head), candidate)
		for i := range maxTitleRows {
			row, _ := rows.next()
			matches := map[string]bool{}
			for _, name := range canonical(row.Cells) {
				if slices.Contains(known, name) {
					matches[name] = true
				}
			}
			if len(matches) > best {
				best, delimiter, titles = len(matches), candidate, i
			}
		}
	}
	return delimiter, titles, best > 0
}

// A splitter cuts text into rows of cells.
type splitter struct {
	csv *csv.Reader
	err error
}

func newSplitter(text io.Reader, delimiter rune) *splitter {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord = delimiter, -1
	reader.TrimLeadingSpace = delimiter != '\t'
	return &splitter{csv: reader}
}

// next passes over empty rows and comments. It reports false at the end.
func (s *splitter) next() (Row, bool) {
	for {
		cells, err := s.csv.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return Row{Line: bad.StartLine, Err: bad.Err}, true
		}
		if err != nil {
			if !errors.Is(err, io.EOF) {
				s.err = err
			}
			return Row{}, false
		}
		for i, cell := range cells {
			cells[i] = unguarded(strings.TrimSpace(cell))
		}
		if slices.ContainsFunc(cells, isFilled) && !isComment(cells) {
			line, _ := s.csv.FieldPos(0)
			return Row{Line: line, Cells: cells}, true
		}
	}
}

func isFilled(cell string) bool { return cell != "" }

// isComment tells "# a remark" from a row whose first cell is "#" or "#3".
func isComment(cells []string) bool {
	return strings.HasPrefix(cells[0], "# ") || strings.HasPrefix(cells[0], "#") && !slices.ContainsFunc(cells[1:], isFilled)
}
