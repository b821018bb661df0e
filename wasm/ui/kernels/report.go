package kernels

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/bench"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/form"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// maxListed bounds the findings and the files that the report lists.
const maxListed = 200

func (im *importer) inputs(p *ui.Page) g.Node {
	zone := func(prompt string) g.Node { return widget.DropZone(actionFiles, prompt, ".csv,.tsv,.gz", true) }
	if im.applied != nil {
		return widget.Group("Your benchmarks", zone("Drop more files of the "+im.applied.GPU.Name))
	}
	choices := slices.Insert(form.GPUChoices(), 0, widget.Choice{Label: "Choose…"})
	if custom := p.Get("gpu"); strings.HasPrefix(custom, "{") {
		choices = append(choices, widget.Choice{Value: custom, Label: "The custom GPU above"})
	}
	in := widget.Input{
		Name: actionGPU, Label: "GPU that was measured", Value: im.gpu, Wide: true, Action: widget.Do(actionGPU, ""),
		Help: "It has no default, since every peak depends on it. Of a folder with several GPUs' files, only this one's are read.",
	}
	if im.gpu == "" && len(im.offered) > 0 {
		in.Problem = widget.Notice(widget.Warning, "Choose it to import "+format.Plural(len(im.offered), "file")+".")
	}
	return widget.Group("Your benchmarks", in.Select(choices), zone("Drop CSV files or a folder"),
		widget.Note("CSV files of timed calls, with columns such as dtype, m, n, k and latency_us, or InferSim's bench_data folder. The files stay in this browser."))
}

// Banner implements [ui.Announcer].
func (im *importer) Banner(p *ui.Page) g.Node {
	manage := widget.Link(p.Link("view", viewName), h.Class("button quiet"), g.Text("Review or remove"))
	switch {
	case im.stage != "":
		return widget.Notice(widget.Warning, "Your kernel benchmarks are loading. The figures will change when they apply.", im.progress(p))
	case im.applied != nil:
		return widget.Notice(widget.Info, im.applies(), manage)
	case im.failure != "":
		return widget.Notice(widget.Warning, im.failure, manage)
	}
	return nil
}

func (im *importer) applies() string {
	return "Kernel times on the " + im.applied.GPU.Name + " follow " + format.Plural(im.applied.summary.Used, "row") + " that you imported."
}

func (im *importer) progress(p *ui.Page) g.Node {
	done, _ := p.Progress(importJob)
	return widget.Progress(im.stage, done)
}

// status says what the import is doing, above the results.
func (im *importer) status(p *ui.Page, shown gpu.GPU) g.Node {
	var nodes g.Group
	remove, cancel := widget.QuietButton("Remove import", widget.Do(actionRemove, "")), widget.QuietButton("Cancel", widget.Do(actionCancel, ""))
	dismiss := widget.QuietButton("Dismiss", widget.Do(actionCancel, ""))
	switch {
	case im.stage != "":
		nodes = g.Group{widget.Notice(widget.Info, "Importing your files.", im.progress(p), cancel)}
	case im.clash != "":
		nodes = g.Group{widget.Notice(widget.Warning, im.clash, widget.Button("Replace it", widget.Do(actionClash, replace)),
			g.If(im.canKeep, widget.Button("Keep both", widget.Do(actionClash, keepBoth))), cancel)}
	case im.latest.needsDType() != "":
		nodes = g.Group{widget.Notice(widget.Warning, im.latest.needsDType()+" has no dtype column, and its rows do not tell it. In what precision were the weights?",
			g.Map([]string{"bf16", "fp8", "fp8_block"}, func(dtype string) g.Node {
				return widget.Button(precisionLabel(dtype), widget.Do(actionDType, dtype))
			}), g.If(im.failure != "", cancel))}
	case im.failure != "" && im.applied != nil:
		nodes = g.Group{widget.Notice(widget.Failure, im.failure+" Your earlier rows still apply.", dismiss)}
	case im.failure != "" && im.stored != "" && im.offered == nil: // what is saved could not be restored
		nodes = g.Group{widget.Notice(widget.Failure, im.failure, remove)}
	case im.failure != "":
		nodes = g.Group{widget.Notice(widget.Failure, im.failure, dismiss)}
	case im.gpu == "" && len(im.offered) > 0:
		nodes = g.Group{widget.Notice(widget.Warning, "Your files are waiting. Choose the GPU that was measured, under Your benchmarks.", cancel)}
	}
	if c := im.applied; c != nil && im.stage == "" {
		tone, text := widget.Info, im.applies()+" Every view uses them; a link does not carry them."
		if c.summary.Errors > 0 {
			tone, text = widget.Warning, text+" The check below found "+format.Plural(c.summary.Errors, "error")+"."
		}
		if im.unsaved != "" {
			tone, text = widget.Warning, text+" The import will be gone after a reload: "+im.unsaved+"."
		}
		nodes = append(nodes, widget.Notice(tone, text, g.If(shown != c.GPU, widget.QuietButton("Show the "+c.GPU.Name, widget.Set("gpu", im.gpu))), remove))
	}
	return h.Div(h.Class("stack statuses"), h.Role("status"), nodes)
}

