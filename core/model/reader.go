package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// maxNamed bounds the keys that one note lists.
const maxNamed = 12

// A reader looks keys up in a flattened config and then in its family's
// defaults. It keeps the first error and returns harmless values after it, so
// that callers check once, at the end.
type reader struct {
	given, defaults object

	kept         object          // the config that would give the same model
	understood   map[string]bool // given keys that were read, or known not to matter here
	sizes        map[string]int  // every size in effect
	notes        []string
	unreadModule string // the first entry of quantization_config that was not understood
	err          error
}

func newReader(given, defaults object) *reader {
	return &reader{given: given, defaults: defaults, kept: object{}, understood: map[string]bool{}, sizes: map[string]int{}}
}

func (r *reader) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *reader) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// pass marks keys as understood, though they play no part in this model.
func (r *reader) pass(names ...string) {
	for _, name := range names {
		r.understood[name] = true
	}
}

// value returns a key's value. A null that is given overrides the default.
func (r *reader) value(name string) any {
	value, ok := r.given[name]
	if !ok {
		return r.defaults[name]
	}
	r.pass(name)
	if value != nil || r.defaults[name] != nil {
		r.kept[name] = value
	}
	return value
}

// count reads a whole number from 0 up, or returns otherwise if there is none.
func (r *reader) count(name string, otherwise int) int {
	value := r.value(name)
	if value == nil || value == "auto" {
		return otherwise
	}
	if list, ok := value.([]any); ok && len(list) > 0 {
		if len(shortestPeriod(list)) > 1 {
			r.failf("%s differs from layer to layer, which Ridgepoint cannot model", name)
		}
		value = list[0]
		r.kept[name] = value
	}
	n := r.whole(name, value, limitOf(name))
	if n > 0 {
		r.sizes[name] = n
	}
	return n
}

func (r *reader) whole(name string, value any, limit int) int {
	switch n, ok := asNumber(value); {
	case !ok || n != math.Trunc(n):
		r.failf("%s is %s, not a whole number", name, shown(value))
	case n < 0:
		r.failf("%s is %s, and cannot be negative", name, shown(value))
	case n > float64(limit):
		r.failf("%s is %s, over the limit of %d", name, shown(value), limit)
	default:
		return int(n)
	}
	return 0
}

// size reads a whole number from 1 up. If otherwise is 0, the key is required.
func (r *reader) size(name string, otherwise int) int {
	n := r.count(name, otherwise)
	switch {
	case n > 0:
		r.sizes[name] = n
		return n
	case r.given[name] == nil:
		r.failf("the config gives no %s", name)
	default:
		r.failf("%s must be at least 1", name)
	}
	return 1
}

// sizeOr reads a size that most models lack. Unlike [reader.size] it leaves
// otherwise out of the model's dimensions.
func (r *reader) sizeOr(name string, otherwise int) int {
	return cmp.Or(r.count(name, 0), otherwise)
}

// ratio reads a positive number, or returns otherwise if there is none.
func (r *reader) ratio(name string, otherwise, limit float64) float64 {
	value := r.value(name)
	if value == nil {
		return otherwise
	}
	if n, ok := asNumber(value); ok && n >= 0 && n <= limit {
		return n
	}
	r.failf("%s is %s, not a number from 0 to %g", name, shown(value), limit)
	return otherwise
}

func (r *reader) flag(name string, otherwise bool) bool {
	value := r.value(name)
	if value == nil {
		return otherwise
	}
	switch strings.ToLower(fmt.Sprint(value)) {
	case "true", "1":
		return true
	case "false", "0":
		return false
	}
	r.failf("%s is %s, not true or false", name, shown(value))
	return otherwise
}

func (r *reader) word(name string) string {
	value := r.value(name)
	text, ok := value.(string)
	if value != nil && !ok {
		r.failf("%s is %s, not a string", name, shown(value))
	}
	return strings.ToLower(strings.TrimSpace(text))
}

func (r *reader) list(name string) []any {
	value := r.value(name)
	list, ok := value.([]any)
	switch {
	case value == true: // A stored config may have this from [brief].
	case value != nil && !ok:
		r.failf("%s is %s, not a list", name, shown(value))
	case len(list) > maxLayers:
		r.failf("%s has %d items, over the limit of %d", name, len(list), maxLayers)
		return nil
	}
	return list
}

// indices reads a list of layer numbers as a set.
func (r *reader) indices(name string) map[int]bool {
	set := map[int]bool{}
	for _, item := range r.list(name) {
		set[r.whole(name, item, maxLayers)] = true
	}
	return set
}

// perLayer reads a list with an item for each layer, or a string with a letter
// for each. A short one repeats. It returns nil if there is none.
func (r *reader) perLayer(name string, layers int) []string {
	var pattern []string
	if letters, ok := r.value(name).(string); ok {
		pattern = strings.Split(letters[:min(len(letters), maxLayers)], "")
	} else if list := r.list(name); len(list) > 0 {
		if r.count("num_nextn_predict_layers", 0) > 0 { // the list may go on to the prediction layers
			list = list[:min(len(list), layers)]
		}
		list = shortestPeriod(list)
		if r.given[name] != nil {
			r.kept[name] = list
		}
		for _, item := range list {
			pattern = append(pattern, fmt.Sprint(item))
		}
	}
	if len(pattern) == 0 {
		return nil
	}
	if layers%len(pattern) != 0 {
		r.notef("%s does not match the %d layers, so its pattern is repeated or cut to fit.", name, layers)
	}
	return slices.Repeat(pattern, ceilDiv(layers, len(pattern)))[:layers]
}

// shortestPeriod returns the shortest prefix whose repeats make up list.
func shortestPeriod(list []any) []any {
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = fmt.Sprint(item)
	}
	for n := 1; n < len(list) && n <= maxLayers; n++ {
		if len(list)%n == 0 && slices.Equal(texts[n:], texts[:len(list)-n]) {
			return list[:n]
		}
	}
	return list
}

// noteDefaults names the dimensions that came from the family and not the config.
func (r *reader) noteDefaults(modelType string) {
	var taken []string
	for _, k := range keys {
		if _, given := r.given[k.name]; !given && k.label != "" && r.defaults[k.name] != nil && r.sizes[k.name] > 0 {
			taken = append(taken, fmt.Sprintf("%s %d", k.name, r.sizes[k.name]))
		}
	}
	if len(taken) > 0 {
		r.notef("Taken from the defaults of %s: %s.", modelType, strings.Join(taken, ", "))
	}
}

// noteUnread names the keys that might change the cost and were not understood.
func (r *reader) noteUnread() {
	var unread []string
	for _, name := range slices.Sorted(maps.Keys(r.given)) {
		if !r.understood[name] && !isOff(r.given[name]) && !isHarmless(name) && len(unread) <= maxNamed {
			r.kept[name] = brief(r.given[name])
			unread = append(unread, clip(name))
		}
	}
	if len(unread) > maxNamed {
		unread[maxNamed] = "and more"
	}
	if len(unread) > 0 {
		r.notef("Not understood, and left out of the estimate: %s.", strings.Join(unread, ", "))
	}
}

// brief stands in for a value that only has to be seen to be on.
func brief(value any) any {
	if _, ok := value.(float64); ok {
		return value
	}
	return true
}

// shown words a value for a message.
func shown(value any) string {
	text, _ := json.Marshal(value) // it came from JSON
	return clip(string(text))
}

func clip(text string) string { return fmt.Sprintf("%.60s", text) }
