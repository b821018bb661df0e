package plan

import (
	"encoding/json"
	"io"
	"slices"
	"strconv"

	"github.com/ridgepoint/ridgepoint/internal/sheet"
)

// WriteJSON writes one line of JSON for each offer.
func (p Plan) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	for _, o := range p.Offers {
		if err := encoder.Encode(o); err != nil {
			return err
		}
	}
	return nil
}

// WriteCSV writes one row for each offer, safe to open in a spreadsheet.
func (p Plan) WriteCSV(w io.Writer) error {
	out := sheet.NewWriter(w)
	fields := append([]string{"gpu"}, ReplicaFields()...)
	_ = out.Write(slices.Concat(fields, []string{ // Error reports it.
		"replicas", "gpus", "usd_per_hour", "usd_per_million_tokens", "output_tps", "request_rate",
		"ttft_ms", "tpot_ms", "e2e_ms", "headroom", "safe", "launch",
	}))
	for _, o := range p.Offers {
		var row []string
		for _, name := range fields {
			row = append(row, o.Scenario.Get(name))
		}
		for _, x := range []float64{
			float64(o.Replicas), float64(o.GPUs), o.USDPerHour, o.USDPerMillionTokens, o.OutputTPS, o.RequestRate,
			o.Result.TTFTMs, o.Result.TPOTMs, o.Result.E2EMs, o.Headroom,
		} {
			row = append(row, cell(x))
		}
		_ = out.Write(append(row, strconv.FormatBool(o.Safe), o.Launch))
	}
	out.Flush()
	return out.Error()
}
