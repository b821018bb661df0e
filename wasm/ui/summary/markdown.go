package summary

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

// Markdown writes the summary as GitHub and most wikis read it.
func (s Summary) Markdown() string {
	blocks := []string{"# " + escaped(s.Title)}
	for _, section := range s.Sections {
		blocks = append(blocks, "## "+section.Title)
		if section.Paragraph != "" {
			blocks = append(blocks, escaped(section.Paragraph))
		}
		if len(section.Table) > 0 {
			blocks = append(blocks, markdownTable(section.Table))
		}
		var list []string
		for _, line := range section.List {
			list = append(list, "- "+escaped(line))
		}
		if len(list) > 0 {
			blocks = append(blocks, strings.Join(list, "\n"))
		}
		for _, command := range section.Commands {
			blocks = append(blocks, escaped(command.Title)+":", fenced(command.Text))
		}
	}
	var links []string
	for _, link := range s.Links {
		links = append(links, fmt.Sprintf("[%s](%s)", link.Label, destination(link.Text)))
	}
	return strings.Join(append(blocks, "Open in Ridgepoint: "+strings.Join(links, " · ")), "\n\n") + "\n"
}

func markdownTable(rows [][]string) string {
	var lines []string
	for i, row := range rows {
		cells := make([]string, len(row))
		for column, cell := range row {
			cells[column] = escaped(cell)
		}
		if lines = append(lines, "| "+strings.Join(cells, " | ")+" |"); i == 0 {
			lines = append(lines, "|"+strings.Repeat(" --- |", len(row)))
		}
	}
	return strings.Join(lines, "\n")
}

// escaped keeps a name from a user's file from becoming markup.
func escaped(text string) string {
	var out strings.Builder
	for _, c := range text {
		switch {
		case unicode.IsControl(c) || c == '\u00a0':
			c = ' '
		case strings.ContainsRune("\\`*_[]<>|&~#", c):
			out.WriteByte('\\')
		}
		out.WriteRune(c)
	}
	return out.String()
}

func fenced(code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	code = strings.Map(func(c rune) rune {
		if c != '\n' && unicode.IsControl(c) {
			return ' '
		}
		return c
	}, code)
	return fence + "sh\n" + code + "\n" + fence
}

// destination encodes what would end a link early.
func destination(address string) string {
	var out strings.Builder
	for _, c := range address {
		if c <= ' ' || strings.ContainsRune(`()<>\`, c) {
			out.WriteString(url.PathEscape(string(c)))
		} else {
			out.WriteRune(c)
		}
	}
	return out.String()
}
