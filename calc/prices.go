package calc

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
)

// Prices are the user's own dollars for an hour of one GPU, by its id, as in
// "b200=4.9,h100-sxm=2.1". In JSON they may also be an object.
type Prices string

func (p Prices) String() string { return string(p) }

// Set reads such a list, and keeps it in one spelling and order.
func (p *Prices) Set(text string) error {
	table, err := Prices(text).Table()
	if err != nil {
		return err
	}
	var rows []string
	for _, id := range slices.Sorted(maps.Keys(table)) {
		rows = append(rows, id+"="+formatNumber(table[id]))
	}
	*p = Prices(strings.Join(rows, ","))
	return nil
}

// Table returns the prices by GPU id.
func (p Prices) Table() (map[string]float64, error) {
	table := map[string]float64{}
	for _, row := range SplitList(string(p)) {
		name, text, _ := strings.Cut(row, "=")
		id := strings.TrimSpace(name)
		if id != gpu.CustomID {
			g, err := gpu.Lookup(id)
			if err != nil {
				return nil, err
			}
			id = g.ID
		}
		if text = strings.TrimSpace(text); text == "" {
			return nil, fmt.Errorf("write a price as %s=2.5", id)
		}
		price := *findField("gpu_hour_usd")
		price.Name = id
		usd, err := price.ParseNumber(text)
		if err != nil {
			return nil, err
		}
		table[id] = usd
	}
	return table, nil
}

// MarshalJSON writes an object.
func (p Prices) MarshalJSON() ([]byte, error) {
	table, err := p.Table()
	if err != nil {
		return nil, err
	}
	return json.Marshal(table)
}

// UnmarshalJSON reads an object.
func (p *Prices) UnmarshalJSON(data []byte) error {
	var members map[string]json.RawMessage
	if json.Unmarshal(data, &members) != nil {
		return fmt.Errorf(`%.40s is not a table such as {"h100-sxm": 2.1}`, data)
	}
	var rows []string
	for _, id := range slices.Sorted(maps.Keys(members)) {
		rows = append(rows, id+"="+jsontext.Text(members[id]))
	}
	return p.Set(strings.Join(rows, ","))
}

// price finds what an hour of the GPU costs: gpu_hour_usd, its row of prices, or the assumed figure.
func (u *setup) price() error {
	if u.GPUHourUSD == 0 && u.Prices != "" {
		table, err := u.Prices.Table()
		if err != nil {
			return Blame("prices", err)
		}
		u.GPUHourUSD = table[u.gpu.ID]
	}
	if u.GPUHourUSD == 0 {
		u.GPUHourUSD = PriceOf(u.gpu.ID).GPUHourUSD
		u.priceAssumed = u.GPUHourUSD > 0
	}
	return nil
}
