package launch

import (
	"path"
	"strings"
)

// A lexer splits shell text into commands, and each into words, as a POSIX shell
// would. It follows no control flow, and forgives what people leave unfinished.
type lexer struct {
	*scope
	rest     string
	commands [][]string

	words  []string
	word   strings.Builder
	inWord bool

	redirected bool   // the next word is a file
	target     string // that the command's output goes to
	array      string // the variable whose parentheses are open
	arrayStart int    // in words
	documents  []hereDocument
}

type hereDocument struct {
	end     string
	literal bool
}

// split returns the commands of a script, and notes its variables and files in the scope.
func (s *scope) split(script string) [][]string {
	l := lexer{scope: s, rest: script}
	for l.rest != "" && s.spend(1) {
		l.step()
	}
	l.endCommand()
	return l.commands
}

func (l *lexer) step() {
	c := l.rest[0]
	l.rest = l.rest[1:]
	switch c {
	case ' ', '\t':
		l.endWord()
	case '\n':
		l.endLine()
	case ';', '&', '`':
		l.endCommand()
	case '|':
		if l.endWord(); len(l.documents) == 0 { // A document may be piped to the command that saves it.
			l.endCommand()
		}
	case '(', ')':
		l.parenthesis(c)
	case '<', '>':
		l.redirect(c)
	case '\\':
		l.backslash()
	case '\'':
		l.singleQuotes()
	case '"':
		l.doubleQuotes()
	case '$':
		l.fields(strings.Fields(strings.Join(l.expand(&l.rest, 0), " ")))
	default:
		l.other(c)
	}
}

func (l *lexer) write(text string) {
	l.word.WriteString(text)
	l.inWord = true
}

func (l *lexer) line() string {
	const longest = 4096 // Looking further, at every character, would take long.
	line, _, _ := strings.Cut(l.rest[:min(len(l.rest), longest)], "\n")
	return line
}

func (l *lexer) other(c byte) {
	switch {
	case c == '#' && !l.inWord:
		if end := strings.IndexByte(l.rest, '\n'); end >= 0 {
			l.rest = l.rest[end:]
		} else {
			l.rest = ""
		}
	case c == '[' && startsList(l.rest): // a Dockerfile's or a program's list of words
		l.endWord()
		list := node{kids: parseItems(&l.rest, false, 0)}
		for _, word := range list.texts() {
			l.words = append(l.words, l.interpolate(word))
		}
	default:
		l.word.WriteByte(c)
		l.inWord = true
	}
}

// startsList tells `["a", "b"]` from the shell's `[ "a" = "b" ]`.
func startsList(rest string) bool {
	const longest = 1024
	rest = rest[:min(len(rest), longest)]
	if skipSpace(&rest); rest == "" || rest[0] != '"' && rest[0] != '\'' {
		return false
	}
	_, rest = cutQuoted(rest)
	return strings.HasPrefix(rest, "]") || strings.HasPrefix(strings.TrimSpace(rest), ",")
}

// fields writes the words of an expansion. An assignment keeps them as one.
func (l *lexer) fields(words []string) {
	if _, _, ok := assignment(l.word.String()); ok {
		l.write(strings.Join(words, " "))
		return
	}
	for i, word := range words {
		if i > 0 {
			l.endWord()
		}
		l.write(word)
	}
}

func (l *lexer) backslash() {
	switch line := l.line(); {
	case strings.TrimSpace(line) == "":
		l.rest = strings.TrimPrefix(l.rest[len(line):], "\n")
		if line != "" {
			l.endWord()
		}
	case line[0] == ' ' && !l.inWord: // A line break was lost in pasting.
	default:
		l.write(l.rest[:1])
		l.rest = l.rest[1:]
	}
}

func (l *lexer) singleQuotes() {
	word := l.word.String()
	if word != "" && madeOf(word[len(word)-1:], "") && !strings.Contains(l.line(), "'") {
		l.write("'") // an apostrophe in the prose around a command
		return
	}
	var text string
	text, l.rest, _ = strings.Cut(l.rest, "'")
	l.write(text)
}

