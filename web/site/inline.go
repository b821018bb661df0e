package site

import (
	"bytes"
	"compress/gzip"
	"encoding/ascii85"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/andybalholm/brotli/matchfinder"
)

// This file packs the module for the single file. web/js/inline.js unpacks it.

// withoutRepeats replaces each run of bytes that came before with its length and
// distance. Of the formats that every browser unpacks, gzip is the best, and it looks
// back only 32 kB; this makes its output a sixth smaller.
//
// Like things go together, for gzip's sake: the size and the number of matches, the
// count of literals before each match, and each length, as varints; the low, middle
// and high byte of every distance; and the literals.
func withoutRepeats(data []byte) []byte {
	finder := matchfinder.Pathfinder{MaxDistance: 1<<24 - 1, MinLength: 6, HashLen: 6, TableBits: 20, ChainLength: 16}
	matches := finder.FindMatches(nil, data)
	head := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(data))), uint64(len(matches)))
	var counts, lengths, low, middle, high, literals []byte
	for _, m := range matches {
		counts, lengths = binary.AppendUvarint(counts, uint64(m.Unmatched)), binary.AppendUvarint(lengths, uint64(m.Length))
		low, middle, high = append(low, byte(m.Distance)), append(middle, byte(m.Distance>>8)), append(high, byte(m.Distance>>16))
		literals, data = append(literals, data[:m.Unmatched]...), data[m.Unmatched+m.Length:]
	}
	return slices.Concat(head, counts, lengths, low, middle, high, literals)
}

func gzipped(content []byte) ([]byte, error) {
	var packed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return nil, err
	}
	_, err = writer.Write(content)
	err = errors.Join(err, writer.Close())
	return packed.Bytes(), err
}

// base85 is a twentieth smaller than base64. A tilde stands for "<", which could
// end the script that holds the text. Padding makes every group whole.
func base85(data []byte) string {
	padded := slices.Concat(data, make([]byte, -len(data)&3))
	text := make([]byte, ascii85.MaxEncodedLen(len(padded)))
	text = text[:ascii85.Encode(text, padded)]
	return strings.NewReplacer("<", "~", "z", "!!!!!").Replace(string(text))
}
