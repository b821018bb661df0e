package launch

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/names"
)

// settings are one program's flags and config file, by our names for them.
//
// A value may be a secret, so none is ever put into a note. Only the names of flags are.
type settings struct {
	Reading
	program program
	values  map[string]string // as the program has them
	flags   map[string]*flag
	unread  []string // flags that the table lacks
	// logged is true for settings that an engine has printed, defaults and all.
	logged bool
}

func newSettings(p program) *settings {
	return &settings{program: p, values: map[string]string{}, flags: map[string]*flag{}}
}

func isFlag(word string) bool {
	return len(word) > 1 && word[0] == '-' && (word[1] == '-' || word[1] > '9')
}

// takeArguments reads a command line, and before it the config file that it names.
func (s *settings) takeArguments(args []string, files func(name string) (node, bool)) {
	s.takeFlags(args)
	name, named := s.values["config"]
	if !named {
		return
	}
	file, given := files(path.Base(name))
	for i := range file.kids {
		if key := file.kids[i].key; given || s.lookUp(key) != nil || s.hasObject(key) {
			s.takeNode(key, &file.kids[i])
			named = false
		}
	}
	if named && !given {
		s.Missing = append(s.Missing, "The config file that "+s.flags["config"].name()+" names is not in the text. Paste it too: it can change any setting.")
	}
	s.takeFlags(args) // Flags win.
}

func (s *settings) takeFlags(args []string) {
	for i := 0; i < len(args); i++ {
		word := args[i]
		if !isFlag(word) {
			s.takeOperand(word, i == 0)
			continue
		}
		name, value, hasValue := strings.Cut(word, "=")
		follows := func() bool { return i+1 < len(args) && !isFlag(args[i+1]) }
		switch {
		case hasValue:
		case s.isSwitch(name):
			if value = "true"; follows() && strings.EqualFold(args[i+1], "false") {
				value = ""
			}
		case follows():
			i++
			value = args[i]
		}
		s.take(name, value)
		for strings.HasSuffix(name, "key") && follows() { // There may be several.
			i++
		}
	}
}

// takeOperand takes the model, which comes first or at least looks like one.
func (s *settings) takeOperand(word string, first bool) {
	if _, given := s.values["model"]; !given && (first || strings.Contains(word, "/")) && s.program != trtllmRouter {
		s.values["model"] = word
	} else if word == unknown {
		s.missf("A variable that the text does not define may hold further flags.")
	}
}

func (s *settings) isSwitch(name string) bool {
	if f := s.lookUp(name); f != nil {
		return f.isSwitch()
	}
	verb, _, _ := strings.Cut(names.Canonical(name), "_")
	return verb == "enable" || verb == "disable" || verb == "no" || verb == "skip"
}

// lookUp also takes the start of a long flag for the whole, as Python's argparse does.
func (s *settings) lookUp(name string) (found *flag) {
	known, canonical := vocabularies()[s.program].byName, names.Canonical(name)
	const shortest = 3
	if f := known[canonical]; f != nil || !strings.HasPrefix(name, "--") || len(canonical) < shortest {
		return f
	}
	for whole, f := range known {
		if strings.HasPrefix(whole, canonical) {
			if found != nil && found != f || strings.Contains(whole, ".") {
				return nil
			}
			found = f
		}
	}
	return found
}

// hasObject reports whether some known keys lie inside this one.
func (s *settings) hasObject(key string) bool {
	for whole := range vocabularies()[s.program].byName {
		if strings.HasPrefix(whole, names.Canonical(key)+".") {
			return true
		}
	}
	return false
}

func (s *settings) take(name, value string) {
	n := node{text: value}
	if object := strings.TrimSpace(value); strings.HasPrefix(object, "{") {
		n = parseFlow(&object, "", 0)
	}
	s.takeNode(name, &n)
}

