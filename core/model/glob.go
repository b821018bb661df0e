package model

import "strings"

// maxGlobs bounds what one regular expression may expand to.
const maxGlobs = 256

// globsOf restates a regular expression as the patterns of [path.Match] that
// together match the same module paths, from their start. Package regexp is too
// large for the page. A lone dot is taken for the dot between names, which is
// what checkpoints mean by it. ok is false for syntax such as look-ahead.
func globsOf(expression string) (globs []string, ok bool) {
	e := expansion{rest: expression, ok: true}
	globs = e.alternatives()
	for i, glob := range globs {
		if anchored, found := strings.CutSuffix(glob, "$"); found {
			globs[i] = anchored
		} else {
			globs[i] += "*"
		}
	}
	return globs, e.ok && e.rest == ""
}

// An expansion is a recursive-descent parser whose values are sets of globs.
type expansion struct {
	rest  string
	depth int
	ok    bool
}

func (e *expansion) take(prefix string) (found bool) {
	e.rest, found = strings.CutPrefix(e.rest, prefix)
	return found
}

func (e *expansion) alternatives() (globs []string) {
	for more := true; more && e.ok; more = e.take("|") {
		sequence := []string{""}
		for e.ok && e.rest != "" && e.rest[0] != '|' && e.rest[0] != ')' {
			sequence = e.product(sequence, e.repeated())
		}
		globs = append(globs, sequence...)
		e.ok = e.ok && len(globs) <= maxGlobs
	}
	return globs
}

// repeated reads an atom and its quantifier. Only digits repeat in a module's
// path, and no number there has more than three.
func (e *expansion) repeated() []string {
	if e.take(".*") || e.take(".+") || e.take(`\w+`) || e.take("[^.]+") {
		e.take("?")
		return []string{"*"}
	}
	once := e.atom()
	upToThree := func() []string {
		more := append([]string{""}, once...)
		return e.product(once, append(more, e.product(once, once)...))
	}
	switch {
	case e.take("?"):
		return append(once, "")
	case e.take("+"):
		return upToThree()
	case e.take("*"):
		return append(upToThree(), "")
	}
	return once
}

func (e *expansion) atom() []string {
	const maxDepth = 8
	switch {
	case e.take("(?:"), !strings.HasPrefix(e.rest, "(?") && e.take("("):
		e.depth++
		e.ok = e.ok && e.depth <= maxDepth
		globs := e.alternatives()
		e.depth--
		e.ok = e.ok && e.take(")")
		return globs
	case e.take("^"):
		return []string{""}
	case e.take(`\.`), e.take("[.]"):
		return []string{"."}
	case e.take(`\d`):
		return []string{"[0-9]"}
	}
	length := 1
	if e.rest[0] == '[' {
		length += strings.IndexByte(e.rest, ']')
	}
	atom := e.rest[:max(length, 1)]
	e.rest = e.rest[len(atom):]
	e.ok = e.ok && length > 0 && !strings.ContainsAny(atom, `\(?+*{`)
	return []string{atom}
}

func (e *expansion) product(heads, tails []string) (joined []string) {
	if e.ok = e.ok && len(heads)*len(tails) <= maxGlobs && len(heads) > 0 && len(heads[0]) < maxPathBytes; !e.ok {
		return nil
	}
	for _, head := range heads {
		for _, tail := range tails {
			joined = append(joined, head+tail)
		}
	}
	return joined
}
