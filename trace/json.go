package trace

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/jsontext"
)

const (
	maxNesting  = 8   // of agents within agents
	bytesPerRow = 200 // a longer record counts as the work of several
)

func (r *reader) readJSON(text io.Reader) error {
	j := jsonReader{reader: r, keys: map[string]column{}}
	for record, err := range jsontext.Stream(text) {
		if err != nil {
			return err
		}
		if j.line = record.Line; record.Err != nil {
			r.reject(record.Line, record.Err)
		} else {
			j.object(string(record.JSON), 0, 0, 0)
		}
		if !r.pause(1 + len(record.JSON)/bytesPerRow) {
			break
		}
	}
	return nil
}

type jsonReader struct {
	*reader
	keys   map[string]column // of each key so far, as it is written
	line   int
	hashes []uint32
}

const ignoredColumn column = -1

func (j *jsonReader) columnOf(key string) column {
	const maxKeys = 1000
	c, seen := j.keys[key]
	if !seen {
		var taken bool
		before := j.layout
		if c, taken = j.layout.take(key); !taken {
			c = ignoredColumn
		} else if c != nestedColumn && before[c] != "" && before[c] != j.layout[c] {
			clear(j.keys) // A less trusted key has lost its place.
		}
		if len(j.keys) < maxKeys {
			j.keys[strings.Clone(key)] = c
		}
	}
	return c
}

// object reads a request, or a conversation or agent that lists requests.
func (j *jsonReader) object(text string, start float64, session, depth int) {
	if !strings.HasPrefix(text, "{") {
		j.reject(j.line, errors.New("a request is a JSON object"))
		return
	}
	next := row{start: start, session: session}
	if j.members(text, &next); next.nested == "" || depth == maxNesting {
		next.hashes = appendHashes(j.hashes[:0], next.cells[hashesColumn])
		j.hashes = next.hashes
		j.add(j.line, &next)
		return
	}
	if depth == 0 {
		j.nested++
		if j.prefixes.scope = 0; next.localHashes {
			j.prefixes.scope = uint32(j.nested)
		}
	}
	j.conversation(next.nested, next.cells[timeColumn], depth)
}

func (j *jsonReader) members(text string, next *row) {
	for key, value := range jsontext.Members(text) {
		switch c := j.columnOf(key); {
		case key == "usage" && !strings.Contains(value, `"usage"`): // as OpenAI's API answers
			j.members(value, next)
		case key == "hash_id_scope":
			next.localHashes = value == `"local"`
		case c == ignoredColumn, value == "null":
		case c == nestedColumn:
			if strings.HasPrefix(value, "[") {
				next.nested = value
			}
		case c == textColumn:
			next.textBytes = len(value) - len(`""`)
		default:
			next.cells[c] = strings.TrimSpace(strings.Trim(value, `"`))
		}
	}
}

// conversation reads a list of requests that follow on from one another. As in
// GuideLLM, an agent's times count from its spawning if they start before that.
func (j *jsonReader) conversation(list, spawned string, depth int) {
	session := j.session("\x00" + strconv.Itoa(len(j.sessions)))
	start, _ := strconv.ParseFloat(spawned, 64) // Most have no time of their own.
	first := true
	for _, element := range jsontext.Members(list) {
		if first {
			var own row
			j.members(element, &own)
			if t, _ := strconv.ParseFloat(own.cells[timeColumn], 64); t >= start {
				start = 0
			}
		}
		first = false
		if j.object(element, start, session, depth+1); !j.pause(1 + len(element)/bytesPerRow) {
			return
		}
	}
}
