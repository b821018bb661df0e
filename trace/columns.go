package trace

import (
	"strings"
	"sync"

	"github.com/ridgepoint/ridgepoint/internal/names"
)

// A column is something that a log says of a request.
type column int

const (
	timeColumn column = iota
	inputColumn
	outputColumn
	sessionColumn
	cachedColumn
	delayColumn  // AIPerf: the pause after the session's last answer
	hashesColumn // Mooncake: an id for each block of the prompt
	textColumn   // AIPerf: the prompt, in place of its length
	columnCount

	// nestedColumn is GuideLLM's list of a conversation's requests.
	nestedColumn = columnCount
)

// columnNames lists each column's names, the most trusted first.
var columnNames = [...]string{
	timeColumn: `timestamp t arrival_time arrived_at arrival sent_at sent start_time request_time start created_at created
		datetime date_time time_stamp time ts`,
	inputColumn: `input_length contexttokens request_tokens input_tokens prompt_tokens context_tokens num_prefill_tokens num_input_tokens
		num_prompt_tokens prompt_length prompt_len input_len inputtokens prompttokens input_sequence_length isl in input prompt`,
	outputColumn: `output_length generatedtokens response_tokens output_tokens completion_tokens generated_tokens num_decode_tokens
		num_output_tokens completion_length output_len outputtokens completiontokens output_sequence_length osl out output`,
	sessionColumn: "session_id conversation_id session conversation thread_id",
	cachedColumn:  "cached_tokens",
	delayColumn:   "delay",
	hashesColumn:  "hash_ids",
	textColumn:    "text_input",
	nestedColumn:  "requests",
}

// A heading is what a column's name tells.
type heading struct {
	column column
	rank   int  // among the column's names
	unit   Unit // of a time, if its name has one
}

// headings holds every name, with each way to add a unit to that of a time.
var headings = sync.OnceValue(func() map[string]heading {
	all := map[string]heading{}
	for c, list := range columnNames {
		for rank, name := range strings.Fields(list) {
			all[name] = heading{column: column(c), rank: rank}
			if column(c) != timeColumn {
				continue
			}
			for _, u := range units {
				for word := range strings.FieldsSeq(u.words) {
					for _, suffix := range []string{"_" + word, "_(" + word + ")", "(" + word + ")", "_[" + word + "]"} {
						all[name+suffix] = heading{timeColumn, rank, u.unit}
					}
				}
			}
		}
	}
	return all
})

// A layout is the name under which a log has each column, or "".
type layout [columnCount]string

// take uses a name for its column, unless a more trusted one is there. It
// reports whether the name now stands for the column.
func (l *layout) take(name string) (c column, taken bool) {
	h, known := headings()[names.Canonical(name)]
	if !known || h.column == nestedColumn {
		return h.column, known
	}
	if held := l[h.column]; held != "" && headings()[held].rank < h.rank {
		return h.column, false
	}
	l[h.column] = names.Canonical(name)
	return h.column, true
}

// isMooncake reports whether the log has the names that Mooncake, AIPerf and GuideLLM share.
func (l *layout) isMooncake() bool {
	return l[outputColumn] == "output_length" && (l[timeColumn] == "timestamp" || l[delayColumn] != "")
}

// format names the log's form, and gives the unit of its times if that settles it.
func (l *layout) format() (name string, unit Unit) {
	switch {
	case l[inputColumn] == "contexttokens":
		return "Azure", ""
	case l[inputColumn] == "request_tokens" && l[outputColumn] == "response_tokens":
		return "BurstGPT", Seconds
	case l[timeColumn] == "t" && l[inputColumn] == "in":
		return "GuideLLM", Seconds
	case l.isMooncake() && l[sessionColumn]+l[delayColumn]+l[textColumn] != "":
		return "AIPerf", Milliseconds
	case l.isMooncake() && l[hashesColumn] != "":
		return "Mooncake", Milliseconds
	case l[timeColumn] == "arrived_at" && l[inputColumn] == "num_prefill_tokens":
		return "Vidur", Seconds
	}
	return "", ""
}

// lack names a column that a log must have and this one does not, or is empty.
func (l *layout) lack() string {
	switch {
	case l[inputColumn] == "" && l[textColumn] == "":
		return "the prompt's tokens, such as input_tokens"
	case l[outputColumn] == "":
		return "the answer's tokens, such as output_tokens"
	case l[timeColumn] == "":
		return "the time of sending, such as timestamp or time_ms"
	}
	return ""
}
