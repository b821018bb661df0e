// Package suggest words the error for a name that is not among the known ones.
package suggest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	maxListed    = 24 // more choices than this bury the message
	maxNameRunes = 80 // bounds both the message and the edit distance's work
)

// Nearest returns the choice most like name, or false if none is close.
func Nearest[S ~string](name string, choices []S) (S, bool) {
	name = strings.ToLower(clip(name))
	var best S
	bestDistance := utf8.RuneCountInString(name)/2 + 1
	for _, choice := range choices {
		lower := strings.ToLower(string(choice))
		distance := levenshtein.ComputeDistance(name, lower)
		if len(name) > 1 && strings.HasPrefix(lower, name) {
			distance = 0
		}
		if distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	return best, best != ""
}

// Misspelt reports whether name is so near a choice that it can hardly be another word.
func Misspelt(name string, choices []string) bool {
	nearest, ok := Nearest(name, choices)
	return ok && levenshtein.ComputeDistance(clip(name), nearest) <= max(len(name)/3, 1)
}

// Unknown says that name is no known kind of thing, offers the nearest choice,
// and lists the choices if they are few.
func Unknown[S ~string](kind, name string, choices []S) error {
	var hint strings.Builder
	if nearest, ok := Nearest(name, choices); ok {
		fmt.Fprintf(&hint, "; did you mean %q?", nearest)
	}
	if len(choices) <= maxListed {
		names := make([]string, len(choices))
		for i, choice := range choices {
			names[i] = string(choice)
		}
		fmt.Fprintf(&hint, " (choices: %s)", strings.Join(names, ", "))
	}
	return fmt.Errorf("unknown %s %q%s", kind, clip(name), hint.String())
}

func clip(name string) string { return fmt.Sprintf("%.*s", maxNameRunes, name) }
