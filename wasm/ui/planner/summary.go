package planner

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/launch"
	"github.com/ridgepoint/ridgepoint/wasm/ui/summary"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

func (r results) summary() summary.Summary {
	return r.Summary(r.chosen(), r.p.Site(), r.p.Link(showParam, ""))
}

// summaryPage stands in place of the view, and prints on one sheet.
func (r results) summaryPage() g.Node {
	back := widget.Link(r.p.Link(showParam, ""), h.Class("button"), g.Text("Back to the plan"))
	switch {
	case !r.done:
		return widget.Box("sheet-frame stack", widget.Box("row", back), widget.Progress("Searching", r.progress))
	case len(r.Plan.Offers) == 0:
		return widget.Box("sheet-frame stack", widget.Box("row", back), r.obstacleCard())
	}
	s := r.summary()
	return widget.Box("sheet-frame stack",
		widget.Box("card-head sheet-tools", back, widget.Box("row",
			widget.Button("Copy as Markdown", widget.Copy(s.Markdown())),
			widget.Button("Download", widget.Do(actionExport, "markdown")),
			widget.PrimaryButton("Print", widget.Do(widget.ActionPrint, "")))),
		h.Article(h.Class("sheet"), h.H2(g.Text(s.Title)), g.Map(s.Sections, sheetSection),
			g.Map(s.Links, func(link summary.Item) g.Node {
				return h.P(h.Class("sheet-link"), g.Text(link.Label+": "), widget.ExternalLink(link.Text, g.Text(clipped(link.Text))))
			})))
}

// clipped keeps an address that holds a config from filling the sheet.
func clipped(address string) string {
	const most = 400
	if len(address) > most {
		return address[:most] + "… (the Markdown has all of it)"
	}
	return address
}

func sheetSection(s summary.Section) g.Node {
	var table g.Node
	if len(s.Table) > 0 {
		var columns []widget.Column
		for i, title := range s.Table[0] {
			columns = append(columns, widget.Column{Title: title, Numeric: i > 0})
		}
		var rows []widget.Row
		for _, cells := range s.Table[1:] {
			rows = append(rows, widget.Cells(cells...))
		}
		table = widget.Table(s.Title, columns, rows)
	}
	return h.Section(h.H3(g.Text(s.Title)), h.Div(
		g.If(s.Paragraph != "", h.P(g.Text(s.Paragraph))), table,
		g.If(len(s.List) > 0, h.Ul(g.Map(s.List, func(line string) g.Node { return h.Li(g.Text(line)) }))),
		sheetCommands(s.Commands)))
}

// sheetCommands saves paper: it joins each command's lines, and leaves out hosts that differ from the second only in number.
func sheetCommands(steps []launch.Step) (nodes g.Group) {
	omitted := false
	for _, step := range steps {
		if step.Host > shownHosts {
			omitted = true
			continue
		}
		nodes = append(nodes, widget.Code(step.Title, strings.ReplaceAll(step.Text, "\\\n  ", "")))
	}
	return append(nodes, widget.Note(when(omitted, "The Markdown has the commands of the further hosts.")))
}
