package main

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// open returns a file, or standard input for "-". Reading past limit bytes fails.
func (c console) open(path string, limit int) (io.ReadCloser, error) {
	source := &limitedFile{io.NopCloser(c.in), limit, fmt.Errorf("%s is over the limit of %d MB", path, limit>>20)}
	if path == "-" {
		return source, nil
	}
	if info, err := os.Stat(path); err == nil && info.Size() > int64(limit) {
		return nil, source.tooLarge
	}
	file, err := os.Open(path)
	source.ReadCloser = file
	return source, err
}

type limitedFile struct {
	io.ReadCloser
	left     int
	tooLarge error
}

func (f *limitedFile) Read(p []byte) (int, error) {
	n, err := f.ReadCloser.Read(p)
	if f.left -= n; f.left < 0 {
		return 0, f.tooLarge
	}
	return n, err
}

// read returns all that [console.open] opens.
func (c console) read(path string, limit int) ([]byte, error) {
	file, err := c.open(path, limit)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// createFile refuses to replace a file, which could be a result or an earlier
// calibration. If it fails, it leaves none.
func createFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
