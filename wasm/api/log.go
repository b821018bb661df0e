package api

import (
	"bytes"
	"errors"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/traffic"
	"github.com/ridgepoint/ridgepoint/trace"
)

// maxLogRequests keeps a log within the module's 4 GiB.
const maxLogRequests = 5_000_000

// A Log is a file of requests, which a call replays in place of its load and lengths.
type Log struct {
	Data []byte
	Unit string // of its times, where they do not settle it
}

// read returns nothing for a nil log.
func (l *Log) read() (*traffic.Trace, error) {
	if l == nil {
		return nil, nil
	}
	unit, err := trace.ParseUnit(l.Unit)
	if err != nil {
		return nil, &calc.FieldError{Field: "trace_unit", Message: err.Error()}
	}
	log, err := trace.Read("trace", bytes.NewReader(l.Data), trace.Options{Unit: unit, MaxRequests: maxLogRequests, SizeBytes: int64(len(l.Data))})
	if _, ambiguous := errors.AsType[*trace.UnitError](err); ambiguous {
		return nil, &calc.FieldError{Field: "trace_unit", Message: err.Error() + "; give s, ms, us or ns"}
	} else if err != nil {
		return nil, &calc.FieldError{Field: "trace", Message: err.Error()}
	}
	return log.Trace, nil
}
