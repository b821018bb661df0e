package main

import (
	"bufio"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// writeAt writes a file with a time of its own, since a test outruns the clock.
func writeAt(path, content string, second int64) {
	check(os.MkdirAll(filepath.Dir(path), 0o750))
	check(os.WriteFile(path, []byte(content), 0o600))
	check(os.Chtimes(path, time.Time{}, time.Unix(second, 0)))
}

// newSite builds a folder beside a secret, with a link out to it.
func newSite(t *testing.T) (dir string, handler http.Handler) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "site")
	for _, name := range []string{"index.html", "app.js", "app.wasm", "logo.png", "docs/index.html", "bare/a.txt", ".env", "../secret.txt"} {
		writeAt(filepath.Join(dir, name), "content of "+name, 1)
	}
	check(os.Symlink("../secret.txt", filepath.Join(dir, "link.txt")))
	root := must(os.OpenRoot(dir))
	t.Cleanup(func() { root.Close() })
	return dir, &site{files: root.FS()}
}

func get(handler http.Handler, target string, header ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, target, nil)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

func decoded(response *httptest.ResponseRecorder) string {
	var body io.Reader = response.Body
	switch response.Header().Get("Content-Encoding") {
	case "br":
		body = brotli.NewReader(body)
	case "gzip":
		body = must(gzip.NewReader(body))
	}
	return string(must(io.ReadAll(body)))
}

func TestFilesAndEncodings(t *testing.T) {
	_, handler := newSite(t)
	for _, test := range []struct{ target, accept, file, contentType, encoding string }{
		{"/", "", "index.html", "text/html; charset=utf-8", ""},
		{"/docs/", "gzip", "docs/index.html", "text/html; charset=utf-8", "gzip"},
		{"/app.wasm", "gzip, deflate, br", "app.wasm", "application/wasm", "br"},
		{"/app.js?v=1", "br; q=0, GZIP;q=0.5", "app.js", "text/javascript; charset=utf-8", "gzip"},
		{"/logo.png", "br", "logo.png", "image/png", ""},
	} {
		response := get(handler, test.target, "Accept-Encoding", test.accept)
		header, body := response.Header(), decoded(response)
		if body != "content of "+test.file || header.Get("Content-Type") != test.contentType || header.Get("Content-Encoding") != test.encoding {
			t.Errorf("%+v: got %q with %v", test, body, header)
		}
	}
}

func TestNothingElseIsServed(t *testing.T) {
	_, handler := newSite(t)
	for _, target := range []string{"/bare/", "/missing", "/.env", "/../secret.txt", "/%2e%2e/secret.txt", "/link.txt", "/app.js/"} {
		if response := get(handler, target); response.Code != http.StatusNotFound {
			t.Errorf("%s: got %d %q", target, response.Code, response.Body)
		}
	}
	if location := get(handler, "//docs?a=1").Header().Get("Location"); location != "/docs/?a=1" {
		t.Errorf("a folder redirects to %q", location)
	}
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/", nil))
	if response.Code != http.StatusMethodNotAllowed {
		t.Errorf("POST: got %d", response.Code)
	}
}

func TestETagFollowsFileAndEncoding(t *testing.T) {
	dir, handler := newSite(t)
	tag := get(handler, "/app.js", "Accept-Encoding", "br").Header().Get("ETag")
	if code := get(handler, "/app.js", "Accept-Encoding", "br", "If-None-Match", tag).Code; code != http.StatusNotModified {
		t.Errorf("unchanged: got %d", code)
	}
	if code := get(handler, "/app.js", "If-None-Match", tag).Code; code != http.StatusOK {
		t.Errorf("another encoding: got %d", code)
	}
	// An archive gives a changed file the time of the last, and it may have its size too.
	for _, coding := range []string{"br", ""} {
		tag = get(handler, "/app.js", "Accept-Encoding", coding).Header().Get("ETag")
		want := fmt.Sprintf("%-17s", "changed "+coding)
		writeAt(filepath.Join(dir, "app.js"), want, 1)
		if body := decoded(get(handler, "/app.js", "Accept-Encoding", coding, "If-None-Match", tag)); body != want {
			t.Errorf("changed: got %q", body)
		}
	}
	if code := get(handler, "/app.js", "If-Modified-Since", time.Unix(9, 0).UTC().Format(http.TimeFormat)).Code; code != http.StatusOK {
		t.Errorf("asked by time: got %d", code)
	}
}

func TestSiblingIsServedUnlessStale(t *testing.T) {
	dir, handler := newSite(t)
	var sibling strings.Builder
	writer := gzip.NewWriter(&sibling)
	writer.Comment = "from the build"
	must(io.WriteString(writer, "content of app.js"))
	check(writer.Close())
	writeAt(filepath.Join(dir, "app.js.gz"), sibling.String(), 1)
	if body := get(handler, "/app.js", "Accept-Encoding", "gzip").Body.String(); body != sibling.String() {
		t.Errorf("fresh sibling: got %q", body)
	}
	writeAt(filepath.Join(dir, "app.js"), "edited", 1)
	if body := decoded(get(handler, "/app.js", "Accept-Encoding", "gzip")); body != "edited" {
		t.Errorf("stale sibling: got %q", body)
	}
}

func TestOtherOriginsMayReadTheLibraryAlone(t *testing.T) {
	_, handler := newSite(t)
	for target, want := range map[string]string{"/ridgepoint.js?1": "*", "/docs/ridgepoint-0123.wasm": "*", "/app.js": "", "/": ""} {
		if got := get(handler, target).Header().Get("Access-Control-Allow-Origin"); got != want {
			t.Errorf("%s allows %q", target, got)
		}
	}
}

func TestStartAndStop(t *testing.T) {
	dir, _ := newSite(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, out := io.Pipe()
	stopped := make(chan error, 1)
	go func() {
		stopped <- serve(ctx, "127.0.0.1:0", dir, out)
		out.Close()
	}()
	_, addr, _ := strings.Cut(must(bufio.NewReader(printed).ReadString('\n')), "http://")
	addr, _, _ = strings.Cut(addr, "/")

	response, err := http.Get("http://" + addr + "/")
	check(err)
	defer response.Body.Close()
	if body := string(must(io.ReadAll(response.Body))); body != "content of index.html" {
		t.Errorf("got %q", body)
	}
	if err := serve(ctx, addr, dir, io.Discard); err == nil || !strings.Contains(err.Error(), "choose another port") {
		t.Errorf("a taken port: got %v", err)
	}
	if err := serve(ctx, addr, filepath.Join(dir, "missing"), io.Discard); err == nil || !strings.Contains(err.Error(), "make dist") {
		t.Errorf("a missing folder: got %v", err)
	}
	stop()
	if err := <-stopped; err != nil {
		t.Errorf("shutdown: %v", err)
	}
}
