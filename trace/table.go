package trace

import (
	"io"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/sheet"
)

func (r *reader) readTable(text io.Reader) error {
	// An error shows the first few as examples.
	columns := sheet.Columns{Known: strings.Fields("timestamp input_tokens output_tokens time_ms prompt_tokens completion_tokens")}
	for name, h := range headings() {
		columns.Known = append(columns.Known, name)
		if h.column == inputColumn || h.column == outputColumn || h.column == cachedColumn {
			columns.Whole = append(columns.Whole, name)
		}
	}
	table, err := columns.Open(text)
	if err != nil {
		return err
	}
	for _, name := range table.Header {
		r.layout.take(name)
	}
	if r.layout.lack() != "" {
		return nil // check says so: the header has at least one known name.
	}
	var places [columnCount]int
	for c, name := range r.layout {
		places[c] = slices.Index(table.Header, name)
	}
	var next row
	for line := range table.Rows() {
		if line.Err != nil {
			r.reject(line.Line, line.Err)
		} else {
			for c, place := range places {
				if place >= 0 {
					next.cells[c] = line.Cells[place]
				}
			}
			next.textBytes = len(next.cells[textColumn])
			next.hashes = appendHashes(next.hashes[:0], next.cells[hashesColumn])
			r.add(line.Line, &next)
		}
		if !r.pause(1) {
			break
		}
	}
	return table.Err()
}
