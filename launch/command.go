package launch

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// lineWidth is where a command goes on to its next line.
const lineWidth = 76

// A command is a POSIX shell command, and the config file that it reads.
type command struct {
	program program
	groups  []string // of quoted words that stay on one line
	config  []string // lines of YAML
	keys    []string // the path of the last of those
	object  string   // the flag whose JSON value the last group is
	members []string // of that value
}

// code is shell text that is not to be quoted. It is never a user's.
type code string

func newCommand(p program, words ...any) *command {
	c := &command{program: p}
	c.add(words...)
	return c
}

// add appends one group, such as a flag and its value.
func (c *command) add(words ...any) {
	texts := make([]string, len(words))
	for i, word := range words {
		if texts[i] = text(word); !isCode(word) {
			texts[i] = quoted(texts[i])
		}
	}
	c.groups, c.object = append(c.groups, strings.Join(texts, " ")), ""
}

func isCode(word any) bool {
	_, ok := word.(code)
	return ok
}

func text(word any) string {
	if x, ok := word.(float64); ok {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return fmt.Sprint(word)
}

// prefix puts words before the program, such as a variable of its environment.
func (c *command) prefix(words code) { c.groups = slices.Insert(c.groups, 0, string(words)) }

// set writes a setting as the program takes it: as a flag, inside a flag's JSON or in the config file.
// The members of one object must be set one after another.
func (c *command) set(setting string, value any) {
	f := c.program.flag(setting)
	if f.Values != "" && !f.isSwitch() {
		value = f.theirs(text(value))
	}
	name, key, nested := strings.Cut(f.name(), ".")
	switch {
	case name[0] != '-':
		c.setKey(strings.Split(f.name(), "."), value)
	case nested:
		c.setMember(name, key, value)
	case f.isSwitch():
		c.add(name)
	default:
		c.add(name, value)
	}
}

func (c *command) setIf(wanted bool, setting string, value any) {
	if wanted {
		c.set(setting, value)
	}
}

// turnOn sets a switch, if it is wanted.
func (c *command) turnOn(wanted bool, setting string) { c.setIf(wanted, setting, true) }

func (c *command) setMember(name, key string, value any) {
	if c.object == name {
		c.groups = c.groups[:len(c.groups)-1]
	} else {
		c.members = nil
	}
	c.members = append(c.members, literal(key)+":"+literal(value))
	c.add(name, "{"+strings.Join(c.members, ",")+"}")
	c.object = name
}

func (c *command) setKey(path []string, value any) {
	last := len(path) - 1
	for depth, key := range path[:last] {
		if depth >= len(c.keys) || !slices.Equal(c.keys[:depth+1], path[:depth+1]) {
			c.config = append(c.config, strings.Repeat("  ", depth)+key+":")
		}
	}
	word := literal(value)
	if plain, ok := value.(string); ok && madeOf(plain, "_") {
		word = plain
	}
	c.config, c.keys = append(c.config, strings.Repeat("  ", last)+path[last]+": "+word), path
}

// literal is a value in JSON, and so in YAML. It has one line.
func literal(value any) string {
	if word, ok := value.(string); ok {
		quoted, _ := json.Marshal(word) // A string always can be.
		return string(quoted)
	}
	return text(value)
}

// withFile is the command after the one that saves its config file. Only a file
// without a user's text may be expanded by the shell.
func (c *command) withFile(name string, expanded bool) string {
	c.set("config", name)
	end := "'EOF'"
	if expanded {
		end = "EOF"
	}
	return "cat > " + name + " <<" + end + "\n" + strings.Join(c.config, "\n") + "\nEOF\n" + c.String()
}

func (c *command) String() string {
	var text strings.Builder
	column := 0
	for i, group := range c.groups {
		switch {
		case i == 0:
		case column+len(group) >= lineWidth:
			text.WriteString(" \\\n  ")
			column = 2
		default:
			text.WriteByte(' ')
			column++
		}
		text.WriteString(group)
		column += len(group)
	}
	return text.String()
}

// quoted makes text one word that a shell takes literally.
func quoted(text string) string {
	if text != "" && text[0] != '=' && madeOf(text, "_-./=,:+") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// madeOf reports whether text has only ASCII letters, digits and the given marks.
func madeOf(text, marks string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !alphanumeric && !strings.ContainsRune(marks, r)
	})
}
