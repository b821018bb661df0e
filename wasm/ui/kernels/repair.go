package kernels

import (
	"archive/zip"
	"bytes"
	"path"
	"slices"

	"github.com/ridgepoint/ridgepoint/bench"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// repair downloads the named file with its MFU recomputed, or else all that
// need it in an archive, since their folders carry meaning.
func (im *importer) repair(p *ui.Page, name string) {
	if im.latest == nil {
		return
	}
	files := slices.DeleteFunc(slices.Clone(im.latest.files), func(f bench.File) bool { return name != "" && f.Name != name })
	repaired, err := im.latest.Repair(files)
	switch {
	case err != nil:
		p.Notify(widget.Failure, ui.Sentence(err.Error()))
	case len(repaired) == 1:
		mediaType := "text/csv"
		if path.Ext(repaired[0].Name) == ".gz" {
			mediaType = "application/gzip"
		}
		p.Download(path.Base(repaired[0].Name), mediaType, repaired[0].Data)
	default:
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		for _, file := range repaired {
			if entry, err := archive.Create(file.Name); err == nil {
				_, _ = entry.Write(file.Data) // A bytes.Buffer accepts every write.
			}
		}
		_ = archive.Close()
		p.Download("repaired.zip", "application/zip", data.Bytes())
	}
}
