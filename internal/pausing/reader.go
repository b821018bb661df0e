// Package pausing lets a page stay responsive while ordinary code reads a large file.
package pausing

import (
	"errors"
	"io"
)

// ErrStopped is the error of a Reader whose pause has returned false.
var ErrStopped = errors.New("reading was stopped")

// maxPieceBytes are read between two pauses.
const maxPieceBytes = 32 << 10

// A Reader reads bytes in small pieces, and pauses before each.
type Reader struct {
	data    []byte
	at      int
	pause   func(done float64) bool
	stopped bool
}

// NewReader returns a Reader that calls pause with the share that has been read. False stops it.
func NewReader(data []byte, pause func(done float64) bool) *Reader {
	return &Reader{data: data, pause: pause}
}

func (r *Reader) Read(p []byte) (int, error) {
	switch {
	case !r.Pause():
		return 0, ErrStopped
	case r.at == len(r.data):
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), maxPieceBytes)], r.data[r.at:])
	r.at += n
	return n, nil
}

// Pause is for slow work between reads. It reports whether to go on.
func (r *Reader) Pause() bool {
	r.stopped = r.stopped || !r.pause(float64(r.at)/float64(max(len(r.data), 1)))
	return !r.stopped
}

// Err is [ErrStopped] once the Reader has been stopped.
func (r *Reader) Err() error {
	if r.stopped {
		return ErrStopped
	}
	return nil
}
