package jsontext

import (
	"encoding/json"
	"testing"
)

func FuzzMembersAgreeWithTheDecoder(f *testing.F) {
	for _, seed := range []string{`{}`, `{ "a" : [1, {"b": "]\"\\"}] ,"c":null, "d": "x, y: }"}`, `{"a":{},"e":-1e3}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want map[string]json.RawMessage
		if json.Unmarshal([]byte(text), &want) != nil || text[0] != '{' {
			return
		}
		got := map[string]bool{}
		for _, value := range Members(text) {
			got[value] = true
		}
		for key, value := range want {
			if !got[string(value)] {
				t.Errorf("%s lacks %s of %q: %v", text, value, key, got)
			}
		}
	})
}
