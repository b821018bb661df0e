package gpu

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// An entry is a row of gpus.csv.
type entry struct {
	GPU
	// Any of ShortNames names the chip, and Qualifiers may go with it. Both hold
	// words between spaces.
	ShortNames string `csv:"short_names"`
	Qualifiers string `csv:"qualifiers"`
}

var catalogue = sync.OnceValue(func() []entry { return embeddata.Rows[entry]("gpus.csv") })

// All lists the built-in GPUs, the measured ones first.
func All() []GPU {
	gpus := make([]GPU, len(catalogue()))
	for i := range gpus {
		gpus[i] = catalogue()[i].GPU
	}
	return gpus
}

// IDs lists the identifiers of All.
func IDs() []string {
	ids := make([]string, len(catalogue()))
	for i := range ids {
		ids[i] = catalogue()[i].ID
	}
	return ids
}

// Lookup finds a built-in GPU by its identifier or by a common name, such as
// "h100", "A100 80GB" or what nvidia-smi prints. Letter case and punctuation do
// not matter. A name that suits several GPUs gives the first, which is the usual one.
func Lookup(name string) (GPU, error) {
	entries := catalogue()
	for i := range entries {
		if strings.EqualFold(entries[i].ID, strings.TrimSpace(name)) {
			return entries[i].GPU, nil
		}
	}
	if letters := strings.Map(letterOrDigit, name); len(letters) <= maxNameLength {
		for i := range entries {
			if entries[i].isNamed(letters) {
				return entries[i].GPU, nil
			}
		}
	}
	return GPU{}, suggest.Unknown("GPU", name, IDs())
}

const (
	maxNameLength = 80
	// brandWords go with any GPU's name.
	brandWords = "geforce instinct tesla gpu edition generation"
)

func letterOrDigit(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return unicode.ToLower(r)
	}
	return -1
}

// isNamed reports whether letters spell a short name among words that are true of the GPU.
func (e *entry) isNamed(letters string) bool {
	for short := range strings.FieldsSeq(e.ShortNames) {
		before, after, found := strings.Cut(letters, short)
		if !found {
			continue
		}
		words := strings.Fields(strings.Join([]string{
			strings.ReplaceAll(e.ID, "-", " "), e.Qualifiers, string(e.Vendor), strings.Map(letterOrDigit, e.Architecture), brandWords,
		}, " "))
		if spells(before, words) && spells(after, words) {
			return true
		}
	}
	return false
}

// spells reports whether letters are some of the words in a row.
func spells(letters string, words []string) bool {
	return letters == "" || slices.ContainsFunc(words, func(word string) bool {
		rest, ok := strings.CutPrefix(letters, word)
		return ok && spells(rest, slices.DeleteFunc(slices.Clone(words), func(used string) bool { return used == word }))
	})
}
