package ui

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// The reader's prices are one table for all views. The state holds the row of
// the scenario's GPU in one field, and the other rows in another.
const (
	priceField  = "gpu_hour_usd"
	pricesField = "prices"
)

// A priceTable holds each price as it was typed, by its GPU's id.
type priceTable map[string]string

// priceID is the row of a GPU, however it is written.
func priceID(text string) string {
	if strings.HasPrefix(text, "{") {
		return gpu.CustomID
	}
	if g, err := gpu.Lookup(text); err == nil {
		return g.ID
	}
	return text
}

func readPrices(text string) priceTable {
	table := priceTable{}
	for _, row := range calc.SplitList(text) {
		name, usd, _ := strings.Cut(row, "=")
		table[priceID(strings.TrimSpace(name))] = strings.TrimSpace(usd)
	}
	return table
}

// CheckPrice says what is wrong with the text of a price, if anything.
func CheckPrice(text string) error { return new(calc.Scenario).Set(priceField, text) }

// String leaves no comma inside a row, and makes no price of text that is none.
func (t priceTable) String() string {
	var rows []string
	for _, id := range slices.Sorted(maps.Keys(t)) {
		comma := "."
		if CheckPrice(t[id]) != nil {
			comma = ";"
		}
		rows = append(rows, id+"="+strings.ReplaceAll(t[id], ",", comma))
	}
	return strings.Join(rows, ",")
}

// prices returns the whole table.
func (s *state) prices() priceTable {
	table := readPrices(s.values[pricesField])
	if usd := s.values[priceField]; usd != "" {
		table[priceID(s.values["gpu"])] = usd
	}
	return table
}

func (s *state) setPrices(table priceTable) {
	id := priceID(s.values["gpu"])
	s.values[priceField] = table[id]
	delete(table, id)
	s.values[pricesField] = table.String()
}

// reprice keeps each price with its GPU, in a state that changes have made from before.
func (s *state) reprice(before *state, changes url.Values) {
	if !changes.Has("gpu") && !changes.Has(pricesField) {
		return
	}
	table := readPrices(s.values[pricesField])
	fill := func(of *state) {
		if id, usd := priceID(of.values["gpu"]), of.values[priceField]; usd != "" {
			table[id] = cmp.Or(table[id], usd)
		}
	}
	if changes.Has(priceField) {
		if !changes.Has(pricesField) {
			delete(table, priceID(s.values["gpu"]))
		}
		fill(s)
	}
	if !changes.Has(priceField) || priceID(before.values["gpu"]) != priceID(s.values["gpu"]) {
		fill(before)
	}
	s.setPrices(table)
}

// readablePrices leaves out the mistyped prices of other GPUs, so that one does
// not cost the rest. Each is reported where its GPU is used.
func readablePrices(text string) string {
	table := readPrices(text)
	maps.DeleteFunc(table, func(_, usd string) bool { return CheckPrice(usd) != nil })
	return table.String()
}

// Price returns the price of a GPU as it was typed, or nothing for the assumed one.
func (p *Page) Price(gpuID string) string { return p.app.state.prices()[gpuID] }

// Priced returns the changes that give one GPU a price, for [Page.Set] or a
// widget.Set action. Empty text restores the assumed one.
func (p *Page) Priced(gpuID, text string) (pairs []string) {
	if gpuID == priceID(p.Get("gpu")) {
		return []string{priceField, text}
	}
	table := readPrices(p.Get(pricesField))
	if table[gpuID] = text; text == "" {
		delete(table, gpuID)
	}
	return []string{pricesField, table.String()}
}
