package main

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
)

// maxCompressedBytes is the largest file that is compressed, and so held in memory.
const maxCompressedBytes = 32 << 20

// An encoding is a Content-Encoding.
type encoding struct {
	name      string
	suffix    string // of a file that the build has compressed
	newWriter func(io.Writer) io.WriteCloser
	newReader func(io.Reader) (io.Reader, error)
}

// encodings is in order of preference.
var encodings = []*encoding{
	{
		"br", ".br", func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) },
		func(r io.Reader) (io.Reader, error) { return brotli.NewReader(r), nil },
	},
	{
		"gzip", ".gz", func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	},
}

// negotiate returns the best encoding that an Accept-Encoding header allows, or nil.
func negotiate(accept string) *encoding {
	allowed := map[string]bool{}
	for item := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(accept, " ", "")), ",") {
		name, weight, weighted := strings.Cut(item, ";q=")
		q, _ := strconv.ParseFloat(weight, 64)
		allowed[name] = !weighted || q > 0
	}
	for _, coding := range encodings {
		if allowed[coding.name] {
			return coding
		}
	}
	return nil
}

// compressedFiles holds the latest version of each file, compressed once.
type compressedFiles struct {
	mu     sync.Mutex
	byName map[string]compressedFile
}

type compressedFile struct {
	digest  [sha256.Size]byte // of the file itself
	content func() ([]byte, error)
}

func (c *compressedFiles) get(files fs.FS, name string, digest [sha256.Size]byte, coding *encoding) ([]byte, error) {
	key := name + coding.suffix
	c.mu.Lock()
	file := c.byName[key]
	if file.digest != digest {
		file = compressedFile{digest, sync.OnceValues(func() ([]byte, error) { return compress(files, name, coding) })}
		if c.byName == nil {
			c.byName = map[string]compressedFile{}
		}
		c.byName[key] = file
	}
	c.mu.Unlock()
	return file.content()
}

// compress prefers the build's own, smaller copy, if that is still of the same content.
func compress(files fs.FS, name string, coding *encoding) ([]byte, error) {
	plain, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	if sibling, err := fs.ReadFile(files, name+coding.suffix); err == nil && coding.holds(sibling, plain) {
		return sibling, nil
	}
	var packed bytes.Buffer
	writer := coding.newWriter(&packed)
	_, err = writer.Write(plain)
	err = errors.Join(err, writer.Close())
	return packed.Bytes(), err
}

func (e *encoding) holds(packed, plain []byte) bool {
	reader, err := e.newReader(bytes.NewReader(packed))
	if err != nil {
		return false
	}
	unpacked, err := io.ReadAll(io.LimitReader(reader, int64(len(plain))+1))
	return err == nil && bytes.Equal(unpacked, plain)
}
