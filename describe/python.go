package describe

import (
	"encoding/json"
	"strings"
)

// pythonSettings reads the members of a dict, or the arguments of a dataclass, as
// Python prints them: text starts inside the opening bracket. Strings come out bare,
// nested settings as JSON, and None not at all. A line that is cut short gives what it has.
func pythonSettings(text string) map[string]string { return settingsAt(text, 0) }

func settingsAt(text string, depth int) map[string]string {
	settings := map[string]string{}
	for _, member := range splitMembers(text) {
		at := strings.IndexAny(member, "=:")
		if at < 0 {
			continue
		}
		key, value := strings.Trim(member[:at], `'" `), strings.TrimSpace(member[at+1:])
		if value = pythonValue(value, depth); value != "" {
			settings[key] = value
		}
	}
	return settings
}

// splitMembers cuts at each comma outside brackets and strings, up to the closing bracket.
func splitMembers(text string) (members []string) {
	depth, start, quote := 0, 0, byte(0)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case strings.IndexByte("([{<", c) >= 0:
			depth++
		case strings.IndexByte(")]}>", c) >= 0:
			if depth--; depth < 0 {
				return append(members, text[start:i])
			}
		case c == ',' && depth == 0:
			members, start = append(members, text[start:i]), i+1
		}
	}
	if quote == 0 && depth == 0 {
		members = append(members, text[start:])
	}
	return members
}

func pythonValue(text string, depth int) string {
	const deepest = 3
	open := strings.IndexAny(text, `({['"`)
	switch {
	case text == "None" || text == "..." || depth > deepest:
		return ""
	case text == "True" || text == "False":
		return strings.ToLower(text)
	case open < 0 || text[open] == '[':
		return text
	case text[open] == '\'' || text[open] == '"': // a string, or an enum's value
		return strings.TrimRight(text[open+1:], `'">`)
	}
	object := map[string]json.RawMessage{}
	for key, value := range settingsAt(text[open+1:], depth+1) {
		if object[key] = json.RawMessage(value); !json.Valid(object[key]) {
			object[key], _ = json.Marshal(value) // A string always encodes.
		}
	}
	nested, _ := json.Marshal(object) // Each member is valid.
	return string(nested)
}
