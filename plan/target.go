package plan

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
)

// Without these limits the cheapest offer would be of no use: tokens slower than
// people read, or one GPU with nearly everyone waiting.
const (
	usualTPOTMs         = 50
	usualWaitMs         = 2000
	usualWaitPerTokenMs = 0.5
)

const msPerHour = 3_600_000

// A Target is a limit on one figure of a result.
type Target struct {
	Metric string  `json:"metric"`
	Limit  float64 `json:"limit"`
	// Assumed is true of a target that the goal did not state.
	Assumed bool `json:"assumed,omitempty"`
	// Option is the goal's name for it.
	Option string `json:"-"`
}

// The figures of checks that are no latency of a request.
const (
	RateMetric   = "request_rate" // held against the highest rate
	FinishMetric = "duration_ms"  // of a batch
)

// Label names the figure for a sentence: "the p99 time to first token".
func (t Target) Label() string {
	parts := strings.Split(t.Metric, "_")
	name := map[string]string{"ttft": "time to first token", "tpot": "time per token", "itl": "gap between tokens", "e2e": "time end to end"}[parts[0]]
	switch {
	case t.Metric == RateMetric:
		return "the request rate"
	case t.Metric == FinishMetric:
		return "the time to finish"
	case len(parts) == 3:
		return "the " + parts[1] + " " + name
	default:
		return "the mean " + name
	}
}

// Text words the limit of a time: "40 ms".
func (t Target) Text() string { return timeText(t.Limit) }

// A Check holds a prediction against a target. For "request_rate" the limit is
// the highest rate that the deployment sustains.
type Check struct {
	Target
	Value float64 `json:"value"`
	// The ends of the prediction's range.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// A target is a Target that is ready to judge results.
type target struct {
	Target
	figure calc.Metric
	ranged calc.Metric // the mean whose relative range the figure takes
}

func (g *Goal) targets(request calc.MeanRequest) (targets []target, err error) {
	add := func(option string, stated, assumed float64, figure, ranged string) {
		if limit := cmp.Or(stated, assumed); limit > 0 {
			targets = append(targets, target{Target{figure, limit, stated == 0, option}, calc.MustMetric(figure), calc.MustMetric(ranged)})
		}
	}
	batch := g.Scenario.Batch > 0
	if g.DeadlineHours > 0 && !batch {
		return nil, blamef("deadline_hours", "only a batch has a deadline; give its requests as batch, or leave this empty")
	}
	var assumedTPOTMs, assumedWaitMs float64
	if !batch && g.MaxE2EMs == 0 {
		assumedWaitMs = usualWaitMs + 100*math.Round(usualWaitPerTokenMs*request.NewTokens/100)
		if g.MaxITLMs == 0 && g.Ranking() != ByToken {
			assumedTPOTMs = usualTPOTMs
		}
	}
	add("max_tpot_ms", g.MaxTPOTMs, assumedTPOTMs, latencyName("tpot", g.Percentile), "tpot_ms")
	add("max_ttft_ms", g.MaxTTFTMs, assumedWaitMs, latencyName("ttft", g.Percentile), "ttft_ms")
	add("max_itl_ms", g.MaxITLMs, 0, latencyName("itl", cmp.Or(g.Percentile, 99)), "tpot_ms")
	switch deadlineMs := g.DeadlineHours * msPerHour; {
	case !batch:
		add("max_e2e_ms", g.MaxE2EMs, 0, latencyName("e2e", g.Percentile), "e2e_ms")
	case deadlineMs == 0 || (g.MaxE2EMs > 0 && g.MaxE2EMs < deadlineMs):
		add("max_e2e_ms", g.MaxE2EMs, 0, FinishMetric, "e2e_ms") // All are sent at once, so the last ends with the batch.
	default:
		add("deadline_hours", deadlineMs, 0, FinishMetric, "e2e_ms")
	}
	return targets, nil
}

// limitMs is the limit of the option's target, or infinite if it has none.
func (s *Search) limitMs(option string) float64 {
	for _, t := range s.targets {
		if t.Option == option {
			return t.Limit
		}
	}
	return math.Inf(1)
}

func latencyName(latency string, percentile int) string {
	return latency + unless(percentile == 0, fmt.Sprint("_p", percentile)) + "_ms"
}

func (t target) check(r *calc.Result) Check {
	value := t.figure.Of(r)
	low, high := t.ranged.Range(r)
	return Check{t.Target, value, value * ratio(t.ranged.Of(r), low), value * ratio(t.ranged.Of(r), high)}
}

// rateCheck takes the server's capacity to be as uncertain as its time for a request.
func rateCheck(rate float64, r *calc.Result) Check {
	return Check{Target{Metric: RateMetric, Limit: r.MaxRate}, rate, rate * ratio(r.E2EMs, r.E2ELowMs), rate * ratio(r.E2EMs, r.E2EHighMs)}
}

func ratio(ms, endMs float64) float64 {
	if ms == 0 {
		return 1
	}
	return endMs / ms
}

// utilisation is the share of the limit that is used: above 1, the target is missed.
func (c Check) utilisation(cautious bool) float64 {
	if cautious {
		return c.High / c.Limit
	}
	return c.Value / c.Limit
}