// needsDType names the first file that waits for its dtype, if any. C may be nil.
func (c *checked) needsDType() string {
	for i := 0; c != nil && i < len(c.Reports); i++ {
		if c.Reports[i].NeedsDType {
			return c.Reports[i].Name
		}
	}
	return ""
}

func (im *importer) report(p *ui.Page) g.Node {
	c := im.latest
	if c == nil {
		return nil
	}
	return p.Memo("report", c, func() g.Node {
		s := c.summary
		text := format.Plural(s.Files, "file") + " with " + format.Plural(s.Rows, "row") + ", of which " + format.Int(s.Used) + " can be used; " +
			format.Plural(s.Errors, "error") + " and " + format.Plural(s.Warnings, "warning") + "."
		if s.Skipped > 0 {
			text += " Skipped: " + format.Plural(s.Skipped, "file") + " of other GPUs."
		}
		repairable := slices.ContainsFunc(c.repairs, func(cells int) bool { return cells > 0 })
		return g.Group{
			widget.Card("Check of your "+c.GPU.Name+" files", g.If(repairable, widget.Button("Download repaired files", widget.Do(actionRepair, ""))),
				h.P(g.Text(text)),
				g.If(repairable, widget.Note("Latency is the measurement, so a row with a wrong MFU is still used. Repair recomputes that column and changes nothing else.")),
				c.findings()),
			widget.Disclosure("Files", format.Plural(s.Files, "file"), false, c.fileTable()),
		}
	})
}

// findings lists the causes, the other errors, the other warnings, and then the notes.
func (c *checked) findings() g.Node {
	var lists [4]g.Group
	add := func(rank int, tone widget.Tone, badge, place, message string) {
		lists[rank] = append(lists[rank], h.Li(widget.Badge(tone, badge), h.Code(g.Text(place)), h.P(g.Text(message))))
	}
	for _, f := range c.Findings() {
		rank, tone, badge, place := 2, widget.Warning, string(f.Severity), f.File
		if f.Line > 0 {
			place += ":" + strconv.Itoa(f.Line)
		}
		if f.Severity == bench.Error {
			rank, tone = 1, widget.Failure
		}
		if f.Cause {
			rank, badge = 0, "cause"
		}
		add(rank, tone, badge, place, f.Message)
	}
	for _, report := range c.Reports {
		for _, note := range report.Notes {
			add(3, widget.Info, "note", report.Name, note)
		}
	}
	items := slices.Concat(lists[:]...)
	return g.Group{
		g.If(len(items) > 0, h.Ul(h.Class("findings"), h.TabIndex("0"), h.Aria("label", "Findings"), items[:min(len(items), maxListed)])),
		g.If(len(items) > maxListed, widget.Note(format.Int(len(items)-maxListed)+" more are not listed.")),
	}
}

func (c *checked) fileTable() g.Node {
	columns := []widget.Column{{Title: "File"}, {Title: "Kind"}, {Title: "Rows", Numeric: true}, {Title: "Errors", Numeric: true}, {Title: "Warnings", Numeric: true}, {Title: "Actions", Numeric: true}}
	var rows []widget.Row
	for i, r := range c.Reports[:min(len(c.Reports), maxListed)] {
		button := func(label, action string) g.Node {
			return widget.QuietButton(label, widget.Do(action, r.Name), h.Aria("label", label+" "+r.Name))
		}
		rows = append(rows, append(widget.Cells(r.Name, cmp.Or(r.Kind, "not read"), format.Int(len(r.Rows)), format.Int(r.Errors), format.Int(r.Warnings)),
			g.Group{g.If(c.repairs[i] > 0, button("Download repaired", actionRepair)), button("Remove", actionRemove)}))
	}
	return g.Group{widget.Table("Imported files", columns, rows), g.If(len(c.Reports) > maxListed, widget.Note(format.Int(len(c.Reports)-maxListed)+" more are not listed."))}
}
