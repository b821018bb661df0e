package accuracy

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/internal/robust"
	"github.com/ridgepoint/ridgepoint/internal/stable"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
)

// A cause explains one of a calibration's factors, and says what to check if it is high.
type cause struct{ what, check string }

// causes is by the factors' labels.
var causes = map[string]cause{
	"Reading weights": {"Matrix products over few tokens, which wait for the GPU's memory.",
		"Check the precision of the weights, the GPU's exact model and memory clock, and that nothing else shares it."},
	"Prefill arithmetic": {"Matrix products and attention over whole prompts, which wait for arithmetic.",
		"Check for a power cap or thermal throttling, and that the engine has kernels for this precision."},
	"Decode attention": {"Reading the KV cache for each new token.",
		"Check the cache's precision, the attention backend and the true lengths of the requests."},
	"Between GPUs": {"Summing results across the GPUs of a replica.",
		"Check that the GPUs share NVLink (nvidia-smi topo -m) and that custom all-reduce is on."},
	"Host, each step": {"The CPU's work to schedule and launch a step.",
		"Check for CUDA graphs being off (eager mode), an older engine version, and slow or shared CPU cores."},
	"Host, each sequence": {"The CPU's work for each running request in a step.",
		"Check for log-probabilities, structured output, penalties, and slow or shared CPU cores."},
	"Launching a prefill": {"The CPU's work to launch a step that reads a prompt.",
		"Check for CUDA graphs being off (eager mode), and slow or shared CPU cores."},
	"Front end": {"HTTP and tokenising, before the engine sees a request.",
		"Check the network between client and server, any proxy, and a busy benchmark client."},
}

// An influence is what one factor alone does to the runs' predictions.
type influence struct {
	label   string
	factor  float64
	changes [calibrate.FigureCount]float64 // the mean relative change of each figure
}

// size is the largest of its changes, each weighed as the fit weighs it.
func (in influence) size() float64 {
	const firstTokenWeight = 0.3
	return max(firstTokenWeight*math.Abs(in.changes[calibrate.TTFT]), math.Abs(in.changes[calibrate.TPOT]), math.Abs(in.changes[calibrate.E2E]))
}

// influences applies each factor by itself, the largest effect first. A factor
// says little alone: doubling a small kind of time changes nothing.
func influences(c *calc.Calculator, report calibrate.Report, pause func() bool) (list []influence) {
	const mostRuns = 24
	runs := mfu.Thin(report.Runs, mostRuns)
	for i, factor := range report.Calibration.Factors() {
		if *factor.Value == 1 {
			continue
		}
		alone := report.Calibration
		for j, other := range alone.Factors() {
			if j != i {
				*other.Value = 1
			}
		}
		in := influence{label: factor.Label, factor: *factor.Value}
		for _, run := range runs {
			if !pause() {
				return nil
			}
			run.Scenario.Calibration = alone.String()
			result, _ := c.Predict(run.Scenario) // The fit has run it.
			for figure, before := range run.Before.List() {
				if before > 0 {
					in.changes[figure] += (run.Predicted(result).List()[figure]/before - 1) / float64(len(runs))
				}
			}
		}
		list = append(list, in)
	}
	stable.Sort(list, func(a, b influence) int { return cmp.Compare(b.size(), a.size()) })
	return list
}

// gaps gives the median over runs of measured/predicted − 1 before calibrating,
// and of the absolute error after. It is false if no run has the figure.
func gaps(report calibrate.Report, figure int) (gap, after float64, measured bool) {
	var signed, errorsAfter []float64
	for _, run := range report.Runs {
		if e := run.Errors(run.Before)[figure]; e > -1 {
			signed = append(signed, 1/(1+e)-1)
			errorsAfter = append(errorsAfter, math.Abs(run.Errors(run.After)[figure]))
		}
	}
	if len(signed) == 0 {
		return 0, 0, false
	}
	return robust.Median(signed), robust.Median(errorsAfter), true
}

// Differences below noticeable are within what repeats of a run show. An error
// above unexplained after the fit is more than overheads can account for.
const noticeable, unexplained = 0.02, 0.10

// leadingFigure is the one by which the runs are summed up.
func leadingFigure(report calibrate.Report) int {
	order := []int{calibrate.E2E, calibrate.TPOT, calibrate.Throughput, calibrate.TTFT}
	return order[max(0, slices.IndexFunc(order, func(figure int) bool {
		_, _, measured := gaps(report, figure)
		return measured
	}))]
}

// verdict says how the runs compare with the prediction.
func verdict(report calibrate.Report) string {
	figure := leadingFigure(report)
	gap, _, _ := gaps(report, figure)
	subject := map[bool]string{true: "Your run was ", false: "Your runs were typically "}[len(report.Runs) == 1]
	by := " (" + strings.ToLower(metric(figure).Label) + ")."
	if math.Abs(gap) < noticeable {
		return subject + "within " + format.Percent(noticeable) + " of the prediction" + by
	}
	return subject + format.Percent(math.Abs(gap)) + pace(gap > 0 != (figure == calibrate.Throughput)) + " than predicted" + by
}

func pace(slower bool) string { return map[bool]string{true: " slower", false: " faster"}[slower] }

// explain words an influence: what was slower or faster, what that costs, and what to check.
func (in influence) explain() string {
	var effects []string
	for _, figure := range []int{calibrate.TTFT, calibrate.TPOT} {
		if change := in.changes[figure]; math.Abs(change) >= noticeable/2 {
			effects = append(effects, strings.ToLower(metric(figure).Label)+" "+signed(change))
		}
	}
	text := causes[in.label].what
	if len(effects) > 0 {
		text += " Its effect: " + strings.Join(effects, ", ") + "."
	}
	if in.factor > 1 {
		text += " " + causes[in.label].check
	}
	return text
}
