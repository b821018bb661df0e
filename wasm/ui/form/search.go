package form

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ridgepoint/ridgepoint/core/model"
)

// searchPresets lists the presets that a query matches, in their usual order,
// and says which of them fits it best. With no match, best is -1.
func searchPresets(query string) (matches []model.PresetInfo, best int) {
	words, least := searchWords(query), 0
	numbered := strings.ContainsAny(query, "0123456789")
	best = -1
	for _, info := range model.Presets() {
		distance, ok := searchDistance(words, info, numbered)
		if !ok {
			continue
		}
		if best < 0 || distance < least {
			best, least = len(matches), distance
		}
		matches = append(matches, info)
	}
	named, err := model.Preset(query)
	if err != nil {
		return matches, best
	}
	if i := slices.IndexFunc(matches, func(info model.PresetInfo) bool { return info.HuggingFaceID == named.Repository }); i >= 0 {
		return matches, i
	}
	// Another checkpoint of a preset's shape, or one with a precision suffix.
	return []model.PresetInfo{{ID: strings.TrimSpace(query), Name: named.Name, Family: "By its id"}}, 0
}

// searchDistance is 0 where the words are the preset's whole name. A word that is
// only begun costs more than any number of words left out, and those count only
// once the query names a version or a size: till then the newest is best.
func searchDistance(words []string, info model.PresetInfo, numbered bool) (distance int, ok bool) {
	const begun = 100
	name := searchWords(info.Name)
	all := slices.Concat(name, searchWords(info.ID+" "+info.Family+" "+info.HuggingFaceID))
	for _, word := range words {
		switch i := slices.Index(name, word); {
		case i >= 0:
			name = slices.Delete(name, i, i+1)
		case slices.Contains(all, word):
			distance++
		case slices.ContainsFunc(all, func(own string) bool { return strings.HasPrefix(own, word) }):
			distance += begun
		case len(word) > 2 && strings.Contains(strings.Join(all, ""), word): // as in "gptoss" or "seek"
			distance += 2 * begun
		default:
			return 0, false
		}
	}
	if numbered {
		distance += len(name)
	}
	return distance, true
}

// searchWords splits text into runs of letters and numbers such as 3.1, so that
// "llama3.3" and "Llama-3.3" read alike.
func searchWords(text string) (words []string) {
	isNumeric := func(c rune) bool { return c == '.' || unicode.IsDigit(c) }
	for field := range strings.FieldsFuncSeq(strings.ToLower(text), func(c rune) bool { return !isNumeric(c) && !unicode.IsLetter(c) }) {
		for field != "" {
			numeric := isNumeric(rune(field[0]))
			end := strings.IndexFunc(field, func(c rune) bool { return isNumeric(c) != numeric })
			if end <= 0 {
				end = len(field)
			}
			words, field = append(words, field[:end]), field[end:]
		}
	}
	return words
}
