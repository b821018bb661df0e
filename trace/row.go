package trace

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// A row is the text of a request's columns.
type row struct {
	cells     [columnCount]string
	textBytes int
	hashes    []uint32
	// In GuideLLM's form, a row may list requests, whose ids may mean nothing outside it.
	nested      string
	localHashes bool
	// A nested row's time counts from start, and its session is given.
	start   float64
	session int
}

// parse reads a row. One with a delay and no time has that in place of SentMs.
func (r *reader) parse(row *row) (request traffic.Request, err error) {
	const bytesPerToken = 4
	if row.cells[inputColumn] == "" && row.textBytes > 0 {
		request.InputTokens = (row.textBytes + bytesPerToken - 1) / bytesPerToken
		r.estimated++
	} else if request.InputTokens, err = r.tokens(row, inputColumn); err != nil {
		return request, err
	}
	if request.OutputTokens, err = r.tokens(row, outputColumn); err != nil {
		return request, err
	}
	if row.cells[cachedColumn] != "" {
		if request.CachedTokens, err = r.tokens(row, cachedColumn); err != nil {
			return request, err
		}
	}
	request.InputTokens = max(request.InputTokens, 1)
	request.CachedTokens = min(request.CachedTokens, request.InputTokens)
	if row.cells[timeColumn] != "" {
		request.SentMs, err = r.time(row.cells[timeColumn])
		request.SentMs += row.start
		return request, err
	}
	if r.sessions[row.cells[sessionColumn]] == 0 {
		return request, errors.New("the request has no time, and follows no other in a session")
	}
	request.SentMs, err = strconv.ParseFloat(cmp.Or(row.cells[delayColumn], "0"), 64)
	if err != nil || !(request.SentMs >= 0 && request.SentMs < maxSpanMs) {
		return request, fmt.Errorf("delay is %.40q, not a number of milliseconds", row.cells[delayColumn])
	}
	return request, nil
}

func (r *reader) tokens(row *row, c column) (int, error) {
	cell := row.cells[c]
	if n, err := strconv.Atoi(cell); err == nil && 0 <= n && n <= maxTokens {
		return n, nil
	}
	if x, err := strconv.ParseFloat(cell, 64); err == nil && 0 <= x && x <= maxTokens && x == math.Trunc(x) {
		return int(x), nil
	}
	name := cmp.Or(r.layout[c], strings.Fields(columnNames[c])[0])
	if cell == "" {
		return 0, fmt.Errorf("the request has no %s", name)
	}
	// The cell may be a prompt, so only a number is repeated.
	if _, err := strconv.ParseFloat(cell, 64); err != nil {
		return 0, fmt.Errorf("%s is text, not a number of tokens", name)
	}
	return 0, fmt.Errorf("%s is %.20s, not a whole number of tokens from 0 to %d", name, cell, maxTokens)
}

func (r *reader) time(cell string) (t float64, err error) {
	if isDate := strings.Contains(cell, ":"); isDate && r.numbers == 0 {
		if t, err = r.unixMs(cell); err == nil {
			r.dates++
			return t, nil
		}
	} else if !isDate && r.dates == 0 {
		if t, err = strconv.ParseFloat(cell, 64); err == nil && !math.IsNaN(t) && !math.IsInf(t, 0) {
			r.numbers, r.fractional = r.numbers+1, r.fractional || t != math.Trunc(t)
			return t, nil
		}
		err = errNoDate
	}
	return 0, fmt.Errorf("%s is %.40q, which is %w", r.layout[timeColumn], cell, cmp.Or(err, errors.New("unlike the times before it")))
}
