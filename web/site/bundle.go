package site

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

// The kinds of bundle. The library keeps its white space, and with it the comments that its users' bundlers read.
var (
	library = esbuild.BuildOptions{Format: esbuild.FormatESModule, MinifyIdentifiers: true, MinifySyntax: true}
	script  = esbuild.BuildOptions{Format: esbuild.FormatIIFE, MinifyWhitespace: true, MinifyIdentifiers: true, MinifySyntax: true}
)

// builtModules returns the source of the modules that web/js/build.d.ts declares.
func (s *Site) builtModules() (map[string]string, error) {
	glue, err := os.ReadFile(filepath.Join(s.goRoot, "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return nil, err
	}
	const notice = "/*! Holds wasm_exec.js, Copyright 2018 The Go Authors, under the BSD-style licence at go.dev/LICENSE. */\n"
	return map[string]string{
		// The glue reads fs as a bare name, after setting it on the global object.
		"build:go": notice + "export function createGo(globalThis) {\nlet fs;\n" + string(glue) +
			"\nfs = globalThis.fs;\nreturn new globalThis.Go();\n}",
		// Bundlers know this very form, and bring the file along.
		"build:address": fmt.Sprintf("export const wasmURL = () => new URL(%q, import.meta.url);", "./"+s.wasmFile),
		"build:assets":  exports(map[string]any{"wasmFile": s.wasmFile, "styles": string(s.styles)}),
	}, nil
}

// exports writes a module of constants.
func exports(values map[string]any) string {
	var module strings.Builder
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value, _ := json.Marshal(values[name]) // They are strings.
		fmt.Fprintf(&module, "export const %s = %s;\n", name, value)
	}
	return module.String()
}

func (s *Site) bundle(entry string, options esbuild.BuildOptions, modules map[string]string) ([]byte, error) {
	options.EntryPoints = []string{"./js/" + entry}
	options.Plugins = []esbuild.Plugin{{Name: "build", Setup: func(build esbuild.PluginBuild) {
		build.OnResolve(esbuild.OnResolveOptions{Filter: "^build:"}, func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
			return esbuild.OnResolveResult{Path: args.Path, Namespace: "built"}, nil
		})
		build.OnLoad(esbuild.OnLoadOptions{Filter: ".", Namespace: "built"}, func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			return esbuild.OnLoadResult{Contents: new(modules[args.Path])}, nil
		})
	}}}
	return s.runBundler(options)
}

// sharedStyles come first and in this order, so that a view's own sheet can refine them.
var sharedStyles = []string{"base.css", "layout.css", "panels.css", "table.css", "inputs.css", "chart.css"}

func (s *Site) bundleStyles() ([]byte, error) {
	entries, err := os.ReadDir(filepath.Join(s.root, "web", "css"))
	if err != nil {
		return nil, err
	}
	names := slices.Clone(sharedStyles)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".css" && !slices.Contains(names, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	imports := `@import "./css/` + strings.Join(names, `"; @import "./css/`) + `";`
	return s.runBundler(esbuild.BuildOptions{
		Stdin:            &esbuild.StdinOptions{Contents: imports, Loader: esbuild.LoaderCSS, ResolveDir: filepath.Join(s.root, "web")},
		MinifyWhitespace: true,
	})
}

func (s *Site) runBundler(options esbuild.BuildOptions) ([]byte, error) {
	options.Bundle, options.AbsWorkingDir = true, filepath.Join(s.root, "web")
	result := esbuild.Build(options)
	if problems := slices.Concat(result.Errors, result.Warnings); len(problems) > 0 {
		return nil, errors.New(strings.Join(esbuild.FormatMessages(problems, esbuild.FormatMessagesOptions{}), ""))
	}
	return result.OutputFiles[0].Contents, nil
}
