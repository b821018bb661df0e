package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/ridgepoint/ridgepoint/"

// layers is in order: a package imports only from its own layer and those after it.
var layers = []string{
	"cmd", "web", "wasm", "wasm/ui", "describe", "plan", "trace", "calibrate", "launch", "calc", "bench",
	"core/serving", "core/scheduler", "core/traffic", "core/roofline", "core/uncertainty", "core/engine", "core/mfu", "core/model", "core/gpu", "embed_data",
}

func within(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") })
}

// depth is the place of a package's most specific layer, or -1 for a helper.
func depth(pkg string) int {
	for i, layer := range slices.Backward(layers) {
		if within(pkg, layer) {
			return i
		}
	}
	return -1
}

// fault says why pkg may not import imported, or is empty.
func fault(pkg, imported string) string {
	own, isOwn := strings.CutPrefix(imported, module)
	inBrowser := depth(pkg) >= depth("wasm")
	switch {
	case isOwn && depth(own) >= 0 && depth(own) < depth(pkg):
		return "imports point down the layers only"
	case imported == "syscall/js" && pkg != "wasm":
		return "only wasm talks to the browser"
	case inBrowser && within(imported, "net/http", "regexp", "text/template", "html/template"):
		return "it would swell the WebAssembly module"
	case depth(pkg) != depth("cmd") && imported == "github.com/gocarina/gocsv":
		return "it would swell the WebAssembly module; embeddata.Rows and internal/sheet read CSV"
	case within(pkg, "core") && within(imported, "os", "flag"):
		return "the core knows no files or flags"
	}
	return ""
}

func TestImports(t *testing.T) {
	repository, checked := os.DirFS("../.."), 0
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && within(name, ".git", "node_modules", "dist") {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		checked++
		for _, spec := range file.Imports {
			if why := fault(path.Dir(name), strings.Trim(spec.Path.Value, `"`)); why != "" {
				t.Errorf("%s imports %s: %s", name, spec.Path.Value, why)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Errorf("checked %d files: %v", checked, err)
	}
}

func TestFaultsAreCaught(t *testing.T) {
	for _, edge := range [][2]string{
		{"core/gpu", module + "core/model"}, {"wasm/ui", module + "wasm"}, {"wasm/ui", "syscall/js"}, {"calc", "regexp"}, {"core/mfu", "os"},
	} {
		if fault(edge[0], edge[1]) == "" {
			t.Errorf("%s may import %s", edge[0], edge[1])
		}
	}
}
