package site

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"strings"
	"text/template"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/views"
)

// prerender returns the screen that a first visit opens on.
func prerender() string {
	app := ui.New(emptyStorage{}, ui.Options{}, views.All()...)
	defer app.Close()
	return app.HTML()
}

type emptyStorage struct{ ui.Host }

func (emptyStorage) Load(string) (string, error) { return "", nil }

// index names its files for the service worker. The version makes it change with those that have no hash.
func (s *Site) index(version string, files []string, styleFile, scriptFile string) ([]byte, error) {
	return s.page(g.Group{
		h.Meta(h.Name("version"), h.Content(version)),
		h.Meta(h.Name("files"), h.Content(strings.Join(files, " "))),
		h.Link(h.Rel("icon"), h.Href("icon.svg")),
		h.Link(h.Rel("manifest"), h.Href("manifest.json")),
		h.Script(h.Src(scriptFile)),
		h.Link(h.Rel("stylesheet"), h.Href(styleFile)),
	}, nil)
}

// SingleFile returns the full page as one file that needs no server. The first call takes some seconds.
func (s *Site) SingleFile() (page []byte, err error) {
	if s.single == nil {
		s.single, err = s.singleFile()
	}
	return s.single, err
}

func (s *Site) singleFile() ([]byte, error) {
	module, err := gzipped(withoutRepeats(s.Module()))
	if err != nil {
		return nil, err
	}
	return s.page(g.Group{
		h.Link(h.Rel("icon"), h.Href("data:image/svg+xml;base64,"+base64.StdEncoding.EncodeToString(s.Files["icon.svg"]))),
		h.StyleEl(g.Raw(string(s.styles))),
		h.Script(g.Raw(string(s.pageCode))),
	}, g.Group{
		h.Script(h.Type("application/octet-stream"), h.ID("module"), h.Data("bytes", strconv.Itoa(len(module))), g.Raw(sevenBit(module))),
	})
}

func (s *Site) page(head, tail g.Group) ([]byte, error) {
	source, err := s.source("index.html")
	if err != nil {
		return nil, err
	}
	shell, err := template.New("index.html").Parse(string(source))
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = shell.Execute(&page, map[string]string{"Head": head.String(), "Screen": s.screen, "Tail": tail.String()})
	return page.Bytes(), err
}
