package bench

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

const (
	storedVersion = 1
	// maxStoredBytes, in base64, is most of what a browser lets a site keep.
	maxStoredBytes = 3 << 20
	// chunkBytes is about as much as a browser packs between two frames.
	chunkBytes = 32 << 10
)

// Stored is an import as a page keeps it between visits. It holds the files and
// not the fit, so that it outlives a change to the tables that it corrects.
type Stored struct {
	GPU   string // as a scenario names it
	Files []File
}

// storedJSON is the lasting form. Each file's data is gzipped.
type storedJSON struct {
	Version int          `json:"version"`
	GPU     string       `json:"gpu"`
	Files   []storedFile `json:"files"`
}

type storedFile struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
	// DType is absent in what release 0.1.0 stored, which took every such file for InferSim's.
	DType *string `json:"dtype"`
}

// Encode writes the import as text that every later release reads.
func (s Stored) Encode(progress Progress) (string, error) {
	stored := storedJSON{Version: storedVersion, GPU: s.GPU}
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // The level is valid.
	for i, file := range s.Files {
		start := packed.Len()
		writer.Reset(&packed)
		for chunk := range slices.Chunk(file.Data, chunkBytes) {
			_, _ = writer.Write(chunk) // A bytes.Buffer accepts every write.
			if packed.Len() > maxStoredBytes {
				return "", fmt.Errorf("the files pack to more than the %d MiB that can be kept", maxStoredBytes>>20)
			}
			if err := progress.tell(float64(i) / float64(len(s.Files))); err != nil {
				return "", err
			}
		}
		_ = writer.Close()
		stored.Files = append(stored.Files, storedFile{file.Name, packed.Bytes()[start:], &file.DType})
	}
	text, err := json.Marshal(stored)
	return string(text), err
}

// DecodeStored reads what [Stored.Encode] wrote.
func DecodeStored(text string, progress Progress) (Stored, error) {
	var stored storedJSON
	err := json.Unmarshal([]byte(text), &stored)
	switch {
	case stored.Version > storedVersion:
		return Stored{}, fmt.Errorf("format %d comes from a newer Ridgepoint; this one reads up to %d", stored.Version, storedVersion)
	case err != nil || stored.Version < 1 || stored.GPU == "":
		return Stored{}, errors.New("it is damaged")
	}
	files := make([]File, len(stored.Files))
	for i, file := range stored.Files {
		files[i] = File{file.Name, file.Data, *cmp.Or(file.DType, new(inferSimDType))}
	}
	files, err = unpack(files, progress)
	return Stored{stored.GPU, files}, err
}
