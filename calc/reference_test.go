package calc

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/scenarios.md")

func fieldsTable() string {
	var table strings.Builder
	table.WriteString("| Field | Values | Default | Meaning |\n| --- | --- | --- | --- |\n")
	for _, f := range fields {
		values := map[Kind]string{Switch: "true, false", Text: "text", List: "list", Object: "see below", Choice: strings.Join(f.Choices, ", ")}[f.Kind]
		if f.Numeric() {
			values = formatNumber(f.Min) + " to " + formatNumber(f.Max)
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", f.Name, values, f.Default, f.Help)
	}
	return table.String()
}

func metricsTable() string {
	var table strings.Builder
	table.WriteString("| Figure | Meaning |\n| --- | --- |\n")
	for _, m := range metrics {
		if !strings.Contains(m.Name, "_p50_") && !strings.Contains(m.Name, "_p9") {
			fmt.Fprintf(&table, "| `%s` | %s |\n", m.Name, m.Help)
		}
	}
	return table.String()
}

func TestTheReferenceListsEveryName(t *testing.T) {
	const path = "../docs/scenarios.md"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page := string(text)
	for _, table := range []string{fieldsTable(), metricsTable()} {
		header, _, _ := strings.Cut(table, "\n")
		before, rest, _ := strings.Cut(page, header)
		_, after, _ := strings.Cut(rest, "\n\n")
		page = before + table + "\n" + after
	}
	if *update {
		err = os.WriteFile(path, []byte(page), 0o644)
	}
	if err != nil || (!*update && page != string(text)) {
		t.Errorf("%s is stale; run `go test ./calc -run Reference -update` (%v)", path, err)
	}
}
