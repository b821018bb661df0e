package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
)

// contentTypes overrides the system's table, which on some machines gives types
// that make a browser refuse a module. These are also the files worth compressing.
var contentTypes = map[string]string{
	".css":         "text/css; charset=utf-8",
	".csv":         "text/csv; charset=utf-8",
	".html":        "text/html; charset=utf-8",
	".js":          "text/javascript; charset=utf-8",
	".json":        "application/json",
	".mjs":         "text/javascript; charset=utf-8",
	".svg":         "image/svg+xml",
	".ts":          "text/plain; charset=utf-8",
	".txt":         "text/plain; charset=utf-8",
	".wasm":        "application/wasm",
	".webmanifest": "application/manifest+json",
}

// A site serves the files of one folder.
type site struct {
	files      fs.FS
	compressed compressedFiles
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
		return
	}
	name := path.Clean("/" + r.URL.Path)
	if strings.HasSuffix(r.URL.Path, "/") {
		name = path.Join(name, "index.html")
	}
	if isLibrary(name) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
	}
	info, err := fs.Stat(s.files, name[1:])
	switch {
	case err != nil || strings.Contains(name, "/."):
		http.NotFound(w, r)
	case info.IsDir():
		// A page's relative links need the slash.
		folder := url.URL{Path: name + "/", RawQuery: r.URL.RawQuery}
		http.Redirect(w, r, folder.String(), http.StatusFound)
	case !info.Mode().IsRegular():
		http.NotFound(w, r)
	default:
		if err := s.serveFile(w, r, name[1:], info); err != nil {
			http.Error(w, "cannot read the file", http.StatusInternalServerError)
		}
	}
}

func (s *site) serveFile(w http.ResponseWriter, r *http.Request, name string, info fs.FileInfo) error {
	file, err := s.files.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	// Times and sizes cannot tell versions apart: an archive gives every file the same time.
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	digest := [sha256.Size]byte(hash.Sum(nil))
	header, tag, content := w.Header(), hex.EncodeToString(digest[:16]), file.(io.ReadSeeker) // an *os.File

	extension := strings.ToLower(path.Ext(name))
	contentType, compressible := contentTypes[extension]
	if coding := negotiate(r.Header.Get("Accept-Encoding")); coding != nil && compressible && info.Size() <= maxCompressedBytes {
		packed, err := s.compressed.get(s.files, name, digest, coding)
		if err != nil {
			return err
		}
		header.Set("Content-Encoding", coding.name)
		tag, content = tag+"-"+coding.name, bytes.NewReader(packed)
	}
	header.Set("Content-Type", cmp.Or(contentType, mime.TypeByExtension(extension), "application/octet-stream"))
	header.Set("ETag", `"`+tag+`"`)
	header.Set("Cache-Control", "no-cache") // a rebuild shows at once, and an unchanged file costs a 304
	header.Set("Vary", "Accept-Encoding")
	header.Set("X-Content-Type-Options", "nosniff")
	http.ServeContent(w, r, name, time.Time{}, content)
	return nil
}

// isLibrary reports whether a page on another origin needs the file for its
// elements. Such pages may read nothing else, since the folder may hold anything.
func isLibrary(name string) bool {
	isModule, _ := path.Match("ridgepoint-*.wasm", path.Base(name)) // The pattern is valid.
	return isModule || path.Base(name) == "ridgepoint.js"
}
