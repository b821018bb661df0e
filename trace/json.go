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

// readJSON splits and checks the lines on a second goroutine, since that is half of the work.
func (r *reader) readJSON(text io.Reader) (err error) {
	batches, stop := make(chan []jsontext.Record, 1), make(chan struct{})
	go func() {
		defer close(batches)
		err = splitJSON(text, batches, stop)
	}()
	j := jsonReader{reader: r, keys: map[string]column{}}
	for batch := range batches { // to the end, so that nothing reads text afterwards
		if r.err == nil && !j.records(batch) {
			close(stop)
		}
	}
	return err
}

func splitJSON(text io.Reader, batches chan<- []jsontext.Record, stop <-chan struct{}) error {
	const batchBytes = 32 << 10
	var batch []jsontext.Record
	size := 0
	for record, err := range jsontext.Stream(text) {
		if err != nil {
			return err
		}
		if batch, size = append(batch, record), size+max(len(record.JSON), bytesPerRow); size < batchBytes {
			continue
		}
		select {
		case batches <- batch:
			batch, size = make([]jsontext.Record, 0, len(batch)), 0
		case <-stop:
			return nil
		}
	}
	batches <- batch
	return nil
}

// records reports whether to go on after them.
func (j *jsonReader) records(batch []jsontext.Record) bool {
	for _, record := range batch {
		if j.line = record.Line; record.Err != nil {
			j.reject(record.Line, record.Err)
		} else {
			j.object(string(record.JSON), 0, 0, 0)
		}
		if !j.pause(1 + len(record.JSON)/bytesPerRow) {
			return false
		}
	}
	return true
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
