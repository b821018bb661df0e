package launch

import (
	"slices"
	"strings"
	"sync"

	"github.com/ridgepoint/ridgepoint/core/engine"
	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
	"github.com/ridgepoint/ridgepoint/internal/names"
)

// A program takes flags. An engine's server has the engine's id.
type program string

const (
	vllm                 = program(engine.VLLM)
	sglang               = program(engine.SGLang)
	trtllm               = program(engine.TRTLLM)
	trtllmBench  program = "trtllm-bench"
	trtllmRouter program = "trtllm-router"
	router       program = "router" // vLLM's, or SGLang's, of which it is a fork
	bench        program = "bench"  // vllm bench serve
	aiperf       program = "aiperf"
)

func (p program) engine() engine.ID { return engine.ID(strings.TrimSuffix(string(p), "-bench")) }

// A flag is a row of flags.csv.
type flag struct {
	Programs string `csv:"programs"`
	// Setting is our name for what it sets; a scenario's field, where there is one.
	Setting string `csv:"setting"`
	// Names are its spellings, the one to write first. One without a hyphen is a key
	// of a config file, and a dot leads into a JSON or YAML object.
	Names string `csv:"names"`
	// Values is "switch", or its choices as ours=theirs|theirs, or empty for any text.
	Values string `csv:"values"`
	// Effect says what a flag does that a scenario cannot state.
	Effect string `csv:"effect"`
	Source string `csv:"source"`
}

// A vocabulary is one program's flags.
type vocabulary struct {
	bySetting, byName map[string]*flag
}

var vocabularies = sync.OnceValue(func() map[program]vocabulary {
	all := map[program]vocabulary{}
	rows := embeddata.Rows[flag]("flags.csv")
	for i := range rows {
		f := &rows[i]
		for name := range strings.FieldsSeq(f.Programs) {
			v, ok := all[program(name)]
			if !ok {
				v = vocabulary{map[string]*flag{}, map[string]*flag{}}
				all[program(name)] = v
			}
			if v.bySetting[f.Setting] == nil {
				v.bySetting[f.Setting] = f
			}
			for spelling := range strings.FieldsSeq(f.Names) {
				v.byName[names.Canonical(spelling)] = f
			}
		}
	}
	return all
})

// flag panics for a setting that the table lacks, which is a bug.
func (p program) flag(setting string) *flag {
	f := vocabularies()[p].bySetting[setting]
	if f == nil {
		panic("flags.csv has no " + setting + " for " + string(p))
	}
	return f
}

func (f *flag) name() string {
	name, _, _ := strings.Cut(f.Names, " ")
	return name
}

func (f *flag) isSwitch() bool { return f.Values == "switch" }

// theirs is the program's word for one of ours. It panics where there is none.
func (f *flag) theirs(ours string) string {
	if f.Values == "" || f.isSwitch() {
		return ours
	}
	for choice := range strings.FieldsSeq(f.Values) {
		if words, ok := strings.CutPrefix(choice, ours+"="); ok {
			word, _, _ := strings.Cut(words, "|")
			return word
		}
	}
	panic("flags.csv has no " + ours + " for " + f.name())
}

// ours is our word for one of the program's, in any letter case. It is empty for
// one that leaves the choice to the engine or the checkpoint.
func (f *flag) ours(theirs string) (word string, known bool) {
	if f.Values == "" || f.isSwitch() {
		return theirs, true
	}
	for choice := range strings.FieldsSeq(f.Values) {
		word, words, _ := strings.Cut(choice, "=")
		if slices.Contains(strings.Split(strings.ToLower(words), "|"), strings.ToLower(theirs)) {
			return strings.TrimPrefix(word, "auto"), true
		}
	}
	return "", false
}
