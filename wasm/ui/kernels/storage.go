package kernels

import (
	"errors"

	"github.com/ridgepoint/ridgepoint/bench"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
)

const storageKey = "kernel-import"

// Start implements [ui.Starter].
func (im *importer) Start(p *ui.Page) {
	// Blocked storage has kept nothing, and saving says so.
	if im.stored, _ = p.Load(storageKey); im.stored != "" {
		im.begin(p, nil, change{basis: im.stored, restores: true})
	}
}

// decode reads a saved import. If that fails, it ends the work and says why.
func (im *importer) decode(text string, progress bench.Progress) ([]bench.File, error) {
	stored, err := bench.DecodeStored(text, progress)
	switch {
	case err == nil:
		im.gpu = stored.GPU
	case !errors.Is(err, errStopped):
		im.stage, im.failure = "", ui.Sentence("your saved kernel import could not be read: "+err.Error())
	}
	return stored.Files, err
}

// savedElsewhere gives an import that another tab has saved since this one last looked.
func (im *importer) savedElsewhere(p *ui.Page) (text string) {
	if text, _ = p.Load(storageKey); text == im.stored {
		return ""
	}
	return text
}

// store replaces the saved import, unless it is another tab's.
func (im *importer) store(p *ui.Page, text string) error {
	if im.savedElsewhere(p) != "" {
		return errors.New("another tab has just saved its own")
	}
	err := p.Store(storageKey, text)
	if err == nil {
		im.stored = text
	}
	return err
}

// save keeps what applies. If it cannot, no earlier import may come back in its place.
func (im *importer) save(p *ui.Page, progress bench.Progress) error {
	text, err := bench.Stored{GPU: im.gpu, Files: im.applied.files}.Encode(progress)
	if err == nil {
		err = im.store(p, text)
	}
	if im.unsaved = ""; err != nil {
		im.unsaved = err.Error()
		_ = im.store(p, "") // Blocked storage has kept nothing.
	}
	if errors.Is(err, errStopped) {
		return err
	}
	return nil
}
