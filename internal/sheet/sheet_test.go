package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

var known = []string{"model", "input_tokens", "rate"}

// summary gives a table a line a row, with any error in place of the cells.
func summary(t *testing.T, file string) []string {
	t.Helper()
	table, err := Columns{known, []string{"input_tokens"}}.Read([]byte(file))
	if err != nil {
		return []string{err.Error()}
	}
	lines := []string{strings.Join(table.Header, " ")}
	for _, row := range table.Rows {
		if row.Err != nil {
			row.Cells = []string{fmt.Sprintf("line %d: %v", row.Line, row.Err)}
		}
		lines = append(lines, strings.Join(row.Cells, " "))
	}
	return lines
}

func TestSavedFormsReadAlike(t *testing.T) {
	const clean = "model,input_tokens,rate\na,1024,0.5\nb,8,2\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"model input_tokens rate", "a 1024 0.5", "b 8 2"}
	for name, file := range map[string]string{
		"clean":             clean,
		"BOM and CRLF":      "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16 with tabs":  utf16,
		"German":            "sep=;\nmodel;input_tokens;rate\na;1.024;0,5\nb;8;2\n",
		"French":            "model;input_tokens;rate\na;1\u202f024;0,5\nb;8;2\n",
		"grouped":           "model,input_tokens,rate\na,\"1,024\",0.5\nb,8,2\n",
		"typed":             " Model , Input Tokens, RATE\n a , 1024, \"0.5\"\nb,8,2",
		"title and gaps":    "Load test, \"rate\" sweep\nModel,,\n,,\n" + strings.ReplaceAll(clean, "\nb", "\n\n,,\n# again\nb"),
		"index and padding": ",model,input_tokens,rate,,\n0,a,1024,0.5,,\n1,b,8,2\n",
		"joined":            "model,input_tokens,rate\na,1024,0.5\nmodel,input_tokens,rate\nb,8,2\n",
	} {
		if diff := cmp.Diff(want, summary(t, file)); diff != "" {
			t.Errorf("%s: (-want +got)\n%s", name, diff)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for file, want := range map[string]string{
		"\n":                            "empty",
		"PK\x03\x04":                    "save it as CSV",
		"a,b\n1,2\n":                    "no header row: expected columns such as model",
		"rate,Rate\n":                   `"rate" appears twice`,
		"model,rate\na,0,5\n":           `line 2: "5" is in column 3`,
		"model,rate\n\na\n":             "line 3: the row has 1 cells",
		"model,rate\na,\"1,024\"\n":     "line 2: rate: 1,024 could be 1024 or 1.024",
		"model;rate\na;1.024\n":         "line 2: rate: 1.024 could be 1.024 or 1024",
		"model,rate\na\"b,1\nc,1.024\n": "line 2: bare \" in non-quoted-field\nc 1.024",
	} {
		if got := strings.Join(summary(t, file), "\n"); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}

func TestANumberWithTwoReadings(t *testing.T) {
	for file, want := range map[string]string{
		"rate\n1.500\n":                          "1.500",
		"rate;model\n1,500;a\n0,25;b\n":          "1.500",
		"rate;input_tokens\n1,500;0,5\n":         "1.500 0.5",
		"rate;model\n1.500;a\n2.000,5;b\n":       "1500 a",
		"input_tokens,model\n\"8,000\",a\n":      "8000 a",
		"rate,input_tokens\n1.500,\"0,5\"\n":     "line 2: rate: 1.500 could be 1.500 or 1500",
		"rate;input_tokens\n1.500;0,5\n":         "line 2: rate: 1.500 could be 1.500 or 1500",
		"rate;model\n1.500;a\n0,5;b\n":           "line 2: rate: 1.500 could be 1.500 or 1500",
		"rate,input_tokens\n\"1,500\",0.5\n":     "line 2: rate: 1,500 could be 1500 or 1.500",
		"input_tokens;rate\n1.500;0,5\n8;0.25\n": "line 2: input_tokens: 1.500 could be",
	} {
		if got := summary(t, file)[1]; !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}

func TestRowsArriveBeforeTheFileEnds(t *testing.T) {
	const rows = 50_000
	broken := errors.New("the disk is gone")
	file := io.MultiReader(strings.NewReader("model,rate\n"+strings.Repeat("a,1.250\n", rows)), iotest.ErrReader(broken))
	reader, err := Columns{Known: known}.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	line := 1
	for row := range reader.Rows() {
		if line++; row.Line != line || row.Cells[1] != "1.250" || line == 2 && reader.Err() != nil {
			t.Fatalf("line %d is %v, with the file's error %v", line, row, reader.Err())
		}
	}
	if line != rows+1 || !errors.Is(reader.Err(), broken) {
		t.Errorf("read to line %d: %v", line, reader.Err())
	}
}

func TestTextIsNotRewritten(t *testing.T) {
	got := summary(t, "model;rate;note\n0.10.2;1,5E-3;1,024\n")
	if want := "0.10.2 1.5E-3 1,024"; got[1] != want {
		t.Errorf("got %q, want %q", got[1], want)
	}
}

func TestWriteGuardsFormulasAndReadsBack(t *testing.T) {
	var file bytes.Buffer
	out := NewWriter(&file)
	err := errors.Join(out.Write([]string{"model", "rate"}), out.Write([]string{"=1+1", "-2.5"}))
	if out.Flush(); err != nil || file.String() != "model,rate\n'=1+1,-2.5\n" {
		t.Fatalf("wrote %q: %v", file.String(), err)
	}
	if got := summary(t, file.String()); got[1] != "=1+1 -2.5" {
		t.Errorf("read back %q", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("title\n,model;rate\n\"a\";1.024,5e1\n#\n"))
	f.Add([]byte("model,,rate,\n1,,2\n\"\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		table, err := Read(data, known...)
		if err != nil {
			return
		}
		for _, row := range table.Rows {
			if row.Err == nil && len(row.Cells) != len(table.Header) {
				t.Errorf("line %d has %d cells under %d columns", row.Line, len(row.Cells), len(table.Header))
			}
		}
	})
}