func (l *lexer) doubleQuotes() {
	l.inWord = true
	for l.rest != "" {
		c := l.rest[:1]
		switch l.rest = l.rest[1:]; {
		case c == `"`:
			return
		case c == "$":
			l.fields(l.expand(&l.rest, 0))
		case c == `\` && l.rest != "" && strings.ContainsAny(l.rest[:1], "\"\\$`\n"):
			l.write(strings.TrimPrefix(l.rest[:1], "\n"))
			l.rest = l.rest[1:]
		default:
			l.write(c)
		}
	}
}

func (l *lexer) parenthesis(c byte) {
	name, value, assigns := assignment(l.word.String())
	switch {
	case c == '(' && assigns && value == "":
		if !strings.HasSuffix(name, "+") {
			delete(l.variables, name)
		}
		l.array, l.arrayStart, l.inWord = strings.TrimSuffix(name, "+"), len(l.words), false
		l.word.Reset()
	case c == ')' && l.array != "":
		l.endWord()
		l.variables[l.array] = append(l.variables[l.array], l.words[l.arrayStart:]...)
		l.words, l.array = l.words[:l.arrayStart], ""
	default:
		l.endCommand()
	}
}

func (l *lexer) redirect(c byte) {
	if word := l.word.String(); word == "1" || word == "2" { // a file descriptor
		l.word.Reset()
		l.inWord = false
	}
	name, _, closed := strings.Cut(l.line(), ">")
	switch {
	case c == '<' && strings.HasPrefix(l.rest, "<"):
		l.endWord()
		l.rest = strings.TrimLeft(l.rest, "<- ")
		end, _, _ := strings.Cut(strings.ReplaceAll(l.line(), ">", " "), " ")
		l.rest = l.rest[len(end):]
		l.documents = append(l.documents, hereDocument{strings.Trim(end, `'"\`), strings.ContainsAny(end, `'"\`)})
	case c == '<' && closed && name != "" && name[0] != ' ': // a placeholder such as <model>
		l.write(unknown)
		l.rest = l.rest[len(name)+1:]
	case c == '>' && len(l.words) == 0 && !l.inWord: // a prompt, or a quoted e-mail
	default:
		l.endWord()
		l.rest, l.redirected = strings.TrimLeft(l.rest, ">&"), true
	}
}

func (l *lexer) endWord() {
	if !l.inWord {
		return
	}
	word := l.word.String()
	l.word.Reset()
	l.inWord = false
	if l.redirected {
		if l.redirected = false; l.target == "" {
			l.target = word
		}
		return
	}
	l.assign(word)
	l.words = append(l.words, word)
}

func (l *lexer) endLine() {
	if l.endWord(); l.array != "" {
		return
	}
	for i, word := range l.words {
		if word == "tee" && i+1 < len(l.words) {
			l.target = l.words[len(l.words)-1]
		}
	}
	for _, document := range l.documents {
		l.save(l.document(document))
	}
	l.documents = nil
	l.endCommand()
}

// document takes a here-document off the text.
func (l *lexer) document(d hereDocument) string {
	body, length := l.rest, 0
	for l.rest != "" {
		var line string
		if line, l.rest, _ = strings.Cut(l.rest, "\n"); strings.TrimRight(strings.TrimSpace(line), `'"`) == d.end {
			break
		}
		length = len(body) - len(l.rest)
	}
	if d.literal {
		return body[:length]
	}
	return l.interpolate(body[:length])
}

// save notes text that a command writes to its target, or feeds to a program.
func (l *lexer) save(text string) {
	if l.spend(len(text)) {
		name := path.Base(l.target)
		l.files[name] = append(l.files[name], text)
		l.unread = append(l.unread, text)
	}
}

func (l *lexer) endCommand() {
	l.endWord()
	words, last := l.words, len(l.commands)-1
	switch {
	case len(words) == 0:
	case (words[0] == "echo" || words[0] == "printf") && l.target != "":
		l.save(strings.ReplaceAll(words[len(words)-1], `\n`, "\n"))
	case len(words) >= 3 && (words[1] == "=" || words[1] == "?=" || words[1] == ":="): // in a Makefile
		l.assign(words[0] + "=" + strings.Join(words[2:], " "))
		l.commands = append(l.commands, words)
	case last >= 0 && len(words[0]) > 1 && words[0][0] == '-': // The backslash before it is missing, or a comment broke it.
		l.commands[last] = append(l.commands[last], words...)
	default:
		l.commands = append(l.commands, words)
	}
	l.words, l.array, l.redirected = nil, "", false
	if len(l.documents) == 0 {
		l.target = ""
	}
}
