package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ridgepoint/ridgepoint/internal/names"
)

// maxTitleRows is how far down the header may be.
const maxTitleRows = 50

// A Table is a file's header and the rows below it.
type Table struct {
	Header []string // each as [Name] gives it
	Rows   []Row
}

// A Row has a trimmed cell for each column of the header, or else an error.
type Row struct {
	Line  int // in the file, from 1
	Cells []string
	Err   error // does not repeat the line
}

// Name is a column's name in lower case, with _ between its words.
func Name(header string) string { return names.Canonical(header) }

// Read parses a CSV file. The header is the row that holds most of the known
// column names. Numbers in those columns are rewritten as Go reads them; other
// columns are kept as they are. A bad row does not fail the file.
func Read(data []byte, known ...string) (*Table, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, errors.New("this is a workbook or an archive; save it as CSV")
	}
	text, _, err := transform.Bytes(textunicode.BOMOverride(textunicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("not text: %w", err)
	}
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("the file is empty")
	}
	isKnown := map[string]bool{}
	for _, name := range known {
		isKnown[Name(name)] = true
	}
	delimiter, at, found := findHeader(text, isKnown)
	if !found {
		return nil, fmt.Errorf("no header row: expected columns such as %s", strings.Join(known[:min(len(known), 6)], ", "))
	}
	rows := split(text, delimiter, len(text))
	table, err := tabulate(rows[at], rows[at+1:])
	if err != nil {
		return nil, err
	}
	table.rewriteNumbers(isKnown, delimiter)
	return table, nil
}

func findHeader(text []byte, isKnown map[string]bool) (delimiter rune, at int, found bool) {
	best := 0
	for _, candidate := range ",;\t|" {
		for i, row := range split(text, candidate, maxTitleRows) {
			matches := map[string]bool{}
			for _, cell := range row.Cells {
				if name := Name(cell); isKnown[name] {
					matches[name] = true
				}
			}
			if len(matches) > best {
				best, delimiter, at = len(matches), candidate, i
			}
		}
	}
	return delimiter, at, best > 0
}

// split returns up to limit rows, without the empty ones and the comments.
func split(text []byte, delimiter rune, limit int) (rows []Row) {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = delimiter, -1
	reader.TrimLeadingSpace = delimiter != '\t'
	for len(rows) < limit {
		cells, err := reader.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			rows = append(rows, Row{Line: bad.StartLine, Err: bad.Err})
			continue
		}
		if err != nil {
			break
		}
		for i, cell := range cells {
			cells[i] = unguarded(strings.TrimSpace(cell))
		}
		if slices.ContainsFunc(cells, isFilled) && !isComment(cells) {
			line, _ := reader.FieldPos(0)
			rows = append(rows, Row{Line: line, Cells: cells})
		}
	}
	return rows
}

func isFilled(cell string) bool { return cell != "" }

// isComment tells "# a remark" from a row whose first cell is "#" or "#3".
func isComment(cells []string) bool {
	return strings.HasPrefix(cells[0], "# ") || strings.HasPrefix(cells[0], "#") && !slices.ContainsFunc(cells[1:], isFilled)
}

// tabulate keeps the named columns. A first column without a name is an index,
// as pandas and R write; anything else outside the named columns is an error.
func tabulate(header Row, body []Row) (*Table, error) {
	table := &Table{}
	seen := map[string]bool{}
	for _, cell := range header.Cells {
		name := Name(cell)
		if name == "" {
			continue
		}
		if seen[name] {
			return nil, fmt.Errorf("line %d: the column %.60q appears twice", header.Line, name)
		}
		seen[name], table.Header = true, append(table.Header, name)
	}
	for _, row := range body {
		if slices.Equal(row.Cells, header.Cells) {
			continue // files were joined
		}
		if row.Err == nil {
			row.Cells, row.Err = namedCells(header.Cells, row.Cells)
		}
		table.Rows = append(table.Rows, row)
	}
	return table, nil
}

func namedCells(header, cells []string) (named []string, err error) {
	for i, cell := range cells {
		if i < len(header) && Name(header[i]) != "" {
			named = append(named, cell)
		} else if i > 0 && cell != "" {
			return nil, fmt.Errorf("%.60q is in column %d, which has no name; quote any cell that holds the separator", cell, i+1)
		}
	}
	if missing := header[min(len(cells), len(header)):]; slices.ContainsFunc(missing, isFilled) {
		return nil, fmt.Errorf("the row has %d cells and the header has %d", len(cells), len(header))
	}
	return named, nil
}
