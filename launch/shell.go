package launch

import (
	"fmt"
	"strconv"
	"strings"
)

// lineWidth is where a command goes on to its next line.
const lineWidth = 76

// A command is a POSIX shell command, as groups of words that stay on one line.
type command []string

// add appends one group, such as a flag and its value.
func (c *command) add(words ...any) {
	texts := make([]string, len(words))
	for i, word := range words {
		if x, ok := word.(float64); ok {
			word = strconv.FormatFloat(x, 'f', -1, 64)
		}
		texts[i] = quoted(fmt.Sprint(word))
	}
	*c = append(*c, strings.Join(texts, " "))
}

func (c *command) addIf(wanted bool, words ...any) {
	if wanted {
		c.add(words...)
	}
}

func (c command) String() string {
	var text strings.Builder
	column := 0
	for i, group := range c {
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
