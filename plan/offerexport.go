package plan

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"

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
	for i, o := range p.Offers {
		header, row := o.cells()
		if i == 0 {
			_ = out.Write(header) // Error reports it.
		}
		_ = out.Write(row)
	}
	out.Flush()
	return out.Error()
}

func (o *Offer) cells() (header, row []string) {
	add := func(name, text string) { header, row = append(header, name), append(row, text) }
	fields := func(names string) {
		for name := range strings.FieldsSeq(names) {
			add(name, o.Scenario.Get(name))
		}
	}
	figures := func(names string, values ...float64) {
		for i, name := range strings.Fields(names) {
			add(name, cell(values[i]))
		}
	}
	fields("gpu tp pp ep weights kv_cache concurrency rate batch max_batch_tokens")
	figures("replicas gpus usd_per_hour usd_per_million_tokens output_tps request_rate ttft_ms tpot_ms e2e_ms headroom",
		float64(o.Replicas), float64(o.GPUs), o.USDPerHour, o.USDPerMillionTokens, o.OutputTPS, o.RequestRate,
		o.Result.TTFTMs, o.Result.TPOTMs, o.Result.E2EMs, o.Headroom)
	add("safe", strconv.FormatBool(o.Safe))
	add("launch", o.Launch)
	fields("dp max_seqs speculation draft_tokens prefill_tp prefill_dp prefill_pp prefill_ep")
	var api APIComparison
	if o.API != nil {
		api = *o.API
	}
	figures("prefill_replicas spare_replicas finish_hours total_usd usd_per_month scaled_usd_per_month "+
		"usd_per_million_input_tokens usd_per_million_output_tokens api_usd api_saving_usd api_break_even_tokens",
		float64(o.PrefillReplicas), float64(o.SpareReplicas), o.FinishHours, o.TotalUSD, o.USDPerMonth, o.ScaledUSDPerMonth,
		o.USDPerMillionInputTokens, o.USDPerMillionOutputTokens, api.USD, api.SavingUSD, api.BreakEvenTokens)
	add("price_assumed", strconv.FormatBool(o.Result.PriceAssumed))
	add("calibrated", strconv.FormatBool(o.Result.Calibrated))
	return header, row
}
