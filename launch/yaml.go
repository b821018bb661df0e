package launch

import "strings"

// maxDepth bounds nesting, of YAML and of shells within shells.
const maxDepth = 24

// A node is a value in YAML, JSON or a Python literal. The items of a list have no key.
type node struct {
	key, text string
	kids      []node
}

// child is the zero node where there is none.
func (n *node) child(key string) *node {
	for i := range n.kids {
		if strings.EqualFold(n.kids[i].key, key) {
			return &n.kids[i]
		}
	}
	return &node{}
}

// texts lists a list's items.
func (n *node) texts() (list []string) {
	for i := range n.kids {
		list = append(list, n.kids[i].text)
	}
	return list
}

// parseYAML reads as much of YAML as manifests and engines' config files use: no
// tags, and no aliases. It passes over lines that are not YAML, since pasted text
// has some. The page's module has no room for a whole parser.
func parseYAML(text string) node {
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "{") {
		return parseFlow(&trimmed, "", 0)
	}
	lines := blockReader(strings.Split(text, "\n"))
	return node{kids: lines.block(-1, false, 0)}
}

// A blockReader holds the lines that are left.
type blockReader []string

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// peek skips to the next line with content. Its indent is -1 at the end.
func (r *blockReader) peek() (line string, indent int) {
	for ; len(*r) > 0; *r = (*r)[1:] {
		if line = strings.TrimSpace((*r)[0]); line != "" && line[0] != '#' {
			return line, indentOf((*r)[0])
		}
	}
	return "", -1
}

func isItem(line string) bool { return line == "-" || strings.HasPrefix(line, "- ") }

func cutKey(line string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(line+" ", ": ")
	key = strings.Trim(key, `"'`)
	return key, strings.TrimSpace(value), ok && key != "" && madeOf(key, "_-./")
}

// block reads the entries that are indented by more than parent. A list may stand level with its key.
func (r *blockReader) block(parent int, levelItems bool, depth int) (kids []node) {
	for {
		line, indent := r.peek()
		if indent < 0 || indent < parent || indent == parent && (!levelItems || !isItem(line)) {
			return kids
		}
		key, value, isKey := cutKey(line)
		switch {
		case depth < maxDepth && isItem(line):
			(*r)[0] = strings.Replace((*r)[0], "-", " ", 1)
			kids = append(kids, r.below(indent, false, depth))
		case depth < maxDepth && isKey:
			*r = (*r)[1:]
			n := r.value(value, indent, depth)
			n.key = key
			kids = append(kids, n)
		default:
			*r = (*r)[1:]
		}
	}
}

// below reads a value that starts on the next line.
func (r *blockReader) below(parent int, levelItems bool, depth int) node {
	line, indent := r.peek()
	if _, _, isKey := cutKey(line); isKey || isItem(line) || indent <= parent {
		return node{kids: r.block(parent, levelItems, depth+1)}
	}
	*r = (*r)[1:]
	return r.value(line, parent, depth+1)
}

func (r *blockReader) value(first string, parent, depth int) node {
	if strings.HasPrefix(first, "&") { // an anchor
		_, first, _ = strings.Cut(first, " ")
	}
	if first == "" || first[0] == '#' {
		if depth >= maxDepth {
			return node{}
		}
		return r.below(parent, true, depth)
	}
	lines := r.continuation(parent)
	switch first[0] {
	case '|':
		return node{text: strings.Join(lines, "\n")}
	case '>':
		return node{text: fold(lines)}
	case '[', '{', '"', '\'':
		text := first + "\n" + strings.Join(lines, "\n")
		return parseFlow(&text, "", depth)
	default:
		first, _, _ = strings.Cut(first, " #")
		return node{text: fold(append([]string{first}, lines...))}
	}
}

// continuation takes the further lines of a value, less the indent of the first.
func (r *blockReader) continuation(parent int) (lines []string) {
	margin := -1
	for ; len(*r) > 0; *r = (*r)[1:] {
		line, indent := (*r)[0], indentOf((*r)[0])
		if indent == len(line) {
			continue
		}
		if indent <= parent && line[indent] != ']' && line[indent] != '#' {
			break
		}
		if margin < 0 {
			margin = indent
		}
		lines = append(lines, line[min(indent, margin):])
	}
	return lines
}

// fold joins lines into one, without comments and the backslashes of a shell's habit.
func fold(lines []string) string {
	var kept []string
	for _, line := range lines {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") {
			kept = append(kept, strings.TrimSuffix(line, `\`))
		}
	}
	return strings.Join(kept, " ")
}

// parseFlow takes one value off the front of text. One without quotes ends at any of ends.
func parseFlow(text *string, ends string, depth int) (n node) {
	skipSpace(text)
	s := *text
	switch {
	case s == "":
	case depth < maxDepth && (s[0] == '[' || s[0] == '{'):
		*text = s[1:]
		n.kids = parseItems(text, s[0] == '{', depth+1)
	case s[0] == '"' || s[0] == '\'':
		n.text, *text = cutQuoted(s)
	default:
		end := strings.IndexAny(s, ends+"\n")
		if end < 0 {
			end = len(s)
		}
		n.text, *text = strings.TrimSpace(s[:end]), s[end:]
	}
	return n
}

func parseItems(text *string, keyed bool, depth int) (kids []node) {
	for skipSpace(text); *text != ""; skipSpace(text) {
		var n node
		switch first := (*text)[0]; {
		case first == ']' || first == '}':
			*text = (*text)[1:]
			return kids
		case first == ',' || first == ':':
			*text = (*text)[1:]
			continue
		case keyed:
			key := parseFlow(text, ":,}", depth).text
			skipSpace(text)
			*text = strings.TrimPrefix(*text, ":")
			n = parseFlow(text, ",}", depth)
			n.key = key
		default:
			n = parseFlow(text, ",]", depth)
		}
		kids = append(kids, n)
	}
	return kids
}

// skipSpace also skips comments, and the backslashes that continue a Dockerfile's line.
func skipSpace(text *string) {
	for *text = strings.TrimLeft(*text, " \t\n\\"); strings.HasPrefix(*text, "#"); *text = strings.TrimLeft(*text, " \t\n\\") {
		_, *text, _ = strings.Cut(*text, "\n")
	}
}

func cutQuoted(s string) (text, rest string) {
	var b strings.Builder
	for i := 1; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\'' && s[0] == c && strings.HasPrefix(s[i:], "''"):
			i++
		case c == s[0]:
			return b.String(), s[i+1:]
		case c == '\n':
			b.WriteByte(' ')
			continue
		case c == '\\' && s[0] == '"' && i+1 < len(s):
			if i++; s[i] == 'n' {
				b.WriteByte('\n')
				continue
			}
		}
		b.WriteByte(s[i])
	}
	return b.String(), ""
}
