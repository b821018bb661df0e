package embeddata

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gocarina/gocsv"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

type (
	Key struct {
		ID string `csv:"id"`
	}
	level  string
	sample struct {
		Key
		Level  level   `csv:"level"`
		Count  int     `csv:"count"`
		Share  float64 `csv:"share,omitempty"`
		Rented bool    `csv:"rented"`
	}
)

func TestDecodeReadsWhatTheFitWrites(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("a é,\"\n#")))
	row := rapid.Custom(func(t *rapid.T) sample {
		return sample{Key{text.Draw(t, "id")}, level(text.Draw(t, "level")), rapid.Int().Draw(t, "count"), rapid.Float64().Draw(t, "share"), rapid.Bool().Draw(t, "rented")}
	})
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(row, 1, 5).Draw(t, "rows")
		table, err := gocsv.MarshalBytes(want)
		if err != nil {
			t.Fatal(err)
		}
		var got []sample
		if err := decode(table, reflect.ValueOf(&got).Elem()); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got)\n%s", diff)
		}
	})
}

func TestDecodeNamesABadCell(t *testing.T) {
	for table, want := range map[string]string{
		"id,note,count\na,,\nb,,1.5\n": "line 3, count",
		"id,rented\na,maybe\n":         "line 2, rented",
		"id,share\na\n":                "wrong number of fields",
	} {
		err := decode([]byte(table), reflect.ValueOf(new([]sample)).Elem())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", table, err, want)
		}
	}
}
