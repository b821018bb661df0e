package site

import (
	"bytes"
	"compress/gzip"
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

// unsafeInScript lists the ASCII characters that an HTML parser would change, or that could end a script.
const unsafeInScript = "\x00\r<"

// sevenBit writes data as UTF-8 with seven bits to a byte, a seventh smaller than
// base64. A group of bits that would be unsafe shares a two-byte character with the next.
func sevenBit(data []byte) string {
	padded := slices.Concat(data, make([]byte, 3))
	group := func(i int) rune { return rune(binary.BigEndian.Uint16(padded[7*i/8:])>>(9-7*i%8)) & 127 }
	var text strings.Builder
	for i := 0; 7*i < 8*len(data); i++ {
		c := group(i)
		if unsafe := strings.IndexRune(unsafeInScript, c); unsafe >= 0 {
			i++
			c = rune(unsafe+1)<<7 | group(i)
		}
		text.WriteRune(c)
	}
	return text.String()
}
