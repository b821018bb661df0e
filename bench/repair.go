package bench

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/ridgepoint/ridgepoint/internal/names"
)

// Repaired is a file with its MFU column recomputed.
type Repaired struct {
	File
	Cells int // how many changed
}

// Repair recomputes MFU from latency in the files that the import was loaded
// from, and returns those that change. Every other byte stays as it was.
func (in *Import) Repair(files []File) ([]Repaired, error) {
	if err := in.checkOwner(); err != nil {
		return nil, err
	}
	var repaired []Repaired
	for _, report := range in.Reports {
		cells := report.wrongCells()
		i := slices.IndexFunc(files, func(f File) bool { return f.Name == report.Name })
		if len(cells) == 0 || i < 0 {
			continue
		}
		data, err := replaceMFU(files[i].Data, cells)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", report.Name, err)
		}
		repaired = append(repaired, Repaired{File{report.Name, data, files[i].DType}, len(cells)})
	}
	return repaired, nil
}

// Repairs counts the cells that [Import.Repair] would change in the file.
func (r *Report) Repairs() int { return len(r.wrongCells()) }

// wrongCells gives the right MFU for each line whose own is off by more than
// rounding. A latency that cannot be right gives none.
func (r *Report) wrongCells() map[int]string {
	const latencyRounding = 1e-3
	cells := map[int]string{}
	for _, row := range r.Rows {
		if row.statesMFU && row.believed() && (row.StatedMFU < 0 || math.Abs(row.StatedMFU-row.MFU) > math.Pow10(-r.mfuDigits)/2+latencyRounding*row.MFU) {
			cells[row.Line] = strconv.FormatFloat(row.MFU, 'f', r.mfuDigits, 64)
		}
	}
	return cells
}

// replaceMFU edits the file in its own encoding.
func replaceMFU(data []byte, cells map[int]string) ([]byte, error) {
	codec := encoding.Nop
	switch {
	case isPacked(data):
		return replacePackedMFU(data, cells)
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		codec = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		codec = unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)
	}
	text, err := codec.NewDecoder().Bytes(data)
	if err != nil {
		return nil, err
	}
	body := bytes.TrimPrefix(text, []byte("\ufeff"))
	for _, delimiter := range ",;\t|" {
		if edited, done := replaceColumn(body, delimiter, cells); done == len(cells) {
			return codec.NewEncoder().Bytes(slices.Concat(text[:len(text)-len(body)], edited))
		}
	}
	return nil, errors.New("cannot find the mfu cells in the text")
}

// replacePackedMFU edits a gzipped file, and keeps its header.
func replacePackedMFU(data []byte, cells map[int]string) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(reader, MaxBytes))
	if err == nil {
		text, err = replaceMFU(text, cells)
	}
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	writer.Header = reader.Header
	_, err = writer.Write(text)
	err = errors.Join(err, writer.Close())
	return packed.Bytes(), err
}

// replaceColumn splices cells into the mfu column, and counts them.
func replaceColumn(text []byte, delimiter rune, cells map[int]string) (edited []byte, done int) {
	lined := text
	if !bytes.Contains(text, []byte("\n")) {
		lined = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	starts := []int{0, 0} // of each line, from 1
	for line := range bytes.Lines(lined) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	reader := csv.NewReader(bytes.NewReader(lined))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
	column, latency, copied := -1, -1, 0
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return append(edited, text[copied:]...), done
		}
		if err != nil {
			continue
		}
		if min(column, latency) < 0 {
			column, latency = columnNamed(record, "mfu"), columnNamed(record, "latency_us")
			continue
		}
		first, _ := reader.FieldPos(0)
		value, wrong := cells[first]
		if !wrong || max(column, latency) >= len(record) {
			continue
		}
		line, at := reader.FieldPos(column)
		start, old := starts[line]+at-1, strings.TrimSpace(record[column])
		quoted := bytes.HasPrefix(text[start:], []byte(`"`))
		if (delimiter != ',' || quoted) && usesDecimalComma(old, record[latency]) {
			value = strings.Replace(value, ".", ",", 1)
		}
		offset := bytes.Index(text[start:starts[line+1]], []byte(old))
		if offset < 0 {
			continue
		}
		if start += offset; quoted && old == "" {
			start++
		}
		edited = append(append(edited, text[copied:start]...), value...)
		copied, done = start+len(old), done+1
	}
}

func columnNamed(header []string, name string) int {
	return slices.IndexFunc(header, func(cell string) bool { return names.Canonical(cell) == name })
}

func usesDecimalComma(mfu, latency string) bool {
	return strings.Contains(mfu, ",") || !strings.Contains(mfu, ".") && strings.LastIndex(latency, ",") > strings.LastIndex(latency, ".")
}
