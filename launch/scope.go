package launch

import (
	"strconv"
	"strings"
)

// unknown stands in a word for a value that the text does not give.
const unknown = "\x00"

// A scope is what a text has defined so far.
type scope struct {
	variables map[string][]string // an array's items, or one text
	files     map[string][]string // the pieces that were written to each, by its base name
	unread    []string            // such pieces, which may hold commands
	// budget is the bytes that may still be handled. It stops variables that grow by doubling.
	budget int
}

func (s *scope) spend(bytes int) bool {
	s.budget -= bytes
	return s.budget >= 0
}

// assignment splits NAME=value or NAME+=value.
func assignment(word string) (name, value string, ok bool) {
	const longestName = 128
	end := strings.IndexByte(word[:min(len(word), longestName)], '=')
	if end < 1 || !madeOf(word[:end], "_+") {
		return "", "", false
	}
	return word[:end], word[end+1:], true
}

// assign takes a word as a variable wherever it stands, which covers export, env,
// Docker's -e and systemd's Environment.
func (s *scope) assign(word string) {
	name, value, ok := assignment(strings.TrimPrefix(strings.TrimPrefix(word, "Environment="), "--env="))
	if !ok {
		return
	}
	if base, adds := strings.CutSuffix(name, "+"); adds {
		name, value = base, strings.Join(s.variables[base], " ")+value
	}
	if s.spend(len(value)) {
		s.variables[name] = []string{value}
	}
}

// interpolate expands the variables in a text that is not split into words.
func (s *scope) interpolate(text string) string { return s.interpolated(text, 0) }

func (s *scope) interpolated(text string, depth int) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		if b.WriteString(before); !found {
			return b.String()
		}
		if text = strings.TrimPrefix(rest, "$"); text != rest { // Compose's way to leave one to the shell
			b.WriteByte('$')
		} else {
			b.WriteString(strings.Join(s.expand(&text, depth), " "))
		}
	}
}

// expand takes what follows a dollar sign off the text, and gives its value.
func (s *scope) expand(text *string, depth int) (value []string) {
	rest := *text
	name := leadingName(rest)
	switch {
	case strings.HasPrefix(rest, "{"):
		var inner string
		inner, *text = cutBalanced(rest, '{', '}')
		value = s.braces(inner, depth)
	case strings.HasPrefix(rest, "("):
		var inner string
		inner, *text = cutBalanced(rest, '(', ')')
		value = s.parentheses(inner)
	case name != "":
		value, *text = s.variables[name], rest[len(name):]
	case strings.HasPrefix(rest, "@") || strings.HasPrefix(rest, "*"):
		*text = rest[1:]
	default:
		return []string{"$"}
	}
	for _, word := range value {
		s.spend(len(word) + 1)
	}
	if value == nil || s.budget < 0 {
		return []string{unknown}
	}
	return value
}

func leadingName(text string) string {
	end := 0
	for end < len(text) && madeOf(text[end:end+1], "_") {
		end++
	}
	return text[:end]
}

func cutBalanced(text string, opening, closing byte) (inner, rest string) {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case opening:
			depth++
		case closing:
			if depth--; depth == 0 {
				return text[1:i], text[i+1:]
			}
		}
	}
	return text[1:], ""
}

// braces reads NAME, NAME[@] and the forms with a default.
func (s *scope) braces(inner string, depth int) []string {
	name := leadingName(inner)
	value, operation := s.variables[name], strings.TrimPrefix(inner[len(name):], ":")
	isSet := len(value) > 1 || len(value) == 1 && value[0] != "" && value[0] != unknown
	switch {
	case operation == "" || operation[0] == '[' || operation[0] == '?':
		return value
	case depth >= maxDepth || !strings.ContainsAny(operation[:1], "-=+"):
		return nil
	case operation[0] == '+' && !isSet:
		return []string{""}
	case operation[0] != '+' && isSet:
		return value
	}
	value = []string{s.interpolated(strings.Trim(operation[1:], `"'`), depth+1)}
	if operation[0] == '=' {
		s.variables[name] = value
	}
	return value
}

// parentheses knows Kubernetes's $(NAME), a product, and the list of addresses that [Write] counts out.
func (s *scope) parentheses(inner string) []string {
	if sum, ok := strings.CutPrefix(inner, "("); ok {
		return s.product(strings.TrimSuffix(sum, ")"))
	}
	rest, counts := strings.CutPrefix(inner, "seq -f '")
	if !counts {
		return s.variables[inner]
	}
	pattern, last, _ := strings.Cut(rest, "' ")
	count, err := strconv.Atoi(last)
	if err != nil || count < 1 || count > s.budget/(len(pattern)+1) {
		return nil
	}
	return []string{strings.Repeat(strings.Replace(pattern, "%g", "n", 1)+"\n", count)}
}

func (s *scope) product(expression string) []string {
	product := 1.0
	for factor := range strings.SplitSeq(expression, "*") {
		factor = strings.Trim(factor, " ${}")
		if value := s.variables[factor]; len(value) == 1 {
			factor = value[0]
		}
		x, err := strconv.ParseFloat(factor, 64)
		if err != nil {
			return nil
		}
		product *= x
	}
	return []string{text(product)}
}
