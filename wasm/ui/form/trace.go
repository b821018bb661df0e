package form

import (
	"fmt"
	"path"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/trace"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const actionTraceDrop = "trace-drop"

// drop gives files to the trace or to the model by what they hold, since a drop
// anywhere on the page comes to one zone.
func (f *Form) drop(p *ui.Page, files []ui.File) {
	name := path.Base(files[0].Path)
	if len(files) > 1 || name == model.ConfigFile {
		f.editor.read(p, files)
		return
	}
	isTable := slices.Contains([]string{".csv", ".tsv", ".jsonl", ".ndjson", ".gz"}, strings.ToLower(path.Ext(name)))
	if isTable || files[0].Size > model.MaxConfigBytes {
		p.ReadTrace(files[0])
		return
	}
	p.Read(files, model.MaxConfigBytes, func(contents [][]byte, err error) {
		if err == nil && trace.Recognise(name, contents[0]) {
			p.OpenTrace(name, contents[0])
		} else {
			f.editor.read(p, files)
		}
	})
}

// traceInputs stand in the Load section: the log that is being replayed, or the way to give one.
func (b *builder) traceInputs() g.Node {
	if _, limited := b.p.Controls(); limited { // A log would replace fields that are locked.
		return nil
	}
	held := b.p.Trace()
	zone := widget.Disclosure("Request log", "replay your own traffic", false, widget.Box("fields",
		widget.DropZone(actionTraceDrop, "Drop a CSV or JSON Lines of times and lengths: Azure, Mooncake, BurstGPT, AIPerf, GuideLLM or your own. It stays in this browser.",
			".csv,.tsv,.json,.jsonl,.gz", false)))
	if held == nil {
		return zone
	}
	if b.resolved.Trace == nil {
		return g.Group{widget.Box("wide", widget.Button("Replay "+held.Name, ui.ReplayTrace(true))), zone}
	}
	input, output := held.Trace.MeanTokens()
	facts := fmt.Sprintf("%s over %s, with %s tokens in and %s out on average.",
		format.Plural(held.Summary.Requests, "request"), trace.Duration(held.Trace.SpanMs()), format.Int(input), format.Int(output))
	return g.Group{
		widget.Box("trace wide", h.Strong(g.Text(held.Name)), widget.Note(facts),
			widget.Note("The file stays in this browser. A link carries only its summary: the mean rate, the lengths and their tails."),
			widget.Button("Edit the summary instead", ui.ReplayTrace(false))),
		zone,
	}
}
