package site

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const modulePath = "github.com/ridgepoint/ridgepoint"

// Files holds the content of files by their paths.
type Files map[string][]byte

// A Site is the built calculator.
type Site struct {
	// Files is the folder to put on a static host.
	Files Files
	// FirstLoad names the files that a first visit to the full page downloads.
	FirstLoad []string

	root             string // of the source tree
	goRoot           string
	wasmFile         string
	styles, pageCode []byte
	screen           string
	single           []byte // once it has been asked for
}

// Build compiles and bundles the source tree that the working directory is in.
func Build() (*Site, error) {
	root, err := goCommand("", nil, "list", "-m", "-f", "{{.Dir}}", modulePath)
	if err != nil {
		return nil, err
	}
	s := &Site{Files: Files{}, root: root, screen: prerender()}
	if s.goRoot, err = goCommand(root, nil, "env", "GOROOT"); err != nil {
		return nil, err
	}
	module, err := s.compile()
	if err != nil {
		return nil, err
	}
	return s, s.assemble(module)
}

// assemble makes every file of the site around a compiled module. A file that
// another refers to has a hash in its name, so two releases never mix.
func (s *Site) assemble(module []byte) (err error) {
	s.wasmFile = s.addHashed("ridgepoint", ".wasm", module)
	if s.styles, err = s.bundleStyles(); err != nil {
		return err
	}
	modules, err := s.builtModules()
	if err != nil {
		return err
	}
	if s.Files["ridgepoint.js"], err = s.bundle("ridgepoint.js", library, modules); err != nil {
		return err
	}
	if s.pageCode, err = s.bundle("page.js", script, modules); err != nil {
		return err
	}
	for _, name := range []string{"icon.svg", "manifest.json", "ridgepoint.d.ts"} {
		if s.Files[name], err = s.source(name); err != nil {
			return err
		}
	}
	// Without this, Node would read ridgepoint.js as CommonJS.
	s.Files["package.json"] = []byte(`{ "type": "module" }` + "\n")
	styleFile, scriptFile := s.addHashed("page", ".css", s.styles), s.addHashed("page", ".js", s.pageCode)
	assets := []string{s.wasmFile, styleFile, scriptFile, "icon.svg", "manifest.json"}
	s.FirstLoad = append([]string{"index.html", "service-worker.js"}, assets...)

	if s.Files["index.html"], err = s.index(s.Files.digest(), assets, styleFile, scriptFile); err != nil {
		return err
	}
	s.Files["service-worker.js"], err = s.bundle("service-worker.js", script, modules)
	return err
}

// WithModule returns the site that the same sources make around another module,
// as a later release would be.
func (s *Site) WithModule(module []byte) (*Site, error) {
	next := &Site{Files: Files{}, root: s.root, goRoot: s.goRoot, screen: s.screen}
	return next, next.assemble(module)
}

// Module is the compiled WebAssembly module.
func (s *Site) Module() []byte { return s.Files[s.wasmFile] }

func (s *Site) source(name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(s.root, "web", name))
}

func (s *Site) addHashed(base, extension string, content []byte) string {
	name := base + "-" + Files{"": content}.digest() + extension
	s.Files[name] = content
	return name
}

func (f Files) names() []string { return slices.Sorted(maps.Keys(f)) }

func (f Files) digest() string {
	hash := sha256.New()
	for _, name := range f.names() {
		hash.Write(f[name])
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}

// Replace makes dir hold the site and nothing else. It refuses a folder that
// holds something other than an earlier build.
func (s *Site) Replace(dir string) error {
	entries, _ := os.ReadDir(dir) // Write creates a missing one.
	if _, err := os.Stat(filepath.Join(dir, "ridgepoint.js")); err != nil && len(entries) > 0 {
		return fmt.Errorf("%s holds files that are not Ridgepoint's; build in another folder", dir)
	}
	// The folder itself stays, since a running server holds it open.
	for _, entry := range entries {
		if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return s.Files.Write(dir)
}

// Write puts the files in a folder.
func (f Files) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, content := range f {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// goBuild returns a package's executable, built for release.
func (s *Site) goBuild(pkg string, env []string, flags ...string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "ridgepoint-build")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	out := filepath.Join(dir, "out")
	args := slices.Concat([]string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", out}, flags, []string{pkg})
	if _, err := goCommand(s.root, env, args...); err != nil {
		return nil, err
	}
	return os.ReadFile(out)
}

func goCommand(dir string, env []string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.Command("go", args...)
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), env...), &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
