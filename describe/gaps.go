package describe

import (
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/internal/hub"
)

func (d *Description) findGaps(c *calc.Calculator) {
	s := d.Scenario
	lack := func(lacking bool, field, text string) {
		if lacking {
			d.Missing = append(d.Missing, Gap{Field: field, Text: text})
		}
	}
	lack(s.Model == "", "model", "Nothing names the model. Add its config.json, or choose a preset.")
	if _, err := c.Model(s); err != nil {
		gap := Gap{Field: "model", Text: brief(s.Model) + " is no preset. Add its config.json.", Fix: standIn(s.Model)}
		if gap.Fix != nil {
			gap.Text += " By its name, it may be " + gap.Fix[0].Value + "."
		}
		d.Missing = append(d.Missing, gap)
	}
	lack(s.GPU == "", "gpu", "Nothing names the GPU. Choose it, or add what nvidia-smi prints.")
	lack(s.Engine == "", "engine", "Nothing names the engine. Add its launch command or start-up log.")
	lack(s.TP == 0 && !d.WholeServer, "tp", "Nothing says how many GPUs serve the model. Add the launch command or start-up log.")
	lack(s.Speculation == "" && s.AcceptedTokens > 0, "speculation", "The server speculates, but nothing says by which method.")
	lack(s.InputTokens == 0 || s.OutputTokens == 0, "input_tokens", "Nothing gives the lengths of prompts and answers. Add a scrape of /metrics, a trace or a benchmark result.")
	remedy := "Add two scrapes of /metrics, a trace or a benchmark result."
	if d.NeedsInterval {
		remedy = "Give the time between the scrapes."
	}
	lack(s.Concurrency+s.Batch == 0 && s.Rate == 0, "rate", "Nothing gives the load. "+remedy)
}

// standIn finds the preset that a local path is named after.
func standIn(path string) calc.Fix {
	const mostFolders = 3
	folders := strings.FieldsFunc(path, func(c rune) bool { return c == '/' || c == '\\' })
	for _, name := range slices.Backward(append(folders[max(len(folders)-mostFolders, 0):], hub.RepositoryOf(path))) {
		if _, err := model.Preset(name); err == nil {
			return calc.Fix{{Field: "model", Value: name}}
		}
	}
	return nil
}

// predict fills in the observations that the scenario says enough for.
func (d *Description) predict(c *calc.Calculator) {
	lacks := func(fields ...string) bool {
		return slices.ContainsFunc(d.Missing, func(gap Gap) bool { return slices.Contains(fields, gap.Field) })
	}
	if len(d.Observed) == 0 || lacks("model", "gpu", "speculation") {
		return
	}
	s := d.Scenario
	if lacks("input_tokens") && s.MaxModelLen > 0 {
		s.InputTokens, s.OutputTokens = 1, 1 // Only memory is compared, and the default lengths may pass the limit.
	}
	r, err := c.Predict(s)
	if err != nil {
		d.Remarks = append(d.Remarks, Remark{"the scenario", "There is no prediction to compare with: " + err.Error() + "."})
		return
	}
	for i := range d.Observed {
		if o := &d.Observed[i]; o.ofMemory() || !lacks("input_tokens", "rate") {
			o.Predicted = o.In(&r, s)
		}
	}
	d.checkWeights(c, s)
}

// checkWeights asks for the precision if the server's weights have the size of another than the model's own.
func (d *Description) checkWeights(c *calc.Calculator, s calc.Scenario) {
	i := slices.IndexFunc(d.Observed, func(o Observation) bool { return o.Metric == "weights_gib" })
	if i < 0 {
		return
	}
	if precision, err := calibrate.WeightsOfSize(c, s, d.Observed[i].Measured); err == nil && precision != s.Weights {
		d.Missing = append(d.Missing, Gap{
			Field: "weights", Text: "Nothing names their precision, but by their size on the server it is " + string(precision) + ".",
			Fix: calc.Fix{{Field: "weights", Value: string(precision)}},
		})
	}
}

// ofMemory reports whether the figure holds under any load.
func (o Observation) ofMemory() bool {
	return slices.Contains([]string{"weights_gib", "kv_cache_gib", "kv_capacity_tokens"}, o.Metric)
}

// In picks the figure that was observed from a scenario's result.
func (o Observation) In(r *calc.Result, s calc.Scenario) float64 {
	if o.Metric == "e2e_ms" {
		return (&calibrate.Run{Scenario: s}).Predicted(*r).E2EMs
	}
	return calc.MustMetric(o.Metric).Of(r)
}
