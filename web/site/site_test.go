package site

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestSizes(t *testing.T) {
	// The first load misses its goal of 2.0 MB. This keeps it from growing further.
	const firstLoadLimit, singleFileLimit = 2_200_000, 3_500_000
	s, err := Build()
	if err != nil {
		t.Fatal(err)
	}
	compressed, err := s.Compressed()
	if err != nil {
		t.Fatal(err)
	}
	single, err := s.SingleFile()
	if err != nil {
		t.Fatal(err)
	}
	firstLoad := 0
	for _, name := range s.FirstLoad {
		firstLoad += len(compressed[name+".br"])
	}
	t.Logf("first load: %d bytes with brotli; single file: %d bytes", firstLoad, len(single))
	if firstLoad > firstLoadLimit {
		t.Errorf("the first load is %d bytes over its limit", firstLoad-firstLoadLimit)
	}
	if len(single) > singleFileLimit {
		t.Errorf("the single file is %d bytes over its limit", len(single)-singleFileLimit)
	}
}

func TestReplaceLeavesOtherFoldersAlone(t *testing.T) {
	s, dir := Site{Files: Files{"ridgepoint.js": nil}}, t.TempDir()
	if err := (Files{"thesis.txt": nil}).Write(dir); err != nil {
		t.Fatal(err)
	}
	err := s.Replace(dir)
	if _, lost := os.Stat(filepath.Join(dir, "thesis.txt")); err == nil || lost != nil {
		t.Errorf("Replace gave %v, and the file %v", err, lost)
	}
}

func TestARunningServerSeesANewBuild(t *testing.T) {
	dir := t.TempDir()
	served, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer served.Close()
	for _, name := range []string{"old.wasm", "new.wasm"} {
		if err := (&Site{Files: Files{"ridgepoint.js": nil, name: nil}}).Replace(dir); err != nil {
			t.Fatal(err)
		}
	}
	if names, _ := fs.Glob(served.FS(), "*.wasm"); !slices.Equal(names, []string{"new.wasm"}) {
		t.Errorf("it sees %q", names)
	}
}
