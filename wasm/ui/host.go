package ui

import (
	"errors"
	"fmt"

	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
)

// Host is what the browser does for an App. It calls each done once, later, and
// then sends the app an [ActionTick].
type Host interface {
	Load(key string) (string, error)
	Store(key, value string) error
	Download(name, mediaType string, data []byte)
	Open(url string)
	Copy(text string, done func(error))
	// Fetch stops reading a body once it is longer than maxBytes.
	Fetch(url string, maxBytes int, done func(Response, error))
	Read(files []File, done func([][]byte, error))
}

// Response is what a server answered.
type Response struct {
	Status int
	Body   []byte
}

// MaxFiles is the most files that [Page.Read] takes at once.
const MaxFiles = 5000

// Load returns what [Page.Store] kept, or "" if it kept nothing. An app in
// another page never touches storage, and so finds nothing.
func (p *Page) Load(key string) (string, error) {
	if p.app.isGuest() {
		return "", nil
	}
	value, err := p.app.host.Load(key)
	if err != nil {
		return "", fmt.Errorf("the browser's storage is blocked: %w", err)
	}
	return value, nil
}

// Store keeps value across visits; an empty one removes the key. Browsers allow
// about five million characters in all.
func (p *Page) Store(key, value string) error {
	if p.app.isGuest() {
		return errors.New("an embedded calculator keeps nothing in the browser's storage")
	}
	if err := p.app.host.Store(key, value); err != nil {
		return fmt.Errorf("the browser's storage is full or blocked: %w", err)
	}
	return nil
}

// isGuest reports whether the app shows what another page has asked for, which
// nothing that this reader has stored may change.
func (a *App) isGuest() bool { return a.options.Embedded || a.options.Framed || a.state.view().Bare }

// Download offers data to the reader as a file.
func (p *Page) Download(name, mediaType string, data []byte) {
	p.app.host.Download(name, mediaType, data)
}

// Fetch gets a URL, without credentials. Call it only when the reader asks.
func (p *Page) Fetch(url string, maxBytes int, done func(Response, error)) {
	p.app.host.Fetch(url, maxBytes, await(p.app, done))
}

// Read gets the content of files from the latest event that had any. If they
// hold more than maxBytes together, it fails at once and reads nothing.
func (p *Page) Read(files []File, maxBytes int64, done func([][]byte, error)) {
	var size int64
	for _, file := range files {
		size += file.Size
	}
	switch {
	case len(files) > MaxFiles:
		done(nil, fmt.Errorf("that is more than the limit of %s files", format.Int(MaxFiles)))
	case size > maxBytes:
		done(nil, fmt.Errorf("%s is more than the limit of %s", format.Bytes(float64(size)), format.Bytes(float64(maxBytes))))
	default:
		p.app.host.Read(files, await(p.app, done))
	}
}

// await counts a call to the host as outstanding until its callback has run.
func await[T any](a *App, done func(T, error)) func(T, error) {
	a.outstanding++
	return func(value T, err error) {
		a.outstanding--
		a.stale = true
		a.protect(func() { done(value, err) })
	}
}

// copyText puts text on the clipboard, or shows it where the browser refuses.
func (a *App) copyText(text, confirmation string) {
	done := await(a, func(_ struct{}, err error) {
		if err != nil {
			a.dialog = copyDialog(text)
			return
		}
		a.toast = toast{confirmation, a.toast.serial + 1}
	})
	a.host.Copy(text, func(err error) { done(struct{}{}, err) })
}
