package jsontext

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func TestUnmarshalReadsPythonAndWindows(t *testing.T) {
	const doc = "{\"rate\": Infinity,\r\n \"low\": -Infinity, \"gap\": NaN, \"text\": \"inf\", \"none\": null, \"note\": \"a \\\" NaN\"}"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(doc)
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{"plain": doc, "BOM": "\ufeff" + doc, "UTF-16": utf16} {
		var got struct {
			Rate, Low, Gap, Text, None Float
			Note                       string
		}
		if err := Unmarshal([]byte(file), &got); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		inf := Float(math.Inf(1))
		if got.Rate != inf || got.Low != -inf || !math.IsNaN(float64(got.Gap)) || got.Text != inf || got.None != 0 || got.Note != `a " NaN` {
			t.Errorf("%s: got %+v", name, got)
		}
		if !LooksLikeJSON([]byte(file)) {
			t.Errorf("%s does not look like JSON", name)
		}
	}
	for file, want := range map[string]bool{"[draft]\nmodel,gpu\n": false, "oops\n{}": true, "[ {}]": true} {
		if LooksLikeJSON([]byte(file)) != want {
			t.Errorf("LooksLikeJSON(%q) is not %t", file, want)
		}
	}
}

func TestTheExtensionComesFirst(t *testing.T) {
	for _, c := range []struct {
		name, file string
		want       bool
	}{
		{"runs.CSV", "{\"draft\"}\nmodel\n", false}, {"runs.jsonl", "oops\n", true},
		{"runs.txt", "{\"a\": 1}", true}, {"-", "{draft}\nmodel\n", false},
	} {
		if IsJSON(c.name, []byte(c.file)) != c.want {
			t.Errorf("IsJSON(%q, %q) is not %t", c.name, c.file, c.want)
		}
	}
}

func TestUnmarshalErrors(t *testing.T) {
	for file, want := range map[string]string{
		" \n":                 "empty",
		"{\n\"a\": 1,\n}":     "line 3",
		"{\n\"a\": \"fast\"}": `"fast" is not a number`,
	} {
		err := Unmarshal([]byte(file), new(map[string]Float))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestRecords(t *testing.T) {
	for name, test := range map[string]struct {
		file string
		want []string
	}{
		"empty":               {"\n", nil},
		"lines":               {"{\"a\":1}\r\n\r\n{\"a\":NaN}", []string{`1 {"a":1}`, `3 {"a":"NaN"}`}},
		"array":               {"[\n {\"a\":1},\n {\"a\":2}\n]\n", []string{`2 {"a":1}`, `3 {"a":2}`}},
		"indented":            {"{\n}\n{\n}", []string{"1 {\n}", "3 {\n}"}},
		"lines, then indents": {"{}\n{\n}\n{}", []string{"1 {}", "2 {\n}", "4 {}"}},
		"bad line":            {"{\"a\":\"\n{\"a\":NaN}", []string{"1 bad", `2 {"a":"NaN"}`}},
		"cut first line":      {"{\n{}", []string{"1 bad", "2 {}"}},
		"stray bracket":       {"{}\n}\n{}", []string{"1 {}", "2 bad", "3 {}"}},
		"broken array":        {"[{},\n{},]", []string{"fails"}},
		"broken indents":      {"{\n\"a\" 1\n}", []string{"fails"}},
	} {
		var got []string
		records, err := Records([]byte(test.file))
		if err != nil {
			got = append(got, "fails")
		}
		for _, r := range records {
			if r.Err != nil {
				r.JSON = []byte("bad")
			}
			got = append(got, fmt.Sprintf("%d %s", r.Line, r.JSON))
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: (-want +got)\n%s", name, diff)
		}
	}
}

func FuzzRecords(f *testing.F) {
	f.Add([]byte("{\"a\": [NaN, -Infinity]}\n\"\\\n[1]"))
	f.Add([]byte("[1, {}]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		records, err := Records(data)
		if json.Valid(data) && err != nil {
			t.Errorf("valid JSON refused: %v", err)
		}
		for _, r := range records {
			if (r.Err == nil) != json.Valid(r.JSON) {
				t.Errorf("line %d: %q with error %v", r.Line, r.JSON, r.Err)
			}
		}
	})
}
