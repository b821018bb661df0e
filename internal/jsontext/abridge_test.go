package jsontext

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAbridge(t *testing.T) {
	summaries := map[string]Summary{"big": nil, "size": func(value []byte) string { return strconv.Itoa(len(value)) }}
	for text, want := range map[string]string{
		`{"big": [[1], {"a": "]\"}"}], "size":[1,2], "big": 7}`: `{"big": null, "size":5, "big": 7}`,
		`{"a": "\"big\": [1]", "b": ["big", [1]], "c\\": []}`:   `{"a": "\"big\": [1]", "b": ["big", [1]], "c\\": []}`,
		"\ufeff{\n \"big\" : [\r\n  {}\r\n ],\n \"a\": 1\n}":    "{\n \"big\" : null\n\n,\n \"a\": 1\n}",
		"{\"big\": [\"cut\n{\"big\": {}, \"a\": 1}\n":           "{\"big\": \n{\"big\": null, \"a\": 1}\n",
	} {
		got, err := Abridge(iotest.OneByteReader(strings.NewReader(text)), summaries)
		if err != nil || string(got) != want {
			t.Errorf("%s gives %q, %v", text, got, err)
		}
	}
}

func TestValueReadsWhatIsAbsentAsZero(t *testing.T) {
	var v Value
	if err := json.Unmarshal([]byte(`{"a": [{"b": "2.5"}, null], "c": {"d": true, "e": null}}`), &v); err != nil {
		t.Fatal(err)
	}
	if v.At("a.1", "a.2.b", "c.d.x", "a.0.b").Number() != 2.5 || v.At("c.e").Exists() || v.At("c").Number() != 0 ||
		len(v.At("a").Elements()) != 2 || len(v.At("c").Texts()) != 1 || v.At("c.d").Text() != "true" {
		t.Errorf("%+v", v)
	}
}