func (s *settings) takeNode(name string, n *node) {
	f := s.lookUp(name)
	outer, _, nested := strings.Cut(name, ".")
	if f == nil && nested {
		f = s.lookUp(outer)
	}
	switch {
	case f != nil && f.Effect != "":
		s.noteEffect(f, name, n.text)
	case f != nil && n.kids != nil:
		s.values[f.Setting], s.flags[f.Setting] = strings.Join(n.texts(), " "), f
	case f != nil && isOff(n.text) && (f.isSwitch() || n.text != "0"):
		delete(s.values, f.Setting)
	case f != nil:
		s.values[f.Setting], s.flags[f.Setting] = n.text, f
	case n.kids != nil:
		for i := range n.kids {
			s.takeNode(name+"."+n.kids[i].key, &n.kids[i])
		}
	case strings.Contains(n.text, unknown) && s.hasObject(name):
		s.missf("%s is set by a variable that the text does not define.", outer)
	case !nested && len(s.unread) < mostUnread && isPlainName(name) && !slices.Contains(s.unread, name):
		s.unread = append(s.unread, name)
	}
}

// mostUnread flags are named in a note.
const mostUnread = 12

// isPlainName reports whether text is words in lower case, as a flag is and a secret is not.
func isPlainName(text string) bool {
	const longestWord = 16
	for word := range strings.SplitSeq(names.Canonical(text), "_") {
		if len(word) > longestWord || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" {
			return false
		}
	}
	return text == strings.ToLower(text) && len(text) <= 4*longestWord && madeOf(text, "_-")
}

func isOff(value string) bool {
	return slices.Contains([]string{"", "false", "none", "null", "0"}, strings.ToLower(value))
}

// noteEffect names the flag by the table's spelling.
func (s *settings) noteEffect(f *flag, name, value string) {
	if f.isSwitch() && isOff(value) || !f.isSwitch() && s.logged {
		return
	}
	name, _, _ = strings.Cut(names.Canonical(name), ".")
	for spelling := range strings.FieldsSeq(f.Names) {
		if strings.HasPrefix(names.Canonical(spelling), name) {
			s.ignoref("%s %s.", spelling, f.Effect)
			return
		}
	}
}

func (r *Reading) ignoref(format string, args ...any) {
	r.Ignored = noted(r.Ignored, fmt.Sprintf(format, args...))
}
func (r *Reading) missf(format string, args ...any) {
	r.Missing = noted(r.Missing, fmt.Sprintf(format, args...))
}

func noted(notes []string, note string) []string {
	if slices.Contains(notes, note) {
		return notes
	}
	return append(notes, note)
}

func (s *settings) has(setting string) bool { return s.values[setting] != "" }

// from is the flag that gave a setting. Only the model can come without one.
func (s *settings) from(setting string) string {
	if f := s.flags[setting]; f != nil {
		return f.name()
	}
	return "the model"
}

// text is a setting's value, or empty where the text does not give it.
func (s *settings) text(setting string) string {
	value := s.values[setting]
	if strings.Contains(value, unknown) {
		s.missf("The value of %s is a variable or a placeholder that the text does not define.", s.from(setting))
		return ""
	}
	return value
}

// choice is our word for a setting's value, or empty.
func (s *settings) choice(setting string) string {
	value := s.text(setting)
	if value == "" {
		return ""
	}
	word, known := s.flags[setting].ours(value)
	if !known {
		s.ignoref("The value of %s is not one that Ridgepoint models.", s.from(setting))
	}
	return word
}

// number is 0 where a setting is absent, unreadable or left to the engine. A small
// k is 1,000, and K or Ki is 1,024.
func (s *settings) number(setting string) float64 {
	value := s.text(setting)
	if value == "" {
		return 0
	}
	digits := strings.TrimRight(value, "kKmMi")
	unit := 1.0
	switch value[len(digits):] {
	case "k":
		unit = 1e3
	case "m":
		unit = 1e6
	case "K", "Ki":
		unit = 1 << 10
	case "M", "Mi":
		unit = 1 << 20
	}
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) || x < 0 {
		s.ignoref("The value of %s is no positive number, so the default stands.", s.from(setting))
		return 0
	}
	if unit > 1 {
		return math.Floor(x * unit)
	}
	return x
}
